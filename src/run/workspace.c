/* Listing the files that the user named for a board. */
#include "ctk/base/interrupt.h"
#include "internal.h"

typedef struct {
    ctk_arena *arena;
    const ctk_tree *tree;
    ctk_remote *board;
    ctk_map seen;
} reader;

ctk_binary ctk_binary_at(ctk_arena *arena, const char *path)
{
    ctk_binary binary;
    ctk_error unreadable;
    ctk_binary_read(arena, path, 0, &binary, &unreadable);
    return binary;
}

bool ctk_is_target_binary(const ctk_tree *tree, const char *path)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_binary binary = ctk_binary_at(&arena, path);
    return ctk_binary_is_linked(&binary) && ctk_equal(binary.machine, tree->target->arch);
}

bool ctk_is_shared(const ctk_remote *board, const char *absolute_path)
{
    CTK_EACH (root, board->roots)
        if (ctk_path_is_inside(absolute_path, *root))
            return true;
    return false;
}

const char *ctk_mirrored(const ctk_remote *board, const char *absolute_path)
{
    return ctk_format(board->arena, CTK_MIRROR "%s", absolute_path);
}

static const char *way_to(const reader *r, const char *link, const char *path)
{
    const char *way = ctk_path_relative(r->arena, ctk_path_parent(r->arena, link) + 1, path + 1);
    return *way ? way : ".";
}

static void add_link(reader *r, const char *link, const char *path)
{
    ctk_map_add(r->arena, &r->seen, link);
    CTK_PUSH(r->arena, r->board->files,
             {ctk_mirrored(r->board, link), CTK_PUT_SYMLINK, .source = way_to(r, link, path)});
}

/* A path through a symlink must work as it was typed, too. */
static void add_spelling(reader *r, const char *typed)
{
    const char *path = ctk_absolute_path(r->arena, typed);
    if (!ctk_is_shared(r->board, typed)) {
        CTK_PUSH(r->arena, r->board->roots, typed);
        add_link(r, typed, path);
        return;
    }
    /* The walk left out the hidden symlinks on the way. */
    for (const char *at = typed; at[1]; at = ctk_path_parent(r->arena, at)) {
        const char *link =
            ctk_path_join(r->arena, ctk_absolute_path(r->arena, ctk_path_parent(r->arena, at)),
                          ctk_path_name(at));
        if (ctk_read_link(r->arena, link) && ctk_is_shared(r->board, link) &&
            !ctk_map_get(&r->seen, link) && !ctk_strings_have(r->board->roots, link))
            add_link(r, link, ctk_absolute_path(r->arena, link));
    }
}

static bool fail_unsendable(const char *path, const char *reason, ctk_error *err)
{
    ctk_fail(err, CTK_FAILED, "cannot send %s to the board: %s", path, reason);
    return ctk_remedy(err, "move it away, or name other directories with --share or "
                           "CTK_SYSROOT_SSH_SHARE");
}

static bool describe(reader *r, ctk_board_file *file, ctk_error *err)
{
    const char *path = file->origin;
    const mode_t mode = file->status.st_mode;
    if (S_ISLNK(mode)) {
        const char *target = ctk_absolute_path(r->arena, path);
        const char *text = ctk_read_link(r->arena, path);
        file->kind = CTK_PUT_SYMLINK;
        file->source = ctk_is_shared(r->board, target) || !text ? way_to(r, path, target) : text;
    } else if (S_ISFIFO(mode)) {
        file->kind = CTK_PUT_FIFO;
    } else if (!S_ISREG(mode) && !S_ISDIR(mode)) {
        return fail_unsendable(path, "it is a socket or a device", err);
    } else if (access(path, S_ISDIR(mode) ? R_OK | X_OK : R_OK) != 0 && errno != ENOENT) {
        return fail_unsendable(path, "it is not readable", err);
    } else if (S_ISREG(mode)) {
        file->kind = CTK_PUT_FILE;
        if (((mode & S_IXUSR) || ctk_glob("*.so*", ctk_path_name(path))) &&
            ctk_is_target_binary(r->tree, path))
            CTK_PUSH(r->arena, r->board->binaries, path);
    }
    return true;
}

/* A file may vanish at any moment, as when another test removes it. */
static bool walk(reader *r, const char *path, ctk_error *err)
{
    ctk_board_file file = {ctk_mirrored(r->board, path), .source = path, .origin = path,
                           .shared = true};
    ctk_strings names = {0};
    const bool is_root = ctk_strings_have(r->board->roots, path);
    if (ctk_map_get(&r->seen, path) || (!is_root && *ctk_path_name(path) == '.'))
        return true;
    if (lstat(path, &file.status) != 0)
        return errno == ENOENT || ctk_fail_errno(err, "cannot read %s", path);
    const bool is_directory = S_ISDIR(file.status.st_mode);
    if (!is_root && is_directory && ctk_is_tree(path)) {
        CTK_PUSH(r->arena, r->board->trees, path);
        return true;
    }
    /* The name alone could be that of a data file. */
    if (!is_root && S_ISREG(file.status.st_mode) && ctk_ends_with(path, ".o") &&
        ctk_binary_at(r->arena, path).type == CTK_BINARY_OBJECT)
        return true;
    if (!ctk_interrupt_check(err) || !describe(r, &file, err))
        return false;
    ctk_map_add(r->arena, &r->seen, path);
    CTK_PUSH(r->arena, r->board->files, file);
    if (is_directory && !ctk_list_directory(r->arena, path, &names, err))
        return err->number == ENOENT;
    CTK_EACH (name, names)
        if (!walk(r, ctk_path_join(r->arena, path, *name), err))
            return false;
    return true;
}

bool ctk_workspace_read(ctk_remote *board, const ctk_tree *tree, ctk_error *err)
{
    ctk_arena *arena = board->arena;
    reader r = {arena, tree, .board = board};
    const char *here = ctk_absolute_path(arena, ".");
    ctk_strings paths = CTK_ARGV(arena, board->request.argv.items[0]);
    ctk_strings_append(arena, &paths, board->request.shared);
    board->work = ctk_path_normal(arena, ctk_mirrored(board, here), NULL);
    ctk_strings spellings = {0};
    CTK_EACH (typed, paths) {
        const char *path = ctk_absolute_path(arena, *typed);
        if (!**typed || !(ctk_is_directory(path) || ctk_is_file(path)) || !path[1])
            return ctk_fail(err, CTK_USAGE, "--share: '%s' is not a file or directory below /",
                            *typed);
        ctk_strings_add_once(arena, &board->roots, path);
        const char *whole = **typed == '/' ? *typed : ctk_path_join(arena, here, *typed);
        whole = ctk_format(arena, "/%s", ctk_path_normal(arena, whole, NULL));
        if (ctk_equal(ctk_absolute_path(arena, whole), path))
            CTK_PUSH(arena, spellings, whole);
    }
    /* Each root is walked, even one inside another, since it may be hidden. */
    CTK_EACH (root, board->roots)
        if (!walk(&r, *root, err))
            return false;
    CTK_EACH (file, board->files)
        if (file->kind == CTK_PUT_SYMLINK && access(file->origin, F_OK) == 0 &&
            !ctk_map_get(&r.seen, ctk_absolute_path(arena, file->origin)))
            CTK_PUSH(arena, board->leaving, file->path);
    ctk_strings_sort(&spellings);
    CTK_EACH (typed, spellings)
        add_spelling(&r, *typed);
    return true;
}
