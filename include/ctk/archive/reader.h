/* libarchive, reading from a spool: tar or plain data, compressed or not, alone or in a .deb. */
#ifndef CTK_ARCHIVE_READER_H
#define CTK_ARCHIVE_READER_H

#include "ctk/archive/members.h"
#include "ctk/archive/pool.h"
#include "ctk/archive/spool.h"

typedef struct {
    ctk_span span;
    ctk_pool *pool;
    unsigned rank; /* a lower one gets the pool's cores first */
} ctk_input;

typedef enum {
    CTK_READ_TAR,     /* a tar, or the data of a .deb */
    CTK_READ_CONTROL, /* the control files of a .deb; a tar has none */
    CTK_READ_PLAIN,   /* as one member, or none if it is empty */
} ctk_read_as;

typedef struct {
    struct archive *archive; /* for ctk_archive_read; data that is not read is skipped */
    struct archive_entry *entry;
    size_t ordinal;
    bool enough; /* set by the visitor, to leave the other members unread */
} ctk_visit;
typedef bool ctk_visitor(ctk_visit *at, void *context, ctk_error *err);

/* A damaged archive fails with status 1. */
bool ctk_read_members(ctk_input input, ctk_read_as format, ctk_visitor *visit, void *context,
                      ctk_error *err);

/* Is the file an intact archive, and not a damaged copy of one that has SIZE bytes? */
bool ctk_is_other_archive(const char *path, ctk_read_as format, uint64_t size, ctk_pool *pool);

#endif
