/* The files of a cache item, with their CRC-64. A sealed file ends with it, in hexadecimal. */
#ifndef CTK_STORE_ITEM_FILE_H
#define CTK_STORE_ITEM_FILE_H

#include "ctk/base/fs.h"

typedef struct {
    const char *path;
    int fd;
    uint64_t size;
    uint64_t checksum;
} ctk_item_file;

/* It is closed with the arena. */
bool ctk_item_file_create(ctk_arena *arena, const char *item, const char *name,
                          ctk_item_file **file, ctk_error *err);
/* A sink whose context is a ctk_item_file. */
bool ctk_item_file_append(void *file, ctk_bytes chunk, ctk_error *err);
bool ctk_item_file_seal(ctk_item_file *file, ctk_error *err);
/* Call it after adding SIZE bytes at OFFSET. The disk then works while the cores do, so that little
 * is left for the tree's final flush. */
void ctk_write_behind(int fd, uint64_t offset, size_t size);

bool ctk_write_sealed(const char *item, ctk_bytes content, ctk_error *err);
/* Maps the data of ITEM, which may be NULL, until the arena is freed. False where that is missing
 * or corrupt. A NUL follows the content. */
bool ctk_read_sealed(ctk_arena *arena, const char *item, ctk_bytes *content);

#endif
