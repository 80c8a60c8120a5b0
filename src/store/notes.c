/* Small items in the cache, which are kept between runs to save work. */
#include "internal.h"

#include "ctk/base/log.h"

#include <inttypes.h>
#include <time.h>

enum {
    BLOB_FIELDS = 4,
    OUTAGE_MINUTES = 10
};

/* Prune takes only items whose names are digests. */
static ctk_digest name_of(const char *key)
{
    ctk_digest digest;
    return ctk_digest_parse(key, &digest) ? digest : ctk_hash_bytes(ctk_bytes_of(key));
}

ctk_bytes ctk_store_load(ctk_store *store, const char *kind, const char *key)
{
    CTK_SCOPED_ARENA(arena);
    ctk_error ignored;
    ctk_bytes kept;
    if (!ctk_store_prepare(store, &ignored) ||
        !ctk_read_sealed(&arena, ctk_cache_find(&arena, &store->cache, kind, name_of(key).hex),
                         &kept))
        return (ctk_bytes){0};
    return (ctk_bytes){ctk_copy_n(store->arena, kept.data, kept.size), kept.size};
}

void ctk_store_save(ctk_store *store, const char *kind, const char *key, const char *label,
                    ctk_bytes content)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_bytes old = ctk_store_load(store, kind, key);
    if (old.data && old.size == content.size && memcmp(old.data, content.data, old.size) == 0)
        return;
    const char *tmpdir = NULL;
    ctk_error err;
    if (!ctk_store_prepare(store, &err) ||
        !ctk_cache_tmpdir(&arena, &store->cache, &tmpdir, &err) ||
        !ctk_write_sealed(tmpdir, content, &err) ||
        !ctk_cache_publish(&store->cache, tmpdir, kind, name_of(key).hex, label, &err))
        ctk_debug("%s is not cached: %s", label, err.cause);
}

const char *ctk_store_recall(ctk_store *store, const char *key)
{
    return ctk_store_load(store, CTK_NOTES, key).data;
}

void ctk_store_remember(ctk_store *store, const char *key, const char *text)
{
    ctk_store_save(store, CTK_NOTES, key, "a note", ctk_bytes_of(text));
}

bool ctk_store_recall_blobs(ctk_store *store, const char *key, ctk_blobs *blobs)
{
    const char *note = ctk_store_recall(store, key);
    const ctk_strings lines = ctk_split(store->arena, note ? note : "", "\n");
    *blobs = (ctk_blobs){0};
    for (size_t i = 0; i + BLOB_FIELDS <= lines.count; i += BLOB_FIELDS) {
        const char *const *field = lines.items + i;
        ctk_blob blob = {.name = ctk_path_name(field[1]), .source = field[0], .path = field[1]};
        if (!ctk_digest_parse(field[2], &blob.sha256) || !ctk_parse_u64(field[3], &blob.size))
            return false;
        CTK_PUSH(store->arena, *blobs, blob);
    }
    return blobs->count > 0;
}

void ctk_store_remember_blobs(ctk_store *store, const char *key, ctk_blobs blobs)
{
    ctk_buffer note = {.arena = store->arena};
    CTK_EACH (blob, blobs)
        ctk_buffer_format(&note, "%s\n%s\n%s\n%" PRIu64 "\n", blob->source, blob->path,
                          blob->sha256.hex, blob->size);
    ctk_store_remember(store, key, ctk_buffer_string(&note));
}

bool ctk_store_check_outage(ctk_store *store, const char *address, ctk_error *err)
{
    const char *note = ctk_store_recall(store, ctk_format(store->arena, "outage %s", address));
    uint64_t began;
    return !note || !ctk_parse_u64(note, &began) ||
           ((uint64_t)time(NULL) - began) / 60 >= OUTAGE_MINUTES ||
           ctk_fail(err, CTK_UNREACHABLE, "%s did not answer in the last %d minutes", address,
                    OUTAGE_MINUTES);
}

void ctk_store_remember_outage(ctk_store *store, const char *address)
{
    ctk_store_remember(store, ctk_format(store->arena, "outage %s", address),
                       ctk_format(store->arena, "%jd", (intmax_t)time(NULL)));
}

bool ctk_is_outage(const char *address, const ctk_error *err)
{
    return ctk_is_url(address) && err->status == CTK_UNREACHABLE && !err->absent && !err->withheld;
}

bool ctk_store_temporary_directory(ctk_store *store, const char **path, ctk_error *err)
{
    return ctk_store_prepare(store, err) &&
           ctk_cache_tmpdir(store->arena, &store->cache, path, err);
}
