/* Symlinks whose targets are not in the tree. */
#include "ctk/tree/memtree.h"

#include "ctk/base/log.h"

enum {
    MAX_REPORTED = 20,
    MAX_HOPS = 8
};

/* gcc's own copies of libgomp, libstdc++ and so on are not fetched: the target's serve. */
static void redirect_to_sysroot(ctk_memtree *memtree, ctk_node *node)
{
    ctk_arena *arena = memtree->arena;
    const char *name = ctk_path_name(node->original_target);
    CTK_EACH (directory, memtree->library_directories) {
        const char *library = ctk_format(arena, CTK_SYSROOT "/%s/%s", *directory, name);
        if (ctk_glob("lib*.so*", name) && ctk_memtree_follow(memtree, library)) {
            node->link = ctk_path_relative(arena, ctk_path_parent(arena, node->path), library);
            return;
        }
    }
}

static void report_dangling(ctk_arena *arena, ctk_strings links)
{
    size_t total = links.count;
    if (total > MAX_REPORTED && ctk_log_get_level() < CTK_LOG_VERBOSE)
        links.count = MAX_REPORTED;
    if (total)
        ctk_warn("the root file system has %zu dangling symlink%s, left out of the tree:\n  %s%s",
                 total, total == 1 ? "" : "s", ctk_join(arena, links, "\n  "),
                 links.count < total ? "\n  ... (-v lists them all)" : "");
}

static bool is_for_building(const char *path)
{
    return strstr(path, ".so") || strstr(path, "/include/");
}

/* A real root has hundreds of valid symlinks to manual pages, which the tree leaves out. */
static bool is_worth_reporting(const ctk_memtree *memtree, const ctk_node *node)
{
    if (!node->layout || !node->layout->reports_dangling)
        return false;
    if (is_for_building(node->path))
        return true;
    for (int hops = 0; hops < MAX_HOPS && node && node->link; hops++) {
        if (node->leads_to_left_out)
            return false;
        const char *next =
            ctk_path_join(memtree->arena, ctk_path_parent(memtree->arena, node->path), node->link);
        node = ctk_memtree_at(memtree, ctk_path_normal(memtree->arena, next, NULL));
    }
    return true;
}

/* Without it, -lNAME fails, or silently takes a static library. */
static void record_if_for_linking(ctk_memtree *memtree, const ctk_node *node)
{
    const char *name = ctk_path_name(node->path);
    if (ctk_root_of(node->path) == &ctk_sysroot_root && ctk_glob("lib*.so", name) &&
        !strstr(node->path, "plugins/") && node->original_target && !node->leads_to_left_out)
        CTK_PUSH(memtree->arena, memtree->record.dropped,
                 {.path = node->path, .link = node->original_target, .owner = node->owner->name});
}

void ctk_memtree_drop_dangling_symlinks(ctk_memtree *memtree)
{
    ctk_strings reported = {0};
    ctk_strings lesser = {0};
    CTK_EACH (node, memtree->nodes)
        if ((*node)->original_target && ctk_path_is_inside((*node)->path, "gcc/usr") &&
            !ctk_memtree_follow(memtree, (*node)->path))
            redirect_to_sysroot(memtree, *node);
    /* Dropping a directory's last symlink takes the directory away from under the symlinks to it.
     */
    for (bool dropped = true; dropped;) {
        ctk_nodes dangling = {0};
        CTK_EACH (entry, memtree->nodes) {
            ctk_node *node = *entry;
            if (!node->link || ctk_memtree_follow(memtree, node->path))
                continue;
            const char *line =
                ctk_format(memtree->arena, "%s -> %s", node->path,
                           node->original_target ? node->original_target : node->link);
            ctk_strings *list = is_for_building(node->path) ? &reported : &lesser;
            if (is_worth_reporting(memtree, node))
                CTK_PUSH(memtree->arena, *list, line);
            else
                ctk_debug("left out the dangling symlink %s", line);
            record_if_for_linking(memtree, node);
            CTK_PUSH(memtree->arena, dangling, node);
        }
        CTK_EACH (node, dangling)
            (*node)->path = NULL;
        dropped = dangling.count > 0;
        if (dropped)
            ctk_memtree_compact(memtree);
    }
    ctk_memtree_sort(memtree);
    ctk_strings_append(memtree->arena, &reported, lesser);
    report_dangling(memtree->arena, reported);
}
