/* From a source's name to the locations that serve it. */
#include "internal.h"

#include "ctk/base/log.h"
#include "ctk/base/names.h"

void ctk_store_add_source(ctk_store *store, const char *source, const char *location, bool always)
{
    ctk_default_location *entry = CTK_NEW(store->arena, ctk_default_location);
    *entry = (ctk_default_location){location ? ctk_copy(store->arena, location) : NULL, always};
    ctk_map_put(store->arena, &store->defaults, ctk_copy(store->arena, source), entry);
}

bool ctk_store_check_mirrors(const ctk_store *store, ctk_strings known, ctk_error *err)
{
    CTK_EACH (mirror, store->mirrors)
        if (mirror->source && !ctk_strings_have(known, mirror->source)) {
            ctk_fail_unknown(err, "source", mirror->source, known);
            return ctk_context(err, "--mirror");
        }
    return true;
}

bool ctk_store_locate(ctk_store *store, const char *typed, const char **location, const char **name,
                      ctk_error *err)
{
    ctk_arena *arena = store->arena;
    ctk_location whole;
    if (!ctk_location_parse(arena, typed, &whole, err))
        return false;
    /* A symlink to a file is not resolved, so it keeps its own name and directory. */
    if (!ctk_is_url(typed) && ctk_is_file(typed))
        whole.base = ctk_path_join(arena, ctk_absolute_path(arena, ctk_path_parent(arena, typed)),
                                   ctk_path_name(typed));
    *name = ctk_path_name(whole.base);
    *location = ctk_path_parent(arena, whole.base);
    if (!**name || (whole.remote && ctk_ends_with(*location, ":/")))
        return ctk_fail(err, CTK_USAGE, "%s does not name a file or a directory in it", whole.base);
    if (whole.remote) {
        *name = ctk_url_decode(arena, *name);
        whole.base = *location;
        if (whole.login || whole.query)
            CTK_PUSH(arena, store->located, whole);
    }
    return true;
}

/* A signed URL is good for one file, so PATH's own credentials go before a neighbour's. */
static bool add_location(ctk_arena *arena, const ctk_store *store, const char *text,
                         const char *path, ctk_locations *locations, ctk_error *err)
{
    ctk_location location;
    if (!ctk_location_parse(arena, text, &location, err))
        return false;
    CTK_EACH (typed, store->located)
        if (ctk_equal(typed->base, location.base) &&
            (!(location.login || location.query) ||
             ctk_equal(ctk_url_decode(arena, ctk_path_name(typed->root)), path)))
            location = *typed;
    CTK_PUSH(arena, *locations, location);
    return true;
}

static bool add_default(ctk_arena *arena, const ctk_store *store, const char *source,
                        const char *path, const ctk_default_location *entry,
                        ctk_locations *locations, ctk_error *err)
{
    if (!entry || !entry->location) {
        ctk_fail(err, CTK_UNREACHABLE, "the source %s has no address", source);
        return ctk_remedy(err, "say where it is with --mirror %s=URL", source);
    }
    const char *origin = ctk_after(entry->location, "apt:");
    if (!origin)
        return add_location(arena, store, entry->location, path, locations, err) ||
               ctk_context(err, "the source %s", source);
    const char *root = ctk_getenv("CTK_SYSROOT_APT_ROOT");
    ctk_strings addresses = ctk_apt_archive(arena, root ? root : "/", origin);
    if (!addresses.count) {
        ctk_fail(err, CTK_UNREACHABLE, "this host's apt sources name no %s archive", origin);
        return ctk_remedy(err, "name one with --mirror %s=URL", source);
    }
    CTK_EACH (address, addresses)
        if (!add_location(arena, store, *address, path, locations, err))
            return ctk_context(err, "the host's apt sources");
    return true;
}

static void add_general_mirrors(ctk_arena *arena, const ctk_store *store, const char *source,
                                bool optional, ctk_locations *locations)
{
    CTK_EACH (mirror, store->mirrors) {
        ctk_location location = mirror->location;
        location.base = ctk_location_address(arena, &location, source);
        location.general = true;
        location.optional = optional;
        if (!mirror->source)
            CTK_PUSH(arena, *locations, location);
    }
}

bool ctk_store_locations(ctk_arena *arena, const ctk_store *store, const char *source,
                         const char *path, bool by_hash, ctk_locations *locations, ctk_error *err)
{
    *locations = (ctk_locations){0};
    if (!ctk_path_is_confined(source) || (*path && !ctk_path_is_confined(path)))
        return ctk_fail(err, CTK_FAILED, "the path '%s' leaves the source %s", path, source);
    CTK_EACH (mirror, store->mirrors)
        if (ctk_equal(mirror->source, source))
            CTK_PUSH(arena, *locations, mirror->location);
    if (locations->count)
        return true;
    const ctk_default_location *entry = ctk_map_get(&store->defaults, source);
    bool always = entry && entry->always && entry->location;
    /* With no hash to tell them apart, the user's own file goes before a mirror's older copy. */
    struct stat status;
    if (always && !by_hash && *entry->location == '/' &&
        stat(ctk_path_join(arena, entry->location, path), &status) == 0)
        return add_default(arena, store, source, path, entry, locations, err);
    add_general_mirrors(arena, store, source, always, locations);
    return (locations->count && !always) ||
           add_default(arena, store, source, path, entry, locations, err);
}

const char *ctk_store_address(ctk_store *store, const char *source, const char *path)
{
    ctk_locations locations;
    ctk_error ignored;
    if (ctk_store_locations(store->arena, store, source, path, false, &locations, &ignored))
        CTK_EACH (location, locations)
            if (!location->optional)
                return ctk_location_address(store->arena, location, path);
    return ctk_format(store->arena, "%s/%s", source, path);
}

void ctk_store_add_local_copies(ctk_store *store, const char *source, const char *path,
                                ctk_strings *files)
{
    CTK_SCOPED_ARENA(arena);
    ctk_locations locations;
    ctk_error ignored;
    if (ctk_store_locations(&arena, store, source, path, true, &locations, &ignored))
        CTK_EACH (location, locations)
            if (!location->remote)
                CTK_PUSH(store->arena, *files, ctk_location_address(store->arena, location, path));
}

void ctk_store_add_files_read(ctk_store *store, ctk_strings *files)
{
    CTK_EACH (document, store->documents)
        ctk_store_add_local_copies(store, document->source, document->path, files);
    CTK_EACH (index, store->indexes)
        ctk_store_add_local_copies(store, index->blob.source, index->blob.path, files);
}

bool ctk_try_locations(const ctk_store *store, const char *source, const char *path, bool by_hash,
                       ctk_attempt *attempt, void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_locations locations;
    if (!ctk_store_locations(&arena, store, source, path, by_hash, &locations, err))
        return false;
    ctk_buffer causes = {.arena = &arena};
    const char *remedy = "";
    bool absent = false, withheld = false;
    CTK_EACH (location, locations) {
        if (location->remote && store->offline) {
            ctk_fail(err, CTK_UNREACHABLE, "this run is --offline, and the cache lacks %s",
                     ctk_location_address(&arena, location, path));
            err->withheld = true;
        } else if (ctk_http_is_given_up(store->http, locations, location)) {
            ctk_fail(err, CTK_UNREACHABLE, "%s stalled earlier, and was given up for this run",
                     location->root);
        } else if (attempt(location, context, err)) {
            return true;
        }
        if (err->status != CTK_UNREACHABLE && !(location->optional && err->status == CTK_CORRUPT))
            return false;
        ctk_debug("%s", err->cause);
        if (location->optional)
            continue;
        ctk_buffer_format(&causes, "%s%s", causes.size ? "; " : "", err->cause);
        remedy = *remedy ? remedy : ctk_copy(&arena, err->remedy);
        absent |= err->absent;
        withheld |= err->withheld;
    }
    ctk_fail(err, CTK_UNREACHABLE, "%s", ctk_buffer_string(&causes));
    err->absent = absent;
    err->withheld = withheld;
    if (*remedy)
        return ctk_remedy(err, "%s", remedy);
    return ctk_remedy(err, "%sname another location with --mirror %s=URL",
                      absent ? "" : "check the network and any proxy, try again later, or ",
                      source);
}

bool ctk_open_local(const ctk_location *location, const char *path, int *fd, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *address = ctk_location_address(&arena, location, path);
    *fd = open(address, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*fd >= 0)
        return true;
    bool missing = errno == ENOENT || errno == ENOTDIR;
    ctk_fail_errno(err, "cannot read %s", address);
    if (ctk_is_out_of_resources(err->number))
        return false;
    err->status = CTK_UNREACHABLE;
    err->absent = missing && ctk_is_directory(location->base);
    if (!missing || err->absent)
        return false;
    ctk_fail(err, CTK_UNREACHABLE, "cannot read %s: there is no directory %s", address,
             location->base);
    if (!location->general)
        return ctk_remedy(err,
                          "check that path in the profile, the lockfile or --mirror SOURCE=DIR");
    return ctk_remedy(err, "check the directory given by --mirror or CTK_SYSROOT_MIRROR: without "
                           "SOURCE=, it must hold one directory for each source");
}
