/* Installed files that name the directory that they were installed in. */
#include "bundler.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <stdlib.h>

enum {
    MAX_FILE_SIZE = 64 << 20,
    MAX_BINARY_SIZE = 1 << 30
};

#define PATH_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-/"

/* A path by which files may know their prefix. The board may have files of its own at a guess. */
typedef struct {
    const char *path;
    bool is_guess;      /* it is not where the files are, but what the build was configured with */
    bool compiled_only; /* nothing shows that it was, so only the user's own binaries count */
} spelling;

typedef struct {
    const ctk_part *part;
    spelling prefix;
    const char *sysroot; /* or NULL */
    ctk_bytes content;
    bool is_code; /* a script or a build file, in which a path is surely meant as one */
} installed_file;

/* It starts a path, alone or after an option such as -L or a default such as ${X:-. */
static bool starts_path(const char *start, const char *at)
{
    return at == start || !at[-1] || !strchr(PATH_CHARACTERS "})", at[-1]) ||
           (at - start >= 2 && (at[-2] == '-' || at[-2] == ':') && strchr("IL-", at[-1])) ||
           (at - start >= 7 && ctk_starts_with(at - 7, "file://"));
}

/* A prefix such as /app is also a common word, so what follows it must be a file in it. */
static bool names_prefix(const installed_file *file, const char *at)
{
    CTK_SCOPED_ARENA(arena);
    const char *prefix = file->part->prefix, *rest = at + strlen(file->prefix.path);
    size_t size = strspn(rest, PATH_CHARACTERS);
    if (!starts_path(file->content.data, at) || (size && *rest != '/'))
        return false;
    /* /usr/local/share/ alone is the system's, as in a search path. */
    if (file->prefix.is_guess)
        return size > 2 && memchr(rest + 1, '/', size - 2) &&
               access(ctk_format(&arena, "%s%.*s", prefix, (int)size, rest), F_OK) == 0 &&
               !(file->sysroot && access(ctk_format(&arena, "%s%s%.*s", file->sysroot,
                                                    file->prefix.path, (int)size, rest),
                                         F_OK) == 0);
    if (size <= 1)
        return file->is_code;
    const char *top = ctk_copy_n(&arena, rest, strcspn(rest + 1, "/") + 1);
    top = ctk_copy_n(&arena, top, strspn(top, PATH_CHARACTERS));
    return access(ctk_format(&arena, "%s%s", prefix, top), F_OK) == 0;
}

static const char *next_mention(const installed_file *file, const char *from)
{
    const char *prefix = file->prefix.path, *end = file->content.data + file->content.size;
    for (; (from = memmem(from, (size_t)(end - from), prefix, strlen(prefix))); from++)
        if (names_prefix(file, from))
            return from;
    return NULL;
}

/* A run path is replaced, and headers are named only by debug information and assertions. */
static bool binary_names_prefix(const installed_file *file)
{
    const ctk_binary *binary = file->part->binary;
    for (const char *at = file->content.data; (at = next_mention(file, at)); at++)
        if (!strstr(at, "/include") &&
            !(binary && binary->run_path && strstr(binary->run_path, at)))
            return true;
    return false;
}

/* NULL where the file has no way to say where it is. */
static const char *new_prefix(const ctk_bundler *self, const ctk_part *part)
{
    ctk_arena *arena = self->arena;
    const char *own_directory = ctk_ends_with(part->path, ".pc")      ? "${pcfiledir}"
                                : ctk_ends_with(part->path, ".cmake") ? "${CMAKE_CURRENT_LIST_DIR}"
                                                                      : NULL;
    if (self->bundle->location || !own_directory)
        return self->bundle->location;
    return ctk_path_join(arena, own_directory,
                         ctk_path_relative(arena, ctk_path_parent(arena, part->path), ""));
}

static const char *rewrite(ctk_arena *arena, const installed_file *file, const char *replacement)
{
    ctk_buffer text = {.arena = arena};
    const char *done = file->content.data;
    for (const char *at; (at = next_mention(file, done)); done = at + strlen(file->prefix.path)) {
        ctk_buffer_add(&text, done, (size_t)(at - done));
        ctk_buffer_text(&text, replacement);
    }
    ctk_buffer_text(&text, done);
    return ctk_buffer_string(&text);
}

/* Returns whether the file still names its prefix. */
static bool relocate(const ctk_bundler *self, ctk_part *part, spelling prefix)
{
    CTK_SCOPED_ARENA(arena);
    installed_file file = {.part = part, .prefix = prefix, .sysroot = self->audit->sysroot};
    const size_t limit = part->binary ? MAX_BINARY_SIZE : MAX_FILE_SIZE;
    struct stat status;
    ctk_error left_to_the_copy;
    if (part->text)
        file.content = ctk_bytes_of(part->text);
    else if (stat(part->source, &status) != 0 || (size_t)status.st_size > limit ||
             !ctk_read_file(&arena, part->source, limit, &file.content, &left_to_the_copy))
        return false;
    if (strlen(file.content.data) != file.content.size)
        return binary_names_prefix(&file);
    file.is_code = ctk_starts_with(file.content.data, "#!") ||
                   ctk_json_matches(self->data, "code_files", part->path);
    if (!next_mention(&file, file.content.data))
        return false;
    const char *replacement = prefix.is_guess ? NULL : new_prefix(self, part);
    if (replacement)
        part->text = rewrite(self->arena, &file, replacement);
    return !replacement;
}

static bool may_name(const ctk_bundler *self, const ctk_part *part, spelling as)
{
    if (!as.compiled_only)
        return S_ISREG(part->mode);
    return part->binary && !ctk_bundle_is_module(self, part) &&
           !ctk_bundle_holder(self->python.venvs, part->path);
}

/* A directory that is for /opt/NAME, or was installed in /usr/local itself, can be copied there. A
 * workspace's setup scripts name their prefix only for shells that cannot tell where a script is.
 */
static bool stops_bundle(const ctk_bundler *self, const char *path, spelling as)
{
    if (ctk_json_matches(self->data, "build_only", path))
        return false;
    const bool has_home =
        ctk_starts_with(as.path, "/opt/") || (!as.is_guess && ctk_equal(as.path, "/usr/local"));
    return self->bundle->location ||
           !(has_home || ctk_json_matches(self->data, "setup_scripts", path));
}

static bool relocate_all(const ctk_bundler *self, const char *prefix, spelling as, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const char *location = self->bundle->location;
    const ctk_part *first = NULL, *fault = NULL;
    bool only_builds = true;
    size_t count = 0;
    if (!as.path || ctk_equal(as.path, location))
        return true;
    CTK_EACH (each, self->parts.list) {
        ctk_part *part = *each;
        if (!ctk_interrupt_check(err))
            return false;
        if (!ctk_equal(part->prefix, prefix) || part->maker != CTK_PART_USER ||
            !may_name(self, part, as) || !relocate(self, part, as))
            continue;
        const char *path = ctk_path_join(arena, "/", part->path);
        if (ctk_json_matches(self->data, "documents", path))
            continue;
        if (!count++)
            first = part;
        if (!fault && stops_bundle(self, path, as))
            fault = part;
        only_builds &= ctk_json_matches(self->data, "build_only", path);
    }
    const char *verb = count > 1 ? ctk_format(arena, "and %zu more name", count - 1) : "names";
    const char *wanted = location ? location : "/opt/NAME";
    if (fault)
        ctk_audit_find(
            self->audit, CTK_FINDING_BUILD_MACHINE_PATH, fault->source,
            ctk_format(arena,
                       "configure the build with the prefix %s, install it with "
                       "DESTDIR=stage, and bundle stage%s; if the path is never used, or "
                       "will be there, give --allow build-machine-path",
                       wanted, wanted),
            "%s the directory %s, but the files will be in %s", verb, as.path,
            location ? location : "another");
    else if (first)
        ctk_warn("%s %s the directory %s, so %s only there; make such paths relative "
                 "to the file, or configure the build for the directory that it will run from",
                 first->path, verb, as.path,
                 only_builds ? "builds can use the bundle" : "the bundle works");
    return true;
}

/* The path as the user's shell gave it to the build, if that goes through a symlink. */
static const char *through_symlink(ctk_arena *arena, const char *typed, const char *prefix)
{
    const char *here = getenv("PWD");
    const char *path = *typed == '/' || !here ? typed : ctk_path_join(arena, here, typed);
    path = ctk_format(arena, "/%s", ctk_path_normal(arena, path, NULL));
    return !ctk_equal(path, prefix) && ctk_equal(ctk_absolute_path(arena, path), prefix) ? path
                                                                                         : NULL;
}

/* A prefix such as stage/usr/local shows what it was configured as. Any other may have been
 * configured with the default, as after `cmake --install --prefix`. */
static spelling configured_as(ctk_arena *arena, const char *prefix)
{
    const ctk_strings usual =
        CTK_ARGV(arena, "/usr", "/usr/local", ctk_path_join(arena, "/opt", ctk_path_name(prefix)));
    CTK_EACH (tail, usual)
        if (ctk_ends_with(prefix, *tail))
            return (spelling){ctk_equal(prefix, *tail) ? NULL : *tail, true, false};
    return (spelling){"/usr/local", true, true};
}

bool ctk_bundle_relocate(ctk_bundler *self, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    CTK_EACH (typed, self->request->files) {
        const char *prefix = ctk_absolute_path(arena, *typed);
        const spelling spellings[] = {configured_as(arena, prefix),
                                      {.path = through_symlink(arena, *typed, prefix)},
                                      {.path = prefix}};
        for (size_t i = 0; ctk_is_directory(prefix) && i < CTK_COUNT(spellings); i++)
            if (!relocate_all(self, prefix, spellings[i], err))
                return false;
    }
    return true;
}
