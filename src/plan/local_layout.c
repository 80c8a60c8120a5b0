/* Telling what kind of archive or image a user's file is. */
#include "planner.h"

#include "ctk/base/fs.h"

typedef struct {
    ctk_arena *arena;
    const char *file_name;
    ctk_strings tops;
    bool has_system_paths; /* which mean nothing below an SDK's top directory */
} survey;

static bool note_top(const char *path, void *context)
{
    survey *s = context;
    CTK_SCOPED_ARENA(scratch);
    s->has_system_paths |= ctk_glob("usr/lib/*-linux-gnu/*", path) || ctk_glob("usr/local/*", path);
    const char *top = ctk_copy_n(&scratch, path, strcspn(path, "/"));
    if (!*top || ctk_strings_have(s->tops, top))
        return true;
    CTK_PUSH(s->arena, s->tops, ctk_copy(s->arena, top));
    /* NVIDIA's tarballs are large, and begin with a directory named as the file is. */
    return s->tops.count > 1 || !ctk_glob("*[0-9]*", top) || !ctk_starts_with(s->file_name, top);
}

static void survey_directory(survey *s, const char *directory)
{
    ctk_files files = {0};
    ctk_error reported_later;
    ctk_walk(s->arena, directory, &files, &reported_later);
    CTK_EACH (file, files)
        note_top(file->path, s);
}

const char *ctk_plan_guess_layout(ctk_planner *p, const ctk_blob *blob, const char *file)
{
    if (ctk_is_package_file(file))
        return "sysroot";
    survey s = {.arena = p->arena, .file_name = blob->path};
    ctk_blob measured = *blob;
    ctk_error reported_later;
    const char *address = ctk_starts_with(file, "file:")
                              ? ctk_store_address(p->catalog->store, blob->source, blob->path)
                              : file;
    if (ctk_is_directory(address))
        survey_directory(&s, address);
    else if (ctk_store_measure(p->catalog->store, &measured, &reported_later))
        ctk_store_list_members(p->catalog->store, &measured, note_top, &s, &reported_later);
    if (ctk_strings_have(s.tops, "include") || ctk_strings_have(s.tops, "lib") ||
        ctk_strings_have(s.tops, "lib64"))
        return ctk_strings_have(s.tops, "usr") || ctk_strings_have(s.tops, "opt") ? "sysroot"
                                                                                  : "flat";
    return ctk_strings_have(s.tops, "opt") || s.has_system_paths ? "sysroot" : "redist";
}

/* The first that matches counts. The archives come first, so that they match no shorter magic. */
static const struct {
    off_t offset;
    const char *magic;
    const char *kind;
    const char *command; /* @ stands for the file */
} formats[] = {
    {257, "ustar", NULL, NULL},
    {0, "\x1f\x8b", NULL, NULL},
    {0,
     "\xfd"
     "7zXZ",
     NULL, NULL},
    {0, "\x28\xb5\x2f\xfd", NULL, NULL},
    {0, "BZh", NULL, NULL},
    {0, "PK\x03\x04", "a zip file", "unzip @"},
    {0, "hsqs", "a SquashFS image", "unsquashfs -d board @"},
    {0, "\x3a\xff\x26\xed", "a sparse disk image",
     "simg2img @ raw.img && mkdir board && debugfs -R 'rdump / board' raw.img"},
    {0, "QFI\xfb", "a QEMU disk image", "virt-tar-out -a @ / board.tar"},
    {1080, "\x53\xef", "an ext4 disk image", "mkdir board && debugfs -R 'rdump / board' @"},
    {510, "\x55\xaa", "a partitioned disk image",
     "mkdir board && sudo mount -o ro \"$(sudo losetup -Pfr --show @)p1\" board"},
};

static bool refuse(ctk_arena *arena, const char *file, const char *kind, const char *command,
                   ctk_error *err)
{
    ctk_fail(err, CTK_USAGE, "%s is %s, not a directory or a tar", file, kind);
    return ctk_remedy(err, "unpack it with `%s`, and give --rootfs the result",
                      ctk_replace(arena, command, "@", ctk_quote_shell(arena, file)));
}

bool ctk_plan_refuse_disk_image(ctk_arena *arena, const char *file, ctk_error *err)
{
    static const char *const compressed[][2] = {{"*.img.gz", "gunzip -k @"},
                                                {"*.img.xz", "unxz -k @"},
                                                {"*.img.zst", "unzstd @"},
                                                {"*.img.bz2", "bunzip2 -k @"}};
    for (size_t i = 0; i < CTK_COUNT(compressed); i++)
        if (ctk_glob(compressed[i][0], file) && ctk_is_file(file))
            return refuse(arena, file, "a compressed disk image", compressed[i][1], err);
    CTK_SCOPED_FD fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    for (size_t i = 0; i < CTK_COUNT(formats); i++) {
        char found[8] = "";
        size_t size = strlen(formats[i].magic);
        if (pread(fd, found, size, formats[i].offset) == (ssize_t)size &&
            memcmp(found, formats[i].magic, size) == 0)
            return !formats[i].kind ||
                   refuse(arena, file, formats[i].kind, formats[i].command, err);
    }
    return true;
}
