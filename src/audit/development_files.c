/* Installed CMake and pkg-config files are read by builds on the board, which has none of the build
 * machine's directories. */
#include "check_steps.h"

#include <ctype.h>

enum {
    MAX_TEXT_SIZE = 16 << 20
};

#define SEPARATORS "\"';:=,() \t\r\n"

typedef struct {
    const char *own;     /* colcon's install/, which goes to the same path on the board; or NULL */
    ctk_strings certain; /* in the tree, or for the host's architecture */
    ctk_strings likely;
} foreign_paths;

static bool is_in_build(const ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    while (strlen(path) > strlen(prefix->root)) {
        path = ctk_path_parent(audit->arena, path);
        if (ctk_audit_is_build(audit, path))
            return true;
    }
    return prefix->build_root != NULL;
}

static bool is_in_any_tree(const ctk_audit *audit, const char *path)
{
    /* It may have been built elsewhere, with a tree that is not here. */
    if (strstr(path, "/" CTK_SYSROOT "/usr/") || strstr(path, "/" CTK_SYSROOT "/opt/"))
        return true;
    for (path = ctk_absolute_path(audit->arena, path); strlen(path) > 1;
         path = ctk_path_parent(audit->arena, path))
        if (ctk_is_tree(path))
            return true;
    return false;
}

static void judge_path(const ctk_audit *audit, const char *path, foreign_paths *found)
{
    ctk_arena *arena = audit->arena;
    if (!strchr(path + 1, '/') || path[1] == '/' || ctk_target_prefix_of(audit->target, path))
        return;
    const bool is_local = !ctk_audit_matches(audit, "system_directories", path) &&
                          (access(path, F_OK) == 0 || ctk_starts_with(path, "/home/") ||
                           ctk_starts_with(path, "/tmp/"));
    const bool is_for_host = !ctk_equal(audit->target->host, audit->target->arch) &&
                             strstr(path, ctk_format(arena, "/%s-linux", audit->target->host));
    /* On the board, and in the shell, this is the toolkit's proper place. */
    if (!ctk_starts_with(path, "/usr/local/cuda") && is_in_any_tree(audit, path))
        CTK_PUSH(arena, found->certain, path);
    else if ((is_local || is_for_host) && !(found->own && ctk_path_is_inside(path, found->own)))
        CTK_PUSH(arena, found->likely, path);
}

/* Does a path begin here, alone or joined to an option such as -I or -isystem? */
static bool begins_path(const char *line, const char *slash)
{
    const char *start = slash;
    while (start > line && isalpha((unsigned char)start[-1]))
        start--;
    if (start < slash && (start == line || *--start != '-'))
        return false;
    return start == line || strchr(SEPARATORS "[", start[-1]);
}

static void scan_line(const ctk_audit *audit, const char *line, foreign_paths *found)
{
    const char *root = audit->tree->root;
    for (const char *at = line; (at = strchr(at, '/'));) {
        /* The tree's own path may hold any character. */
        size_t size = ctk_starts_with(at, root) ? strlen(root) : 0;
        size += strcspn(at + size, SEPARATORS "]>");
        if (begins_path(line, at))
            judge_path(audit, ctk_copy_n(audit->arena, at, size), found);
        at += size;
    }
}

static void report(ctk_audit *audit, bool certain, const char *file, ctk_strings paths)
{
    if (!paths.count)
        return;
    ctk_audit_suspect(
        audit, certain, CTK_FINDING_BUILD_MACHINE_PATH, file,
        ctk_ends_with(file, ".pc")
            ? "write paths from ${pcfiledir}, or install with the board's prefix and DESTDIR; name "
              "other libraries in Requires or with -l"
            : "export imported targets (CUDA::cudart) or plain names (m) instead of what "
              "find_library found, and put directories in $<BUILD_INTERFACE:...>",
        "names %s, %s of the build machine%s", ctk_first_few(audit->arena, paths, 1),
        paths.count > 1 ? "which are paths" : "which is a path",
        certain ? ", not of the target" : " that the target may not have");
}

void ctk_check_development_file(ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    ctk_arena *arena = audit->arena;
    ctk_bytes text;
    ctk_error unreadable;
    /* The prefix's own name counts, since it may be the lib or share directory itself. */
    const char *inner = path + (ctk_path_name(prefix->root) - prefix->root);
    const bool is_usual = ctk_audit_matches(audit, "development_files", inner);
    if (!(is_usual || ctk_ends_with(path, ".cmake")) || is_in_build(audit, prefix, path) ||
        !ctk_read_user_text(arena, path, MAX_TEXT_SIZE, &text, &unreadable))
        return;
    /* Elsewhere it may be a source file, unless install(EXPORT) wrote it. */
    if (!is_usual &&
        !strstr(text.data, ctk_json_string(audit->facts.data, "exported_targets_mark")))
        return;
    foreign_paths found = {.own = prefix->is_workspace ? prefix->root : NULL};
    ctk_strings lines = ctk_split(arena, text.data, "\n");
    CTK_EACH (line, lines)
        if ((*line)[strspn(*line, " \t")] != '#')
            scan_line(audit, *line, &found);
    report(audit, true, path, found.certain);
    report(audit, false, path, found.likely);
}
