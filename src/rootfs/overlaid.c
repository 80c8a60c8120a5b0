/* An older lockfile has only the host's builds of its tools, and its layouts lay them over the
 * root. This gives them the names and the answers of the board's own. */
#include "rootfs.h"

#include "ctk/base/path.h"
#include "ctk/base/version.h"
#include "ctk/catalog/cpus.h"

static const char drivers[] = "gcc g++ cpp gfortran";

static void move_file(ctk_memtree *shell, const ctk_node *file, const char *path)
{
    ctk_node moved = *file;
    moved.path = ctk_shell_path(shell, path);
    ctk_memtree_put(shell, moved);
}

/* The real driver stays as deep in /usr as it was, since it finds its parts from its own path. */
static bool wrap_driver(ctk_memtree *shell, const ctk_node *file, const char *name,
                        const char *version, const cJSON *general, ctk_error *err)
{
    ctk_arena *arena = shell->arena;
    const char *home = ctk_format(arena, "usr/gcc-%s", version);
    const ctk_cpu_flags flags = ctk_cpu_gcc_flags(arena, shell->target->cpu, version);
    cJSON *values = ctk_json_own(arena, cJSON_Duplicate(general, true));
    const char *const texts[][2] = {
        {"driver", name},       {"version", version}, {"package_version", file->owner->version},
        {"march", flags.march}, {"mcpu", flags.mcpu}, {"mtune", flags.mtune},
    };
    for (size_t i = 0; i < CTK_COUNT(texts); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(values, texts[i][0]);
        ctk_json_add_string(values, texts[i][0], texts[i][1]);
    }
    move_file(shell, file, ctk_path_join(arena, home, name));
    return ctk_memtree_put_rendered(shell, CTK_SHELL_TEMPLATES "/overlaid/gcc.in", values,
                                    file->path, err) &&
           ctk_memtree_put_rendered(
               shell, CTK_SHELL_TEMPLATES "/overlaid/gcc.specs.in", values,
               ctk_shell_path(shell, ctk_path_join(arena, home, "board.specs")), err);
}

/* From TRIPLET-gcc-12 come gcc-12, and for the tree's own version gcc and TRIPLET-gcc. */
static bool add_names(ctk_memtree *shell, const ctk_node *file, const cJSON *values, ctk_error *err)
{
    ctk_arena *arena = shell->arena;
    const ctk_target *target = shell->target;
    const char *real = ctk_path_join(arena, "usr/bin", ctk_path_name(file->path));
    const char *name = ctk_path_name(file->path) + strlen(target->triplet) + 1;
    const char *dash = strrchr(name, '-');
    ctk_shell_link(shell, ctk_path_join(arena, "usr/bin", name), real);
    if (!dash || !ctk_version_is_dotted(dash + 1))
        return true;
    const char *plain = ctk_copy_n(arena, name, (size_t)(dash - name));
    if (ctk_equal(dash + 1, target->gcc)) {
        ctk_shell_link(shell, ctk_path_join(arena, "usr/bin", plain), real);
        ctk_shell_link(shell, ctk_format(arena, "usr/bin/%s-%s", target->triplet, plain), real);
    }
    return !file->member || !ctk_strings_have(ctk_split(arena, drivers, " "), plain) ||
           wrap_driver(shell, file, plain, dash + 1, values, err);
}

static bool is_toolchain_file(const ctk_memtree *shell, const ctk_node *node)
{
    ctk_strings packages = ctk_split(shell->arena, "binutils-* cpp-* gcc-* g++-* gfortran-*", " ");
    return ctk_starts_with(ctk_path_name(node->path),
                           ctk_format(shell->arena, "%s-", shell->target->triplet)) &&
           node->owner && ctk_strings_match(packages, node->owner->name) &&
           (ctk_equal(node->owner->role, "host") ||
            (ctk_equal(shell->target->host, shell->target->arch) && node->member));
}

static bool add_toolchain(ctk_memtree *shell, const cJSON *values, ctk_error *err)
{
    ctk_arena *arena = shell->arena;
    const ctk_target *target = shell->target;
    ctk_nodes nodes = ctk_memtree_list(shell, ctk_shell_path(shell, "usr/bin"));
    CTK_EACH (node, nodes)
        if (is_toolchain_file(shell, *node) && !add_names(shell, *node, values, err))
            return false;
    /* With this, plain ar and nm read link-time objects. */
    ctk_strings homes = ctk_split(arena, "lib/gcc libexec/gcc-cross", " ");
    CTK_EACH (home, homes)
        ctk_shell_link(shell, "usr/lib/bfd-plugins/liblto_plugin.so",
                       ctk_format(arena, "usr/%s/%s/%s/liblto_plugin.so", *home, target->triplet,
                                  target->gcc));
    return true;
}

/* Each real program goes to usr/lib/ctk-sysroot, and a script takes all of its names. */
static bool wrap(ctk_memtree *shell, const char *name, const cJSON *values, ctk_error *err)
{
    ctk_arena *arena = shell->arena;
    const ctk_node *file = ctk_shell_file(shell, ctk_path_join(arena, "usr/bin", name));
    if (!file)
        return true;
    move_file(shell, file, ctk_path_join(arena, "usr/lib/ctk-sysroot", name));
    return ctk_memtree_put_rendered(shell,
                                    ctk_format(arena, CTK_SHELL_TEMPLATES "/overlaid/%s.in", name),
                                    values, file->path, err);
}

bool ctk_shell_adapt_overlaid_tools(ctk_memtree *shell, const cJSON *values, ctk_error *err)
{
    ctk_shell_link(shell, ctk_format(shell->arena, "usr/bin/%s-pkg-config", shell->target->triplet),
                   "usr/bin/pkg-config");
    return add_toolchain(shell, values, err) && wrap(shell, "ldd", values, err) &&
           wrap(shell, "pkg-config", values, err) && wrap(shell, "strip", values, err) &&
           wrap(shell, "uname", values, err);
}
