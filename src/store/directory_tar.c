/* A local directory as an archive, so that it is hashed, recorded in the lockfile and unpacked like
 * any other. */
#include "fetch.h"

#include "ctk/archive/tar_writer.h"
#include "ctk/base/log.h"

enum {
    MAX_WARNINGS = 10
};

typedef struct {
    const char *root;
    const ctk_filter *filter;
    bool warn;
    size_t skipped;
    ctk_tar_writer *tar;
    ctk_error *err;
} packer;

static bool skip(packer *p, const char *full, const char *why)
{
    if (p->warn && ++p->skipped <= MAX_WARNINGS)
        ctk_warn("%s is left out: %s", full, why);
    return true;
}

static bool pack_file(packer *p, const char *path, const char *full)
{
    CTK_SCOPED_FD fd = open(full, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return skip(p, full, "it cannot be read");
    return ctk_tar_writer_add_file(p->tar, path, status.st_mode & 0111 ? 0755 : 0644,
                                   status.st_size, (ctk_open_file){fd, full}, p->err);
}

static bool pack_directory(packer *p, const char *directory, mode_t above);

static bool pack(packer *p, const char *path, mode_t above)
{
    CTK_SCOPED_ARENA(arena);
    const char *full = ctk_path_join(&arena, p->root, path);
    struct stat status;
    bool seen = lstat(full, &status) == 0;
    bool is_directory = seen && S_ISDIR(status.st_mode);
    if (!p->filter->wants(is_directory ? ctk_format(&arena, "%s/", path) : path,
                          p->filter->context))
        return true;
    if (!seen)
        return skip(p, full, "it cannot be read");
    if (!ctk_path_is_confined(path))
        return skip(p, full, "its name has control characters");
    if (p->filter->omit_private && ctk_mode_is_private(status.st_mode, above))
        return skip(p, full, "it is more private than its directory");
    if (is_directory)
        return pack_directory(p, path, above | status.st_mode);
    if (S_ISREG(status.st_mode))
        return pack_file(p, path, full);
    const char *target = ctk_read_link(&arena, full);
    return target ? ctk_tar_writer_add(p->tar, path, S_IFLNK | 0777, target, (ctk_bytes){0}, p->err)
                  : skip(p, full, "it is a device, pipe or socket");
}

static bool pack_directory(packer *p, const char *directory, mode_t above)
{
    CTK_SCOPED_ARENA(arena);
    const char *full = ctk_path_join(&arena, p->root, directory);
    ctk_strings names;
    if (!ctk_list_directory(&arena, full, &names, p->err))
        return *directory && skip(p, full, "it cannot be read");
    CTK_EACH (name, names)
        if (!pack(p, ctk_path_join(&arena, directory, *name), above))
            return false;
    return true;
}

bool ctk_write_directory_tar(const char *directory, const ctk_filter *filter, bool warn,
                             ctk_sink *sink, void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    packer p = {.root = directory, .filter = filter, .warn = warn, .err = err};
    struct stat top;
    if (stat(directory, &top) != 0)
        return ctk_fail_errno(err, "cannot read %s", directory);
    bool done = ctk_tar_writer_open(&arena, directory, sink, context, &p.tar, err) &&
                pack_directory(&p, "", top.st_mode) && ctk_tar_writer_finish(p.tar, err);
    if (p.skipped > MAX_WARNINGS)
        ctk_warn("%zu more in %s are left out", p.skipped - MAX_WARNINGS, directory);
    return done;
}
