#include "ctk/archive/members.h"

#include "ctk/base/interrupt.h"

static void free_archive(void *archive)
{
    archive_read_free(archive);
}

struct archive *ctk_archive_new(ctk_arena *arena)
{
    struct archive *archive = ctk_must(archive_read_new());
    ctk_arena_defer(arena, free_archive, archive);
    return archive;
}

bool ctk_archive_fail(struct archive *archive, ctk_error *err)
{
    const char *why = archive_error_string(archive);
    /* libarchive passes on zstd's lack of memory only as text. */
    if (archive_errno(archive) == ENOMEM || (why && strcasestr(why, "alloc"))) {
        errno = ENOMEM;
        return ctk_fail_errno(err, "cannot read the archive");
    }
    return ctk_fail(err, CTK_CORRUPT, "%s", why ? why : "it is truncated");
}

bool ctk_archive_next(struct archive *archive, struct archive_entry **entry, ctk_error *err)
{
    const int result = archive_read_next_header(archive, entry);
    if (result == ARCHIVE_EOF)
        *entry = NULL;
    /* A warning is about a name outside the locale's character set. */
    else if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
        return ctk_archive_fail(archive, err);
    return ctk_interrupt_check(err);
}

bool ctk_archive_read(struct archive *archive, ctk_sink *sink, void *context, ctk_error *err)
{
    char block[4 * CTK_ARCHIVE_BLOCK];
    for (la_ssize_t size; (size = archive_read_data(archive, block, sizeof block));) {
        if (size < 0)
            return ctk_archive_fail(archive, err);
        if (!ctk_interrupt_check(err) || !sink(context, (ctk_bytes){block, (size_t)size}, err))
            return false;
    }
    return true;
}

bool ctk_archive_save(struct archive *archive, const char *path, mode_t mode, ctk_error *err)
{
    CTK_SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (fd < 0 || fchmod(fd, (mode & ACCESSPERMS) | S_IRUSR) != 0)
        return ctk_fail_file(err, "write", path);
    return ctk_archive_read(archive, ctk_sink_file, &(ctk_open_file){fd, path}, err);
}

/* Where a member lies below the root, through the symlinks that earlier members made. */
static const char *locate(ctk_arena *arena, const char *root, const char *name)
{
    const char *normal = ctk_path_normal(arena, name, NULL);
    const char *directory = ctk_resolve_in(arena, root, ctk_path_parent(arena, normal), NULL);
    return directory ? ctk_path_join(arena, directory, ctk_path_name(normal)) : NULL;
}

static bool write_member(struct archive *archive, struct archive_entry *entry, const char *root,
                         bool is_root, ctk_member_test *has_content, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *name = archive_entry_pathname(entry), *twin = archive_entry_hardlink(entry);
    const char *target = archive_entry_symlink(entry);
    const bool is_directory = is_root && archive_entry_filetype(entry) == AE_IFDIR && name &&
                              *ctk_path_normal(&arena, name, NULL);
    if (!twin && !target && !is_directory && archive_entry_filetype(entry) != AE_IFREG)
        return true;
    bool escapes = false;
    const char *inner =
        name && *ctk_path_normal(&arena, name, &escapes) ? locate(&arena, root, name) : NULL;
    if (!inner || escapes)
        return ctk_fail(err, CTK_CORRUPT, "its member '%s' has no place in it", name ? name : "");
    const char *path = ctk_path_join(&arena, root, inner);
    if (!ctk_make_directories(ctk_path_parent(&arena, path), err))
        return false;
    if (is_directory)
        return mkdir(path, S_IRWXU) == 0 || errno == EEXIST || ctk_fail_file(err, "make", path);
    /* Of two members with one name, the later counts. */
    if (unlink(path) != 0 && errno != ENOENT)
        return ctk_fail(err, CTK_CORRUPT, "its member '%s' is also a directory", name);
    if (target && is_root && *target == '/')
        target = ctk_path_relative(&arena, ctk_path_parent(&arena, inner),
                                   ctk_path_normal(&arena, target, NULL));
    if (target)
        return symlink(target, path) == 0 || ctk_fail_file(err, "make the symlink", path);
    if (!twin && has_content && !has_content(entry)) {
        CTK_SCOPED_FD fd = ctk_open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR);
        return fd >= 0 || ctk_fail_file(err, "write", path);
    }
    if (!twin)
        return ctk_archive_save(archive, path, archive_entry_perm(entry), err);
    const char *first = locate(&arena, root, twin);
    return (first &&
            linkat(AT_FDCWD, ctk_path_join(&arena, root, first), AT_FDCWD, path, 0) == 0) ||
           ctk_fail(err, CTK_CORRUPT, "its member '%s' is a hard link to one that it lacks", name);
}

bool ctk_archive_extract(struct archive *archive, struct archive_entry *entry, const char *root,
                         bool is_root, ctk_member_test *has_content, ctk_error *err)
{
    if (!ctk_make_directories(root, err))
        return false;
    while (entry)
        if (!write_member(archive, entry, root, is_root, has_content, err) ||
            !ctk_archive_next(archive, &entry, err))
            return false;
    return true;
}
