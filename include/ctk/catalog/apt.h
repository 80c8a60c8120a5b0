/* apt repositories: from a pinned key to a signed release file to its package indexes. */
#ifndef CTK_CATALOG_APT_H
#define CTK_CATALOG_APT_H

#include "ctk/catalog/catalog.h"
#include "ctk/catalog/packages.h"

/* Appends the indexes for ARCHITECTURE ("arm64") of one repository. SOURCES is
 * the profile's, whose keys go before the built-in ones. */
bool ctk_apt_read(ctk_catalog *catalog, const ctk_repository *repository,
                  ctk_source_configs sources, const char *architecture,
                  ctk_package_indexes *indexes, ctk_error *err);

/* apt_release.c. Object stores answer 403 for a missing file, and the cache has no record of that.
 */
bool ctk_apt_may_be_absent(const ctk_error *err);
/* DIRECTORY is the one that holds InRelease. A trusted source may have none: RELEASE is then "". */
bool ctk_apt_release(ctk_catalog *catalog, const char *source, const char *directory,
                     ctk_source_configs sources, ctk_bytes *release, ctk_error *err);
/* The entry NAME of SOURCES, with what it leaves to the built-in one. */
ctk_source_config ctk_source_config_merged(ctk_source_configs built_in, ctk_source_configs sources,
                                           const char *name);
/* A binary keyring of the built-in keys and those in the entry itself. Only pinned ones count. */
ctk_bytes ctk_apt_own_keys(ctk_arena *arena, const ctk_source_config *source);
/* The entry as a lockfile holds it: with no URL, and with the contents of its key file. */
ctk_source_config ctk_apt_portable_source(ctk_arena *arena, ctk_source_config source);

#endif
