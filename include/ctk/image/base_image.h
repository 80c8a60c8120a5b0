/* The image that a tree is stacked on. */
#ifndef CTK_IMAGE_BASE_IMAGE_H
#define CTK_IMAGE_BASE_IMAGE_H

#include "ctk/archive/members.h"
#include "ctk/base/json.h"
#include "ctk/image/image.h"

#define CTK_OCI_INDEX "application/vnd.oci.image.index.v1+json"
#define CTK_OCI_MANIFEST "application/vnd.oci.image.manifest.v1+json"
#define CTK_OCI_CONFIG "application/vnd.oci.image.config.v1+json"
#define CTK_OCI_LAYER "application/vnd.oci.image.layer.v1.tar"
#define CTK_OCI_REF_NAME "org.opencontainers.image.ref.name"
#define CTK_CONTAINERD_NAME "io.containerd.image.name"

typedef struct {
    const char *layout;
    const char *id; /* the digest of its configuration */
    cJSON *config;  /* it has one of rootfs.diff_ids for each layer */
    ctk_image_blobs layers;
} ctk_base_image;

/* Does TYPED, which is PATH[:NAME], name an OCI layout or an archive of one? */
bool ctk_is_image(const char *typed);
/* Finds the image for Linux on ARCHITECTURE in TYPED, which is PATH[:NAME]. */
bool ctk_base_image_open(ctk_arena *arena, const char *typed, const char *architecture,
                         ctk_base_image *base, ctk_error *err);
/* The value of a variable in its environment, or "". */
const char *ctk_base_image_variable(const ctk_base_image *image, const char *name);
/* Writes its files into ROOT, with a copy of one layer at a time beside that. HAS_CONTENT is as for
 * ctk_archive_extract. */
bool ctk_base_image_unpack(const ctk_base_image *image, const char *root,
                           ctk_member_test *has_content, ctk_error *err);

#endif
