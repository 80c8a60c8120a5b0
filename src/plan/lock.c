/* The lock in memory: its order and its views. */
#include "ctk/plan/lock.h"

#include "ctk/base/map.h"
#include "ctk/base/path.h"
#include "ctk/catalog/shell_rules.h"

const char *ctk_target_prefix_of(const ctk_target *target, const char *path)
{
    CTK_EACH (prefix, target->prefixes)
        if (ctk_path_is_inside(path, *prefix))
            return *prefix;
    return NULL;
}

bool ctk_has_pure_root(const ctk_target *target)
{
    CTK_EACH (archive, target->archives)
        if (ctk_equal(archive->layout, CTK_ROOT_LAYOUT))
            return true;
    return false;
}

ctk_strings ctk_target_source_names(ctk_arena *arena, const ctk_target *target)
{
    ctk_strings names = {0};
    CTK_EACH (archive, target->archives)
        ctk_strings_add_once(arena, &names, archive->source);
    CTK_EACH (repository, target->repositories)
        ctk_strings_add_once(arena, &names, repository->source);
    return names;
}

const char *ctk_debian_architecture(const char *arch)
{
    return ctk_equal(arch, "x86_64") ? "amd64" : "arm64";
}

void ctk_target_derive(ctk_arena *arena, ctk_target *target)
{
    target->arch = ctk_equal(target->kind, "x86_64") ? "x86_64" : "aarch64";
    target->triplet = ctk_format(arena, "%s-linux-gnu", target->arch);
    target->host_triplet = ctk_format(arena, "%s-linux-gnu", target->host);
    target->target_dir = ctk_format(arena, "targets/%s-linux", target->platform + strlen("linux-"));
}

static int by_file(const void *left, const void *right)
{
    const ctk_archive *a = left;
    const ctk_archive *b = right;
    const char *const pairs[][2] = {
        {a->name, b->name}, {a->role, b->role},     {a->sha256.hex, b->sha256.hex},
        {a->path, b->path}, {a->source, b->source},
    };
    int order = 0;
    for (size_t i = 0; i < CTK_COUNT(pairs) && !order; i++)
        order = strcmp(pairs[i][0], pairs[i][1]);
    return order;
}

static int by_use(const void *left, const void *right)
{
    const ctk_archive *a = left;
    const ctk_archive *b = right;
    int order = by_file(a, b);
    return order ? order : strcmp(a->layout, b->layout);
}

static int by_directory(const void *left, const void *right)
{
    const ctk_target *a = left;
    const ctk_target *b = right;
    return strcmp(a->directory ? a->directory : "", b->directory ? b->directory : "");
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const ctk_source *)left)->name, ((const ctk_source *)right)->name);
}

void ctk_lock_sort(ctk_lock *lock)
{
    CTK_SORT(lock->targets, by_directory);
    CTK_SORT(lock->sources, by_name);
    CTK_EACH (target, lock->targets) {
        CTK_SORT(target->archives, by_use);
        ctk_strings_sort(&target->components);
        ctk_strings_sort(&target->packages);
        ctk_strings_sort(&target->board_components);
    }
}

ctk_archives ctk_lock_archives(ctk_arena *arena, const ctk_lock *lock)
{
    ctk_archives all = {0};
    CTK_EACH (target, lock->targets)
        CTK_APPEND(arena, all, target->archives);
    CTK_SORT(all, by_use);
    ctk_archives unique = {0};
    CTK_EACH (archive, all)
        if (archive == all.items || by_file(archive - 1, archive) != 0)
            CTK_PUSH(arena, unique, *archive);
    return unique;
}

uint64_t ctk_lock_download_size(const ctk_lock *lock)
{
    CTK_SCOPED_ARENA(arena);
    ctk_map seen = {0};
    uint64_t total = 0;
    CTK_EACH (target, lock->targets)
        CTK_EACH (archive, target->archives)
            if (ctk_map_add(&arena, &seen, archive->sha256.hex))
                total += archive->size;
    return total;
}

ctk_lock ctk_lock_of_target(ctk_arena *arena, const ctk_lock *lock, const ctk_target *target)
{
    ctk_lock single = {0};
    CTK_PUSH(arena, single.targets, *target);
    single.targets.items[0].directory = NULL;
    const ctk_strings used = ctk_target_source_names(arena, target);
    CTK_EACH (source, lock->sources)
        if (ctk_strings_have(used, source->name))
            CTK_PUSH(arena, single.sources, *source);
    return single;
}

const ctk_target *ctk_lock_target(const ctk_lock *lock, const char *directory, const char *name)
{
    CTK_EACH (target, lock->targets)
        if (ctk_equal(target->directory, directory) ||
            (!(target->directory && directory) && ctk_equal(target->name, name)))
            return target;
    return NULL;
}

const ctk_archive *ctk_archive_named(ctk_archives archives, const char *name, const char *layout)
{
    CTK_EACH (archive, archives)
        if (ctk_equal(archive->name, name) && (!layout || ctk_equal(archive->layout, layout)))
            return archive;
    return NULL;
}
