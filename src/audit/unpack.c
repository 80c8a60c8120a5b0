/* Unpacks a user's package into a private directory, which no member can write outside. */
#include "check_steps.h"

#include "ctk/archive/members.h"
#include "ctk/base/interrupt.h"

#include <locale.h>
#include <zlib.h>

bool ctk_is_deb(const char *path)
{
    static const char magic[] = "!<arch>\ndebian-binary";
    char start[sizeof magic - 1];
    CTK_SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return read(fd, start, sizeof start) == (ssize_t)sizeof start &&
           memcmp(start, magic, sizeof start) == 0;
}

/* Opens the archive, and reads up to its first ENTRY. */
static bool open_archive(ctk_arena *arena, const char *path, struct archive **result,
                         struct archive_entry **entry, ctk_error *err)
{
    struct archive *archive = *result = ctk_archive_new(arena);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_lzip(archive);
    archive_read_support_filter_lzma(archive);
    archive_read_support_format_tar(archive);
    /* As pip does, go by a zip file's central directory, which also has the modes. */
    archive_read_support_format_zip_seekable(archive);
    if (ctk_is_deb(path))
        archive_read_support_format_ar(archive);
    if (archive_read_open_filename(archive, path, CTK_ARCHIVE_BLOCK) != ARCHIVE_OK)
        return ctk_archive_fail(archive, err);
    return ctk_archive_next(archive, entry, err);
}

bool ctk_is_named_as_tar(const char *path)
{
    const char *name = ctk_path_name(path), *last = strrchr(name, '.');
    return ctk_ends_with(name, ".tar") || ctk_ends_with(name, ".tgz") ||
           (ctk_glob("*.tar.*", name) && strchr(last, 'z'));
}

bool ctk_is_package(const char *path)
{
    CTK_SCOPED_ARENA(arena);
    struct archive *archive;
    struct archive_entry *entry = NULL;
    ctk_error unreadable;
    /* One that is too damaged to open still has its name. */
    return ctk_is_deb(path) || ctk_ends_with(path, ".whl") || ctk_ends_with(path, ".deb") ||
           ctk_is_named_as_tar(path) ||
           (open_archive(&arena, path, &archive, &entry, &unreadable) && entry);
}

/* libarchive does not compare a gzip file with its checksum. */
static bool check_gzip(const char *path, ctk_error *err)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return ctk_fail_errno(err, "cannot read %s", path);
    char block[CTK_ARCHIVE_BLOCK];
    while (!gzdirect(file) && !ctk_interrupted() && gzread(file, block, sizeof block) > 0)
        continue;
    int result;
    gzerror(file, &result);
    gzclose(file);
    return ctk_interrupt_check(err) &&
           (result == Z_OK || ctk_fail(err, CTK_CORRUPT, "its gzip checksum is wrong or missing"));
}

static bool unpack(const char *path, const char *root, bool is_root, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    struct archive *archive;
    struct archive_entry *entry = NULL;
    return open_archive(&arena, path, &archive, &entry, err) &&
           ctk_archive_extract(archive, entry, root, is_root, NULL, err) && check_gzip(path, err);
}

/* Unpacks the member NAME.tar of a .deb into DIRECTORY/NAME. */
static bool unpack_part(const char *path, const char *directory, const char *name, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *root = ctk_path_join(&arena, directory, name),
               *tar = ctk_format(&arena, "%s.tar", root);
    struct archive *deb;
    struct archive_entry *part = NULL;
    if (!open_archive(&arena, path, &deb, &part, err))
        return false;
    while (part && !ctk_after(archive_entry_pathname(part), ctk_path_name(tar)))
        if (!ctk_archive_next(deb, &part, err))
            return false;
    if (!part)
        return ctk_fail(err, CTK_CORRUPT, "it has no %s.tar", name);
    return ctk_archive_save(deb, tar, 0, err) && unpack(tar, root, true, err);
}

bool ctk_unpack_package(const char *path, const char *directory, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (access(path, R_OK) != 0)
        return ctk_fail_errno(err, "cannot read %s", path);
    /* libarchive gives a zip member no name if the locale cannot spell it. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    const bool done = ctk_is_deb(path)
                          ? unpack_part(path, directory, "control", err) &&
                                unpack_part(path, directory, "data", err)
                          : unpack(path, ctk_path_join(&arena, directory, "data"), false, err);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return done;
}
