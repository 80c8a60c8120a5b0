/* The parts of writing an image. */
#ifndef CTK_IMAGE_INTERNAL_H
#define CTK_IMAGE_INTERNAL_H

#include "ctk/base/output_file.h"
#include "ctk/image/base_image.h"
#include "ctk/tree/tree.h"

/* CTK_FIXED_MTIME. */
#define CTK_FIXED_DATE "2000-01-01T00:00:00Z"

/* tar.c. libarchive's headers depend on its version and on the locale, and a digest must not. */
enum {
    CTK_TAR_BLOCK = 512,
    CTK_TAR_END = 2 * CTK_TAR_BLOCK, /* the zeros that end an archive */
};

/* Every member belongs to root and has CTK_FIXED_MTIME. */
typedef struct {
    const char *path; /* a directory's ends with a slash */
    const char *link; /* NULL unless it is a symbolic link */
    unsigned mode;
    uint64_t size;
} ctk_tar_member;

/* One block for any size, unless the path or the link is longer than 100 bytes. */
ctk_bytes ctk_tar_header(ctk_arena *arena, const ctk_tar_member *member);
/* The zeros that follow SIZE bytes of content. */
ctk_bytes ctk_tar_padding(uint64_t size);
ctk_bytes ctk_tar_end(void);

/* output.c. The image's archive. Unless it is published, it goes with the arena. */
typedef struct {
    ctk_arena *arena;
    ctk_tmpfile *file;
    int stream;           /* gets a copy of the file; negative if the file is published instead */
    uint64_t start, size; /* of the member that is being written */
    ctk_strings names;
} ctk_output;

/* PATH may be "-", a device or a pipe, which get nothing until the archive is whole. */
bool ctk_output_open(ctk_arena *arena, const char *path, ctk_output **output, ctk_error *err);
/* A sink. A member's content comes before its name, which may be its digest. */
bool ctk_output_add(void *output, ctk_bytes bytes, ctk_error *err);
/* Ends the member. It is dropped if the archive has one of that name. */
bool ctk_output_name(ctk_output *output, const char *name, ctk_error *err);
bool ctk_output_publish(ctk_output *output, uint64_t *size, ctk_error *err);
/* "blobs/sha256/HEX". */
const char *ctk_image_blob_path(ctk_arena *arena, const ctk_image_blob *blob);

/* contents.c. A tree is read through its record, so that no change to it is passed on. This fails
 * if a name, link, size or permission to execute differs. */
bool ctk_contents_list(ctk_arena *arena, const ctk_tree *tree, ctk_record *record, ctk_error *err);
/* Reads a file below ROOT into the sink, and then fails if it was not what the record says. */
bool ctk_contents_read(const char *root, const ctk_record_entry *entry, ctk_sink *sink,
                       void *context, ctk_error *err);

typedef struct {
    ctk_hasher *hasher;
    ctk_sink *sink;
    void *context;
} ctk_hashing_sink;
/* A sink whose context is a ctk_hashing_sink: it hashes each piece, and passes it on. */
bool ctk_sink_hashing(void *context, ctk_bytes piece, ctk_error *err);

/* oci_layout.c. Reads the file NAME of an OCI layout (a directory, or a tar archive of one) into
 * the sink. Sets err->absent if the layout lacks it. */
bool ctk_oci_layout_read(const char *layout, const char *name, ctk_sink *sink, void *context,
                         ctk_error *err);
/* The same for a blob, whose size and digest are then checked. */
bool ctk_oci_blob_read(const char *layout, const ctk_image_blob *blob, ctk_sink *sink,
                       void *context, ctk_error *err);
/* Reads a layout's archive or a layer from its start. FIRST is NULL if it is empty. */
bool ctk_oci_tar_open(ctk_arena *arena, int fd, struct archive **tar, struct archive_entry **first,
                      ctk_error *err);

/* config.c. Sets the environment and labels in the configuration of BASE, which may be empty. */
bool ctk_config_prepare(const ctk_base_image *base, const ctk_image_contents *contents,
                        ctk_error *err);
/* LAYER is not compressed. */
void ctk_config_add_layer(cJSON *config, const ctk_image_blob *layer);

/* layers.c. Adds an entry for what is at PATH in the layer's source. */
bool ctk_layer_add_file(ctk_arena *arena, ctk_layer *layer, const char *path, mode_t mode,
                        ctk_error *err);
/* Writes the layer as one tar blob, whose bytes depend on its entries alone. */
bool ctk_layer_write(ctk_layer layer, ctk_output *output, ctk_image_blob *blob, ctk_error *err);

/* installed.c. Lays the shell's layer over the CONTENTS of its image. */
bool ctk_image_add_installed(ctk_arena *arena, const ctk_tree *tree, ctk_image_contents *contents,
                             ctk_error *err);

/* shell_image.c */
bool ctk_shell_image_contents(ctk_arena *arena, const ctk_tree *tree, const ctk_record *record,
                              ctk_image_contents *contents, ctk_error *err);

#endif
