#include "ctk/catalog/apt.h"

#include "ctk/base/path.h"

/* Debian's largest is under 60 MB. */
enum {
    MAX_INDEX_SIZE = 512 * 1000 * 1000
};

static const char *const forms[] = {".xz", ".gz", ".zst", ".bz2", ""};

typedef struct {
    bool trusted;
    const char *source;
    const char *root;      /* in the source: package file names are relative to it */
    const char *directory; /* in the source: it holds the release file */
    ctk_bytes release;
    const char *hashes;
} suite;

/* Looks NAME up among the release file's lines of "HASH SIZE NAME". */
static bool listed(ctk_arena *arena, const suite *s, const char *name, ctk_blob *blob)
{
    const char *ending = ctk_format(arena, " %s\n", name);
    const char *end = strstr(s->hashes, ending);
    if (!end)
        return false;
    const char *start = end;
    while (start > s->hashes && start[-1] != '\n')
        start--;
    ctk_strings words = ctk_split(arena, ctk_copy_n(arena, start, (size_t)(end - start)), " \t");
    return words.count == 2 && ctk_digest_parse(words.items[0], &blob->sha256) &&
           ctk_parse_u64(words.items[1], &blob->size);
}

static bool read_form(ctk_catalog *catalog, const suite *s, const ctk_blob *blob,
                      ctk_package_indexes *indexes, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    const char *key = ctk_format(arena, "%s %s %s", s->source, blob->path, blob->sha256.hex);
    ctk_package_index *index = ctk_map_get(&catalog->apt_files, key);
    if (!index) {
        const char *by_hash = NULL;
        ctk_bytes text;
        if (ctk_equal(ctk_stanza_field(arena, s->release, "Acquire-By-Hash"), "yes"))
            by_hash = ctk_format(arena, "%s/by-hash/SHA256/%s", ctk_path_parent(arena, blob->path),
                                 blob->sha256.hex);
        if (blob->size > MAX_INDEX_SIZE)
            return ctk_fail(err, CTK_FAILED, "%s is larger than the limit of %s for an index",
                            ctk_store_address(catalog->store, s->source, blob->path),
                            ctk_human_size(arena, MAX_INDEX_SIZE));
        if (!ctk_store_read_index(catalog->store, blob, by_hash, MAX_INDEX_SIZE, &text, err))
            return false;
        index = ctk_package_index_new(arena, text, s->source, s->root,
                                      ctk_store_address(catalog->store, s->source, blob->path));
        ctk_map_put(arena, &catalog->apt_files, key, index);
    }
    CTK_PUSH(arena, *indexes, index);
    return true;
}

/* Only a form that is absent lets the next be tried; a wrong hash ends it. */
static bool read_index(ctk_catalog *catalog, const suite *s, const char *name,
                       ctk_package_indexes *indexes, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    /* A trusted repository may have no release file to list its indexes. */
    const bool unlisted = s->trusted && ctk_equal(s->hashes, "\n");
    bool tried = false;
    for (size_t i = 0; i < CTK_COUNT(forms); i++) {
        const char *file = ctk_format(arena, "%s%s", name, forms[i]);
        const char *path = ctk_path_join(arena, s->directory, file);
        ctk_blob blob = {.name = path, .source = s->source, .path = path};
        ctk_error later;
        if (!unlisted && !listed(arena, s, file, &blob))
            continue;
        if ((!unlisted || ctk_store_measure(catalog->store, &blob, &later)) &&
            read_form(catalog, s, &blob, indexes, &later))
            return true;
        if (!tried || !later.absent)
            *err = later;
        /* A mirror has one unlisted form, and its origin may be out of reach for the others. */
        if (unlisted ? err->status != CTK_UNREACHABLE : !ctk_apt_may_be_absent(err))
            return false;
        tried = true;
    }
    if (tried)
        return unlisted && err->absent &&
               ctk_remedy(err, "check the source's \"url\" and the repository's "
                               "\"suite\"; dpkg-scanpackages writes the index");
    ctk_fail(err, CTK_USAGE, "the release file in %s lists no %s",
             ctk_store_address(catalog->store, s->source, s->directory), name);
    return ctk_remedy(err, "check the repository's \"components\" and \"architectures\"");
}

/* A mirror could otherwise answer for one suite with another's validly signed file. */
static bool check_suite(ctk_catalog *catalog, const suite *s, const char *wanted, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    const char *codename = ctk_stanza_field(arena, s->release, "Codename");
    const char *origin = ctk_stanza_field(arena, s->release, "Origin");
    /* Other publishers fill these fields too freely to be held to them. */
    if ((!ctk_equal(origin, "Debian") && !ctk_equal(origin, "Ubuntu")) ||
        ctk_starts_with(wanted, codename) ||
        ctk_starts_with(wanted, ctk_stanza_field(arena, s->release, "Suite")))
        return true;
    ctk_fail(err, CTK_CORRUPT, "the release file in %s is signed for %s, not for %s",
             ctk_store_address(catalog->store, s->source, s->directory), codename, wanted);
    return ctk_remedy(err, "use another --mirror");
}

bool ctk_apt_read(ctk_catalog *catalog, const ctk_repository *repository,
                  ctk_source_configs sources, const char *architecture,
                  ctk_package_indexes *indexes, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    const char *name = repository->suite;
    /* As in sources.list, a suite that ends in a slash is a flat repository. */
    bool flat = ctk_ends_with(name, "/") || ctk_equal(name, ".");
    const ctk_source_config *config = ctk_source_config_named(sources, repository->source);
    suite s = {.trusted = config && config->trusted,
               .source = repository->source,
               .root = repository->path};
    s.directory = ctk_path_normal(
        arena, ctk_format(arena, "%s/%s/%s", s.root, flat ? "" : "dists", name), NULL);
    if (!ctk_apt_release(catalog, s.source, s.directory, sources, &s.release, err))
        return false;
    s.hashes = ctk_format(arena, "%s\n", ctk_stanza_field(arena, s.release, "SHA256"));
    if (flat)
        return read_index(catalog, &s, "Packages", indexes, err);
    if (!check_suite(catalog, &s, name, err))
        return false;
    ctk_strings components = repository->components;
    if (!components.count)
        CTK_PUSH(arena, components, "main");
    CTK_EACH (component, components)
        if (!read_index(catalog, &s,
                        ctk_format(arena, "%s/binary-%s/Packages", *component, architecture),
                        indexes, err))
            return false;
    return true;
}
