/* Version order. */
#ifndef CTK_BASE_VERSION_H
#define CTK_BASE_VERSION_H

#include "ctk/base/text.h"

/* Debian's order (epoch, upstream, revision), which also sorts dotted numbers. As strcmp. */
int ctk_version_compare(const char *a, const char *b);
/* Numbers with dots between them, and nothing else. */
bool ctk_version_is_dotted(const char *text);
/* The number at INDEX in "12.4.1"; 0 if there is none. */
unsigned ctk_version_part(const char *version, unsigned index);
/* "12.4" for "12.4.1". */
char *ctk_version_series(ctk_arena *arena, const char *version);
/* Is "10.16.2.10-1" of the release "10.16"? */
bool ctk_version_is_of(const char *version, const char *release);
/* FROM <= VERSION < BEFORE, where NULL is no bound. */
bool ctk_version_within(const char *version, const char *from, const char *before);
void ctk_versions_sort(ctk_strings *versions);

#endif
