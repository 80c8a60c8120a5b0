/* Writing the parts to a directory. */
#include "bundler.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/process.h"
#include "ctk/plan/host_programs.h"

#include <stdlib.h>

enum {
    TIME_DIGITS = 7 /* of a file's hash, which are added to the fixed time */
};

static bool set_rpath(ctk_bundler *self, const ctk_part *part, const char *path, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (!self->patchelf.count &&
        !ctk_host_program(self->arena, "patchelf", self->audit->tree->target,
                          &self->request->sources, &self->patchelf, err))
        return false;
    ctk_process patchelf = {0};
    ctk_strings_append(&arena, &patchelf.argv, self->patchelf);
    ctk_strings_append(&arena, &patchelf.argv,
                       CTK_ARGV(&arena, "--force-rpath", "--set-rpath", part->run_path, path));
    ctk_outcome outcome;
    ctk_binary result;
    if (!ctk_process_run(&arena, &patchelf, &outcome, err) || !ctk_interrupt_check(err) ||
        !ctk_binary_read(&arena, path, 0, &result, err))
        return false;
    if (!outcome.status && result.run_path_inherited && ctk_equal(result.run_path, part->run_path))
        return true;
    ctk_fail(err, CTK_FAILED, "patchelf could not give the copy of %s an RPATH%s%s", part->source,
             outcome.errors.size ? ": " : "", ctk_trim(&arena, outcome.errors.data));
    return ctk_remedy(err,
                      "check the free space; a file stripped of its sections cannot be patched");
}

static bool write_file(ctk_bundler *self, ctk_part *part, const char *path, ctk_error *err)
{
    mode_t mode = part->mode & ACCESSPERMS;
    const ctk_record_entry *recorded = ctk_bundle_record_of(self, part->source);
    struct stat status;
    const bool is_recorded = recorded && !recorded->link && !part->run_path && !part->text &&
                             stat(part->source, &status) == 0 && status.st_mtime == CTK_FIXED_MTIME;
    const bool linked = is_recorded && self->request->temporary && link(part->source, path) == 0;
    if (!(linked || (part->text ? ctk_write_file(path, ctk_bytes_of(part->text), mode, err)
                                : ctk_copy_file(part->source, path, mode, err))) ||
        (part->run_path && !set_rpath(self, part, path, err)))
        return false;
    if (!is_recorded)
        return ctk_hash_file(path, &part->written.sha256, &part->written.size, err);
    part->written.sha256 = recorded->sha256;
    part->written.size = recorded->size;
    return true;
}

static bool write_part(ctk_bundler *self, ctk_part *part, const char *path, ctk_error *err)
{
    part->written = (ctk_record_entry){.path = part->path, .mode = part->mode & ALLPERMS};
    if (S_ISREG(part->mode))
        return write_file(self, part, path, err);
    if (S_ISLNK(part->mode)) {
        part->written.link = part->text;
        return symlink(part->text, path) == 0 || ctk_fail_errno(err, "cannot create %s", path);
    }
    part->written.path = ctk_format(self->arena, "%s/", part->path);
    return ctk_make_directories(path, err) &&
           (chmod(path, part->mode & 0755) == 0 || ctk_fail_errno(err, "cannot create %s", path));
}

/* rsync and Python's bytecode cache take a file with the same size and time to be unchanged, so a
 * file's time follows its content. */
static time_t time_of(const ctk_part *part)
{
    char digits[TIME_DIGITS + 1] = "";
    for (size_t i = 0; S_ISREG(part->mode) && i < sizeof digits - 1; i++)
        digits[i] = part->written.sha256.hex[i];
    return CTK_FIXED_MTIME + strtol(digits, NULL, 16);
}

bool ctk_bundle_gave_time(time_t time)
{
    return time >= CTK_FIXED_MTIME && time - CTK_FIXED_MTIME < 1 << (4 * TIME_DIGITS);
}

static bool set_time(const char *path, time_t time, ctk_error *err)
{
    const struct timespec times[] = {{.tv_sec = time}, {.tv_sec = time}};
    return utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0 ||
           ctk_fail_errno(err, "cannot set the time of %s", path);
}

bool ctk_parts_write(ctk_bundler *self, ctk_parts *parts, const char *directory, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_parts_sort(parts);
    if (!ctk_make_directories(directory, err))
        return false;
    CTK_EACH (part, parts->list)
        if (!ctk_interrupt_check(err) ||
            !write_part(self, *part, ctk_path_join(&arena, directory, (*part)->path), err))
            return false;
    if (self->request->temporary)
        return true;
    CTK_EACH (part, parts->list)
        if (!set_time(ctk_path_join(&arena, directory, (*part)->path), time_of(*part), err))
            return false;
    return set_time(directory, CTK_FIXED_MTIME, err);
}
