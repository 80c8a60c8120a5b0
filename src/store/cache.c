#include "cache.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <inttypes.h>
#include <lzma.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>

const char *const ctk_cache_kinds[] = {CTK_ARCHIVES, CTK_UNPACKED, CTK_INDEXES, CTK_DOCUMENTS,
                                       CTK_NOTES,    CTK_PARTIAL,  CTK_WORK,    NULL};

/* Each name has one byte of the lock file, so one descriptor holds any number of locks, and the
 * kernel drops them all when a run dies. */
static bool lock_name(int locks, int command, short type, const char *kind, const char *key)
{
    uint64_t name = lzma_crc64((const uint8_t *)kind, strlen(kind), 0);
    name = lzma_crc64((const uint8_t *)key, strlen(key), name);
    struct flock range = {.l_type = type, .l_start = (off_t)(name >> 2), .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(locks, command, &range)) == 0;
}

bool ctk_cache_claim(ctk_cache *cache, const char *key)
{
    return lock_name(cache->locks, F_OFD_SETLK, F_WRLCK, "claim", key) ||
           (errno != EAGAIN && errno != EACCES);
}

void ctk_cache_release(ctk_cache *cache, const char *key)
{
    lock_name(cache->locks, F_OFD_SETLK, F_UNLCK, "claim", key);
}

bool ctk_cache_remove_unused(const char *item, bool *removed, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *kind = ctk_path_parent(&arena, item);
    const char *file = ctk_path_join(&arena, ctk_path_parent(&arena, kind), "lock");
    CTK_SCOPED_FD locks = ctk_open(file, O_RDWR, 0);
    *removed = locks >= 0 &&
               lock_name(locks, F_OFD_SETLK, F_WRLCK, ctk_path_name(kind), ctk_path_name(item));
    if (*removed)
        return ctk_remove_all(item, err);
    return (locks >= 0 && (errno == EAGAIN || errno == EACCES)) ||
           ctk_fail_errno(err, "cannot lock %s", file);
}

/* Where the item is or will be. No other run removes it while this one lasts. */
static char *pin(ctk_arena *arena, const ctk_cache *cache, const char *kind, const char *key)
{
    lock_name(cache->locks, F_OFD_SETLKW, F_RDLCK, kind, key);
    return ctk_format(arena, "%s/%s/%s", cache->writable, kind, key);
}

/* A directory is shared if its group can write to it. One like /tmp is not, and a cache that does
 * not exist yet is shared only below a set-group-ID directory. */
static void find_sharing(ctk_cache *cache)
{
    CTK_SCOPED_ARENA(arena);
    const char *directory = cache->directory;
    struct stat status = {0};
    while (stat(directory, &status) != 0 && directory[1])
        directory = ctk_path_parent(&arena, directory);
    bool is_own = directory == cache->directory && !(status.st_mode & S_ISVTX);
    if (!(status.st_mode & S_IWGRP) || !(is_own || status.st_mode & S_ISGID))
        return;
    cache->shared = status.st_mode & (S_IRWXG | S_IROTH | S_IXOTH | (is_own ? S_IWOTH : 0));
    cache->group = status.st_gid;
}

/* Gives a new file or directory to all who share the cache. WRITABLE is for a file. */
static void share(const ctk_cache *cache, const char *path, bool writable)
{
    struct stat status;
    if (!cache->shared || lstat(path, &status) != 0 || S_ISLNK(status.st_mode) ||
        status.st_uid != geteuid())
        return;
    mode_t wanted = S_ISDIR(status.st_mode) ? 0077 : writable ? 0066 : 0044;
    /* Someone who is not in the group must not hand its rights to their own. */
    if (status.st_gid != cache->group && chown(path, (uid_t)-1, cache->group) != 0 &&
        !(cache->shared & S_IWOTH))
        wanted &= S_IRWXO;
    if (chmod(path, (status.st_mode & ALLPERMS) | (cache->shared & wanted)) != 0)
        ctk_debug("%s cannot be shared", path);
}

static bool make_directory(const ctk_cache *cache, const char *path, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (ctk_is_directory(path))
        return true;
    if (!make_directory(cache, ctk_path_parent(&arena, path), err) ||
        !ctk_make_directories(path, err))
        return false;
    share(cache, path, false);
    return true;
}

static bool make_layout(const ctk_cache *cache, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    for (const char *const *kind = ctk_cache_kinds; *kind; kind++) {
        const char *directory = ctk_path_join(&arena, cache->writable, *kind);
        if (!make_directory(cache, directory, err))
            return false;
        if (access(directory, W_OK | X_OK) != 0)
            return ctk_fail_file(err, "write to", directory);
    }
    return true;
}

static void remove_quietly(void *path)
{
    ctk_error ignored;
    ctk_remove_all(path, &ignored);
}

static void close_locks(void *cache)
{
    ctk_close(&((ctk_cache *)cache)->locks);
}

static bool start_work(ctk_arena *arena, ctk_cache *cache, ctk_error *err)
{
    /* Containers that share a cache share process numbers too. */
    uint64_t number = 0;
    if (getrandom(&number, sizeof number, 0) < 0)
        number = (uint64_t)getpid();
    char *work = pin(arena, cache, CTK_WORK, ctk_format(arena, "%016" PRIx64, number));
    if (!make_directory(cache, work, err))
        return false;
    ctk_arena_defer(arena, remove_quietly, work);
    cache->work = work;
    return true;
}

static bool use_temporary_directory(ctk_arena *arena, ctk_cache *cache, ctk_error *err)
{
    ctk_note("the cache %s is %s, so this run uses TMPDIR instead (%s)", cache->directory,
             ctk_is_out_of_space(err->number) ? "full" : "read-only", err->cause);
    return ctk_temporary_directory(arena, &cache->writable, err) && make_layout(cache, err) &&
           start_work(arena, cache, err);
}

bool ctk_cache_leave_if_full(ctk_arena *arena, ctk_cache *cache, ctk_error *err)
{
    if (!ctk_is_out_of_space(err->number) || !ctk_path_is_inside(err->path, cache->writable))
        return false;
    if (cache->writable == cache->root && use_temporary_directory(arena, cache, err))
        return true;
    ctk_context(err, "the cache %s is full or read-only, and TMPDIR cannot take its place",
                cache->directory);
    return ctk_remedy(err, "free some space (`ctk-sysroot cache prune` empties the cache), or put "
                           "--cache or TMPDIR on another disk");
}

bool ctk_cache_open(ctk_arena *arena, ctk_cache *cache, ctk_error *err)
{
    cache->root = cache->writable = ctk_path_join(arena, cache->directory, CTK_CACHE_LAYOUT);
    find_sharing(cache);
    const bool writable = make_layout(cache, err);
    const char *file = ctk_path_join(arena, cache->root, "lock");
    ctk_close(&cache->locks);
    cache->locks = ctk_open(file, O_RDWR | O_CREAT, 0666);
    share(cache, file, true);
    if (cache->locks < 0)
        cache->locks = ctk_open(file, O_RDONLY, 0);
    ctk_arena_defer(arena, close_locks, cache);
    return (writable && start_work(arena, cache, err)) ||
           use_temporary_directory(arena, cache, err);
}

const char *ctk_cache_find(ctk_arena *arena, ctk_cache *cache, const char *kind, const char *key)
{
    const char *item = pin(arena, cache, kind, key);
    if (!ctk_is_directory(item))
        item = ctk_format(arena, "%s/%s/%s", cache->root, kind, key);
    /* Its time says when it was last used. */
    utimensat(AT_FDCWD, item, NULL, 0);
    return ctk_is_directory(item) ? item : NULL;
}

bool ctk_cache_tmpdir(ctk_arena *arena, ctk_cache *cache, const char **tmpdir, ctk_error *err)
{
    char *directory = ctk_format(arena, "%s/%u", cache->work, cache->tmpdirs++);
    if (mkdir(directory, 0777) != 0)
        return ctk_fail_file(err, "write to the cache,", cache->work);
    share(cache, directory, false);
    ctk_arena_defer(arena, remove_quietly, directory);
    *tmpdir = directory;
    return true;
}

static bool write_label(const ctk_cache *cache, const char *item, const char *label, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = ctk_path_join(&arena, item, CTK_ITEM_LABEL);
    unlink(path);
    CTK_SCOPED_FD fd = ctk_open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (fd < 0)
        return ctk_fail_file(err, "create", path);
    share(cache, path, false);
    return ctk_write_all(fd, label, strlen(label), path, err);
}

const char *ctk_cache_open_partial(ctk_arena *arena, ctk_cache *cache, const char *key,
                                   const char *label, int *fd)
{
    const char *item = pin(arena, cache, CTK_PARTIAL, key);
    const char *file = ctk_path_join(arena, item, CTK_ITEM_DATA);
    struct stat held, named;
    ctk_error ignored;
    make_directory(cache, item, &ignored);
    *fd = ctk_open(file, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
    share(cache, file, true);
    /* The run that held the lock may have finished the file, and moved it away. */
    if (flock(*fd, LOCK_EX | LOCK_NB) == 0 && fstat(*fd, &held) == 0 && stat(file, &named) == 0 &&
        held.st_ino == named.st_ino && S_ISREG(held.st_mode) &&
        write_label(cache, item, label, &ignored))
        return item;
    ctk_close(fd);
    return NULL;
}

/* File by file, as another run may be reading the item: one key always has the same files. */
static bool replace_files(const char *tmpdir, ctk_strings names, const char *item, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    CTK_EACH (name, names) {
        const char *from = ctk_path_join(&arena, tmpdir, *name);
        const char *to = ctk_path_join(&arena, item, *name);
        if (ctk_is_directory(to))
            ctk_remove_all(to, err);
        if (rename(from, to) != 0)
            return ctk_fail_file(err, "replace", to);
    }
    rmdir(tmpdir);
    return true;
}

bool ctk_cache_publish(ctk_cache *cache, const char *tmpdir, const char *kind, const char *key,
                       const char *label, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings names;
    if (!write_label(cache, tmpdir, label, err) || !ctk_list_directory(&arena, tmpdir, &names, err))
        return false;
    CTK_EACH (name, names)
        share(cache, ctk_path_join(&arena, tmpdir, *name), false);
    ctk_kill_point(ctk_format(&arena, "cache-%s", kind));
    const char *item = pin(&arena, cache, kind, key);
    unlink(item);
    if (rename(tmpdir, item) == 0)
        return true;
    return errno == ENOTEMPTY || errno == EEXIST ? replace_files(tmpdir, names, item, err)
                                                 : ctk_fail_file(err, "write", item);
}
