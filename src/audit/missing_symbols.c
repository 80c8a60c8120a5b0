/* Findings for unresolved symbols, each with its likely cause. */
#include "check_steps.h"

#include "ctk/base/interrupt.h"

enum {
    /* Each search reads every library, and the first few show the pattern. */
    MAX_SEARCHES = 200,
};

static ctk_strings tree_libraries(ctk_audit *audit)
{
    ctk_arena *arena = audit->arena;
    if (audit->tree_libraries.count)
        return audit->tree_libraries;
    ctk_strings directories = CTK_ARGV(arena, audit->cuda_directory,
                                       ctk_path_join(arena, audit->cuda_directory, "stubs"));
    ctk_strings_append(arena, &directories, audit->system_directories);
    CTK_EACH (directory, directories) {
        const ctk_strings names = ctk_optional_names(arena, *directory);
        CTK_EACH (name, names)
            if (ctk_glob("lib*.so*", *name))
                CTK_PUSH(
                    audit->lasting, audit->tree_libraries,
                    ctk_absolute_path(audit->lasting, ctk_path_join(arena, *directory, *name)));
    }
    return audit->tree_libraries;
}

/* The sanitizers' libraries define much of the C library again. */
static const ctk_inspected *find_definer(ctk_audit *audit, ctk_strings paths,
                                         const ctk_reference *reference)
{
    CTK_EACH (path, paths) {
        if (ctk_interrupted() || ctk_glob("lib*san.so*", ctk_path_name(*path)))
            continue;
        ctk_inspected *file = ctk_audit_inspect(audit, *path);
        if (file->binary.type == CTK_BINARY_LIBRARY &&
            ctk_symbols_find(ctk_audit_symbols(audit, file), reference))
            return file;
    }
    return NULL;
}

static const char *remedy_from_definer(ctk_audit *audit, const ctk_link_map *map,
                                       const ctk_inspected *definer)
{
    const char *name =
        definer->binary.soname ? definer->binary.soname : ctk_path_name(definer->path);
    const ctk_loaded *rival = ctk_map_get(&map->known, name);
    if (rival)
        return ctk_format(audit->arena,
                          "%s is a stale library that hides %s, which has the symbol: replace it, "
                          "or change the run path",
                          ctk_audit_name(audit, rival->path), ctk_audit_name(audit, definer->path));
    const char *suffix = strstr(name, ".so");
    if (!suffix || !ctk_starts_with(name, "lib"))
        return ctk_format(audit->arena, "link it with %s, which defines the symbol", name);
    return ctk_format(audit->arena, "link it with -l%.*s, after its objects: %s defines the symbol",
                      (int)(suffix - name - strlen("lib")), name + strlen("lib"), name);
}

static const char *general_remedy(ctk_audit *audit, const ctk_link_map *map, const ctk_loaded *user)
{
    ctk_strings suspects = {0};
    CTK_EACH (need, map->needs)
        if (need->user == user && need->outcome == CTK_NEED_FOUND &&
            !ctk_audit_matches(audit, "base_libraries", need->name))
            CTK_PUSH(audit->arena, suspects, ctk_audit_name(audit, need->provider->path));
    const char *list =
        suspects.count ? ctk_format(audit->arena, " (%s)", ctk_join(audit->arena, suspects, ", "))
                       : "";
    /* The linker checks a program's symbols, but not a library's. */
    if (user->binary->type == CTK_BINARY_PROGRAM)
        return ctk_format(audit->arena,
                          "a library is probably stale%s: ship the one that it was linked against, "
                          "or link it again",
                          list);
    return ctk_format(audit->arena,
                      "link it with the object or -l that defines the symbol (-Wl,-z,defs checks "
                      "this), or replace a stale library%s; if a host program supplies the symbol, "
                      "link that with -rdynamic and check the two together",
                      list);
}

static const char *remedy_for(const ctk_link_map *map, const ctk_loaded *user,
                              const ctk_reference *reference)
{
    ctk_audit *audit = map->audit;
    if (ctk_audit_matches(audit, "device_link_symbols", reference->name))
        return "the device link is missing: link with nvcc, add the object from `nvcc -dlink`, or "
               "set CUDA_RESOLVE_DEVICE_SYMBOLS on the CMake target";
    const ctk_inspected *definer = NULL;
    if (audit->searches++ < MAX_SEARCHES) {
        definer = find_definer(audit, map->prefix->shipped, reference);
        definer = definer ? definer : find_definer(audit, tree_libraries(audit), reference);
    }
    if (definer)
        return remedy_from_definer(audit, map, definer);
    const ctk_loaded *library =
        reference->library ? ctk_map_get(&map->known, reference->library) : NULL;
    if (!library || !ctk_path_is_inside(library->real, audit->tree->root))
        return general_remedy(audit, map, user);
    return ctk_format(audit->arena,
                      "it was linked against a newer %s than the target's: build it with this "
                      "tree, or ship that library with it",
                      reference->library);
}

void ctk_report_unresolved(const ctk_link_map *map, const ctk_loaded *user,
                           const ctk_reference *reference)
{
    ctk_audit *audit = map->audit;
    const char *version = reference->library ? ctk_format(audit->arena, " (version %s of %s)",
                                                          reference->version, reference->library)
                                             : "";
    ctk_audit_find(audit, CTK_FINDING_MISSING_SYMBOL, user->path,
                   audit->trial ? "" : remedy_for(map, user, reference),
                   "needs the symbol %s%s, which no loaded library defines",
                   ctk_demangle(audit->arena, reference->name), version);
}
