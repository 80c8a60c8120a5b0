#include "ctk/tree/memtree.h"

ctk_node *ctk_memtree_at(const ctk_memtree *memtree, const char *path)
{
    return ctk_map_get(&memtree->by_path, path);
}

const char *ctk_memtree_in_root(const ctk_memtree *memtree, const ctk_root *root, const char *path)
{
    return ctk_path_join(memtree->arena, root->prefix,
                         ctk_replace(memtree->arena, path, "{triplet}", memtree->target->triplet));
}

static const char *read_link(ctk_arena *arena, const char *path, const void *memtree)
{
    (void)arena;
    const ctk_node *node = ctk_memtree_at(memtree, path);
    return node ? node->link : NULL;
}

const char *ctk_memtree_follow(const ctk_memtree *memtree, const char *path)
{
    bool escaped = false;
    const char *end = ctk_path_resolve(memtree->arena, path, read_link, memtree, &escaped);
    return end && !escaped &&
                   (ctk_memtree_at(memtree, end) || ctk_map_get(&memtree->directories, end))
               ? end
               : NULL;
}

const char *ctk_memtree_locate(const ctk_memtree *memtree, const char *path)
{
    const char *parent = ctk_path_parent(memtree->arena, path);
    if (ctk_map_get(&memtree->directories, parent))
        return path;
    parent = ctk_path_resolve(memtree->arena, parent, read_link, memtree, NULL);
    return parent ? ctk_path_join(memtree->arena, parent, ctk_path_name(path)) : NULL;
}

ctk_strings ctk_memtree_entries(const ctk_memtree *memtree, const char *directory)
{
    const ctk_strings *entries = ctk_map_get(&memtree->directories, directory);
    return entries ? *entries : (ctk_strings){0};
}

const ctk_node *ctk_memtree_first(const ctk_memtree *memtree, const char *path)
{
    const ctk_strings entries = ctk_memtree_entries(memtree, path);
    return entries.count ? ctk_memtree_first(memtree, entries.items[0])
                         : ctk_memtree_at(memtree, path);
}

const ctk_node *ctk_memtree_obstacle(const ctk_memtree *memtree, const char *path)
{
    if (ctk_map_get(&memtree->directories, path))
        return ctk_memtree_first(memtree, path);
    const ctk_node *node = NULL;
    while (!node && *(path = ctk_path_parent(memtree->arena, path)) &&
           !ctk_map_get(&memtree->directories, path))
        node = ctk_memtree_at(memtree, path);
    return node;
}

bool ctk_memtree_is_vacant(const ctk_memtree *memtree, const char *path)
{
    return !ctk_memtree_follow(memtree, path) && !ctk_memtree_obstacle(memtree, path);
}

static void add_to_directory(ctk_memtree *memtree, const char *path)
{
    const char *directory = ctk_path_parent(memtree->arena, path);
    if (!*directory)
        return;
    ctk_strings *entries = ctk_map_get(&memtree->directories, directory);
    if (!entries) {
        entries = CTK_NEW(memtree->arena, ctk_strings);
        ctk_map_put(memtree->arena, &memtree->directories, directory, entries);
        CTK_PUSH(memtree->arena, memtree->directory_paths, directory);
        add_to_directory(memtree, directory);
    }
    CTK_PUSH(memtree->arena, *entries, path);
}

static void register_node(ctk_memtree *memtree, ctk_node *node)
{
    CTK_PUSH(memtree->arena, memtree->nodes, node);
    ctk_map_put(memtree->arena, &memtree->by_path, node->path, node);
    add_to_directory(memtree, node->path);
}

void ctk_memtree_put(ctk_memtree *memtree, ctk_node node)
{
    ctk_node *place = ctk_memtree_at(memtree, node.path);
    if (place) {
        *place = node;
        return;
    }
    place = CTK_NEW(memtree->arena, ctk_node);
    *place = node;
    register_node(memtree, place);
}

/* The tool's own files go before an archive's that stand in their way. */
static void put_own(ctk_memtree *memtree, ctk_node node)
{
    if (ctk_memtree_obstacle(memtree, node.path)) {
        CTK_EACH (other, memtree->nodes)
            if (ctk_path_is_inside((*other)->path, node.path) ||
                ctk_path_is_inside(node.path, (*other)->path))
                (*other)->path = NULL;
        ctk_memtree_compact(memtree);
    }
    ctk_memtree_put(memtree, node);
}

void ctk_memtree_put_text(ctk_memtree *memtree, const char *path, ctk_bytes text)
{
    put_own(memtree,
            (ctk_node){.path = path, .text = text, .executable = ctk_starts_with(text.data, "#!")});
}

void ctk_memtree_put_symlink(ctk_memtree *memtree, const char *path, const char *destination)
{
    const char *link =
        ctk_path_relative(memtree->arena, ctk_path_parent(memtree->arena, path), destination);
    put_own(memtree, (ctk_node){.path = path, .link = link});
}

void ctk_memtree_put_alias(ctk_memtree *memtree, const char *path, const char *destination)
{
    ctk_memtree_put_symlink(memtree, path, destination);
    ctk_memtree_at(memtree, path)->owner = ctk_memtree_first(memtree, destination)->owner;
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(const ctk_node *const *)a)->path, (*(const ctk_node *const *)b)->path);
}

ctk_nodes ctk_memtree_list(const ctk_memtree *memtree, const char *directory)
{
    ctk_nodes found = {0};
    const ctk_strings entries = ctk_memtree_entries(memtree, directory);
    CTK_EACH (path, entries)
        if (ctk_memtree_at(memtree, *path))
            CTK_PUSH(memtree->arena, found, ctk_memtree_at(memtree, *path));
    CTK_SORT(found, by_path);
    return found;
}

void ctk_memtree_compact(ctk_memtree *memtree)
{
    ctk_nodes old = memtree->nodes;
    memtree->nodes = (ctk_nodes){0};
    memtree->by_path = memtree->directories = (ctk_map){0};
    memtree->directory_paths = (ctk_strings){0};
    CTK_EACH (node, old)
        if ((*node)->path)
            register_node(memtree, *node);
}

void ctk_memtree_sort(ctk_memtree *memtree)
{
    CTK_SORT(memtree->nodes, by_path);
}
