/* Reading what may be absent. What cannot be read counts as empty. */
#ifndef CTK_BASE_OPTIONAL_H
#define CTK_BASE_OPTIONAL_H

#include "ctk/base/fs.h"

/* The text of a regular file of up to 16 MiB. PATH may be NULL. */
const char *ctk_optional_text(ctk_arena *arena, const char *path);
/* The bytes of a regular file of up to 1 GiB, such as a program. PATH may be NULL. */
ctk_bytes ctk_optional_bytes(ctk_arena *arena, const char *path);
/* The names in a directory, sorted. */
ctk_strings ctk_optional_names(ctk_arena *arena, const char *path);

#endif
