/* Reads xz as it arrives. Threaded xz writes each block's sizes in its header, so such blocks can
 * be decoded in parallel, or skipped. Other blocks are decoded in turn. xz's checksum is verified
 * only for blocks that are fully decoded; the archive's SHA-256 covers the rest. */
#ifndef CTK_ARCHIVE_XZ_H
#define CTK_ARCHIVE_XZ_H

#include "ctk/archive/reader.h"

typedef struct ctk_xz ctk_xz;

/* The reader closes with the arena. */
ctk_xz *ctk_xz_open(ctk_arena *arena, ctk_input input);
/* Gives the next bytes from the decoded POSITION, which only moves on. All before EXPECTED will be
 * read too. An empty CHUNK is the end. It lasts until the next call. */
bool ctk_xz_read(ctk_xz *xz, uint64_t position, uint64_t expected, ctk_bytes *chunk,
                 ctk_error *err);

#endif
