/* Building a Dockerfile for Arm: buildah, in a namespace where the dispatcher starts its steps. */
#ifndef CTK_BUILDER_BUILDER_H
#define CTK_BUILDER_BUILDER_H

#include "ctk/store/store.h"

typedef struct {
    ctk_strings arguments; /* of `buildah build` */
    const char *output;    /* an OCI archive to write too; or NULL */
    const char *profile;   /* NULL for the project's board, or else the image's */
    bool no_board;
    bool no_host_builds;
    bool timings;
    ctk_store_options sources;
} ctk_build_options;

/* STATUS is buildah's. For an ordinary user, this process starts again in buildah's namespace. */
bool ctk_build_image(ctk_arena *arena, const ctk_build_options *options, int *status,
                     ctk_error *err);

#endif
