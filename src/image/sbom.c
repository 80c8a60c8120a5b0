/* A tree's bill of materials. */
#include "ctk/image/tree_image.h"

#include "ctk/catalog/data.h"
#include "ctk/net/location.h"
#include "internal.h"

#include <ctype.h>

#define UNKNOWN "NOASSERTION"
#define TREE_ID "SPDXRef-tree"

typedef struct {
    ctk_arena *arena;
    const ctk_tree *tree;
    const cJSON *sources; /* the built-in ones */
    ctk_record record;
    cJSON *packages;
    cJSON *relationships;
    cJSON *licenses;
} builder;

static const char *id_part(ctk_arena *arena, const char *text)
{
    char *id = ctk_copy(arena, text);
    for (char *at = id; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '.')
            *at = '-';
    return id;
}

/* JSON must be UTF-8, and old licence texts are often Latin-1. */
static const char *as_utf8(ctk_arena *arena, ctk_bytes bytes)
{
    ctk_buffer text = {.arena = arena};
    const unsigned char *end = (const unsigned char *)bytes.data + bytes.size;
    for (const unsigned char *at = (const unsigned char *)bytes.data; at < end;) {
        size_t length = ctk_utf8_length((const char *)at);
        if (!length)
            ctk_buffer_format(&text, "%c%c", 0xc0 | *at >> 6, 0x80 | (*at & 0x3f));
        else if (*at)
            ctk_buffer_add(&text, at, length);
        at += length ? length : 1;
    }
    return ctk_buffer_string(&text);
}

/* Archives that have the same text share one entry, named after the first of them. */
static const char *add_license(builder *b, const char *name, const char *text)
{
    const cJSON *known;
    cJSON_ArrayForEach (known, b->licenses)
        if (ctk_equal(ctk_json_string(known, "extractedText"), text))
            return ctk_json_string(known, "licenseId");
    ctk_digest digest = ctk_hash_bytes(ctk_bytes_of(text));
    const char *id =
        ctk_format(b->arena, "LicenseRef-%s-%.8s", id_part(b->arena, name), digest.hex);
    cJSON *license = ctk_json_append_object(b->licenses);
    ctk_json_add_string(license, "licenseId", id);
    ctk_json_add_string(license, "name", name);
    ctk_json_add_string(license, "extractedText", text);
    return id;
}

static const char *read_recorded_link(ctk_arena *arena, const char *path, const void *record)
{
    (void)arena;
    const ctk_record_entry *entry = ctk_record_find(record, path);
    return entry ? entry->link : NULL;
}

/* The files in share/licenses/NAME, which may be a symlink to another package's, as may they. */
static ctk_strings license_files(builder *b, const char *name)
{
    const char *directory =
        ctk_path_resolve(b->arena, ctk_path_join(b->arena, "share/licenses", name),
                         read_recorded_link, &b->record, NULL);
    ctk_strings files = {0};
    CTK_EACH (entry, b->record.entries) {
        if (!directory || !ctk_path_is_inside(entry->path, directory))
            continue;
        const char *path =
            ctk_path_resolve(b->arena, entry->path, read_recorded_link, &b->record, NULL);
        if (path && ctk_record_find(&b->record, path))
            ctk_strings_add_once(b->arena, &files, path);
    }
    return files;
}

/* The archive's own texts stand for its licence: no SPDX identifier is guessed from them. */
static bool declare_license(builder *b, const ctk_archive *archive, cJSON *package, ctk_error *err)
{
    const char *name = archive->license ? archive->license : archive->name;
    ctk_strings files = license_files(b, archive->name);
    ctk_strings ids = {0};
    CTK_EACH (path, files) {
        CTK_SCOPED_ARENA(scratch);
        ctk_buffer content = {.arena = &scratch};
        if (!ctk_contents_read(b->tree->root, ctk_record_find(&b->record, *path), ctk_sink_buffer,
                               &content, err))
            return false;
        const char *text = as_utf8(&scratch, ctk_buffer_bytes(&content));
        if (*text)
            ctk_strings_add_once(b->arena, &ids, add_license(b, name, text));
    }
    if (!ids.count && archive->license) {
        const char *text = ctk_format(b->arena,
                                      "The archive has no licence text. Its manifest "
                                      "names the licence \"%s\".",
                                      name);
        CTK_PUSH(b->arena, ids, add_license(b, name, text));
    }
    ctk_json_add_string(package, "licenseConcluded", UNKNOWN);
    ctk_json_add_string(package, "licenseDeclared",
                        ids.count ? ctk_join(b->arena, ids, " AND ") : UNKNOWN);
    if (archive->license)
        ctk_json_add_string(package, "licenseComments",
                            ctk_format(b->arena, "The manifest names the licence \"%s\".", name));
    return true;
}

/* A place of the user's own may be private, and Debian's depends on the host. */
static const char *download_location(builder *b, const ctk_archive *archive)
{
    const char *url = ctk_json_string_or(ctk_json_get(b->sources, archive->source), "url", "");
    CTK_EACH (own, b->tree->lock.sources)
        if (ctk_equal(own->name, archive->source))
            return UNKNOWN;
    return strstr(url, "://")
               ? ctk_path_join(b->arena, url, ctk_url_encode(b->arena, archive->path))
               : UNKNOWN;
}

/* The package URL, by which vulnerability scanners know a package. */
static void add_purl(builder *b, const ctk_archive *archive, const char *vendor, cJSON *package)
{
    const char *file = ctk_path_name(archive->path);
    bool is_deb = ctk_glob("*_*.deb", file);
    ctk_buffer purl = {.arena = b->arena};
    ctk_buffer_format(&purl, "pkg:%s/%s/%s@%s", is_deb ? "deb" : "generic", vendor,
                      ctk_url_encode(b->arena, archive->name),
                      ctk_url_encode(b->arena, archive->version));
    if (is_deb) {
        const char *arch = strrchr(file, '_') + 1;
        arch = ctk_copy_n(b->arena, arch, strlen(arch) - strlen(".deb"));
        ctk_buffer_format(&purl, "?arch=%s", ctk_url_encode(b->arena, arch));
    }
    const char *os = b->tree->target->os;
    /* A CUDA package may come from another release than the system does. */
    if (is_deb && os && !archive->component && ctk_starts_with(os, vendor))
        ctk_buffer_format(&purl, "&distro=%s", ctk_url_encode(b->arena, os));
    cJSON *reference = ctk_json_append_object(cJSON_AddArrayToObject(package, "externalRefs"));
    ctk_json_add_string(reference, "referenceCategory", "PACKAGE-MANAGER");
    ctk_json_add_string(reference, "referenceType", "purl");
    ctk_json_add_string(reference, "referenceLocator", purl.data);
}

static void relate(builder *b, const char *from, const char *type, const char *to)
{
    cJSON *relationship = ctk_json_append_object(b->relationships);
    ctk_json_add_string(relationship, "spdxElementId", from);
    ctk_json_add_string(relationship, "relationshipType", type);
    ctk_json_add_string(relationship, "relatedSpdxElement", to);
}

static cJSON *add_package(builder *b, const char *id, const char *name, const char *version,
                          const char *location)
{
    cJSON *package = ctk_json_append_object(b->packages);
    ctk_json_add_string(package, "SPDXID", id);
    ctk_json_add_string(package, "name", name);
    if (version)
        ctk_json_add_string(package, "versionInfo", version);
    ctk_json_add_string(package, "downloadLocation", location);
    cJSON_AddFalseToObject(package, "filesAnalyzed");
    ctk_json_add_string(package, "copyrightText", UNKNOWN);
    return package;
}

static bool add_archive(builder *b, const ctk_archive *archive, ctk_error *err)
{
    const char *id = ctk_format(b->arena, "SPDXRef-%s-%s-%.8s", archive->role,
                                id_part(b->arena, archive->name), archive->sha256.hex);
    cJSON *package =
        add_package(b, id, archive->name, archive->version, download_location(b, archive));
    const cJSON *source = ctk_json_get(b->sources, archive->source);
    const char *vendor = ctk_json_string(source, "purl_namespace");
    ctk_json_add_string(package, "supplier", ctk_json_string_or(source, "supplier", UNKNOWN));
    ctk_json_add_string(package, "packageFileName", ctk_path_name(archive->path));
    ctk_json_add_string(package, "sourceInfo",
                        ctk_format(b->arena, "%s in the source %s, taken for the %s", archive->path,
                                   archive->source, archive->role));
    cJSON *checksum = ctk_json_append_object(cJSON_AddArrayToObject(package, "checksums"));
    ctk_json_add_string(checksum, "algorithm", "SHA256");
    ctk_json_add_string(checksum, "checksumValue", archive->sha256.hex);
    if (vendor && archive->version)
        add_purl(b, archive, vendor, package);
    relate(b, TREE_ID, "CONTAINS", id);
    return declare_license(b, archive, package, err);
}

static void add_heading(builder *b, cJSON *document, const char *name)
{
    /* The record covers the lock and every file, so its hash tells any two trees apart. */
    ctk_digest identity = ctk_hash_bytes(ctk_bytes_of(ctk_record_text(b->arena, &b->record)));
    ctk_json_add_string(document, "spdxVersion", "SPDX-2.3");
    ctk_json_add_string(document, "dataLicense", "CC0-1.0");
    ctk_json_add_string(document, "SPDXID", "SPDXRef-DOCUMENT");
    ctk_json_add_string(document, "name", name);
    ctk_json_add_string(document, "documentNamespace",
                        ctk_format(b->arena, "https://spdx.org/spdxdocs/ctk-sysroot-%s-%s",
                                   PACKAGE_VERSION, identity.hex));
    cJSON *creation = cJSON_AddObjectToObject(document, "creationInfo");
    ctk_json_add_strings(creation, "creators",
                         CTK_ARGV(b->arena, "Tool: ctk-sysroot-" PACKAGE_VERSION));
    ctk_json_add_string(creation, "created", CTK_FIXED_DATE);
    ctk_json_add_string(creation, "comment",
                        "The date is fixed, so that one tree always gives the same document.");
}

bool ctk_sbom(ctk_arena *arena, const ctk_tree *tree, cJSON **document, ctk_error *err)
{
    builder b = {.arena = arena, .tree = tree, .sources = ctk_data(arena, "sources")};
    if (!ctk_record_load(arena, tree->root, &b.record, err))
        return false;
    const char *name = ctk_format(arena, "ctk-sysroot-%s", id_part(arena, tree->target->name));
    *document = ctk_json_new_object(arena);
    add_heading(&b, *document, name);
    b.packages = cJSON_AddArrayToObject(*document, "packages");
    b.relationships = cJSON_AddArrayToObject(*document, "relationships");
    b.licenses = cJSON_AddArrayToObject(*document, "hasExtractedLicensingInfos");

    cJSON *whole = add_package(&b, TREE_ID, name, tree->target->cuda, UNKNOWN);
    ctk_json_add_string(whole, "licenseConcluded", UNKNOWN);
    ctk_json_add_string(whole, "licenseDeclared", UNKNOWN);
    relate(&b, "SPDXRef-DOCUMENT", "DESCRIBES", TREE_ID);
    ctk_archives archives = ctk_lock_archives(arena, &tree->lock);
    CTK_EACH (archive, archives)
        if (!add_archive(&b, archive, err))
            return false;
    return true;
}
