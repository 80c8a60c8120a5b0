/* An install prefix, taken whole. */
#include "bundler.h"

#include "ctk/audit/check.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

const char *ctk_bundle_path_in_prefix(ctk_arena *arena, const char *prefix, const char *path)
{
    const char *here = ctk_audit_locate(arena, path);
    if (ctk_path_is_inside(here, prefix))
        return ctk_path_normal(arena, here + strlen(prefix), NULL);
    if (exists(here))
        return NULL;
    const char *tail = ctk_path_join(arena, "/", ctk_path_normal(arena, path, NULL));
    for (; tail && tail[1]; tail = strchr(tail + 1, '/'))
        if (exists(ctk_path_join(arena, prefix, tail + 1)))
            return tail + 1;
    return NULL;
}

static void describe_file(const ctk_bundler *self, ctk_part *part, mode_t mode)
{
    const ctk_binary *binary = ctk_audit_binary(self->audit, part->source);
    bool loadable =
        ctk_binary_is_linked(binary) && ctk_equal(binary->machine, self->audit->target->arch);
    bool executable = (mode & S_IXUSR) || binary->type == CTK_BINARY_PROGRAM;
    part->mode = S_IFREG | (executable ? 0755 : 0644);
    if (!loadable)
        return;
    part->binary = binary;
    ctk_bundle_attribute(self, binary->soname ? binary->soname : ctk_path_name(part->path), part);
}

static void describe_symlink(const ctk_bundler *self, ctk_part *part)
{
    ctk_arena *arena = self->arena;
    const char *directory = ctk_path_parent(arena, part->path);
    part->mode = S_IFLNK | 0777;
    part->text = ctk_read_link(arena, part->source);
    bool absolute = *part->text == '/', leaves = absolute;
    const char *inner =
        absolute ? ctk_bundle_path_in_prefix(arena, part->prefix, part->text)
                 : ctk_path_normal(arena, ctk_path_join(arena, directory, part->text), &leaves);
    if (leaves && !absolute) {
        const char *real = ctk_absolute_path(arena, part->source);
        inner = ctk_path_is_inside(real, part->prefix)
                    ? ctk_path_normal(arena, real + strlen(part->prefix), NULL)
                    : NULL;
    }
    if (!inner || ctk_equal(inner, part->path)) {
        ctk_audit_find(self->audit, CTK_FINDING_ESCAPING_LINK, part->source,
                       "install the file itself (with colcon, build without --symlink-install), or "
                       "bundle a copy made with `cp -RL`",
                       "is a symlink to %s, which is outside the directory", part->text);
        return;
    }
    if (leaves)
        part->text = ctk_path_relative(arena, directory, inner);
    /* $ORIGIN is the symlink's directory, and no one run path suits two depths. */
    const char *real = ctk_absolute_path(arena, ctk_path_join(arena, part->prefix, inner));
    if (ctk_is_file(real) && ctk_path_is_inside(real, part->prefix) &&
        ctk_path_depth(real) != ctk_path_depth(part->source) &&
        ctk_audit_binary(self->audit, real)->type == CTK_BINARY_LIBRARY) {
        part->source = real;
        part->text = NULL;
        describe_file(self, part, S_IXUSR);
    }
}

/* These are written anew. */
static bool starts_venv(const ctk_bundler *self, const char *path)
{
    CTK_SCOPED_ARENA(arena);
    return (ctk_bundle_matches(self, "interpreters", path) ||
            ctk_bundle_matches(self, "activators", path)) &&
           ctk_is_file(ctk_format(&arena, "%s/../pyvenv.cfg", ctk_path_parent(&arena, path)));
}

static bool add_entry(ctk_bundler *self, const char *prefix, mode_t prefix_mode,
                      const ctk_file *file, ctk_error *err)
{
    mode_t mode = file->status.st_mode;
    ctk_part part = {
        .path = file->path,
        .mode = S_IFDIR | 0755,
        .source = ctk_path_join(self->arena, prefix, file->path),
        .prefix = prefix,
        .why = "given",
        .reason = CTK_PART_INSTALLED,
    };
    if (!ctk_path_is_confined(file->path) ||
        !ctk_equal(file->path, ctk_as_utf8(self->arena, file->path))) {
        ctk_fail(err, CTK_USAGE, "the name of %s has a control character, or is not UTF-8",
                 part.source);
        return ctk_remedy(err, "rename it");
    }
    if (S_ISREG(mode)) {
        if (access(part.source, R_OK) != 0)
            return ctk_fail_errno(err, "cannot read %s", part.source);
        describe_file(self, &part, mode);
    } else if (S_ISLNK(mode)) {
        describe_symlink(self, &part);
    } else if (!S_ISDIR(mode)) {
        ctk_fail(err, CTK_USAGE, "%s is not a regular file, directory or symlink", part.source);
        return ctk_remedy(err, "remove it, and create it on the target");
    }
    return ctk_interrupt_check(err) && ctk_bundle_limit_mode(self, &part, prefix_mode, err) &&
           ctk_parts_add(self->arena, &self->parts, part, err);
}

static bool check_is_installed(const ctk_bundler *self, const char *prefix, const char *typed,
                               ctk_error *err)
{
    const char *tree = self->audit->tree->root;
    const char *problem = ctk_path_is_inside(tree, prefix)   ? "holds the tree"
                          : ctk_path_is_inside(prefix, tree) ? "is part of the tree"
                                                             : NULL;
    CTK_DATA_EACH (marker, self->audit->facts.data, "build_markers")
        if (exists(ctk_path_join(self->arena, prefix, marker->valuestring)))
            problem = ctk_format(self->arena, "is a build directory, since it has %s",
                                 marker->valuestring);
    if (!problem)
        return true;
    ctk_fail(err, CTK_USAGE, "%s %s", typed, problem);
    return ctk_remedy(err, "name your programs, or a directory that you installed them in, as with "
                           "`cmake --install BUILD --prefix DIR`");
}

/* The walk lists each directory before its contents, so a chain of lone directories comes first. */
static void warn_of_destdir(ctk_arena *arena, ctk_files files, const char *typed)
{
    const char *last = files.count ? files.items[files.count - 1].path : "", *inner = NULL;
    for (size_t i = 0; i < 2 && i + 1 < files.count; i++) {
        const char *path = files.items[i].path;
        if ((ctk_equal(path, "usr") || ctk_equal(path, "usr/local") || ctk_glob("opt/*", path)) &&
            ctk_path_is_inside(last, path))
            inner = path;
    }
    if (inner)
        ctk_warn(
            "%s looks like a DESTDIR, so the bundle will have %s/ in it; to avoid that, name %s",
            typed, inner, ctk_path_join(arena, typed, inner));
}

/* `mktemp -d` makes a private prefix under any umask, so its subdirectories show how open it is.
 * CMake gives some of them 755 under any umask, but never makes bin or lib private on purpose. */
static mode_t usual_mode(ctk_files files)
{
    mode_t any = 0, limit = ACCESSPERMS;
    CTK_EACH (file, files) {
        if (S_ISDIR(file->status.st_mode) && !strchr(file->path, '/'))
            any |= file->status.st_mode;
        if (ctk_equal(file->path, "bin") || ctk_equal(file->path, "lib"))
            limit &= file->status.st_mode;
    }
    return any & limit;
}

bool ctk_bundle_add_prefix(ctk_bundler *self, const char *typed, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const char *prefix = ctk_absolute_path(arena, typed);
    ctk_files files;
    if (!check_is_installed(self, prefix, typed, err) || !ctk_walk(arena, prefix, &files, err))
        return false;
    warn_of_destdir(arena, files, typed);
    CTK_PUSH(arena, self->prefixes, prefix);
    self->audit->subject = prefix;
    self->audit->subject_name = typed;
    const char *skipped = CTK_BUNDLE_FILE;
    const mode_t prefix_mode = usual_mode(files);
    bool has_file = false;
    CTK_EACH (file, files) {
        if (ctk_path_is_inside(file->path, skipped) || ctk_equal(file->path, CTK_BUNDLE_FILE) ||
            starts_venv(self, ctk_path_join(arena, prefix, file->path)))
            continue;
        if (ctk_json_matches(self->data, "skipped", ctk_path_join(arena, "/", file->path)))
            skipped = file->path;
        else if (!add_entry(self, prefix, prefix_mode, file, err))
            return false;
        has_file |= !S_ISDIR(file->status.st_mode);
    }
    if (has_file)
        return true;
    ctk_fail(err, CTK_USAGE, "%s holds no file", typed);
    return ctk_remedy(err, "name the directory that the installation wrote to");
}
