/* Files as an OCI image archive, which is also an archive for `docker load`. */
#ifndef CTK_IMAGE_IMAGE_H
#define CTK_IMAGE_IMAGE_H

#include "ctk/tree/record.h"

typedef struct {
    const char *name;
    const char *source;         /* the directory that the entries are read from */
    const char *prefix;         /* the directory that they have in the image */
    ctk_record_entries entries; /* a directory's path ends with a slash */
} ctk_layer;
typedef CTK_VECTOR(ctk_layer) ctk_layers;

typedef struct {
    const char *arch;              /* "x86_64" or "aarch64" */
    ctk_layers layers;             /* the lowest first; an empty one is left out */
    const char *program_directory; /* goes first on PATH; or NULL */
    ctk_strings environment;       /* each NAME=VALUE, like the labels */
    ctk_strings labels;
    ctk_strings entrypoint, command; /* the base's stand unless an entrypoint is given */
} ctk_image_contents;

typedef struct {
    const char *output; /* "-" for standard output */
    const char *base;   /* PATH[:NAME] of an OCI layout or its archive; NULL for none */
    const char *tag;    /* NAME[:TAG]; NULL for the default */
} ctk_image_options;

/* One blob of an image, as in OCI's descriptors. */
typedef struct {
    const char *name; /* what it holds, for people */
    const char *media_type;
    const char *digest; /* "sha256:HEX" */
    uint64_t size;
} ctk_image_blob;
typedef CTK_VECTOR(ctk_image_blob) ctk_image_blobs;

typedef struct {
    const char *tag;          /* "ctk-sysroot:latest" */
    const char *architecture; /* in OCI's spelling */
    ctk_image_blob manifest;  /* its digest is the image's */
    ctk_image_blob config;    /* its digest is what docker and podman call the image's ID */
    ctk_image_blobs layers;   /* the lowest first */
    uint64_t size;            /* of the archive */
} ctk_image;

typedef struct {
    const char *familiar;  /* "team/cross:1" */
    const char *qualified; /* "docker.io/team/cross:1" */
    const char *tag;       /* "1" */
} ctk_tag;

/* TEXT is [REGISTRY/]NAME[:TAG]. A failure has status 2. */
bool ctk_tag_parse(ctk_arena *arena, const char *text, ctk_tag *tag, ctk_error *err);
/* Writes the whole archive or nothing. Fails with status 1 if a file differs from its entry,
 * with 2 if the base does not suit, and with 4 if a blob of the base is not what its name says.
 * Contents without layers give the base itself. */
bool ctk_image_write(ctk_arena *arena, const ctk_image_contents *contents,
                     const ctk_image_options *options, ctk_image *image, ctk_error *err);

#endif
