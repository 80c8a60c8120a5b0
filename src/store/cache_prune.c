#include "ctk/store/cache_prune.h"

#include "cache.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <sys/file.h>
#include <sys/statvfs.h>

/* Libraries that `run --emulate-gpu` has built: each in a directory KEY, or KEY.XXXXXX until it is
 * done. Its script takes no lock. */
#define EMULATOR_KIND "emulator"
enum {
    DIGEST_DIGITS = 64,
    SHORT_DIGITS = 24, /* of a filter's digest, or the emulator's */
    RUN_DIGITS = 16,
    EMULATOR_BUILD_SECONDS = 3600
};

static const char decimal[] = "0123456789", hexadecimal[] = "0123456789abcdef";

static bool is_key(const char *kind, const char *key)
{
    const size_t digits = strspn(key, hexadecimal);
    const char *rest = key + digits;
    if (ctk_equal(kind, EMULATOR_KIND))
        return digits == SHORT_DIGITS && (!*rest || ctk_glob(".??????", rest));
    if (digits != (ctk_equal(kind, CTK_WORK) ? RUN_DIGITS : DIGEST_DIGITS))
        return false;
    if (!ctk_equal(kind, CTK_UNPACKED))
        return !*rest;
    const char *filter = *rest == '-' ? ctk_after(rest + 1 + strspn(rest + 1, decimal), "-") : NULL;
    return filter && strspn(filter, hexadecimal) == SHORT_DIGITS && !filter[SHORT_DIGITS];
}

static bool is_part_of_item(const char *name)
{
    return !name[strspn(name, decimal)] || ctk_equal(name, CTK_ITEM_DATA) ||
           ctk_equal(name, CTK_ITEM_LABEL) || ctk_glob("spill.??????", name);
}

/* A directory that does not exist is empty. One that cannot be read is an error. */
static bool list(ctk_arena *arena, const char *directory, ctk_strings *names, ctk_error *err)
{
    return ctk_list_directory(arena, directory, names, err) || err->number == ENOENT ||
           err->number == ENOTDIR;
}

/* Adds the directory PATH, if the names in it show that the tool made it. */
static bool add_item(ctk_arena *arena, const char *kind, const char *path, ctk_cache_items *items,
                     ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    struct stat status;
    ctk_strings names = {0};
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return true;
    if (!ctk_equal(kind, EMULATOR_KIND) && !list(&scratch, path, &names, err))
        return false;
    CTK_EACH (name, names)
        if (!is_part_of_item(*name))
            return true;
    ctk_cache_item item = {kind, ctk_path_name(path), path, 0, status.st_mtime};
    ctk_error ignored;
    ctk_bytes label;
    if (ctk_read_file(arena, ctk_path_join(&scratch, path, CTK_ITEM_LABEL), 4096, &label, &ignored))
        item.name = label.data;
    /* A run may change it meanwhile, so whatever can be seen is counted. */
    ctk_files files = {0};
    ctk_walk(&scratch, path, &files, &ignored);
    CTK_EACH (file, files)
        item.size += S_ISREG(file->status.st_mode) ? (uint64_t)file->status.st_size : 0;
    CTK_PUSH(arena, *items, item);
    return true;
}

static bool list_kind(ctk_arena *arena, const char *parent, const char *kind,
                      ctk_cache_items *items, ctk_error *err)
{
    const char *directory = ctk_path_join(arena, parent, kind);
    ctk_strings keys;
    if (!list(arena, directory, &keys, err))
        return false;
    CTK_EACH (key, keys)
        if (is_key(kind, *key) &&
            !add_item(arena, kind, ctk_path_join(arena, directory, *key), items, err))
            return false;
    return true;
}

void ctk_cache_sweep(const char *directory)
{
    CTK_SCOPED_ARENA(arena);
    ctk_cache_items runs = {0};
    ctk_error ignored;
    bool removed;
    list_kind(&arena, ctk_path_join(&arena, directory, CTK_CACHE_LAYOUT), CTK_WORK, &runs,
              &ignored);
    CTK_EACH (run, runs)
        ctk_cache_remove_unused(run->path, &removed, &ignored);
}

static int oldest_first(const void *a, const void *b)
{
    const ctk_cache_item *left = a;
    const ctk_cache_item *right = b;
    if (left->used != right->used)
        return left->used < right->used ? -1 : 1;
    return strcmp(left->path, right->path);
}

bool ctk_cache_list(ctk_arena *arena, const char *directory, ctk_cache_items *items, ctk_error *err)
{
    *items = (ctk_cache_items){0};
    const char *root = ctk_path_join(arena, directory, CTK_CACHE_LAYOUT);
    ctk_strings names;
    if (!list(arena, root, &names, err) || !list_kind(arena, directory, EMULATOR_KIND, items, err))
        return false;
    /* Without its lock file, this is some other directory that was named by mistake. */
    for (const char *const *kind = ctk_cache_kinds; *kind && ctk_strings_have(names, "lock");
         kind++)
        if (!list_kind(arena, root, *kind, items, err))
            return false;
    CTK_SORT(*items, oldest_first);
    return true;
}

static uint64_t age_of(const ctk_cache_item *item)
{
    time_t now = time(NULL);
    return now > item->used ? (uint64_t)(now - item->used) : 0;
}

static bool remove_unused(const ctk_cache_item *item, bool *removed, ctk_error *err)
{
    if (!ctk_equal(item->kind, EMULATOR_KIND))
        return ctk_cache_remove_unused(item->path, removed, err);
    /* An open shell has it mounted, and holds a lock on it. */
    CTK_SCOPED_FD library = ctk_open(item->path, O_RDONLY | O_DIRECTORY, 0);
    *removed =
        (!ctk_path_name(item->path)[SHORT_DIGITS] || age_of(item) > EMULATOR_BUILD_SECONDS) &&
        (flock(library, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
    return !*removed || ctk_remove_all(item->path, err);
}

bool ctk_cache_prune(ctk_arena *arena, const char *directory, const ctk_prune_options *options,
                     ctk_prune_report *report, ctk_error *err)
{
    *report = (ctk_prune_report){0};
    ctk_cache_items items;
    if (!ctk_cache_list(arena, directory, &items, err))
        return false;
    CTK_EACH (item, items)
        report->size_left += item->size;
    CTK_EACH (item, items) {
        if (age_of(item) < options->max_age && report->size_left <= options->max_size &&
            !ctk_equal(item->kind, CTK_WORK))
            continue;
        bool removed = options->dry_run;
        if (!ctk_interrupt_check(err) || (!removed && !remove_unused(item, &removed, err)))
            return false;
        CTK_PUSH(arena, *(removed ? &report->removed : &report->in_use), *item);
        report->size_left -= removed ? item->size : 0;
    }
    return true;
}

void ctk_warn_if_short_of_space(const char *directory, uint64_t needed)
{
    CTK_SCOPED_ARENA(arena);
    struct statvfs disk;
    if (statvfs(directory, &disk) == 0 && disk.f_blocks && disk.f_bavail * disk.f_frsize < needed)
        ctk_warn("the disk of %s has %s of free space, and this run may need %s there", directory,
                 ctk_human_size(&arena, disk.f_bavail * disk.f_frsize),
                 ctk_human_size(&arena, needed));
}
