/* A tree's binaries: the compilers must be the host's, and the libraries the target's. */
#include "check_steps.h"

/* gcc's wrappers put gcc/lib and gcc/libc on its library path; NVIDIA's tools use the host's. */
static void check_gcc_needs(ctk_audit *audit, const char *path, const ctk_binary *binary)
{
    ctk_arena *arena = audit->arena;
    const char *root = audit->tree->root;
    CTK_EACH (name, binary->needed)
        if (!ctk_audit_matches(audit, "base_libraries", *name) &&
            !ctk_is_file(ctk_format(arena, "%s/gcc/lib/%s", root, *name)) &&
            !ctk_is_file(ctk_format(arena, "%s/gcc/libc/%s", root, *name)))
            ctk_audit_find(audit, CTK_FINDING_MISSING_LIBRARY, path, "assemble the tree again",
                           "needs %s, which is not in gcc/lib", *name);
}

static void check_host_file(ctk_audit *audit, const ctk_prefix *prefix, const char *path,
                            const ctk_binary *binary, const ctk_root *root)
{
    ctk_run_paths entries = ctk_run_paths_of(audit, prefix, path, binary);
    CTK_EACH (entry, entries)
        if (entry->kind == CTK_RUN_PATH_ESCAPES)
            ctk_audit_run_paths(audit, prefix, path, binary);
    if (root->architectures & CTK_ALLOW_TARGET_LIBRARIES && binary->type == CTK_BINARY_LIBRARY &&
        ctk_equal(binary->machine, audit->target->arch))
        return;
    if (ctk_audit_machine(audit, path, binary, audit->target->host) && root == &ctk_gcc_root &&
        binary->type == CTK_BINARY_PROGRAM)
        check_gcc_needs(audit, path, binary);
}

/* Is it where the linker or the loader finds it? The rest of a sysroot is plug-ins and programs
 * that no build uses, and whose needs were left out on purpose. */
static bool is_on_library_path(const ctk_audit *audit, const char *path)
{
    const char *directory = ctk_path_parent(audit->arena, path);
    return ctk_equal(directory, audit->cuda_directory) ||
           ctk_strings_have(audit->system_directories, directory) ||
           ctk_equal(directory, ctk_tree_path(audit->arena, audit->tree, "compat"));
}

static void check_target_file(ctk_audit *audit, ctk_prefix *prefix, const char *path,
                              const ctk_binary *binary)
{
    bool in_sysroot = audit->sysroot && ctk_path_is_inside(path, audit->sysroot);
    bool used = is_on_library_path(audit, path);
    if ((used || !in_sysroot) && !ctk_audit_machine(audit, path, binary, audit->target->arch))
        return;
    CTK_EACH (member, binary->members)
        if (used && !ctk_audit_machine(audit, path, member, audit->target->arch))
            break;
    ctk_audit_run_paths(audit, prefix, path, binary);
    /* The board has the rest of its driver, whatever part of it the tree took for linking. */
    if (!used || binary->type != CTK_BINARY_LIBRARY ||
        ctk_audit_matches(audit, "driver_directories", ctk_audit_name(audit, path)))
        return;
    const ctk_needs needs = ctk_load(audit, prefix, path, false);
    /* A library that is simply absent is one of the gaps, which name the package to add. */
    CTK_EACH (need, needs)
        if (!in_sysroot || need->outcome != CTK_NEED_MISSING || need->rejected ||
            strchr(need->name, '/'))
            ctk_check_need(audit, prefix, need);
}

static void check_file(ctk_audit *audit, ctk_prefix *prefix, const ctk_file *file)
{
    const char *path = ctk_tree_path(audit->arena, audit->tree, file->path);
    const ctk_root *root = ctk_root_of(file->path);
    bool link = S_ISLNK(file->status.st_mode), host = root->architectures & CTK_ALLOW_HOST;
    const char *real = link ? ctk_prefix_follow(audit, prefix, path) : path;
    if (!real)
        return;
    const ctk_binary *binary = ctk_audit_binary(audit, real);
    if (binary->type == CTK_BINARY_NONE)
        return;
    audit->report->binaries += !link;
    if (host && (ctk_binary_is_linked(binary) || binary->type == CTK_BINARY_DAMAGED) && !link)
        check_host_file(audit, prefix, path, binary, root);
    else if (link && binary->type == CTK_BINARY_LIBRARY)
        ctk_audit_run_paths(audit, prefix, path, binary);
    else if (!host && !link)
        check_target_file(audit, prefix, path, binary);
}

void ctk_audit_tree_binaries(ctk_audit *audit, ctk_files files)
{
    ctk_prefix prefix = {.root = audit->tree->root};
    CTK_EACH (file, files) {
        CTK_AUDIT_STEP(audit);
        audit->only_warn = audit->target->rootfs && ctk_root_of(file->path)->is_file_system;
        if (!ctk_root_of(file->path)->is_entered &&
            (S_ISREG(file->status.st_mode) || S_ISLNK(file->status.st_mode)))
            check_file(audit, &prefix, file);
    }
    ctk_audit_device_runtime(audit);
}
