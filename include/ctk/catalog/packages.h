/* Debian's control format: Packages indexes, their fields, and relations between packages. */
#ifndef CTK_CATALOG_PACKAGES_H
#define CTK_CATALOG_PACKAGES_H

#include "ctk/base/map.h"
#include "ctk/store/store.h"

/* Only the name and version are read at first: a plan looks at a few dozen of 60,000 packages. */
typedef struct ctk_package {
    const char *name;
    const char *version;
    ctk_bytes stanza;
    const struct ctk_package_index *index;
    struct ctk_package *next; /* another version in the same index */
} ctk_package;
typedef CTK_VECTOR(const ctk_package *) ctk_packages;

typedef struct {
    const ctk_package *package;
    ctk_bytes provides;
} ctk_provider;

typedef struct ctk_package_index {
    const char *source;
    const char *directory; /* in the source: file names are relative to it */
    const char *address;
    ctk_map by_name;
    ctk_strings names;
    CTK_VECTOR(ctk_provider) providers;
} ctk_package_index;
typedef CTK_VECTOR(const ctk_package_index *) ctk_package_indexes;

/* "libc6 (>= 2.34)". Without a version, the last two are NULL. */
typedef struct {
    const char *name;
    const char *comparison;
    const char *version;
} ctk_relation;
typedef CTK_VECTOR(ctk_relation) ctk_relations;

/* TEXT must outlive the index, which must not move. */
void ctk_package_index_read(ctk_arena *arena, ctk_bytes text, ctk_package_index *index);
ctk_package_index *ctk_package_index_new(ctk_arena *arena, ctk_bytes text, const char *source,
                                         const char *directory, const char *address);
/* Every version of a package. */
ctk_packages ctk_packages_named(ctk_arena *arena, ctk_package_indexes indexes, const char *name);
/* A field's value with its continuation lines; "" where there is none. */
const char *ctk_stanza_field(ctk_arena *arena, ctk_bytes stanza, const char *name);
bool ctk_package_blob(ctk_arena *arena, const ctk_package *package, ctk_blob *blob, ctk_error *err);

/* The relations between the SEPARATORS: "|" for alternatives, "," for a list. */
ctk_relations ctk_relations_parse(ctk_arena *arena, const char *text, const char *separators);
/* Those of a field that is a plain list, such as Provides. */
ctk_relations ctk_package_relations(ctk_arena *arena, const ctk_package *package,
                                    const char *field);
/* The clauses of its Pre-Depends and Depends, each of which may have alternatives. */
ctk_strings ctk_package_depends(ctk_arena *arena, const ctk_package *package);
/* A NULL version, as an unversioned Provides has, meets only a relation without one. */
bool ctk_relation_admits(const ctk_relation *relation, const char *version);

#endif
