/* The script that starts one program on a board, with its arguments and variables. */
#include "internal.h"

/* Does a whole path begin at AT, as in --input=/a, -I/a or file:///a? */
static bool starts_path(const char *text, const char *at)
{
    if (at - text >= 3 && strncmp(at - 3, "://", 3) == 0)
        return true;
    for (; at > text && !strchr("=,:; \t\n\"'", at[-1]); at--)
        if (at[-1] == '/' || at[-1] == '.')
            return false;
    return true;
}

static bool starts_shared_path(const ctk_remote *board, const char *text, const char *at)
{
    CTK_EACH (root, board->roots)
        if (ctk_starts_with(at, *root) && strchr("/,:; \t\n\"'", at[strlen(*root)]) &&
            starts_path(text, at))
            return true;
    return false;
}

/* One word for the board's shell. $ctk_root is empty where shared files are at their own paths. */
static const char *board_word(const ctk_remote *board, const char *text)
{
    ctk_arena *arena = board->arena;
    ctk_buffer word = {.arena = arena};
    const char *piece = text;
    for (const char *at = text; *at; at++) {
        if (!starts_shared_path(board, text, at))
            continue;
        ctk_buffer_format(&word, "%s\"$ctk_root\"",
                          ctk_quote_shell(arena, ctk_copy_n(arena, piece, (size_t)(at - piece))));
        piece = at;
    }
    ctk_buffer_text(&word, ctk_quote_shell(arena, piece));
    return ctk_buffer_string(&word);
}

static const char *mirror_word(ctk_arena *arena, const char *path)
{
    return ctk_format(arena, "\"$ctk_root\"%s",
                      ctk_quote_shell(arena, ctk_absolute_path(arena, path)));
}

static const char *directory_word(ctk_arena *arena, const char *path)
{
    return ctk_format(arena, "\"$ctk_directory\"/%s", ctk_quote_shell(arena, path));
}

static void add_setting(const ctk_remote *board, const char *setting, ctk_buffer *script)
{
    const char *name = ctk_copy_n(board->arena, setting, strcspn(setting, "="));
    const char *value = setting + strlen(name);
    if (!*value++)
        ctk_buffer_format(script, "unset %s\n", name);
    else if (!ctk_is_search_path(name) || (*value && !board->roots.count))
        ctk_buffer_format(script, "export %s\n", board_word(board, setting));
    else if (*value)
        ctk_buffer_format(script, "export %s\"${%s:+:$%s}\"\n", board_word(board, setting), name,
                          name);
}

/* A command that ssh starts has read no setup script, and a RUNPATH hides the bundle's. */
static void add_library_path(const ctk_tree *tree, ctk_strings libraries, ctk_buffer *script)
{
    ctk_arena *arena = script->arena;
    ctk_strings words = {0};
    const ctk_strings prefixes = ctk_tree_prefix_directories(arena, tree);
    CTK_EACH (directory, libraries)
        CTK_PUSH(arena, words, directory_word(arena, *directory));
    CTK_EACH (directory, prefixes)
        CTK_PUSH(arena, words, ctk_quote_shell(arena, *directory));
    if (words.count)
        ctk_buffer_format(script,
                          "export LD_LIBRARY_PATH=\"${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}\"%s\n",
                          ctk_join(arena, words, ":"));
}

/* The arguments travel in a file, so the board's login shell, whichever it is, never sees them. */
const char *ctk_job_script(const ctk_remote *board, const ctk_tree *tree, ctk_strings argv,
                           ctk_strings libraries)
{
    ctk_arena *arena = board->arena;
    const bool shares = board->roots.count;
    const bool is_bundled = !shares && ctk_binary_at(arena, argv.items[0]).type != CTK_BINARY_NONE;
    const char *sent =
        ctk_path_join(arena, is_bundled ? "bundle/bin" : "scripts", ctk_path_name(argv.items[0]));
    const char *program = shares ? mirror_word(arena, argv.items[0]) : directory_word(arena, sent);
    ctk_buffer script = {.arena = arena};
    bool is_plain = true;
    CTK_EACH (setting, board->request.environment)
        is_plain &= !ctk_starts_with(*setting, "LD_");
    for (size_t i = 1; i < argv.count; i++)
        is_plain &= ctk_is_word(argv.items[i], "_-./=,:");
    ctk_buffer_format(&script, "ctk_directory=$1 ctk_root=$2\ncd %s || exit\n",
                      shares ? mirror_word(arena, ".") : directory_word(arena, board->work));
    /* gdbserver before release 10 hands arguments to a shell unquoted, so this script starts the
     * program for it. That also keeps the loader's variables from gdbserver itself. */
    if (board->request.gdb && !is_plain)
        ctk_buffer_format(
            &script,
            "[ $# -gt 2 ] || exec gdbserver --wrapper sh \"$0\" \"$1\" \"${2:-/.}\" -- - %s\n",
            program);
    /* gcov's paths are compiled in. */
    if (shares)
        ctk_buffer_text(&script, "[ -z \"${ctk_root#/.}\" ] || export GCOV_PREFIX=\"$ctk_root\"\n");
    CTK_EACH (setting, board->request.environment)
        add_setting(board, *setting, &script);
    add_library_path(tree, is_bundled ? (ctk_strings){0} : libraries, &script);
    ctk_buffer_format(&script, "exec %s%s", board->request.gdb && is_plain ? "gdbserver - " : "",
                      program);
    for (size_t i = 1; i < argv.count; i++)
        ctk_buffer_format(&script, " %s", board_word(board, argv.items[i]));
    return script.data;
}
