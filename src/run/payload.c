/* What the directory on a board holds: jobs/ with the scripts, bundle/, and either work/, where the
 * jobs run, or the mirror of what is shared. */
#include "ctk/base/embedded.h"
#include "ctk/bundle/bundle.h"
#include "internal.h"

typedef struct {
    ctk_arena *arena;
    ctk_remote *board;
    ctk_strings library_directories; /* the bundle's, for the programs that run from elsewhere */
    ctk_map copied;                  /* by name on the board: the path here */
    ctk_strings extras; /* the shared binaries that are in the bundle only for their libraries */
} packer;

static void add_text(const packer *p, const char *name, const char *text)
{
    CTK_PUSH(p->arena, p->board->files, {.path = name, .kind = CTK_PUT_TEXT, .source = text});
}

static bool add_entry(packer *p, const char *name, const char *path, const struct stat *status,
                      ctk_error *err)
{
    ctk_board_file file = {.path = name, .source = path, .origin = path, .status = *status};
    const char *other = ctk_map_get(&p->copied, name);
    if (other && !ctk_equal(other, path) &&
        !(S_ISDIR(status->st_mode) && ctk_is_directory(other))) {
        ctk_fail(err, CTK_USAGE, "--copy would give %s and %s the same name", other, path);
        return ctk_remedy(err, "copy their directories instead");
    }
    ctk_map_put(p->arena, &p->copied, name, ctk_copy(p->arena, path));
    if (S_ISLNK(status->st_mode)) {
        file.kind = CTK_PUT_SYMLINK;
        file.source = ctk_read_link(p->arena, path);
    } else if (S_ISREG(status->st_mode)) {
        file.kind = CTK_PUT_FILE;
    } else if (!S_ISDIR(status->st_mode)) {
        return ctk_fail(err, CTK_USAGE,
                        "cannot copy %s: it is not a regular file, directory or symlink", path);
    }
    CTK_PUSH(p->arena, p->board->files, file);
    return true;
}

/* A file, or a directory with all that is in it and is not hidden. */
static bool add_path(packer *p, const char *name, const char *typed, ctk_error *err)
{
    const char *path = ctk_absolute_path(p->arena, typed);
    struct stat status;
    ctk_files below = {0};
    if (stat(path, &status) != 0)
        return ctk_fail_errno(err, "cannot read %s", typed);
    if (!add_entry(p, name, path, &status, err) ||
        (S_ISDIR(status.st_mode) && !ctk_walk(p->arena, path, &below, err)))
        return false;
    CTK_EACH (file, below)
        if (*file->path != '.' && !strstr(file->path, "/.") &&
            !add_entry(p, ctk_path_join(p->arena, name, file->path),
                       ctk_path_join(p->arena, path, file->path), &file->status, err))
            return false;
    return true;
}

/* A path below the current directory keeps its relative path, so that an argument can name it as it
 * is. */
const char *ctk_copy_name(ctk_arena *arena, const char *path)
{
    bool leaves = false;
    const char *normal = ctk_path_normal(arena, path, &leaves);
    return leaves || path[0] == '/' ? ctk_path_name(normal) : normal;
}

/* A bundle holds one file of each name. */
static bool add_binary(const packer *p, const char *path, ctk_strings *binaries)
{
    CTK_EACH (other, *binaries)
        if (ctk_equal(ctk_path_name(*other), ctk_path_name(path)))
            return false;
    CTK_PUSH(p->arena, *binaries, path);
    return true;
}

/* A test can start or load any shared binary, so the libraries of all go along. Bundling is slow,
 * so one is added only if nothing links to it and it needs a library that the others do not. */
static void add_shared_binaries(packer *p, ctk_strings *binaries)
{
    ctk_strings linked_to = {0};
    ctk_strings covered = {0};
    CTK_EACH (path, *binaries)
        ctk_strings_add_each_once(p->arena, &covered, ctk_binary_at(p->arena, *path).needed);
    CTK_EACH (path, p->board->binaries)
        ctk_strings_add_each_once(p->arena, &linked_to, ctk_binary_at(p->arena, *path).needed);
    CTK_EACH (path, p->board->binaries) {
        const ctk_binary binary = ctk_binary_at(p->arena, *path);
        const char *name = binary.soname ? binary.soname : ctk_path_name(*path);
        bool needs_more = false;
        CTK_EACH (library, binary.needed)
            needs_more |= !ctk_strings_have(covered, *library);
        if (!needs_more || ctk_strings_have(linked_to, name) || !add_binary(p, *path, binaries))
            continue;
        ctk_strings_add_each_once(p->arena, &covered, binary.needed);
        CTK_PUSH(p->arena, p->extras, ctk_path_name(*path));
    }
}

/* Adds the scripts, and lists the programs whose libraries must go along. A script can start any
 * that it is sent with. */
static bool add_programs(packer *p, const ctk_tree *tree, ctk_board_jobs jobs,
                         ctk_strings *binaries, ctk_error *err)
{
    bool has_script = false;
    CTK_EACH (job, jobs) {
        const char *program = job->items[0];
        const char *name = ctk_path_join(p->arena, "scripts", ctk_path_name(program));
        const bool is_script = ctk_binary_at(p->arena, program).type == CTK_BINARY_NONE;
        has_script |= is_script;
        if (!is_script)
            ctk_strings_add_once(p->arena, binaries, program);
        else if (!p->board->roots.count && !add_path(p, name, program, err))
            return false;
    }
    add_shared_binaries(p, binaries);
    CTK_EACH (file, p->board->files)
        if (has_script && file->kind == CTK_PUT_FILE && !file->shared &&
            (file->status.st_mode & S_IXUSR) && ctk_is_target_binary(tree, file->source))
            add_binary(p, file->source, binaries);
    return true;
}

/* A shared library is loaded from its own place, so that opening it by its path finds it loaded.
 * ITEM is NULL for what the bundle made itself. */
static void add_bundled(packer *p, const char *bundle, const ctk_file *found,
                        const ctk_bundle_item *item)
{
    const char *path = ctk_path_join(p->arena, "bundle", found->path);
    const char *directory = ctk_path_parent(p->arena, path);
    const char *origin = item ? ctk_absolute_path(p->arena, item->origin) : "";
    const bool is_program = ctk_starts_with(found->path, "bin/");
    const bool is_shared = ctk_strings_have(p->board->binaries, origin);
    ctk_board_file file = {.path = path,
                           .kind = is_program ? CTK_PUT_FILE : CTK_PUT_LIBRARY,
                           .source = ctk_path_join(p->arena, bundle, found->path),
                           .status = found->status,
                           .sha256 = item ? item->sha256.hex : NULL};
    if (S_ISDIR(file.status.st_mode) ||
        (is_shared && (is_program || ctk_strings_have(p->extras, ctk_path_name(origin)))))
        return;
    if (ctk_glob("lib/*.so*", found->path))
        ctk_strings_add_once(p->arena, &p->library_directories, directory);
    if (is_shared || S_ISLNK(file.status.st_mode)) {
        file.kind = CTK_PUT_SYMLINK;
        file.source = is_shared
                          ? ctk_path_relative(p->arena, directory, ctk_mirrored(p->board, origin))
                          : ctk_read_link(p->arena, file.source);
    }
    CTK_PUSH(p->arena, p->board->files, file);
}

static bool add_bundle(packer *p, const ctk_tree *tree, ctk_board_jobs jobs, const char *directory,
                       ctk_error *err)
{
    ctk_bundle_request request = {
        .output = directory,
        .library_directories = p->board->request.library_path,
        .use_board = p->board->request.use_board,
        .despite_faults = true,
        .temporary = true,
        .sources = p->board->request.sources,
    };
    ctk_bundle bundle = {0};
    ctk_map items = {0};
    ctk_files files = {0};
    if (!add_programs(p, tree, jobs, &request.files, err))
        return false;
    if (request.files.count && (!ctk_bundle_make(p->arena, tree, &request, &bundle, err) ||
                                !ctk_walk(p->arena, directory, &files, err)))
        return false;
    /* These are only warnings, since the board may have what the tree lacks. */
    CTK_EACH (finding, bundle.report.findings)
        if (finding->severity == CTK_SEVERITY_ERROR &&
            !ctk_strings_have(p->extras, ctk_path_name(finding->file)))
            ctk_warn("%s: %s", ctk_path_name(finding->file), finding->cause);
    CTK_EACH (item, bundle.items)
        ctk_map_put(p->arena, &items, item->path, item);
    CTK_EACH (file, files)
        add_bundled(p, directory, file, ctk_map_get(&items, file->path));
    return true;
}

bool ctk_board_send(ctk_remote *board, const ctk_tree *tree, ctk_board_jobs jobs, ctk_error *err)
{
    ctk_arena *arena = board->arena;
    packer p = {.arena = arena, .board = board};
    const char *scratch = ctk_path_join(arena, board->scratch, "payload");
    const char *bundle = board->bundle ? board->bundle : ctk_path_join(arena, scratch, "bundle");
    CTK_PUSH(arena, board->files, {.path = board->work});
    CTK_EACH (copy, board->request.copies)
        if (!add_path(&p, ctk_path_join(arena, board->work, ctk_copy_name(arena, *copy)), *copy,
                      err))
            return false;
    if (!ctk_make_directories(scratch, err) || !add_bundle(&p, tree, jobs, bundle, err))
        return false;
    if (board->roots.count) {
        add_text(&p, "jobs/paths",
                 ctk_format(arena, "roots=%s\ntrees=%s\n",
                            ctk_quote_shell(arena, ctk_join(arena, board->roots, "\n")),
                            ctk_quote_shell(arena, ctk_join(arena, board->trees, "\n"))));
        add_text(&p, "jobs/view", ctk_embedded("src/run/board/view.sh")->data);
    }
    add_text(&p, "jobs/launch", ctk_embedded("src/run/board/launch.sh")->data);
    for (size_t i = 0; i < jobs.count; i++)
        add_text(&p, ctk_format(arena, "jobs/%zu.sh", i),
                 ctk_job_script(board, tree, jobs.items[i], p.library_directories));
    return ctk_board_transfer(board, scratch, err) && ctk_remove_all(scratch, err);
}
