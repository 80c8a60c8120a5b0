/* Where packages come from: sources, repositories, operating systems and CUDA package sets. */
#ifndef CTK_CATALOG_SYSTEM_H
#define CTK_CATALOG_SYSTEM_H

#include "ctk/base/schema.h"
#include "ctk/catalog/data.h"

#define CTK_JETSON_SOURCE "jetson"

/* An entry of "sources". In a profile, what is left out is the built-in source's. */
typedef struct {
    const char *name;
    const char *url;
    ctk_strings keys; /* pinned fingerprints; NULL items if left out */
    const char *key_file;
    const char *key; /* in a lockfile, in place of the key_file: its keys in base64 */
    const char *key_path;
    const char *key_source; /* a built-in source that has the key_path instead; or NULL */
    bool trusted;           /* its repositories need no signature */
} ctk_source_config;
typedef CTK_VECTOR(ctk_source_config) ctk_source_configs;

typedef struct {
    const char *source;
    const char *path; /* in the source; may be "" */
    const char *suite;
    ctk_strings components;
    ctk_strings architectures; /* empty: the target's */
    const char *os;            /* NULL: any */
    bool on_demand;            /* read only when packages are requested */
} ctk_repository;
typedef CTK_VECTOR(ctk_repository) ctk_repositories;
extern const ctk_field ctk_repository_fields[];

/* Where a profile takes a component from. */
typedef struct {
    const char *name;
    const char *cuda;              /* the major release that it holds for; NULL: any */
    const char *release;           /* of a product; or NULL */
    ctk_strings packages;          /* NULL items if it comes from elsewhere */
    ctk_strings optional_packages; /* taken where a repository has them */
    const char *version;           /* how its packages' versions begin; or NULL */
    const char *download;          /* the file to get by hand if no repository has it; or NULL */
    ctk_strings needs;
} ctk_component_source;
typedef CTK_VECTOR(ctk_component_source) ctk_component_sources;

/* profiles/os/NAME.json. All zero for "none". */
typedef struct {
    const char *name;
    const char *glibc;
    const char *python; /* the version of its python3, as "3.10" */
    const char *default_gcc;
    ctk_strings gcc;
    ctk_repositories repositories;
} ctk_os;

/* The dependencies to leave out, besides Essential packages. All but the sections are patterns. */
typedef struct {
    ctk_strings names;
    ctk_strings provided; /* skipped too, and reported */
    ctk_strings unused_sections;
    ctk_strings used_in_any_section;
} ctk_skip_policy;

ctk_source_configs ctk_built_in_sources(ctk_arena *arena);
/* The "repositories" of DOCUMENT. */
ctk_repositories ctk_repositories_read(ctk_arena *arena, const cJSON *document);
/* Does this item of "packages" name a file? */
bool ctk_is_package_file(const char *typed);
/* These two give NULL where nothing has that exact NAME. */
const ctk_source_config *ctk_source_config_named(ctk_source_configs list, const char *name);
const ctk_component_source *ctk_component_source_named(ctk_component_sources list,
                                                       const char *name);
/* profiles/cuda/CUDA.json, a release that comes as packages; or NULL, also for a NULL name. */
const cJSON *ctk_package_set(ctk_arena *arena, const char *cuda);

#endif
