/* Atomic file replacement: write a temporary file beside the destination, then rename it. */
#ifndef CTK_BASE_OUTPUT_FILE_H
#define CTK_BASE_OUTPUT_FILE_H

#include "ctk/base/fs.h"

typedef struct {
    int fd;                  /* open for reading and writing */
    const char *name;        /* for messages */
    const char *destination; /* absolute, with symlinks resolved */
    const char *path;        /* NULL while the file has no name, and once it is published */
} ctk_tmpfile;

/* The file is closed with the arena, and removed then unless it was published. */
bool ctk_tmpfile_open(ctk_arena *arena, const char *destination, const char *name,
                      ctk_tmpfile **file, ctk_error *err);
/* Replaces the destination with the file, which gets exactly this MODE. Does not call fsync. */
bool ctk_tmpfile_publish(ctk_arena *arena, ctk_tmpfile *file, mode_t mode, ctk_error *err);

/* Fails with status 2 if replacing OUTPUT would destroy one of the INPUTS: it is that file under
 * any name, a directory that holds it, or a file in an input directory. Commands use
 * ctk_check_output, which also protects trees. */
bool ctk_check_not_input(const char *output, ctk_strings inputs, ctk_error *err);

/* A temporary file that will become the regular file PATH, which the user named as an output. */
bool ctk_output_file_open(ctk_arena *arena, const char *path, ctk_tmpfile **file, ctk_error *err);
/* An existing file keeps its mode and owner, and a new one follows the umask. The replacement is
 * atomic, unless the file is a mount point or its directory is not writable. */
bool ctk_output_file_publish(ctk_arena *arena, ctk_tmpfile *file, ctk_error *err);
/* Both steps. A device, a pipe or one of our standard streams is written directly. */
bool ctk_output_file_write(const char *path, ctk_bytes content, ctk_error *err);

#endif
