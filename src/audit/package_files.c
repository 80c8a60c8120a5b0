/* The paths that a sysroot's pkg-config and CMake files name, as assembly has rewritten them. */
#include "check_steps.h"

#include <limits.h>

typedef struct {
    const ctk_audit *audit;
    ctk_arena *arena;
    const char *directory; /* the file's, in the tree */
    ctk_map variables;     /* a path among their values begins with a slash, at the tree's top */
    ctk_strings missing;
} reader;

static bool exists(const reader *r, const char *path)
{
    return access(ctk_tree_path(r->arena, r->audit->tree, path), F_OK) == 0;
}

static void define(reader *r, const char *name, const char *value)
{
    ctk_map_put(r->arena, &r->variables, name, ctk_copy(r->arena, value));
}

/* An unknown variable stays as it is written. */
static const char *expand(const reader *r, const char *text)
{
    ctk_buffer result = {.arena = r->arena};
    for (const char *start, *end;
         result.size < PATH_MAX * 16 && (start = strstr(text, "${")) && (end = strchr(start, '}'));
         text = end + 1) {
        const char *value =
            ctk_map_get(&r->variables, ctk_copy_n(r->arena, start + 2, (size_t)(end - start - 2)));
        ctk_buffer_add(&result, text, (size_t)((value ? start : end + 1) - text));
        ctk_buffer_text(&result, value ? value : "");
    }
    ctk_buffer_text(&result, text);
    return ctk_buffer_string(&result);
}

static void check_path(reader *r, const char *word)
{
    const char *path = ctk_path_normal(r->arena, word, NULL);
    if (*word == '/' && !strpbrk(word, "$*@") && ctk_path_is_inside(path, CTK_SYSROOT) &&
        !exists(r, path))
        ctk_strings_add_once(r->audit->arena, &r->missing, ctk_copy(r->audit->arena, path));
}

static void check_module(reader *r, const char *name)
{
    const ctk_audit *audit = r->audit;
    ctk_strings directories = CTK_ARGV(r->arena, audit->cuda_directory,
                                       ctk_path_join(r->arena, audit->sysroot, "usr/share"),
                                       ctk_path_join(r->arena, audit->sysroot, "usr/local/share"));
    ctk_strings_add_each_once(r->arena, &directories, audit->system_directories);
    bool found = exists(r, ctk_format(r->arena, "%s/%s.pc", r->directory, name));
    CTK_EACH (directory, directories)
        found = found || ctk_is_file(ctk_format(r->arena, "%s/pkgconfig/%s.pc", *directory, name));
    if (!found && ctk_is_word(name, "._+-"))
        ctk_strings_add_once(audit->arena, &r->missing, ctk_format(audit->arena, "%s.pc", name));
}

static void read_field(reader *r, const char *name, const char *value)
{
    ctk_strings words = ctk_split(r->arena, value, " \t,\"'");
    bool is_version = false;
    CTK_EACH (word, words) {
        size_t sign = strcspn(*word, "<>=!");
        if (strcasecmp(name, "Cflags") == 0 || ctk_equal(name, "Libs"))
            check_path(r, *word + (ctk_glob("-[IL]*", *word) ? strlen("-I") : 0));
        else if (ctk_starts_with(name, "Requires") && sign && !is_version)
            check_module(r, ctk_copy_n(r->arena, *word, sign));
        is_version = strchr("<>=", (*word)[strlen(*word) - 1]) != NULL;
    }
}

static void read_pkg_config(reader *r, const char *text)
{
    define(r, "pcfiledir", ctk_format(r->arena, "/%s", r->directory));
    ctk_strings lines = ctk_split(r->arena, ctk_replace(r->arena, text, "\\\n", " "), "\r\n");
    CTK_EACH (whole, lines) {
        const char *line = ctk_copy_n(r->arena, *whole, strcspn(*whole, "#"));
        size_t length = strcspn(line, "=:");
        if (!line[length])
            continue;
        const char *name = ctk_trim(r->arena, ctk_copy_n(r->arena, line, length));
        const char *value = expand(r, ctk_trim(r->arena, line + length + 1));
        if (line[length] == '=')
            define(r, name, value);
        else
            read_field(r, name, value);
    }
}

/* The next command's name, in lower case, and its arguments with lists split. Empty at the end. */
static ctk_strings next_command(const reader *r, const char **text)
{
    ctk_strings words = {0};
    const char *at = *text;
    bool quoted = false;
    for (int depth = 0; *at && depth >= 0;) {
        size_t length = strcspn(at, quoted ? " \t\r\n;\"\\" : " \t\r\n;\"\\#()");
        if (length)
            CTK_PUSH(r->arena, words, ctk_copy_n(r->arena, at, length));
        else if (*at == '#')
            length = ctk_starts_with(at, "#[[") && strstr(at, "]]")
                         ? (size_t)(strstr(at, "]]") + 2 - at)
                         : strcspn(at, "\n");
        else if (*at == '\\' && at[1])
            length = 2;
        else if (*at == '"')
            quoted = !quoted;
        else if (*at == '(' || (*at == ')' && depth > 1))
            depth += *at == '(' ? 1 : -1;
        else if (*at == ')')
            depth = -1;
        at += length ? length : 1;
    }
    *text = at;
    if (words.count)
        words.items[0] = ctk_lower(r->arena, words.items[0]);
    return words;
}

/* Generated files find their prefix with get_filename_component, a directory at a time. */
static void follow_assignment(reader *r, ctk_strings words, bool conditional)
{
    const char *command = words.items[0];
    bool is_set = ctk_starts_with(command, "set") && !strstr(command, "propert");
    if (words.count < 3 || (!is_set && !ctk_equal(command, "get_filename_component")))
        return;
    const char *value = expand(r, words.items[2]);
    const char *mode = !is_set && words.count > 3 ? words.items[3] : "";
    if (ctk_equal(mode, "PATH") || ctk_equal(mode, "DIRECTORY"))
        value = ctk_path_parent(r->arena, value);
    bool is_known = is_set ? words.count == 3 : !ctk_starts_with(mode, "NAME");
    if (!conditional || !ctk_equal(words.items[1], "_IMPORT_PREFIX"))
        define(r, words.items[1], is_known && !conditional ? value : "$");
}

/* An imported target needs its files. A plain variable may be only a guess, under a condition. */
static void check_command(reader *r, ctk_strings words, bool conditional)
{
    const char *command = words.items[0];
    const bool sets_properties = ctk_glob("set_*propert*", command);
    const ctk_strings keys =
        sets_properties
            ? CTK_ARGV(r->arena, "IMPORTED_LOCATION*", "INTERFACE_INCLUDE_DIRECTORIES",
                       "INTERFACE_LINK_LIBRARIES")
            : CTK_ARGV(r->arena, "*_INCLUDE_DIR", "*_INCLUDE_DIRS", "*_LIBRARY", "*_LIBRARIES",
                       "_IMPORT_CHECK_FILES_FOR_*", "_cmake_import_check_files_for_*");
    if (conditional && !sets_properties)
        return;
    bool named = ctk_equal(command, "set_and_check") ||
                 (ctk_equal(command, "include") && !ctk_strings_have(words, "OPTIONAL"));
    if (!named && !sets_properties && !ctk_equal(command, "set") && !ctk_equal(command, "list"))
        return;
    CTK_EACH (word, words) {
        if (ctk_strings_match(keys, *word))
            named = true;
        else if (sets_properties && ctk_glob("I[MN][PT]*_*", *word))
            named = false;
        else if (named)
            check_path(r, expand(r, *word));
    }
}

static void read_cmake(reader *r, const char *file, bool check)
{
    const ctk_strings blocks = CTK_ARGV(r->arena, "if", "foreach", "while", "function", "macro");
    const char *text = ctk_optional_text(r->arena, ctk_tree_path(r->arena, r->audit->tree, file));
    define(r, "CMAKE_SYSROOT", "/" CTK_SYSROOT);
    define(r, "CMAKE_CURRENT_LIST_DIR", ctk_format(r->arena, "/%s", r->directory));
    define(r, "CMAKE_CURRENT_LIST_FILE", ctk_format(r->arena, "/%s", file));
    int depth = 0;
    for (ctk_strings words; (words = next_command(r, &text)).count;) {
        const char *command = words.items[0];
        depth += ctk_strings_have(blocks, command) - ctk_starts_with(command, "end");
        if (check)
            check_command(r, words, depth > 0);
        follow_assignment(r, words, depth > 0);
    }
}

ctk_strings ctk_audit_missing_paths(const ctk_audit *audit, const char *file)
{
    const bool is_cmake = ctk_ends_with(file, ".cmake");
    if (!is_cmake && !ctk_glob("*/pkgconfig/*.pc", file))
        return (ctk_strings){0};
    CTK_SCOPED_ARENA(arena);
    reader r = {.audit = audit, .arena = &arena, .directory = ctk_path_parent(&arena, file)};
    const char *dash = strrchr(file, '-');
    if (!is_cmake) {
        read_pkg_config(&r, ctk_optional_text(&arena, ctk_tree_path(&arena, audit->tree, file)));
    } else if (!ctk_starts_with(ctk_path_name(file), "Find")) {
        /* FooTargets.cmake sets the prefix, and then includes FooTargets-release.cmake. */
        if (dash && dash > ctk_path_name(file))
            read_cmake(&r, ctk_format(&arena, "%.*s.cmake", (int)(dash - file), file), false);
        read_cmake(&r, file, true);
    }
    return r.missing;
}
