/* Where each entry of a run path leads, and whether it should. */
#include "ctk/audit/loader.h"

typedef struct {
    const ctk_audit *audit;
    const ctk_prefix *prefix;
    const ctk_binary *binary;
    const char *origin;      /* $ORIGIN */
    const char *real_origin; /* the directory of the file itself */
} viewpoint;

static const char *common_directory(ctk_arena *arena, const char *a, const char *b)
{
    while (!ctk_path_is_inside(b, a))
        a = ctk_path_parent(arena, a);
    return a;
}

static const char *directory_from(ctk_arena *arena, const char *origin, const char *rest)
{
    return ctk_absolute_path(arena, ctk_format(arena, "%s%s", origin, rest));
}

/* With only a guess at the prefix, these two cases are still sure to be faults. */
static bool surely_escapes(const viewpoint *view, const char *rest, const char *directory)
{
    ctk_arena *arena = view->audit->arena;
    const char *both = common_directory(arena, view->origin, view->real_origin);
    bool only_through_link =
        !ctk_path_is_inside(directory, both) &&
        ctk_path_is_inside(directory_from(arena, view->real_origin, rest), both);
    return only_through_link || ctk_equal(common_directory(arena, view->origin, directory), "/");
}

static void follow_origin(const viewpoint *view, const char *rest, ctk_run_path *entry)
{
    ctk_arena *arena = view->audit->arena;
    const char *root = ctk_prefix_bounds(view->audit, view->prefix, view->origin);
    if (root) {
        bool escaped = false;
        const char *inner = ctk_resolve_in(
            arena, root, ctk_format(arena, "%s%s", view->origin + strlen(root), rest), &escaped);
        if (escaped)
            entry->kind = CTK_RUN_PATH_ESCAPES;
        else if (inner)
            entry->directory = ctk_path_join(arena, root, inner);
        return;
    }
    const char *directory = directory_from(arena, view->origin, rest);
    if (!ctk_path_is_inside(directory, view->prefix->root) &&
        !ctk_path_is_inside(directory, view->origin))
        entry->kind =
            surely_escapes(view, rest, directory) ? CTK_RUN_PATH_ESCAPES : CTK_RUN_PATH_MAY_ESCAPE;
    if (entry->kind != CTK_RUN_PATH_ESCAPES)
        entry->directory = directory;
}

static bool is_own_build_directory(const viewpoint *view, const char *directory)
{
    const ctk_prefix *prefix = view->prefix;
    if (prefix->build_root && ctk_path_is_inside(directory, prefix->build_root))
        return true;
    /* A Makefile leaves no marker, but its run path leads to what it built. */
    if (!ctk_path_is_inside(directory, prefix->root))
        return false;
    CTK_EACH (name, view->binary->needed)
        if (ctk_is_file(ctk_path_join(view->audit->arena, directory, *name)))
            return true;
    return ctk_equal(directory, view->real_origin);
}

static const char *directory_in(ctk_arena *arena, const char *root, const char *path)
{
    const char *directory = ctk_follow_in(arena, root, path);
    return directory && ctk_is_directory(directory) ? directory : NULL;
}

/* A prefix may be bound for /opt/NAME, or hold opt/NAME: so any tail of the path may be in it. */
static const char *staged_directory(const viewpoint *view, const char *path)
{
    const char *directory = NULL;
    for (; path && !directory && !view->prefix->guessed; path = strchr(path + 1, '/'))
        directory = directory_in(view->audit->arena, view->prefix->root, path);
    return directory;
}

static void follow_absolute(const viewpoint *view, const char *text, ctk_run_path *entry)
{
    const ctk_audit *audit = view->audit;
    ctk_arena *arena = audit->arena;
    const char *path = ctk_path_join(arena, "/", ctk_path_normal(arena, text, NULL));
    const char *in_sysroot = directory_in(arena, audit->sysroot, path);
    if (!in_sysroot && audit->layer && ctk_layer_view_libraries(arena, audit->layer, path).count)
        in_sysroot = ctk_format(arena, "%s%s", audit->sysroot, path);
    if (ctk_audit_board_path(audit, view->real_origin)) {
        entry->directory = in_sysroot;
        return;
    }
    const char *here = ctk_absolute_path(arena, text);
    bool in_tree = ctk_path_is_inside(here, audit->tree->root);
    bool for_host = !ctk_equal(audit->target->host, audit->target->arch) &&
                    strstr(path, ctk_format(arena, "/%s-linux", audit->target->host));
    bool on_board = !in_tree && !for_host &&
                    (in_sysroot || ctk_target_prefix_of(audit->target, path) ||
                     ctk_audit_matches(audit, "board_directories", path));
    if (!in_tree && !in_sysroot && is_own_build_directory(view, here)) {
        entry->kind = CTK_RUN_PATH_BUILD_TREE;
        if (ctk_path_is_inside(here, view->prefix->root))
            entry->directory = here;
    } else if (on_board) {
        entry->directory = in_sysroot ? in_sysroot : staged_directory(view, path);
    } else {
        entry->kind = CTK_RUN_PATH_BUILD_MACHINE;
        if (view->prefix->gathering && !for_host)
            entry->directory = here;
    }
}

static const char *expand(ctk_arena *arena, const char *text, const char *name, const char *value)
{
    text = ctk_replace(arena, text, ctk_format(arena, "${%s}", name), value);
    return ctk_replace(arena, text, ctk_format(arena, "$%s", name), value);
}

static ctk_run_path follow_entry(const viewpoint *view, const char *text)
{
    const ctk_audit *audit = view->audit;
    ctk_arena *arena = audit->arena;
    ctk_run_path entry = {.text = text};
    text = expand(arena, text, "LIB", ctk_path_join(arena, "lib", audit->target->triplet));
    text = expand(arena, text, "PLATFORM", audit->target->arch);
    text = ctk_replace(arena, text, "${ORIGIN}", "$ORIGIN");
    if (ctk_path_is_inside(text, "$ORIGIN"))
        follow_origin(view, text + strlen("$ORIGIN"), &entry);
    else if (*text == '/')
        follow_absolute(view, text, &entry);
    else
        entry.kind = CTK_RUN_PATH_RELATIVE;
    if (ctk_audit_matches(audit, "stub_directories",
                          ctk_path_join(arena, "/", ctk_path_normal(arena, text, NULL)))) {
        entry.kind = CTK_RUN_PATH_STUBS;
        if (view->prefix->gathering)
            entry.directory = NULL;
    }
    return entry;
}

ctk_run_paths ctk_run_paths_of(const ctk_audit *audit, const ctk_prefix *prefix, const char *path,
                               const ctk_binary *binary)
{
    ctk_arena *arena = audit->arena;
    ctk_run_paths entries = {0};
    if (!binary->run_path || !*binary->run_path)
        return entries;
    viewpoint view = {audit, prefix, binary, ctk_path_parent(arena, path),
                      ctk_path_parent(arena, ctk_absolute_path(arena, path))};
    /* A program's $ORIGIN comes from the kernel, with symlinks resolved. A library's does not. */
    if (binary->type == CTK_BINARY_PROGRAM)
        view.origin = view.real_origin;
    ctk_map seen = {0};
    char *rest = ctk_copy(arena, binary->run_path);
    for (char *text; (text = strsep(&rest, ":"));)
        if (ctk_map_add(arena, &seen, text))
            CTK_PUSH(arena, entries, follow_entry(&view, text));
    return entries;
}

#define USE_ORIGIN "use a run path that starts with $ORIGIN, or `ctk-sysroot bundle`"

static const struct {
    ctk_finding_kind kind;
    const char *cause;
    const char *remedy;
} faults[] = {
    [CTK_RUN_PATH_STUBS] =
        {CTK_FINDING_STUB_RUN_PATH,
         "is a stub directory; a stub loaded in place of the driver gives error 34",
         "take it out of the run path: stubs are for linking only (-rpath-link)"},
    [CTK_RUN_PATH_ESCAPES] = {CTK_FINDING_RUN_PATH_ESCAPES,
                              "leaves the prefix, so an unrelated library can be loaded",
                              "keep the run path inside the prefix, as `ctk-sysroot bundle` does"},
    [CTK_RUN_PATH_MAY_ESCAPE] =
        {CTK_FINDING_RUN_PATH_ESCAPES, "leaves the directory that seems to be its prefix",
         "check the whole install directory, which is then taken as the prefix"},
    [CTK_RUN_PATH_BUILD_MACHINE] = {CTK_FINDING_BUILD_MACHINE_PATH,
                                    "is a directory of the build machine, not of the target",
                                    USE_ORIGIN},
    [CTK_RUN_PATH_BUILD_TREE] =
        {CTK_FINDING_BUILD_TREE_PATH,
         "is one of its own build directories, which the target will not have",
         "install it or run `ctk-sysroot bundle` before it goes to the target"},
    [CTK_RUN_PATH_RELATIVE] = {CTK_FINDING_RELATIVE_RUN_PATH,
                               "depends on the directory that the program is started in",
                               USE_ORIGIN},
};

static void report_entry(ctk_audit *audit, const char *path, const ctk_binary *binary,
                         const ctk_run_path *entry)
{
    const char *real = ctk_absolute_path(audit->arena, path), *how = "";
    const char *remedy = faults[entry->kind].remedy;
    if (entry->kind == CTK_RUN_PATH_ESCAPES &&
        !ctk_equal(ctk_path_parent(audit->arena, real), ctk_path_parent(audit->arena, path))) {
        how = ctk_format(audit->arena, "loaded through this symlink to %s, ",
                         ctk_audit_name(audit, real));
        remedy = "give the library a run path that suits the symlink's directory too, or symlink "
                 "its directory instead of the file";
    }
    ctk_audit_suspect(audit, entry->kind != CTK_RUN_PATH_MAY_ESCAPE, faults[entry->kind].kind, path,
                      remedy, "%sthe %s entry '%s' %s", how,
                      binary->run_path_inherited ? "RPATH" : "RUNPATH", entry->text,
                      faults[entry->kind].cause);
}

void ctk_audit_run_paths(ctk_audit *audit, const ctk_prefix *prefix, const char *path,
                         const ctk_binary *binary)
{
    bool is_symlink = ctk_read_link(audit->arena, path) != NULL;
    bool nvidia = binary->soname && ctk_audit_component(&audit->facts, binary->soname);
    const char *real = is_symlink ? ctk_absolute_path(audit->arena, path) : path;
    ctk_run_paths entries = ctk_run_paths_of(audit, prefix, path, binary);
    ctk_run_paths own = is_symlink ? ctk_run_paths_of(audit, prefix, real, binary) : entries;
    for (size_t i = 0; i < entries.count; i++) {
        const ctk_run_path *entry = &entries.items[i];
        /* CMake pads a build's run path with colons, to make room for the installed one. */
        if (entry->kind == CTK_RUN_PATH_OK || (!*entry->text && prefix->build_root))
            continue;
        CTK_AUDIT_STEP(audit);
        /* NVIDIA's files cannot be changed, and the directories of its builds exist nowhere. */
        audit->only_warn |= nvidia && entry->kind == CTK_RUN_PATH_BUILD_MACHINE;
        /* Nor do those of a wheel from elsewhere, whose $ORIGIN may lead to other wheels. */
        audit->only_warn |= ctk_map_get(&prefix->owners, real) &&
                            entry->kind != CTK_RUN_PATH_STUBS && !ctk_is_directory(entry->text);
        /* A fault that every name shares is reported once, for the file. */
        report_entry(audit, !prefix->guessed && own.items[i].kind == entry->kind ? real : path,
                     binary, entry);
    }
}
