/* The tar archive that holds an image's blobs and index. */
#include "internal.h"

#include "ctk/base/interrupt.h"

const char *ctk_image_blob_path(ctk_arena *arena, const ctk_image_blob *blob)
{
    return ctk_format(arena, "blobs/%s", ctk_replace(arena, blob->digest, ":", "/"));
}

static bool write_at(const ctk_output *output, uint64_t offset, ctk_bytes bytes, ctk_error *err)
{
    if (lseek(output->file->fd, (off_t)offset, SEEK_SET) < 0)
        return ctk_fail_file(err, "write", output->file->name);
    return ctk_interrupt_check(err) &&
           ctk_write_all(output->file->fd, bytes.data, bytes.size, output->file->name, err);
}

bool ctk_output_add(void *context, ctk_bytes bytes, ctk_error *err)
{
    ctk_output *output = context;
    const uint64_t offset = output->start + CTK_TAR_BLOCK + output->size;
    output->size += bytes.size;
    return write_at(output, offset, bytes, err);
}

bool ctk_output_name(ctk_output *output, const char *name, ctk_error *err)
{
    const ctk_tar_member member = {name, NULL, ctk_ends_with(name, "/") ? 0755 : 0644,
                                   output->size};
    if (!ctk_strings_have(output->names, name)) {
        if (!ctk_output_add(output, ctk_tar_padding(member.size), err) ||
            !write_at(output, output->start, ctk_tar_header(output->arena, &member), err))
            return false;
        CTK_PUSH(output->arena, output->names, name);
        output->start += CTK_TAR_BLOCK + output->size;
    }
    output->size = 0;
    return true;
}

static void close_stream(void *stream)
{
    ctk_close(stream);
}

static bool open_stream(ctk_output *output, const char *path, ctk_error *err)
{
    output->stream = ctk_equal(path, "-") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path, O_WRONLY | O_CLOEXEC);
    if (output->stream < 0)
        return ctk_fail_file(err, "write", path);
    ctk_arena_defer(output->arena, close_stream, &output->stream);
    if (isatty(output->stream)) {
        ctk_fail(err, CTK_USAGE, "an image is not written to a terminal");
        return ctk_remedy(err, "give -o FILE.tar, or pipe the output into another program");
    }
    const char *directory = NULL;
    return ctk_temporary_directory(output->arena, &directory, err) &&
           ctk_tmpfile_open(
               output->arena, ctk_path_join(output->arena, directory, "image"),
               ctk_format(output->arena, "the image's temporary file in %s", directory),
               &output->file, err);
}

bool ctk_output_open(ctk_arena *arena, const char *path, ctk_output **output, ctk_error *err)
{
    struct stat status;
    bool streamed = ctk_equal(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    if (ctk_ends_with(path, "/") || (!ctk_equal(path, "-") && ctk_is_directory(path))) {
        ctk_fail(err, CTK_USAGE, "%s names a directory", path);
        return ctk_remedy(err, "give -o a file, such as %s",
                          ctk_path_join(arena, path, "image.tar"));
    }
    ctk_output *out = *output = CTK_NEW(arena, ctk_output);
    *out = (ctk_output){.arena = arena, .stream = -1};
    if (!(streamed ? open_stream(out, path, err)
                   : ctk_output_file_open(arena, path, &out->file, err)))
        return false;
    return ctk_output_name(out, "blobs/", err) && ctk_output_name(out, "blobs/sha256/", err);
}

bool ctk_output_publish(ctk_output *output, uint64_t *size, ctk_error *err)
{
    const int fd = output->file->fd;
    *size = output->start + CTK_TAR_END;
    if (!write_at(output, output->start, ctk_tar_end(), err))
        return false;
    /* A dropped member may have reached further. */
    if (ftruncate(fd, (off_t)*size) != 0 || lseek(fd, 0, SEEK_SET) != 0)
        return ctk_fail_file(err, "write", output->file->name);
    ctk_kill_point("image-written");
    return output->stream >= 0 ? ctk_copy_data(fd, output->stream, "the image's stream", err)
                               : ctk_output_file_publish(output->arena, output->file, err);
}
