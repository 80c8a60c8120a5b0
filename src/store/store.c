/* Opening the store. */
#include "internal.h"

#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/store/cache_prune.h"

#include <malloc.h>
#include <pwd.h>

enum {
    DEFAULT_TRANSFERS = 8,
    LARGE_ALLOCATION = 512 * 1024
};

static const char *default_cache(ctk_arena *arena)
{
    if (ctk_getenv("CTK_SYSROOT_CACHE"))
        return ctk_getenv("CTK_SYSROOT_CACHE");
    const char *xdg = ctk_getenv("XDG_CACHE_HOME");
    if (xdg && *xdg == '/')
        return ctk_path_join(arena, xdg, "ctk-sysroot");
    const char *home = ctk_getenv("HOME");
    const struct passwd *user = home ? NULL : getpwuid(geteuid());
    return ctk_path_join(arena, home ? home : user ? user->pw_dir : "/", ".cache/ctk-sysroot");
}

const char *ctk_cache_directory(ctk_arena *arena, const char *given)
{
    return ctk_absolute_path(arena, given && *given ? given : default_cache(arena));
}

static bool add_mirrors(ctk_store *store, ctk_strings mirrors, const char *origin, ctk_error *err)
{
    CTK_EACH (text, mirrors) {
        size_t length = ctk_mirror_source_length(*text);
        ctk_mirror mirror = {.source = length ? ctk_copy_n(store->arena, *text, length) : NULL};
        if (!ctk_location_parse(store->arena, *text + (length ? length + 1 : 0), &mirror.location,
                                err))
            return ctk_context(err, "%s", origin);
        CTK_PUSH(store->arena, store->mirrors, mirror);
    }
    return true;
}

bool ctk_store_open(ctk_arena *arena, const ctk_store_options *options, ctk_store **store,
                    ctk_error *err)
{
    ctk_store *s = *store = CTK_NEW(arena, ctk_store);
    unsigned cores = ctk_core_count();
    s->arena = arena;
    s->offline = options->offline;
    s->copy = options->copy;
    s->transfers = ctk_jobs_within_file_limit(options->jobs ? options->jobs : DEFAULT_TRANSFERS);
    s->cores = options->jobs && options->jobs < cores ? options->jobs : cores;
    s->cache.directory = ctk_cache_directory(arena, options->cache);
    s->cache.locks = -1;
    s->http = ctk_http_new(arena);
    if (options->mirrors.count)
        return add_mirrors(s, options->mirrors, "--mirror", err);
    const char *mirrors = ctk_getenv("CTK_SYSROOT_MIRROR");
    return !mirrors || add_mirrors(s, ctk_split_mirrors(arena, mirrors), "CTK_SYSROOT_MIRROR", err);
}

const char *ctk_store_cache_directory(const ctk_store *store)
{
    return store->cache.directory;
}

/* The cache may make up for it, and then no error would name it. */
static void warn_of_unreadable_mirrors(const ctk_store *store)
{
    CTK_EACH (mirror, store->mirrors)
        if (!mirror->location.remote && access(mirror->location.base, X_OK) != 0)
            ctk_warn("cannot read the mirror %s: %s", mirror->location.base, strerror(errno));
}

bool ctk_store_prepare(ctk_store *store, ctk_error *err)
{
    if (store->cache.work)
        return true;
    ctk_cache_sweep(store->cache.directory);
    if (!ctk_cache_open(store->arena, &store->cache, err))
        return false;
    if (store->offline)
        warn_of_unreadable_mirrors(store);
    /* Left to itself, glibc keeps a freed xz dictionary for each thread that ever had one. */
    mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION);
    ctk_pool_init(&store->pool, store->cores, store->cache.work);
    return true;
}

bool ctk_store_leave_full_cache(ctk_store *store, ctk_error *err)
{
    if (!ctk_cache_leave_if_full(store->arena, &store->cache, err))
        return false;
    store->pool.scratch = store->cache.work;
    return true;
}
