/* What a bundle may be written over. */
#include "bundler.h"

#include "ctk/audit/check.h"

/* Is it a data file or script with changes that its prefix lacks? Binaries do not count, since
 * scripts strip them. A copy of a bundle has new times throughout, and so shows nothing. */
static bool is_edited(const ctk_bundler *self, const char *directory, const ctk_file *file)
{
    const ctk_part *part = ctk_map_get(&self->parts.by_path, file->path);
    const char *path = ctk_path_join(self->arena, directory, file->path);
    struct stat list;
    if (!S_ISREG(file->status.st_mode) || ctk_bundle_gave_time(file->status.st_mtime) ||
        stat(ctk_path_join(self->arena, directory, CTK_BUNDLE_FILE), &list) != 0 ||
        !ctk_bundle_gave_time(list.st_mtime))
        return false;
    if (!part || !S_ISREG(part->mode))
        return !ctk_binary_is_linked(ctk_audit_binary(self->audit, path));
    return part->reason == CTK_PART_INSTALLED && !part->binary &&
           !ctk_same_content(part->source, path);
}

/* It must be empty, or hold nothing but what an earlier bundle listed and Python's caches. */
static bool check_directory(const ctk_bundler *self, const char *directory, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    ctk_strings symlinks, paths = ctk_bundle_files(arena, directory, &symlinks);
    ctk_strings_append(arena, &paths, symlinks);
    ctk_map listed = {0};
    CTK_EACH (path, paths)
        ctk_map_add(arena, &listed, *path);
    ctk_files files = {0};
    const char *problem = ctk_is_directory(directory) ? NULL : "is not a directory";
    if (!problem && !ctk_walk(arena, directory, &files, err))
        return false;
    CTK_EACH (file, files) {
        if (problem || (listed.count && (S_ISDIR(file->status.st_mode) ||
                                         ctk_glob("*__pycache__/*.pyc", file->path))))
            continue;
        if (!ctk_map_get(&listed, file->path))
            problem = ctk_format(arena, "holds %s, which is not part of a bundle", file->path);
        else if (is_edited(self, directory, file))
            problem = ctk_format(arena, "holds %s, which was edited there", file->path);
    }
    if (!problem)
        return true;
    ctk_fail(err, CTK_USAGE, "%s %s", self->request->output, problem);
    return ctk_remedy(err, "give -o a new or empty directory, or move that file away");
}

/* It must be empty, or begin as a file of the format does. */
static bool check_file(const ctk_bundle_request *request, const char *path, ctk_error *err)
{
    bool package = request->format == CTK_BUNDLE_DEB;
    const char *magic = package ? "!<arch>\ndebian-binary" : "blobs/";
    char start[32] = "";
    CTK_SCOPED_FD fd = ctk_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof start - 1);
    if (size == 0 || ctk_starts_with(start, magic))
        return true;
    ctk_fail(err, CTK_USAGE, "%s exists, and is not %s", request->output,
             package ? "a Debian package" : "an image archive");
    return ctk_remedy(err, "give -o a new file, such as %s", package ? "app.deb" : "app.tar");
}

static const char *overlap_with_input(const ctk_bundler *self, const char *output)
{
    ctk_arena *arena = self->arena;
    if (ctk_path_is_inside(output, self->audit->tree->root))
        return "is inside the tree";
    CTK_EACH (prefix, self->prefixes)
        if (ctk_path_is_inside(output, *prefix))
            return ctk_format(arena, "is inside %s, which the bundle is made from", *prefix);
    CTK_EACH (part, self->parts.list)
        if ((*part)->source && ctk_path_is_inside((*part)->source, output))
            return ctk_format(arena, "holds %s, which the bundle is made from", (*part)->source);
    if (self->request->base && ctk_equal(ctk_absolute_path(arena, self->request->base), output))
        return "is the base";
    return NULL;
}

bool ctk_bundle_check_destination(const ctk_bundler *self, ctk_error *err)
{
    const ctk_bundle_request *request = self->request;
    bool is_directory = request->format == CTK_BUNDLE_DIRECTORY;
    if (request->format == CTK_BUNDLE_OCI && ctk_equal(request->output, "-"))
        return true;
    const char *output = ctk_absolute_path(self->arena, request->output);
    const char *problem = !is_directory && ctk_ends_with(request->output, "/")
                              ? "names a directory"
                              : overlap_with_input(self, output);
    if (problem) {
        ctk_fail(err, CTK_USAGE, "%s %s", request->output, problem);
        return ctk_remedy(err, "give -o another %s", is_directory ? "directory" : "file");
    }
    struct stat status;
    return lstat(output, &status) != 0 ||
           (is_directory ? check_directory(self, output, err) : check_file(request, output, err));
}
