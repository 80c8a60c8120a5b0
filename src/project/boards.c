/* A project's boards, and the checksums of what the project file requests for each. */
#include "ctk/base/fs.h"
#include "ctk/base/names.h"
#include "steps.h"

/* Layout and the order of keys and of listed parts do not count. */
static void describe(ctk_arena *arena, const cJSON *document, ctk_buffer *request, ctk_buffer *base)
{
    const ctk_strings lists = CTK_ARGV(arena, "with", "with_optional", "packages");
    const ctk_strings move_no_version =
        CTK_ARGV(arena, "name", "gpus", "cpu", "static", "archives", "prefixes", "gcc", "rootfs");
    ctk_strings keys = ctk_json_keys(arena, document);
    ctk_strings_sort(&keys);
    CTK_EACH (key, keys) {
        const cJSON *value = ctk_json_get(document, *key);
        if (!value || ctk_equal(*key, "description") || ctk_equal(*key, "format"))
            continue;
        if (ctk_strings_have(lists, *key)) {
            ctk_strings items = ctk_json_strings(arena, document, *key);
            ctk_strings_sort(&items);
            CTK_EACH (item, items)
                ctk_buffer_format(request, "%s %s\n", *key, *item);
            continue;
        }
        char *text = ctk_must(cJSON_PrintUnformatted(value));
        ctk_buffer_format(request, "%s %s\n", *key, text);
        if (!ctk_strings_have(move_no_version, *key))
            ctk_buffer_format(base, "%s %s\n", *key, text);
        cJSON_free(text);
    }
}

/* Each board counts as a project file that extends only PARENT, so that other boards come and go
 * without moving its versions. Built-in profiles are left out, so that a new release of the tool
 * does not outdate a lockfile. */
static void describe_board(ctk_arena *arena, const ctk_project *project, const char *parent,
                           ctk_project_board *board, ctk_buffer *request)
{
    ctk_buffer base = {.arena = arena};
    cJSON *document = ctk_profile_tree_keys(arena, project->document);
    cJSON_DeleteItemFromObjectCaseSensitive(document, "boards");
    cJSON_DeleteItemFromObjectCaseSensitive(document, "extends");
    ctk_json_add_string(document, "extends", parent);
    describe(arena, document, request, &base);
    for (size_t i = 1; i < board->profile.documents.count; i++)
        describe(arena, ctk_profile_tree_keys(arena, board->profile.documents.items[i]), request,
                 &base);
    board->base = ctk_copy(arena, ctk_hash_bytes(ctk_buffer_bytes(&base)).hex);
}

static const char *file_of(ctk_arena *arena, const ctk_project_board *board)
{
    const ctk_strings files = board->profile.files;
    return files.count > 1 ? ctk_absolute_path(arena, files.items[1]) : NULL;
}

/* The file stands for `--profile PARENT` with options, so it has that profile's name. */
static bool load_board(ctk_arena *arena, const ctk_project *project, const char *parent,
                       ctk_project_board *board, ctk_error *err)
{
    ctk_profile extended;
    if (!ctk_profile_load_text(arena, project->file, project->text, parent, &board->profile, err))
        return false;
    board->name = board->profile.name;
    if (!parent)
        return true;
    const ctk_strings files = board->profile.files;
    if (!ctk_profile_load(arena, files.count > 1 ? files.items[1] : parent, &extended, err))
        return false;
    board->name = extended.file ? ctk_profile_name_of(arena, extended.file) : extended.name;
    cJSON *name = ctk_json_new_object(arena);
    ctk_json_add_string(name, "name", ctk_json_string_or(project->document, "name", extended.name));
    board->profile.base_cuda = extended.base_cuda;
    return ctk_profile_override(arena, &board->profile, name, err);
}

static bool add_board(ctk_arena *arena, ctk_project *project, const char *parent,
                      ctk_buffer *request, ctk_error *err)
{
    ctk_project_board board = {0};
    if (!load_board(arena, project, parent, &board, err))
        return false;
    CTK_EACH (other, project->boards) {
        if (!ctk_same_name(other->name, board.name))
            continue;
        if (ctk_equal(file_of(arena, other), file_of(arena, &board)))
            return true;
        ctk_fail(err, CTK_USAGE, "%s:%u: two boards are called '%s'", project->file,
                 ctk_json_line_of(project->text, "boards"), board.name);
        return ctk_remedy(err, "rename a profile file: a board has the name of its file");
    }
    describe_board(arena, project, parent, &board, request);
    CTK_PUSH(arena, project->boards, board);
    return true;
}

bool ctk_project_load_boards(ctk_arena *arena, ctk_project *project, ctk_error *err)
{
    ctk_buffer request = {.arena = arena};
    const ctk_strings parents = ctk_profile_parents(arena, project->document);
    if (!parents.count && !add_board(arena, project, NULL, &request, err))
        return false;
    CTK_EACH (parent, parents)
        if (!add_board(arena, project, *parent, &request, err))
            return false;
    CTK_EACH (board, project->boards)
        board->directory = project->boards.count > 1 ? board->name : NULL;
    project->profile = project->boards.items->profile;
    project->request = ctk_copy(arena, ctk_hash_bytes(ctk_buffer_bytes(&request)).hex);
    return true;
}

const ctk_project_board *ctk_project_board_named(const ctk_project *project, const char *typed)
{
    CTK_SCOPED_ARENA(arena);
    CTK_EACH (board, project->boards)
        if (ctk_same_name(board->name, typed))
            return board;
    /* An alias of a built-in profile, or the board's own file. */
    ctk_profile profile;
    ctk_error unknown;
    const char *file = ctk_absolute_path(&arena, typed);
    const bool is_built_in =
        access(typed, F_OK) != 0 && ctk_profile_load(&arena, typed, &profile, &unknown);
    CTK_EACH (board, project->boards)
        if (is_built_in ? ctk_equal(board->name, profile.name)
                        : ctk_equal(file_of(&arena, board), file))
            return board;
    return NULL;
}

ctk_strings ctk_project_board_names(ctk_arena *arena, const ctk_project *project)
{
    ctk_strings names = {0};
    CTK_EACH (board, project->boards)
        CTK_PUSH(arena, names, board->name);
    return names;
}
