/* Applies an image's layers to a directory. */
#include "internal.h"

/* Removes what lower layers have where this member is a whiteout, or takes their place. */
static bool remove_hidden(struct archive_entry *entry, const char *root, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *stored = archive_entry_pathname(entry);
    const char *normal = ctk_path_normal(&arena, stored ? stored : "", NULL);
    const char *inner = ctk_resolve_in(&arena, root, ctk_path_parent(&arena, normal), NULL);
    const char *name = ctk_path_name(normal), *hidden = ctk_after(name, ".wh.");
    name = hidden ? hidden : name;
    if (!inner || !*ctk_path_normal(&arena, name, NULL))
        return true;
    const char *directory = ctk_path_join(&arena, root, inner);
    if (ctk_equal(hidden, ".wh..opq"))
        return ctk_remove_all(directory, err);
    const char *path = ctk_path_join(&arena, directory, name);
    struct stat status;
    return lstat(path, &status) != 0 ||
           (!hidden && S_ISDIR(status.st_mode) && archive_entry_filetype(entry) == AE_IFDIR) ||
           ctk_remove_all(path, err);
}

/* A whiteout hides nothing of its own layer, so all are applied before any file is written. */
static bool apply_layer(const ctk_base_image *image, const ctk_image_blob *layer, const char *root,
                        ctk_member_test *has_content, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *copy = ctk_format(&arena, "%s.layer", root);
    CTK_SCOPED_FD fd = ctk_open(copy, O_RDWR | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return ctk_fail_file(err, "write", copy);
    struct archive *tar;
    struct archive_entry *entry = NULL;
    if (!ctk_oci_blob_read(image->layout, layer, ctk_sink_file, &(ctk_open_file){fd, copy}, err))
        return false;
    bool done = ctk_oci_tar_open(&arena, fd, &tar, &entry, err);
    while (done && entry)
        done = remove_hidden(entry, root, err) && ctk_archive_next(tar, &entry, err);
    done = done && ctk_oci_tar_open(&arena, fd, &tar, &entry, err) &&
           ctk_archive_extract(tar, entry, root, true, has_content, err);
    unlink(copy);
    if (!done && err->status == CTK_CORRUPT)
        ctk_error_set_remedy(err, "save the image again");
    return done || ctk_context(err, "the layer %s of %s", layer->digest, image->layout);
}

bool ctk_base_image_unpack(const ctk_base_image *image, const char *root,
                           ctk_member_test *has_content, ctk_error *err)
{
    CTK_EACH (layer, image->layers)
        if (!apply_layer(image, layer, root, has_content, err))
            return false;
    return ctk_make_directories(root, err);
}
