/* What one run knows to exist: the built-in tables, its sources, and what it has read from them. */
#ifndef CTK_CATALOG_CATALOG_H
#define CTK_CATALOG_CATALOG_H

#include "ctk/base/map.h"
#include "ctk/catalog/components.h"
#include "ctk/catalog/releases.h"
#include "ctk/catalog/system.h"
#include "ctk/store/store.h"

typedef struct {
    const char *name;
    const char *location; /* see ctk_store_add_source */
} ctk_source;
typedef CTK_VECTOR(ctk_source) ctk_sources;

typedef struct {
    ctk_arena *arena;
    ctk_store *store;
    ctk_components components;
    ctk_releases releases;
    ctk_strings cuda_packages; /* patterns */
    ctk_source_configs built_in_sources;
    ctk_sources own_sources;
    ctk_map apt_files; /* release files and indexes, each read once */
} ctk_catalog;

/* Opens a store too, and tells it of the built-in sources. */
bool ctk_catalog_open(ctk_arena *arena, const ctk_store_options *options, ctk_catalog *catalog,
                      ctk_error *err);
/* Fails if NAME is already at another location. */
bool ctk_catalog_add_source(ctk_catalog *catalog, const char *name, const char *location,
                            ctk_error *err);
/* Gives a file, directory or URL that a user named a source called NAME, or NAME-2 if that is
 * taken, and sets the blob's source and path. */
bool ctk_catalog_add_file(ctk_catalog *catalog, const char *name, const char *typed, ctk_blob *blob,
                          ctk_error *err);
/* Adds those of a profile's "sources" that have a "url". */
bool ctk_catalog_add_profile_sources(ctk_catalog *catalog, ctk_source_configs sources,
                                     ctk_error *err);
ctk_strings ctk_catalog_source_names(const ctk_catalog *catalog);

#endif
