/* Checks a directory as the prefix of all that it holds. */
#include "check_steps.h"

#include "ctk/audit/check.h"
#include "ctk/base/interrupt.h"

typedef struct {
    ctk_strings programs;
    ctk_strings packages;
    ctk_map needed; /* the names that its libraries need */
    ctk_map loaded; /* the files that have been judged as part of a process */
    ctk_map hosts;
} contents;

static void check_symlink(ctk_audit *audit, ctk_prefix *prefix, const char *path)
{
    const char *real = ctk_prefix_follow(audit, prefix, path);
    const ctk_binary *binary = real ? ctk_audit_binary(audit, real) : NULL;
    if (binary && binary->type == CTK_BINARY_LIBRARY)
        ctk_audit_run_paths(audit, prefix, path, binary);
    if (real || !ctk_glob("lib*.so*", ctk_path_name(path)))
        return;
    bool escaped = false;
    const char *inner =
        ctk_resolve_in(audit->arena, prefix->root, path + strlen(prefix->root), &escaped);
    if (prefix->is_root && inner && audit->sysroot &&
        ctk_prefix_follow(audit, prefix, ctk_path_join(audit->arena, audit->sysroot, inner)))
        return;
    /* A package's symlink may lead into another package. */
    ctk_audit_suspect(audit, !prefix->build_root && !prefix->is_root,
                      escaped ? CTK_FINDING_ESCAPING_LINK : CTK_FINDING_DANGLING_LINK, path,
                      "put the library itself in the directory, and make the symlink relative",
                      "is a symlink to %s, which %s", ctk_read_link(audit->arena, path),
                      escaped ? "is absolute or outside the prefix" : "does not exist");
}

static void check_regular_file(ctk_audit *audit, ctk_prefix *prefix, const char *path,
                               contents *found)
{
    if (ctk_ends_with(path, ".deb") || ctk_ends_with(path, ".whl")) {
        CTK_PUSH(audit->lasting, found->packages, path);
        return;
    }
    const ctk_binary *binary = ctk_audit_binary(audit, path);
    /* Such an archive is as often data or sources as it is something to run. */
    if (binary->type == CTK_BINARY_NONE && ctk_is_named_as_tar(path))
        ctk_audit_find(audit, CTK_FINDING_NOT_CHECKED, path,
                       "if it holds binaries for the target, check it by itself",
                       "is a tar, which was not unpacked");
    if (binary->type == CTK_BINARY_NONE)
        ctk_check_development_file(audit, prefix, path);
    /* A program may keep a .cubin for each GPU, and pick one. */
    if (binary->type == CTK_BINARY_DEVICE_CODE || !ctk_check_module_suffix(audit, prefix, path) ||
        !ctk_check_content(audit, path, path))
        return;
    ctk_audit_run_paths(audit, prefix, path, binary);
    if (binary->type == CTK_BINARY_PROGRAM) {
        CTK_PUSH(audit->lasting, found->programs, path);
        return;
    }
    CTK_PUSH(audit->lasting, prefix->shipped, path);
    CTK_EACH (name, binary->needed)
        ctk_map_add(audit->lasting, &found->needed, *name);
    CTK_EACH (filtee, binary->filtees)
        ctk_map_add(audit->lasting, &found->needed, filtee->name);
}

/* Does its Python package work without it? It does if the package's import loads other modules and
 * not this file, or if this is a library beside one that opens plugins. */
static bool is_optional(ctk_audit *audit, ctk_prefix *prefix, const char *path)
{
    ctk_arena *arena = audit->arena;
    const ctk_distribution *owner = ctk_map_get(&prefix->owners, path);
    if (!owner || ctk_is_imported(arena, prefix, path))
        return false;
    const bool is_plugin = ctk_audit_binary(audit, path)->type == CTK_BINARY_LIBRARY &&
                           !ctk_audit_module_kind(audit, path);
    CTK_EACH (other, owner->libraries)
        if (ctk_is_imported(arena, prefix, *other) ||
            (is_plugin && ctk_equal(ctk_path_parent(arena, *other), ctk_path_parent(arena, path)) &&
             ctk_audit_imports(audit, *other, "dlopen") && !ctk_equal(*other, path) &&
             ctk_loads_under(audit, prefix, *other, NULL)))
            return true;
    return ctk_is_wheel_test(audit, prefix, path);
}

static void check_process(ctk_audit *audit, ctk_prefix *prefix, const char *path, contents *found)
{
    CTK_AUDIT_STEP(audit);
    if (ctk_interrupted() || ctk_map_get(&found->loaded, path))
        return;
    const bool is_program = ctk_audit_binary(audit, path)->type == CTK_BINARY_PROGRAM;
    /* An OS's libraries are judged only with the programs that need them. */
    if (!is_program && ctk_map_get(&prefix->packaged, path))
        return;
    ctk_host *host = is_program ? NULL : ctk_hosts_choose(audit, prefix, &found->hosts, path);
    audit->only_warn = is_optional(audit, prefix, path);
    const ctk_link_map map = ctk_check_process(audit, prefix, path, host);
    ctk_check_cpu_features(&map);
    CTK_EACH (object, map.objects)
        ctk_map_add(audit->lasting, &found->loaded, (*object)->real);
}

/* A library is judged as it will be loaded: with a program or another library, if one needs it. */
static void check_processes(ctk_audit *audit, ctk_prefix *prefix, contents *found)
{
    const ctk_strings libraries = prefix->shipped;
    CTK_EACH (path, found->programs)
        check_process(audit, prefix, *path, found);
    CTK_EACH (path, libraries) {
        const char *soname = ctk_audit_binary(audit, *path)->soname;
        if (!ctk_map_get(&found->needed, soname ? soname : ctk_path_name(*path)))
            check_process(audit, prefix, *path, found);
    }
    CTK_EACH (path, libraries)
        check_process(audit, prefix, *path, found);
}

/* Stubs may lie where only the linker looks, and the board mounts its driver over an image's. Of
 * the OS's own files, only the binaries matter. */
static bool is_ignored_in_image(ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    const char *inner = path + strlen(prefix->root);
    return ctk_starts_with(ctk_path_name(path), ".wh.") ||
           ctk_audit_matches(audit, "stub_directories", ctk_path_parent(audit->arena, inner)) ||
           ctk_audit_matches(audit, "driver_directories", inner) ||
           (ctk_map_get(&prefix->packaged, path) &&
            (ctk_read_link(audit->arena, path) || !ctk_audit_binary(audit, path)->machine));
}

ctk_strings ctk_bundle_files(ctk_arena *arena, const char *directory, ctk_strings *symlinks)
{
    const char *path = ctk_path_join(arena, directory, CTK_BUNDLE_FILE);
    const ctk_bytes text = ctk_bytes_of(ctk_optional_text(arena, path));
    cJSON *list = NULL;
    ctk_error no_bundle;
    ctk_strings files = {0};
    *symlinks = files;
    if (ctk_json_parse(arena, text, path, CTK_FAILED, &list, &no_bundle)) {
        files = ctk_json_strings(arena, list, "files");
        CTK_PUSH(arena, files, CTK_BUNDLE_FILE);
        *symlinks = ctk_json_strings(arena, list, "symlinks");
    }
    return files;
}

/* The tree would stand in for a library that a bundle has lost, so the search cannot tell. */
static void check_bundle_list(ctk_audit *audit, const char *directory)
{
    ctk_strings symlinks, files = ctk_bundle_files(audit->arena, directory, &symlinks);
    CTK_EACH (file, files) {
        const char *path = ctk_path_join(audit->arena, directory, *file);
        if (ctk_path_is_confined(*file) && !ctk_is_file(path))
            ctk_audit_find(audit, CTK_FINDING_MISSING_FILE, path, "make the bundle again",
                           "is part of the bundle, but is missing");
    }
}

bool ctk_check_prefix(ctk_audit *audit, ctk_prefix *prefix, const char *name, ctk_strings *packages,
                      ctk_error *err)
{
    ctk_arena *arena = audit->lasting;
    CTK_SCOPED_ARENA(listing);
    ctk_files files;
    if (!ctk_audit_walk(&listing, &audit->facts, prefix->root, &files, err))
        return false;
    audit->subject = prefix->root;
    audit->subject_name = name;
    CTK_EACH (file, files) {
        if (!ctk_interrupt_check(err))
            return false;
        file->path = ctk_path_join(arena, prefix->root, file->path);
        if (S_ISREG(file->status.st_mode) ||
            (S_ISLNK(file->status.st_mode) && ctk_prefix_follow(audit, prefix, file->path)))
            ctk_prefix_add_file(arena, prefix, file->path);
        if (S_ISDIR(file->status.st_mode) && ctk_ends_with(file->path, ".dist-info"))
            ctk_read_distribution(audit, prefix, file->path);
    }
    contents found = {0};
    CTK_EACH (file, files) {
        CTK_AUDIT_STEP(audit);
        if (!ctk_interrupt_check(err))
            return false;
        if (audit->in_image && is_ignored_in_image(audit, prefix, file->path))
            continue;
        audit->only_warn = ctk_is_wheel_test(audit, prefix, file->path);
        if (S_ISLNK(file->status.st_mode))
            check_symlink(audit, prefix, file->path);
        else if (S_ISREG(file->status.st_mode))
            check_regular_file(audit, prefix, file->path, &found);
    }
    found.hosts = ctk_hosts_of(audit, prefix, found.programs);
    check_processes(audit, prefix, &found);
    check_bundle_list(audit, prefix->root);
    if (packages)
        *packages = found.packages;
    else
        CTK_EACH (path, found.packages)
            ctk_audit_find(audit, CTK_FINDING_NOT_CHECKED, *path, "check it by itself",
                           "is a package inside %s", audit->in_image ? "an image" : "another");
    return ctk_interrupt_check(err);
}
