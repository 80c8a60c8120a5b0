/* Reading the files of an OCI layout. */
#include "internal.h"

static bool fail_absent(const char *layout, const char *name, ctk_error *err)
{
    ctk_fail(err, CTK_USAGE, "%s lacks %s", layout, name);
    err->absent = true;
    return ctk_remedy(err, "save the image again");
}

bool ctk_oci_tar_open(ctk_arena *arena, int fd, struct archive **tar, struct archive_entry **first,
                      ctk_error *err)
{
    *tar = ctk_archive_new(arena);
    archive_read_support_format_tar(*tar);
    archive_read_support_format_empty(*tar);
    archive_read_support_filter_gzip(*tar);
    archive_read_support_filter_xz(*tar);
    archive_read_support_filter_zstd(*tar);
    lseek(fd, 0, SEEK_SET);
    return archive_read_open_fd(*tar, fd, CTK_ARCHIVE_BLOCK) == ARCHIVE_OK
               ? ctk_archive_next(*tar, first, err)
               : ctk_archive_fail(*tar, err);
}

/* Each file is sought from the start, which is cheap unless the whole archive is compressed. */
static bool read_from_archive(int fd, const char *layout, const char *name, ctk_sink *sink,
                              void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    struct archive *tar;
    struct archive_entry *entry = NULL;
    const bool is_tar = ctk_oci_tar_open(&arena, fd, &tar, &entry, err);
    for (bool more = is_tar; more; more = ctk_archive_next(tar, &entry, err)) {
        if (!entry)
            return fail_absent(layout, name, err);
        const char *path = archive_entry_pathname(entry);
        if (!path || archive_entry_filetype(entry) != AE_IFREG ||
            !ctk_equal(ctk_path_normal(&arena, path, NULL), name))
            continue;
        if (ctk_archive_read(tar, sink, context, err))
            return true;
        break;
    }
    if (err->status != CTK_CORRUPT)
        return false;
    err->status = is_tar ? CTK_CORRUPT : CTK_USAGE;
    ctk_error_prefix(err, "cannot read %s as a tar archive", layout);
    return ctk_remedy(err, "give an OCI layout directory, or a whole tar archive of one");
}

bool ctk_oci_layout_read(const char *layout, const char *name, ctk_sink *sink, void *context,
                         ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    bool is_directory = ctk_is_directory(layout);
    const char *path = is_directory ? ctk_path_join(&arena, layout, name) : layout;
    if (!ctk_is_file(path))
        return fail_absent(layout, name, err);
    CTK_SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ctk_fail_errno(err, "cannot read %s", path);
    return is_directory ? ctk_read_all(fd, path, sink, context, err)
                        : read_from_archive(fd, layout, name, sink, context, err);
}

bool ctk_oci_blob_read(const char *layout, const ctk_image_blob *blob, ctk_sink *sink,
                       void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    CTK_SCOPED_HASHER(hasher);
    if (!ctk_oci_layout_read(layout, ctk_image_blob_path(&arena, blob), ctk_sink_hashing,
                             &(ctk_hashing_sink){&hasher, sink, context}, err))
        return false;
    const uint64_t size = hasher.size;
    const ctk_digest found = ctk_hasher_finish(&hasher);
    if (size == blob->size && ctk_equal(found.hex, ctk_after(blob->digest, "sha256:")))
        return true;
    ctk_fail(err, CTK_CORRUPT, "%s is corrupt: the blob %s has another size or digest", layout,
             blob->digest);
    return ctk_remedy(err, "save the image again");
}
