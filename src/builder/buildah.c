/* buildah's version, options and storage. */
#include "internal.h"

#include "ctk/base/process.h"
#include "ctk/base/version.h"

#include <stdlib.h>
#include <sys/xattr.h>

#define OLDEST "1.23"

bool ctk_buildah_check(ctk_build *build, ctk_error *err)
{
    const char *answer;
    build->command = CTK_ARGV(build->arena, "buildah");
    if (!ctk_need_program("buildah", "buildah", err) ||
        !ctk_buildah_ask(build, CTK_ARGV(build->arena, "--version"), &answer, err))
        return false;
    const ctk_strings words = ctk_split(build->arena, answer, " \n");
    build->version = words.count > 2 ? words.items[2] : "0";
    if (ctk_version_within(build->version, OLDEST, NULL))
        return true;
    ctk_fail(err, CTK_FAILED, "buildah %s is too old", build->version);
    return ctk_remedy(err, "install buildah " OLDEST " or later, as in Debian 12 and Ubuntu 22.04");
}

const char *ctk_buildah_option(ctk_strings arguments, const char *name, char letter)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i], *rest = ctk_after(word, name);
        /* These letters take no value, so another may follow them. */
        const char *last = *word == '-' ? word + 1 + strspn(word + 1, "qD") : "";
        const char *joined = letter && *last == letter ? last + 1 : NULL;
        if (ctk_equal(rest, "") || ctk_equal(joined, ""))
            return i + 1 < arguments.count ? arguments.items[i + 1] : NULL;
        if (rest && *rest == '=')
            return rest + 1;
        if (joined)
            return joined + (*joined == '=');
    }
    return NULL;
}

bool ctk_buildah_ask(const ctk_build *build, ctk_strings arguments, const char **answer,
                     ctk_error *err)
{
    ctk_arena *arena = build->arena;
    ctk_process question = {0};
    ctk_outcome outcome;
    ctk_strings_append(arena, &question.argv, build->command);
    ctk_strings_append(arena, &question.argv, arguments);
    if (!ctk_process_run(arena, &question, &outcome, err))
        return false;
    *answer = ctk_trim(arena, outcome.output.data);
    return !outcome.status || ctk_fail(err, CTK_FAILED, "`buildah %s` failed: %s",
                                       arguments.items[0], ctk_trim(arena, outcome.errors.data));
}

/* Does the layer replace a directory that one of the layers below it has? */
static bool hides_directory(const char *storage, const char *layer)
{
    CTK_SCOPED_ARENA(arena);
    const char *top = ctk_format(&arena, "%s/%s/diff", storage, layer);
    const ctk_strings lower =
        ctk_split(&arena, ctk_optional_text(&arena, ctk_format(&arena, "%s/../lower", top)), ":");
    ctk_files files = {0};
    ctk_walk(&arena, top, &files, &(ctk_error){0});
    CTK_EACH (file, files) {
        if (!S_ISDIR(file->status.st_mode) || lgetxattr(ctk_path_join(&arena, top, file->path),
                                                        "trusted.overlay.opaque", NULL, 0) <= 0)
            continue;
        CTK_EACH (below, lower)
            if (ctk_is_directory(ctk_format(&arena, "%s/%s/%s", storage, *below, file->path)))
                return true;
    }
    return false;
}

/* In a user namespace, overlayfs cannot use the attributes that root's own storage has. With the
 * other kind, the files of a directory that a layer replaced would be back. */
static bool adapt_root_storage(ctk_build *build, ctk_error *err)
{
    const ctk_strings layers = ctk_optional_names(build->arena, build->storage);
    CTK_EACH (layer, layers)
        if (hides_directory(build->storage, *layer)) {
            ctk_fail(err, CTK_FAILED, "a user namespace cannot read all of root's images in %s",
                     build->storage);
            return ctk_remedy(err, "build as an ordinary user, or in other storage, with "
                                   "--root DIR --storage-driver vfs");
        }
    CTK_PUSH(build->arena, build->command, "--storage-opt=overlay.mountopt=userxattr");
    return true;
}

bool ctk_buildah_open(ctk_build *build, ctk_error *err)
{
    ctk_arena *arena = build->arena;
    const ctk_strings names =
        CTK_ARGV(arena, "--root", "--runroot", "--storage-driver", "--storage-opt");
    CTK_EACH (name, names) {
        const char *value = ctk_buildah_option(build->options->arguments, *name, 0);
        if (value)
            CTK_PUSH(arena, build->command, ctk_format(arena, "%s=%s", *name, value));
    }
    const ctk_strings question =
        CTK_ARGV(arena, "info", "--format", "{{.store.GraphRoot}}/{{.store.GraphDriverName}}");
    if (!ctk_buildah_ask(build, question, &build->storage, err))
        return false;
    return getenv("_CONTAINERS_USERNS_CONFIGURED") || !ctk_ends_with(build->storage, "/overlay") ||
           adapt_root_storage(build, err);
}
