/* A Debian package: an ar archive of debian-binary, control.tar.gz and data.tar.gz. */
#include "bundler.h"

#include "ctk/archive/tar_writer.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/output_file.h"

#include <ar.h>
#include <inttypes.h>
#include <sys/mman.h>

typedef struct {
    const ctk_bundler *bundler;
    ctk_arena *arena;
    const char *directory; /* holds the bundle's files */
    ctk_buffer checksums;
    uint64_t kibibytes;
} package;

static bool write_chunk(void *open_file, ctk_bytes chunk, ctk_error *err)
{
    return ctk_interrupt_check(err) && ctk_sink_file(open_file, chunk, err);
}

/* For `dpkg --verify`, which knows no other hash. */
static bool add_checksum(package *self, ctk_open_file file, size_t size, const char *name,
                         ctk_error *err)
{
    void *content = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE, file.fd, 0); /* it takes no 0 */
    if (content == MAP_FAILED)
        return ctk_fail_errno(err, "cannot read %s", file.name);
    const char *sum = ctk_md5_hex(self->arena, (ctk_bytes){content, size});
    munmap(content, size + 1);
    if (!sum)
        return ctk_fail(err, CTK_FAILED, "OpenSSL could not compute MD5");
    ctk_buffer_format(&self->checksums, "%s  %s\n", sum, name + strlen("./"));
    return true;
}

static bool add_part(package *self, ctk_tar_writer *tar, const ctk_part *part, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *name = ctk_format(&arena, ".%s/%s", self->bundler->bundle->location, part->path);
    self->kibibytes += S_ISREG(part->mode) ? (part->written.size + 1023) / 1024 : 1;
    ctk_tar_writer_set_time(tar, CTK_FIXED_MTIME);
    if (!S_ISREG(part->mode))
        return ctk_tar_writer_add(tar, name, part->mode, part->text, (ctk_bytes){0}, err);
    const char *path = ctk_path_join(&arena, self->directory, part->path);
    CTK_SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return ctk_fail_errno(err, "cannot read %s", path);
    ctk_open_file file = {fd, path};
    ctk_tar_writer_set_time(tar, status.st_mtime);
    return add_checksum(self, file, (size_t)status.st_size, name, err) &&
           ctk_tar_writer_add_file(tar, name, part->mode, status.st_size, file, err);
}

static bool add_directory(ctk_tar_writer *tar, const char *name, ctk_error *err)
{
    return ctk_tar_writer_add(tar, name, S_IFDIR | 0755, NULL, (ctk_bytes){0}, err);
}

static bool write_data(package *self, ctk_tar_writer *tar, ctk_error *err)
{
    if (!add_directory(tar, "./opt/", err) ||
        !add_directory(tar, ctk_format(self->arena, ".%s/", self->bundler->bundle->location), err))
        return false;
    /* As in dpkg-deb, symlinks come last, so that none dangles during an upgrade. */
    for (int symlinks = 0; symlinks <= 1; symlinks++)
        CTK_EACH (part, self->bundler->parts.list)
            if (S_ISLNK((*part)->mode) == symlinks && !add_part(self, tar, *part, err))
                return false;
    return true;
}

static ctk_bytes control_text(const package *self)
{
    const ctk_bundle *bundle = self->bundler->bundle;
    const ctk_target *target = self->bundler->audit->target;
    const char *maintainer = self->bundler->request->maintainer;
    ctk_buffer text = {.arena = self->arena};
    ctk_buffer_format(&text,
                      "Package: %s\nVersion: %s\nArchitecture: %s\nMaintainer: %s\n"
                      "Installed-Size: %" PRIu64 "\n",
                      bundle->name, bundle->version, ctk_debian_architecture(target->arch),
                      maintainer ? maintainer : "Unknown <root@localhost>", self->kibibytes);
    if (bundle->depends.count)
        ctk_buffer_format(&text, "Depends: %s\n", ctk_join(self->arena, bundle->depends, ", "));
    ctk_buffer_format(&text,
                      "Section: misc\nPriority: optional\nDescription: %s, installed in %s\n"
                      " Built for CUDA %s on %s.\n",
                      bundle->name, bundle->location, target->cuda,
                      target->os ? target->os : target->arch);
    return ctk_buffer_bytes(&text);
}

static bool write_control(package *self, ctk_tar_writer *tar, ctk_error *err)
{
    return ctk_tar_writer_add(tar, "./control", S_IFREG | 0644, NULL, control_text(self), err) &&
           ctk_tar_writer_add(tar, "./md5sums", S_IFREG | 0644, NULL,
                              ctk_buffer_bytes(&self->checksums), err);
}

/* A member's size comes before it, so each is written to a file of its own first. */
static bool make_member(package *self, const char *path,
                        bool (*fill)(package *, ctk_tar_writer *, ctk_error *),
                        ctk_open_file *member, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_tmpfile *file;
    ctk_tar_writer *tar;
    if (!ctk_tmpfile_open(self->arena, path, path, &file, err))
        return false;
    *member = (ctk_open_file){file->fd, path};
    return ctk_tar_writer_open_for_dpkg(&arena, path, write_chunk, member, &tar, err) &&
           add_directory(tar, "./", err) && fill(self, tar, err) && ctk_tar_writer_finish(tar, err);
}

static bool write_header(const ctk_tmpfile *output, const char *name, off_t size, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_bytes header = ctk_bytes_of(ctk_format(&arena, "%-16s%-12d0     0     100644  %-10jd`\n",
                                               name, CTK_FIXED_MTIME, (intmax_t)size));
    if (header.size != sizeof(struct ar_hdr)) {
        ctk_fail(err, CTK_FAILED, "%s would be larger than a package can be (10 GB)", output->name);
        return ctk_remedy(err, "ship the largest data files apart from it");
    }
    return ctk_write_all(output->fd, header.data, header.size, output->name, err);
}

static bool append_member(const ctk_tmpfile *output, ctk_open_file member, ctk_error *err)
{
    off_t size = lseek(member.fd, 0, SEEK_CUR);
    if (size < 0 || lseek(member.fd, 0, SEEK_SET) != 0)
        return ctk_fail_errno(err, "cannot read %s", member.name);
    return write_header(output, ctk_path_name(member.name), size, err) &&
           ctk_copy_data(member.fd, output->fd, output->name, err) &&
           ctk_write_all(output->fd, "\n", (size_t)size % 2, output->name, err);
}

bool ctk_bundle_write_deb(const ctk_bundler *self, const char *directory, const char *work,
                          ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    package deb = {self, &arena, directory, .checksums = {.arena = &arena}};
    const char *name = self->request->output;
    ctk_open_file data, control;
    ctk_tmpfile *output;
    if (!make_member(&deb, ctk_path_join(&arena, work, "data.tar.gz"), write_data, &data, err) ||
        !make_member(&deb, ctk_path_join(&arena, work, "control.tar.gz"), write_control, &control,
                     err) ||
        !ctk_output_file_open(&arena, name, &output, err))
        return false;
    if (!ctk_write_all(output->fd, ARMAG, SARMAG, name, err) ||
        !write_header(output, "debian-binary", 4, err) ||
        !ctk_write_all(output->fd, "2.0\n", 4, name, err) || !append_member(output, control, err) ||
        !append_member(output, data, err))
        return false;
    self->bundle->size = (uint64_t)lseek(output->fd, 0, SEEK_CUR);
    ctk_kill_point("package-written");
    return ctk_interrupt_check(err) && ctk_output_file_publish(&arena, output, err);
}
