#include "ctk/audit/loader.h"

/* The outermost, since one build may hold others. */
static const char *find_build_root(const ctk_audit *audit, const char *directory)
{
    const char *root = NULL;
    for (; strlen(directory) > 1; directory = ctk_path_parent(audit->arena, directory))
        if (ctk_audit_is_build(audit, directory))
            root = directory;
    return root;
}

/* `cmake --install --prefix build/install` is usual, and what it makes goes to the target. */
static bool is_installed(const ctk_audit *audit, const char *directory)
{
    ctk_arena *arena = audit->arena;
    return !ctk_audit_has_any(arena, directory, CTK_ARGV(arena, "CMakeFiles", "Makefile")) &&
           !ctk_audit_is_build(audit, directory) &&
           (ctk_audit_has_any(arena, directory,
                              ctk_json_strings(arena, audit->facts.data, "install_directories")) ||
            ctk_audit_has_any(arena, directory, CTK_ARGV(arena, "usr", "opt")));
}

static void add_staged(const ctk_audit *audit, ctk_prefix *prefix, const char *directory)
{
    ctk_arena *arena = audit->arena;
    const char *path = ctk_path_join(
        arena, prefix->root,
        ctk_path_normal(arena, ctk_replace(arena, directory, "{triplet}", audit->target->triplet),
                        NULL));
    if (ctk_is_directory(path))
        ctk_strings_add_once(arena, &prefix->first, path);
}

/* A package may add its own directories to the board's library path. */
static void add_configured(const ctk_audit *audit, ctk_prefix *prefix)
{
    ctk_arena *arena = audit->arena;
    const char *directory = ctk_path_join(arena, prefix->root, "etc/ld.so.conf.d");
    ctk_strings names = ctk_optional_names(arena, directory);
    CTK_EACH (name, names) {
        const char *file = ctk_prefix_follow(audit, prefix, ctk_path_join(arena, directory, *name));
        if (!ctk_ends_with(*name, ".conf"))
            continue;
        ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, file), "\r\n");
        CTK_EACH (line, lines) {
            const char *path = ctk_trim(arena, ctk_copy_n(arena, *line, strcspn(*line, "#")));
            if (*path == '/')
                add_staged(audit, prefix, path);
        }
    }
}

ctk_prefix ctk_prefix_of_directory(const ctk_audit *audit, const char *directory)
{
    ctk_prefix prefix = {
        .root = directory,
        .build_root = is_installed(audit, directory) ? NULL : find_build_root(audit, directory)};
    prefix.is_workspace =
        ctk_is_file(ctk_path_join(audit->arena, directory, ".colcon_install_layout"));
    /* What DESTDIR stages under usr/ will lie in the board's own directories. */
    add_staged(audit, &prefix, "usr/local/lib/{triplet}");
    add_staged(audit, &prefix, "usr/local/lib");
    add_configured(audit, &prefix);
    add_staged(audit, &prefix, "usr/lib/{triplet}");
    if (ctk_is_directory(ctk_path_join(audit->arena, directory, "usr")))
        add_staged(audit, &prefix, "lib/{triplet}");
    add_staged(audit, &prefix, "usr/lib");
    return prefix;
}

ctk_prefix ctk_prefix_of_file(const ctk_audit *audit, const char *file)
{
    const char *directory = ctk_path_parent(audit->arena, file);
    ctk_prefix prefix = {.root = directory, .guessed = true};
    prefix.build_root = find_build_root(audit, directory);
    if (prefix.build_root)
        prefix.root = prefix.build_root;
    else if (ctk_audit_matches(audit, "install_directories", ctk_path_name(directory)))
        prefix.root = ctk_path_parent(audit->arena, directory);
    return prefix;
}

const char *ctk_prefix_bounds(const ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    const char *tree = audit->tree->root;
    bool in_prefix = ctk_path_is_inside(path, prefix->root);
    if (ctk_path_is_inside(path, tree) &&
        !(in_prefix && ctk_path_is_inside(prefix->root, tree) && !prefix->guessed))
        return tree;
    return in_prefix && !prefix->guessed ? prefix->root : NULL;
}

static const char *follow(const ctk_audit *audit, const char *root, const char *path)
{
    ctk_arena *arena = audit->arena;
    const char *on_board = audit->layer ? ctk_audit_board_path(audit, path) : NULL;
    const char *installed = on_board ? ctk_layer_view_file(arena, audit->layer, on_board) : NULL;
    if (installed || !ctk_is_file(path))
        return installed;
    if (!root)
        return ctk_absolute_path(arena, path);
    bool escaped = false;
    const char *inner = ctk_resolve_in(arena, root, path + strlen(root), &escaped);
    return inner && !escaped ? ctk_path_join(arena, root, inner) : NULL;
}

const char *ctk_prefix_follow(const ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    const char *root = ctk_prefix_bounds(audit, prefix, path);
    if (root != audit->tree->root)
        return follow(audit, root, path);
    /* Every process searches the tree for the same few libraries. */
    char *known = ctk_map_get(audit->followed, path);
    if (!known) {
        const char *real = follow(audit, root, path);
        known = ctk_copy(audit->lasting, real ? real : "");
        ctk_map_put(audit->lasting, audit->followed, ctk_copy(audit->lasting, path), known);
    }
    return *known ? known : NULL;
}

void ctk_prefix_add_file(ctk_arena *arena, ctk_prefix *prefix, const char *path)
{
    ctk_strings *paths = ctk_map_get(&prefix->files, ctk_path_name(path));
    if (!paths) {
        paths = CTK_NEW(arena, ctk_strings);
        ctk_map_put(arena, &prefix->files, ctk_path_name(path), paths);
    }
    CTK_PUSH(arena, *paths, path);
}

ctk_strings ctk_prefix_files(const ctk_prefix *prefix, const char *name)
{
    const ctk_strings *paths = ctk_map_get(&prefix->files, name);
    return paths ? *paths : (ctk_strings){0};
}

const char *ctk_audit_locate(ctk_arena *arena, const char *path)
{
    return ctk_path_join(arena, ctk_absolute_path(arena, ctk_path_parent(arena, path)),
                         ctk_path_name(path));
}
