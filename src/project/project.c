/* Finding and reading the project file. */
#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/net/location.h"
#include "ctk/tree/tree.h"
#include "steps.h"

#include <stdlib.h>
#include <sys/file.h>

enum {
    RETRY_MS = 50
};

/* Anyone can put a file in /tmp, and a project's tree holds programs that the commands start. */
static bool is_planted(const char *directory, const struct stat *file)
{
    struct stat status;
    return stat(directory, &status) == 0 && (status.st_mode & S_ISVTX) &&
           file->st_uid != getuid() && file->st_uid != status.st_uid;
}

const char *ctk_project_find(ctk_arena *arena)
{
    for (const char *directory = ctk_absolute_path(arena, "."); *directory == '/';
         directory = ctk_path_parent(arena, directory)) {
        struct stat status;
        if (lstat(ctk_path_join(arena, directory, CTK_PROJECT_FILE), &status) == 0 &&
            !is_planted(directory, &status))
            return directory;
        if (!directory[1])
            break;
    }
    return NULL;
}

static const char *relative(ctk_arena *arena, const char *directory, const char *path)
{
    return ctk_path_relative(arena, ctk_path_normal(arena, directory, NULL),
                             ctk_path_normal(arena, path, NULL));
}

static const char *from_here(ctk_arena *arena, const char *directory, const char *name)
{
    return relative(arena, ctk_absolute_path(arena, "."), ctk_path_join(arena, directory, name));
}

const char *ctk_project_path(ctk_arena *arena, const char *directory, const char *typed)
{
    if (strstr(typed, "://"))
        return typed;
    const char *path =
        *typed == '/' ? typed : ctk_path_join(arena, ctk_absolute_path(arena, "."), typed);
    if (*typed == '/' && !ctk_path_is_inside(path, directory))
        return typed;
    path = relative(arena, directory, path);
    return strchr(path, '/') ? path : ctk_format(arena, "./%s", path);
}

bool ctk_project_public_value(ctk_arena *arena, const char *typed, const char **value,
                              ctk_error *err)
{
    ctk_location location;
    *value = typed;
    if (!ctk_location_parse(arena, typed, &location, err))
        return false;
    if (!location.remote)
        return true;
    /* It may end a login that has a slash in it. */
    if (strchr(location.base, '@')) {
        ctk_fail(err, CTK_USAGE, "a URL for %s has an @ after its first slash", CTK_PROJECT_FILE);
        return ctk_remedy(err, "put a login in ~/.netrc, and write any other @ as %%40");
    }
    *value = location.base;
    if (location.login)
        ctk_note("the login for %s is not saved in %s; put it in ~/.netrc", *value,
                 CTK_PROJECT_FILE);
    if (location.query)
        ctk_note("the query string of %s is not saved in %s; if the server needs it, put it in the "
                 "URL of a mirror, in CTK_SYSROOT_MIRROR",
                 *value, CTK_PROJECT_FILE);
    return true;
}

/* The default board's has no suffix, so that it stays where it is when a second board is added. */
static const char *tree_of(ctk_arena *arena, const ctk_project *project,
                           const ctk_project_board *board)
{
    const char *tree = getenv("CTK_SYSROOT_PROJECT_TREE");
    if (!tree || !*tree)
        tree = ctk_format(arena, "ctk-%s", board->profile.kind);
    if (board != project->boards.items)
        tree = ctk_format(arena, "%.*s-%s", (int)strlen(tree) - ctk_ends_with(tree, "/"), tree,
                          board->name);
    return *tree == '/' ? tree : from_here(arena, project->directory, tree);
}

bool ctk_project_parse(ctk_arena *arena, const char *directory, ctk_bytes text,
                       ctk_project *project, ctk_error *err)
{
    cJSON *document;
    *project = (ctk_project){
        .directory = directory,
        .file = from_here(arena, directory, CTK_PROJECT_FILE),
        .lock_file = from_here(arena, directory, CTK_LOCK_FILE),
        .text = text,
    };
    if (!ctk_profile_parse(arena, text, project->file, &document, err))
        return false;
    project->document = document;
    if (!ctk_project_load_boards(arena, project, err))
        return false;
    CTK_EACH (board, project->boards)
        board->tree = tree_of(arena, project, board);
    return true;
}

const char *ctk_project_of_tree(ctk_arena *arena, const char *root)
{
    const char *directory = ctk_path_parent(arena, root);
    return ctk_is_file(ctk_path_join(arena, directory, CTK_PROJECT_FILE)) ? directory
                                                                          : ctk_project_find(arena);
}

bool ctk_project_open(ctk_arena *arena, const char *directory, ctk_project *project, ctk_error *err)
{
    ctk_bytes text;
    if (ctk_read_user_text(arena, from_here(arena, directory, CTK_PROJECT_FILE),
                           CTK_MAX_PROFILE_SIZE, &text, err))
        return ctk_project_parse(arena, directory, text, project, err);
    err->status = CTK_USAGE;
    return false;
}

static void release(void *fd)
{
    ctk_close(fd);
}

/* The directory is what is locked, since its files are replaced by renaming. A file system with no
 * locks goes without. */
bool ctk_project_acquire(ctk_arena *arena, const char *directory, ctk_error *err)
{
    int *fd = CTK_NEW(arena, int);
    *fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    ctk_arena_defer(arena, release, fd);
    for (bool said = false; flock(*fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         said = true) {
        if (!said)
            ctk_note("waiting for another ctk-sysroot that is updating the project %s", directory);
        if (!ctk_pause(RETRY_MS, NULL, err))
            return false;
    }
    return true;
}
