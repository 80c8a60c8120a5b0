/* A tree as an OCI image, and its bill of materials. */
#ifndef CTK_IMAGE_TREE_IMAGE_H
#define CTK_IMAGE_TREE_IMAGE_H

#include "ctk/base/json.h"
#include "ctk/image/image.h"
#include "ctk/tree/tree.h"

/* Where the tree is in the image. */
#define CTK_IMAGE_PREFIX "/opt/ctk-sysroot"

/* As ctk_image_write, for the toolkit or the SHELL, perhaps WITH_LAYER. Fails with status 1 if the
 * tree differs from its record. */
bool ctk_tree_image_write(ctk_arena *arena, const ctk_tree *tree, bool shell, bool with_layer,
                          const ctk_image_options *options, ctk_image *image, ctk_error *err);
/* An SPDX 2.3 document with a package for each archive. It depends on the tree alone. */
bool ctk_sbom(ctk_arena *arena, const ctk_tree *tree, cJSON **document, ctk_error *err);

#endif
