/* The shell's root file system: its packages as they ship, the tree's CUDA, and our settings. No
 * absolute path in a file is rewritten, since this root becomes /. */
#include "rootfs.h"

#include "ctk/base/embedded.h"
#include "ctk/base/path.h"
#include "ctk/base/version.h"
#include "ctk/rootfs/board.h"
#include "ctk/rootfs/shell_root.h"

static cJSON *values_of(const ctk_memtree *tree)
{
    ctk_arena *arena = tree->arena;
    const ctk_target *target = tree->target;
    cJSON *values = ctk_memtree_values(tree);
    ctk_json_add_string(values, "first_sm", target->gpus.items[0] + strlen("sm_"));
    ctk_json_add_string(values, "l4t_major",
                        target->l4t ? ctk_format(arena, "%u", ctk_version_part(target->l4t, 0))
                                    : NULL);
    const char *revision = target->l4t ? strchr(target->l4t, '.') : NULL;
    ctk_json_add_string(values, "l4t_revision", revision ? revision + 1 : "0");
    return values;
}

/* Cross mode's settings, with the shell's own .cfg files in place of any that a project names. */
static void add_clangd_settings(ctk_memtree *own)
{
    const char *text =
        ctk_replace(own->arena, ctk_embedded("src/tree/templates/tree/.clangd.in")->data,
                    "[--config, ", "[--config, /usr/lib/ctk-sysroot/clangd/");
    ctk_memtree_put_text(
        own, CTK_SHELL_ROOT "/usr/lib/ctk-sysroot/clangd/config.yaml",
        ctk_bytes_of(ctk_format(own->arena, "CompileFlags:\n  Remove: [--config]\n---\n%s",
                                strstr(text, "CompileFlags:"))));
}

/* None replaces a package's file. */
static bool add_settings(ctk_memtree *shell, const cJSON *values, ctk_error *err)
{
    ctk_memtree own = {.arena = shell->arena, .target = shell->target};
    const char *cuda = ctk_memtree_follow(shell, ctk_shell_path(shell, "usr/local/cuda"));
    if ((cuda &&
         !ctk_memtree_put_templates(shell, CTK_SHELL_TEMPLATES "/cuda", cuda, values, err)) ||
        !ctk_memtree_put_templates(&own, CTK_SHELL_TEMPLATES "/root", CTK_SHELL_ROOT, values,
                                   err) ||
        !ctk_memtree_put_rendered(&own, CTK_SHELL_TEMPLATES "/nv_tegra_release.in", values,
                                  ctk_shell_path(shell, "etc/nv_tegra_release"), err))
        return false;
    const ctk_board_files files = ctk_board_files_of(shell->arena, shell->target, 0);
    CTK_EACH (file, files)
        if (ctk_path_is_inside(file->path, "etc"))
            ctk_memtree_put_text(&own, ctk_shell_path(shell, file->path), file->content);
    add_clangd_settings(&own);
    CTK_EACH (node, own.nodes)
        if (!ctk_memtree_at(shell, (*node)->path) && !ctk_memtree_obstacle(shell, (*node)->path))
            ctk_memtree_put(shell, **node);
    return true;
}

/* nvcc may need another gcc than the OS's default, whose names belong to its packages. */
static void prefer_own_gcc(ctk_memtree *shell)
{
    ctk_arena *arena = shell->arena;
    const char *const names[][2] = {
        {"gcc", "gcc"},       {"cc", "gcc"},        {"g++", "g++"},
        {"c++", "g++"},       {"cpp", "cpp"},       {"gcov", "gcov"},
        {"gcc-ar", "gcc-ar"}, {"gcc-nm", "gcc-nm"}, {"gcc-ranlib", "gcc-ranlib"}};
    for (size_t i = 0; i < CTK_COUNT(names); i++) {
        const char *usual = ctk_path_join(arena, "usr/bin", names[i][1]);
        const char *own = ctk_format(arena, "%s-%s", usual, shell->target->gcc);
        if (ctk_shell_file(shell, usual) != ctk_shell_file(shell, own))
            ctk_shell_link(shell, ctk_path_join(arena, "usr/local/bin", names[i][0]), own);
    }
}

/* What a tree needs to lie in a ROS workspace, and to have ROS set up in its shell. */
static void add_ros(ctk_memtree *shell, ctk_memtree *tree)
{
    ctk_memtree_put_text(tree, "COLCON_IGNORE",
                         ctk_bytes_of("This keeps colcon from looking for packages here.\n"));
    /* The last one wins, and the component ros2 adds its own last. */
    CTK_EACH (prefix, shell->target->prefixes)
        if (ctk_starts_with(*prefix, "/opt/ros/"))
            ctk_shell_link(shell, CTK_ROS_SETUP,
                           ctk_format(shell->arena, "%s/setup.sh", *prefix + 1));
}

static void link_host_builds(ctk_memtree *shell)
{
    CTK_DATA_EACH (rule, ctk_data(shell->arena, "shell"), "symlinks") {
        const char *path = ctk_path_join(shell->arena, CTK_SHELL_HOST, rule->string);
        const char *source = ctk_path_join(shell->arena, CTK_SHELL_HOST, rule->valuestring);
        if (ctk_memtree_follow(shell, source) && !ctk_memtree_follow(shell, path))
            ctk_memtree_put_symlink(shell, path, source);
    }
}

/* Copies, since the later steps drop some. */
static ctk_nodes symlinks_of(const ctk_memtree *shell)
{
    ctk_nodes links = {0};
    CTK_EACH (node, shell->nodes)
        if ((*node)->link && ctk_root_of((*node)->path) == &ctk_shell_root) {
            ctk_node *copy = CTK_NEW(shell->arena, ctk_node);
            *copy = **node;
            CTK_PUSH(shell->arena, links, copy);
        }
    return links;
}

static const char *content_key(ctk_arena *arena, const ctk_member *member)
{
    return ctk_format(arena, "%s %d", member->sha256.hex, member->executable);
}

/* A file that the tree has already takes no more space. */
static void merge(ctk_memtree *tree, const ctk_memtree *shell)
{
    ctk_arena *arena = tree->arena;
    ctk_map by_content = {0};
    CTK_EACH (node, tree->nodes)
        if ((*node)->member && (*node)->member->size)
            ctk_map_put(arena, &by_content, content_key(arena, (*node)->member), *node);
    CTK_EACH (entry, shell->nodes) {
        ctk_node node = **entry;
        const ctk_node *twin =
            node.member ? ctk_map_get(&by_content, content_key(arena, node.member)) : NULL;
        node.hard_link = twin ? twin->path : NULL;
        if (!ctk_memtree_at(tree, node.path) && !ctk_memtree_obstacle(tree, node.path))
            ctk_memtree_put(tree, node);
    }
}

static void add_empty_directories(ctk_memtree *tree, ctk_strings directories)
{
    CTK_EACH (directory, directories) {
        const char *path = ctk_shell_path(tree, *directory);
        if (ctk_memtree_at(tree, path) || ctk_memtree_obstacle(tree, path))
            continue;
        for (; !ctk_map_get(&tree->directories, path); path = ctk_path_parent(tree->arena, path))
            ctk_strings_add_once(tree->arena, &tree->empty_directories, path);
    }
}

bool ctk_memtree_add_shell(ctk_memtree *memtree, ctk_memtree *shell, ctk_error *err)
{
    const cJSON *values = values_of(memtree);
    const ctk_nodes symlinks = symlinks_of(shell);
    const bool is_pure = ctk_has_pure_root(shell->target);
    ctk_shell_add_toolkit(shell, memtree);
    if ((!is_pure && !ctk_shell_adapt_overlaid_tools(shell, values, err)) ||
        !add_settings(shell, values, err))
        return false;
    ctk_shell_add_symlinks(shell, "symlinks");
    link_host_builds(shell);
    prefer_own_gcc(shell);
    add_ros(shell, memtree);
    if (is_pure)
        ctk_shell_add_apt_sources(shell);
    ctk_strings stand_ins = {0}, directories = ctk_shell_list(shell->arena, "directories");
    ctk_installed installed = {0};
    if (!ctk_shell_add_stand_ins(shell, &stand_ins, err) ||
        !ctk_shell_packages(shell, memtree, &installed, err) ||
        !ctk_shell_add_dpkg_database(shell, &installed, err))
        return false;
    if (is_pure)
        ctk_shell_add_setup(shell, &installed, symlinks, stand_ins, &directories);
    merge(memtree, shell);
    add_empty_directories(memtree, directories);
    return true;
}
