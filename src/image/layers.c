/* One layer of an image. */
#include "internal.h"

bool ctk_layer_add_file(ctk_arena *arena, ctk_layer *layer, const char *path, mode_t mode,
                        ctk_error *err)
{
    const char *source = ctk_path_join(arena, layer->source, path);
    ctk_record_entry entry = {path, ctk_read_link(arena, source),
                              .mode = mode & (ACCESSPERMS | S_ISVTX)};
    if (S_ISREG(mode) && !ctk_hash_file(source, &entry.sha256, &entry.size, err))
        return false;
    CTK_PUSH(arena, layer->entries, entry);
    return true;
}

/* Paths come sorted, so a directory is new if the PREVIOUS path was not in it. */
static bool write_entry(const char *source, const ctk_record_entry *entry, const char *path,
                        const char *previous, ctk_hashing_sink *tar, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (strstr(path, "/.wh.")) {
        ctk_fail(err, CTK_FAILED, "an image cannot hold /%s", path);
        return ctk_remedy(err, "in an image, a name that starts with .wh. deletes a file; take it "
                               "out of the root file system or archive, and assemble again");
    }
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        const ctk_tar_member directory = {ctk_copy_n(&arena, path, (size_t)(slash - path) + 1),
                                          .mode = slash[1] ? 0755 : entry->mode};
        if (!ctk_starts_with(previous, directory.path) &&
            !ctk_sink_hashing(tar, ctk_tar_header(&arena, &directory), err))
            return false;
    }
    if (ctk_ends_with(path, "/"))
        return true;
    if (entry->link)
        return ctk_sink_hashing(
            tar, ctk_tar_header(&arena, &(ctk_tar_member){path, entry->link, 0777, 0}), err);
    const ctk_tar_member file = {path, NULL, entry->mode & 0777, entry->size};
    return ctk_sink_hashing(tar, ctk_tar_header(&arena, &file), err) &&
           ctk_contents_read(source, entry, ctk_sink_hashing, tar, err) &&
           ctk_sink_hashing(tar, ctk_tar_padding(entry->size), err);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const ctk_record_entry *)a)->path, ((const ctk_record_entry *)b)->path);
}

bool ctk_layer_write(ctk_layer layer, ctk_output *output, ctk_image_blob *blob, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    CTK_SCOPED_HASHER(hasher);
    ctk_hashing_sink tar = {&hasher, ctk_output_add, output};
    const char *previous = "";
    CTK_SORT(layer.entries, by_path);
    CTK_EACH (entry, layer.entries) {
        const char *path = ctk_path_join(&arena, layer.prefix + 1, entry->path);
        if (!write_entry(layer.source, entry, path, previous, &tar, err))
            return false;
        previous = path;
    }
    if (!ctk_sink_hashing(&tar, ctk_tar_end(), err))
        return false;
    const ctk_digest digest = ctk_hasher_finish(&hasher);
    *blob = (ctk_image_blob){layer.name, CTK_OCI_LAYER,
                             ctk_format(output->arena, "sha256:%s", digest.hex), output->size};
    return ctk_output_name(output, ctk_image_blob_path(output->arena, blob), err);
}
