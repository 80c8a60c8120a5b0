#include "ctk/audit/host_files.h"

#include "ctk/audit/loader.h"

#include <fts.h>

static bool holds_code(const ctk_binary *binary, const char *machine)
{
    CTK_EACH (member, binary->members)
        if (ctk_equal(member->machine, machine))
            return true;
    return ctk_equal(binary->machine, machine);
}

/* Hidden directories hold caches, CMake and Meson keep their tests of the compilers, and Cargo
 * keeps its build scripts apart from the target's. */
static bool holds_no_results(const ctk_target *target, const FTSENT *directory)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = directory->fts_path;
    return (directory->fts_level > 0 && directory->fts_name[0] == '.' &&
            !ctk_equal(directory->fts_name, ".libs")) ||
           ctk_audit_has_any(&arena, path, CTK_ARGV(&arena, "CMakeSystem.cmake", "pyvenv.cfg")) ||
           ctk_equal(directory->fts_name, "meson-private") || ctk_is_tree(path) ||
           (access(ctk_path_join(&arena, path, "../.rustc_info.json"), F_OK) == 0 &&
            !ctk_starts_with(directory->fts_name, target->arch));
}

static bool is_new(const FTSENT *file, struct timespec since)
{
    const struct timespec written = file->fts_statp->st_mtim;
    return written.tv_sec > since.tv_sec ||
           (written.tv_sec == since.tv_sec && written.tv_nsec >= since.tv_nsec);
}

/* The host's own cross compiler makes the target's code, but with the host's newer libraries. */
static bool needs_newer_system(ctk_audit *audit, const char *path)
{
    CTK_AUDIT_STEP(audit);
    ctk_prefix prefix = ctk_prefix_of_file(audit, path);
    const ctk_needs needs = ctk_load(audit, &prefix, path, false);
    CTK_EACH (need, needs)
        if (need->outcome == CTK_NEED_FOUND &&
            ctk_audit_matches(audit, "base_libraries", need->name) &&
            ctk_lacking_versions(audit->arena, need->user->binary, need->name,
                                 need->provider->binary)
                .count)
            return true;
    return false;
}

static void judge_file(ctk_audit *audit, const char *path, ctk_host_files *found)
{
    const ctk_binary *binary = ctk_audit_binary(audit, path);
    const char *name = ctk_path_name(path);
    if (ctk_glob("*linux*_x86_64*.whl", name) || ctk_glob("*.cpython-*-x86_64-linux-*.so", name) ||
        holds_code(binary, "x86_64"))
        ctk_strings_add_once(audit->arena, &found->for_host, path);
    else if (binary->versions_needed.count && needs_newer_system(audit, path))
        ctk_strings_add_once(audit->arena, &found->too_new, path);
    else if (ctk_glob("*linux*_aarch64*.whl", name) || holds_code(binary, "aarch64"))
        found->any_for_target = true;
}

ctk_host_files ctk_find_host_files(ctk_arena *arena, const ctk_tree *tree, ctk_strings directories,
                                   struct timespec since)
{
    ctk_host_files found = {0};
    ctk_report unused = {0};
    ctk_audit audit = ctk_audit_open(arena, tree, &unused);
    CTK_EACH (directory, directories) {
        char *const roots[] = {ctk_copy(arena, *directory), NULL};
        FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, NULL);
        for (FTSENT *entry; walk && (entry = fts_read(walk));) {
            if (entry->fts_info == FTS_D && holds_no_results(tree->target, entry))
                fts_set(walk, entry, FTS_SKIP);
            if (entry->fts_info == FTS_F && is_new(entry, since))
                judge_file(&audit, ctk_absolute_path(arena, entry->fts_path), &found);
        }
        if (walk)
            fts_close(walk);
    }
    ctk_strings_sort(&found.for_host);
    ctk_strings_sort(&found.too_new);
    return found;
}
