/* CMake and Ninja from pip, and CMake from Kitware's tarball. */
#include "query.h"

#include "ctk/base/embedded.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/net/http.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#define LAYOUT "fetched-cmake"
#define KITWARE "kitware"

enum {
    SHA256_SIZE = 32,
    MAX_CHECKSUMS_SIZE = 1 << 20
};

/* As the RECORD of a wheel has it. */
static const char *record_form(ctk_arena *arena, const ctk_digest *digest)
{
    unsigned char *raw = ctk_must(OPENSSL_hexstr2buf(digest->hex, NULL)), text[2 * SHA256_SIZE];
    EVP_EncodeBlock(text, raw, SHA256_SIZE);
    OPENSSL_free(raw);
    const char *safe = ctk_replace(arena, ctk_replace(arena, (char *)text, "+", "-"), "/", "_");
    return ctk_format(arena, ",sha256=%s,", ctk_replace(arena, safe, "=", ""));
}

/* The version of the published wheel that installed this file; NULL if none did. */
static const char *wheel_version(const ctk_query *query, const char *bin, const char *project,
                                 const ctk_digest *digest)
{
    ctk_arena *arena = query->arena;
    /* The program is in NAME/data/bin, or among the scripts of --target or of an environment. */
    ctk_strings sites = CTK_ARGV(arena, "../../..", "..");
    const ctk_strings pythons = ctk_query_names(query, ctk_path_join(arena, bin, "../lib"));
    CTK_EACH (python, pythons)
        if (ctk_starts_with(*python, "python3")) {
            CTK_PUSH(arena, sites, ctk_format(arena, "../lib/%s/site-packages", *python));
            CTK_PUSH(arena, sites, ctk_format(arena, "../lib/%s/dist-packages", *python));
        }
    CTK_EACH (site, sites) {
        const ctk_strings names = ctk_query_names(query, ctk_path_join(arena, bin, *site));
        CTK_EACH (name, names) {
            const char *info = ctk_format(arena, "%s/%s/%s", bin, *site, *name);
            if (ctk_glob(ctk_format(arena, "%s-*.dist-info", project), *name) &&
                strstr(ctk_query_text(query, ctk_path_join(arena, info, "WHEEL")), "manylinux") &&
                strstr(ctk_query_text(query, ctk_path_join(arena, info, "RECORD")),
                       record_form(arena, digest)))
                return ctk_replace(arena, *name + strlen(project) + 1, ".dist-info", "");
        }
    }
    return NULL;
}

/* The root's own pip knows the user's index and logins. */
static bool plan_wheel(const ctk_query *query, const ctk_download *download, ctk_catalog *catalog,
                       ctk_blobs *blobs, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *index = ctk_format(arena, "the pip index of %s", query->options->owner);
    const char *wanted = ctk_format(arena, "%s==%s", download->name, download->version);
    const bool offline =
        query->options->store.offline || !ctk_store_check_outage(catalog->store, index, err);
    const char *command =
        ctk_format(arena, "exec python3 -E -c %s %s %s %" PRIu64 " %s",
                   ctk_quote_shell(arena, ctk_embedded("src/accel/fetch-wheel.py")->data),
                   ctk_quote_shell(arena, wanted), ctk_quote_shell(arena, query->path),
                   ctk_stall_ms(), offline ? "--no-index" : "");
    const uint64_t began = ctk_now_ms();
    ctk_bytes tar;
    const char *directory;
    ctk_info("Fetching the host build of pip's %s", wanted);
    if (!ctk_query_run(query, command, &tar, err) ||
        !ctk_store_temporary_directory(catalog->store, &directory, err))
        return false;
    if (!tar.size && !offline && ctk_now_ms() - began >= ctk_stall_ms())
        ctk_store_remember_outage(catalog->store, index);
    if (!tar.size)
        return ctk_fail(err, CTK_FAILED, "pip cannot download %s for x86_64%s", wanted,
                        offline ? " without its index" : "");
    const char *file = ctk_format(arena, "%s/%s.tar", directory, download->name);
    ctk_blob blob = {.name = wanted};
    if (!ctk_write_file(file, tar, 0644, err) ||
        !ctk_catalog_add_file(catalog, "pip", file, &blob, err) ||
        !ctk_store_measure(catalog->store, &blob, err))
        return false;
    CTK_PUSH(arena, *blobs, blob);
    return true;
}

/* Asking the program takes QEMU, so the answer is kept. */
static const char *release_of(const ctk_query *query, const ctk_digest *digest, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *key = ctk_format(arena, "CMake's release %s", digest->hex);
    const char *known = ctk_store_recall(query->notes, key);
    const char *command =
        ctk_format(arena, "exec %s --version", ctk_quote_shell(arena, query->path));
    ctk_bytes output;
    if (known || !ctk_query_run(query, command, &output, err))
        return known;
    const ctk_strings words = ctk_split(arena, output.size ? output.data : "", " \n");
    if (words.count < 3 || !ctk_is_word(words.items[2], ".-")) {
        ctk_fail(err, CTK_FAILED, "%s does not print a version", query->path);
        return NULL;
    }
    ctk_store_remember(query->notes, key, words.items[2]);
    return words.items[2];
}

/* The download's name is an architecture. */
static bool plan_tarball(const ctk_query *query, const ctk_download *download, ctk_catalog *catalog,
                         ctk_blobs *blobs, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *release = download->version;
    ctk_bytes checksums;
    if (!ctk_store_read(catalog->store, KITWARE,
                        ctk_format(arena, "v%s/cmake-%s-SHA-256.txt", release, release),
                        MAX_CHECKSUMS_SIZE, &checksums, err))
        return false;
    const ctk_strings words = ctk_split(arena, checksums.data, " \r\n");
    for (size_t i = 1; i < words.count; i += 2) {
        if (!ctk_glob(ctk_format(arena, "cmake-%s-[Ll]inux-%s.tar.gz", release, download->name),
                      words.items[i]))
            continue;
        ctk_blob blob = {.name = words.items[i], .source = KITWARE};
        blob.path = ctk_format(arena, "v%s/%s", release, blob.name);
        ctk_info("Fetching %s", blob.name);
        if (!ctk_store_measure(catalog->store, &blob, err))
            return false;
        CTK_PUSH(arena, *blobs, blob);
        return ctk_equal(blob.sha256.hex, words.items[i - 1]) ||
               ctk_fail(err, CTK_CORRUPT, "%s does not have its published checksum", blob.name);
    }
    return ctk_fail(err, CTK_FAILED, "Kitware has no CMake %s for %s", release, download->name);
}

/* Only Kitware's own Arm build, byte for byte, is replaced by its host build. */
static bool fetch_tarball(const ctk_query *query, const ctk_digest *digest, ctk_host_prefix *prefix,
                          ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *release = release_of(query, digest, err);
    if (!release)
        return false;
    ctk_digest published;
    ctk_download download = {KITWARE, LAYOUT, plan_tarball, "aarch64", release};
    if (!ctk_query_fetch(query, &download, prefix, err) ||
        !ctk_hash_file(ctk_format(arena, "%s/usr/bin/%s", prefix->path, ctk_path_name(query->path)),
                       &published, NULL, err))
        return false;
    if (!ctk_equal(published.hex, digest->hex))
        return ctk_fail(err, CTK_FAILED, "%s is not a build that Kitware publishes", query->path);
    download.name = "x86_64";
    return ctk_query_fetch(query, &download, prefix, err);
}

bool ctk_serve_cmake(const ctk_query *query, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *name = ctk_path_name(query->path);
    const char *bin = ctk_path_parent(arena, query->path);
    const char *project = ctk_equal(name, "ninja") ? "ninja" : "cmake";
    if (!ctk_strings_have(CTK_ARGV(arena, "cmake", "ctest", "cpack", "ninja"), name))
        return true;
    const ctk_bytes content = ctk_optional_bytes(arena, ctk_query_file(query, query->path));
    const ctk_digest digest = ctk_hash_bytes(content);
    const char *version = wheel_version(query, bin, project, &digest);
    /* Unlike a local build, Kitware's needs no recent C++ library, which tells without a download.
     */
    if (!version && (!ctk_bytes_hold(content, "supported by Kitware") ||
                     ctk_bytes_hold(content, "GLIBCXX_3.4.21")))
        return true;
    const ctk_download wheel = {NULL, LAYOUT, plan_wheel, project, version};
    ctk_host_prefix programs;
    return (version ? ctk_query_fetch(query, &wheel, &programs, err)
                    : fetch_tarball(query, &digest, &programs, err)) &&
           ctk_query_add(query, programs, query->options->locked, err);
}
