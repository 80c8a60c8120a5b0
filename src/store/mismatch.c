/* Says what a wrong file is: a web page, a corrupt copy, or upstream's new archive. */
#include "fetch.h"

#include "ctk/base/log.h"

#include <inttypes.h>

enum {
    QUICK_TO_READ = 50 << 20
};

static bool is_web_page(const char *file)
{
    CTK_SCOPED_FD fd = ctk_open(file, O_RDONLY, 0);
    char start[256];
    ssize_t got = read(fd, start, sizeof start);
    return got > 0 && ctk_looks_like_web_page((ctk_bytes){start, (size_t)got});
}

static const char *difference(ctk_arena *arena, const ctk_blob *blob, const ctk_mismatch *found,
                              const char *hash)
{
    if (found->aborted)
        return ctk_format(arena, "the wrong size: more than the %" PRIu64 " bytes expected",
                          blob->size);
    return ctk_format(
        arena, "the wrong %s: %" PRIu64 " bytes with the SHA-256 %s, not %" PRIu64 " with %s",
        found->size == blob->size ? "checksum" : "size", found->size, hash, blob->size,
        blob->sha256.hex);
}

static bool is_other_archive(const ctk_fetch *fetch, const ctk_mismatch *found)
{
    if (found->size > QUICK_TO_READ)
        ctk_note("%s is not the file expected; reading it through to see why", found->address);
    return ctk_is_other_archive(found->file, fetch->format, fetch->blob.size, &fetch->store->pool);
}

bool ctk_explain_mismatch(const ctk_fetch *fetch, const ctk_mismatch *found, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_blob *blob = &fetch->blob;
    ctk_digest digest = found->sha256;
    if (!found->aborted && found->size > blob->size)
        ctk_hash_file(found->file, &digest, NULL, err);
    const char *fact = ctk_format(&arena, "%s: %s has %s", blob->name, found->address,
                                  difference(&arena, blob, found, digest.hex));
    if (!found->aborted && ctk_equal(digest.hex, blob->sha256.hex)) {
        ctk_fail(err, CTK_CORRUPT, "%s. Its SHA-256 is right, so it is listed wrongly", fact);
        return ctk_remedy(err,
                          "correct the size in the lockfile or manifest, or download that again");
    }
    if (found->file && is_web_page(found->file)) {
        ctk_fail(err, CTK_CORRUPT, "%s. It is a web page, perhaps a login or a proxy's notice",
                 fact);
        return ctk_remedy(err, "log in to the network, put the server's login in ~/.netrc, or "
                               "name another server with --mirror");
    }
    if (!found->file || (!found->aborted && is_other_archive(fetch, found))) {
        ctk_fail(err, CTK_CORRUPT, "%s. %s; the download is not corrupt", fact,
                 !found->file ? "The directory changed upstream"
                              : "It is a valid archive, so the file changed upstream");
        return ctk_remedy(err,
                          "name a location that has the old one with --mirror %s=URL, or, if you "
                          "trust the change, regenerate any lockfile with `ctk-sysroot lock`",
                          blob->source);
    }
    ctk_fail(err, CTK_CORRUPT, "%s. The file is corrupt, at the source or in transit", fact);
    return ctk_remedy(err,
                      "try again; if it fails again, name another location with --mirror %s=URL",
                      blob->source);
}
