/* Files with no known checksum: downloaded on each run, and cached for --offline. */
#include "internal.h"

#include "ctk/base/json.h"

/* The first byte of what is kept. */
enum {
    PRESENT = '+',
    ABSENT = '-'
};

typedef struct {
    ctk_store *store;
    const char *path;
    ctk_bounded_buffer content;
} download;

static bool read_from(const ctk_location *location, void *context, ctk_error *err)
{
    download *d = context;
    ctk_arena *arena = d->store->arena;
    d->content.name = ctk_location_address(arena, location, d->path);
    d->content.buffer = (ctk_buffer){.arena = arena};
    ctk_http_request request = {location,
                                d->path,
                                .decode = ctk_http_should_decode(d->path),
                                .sink = ctk_sink_bounded,
                                .context = &d->content,
                                .whole = &d->content.buffer};
    if (location->remote)
        return ctk_http_get(d->store->http, &request, err);
    CTK_SCOPED_FD fd = -1;
    return ctk_open_local(location, d->path, &fd, err) &&
           ctk_read_all(fd, d->content.name, ctk_sink_bounded, &d->content, err);
}

bool ctk_fetch_document(ctk_store *store, const char *source, const char *path, size_t limit,
                        ctk_bytes *content, ctk_error *err)
{
    download d = {store, path, {.limit = limit}};
    if (!ctk_try_locations(store, source, path, false, read_from, &d, err))
        return false;
    *content = ctk_buffer_bytes(&d.content.buffer);
    return true;
}

/* Mirrors are left out, so that --offline needs none; a user's source is known by its location. */
const char *ctk_document_key(const ctk_store *store, const char *what, const char *source,
                             const char *path)
{
    const ctk_default_location *entry = ctk_map_get(&store->defaults, source);
    const char *location = entry && entry->always && entry->location ? entry->location : "";
    return ctk_format(store->arena, "%s\n%s\n%s\n%s", what, source, location, path);
}

bool ctk_looks_like_web_page(ctk_bytes start)
{
    size_t at = 0;
    while (at < start.size && start.data[at] && strchr(" \t\r\n", start.data[at]))
        at++;
    return at < start.size && start.data[at] == '<';
}

/* A manifest has objects within objects within it; a gateway's {"error": ...} has not. */
static bool holds_objects(const cJSON *document)
{
    const cJSON *member;
    const cJSON *inner;
    cJSON_ArrayForEach (member, document)
        cJSON_ArrayForEach (inner, member)
            if (cJSON_IsObject(member) && cJSON_IsObject(inner))
                return true;
    return false;
}

/* A login page, or half a manifest, must not take the location of a good copy. */
static bool is_cacheable(const char *path, ctk_bytes content, bool users_own)
{
    CTK_SCOPED_ARENA(arena);
    cJSON *document = NULL;
    ctk_error ignored;
    if (ctk_ends_with(path, ".json"))
        return (!users_own || ctk_decode_user_text(&arena, &content, path, &ignored)) &&
               ctk_json_parse(&arena, content, path, CTK_CORRUPT, &document, &ignored) &&
               holds_objects(document);
    if (ctk_ends_with(path, "InRelease") || ctk_ends_with(path, ".asc"))
        return strstr(content.data, "-----END PGP ") != NULL;
    return content.size && !ctk_looks_like_web_page(content);
}

static void save_to_cache(ctk_store *store, const ctk_document *document)
{
    const ctk_default_location *source = ctk_map_get(&store->defaults, document->source);
    if (document->content.data &&
        !is_cacheable(document->path, document->content, source && source->always))
        return;
    CTK_SCOPED_ARENA(arena);
    ctk_buffer kept = {.arena = &arena};
    ctk_buffer_add(&kept, &(char){document->content.data ? PRESENT : ABSENT}, 1);
    if (document->content.data)
        ctk_buffer_add(&kept, document->content.data, document->content.size);
    ctk_store_save(
        store, CTK_DOCUMENTS, ctk_document_key(store, "file", document->source, document->path),
        ctk_path_join(&arena, document->source, document->path), ctk_buffer_bytes(&kept));
}

static bool is_unreadable(const char *path, bool may_be_missing, ctk_error *err)
{
    if (access(path, R_OK) == 0 || (may_be_missing && (errno == ENOENT || errno == ENOTDIR)))
        return false;
    ctk_fail_errno(err, "cannot read %s", path);
    return true;
}

static bool find_unreadable(const ctk_store *store, const char *source, const char *path,
                            ctk_error *why)
{
    CTK_SCOPED_ARENA(arena);
    ctk_locations locations;
    if (ctk_store_locations(&arena, store, source, path, true, &locations, why))
        CTK_EACH (location, locations)
            if (!location->remote && !location->optional &&
                (is_unreadable(location->base, false, why) ||
                 is_unreadable(ctk_location_address(&arena, location, path), true, why)))
                return true;
    return is_unreadable(store->cache.root, true, why);
}

bool ctk_fail_offline(const ctk_store *store, const char *missing, const char *source,
                      const char *path, ctk_error *err)
{
    ctk_error why;
    if (find_unreadable(store, source, path, &why)) {
        ctk_fail(err, CTK_UNREACHABLE, "%s; this run is --offline, and the cache lacks %s",
                 why.cause, missing);
        ctk_remedy(err, "check that path and its permissions, or run once without --offline");
    } else {
        ctk_fail(err, CTK_UNREACHABLE, "this run is --offline, and the cache lacks %s", missing);
        ctk_remedy(err, "run it once without --offline, or give --mirror a directory that "
                        "`ctk-sysroot mirror` has written");
    }
    err->withheld = true;
    return false;
}

/* Also succeeds where the answer is that there is no such file. */
static bool look_up(ctk_store *store, ctk_document *document, size_t limit, ctk_error *err)
{
    const char *source = document->source, *path = document->path;
    const ctk_bytes kept =
        ctk_store_load(store, CTK_DOCUMENTS, ctk_document_key(store, "file", source, path));
    if (ctk_fetch_document(store, source, path, limit, &document->content, err)) {
        /* It replaces an earlier copy only in ctk_store_commit. */
        if (!kept.size)
            save_to_cache(store, document);
        return true;
    }
    if (!store->offline || err->status != CTK_UNREACHABLE)
        return err->absent;
    if (kept.size && kept.data[0] == PRESENT)
        document->content = (ctk_bytes){kept.data + 1, kept.size - 1};
    return kept.size || err->absent ||
           ctk_fail_offline(store, ctk_path_join(store->arena, source, path), source, path, err);
}

bool ctk_store_read(ctk_store *store, const char *source, const char *path, size_t limit,
                    ctk_bytes *content, ctk_error *err)
{
    ctk_document document = {0};
    CTK_EACH (known, store->documents)
        if (ctk_equal(known->source, source) && ctk_equal(known->path, path))
            document = *known;
    if (!document.path) {
        document.source = ctk_copy(store->arena, source);
        document.path = ctk_copy(store->arena, path);
        if (!ctk_store_prepare(store, err) || !look_up(store, &document, limit, err))
            return false;
        CTK_PUSH(store->arena, store->documents, document);
    }
    *content = document.content;
    if (content->data)
        return true;
    ctk_fail(err, CTK_UNREACHABLE, "%s was not found", ctk_store_address(store, source, path));
    err->absent = true;
    return ctk_remedy(err, "name a location that has it with --mirror %s=URL", source);
}

bool ctk_store_has_served(const ctk_store *store, const char *source)
{
    CTK_EACH (known, store->documents)
        if (known->content.data && ctk_equal(known->source, source))
            return true;
    return false;
}

void ctk_store_commit(ctk_store *store)
{
    /* A location that has nothing at all says nothing about the source. */
    CTK_EACH (document, store->documents)
        if (ctk_store_has_served(store, document->source) &&
            (document->content.data || !store->offline))
            save_to_cache(store, document);
    CTK_EACH (known, store->listings)
        if (known->content.size)
            ctk_store_save(store, CTK_DOCUMENTS,
                           ctk_document_key(store, "listing", known->source, known->path),
                           ctk_format(store->arena, "%s/%s/", known->source, known->path),
                           known->content);
}
