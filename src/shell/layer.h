/* The writable layer: one for each user and tree, kept outside the tree so that assembling the tree
 * again keeps it and `verify` never sees it.
 *
 *   upper/, work/, root/   overlayfs's two directories, and where it is mounted
 *   lower/                 this user's copy of a root that another user owns
 *   configured, written    the assembly whose packages are configured, and the files it wrote
 *   home/, tmp/            $HOME and /tmp
 *   tree                   a ctk_layer_record, a line for each field
 *   identity               a hard link to the tree's CTK_IDENTITY_LINK, where one can be made
 *   inputs                 the names that build directories know the tree by, and its archives
 *   boot                   the ID of the boot in which it is in use, or "-"
 *   lock                   a byte for each ctk_layer_lock
 */
#ifndef CTK_SHELL_LAYER_H
#define CTK_SHELL_LAYER_H

#include "internal.h"

#include "ctk/base/map.h"

typedef enum {
    CTK_LOCK_ENTERING,
    CTK_LOCK_MOUNTED,
    CTK_LOCK_IN_USE, /* with overlayfs or without */
} ctk_layer_lock;

/* The tree that a layer was last used with. */
typedef struct {
    const char *assembly;
    const char *system;
    const char *path;
    const char *identity; /* NULL in a layer from 0.1.0 */
} ctk_layer_record;

/* layer_find.c */
ctk_layer_record ctk_layer_record_of(ctk_arena *arena, const ctk_tree *tree);
/* All NULL where the layer has none. */
ctk_layer_record ctk_layer_read_record(ctk_arena *arena, const char *layer);
bool ctk_layer_write_record(const char *layer, ctk_layer_record record, ctk_error *err);
/* Says where the layer of an earlier tree at this path is. */
void ctk_layer_note_earlier(const ctk_entry *entry);

/* layer_lock.c. Waits for other entries. */
bool ctk_layer_take_lock(const char *layer, int *lock, ctk_error *err);
/* Waits a moment for a shell that has just ended. */
bool ctk_layer_becomes_unused(int lock);
/* Did the machine stop while a shell had the layer open? */
bool ctk_layer_was_cut_off(const ctk_entry *entry);

/* configure.c. Maps each path that configuring wrote to the change time that it had then. */
ctk_map ctk_layer_configured_files(ctk_arena *arena, const char *layer);
char *ctk_layer_change_time(ctk_arena *arena, const struct stat *status);

/* layer_packages.c. The paths of the packages that dpkg has installed or removed in the layer. */
ctk_map ctk_layer_package_files(const ctk_entry *entry);

/* layer_list.c. Removes what was written in the shell. */
bool ctk_layer_empty(const char *layer, ctk_error *err);

#endif
