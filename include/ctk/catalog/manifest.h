/* NVIDIA's redist manifests. */
#ifndef CTK_CATALOG_MANIFEST_H
#define CTK_CATALOG_MANIFEST_H

#include "ctk/catalog/catalog.h"

typedef struct {
    const char *label; /* "12.6.1"; NULL where nothing tells it */
    const char *source;
    const char *directory; /* in the source: its archives lie relative to it */
    const char *address;
    ctk_bytes text;
    const cJSON *document; /* with its keys in lower case */
} ctk_manifest;

typedef struct {
    ctk_blob blob;
    const char *version; /* these two may be NULL */
    const char *license;
} ctk_manifest_entry;

/* Sets all but the source and directory. A text that is no manifest fails with STATUS. */
bool ctk_manifest_parse(ctk_arena *arena, ctk_bytes text, const char *address, ctk_status status,
                        ctk_manifest *manifest, ctk_error *err);
bool ctk_manifest_lists(const ctk_manifest *manifest, const char *key);
/* NULL where the manifest gives none. */
const char *ctk_manifest_version(const ctk_manifest *manifest, const char *key);
/* Sets err->absent where there is no such build. */
bool ctk_manifest_find(ctk_arena *arena, const ctk_manifest *manifest, const char *key,
                       const char *platform, const char *cuda, ctk_manifest_entry *entry,
                       ctk_error *err);

/* Where the manifests of PRODUCT are, for messages. */
const char *ctk_redist_address(ctk_catalog *catalog, const char *product);
/* The labels that the source lists for PRODUCT, oldest first; none where it has no listing. */
ctk_strings ctk_redist_labels(ctk_catalog *catalog, const char *product);
/* That exact release. Sets err->absent where the source lacks it. */
bool ctk_redist_read(ctk_catalog *catalog, const char *product, const char *label,
                     ctk_manifest *manifest, ctk_error *err);
/* VERSION is a label, or the start of one, which means the newest such. KNOWN are tried where the
 * source lists nothing. One that is not there fails with status 2 and the near ones. */
bool ctk_redist_newest(ctk_catalog *catalog, const char *product, const char *version,
                       ctk_strings known, ctk_manifest *manifest, ctk_error *err);
/* A manifest that a user named, by file or URL. */
bool ctk_redist_read_own(ctk_catalog *catalog, const char *typed, ctk_manifest *manifest,
                         ctk_error *err);

#endif
