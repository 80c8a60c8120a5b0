/* The tree's CUDA, at the paths that it has on a board. */
#include "rootfs.h"

#include "ctk/base/path.h"
#include "ctk/base/version.h"
#include "ctk/rootfs/shell_root.h"

/* The rest of bin/ is the wrappers of cross mode, and the other generated files serve only it. */
static bool is_of_toolkit(const ctk_memtree *tree, const ctk_node *node)
{
    ctk_strings parts =
        ctk_split(tree->arena,
                  "targets/* nvvm* compat/* overlay/* include lib64 bin/nvcc.profile "
                  "share/ctk-sysroot/clang/* share/ctk-sysroot/nvcc-options.sh "
                  "share/ctk-sysroot/response-files.sh",
                  " ");
    return ctk_strings_match(parts, node->path) ||
           (node->owner && ctk_path_is_inside(node->path, "bin"));
}

static const char *system_path(const ctk_memtree *shell, const ctk_node *node)
{
    ctk_arena *arena = shell->arena;
    const ctk_target *target = shell->target;
    if (!node->owner || !node->owner->component ||
        !ctk_strings_have(ctk_shell_list(shell->arena, "system_components"),
                          node->owner->component))
        return NULL;
    const char *include = ctk_format(arena, "%s/include/", target->target_dir);
    const char *lib = ctk_format(arena, "%s/lib/", target->target_dir);
    if (ctk_starts_with(node->path, include))
        return ctk_format(arena, "usr/include/%s", node->path + strlen(include));
    if (ctk_starts_with(node->path, lib))
        return ctk_format(arena, "usr/lib/%s/%s", target->triplet, node->path + strlen(lib));
    return NULL;
}

static void add_node(ctk_memtree *shell, ctk_node node, const char *path)
{
    node.path = ctk_shell_path(shell, path);
    if (node.shipped)
        node = (ctk_node){.path = node.path, .member = node.shipped, .owner = node.owner};
    else if (node.text.size && ctk_ends_with(path, ".pc"))
        node.text =
            ctk_bytes_of(ctk_replace(shell->arena, node.text.data, "${ctk_tree}/" CTK_SYSROOT, ""));
    if (!ctk_memtree_obstacle(shell, node.path))
        ctk_memtree_put(shell, node);
}

/* NVIDIA's packages put these where pkg-config looks by default. */
static void add_pkg_config_file(ctk_memtree *shell, const ctk_node *node)
{
    ctk_arena *arena = shell->arena;
    const char *path =
        ctk_shell_path(shell, ctk_path_join(arena, "usr/lib/pkgconfig", ctk_path_name(node->path)));
    if (!node->text.size || !ctk_glob("targets/*/lib/pkgconfig/*.pc", node->path) ||
        ctk_memtree_at(shell, path))
        return;
    const char *text = ctk_replace(arena, node->text.data, "${ctk_tree}/" CTK_SYSROOT, "");
    ctk_memtree_put_text(
        shell, path,
        ctk_bytes_of(ctk_replace(arena, text, "${pcfiledir}/../../../..", "/usr/local/cuda")));
}

/* Under emulation a board's own driver has no GPU, so its files give way too. */
static void add_driver(ctk_memtree *shell, const ctk_memtree *tree)
{
    ctk_arena *arena = shell->arena;
    const char *const stubs[][2] = {
        {"libcuda.so.1", "usr/local/cuda/lib64/stubs/libcuda.so"},
        {"libnvidia-ml.so.1", "usr/local/cuda/lib64/stubs/libnvidia-ml.so"},
        {"nvidia-smi", "usr/bin/false"}};
    const char *directory = ctk_path_normal(arena, CTK_DRIVER_DIRECTORY, NULL);
    const ctk_node *list = ctk_memtree_at(tree, "share/ctk-sysroot/emulator/board/links");
    const ctk_strings words = ctk_split(arena, list ? list->text.data : "", " \n");
    const bool is_cross = !ctk_equal(shell->target->host, shell->target->arch);
    for (size_t i = 0; i < CTK_COUNT(stubs); i++)
        ctk_shell_link(shell, ctk_path_join(arena, directory, stubs[i][0]), stubs[i][1]);
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        const char *file = ctk_shell_path(shell, ctk_path_join(arena, directory, words.items[i]));
        const char *path = ctk_memtree_locate(shell, ctk_shell_path(shell, words.items[i + 1] + 1));
        /* A tree may lack NVML's stub, and holds no dangling symlink. */
        if (!ctk_memtree_at(shell, file))
            ctk_memtree_put_text(shell, file, ctk_bytes_of(""));
        if (path && !ctk_memtree_obstacle(shell, path) &&
            (is_cross || !ctk_memtree_at(shell, path)))
            ctk_memtree_put_symlink(shell, path, file);
    }
}

void ctk_shell_add_toolkit(ctk_memtree *shell, const ctk_memtree *tree)
{
    ctk_arena *arena = shell->arena;
    const char *cuda = tree->target->cuda;
    const char *home = ctk_format(arena, "usr/local/cuda-%s", ctk_version_series(arena, cuda));
    CTK_EACH (node, tree->nodes) {
        /* The generated CMake packages find the tree from their own path. */
        bool is_for_cross_mode = !(*node)->owner && ctk_ends_with((*node)->path, ".cmake");
        if (!is_of_toolkit(tree, *node) || is_for_cross_mode)
            continue;
        const char *elsewhere = system_path(shell, *node);
        add_node(shell, **node, elsewhere ? elsewhere : ctk_path_join(arena, home, (*node)->path));
        add_pkg_config_file(shell, *node);
    }
    ctk_shell_link(shell, "usr/local/cuda", home);
    ctk_shell_link(shell, ctk_format(arena, "usr/local/cuda-%u", ctk_version_part(cuda, 0)), home);
    add_driver(shell, tree);
}
