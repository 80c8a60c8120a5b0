/* Findings for the needs that the loader could not meet. */
#include "check_steps.h"

#include "ctk/base/version.h"

static const char *why_unusable(ctk_audit *audit, const char *path)
{
    const ctk_binary *binary = ctk_audit_binary(audit, ctk_absolute_path(audit->arena, path));
    if (binary->type == CTK_BINARY_LIBRARY)
        return ctk_format(audit->arena, "is built for %s", binary->machine);
    return binary->type == CTK_BINARY_DAMAGED ? "is corrupt" : "is not a shared library";
}

static void report_unreached(ctk_audit *audit, const ctk_need *need, const char *nearby)
{
    bool missing = need->outcome == CTK_NEED_MISSING;
    const char *inheritance = "";
    for (const ctk_loaded *each = need->user->parent; each; each = each->parent)
        if (each->binary->run_path && !each->binary->run_path_inherited)
            inheritance = ctk_format(audit->arena, " (the RUNPATH of %s serves only its own needs)",
                                     ctk_audit_name(audit, each->path));
    ctk_audit_find(
        audit, missing ? CTK_FINDING_MISSING_LIBRARY : CTK_FINDING_UNREACHED_LIBRARY,
        need->user->path,
        "give it a run path from $ORIGIN to that directory (CMAKE_INSTALL_RPATH), or use "
        "`ctk-sysroot bundle`",
        "needs %s, but no run path leads to %s%s%s", need->name, ctk_audit_name(audit, nearby),
        inheritance, missing ? "" : ", so the target must have its own");
}

/* The board's name for the directory under the sysroot's /opt whose lib holds LIBRARY, or NULL. */
static const char *opt_prefix_with(ctk_audit *audit, const char *library)
{
    ctk_arena *arena = audit->lasting;
    ctk_error absent;
    if (!audit->opt_files) {
        audit->opt_files = CTK_NEW(arena, ctk_files);
        if (audit->sysroot)
            ctk_walk(arena, ctk_path_join(arena, audit->sysroot, "opt"), audit->opt_files, &absent);
    }
    CTK_EACH (file, *audit->opt_files) {
        const char *lib = strstr(file->path, "/lib");
        if (lib && ctk_equal(ctk_path_name(file->path), library))
            return ctk_format(audit->arena, "/opt/%.*s", (int)(lib - file->path), file->path);
    }
    return NULL;
}

static const char *remedy_for(ctk_audit *audit, const char *library)
{
    if (audit->in_image)
        return "install it in the image: a container gets only the driver from the board";
    const char *prefix = opt_prefix_with(audit, library);
    if (prefix && !ctk_target_prefix_of(audit->target, prefix))
        return ctk_format(audit->arena,
                          "the sysroot has it under %s: add that directory to the profile's "
                          "\"prefixes\", or give the binary a run path to the library",
                          prefix);
    const ctk_component *component = ctk_audit_component(&audit->facts, library);
    if (!component)
        return "add the OS package that has it with --package, or ship it with the binary and a "
               "run path from $ORIGIN";
    if (ctk_strings_have(audit->target->components, component->name))
        return ctk_format(audit->arena, "build it against this tree, whose CUDA is %s",
                          audit->target->cuda);
    return ctk_format(audit->arena, "assemble the tree again with --with %s", component->name);
}

static void report_missing(ctk_audit *audit, const ctk_prefix *prefix, const ctk_need *need)
{
    const char *name = need->name, *path = need->user->path;
    const ctk_strings nearby = ctk_prefix_files(prefix, name);
    const char *stub = ctk_audit_stub_for(audit, name);
    if (strchr(name, '/'))
        ctk_audit_find(audit, CTK_FINDING_BUILD_MACHINE_PATH, path,
                       "give that library a SONAME (-Wl,-soname), or link it with -l",
                       "needs %s by a path, which the target does not have", name);
    else if (need->rejected)
        ctk_audit_find(audit, CTK_FINDING_MISSING_LIBRARY, path,
                       "build that library again with the tree's compilers", "needs %s, and %s %s",
                       name, ctk_audit_name(audit, need->rejected),
                       why_unusable(audit, need->rejected));
    else if (nearby.count)
        report_unreached(audit, need, nearby.items[0]);
    else if (stub && ctk_equal(ctk_audit_binary(audit, stub)->soname, name))
        ctk_audit_find(audit, CTK_FINDING_STUB_LIBRARY, path, remedy_for(audit, name),
                       "needs %s, which the tree has only as a stub", name);
    else if (audit->sysroot || ctk_audit_component(&audit->facts, name))
        ctk_audit_find(audit, CTK_FINDING_MISSING_LIBRARY, path, remedy_for(audit, name),
                       "needs %s, which is neither in the %s nor on its run path", name,
                       audit->in_image ? "image's library path" : "tree");
}

/* The newest of VERSIONS in the family of LIKE, such as GLIBCXX_; or NULL. */
static const char *newest_like(ctk_arena *arena, ctk_strings versions, const char *like)
{
    const char *family = ctk_format(arena, "%.*s[0-9]*", (int)strcspn(like, "0123456789"), like);
    const char *newest = NULL;
    CTK_EACH (version, versions)
        if (ctk_glob(family, *version) && (!newest || strverscmp(*version, newest) > 0))
            newest = *version;
    return newest;
}

ctk_strings ctk_lacking_versions(ctk_arena *arena, const ctk_binary *user, const char *name,
                                 const ctk_binary *library)
{
    ctk_strings lacking = {0};
    /* For a library that has no versions at all, the loader decides symbol by symbol. */
    CTK_EACH (wanted, user->versions_needed)
        if (library->versions_defined.count && ctk_equal(wanted->library, name) &&
            !ctk_strings_have(library->versions_defined, wanted->version))
            CTK_PUSH(arena, lacking, wanted->version);
    return lacking;
}

static void check_versions(ctk_audit *audit, const ctk_need *need)
{
    ctk_arena *arena = audit->arena;
    const ctk_binary *library = need->provider->binary;
    ctk_strings lacking = ctk_lacking_versions(arena, need->user->binary, need->name, library);
    if (!lacking.count)
        return;
    ctk_versions_sort(&lacking);
    const char *newest =
        newest_like(arena, library->versions_defined, lacking.items[lacking.count - 1]);
    bool system = audit->sysroot && ctk_path_is_inside(need->provider->real, audit->sysroot);
    ctk_audit_find(
        audit, CTK_FINDING_MISSING_VERSION, need->user->path,
        system ? "build it with the tree's own gcc, not the system's cross compiler, or use a tree "
                 "for a newer OS"
               : "ship the library that it was linked against, or link it again",
        "needs %s from %s, which %s lacks%s", ctk_join(arena, lacking, ", "), need->name,
        system ? "the target" : ctk_audit_name(audit, need->provider->path),
        newest ? ctk_format(arena, " (its newest is %s)", newest) : "");
}

static void check_provider(ctk_audit *audit, const ctk_prefix *prefix, const ctk_need *need)
{
    const ctk_strings shipped = ctk_prefix_files(prefix, need->name);
    if (shipped.count && !prefix->guessed && ctk_path_is_inside(need->user->real, prefix->root) &&
        !ctk_path_is_inside(need->provider->real, prefix->root))
        report_unreached(audit, need, shipped.items[0]);
    if (strchr(need->name, '/') && !strchr("/$", *need->name))
        ctk_audit_find(
            audit, CTK_FINDING_RELATIVE_RUN_PATH, need->user->path,
            "give that library a SONAME (-Wl,-soname), and use a run path that starts with $ORIGIN",
            "needs %s by a path that depends on the directory that the program is started in",
            need->name);
    check_versions(audit, need);
}

void ctk_check_need(ctk_audit *audit, const ctk_prefix *prefix, const ctk_need *need)
{
    CTK_AUDIT_STEP(audit);
    audit->only_warn |= ctk_audit_is_boards(audit, need->user->real);
    if (need->outcome == CTK_NEED_FOUND)
        check_provider(audit, prefix, need);
    else if (need->outcome == CTK_NEED_MISSING)
        report_missing(audit, prefix, need);
    else if (need->outcome == CTK_NEED_STUB)
        ctk_audit_find(audit, CTK_FINDING_STUB_LIBRARY, need->user->path,
                       "remove the stub, or the run path that leads to it",
                       "would load %s from %s, a stub that can only be linked against", need->name,
                       ctk_audit_name(audit, need->rejected));
}

static bool is_sought(const ctk_link_map *map, const char *library)
{
    CTK_EACH (need, map->needs)
        if (ctk_equal(need->name, library))
            return true;
    return map->host && ctk_map_get(&map->host->loaded, library);
}

/* After `patchelf --remove-needed`, a file may want versions of a library that it does not need. */
static void check_version_sources(const ctk_link_map *map, const ctk_loaded *user)
{
    CTK_EACH (wanted, user->binary->versions_needed) {
        if (user->of_host || ctk_strings_have(user->binary->needed, wanted->library))
            continue;
        const ctk_need need = {user, wanted->library,
                               .provider = ctk_map_get(&map->known, wanted->library)};
        if (need.provider)
            check_versions(map->audit, &need);
        else if (map->audit->sysroot && !is_sought(map, need.name))
            ctk_audit_find(map->audit, CTK_FINDING_MISSING_VERSION, user->path,
                           "link it again, instead of removing the library from it",
                           "needs symbol versions from %s, which nothing loads", need.name);
    }
}

void ctk_check_needs(const ctk_link_map *map)
{
    CTK_EACH (need, map->needs)
        if (need->outcome == CTK_NEED_MISSING && !need->rejected &&
            ctk_is_of_other_package(map, need))
            ctk_audit_find(map->audit, CTK_FINDING_NOT_CHECKED, need->user->path,
                           "check a virtual environment that has both packages",
                           "needs %s from another package, so its symbols were not checked",
                           need->name);
        else
            ctk_check_need(map->audit, map->prefix, need);
    CTK_EACH (user, map->objects)
        check_version_sources(map, *user);
}
