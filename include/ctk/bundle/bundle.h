/* The user's files and the libraries that they need: a directory that runs from anywhere, a Debian
 * package or a container image. */
#ifndef CTK_BUNDLE_BUNDLE_H
#define CTK_BUNDLE_BUNDLE_H

#include "ctk/audit/findings.h"
#include "ctk/image/image.h"
#include "ctk/store/store.h"
#include "ctk/tree/tree.h"

typedef enum {
    CTK_BUNDLE_DIRECTORY,
    CTK_BUNDLE_DEB,
    CTK_BUNDLE_OCI,
} ctk_bundle_format;

typedef struct {
    /* Programs become bin/NAME, libraries go in lib/, and a directory keeps its layout. */
    ctk_strings files;
    const char *output; /* absent, empty or an earlier bundle; "-" streams an image */
    ctk_bundle_format format;
    ctk_strings library_directories; /* where else the needed libraries of the user lie */
    bool use_board;                  /* leave out the components that the board has installed */
    bool no_os_libraries;
    bool despite_faults; /* make it even if it does not pass check */
    /* The directory is new, and is only read and then removed, so it may share the tree's files. */
    bool temporary;
    ctk_store_options sources; /* for patchelf, if it must be fetched */

    /* Each may be NULL. */
    const char *name, *version;
    const char *maintainer;        /* of a package */
    const char *base, *entrypoint; /* of an image */
} ctk_bundle_request;

typedef struct {
    const char *path;   /* in the bundle; absolute for what an image has outside it */
    const char *origin; /* the file that it was copied from */
    const char *why;
    uint64_t size;
    bool in_bulk; /* it comes with a whole directory */
    ctk_digest sha256;
} ctk_bundle_item;

typedef struct {
    CTK_VECTOR(ctk_bundle_item) items; /* sorted by path */
    ctk_strings left_to_board;         /* the needed libraries that it does not hold */
    ctk_report report;                 /* what check says of it */
    bool written;                      /* false where check found an error */

    /* For a package or an image. */
    const char *name, *version;
    const char *location; /* "/opt/NAME" */
    ctk_strings depends;
    ctk_image image;
    uint64_t size; /* of the file */
} ctk_bundle;

/* The output is published atomically. Start BUNDLE from {0}, and look at bundle->written. */
bool ctk_bundle_make(ctk_arena *arena, const ctk_tree *tree, const ctk_bundle_request *request,
                     ctk_bundle *bundle, ctk_error *err);

#endif
