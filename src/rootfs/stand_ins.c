/* What maintainer scripts would make, for where none can run. */
#include "rootfs.h"

#include "ctk/base/path.h"

/* A rule is PATH: SOURCE, relative to the root. A pattern means its last match. */
static void add_symlink(ctk_memtree *shell, const cJSON *rule)
{
    if (ctk_memtree_follow(shell, ctk_shell_path(shell, rule->string)))
        return;
    if (!strchr(rule->valuestring, '*')) {
        ctk_shell_link(shell, rule->string, rule->valuestring);
        return;
    }
    const char *pattern = ctk_shell_path(shell, rule->valuestring);
    ctk_nodes nodes = ctk_memtree_list(shell, ctk_path_parent(shell->arena, pattern));
    const char *last = NULL;
    CTK_EACH (node, nodes)
        last = ctk_glob(pattern, (*node)->path) ? (*node)->path : last;
    if (last)
        ctk_memtree_put_symlink(shell, ctk_shell_path(shell, rule->string), last);
}

/* A rule is PATH: the directory of its parts. */
static bool add_concatenation(ctk_memtree *shell, const cJSON *rule, ctk_error *err)
{
    ctk_buffer whole = {.arena = shell->arena};
    ctk_nodes nodes = ctk_memtree_list(shell, ctk_shell_path(shell, rule->valuestring));
    CTK_EACH (node, nodes) {
        ctk_bytes text = {"", 0};
        if ((*node)->member && !ctk_store_member_content(shell->arena, (*node)->member, &text, err))
            return false;
        ctk_buffer_format(&whole, "%s%s", text.data, ctk_ends_with(text.data, "\n") ? "" : "\n");
    }
    if (whole.size && !ctk_shell_file(shell, rule->string))
        ctk_memtree_put_text(shell, ctk_shell_path(shell, rule->string), ctk_buffer_bytes(&whole));
    return true;
}

void ctk_shell_add_symlinks(ctk_memtree *shell, const char *key)
{
    CTK_DATA_EACH (rule, ctk_data(shell->arena, "shell"), key)
        add_symlink(shell, rule);
}

/* The toolkit's directory comes first, as on a board, and the driver's stubs last. */
static void complete_library_directories(ctk_memtree *shell)
{
    ctk_arena *arena = shell->arena;
    ctk_strings all =
        CTK_ARGV(arena, ctk_format(arena, "usr/local/cuda/%s/lib", shell->target->target_dir));
    ctk_strings_add_each_once(arena, &all, shell->library_directories);
    CTK_PUSH(arena, all, "usr/lib/ctk-sysroot/driver-stubs");
    shell->library_directories = all;
    ctk_memtree_put_text(shell, ctk_shell_path(shell, "etc/ld.so.conf.d/000_cuda.conf"),
                         ctk_bytes_of(ctk_format(arena, "/%s\n", all.items[0])));
    ctk_memtree_put_text(shell, ctk_shell_path(shell, "etc/ld.so.conf.d/zz-ctk-sysroot.conf"),
                         ctk_bytes_of(ctk_format(arena, "/%s\n", ctk_join(arena, all, "\n/"))));
}

bool ctk_shell_add_stand_ins(ctk_memtree *shell, ctk_strings *paths, ctk_error *err)
{
    ctk_arena *arena = shell->arena;
    /* These repair vendors' packages, so what they make is to stay. */
    if (!ctk_memtree_apply_vendor_rules(shell, &ctk_shell_root, err))
        return false;
    ctk_map before = {0};
    CTK_EACH (node, shell->nodes)
        ctk_map_put(arena, &before, (*node)->path, *node);
    if (!ctk_memtree_configure(shell, &ctk_shell_root, &shell->library_directories, err))
        return false;
    CTK_DATA_EACH (rule, ctk_data(arena, "shell"), "concatenations")
        if (!add_concatenation(shell, rule, err))
            return false;
    ctk_shell_add_symlinks(shell, "stand_ins");
    CTK_EACH (node, shell->nodes)
        if (!ctk_map_get(&before, (*node)->path) &&
            (!(*node)->owner || ctk_equal((*node)->owner->layout, CTK_ROOT_LAYOUT)))
            CTK_PUSH(arena, *paths, (*node)->path + strlen(CTK_SHELL_ROOT));
    complete_library_directories(shell);
    ctk_memtree_drop_dangling_symlinks(shell);
    ctk_shell_add_ld_cache(shell);
    CTK_PUSH(arena, *paths, "/etc/ld.so.cache");
    return true;
}
