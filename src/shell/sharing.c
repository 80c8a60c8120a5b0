/* The directories of this machine that the shell shares. What is written anywhere else does not
 * reach this machine, so a directory must be there under every name that the user has for it. */
#include "internal.h"

#include <stdlib.h>

bool ctk_entry_would_hide(const ctk_entry *entry, const char *path)
{
    const char *own = ctk_follow_in(entry->arena, entry->locked_root, path);
    return ctk_path_is_inside(CTK_SHELL_RUN, path) ||
           (own && ctk_optional_names(entry->arena, own).count);
}

bool ctk_entry_is_shared(const ctk_entry *entry, const char *path)
{
    CTK_EACH (bind, entry->binds)
        if (ctk_path_is_inside(path, bind->destination))
            return true;
    return false;
}

/* Below a shared directory, the path is in the shell already, and may be a symlink there. */
static void share(ctk_entry *entry, const char *source, const char *destination)
{
    if (ctk_entry_is_shared(entry, destination) && !ctk_equal(source, destination))
        return;
    CTK_PUSH(entry->arena, entry->binds, {source, destination, true});
    entry->home_is_shared |= ctk_path_is_inside(entry->home, destination);
}

void ctk_entry_lend(ctk_entry *entry, const char *path)
{
    if (!ctk_entry_is_shared(entry, path) && access(path, R_OK) == 0 &&
        !ctk_equal(path, CTK_CERTIFICATES) && !ctk_entry_would_hide(entry, path))
        CTK_PUSH(entry->arena, entry->binds, {path, path, false});
}

void ctk_entry_lend_paths(ctk_entry *entry, const char *value)
{
    ctk_strings words = ctk_split(entry->arena, value, " ");
    ctk_strings_add_once(entry->arena, &words, value);
    CTK_EACH (word, words) {
        const char *path = *word + (ctk_starts_with(*word, "file://") ? strlen("file://") : 0);
        if (ctk_starts_with(path, "~/"))
            path = ctk_format(entry->arena, "%s%s", entry->home, path + 1);
        if (*path == '/')
            ctk_entry_lend(
                entry, ctk_format(entry->arena, "/%s", ctk_path_normal(entry->arena, path, NULL)));
    }
}

static const char *seen_from(ctk_arena *arena, const char *directory, const char *path)
{
    return *path == '/' ? path : ctk_path_join(arena, directory, path);
}

static bool is_of_project(const ctk_entry *entry, const char *directory)
{
    struct stat status;
    /* A stray Makefile does not make /tmp a project. */
    if (stat(directory, &status) != 0 || status.st_mode & S_ISVTX)
        return false;
    const ctk_strings names = ctk_shell_list(entry->arena, "project_files");
    CTK_EACH (name, names)
        if (access(ctk_path_join(entry->arena, directory, *name), F_OK) == 0)
            return !ctk_entry_would_hide(entry, directory);
    return false;
}

/* A build in PROJECT/build or in a submodule needs `..`, so the outermost project comes along. */
static const char *project_of(const ctk_entry *entry)
{
    const char *project = entry->directory;
    for (const char *at = project; strlen(at) > 1 && !ctk_path_is_inside(entry->home, at);
         at = ctk_path_parent(entry->arena, at))
        if (is_of_project(entry, at))
            project = at;
    return project;
}

/* The directory that git's file DIRECTORY/NAME names after PREFIX, or NULL. */
static const char *follow_git_file(ctk_arena *arena, const char *directory, const char *name,
                                   const char *prefix)
{
    const char *file = ctk_path_join(arena, directory, name);
    const char *named = ctk_after(ctk_optional_text(arena, file), prefix);
    if (!named || !*named)
        return NULL;
    const char *path = seen_from(arena, directory, ctk_trim(arena, named));
    return ctk_is_file(ctk_path_join(arena, path, "HEAD")) ? ctk_absolute_path(arena, path) : NULL;
}

/* A linked work tree has its history elsewhere, and builds ask git for their version. */
static void share_git_directories(ctk_entry *entry, const char *project)
{
    for (const char *at = entry->directory; ctk_path_is_inside(at, project);
         at = ctk_path_parent(entry->arena, at)) {
        const char *own = follow_git_file(entry->arena, at, ".git", "gitdir:");
        const char *common = own ? follow_git_file(entry->arena, own, "commondir", "") : NULL;
        const char *history = common ? common : own;
        if (history && !ctk_entry_is_shared(entry, history) &&
            !ctk_entry_would_hide(entry, history))
            share(entry, history, history);
    }
}

/* PATH may reach the shared directory REAL through symlinks that the shell does not have. */
static void share_other_name(ctk_entry *entry, const char *real, const char *path)
{
    const char *name = ctk_format(entry->arena, "/%s", ctk_path_normal(entry->arena, path, NULL));
    if (!ctk_equal(name, real) && ctk_equal(ctk_absolute_path(entry->arena, name), real) &&
        !ctk_entry_would_hide(entry, name))
        share(entry, real, name);
}

/* The user's own shell expands DESTDIR=$PWD/stage with the symlinks in it. */
static void share_logical_directory(ctk_entry *entry, const char *project)
{
    const char *logical = getenv("PWD");
    if (!logical || *logical != '/' || ctk_equal(logical, entry->directory))
        return;
    for (const char *at = logical; strlen(at) > 1; at = ctk_path_parent(entry->arena, at))
        share_other_name(entry, project, at);
    share_other_name(entry, entry->directory, logical);
}

static bool find_current_directory(ctk_entry *entry, ctk_error *err)
{
    char *directory = getcwd(NULL, 0);
    if (!directory) {
        ctk_fail_errno(err, "cannot find the current directory");
        return ctk_remedy(err, "change to your project's directory");
    }
    ctk_arena_defer(entry->arena, free, directory);
    entry->directory = directory;
    if (!ctk_entry_would_hide(entry, directory))
        return true;
    ctk_fail(err, CTK_USAGE, "the current directory, %s, would hide the board's own", directory);
    return ctk_remedy(err, "change to your project's directory");
}

static bool share_asked_directory(ctk_entry *entry, const char *typed, ctk_error *err)
{
    const char *real = ctk_absolute_path(entry->arena, typed);
    if (!*typed || access(real, F_OK) != 0) {
        ctk_fail(err, CTK_USAGE, "--bind: there is no directory '%s'", typed);
        return ctk_remedy(err, "check the path, or make the directory first; it is shared at the "
                               "same path");
    }
    const char *hidden = ctk_entry_would_hide(entry, real)                     ? real
                         : *typed == '/' && ctk_entry_would_hide(entry, typed) ? typed
                                                                               : NULL;
    if (hidden) {
        ctk_fail(err, CTK_USAGE, "--bind %s would hide the board's own %s", typed, hidden);
        return ctk_remedy(err, "name a directory below it that the board does not have");
    }
    share(entry, real, real);
    return true;
}

bool ctk_entry_share_directories(ctk_entry *entry, ctk_error *err)
{
    if (!find_current_directory(entry, err))
        return false;
    const char *project = project_of(entry);
    entry->project = project;
    share(entry, project, project);
    CTK_EACH (typed, entry->options->binds)
        if (!share_asked_directory(entry, *typed, err))
            return false;
    if (entry->options->setup) {
        if (!ctk_entry_is_shared(entry, entry->options->project) &&
            !share_asked_directory(entry, entry->options->project, err))
            return false;
        ctk_entry_lend(entry, entry->options->setup);
    }
    share_git_directories(entry, project);
    share_logical_directory(entry, project);
    CTK_EACH (typed, entry->options->binds)
        share_other_name(entry, ctk_absolute_path(entry->arena, *typed),
                         seen_from(entry->arena, entry->directory, *typed));
    return true;
}

bool ctk_is_temporary(const char *path)
{
    return ctk_equal(path, "/tmp") || ctk_equal(path, "/var/tmp");
}

/* A mount directly in the shell's home would have a `..` that takes writes, so a symlink leads to
 * the project's own path instead. It stays, so the name takes no writes in other entries either.
 * Other directories are mounted, since `rm -r`, find and tar do not follow a symlink.
 * Is there one on the way to BIND, whose PATH is relative to the home? */
static bool link_from_shell_home(const ctk_entry *entry, const ctk_bind *bind, const char *path)
{
    ctk_arena *arena = entry->arena;
    const char *name = ctk_copy_n(arena, path, strcspn(path, "/"));
    const char *link = ctk_layer_path(entry, ctk_path_join(arena, "home", name));
    const char *target = ctk_format(arena, CTK_TO_USERS_HOME "%s", name);
    if (ctk_equal(bind->source, entry->project) && ctk_equal(name, path) && *name != '.') {
        /* An earlier entry's mount point. */
        rmdir(link);
        if (symlink(target, link) == 0)
            return true;
    }
    return ctk_equal(ctk_read_link(arena, link), target);
}

void ctk_entry_complete_binds(ctk_entry *entry)
{
    ctk_arena *arena = entry->arena;
    /* These cannot be read-only, so beside a project they are this machine's. */
    for (size_t i = 0, count = entry->binds.count; i < count; i++) {
        const char *parent = ctk_path_parent(arena, entry->binds.items[i].destination);
        if (ctk_equal(entry->binds.items[i].source, entry->project) && ctk_is_temporary(parent))
            CTK_PUSH(arena, entry->binds, {parent, parent, true});
    }
    for (size_t i = 0, count = entry->binds.count; !entry->home_is_shared && i < count; i++) {
        ctk_bind bind = entry->binds.items[i];
        const char *path = ctk_after(ctk_after(bind.destination, entry->home), "/");
        if (!path || (entry->layer && link_from_shell_home(entry, &bind, path)))
            continue;
        bind.destination = ctk_path_join(arena, CTK_SHELL_HOME, path);
        CTK_PUSH(arena, entry->binds, bind);
    }
}
