/* Putting the archives' members where their layouts say, and resolving conflicts. */
#include "ctk/tree/memtree.h"

#include "ctk/base/log.h"
#include "ctk/catalog/shell_rules.h"

typedef struct {
    ctk_node node;
    const char *destination; /* a symlink's, in the tree; NULL where that is left out */
    size_t order;
} candidate;
typedef CTK_VECTOR(candidate) candidates;

static bool is_licence(const char *path)
{
    return ctk_path_is_inside(path, "share/licenses");
}

/* Debian has every library's headers and stubs in one package. A stub without its library would
 * link, and then fail to start. */
static bool is_unasked(const ctk_memtree *memtree, ctk_components table, const char *path)
{
    const ctk_component *owner = ctk_component_of_path(table, memtree->target->target_dir, path);
    return owner && !ctk_strings_have(memtree->target->components, owner->name);
}

static bool resolve_symlink(const ctk_memtree *memtree, const ctk_member *member, candidate *link,
                            ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    const ctk_layout *layout = link->node.layout;
    bool absolute = member->symlink[0] == '/';
    bool escaped = false;
    const char *aim = ctk_path_normal(
        arena,
        ctk_path_join(arena, absolute ? "" : ctk_path_parent(arena, member->path), member->symlink),
        &escaped);
    const char *top =
        layout->flat ? "" : ctk_copy_n(arena, member->path, strcspn(member->path, "/"));
    if (!layout->rooted && (absolute || escaped || !ctk_path_is_inside(aim, top))) {
        ctk_fail(err, CTK_FAILED, "%s holds the symlink %s -> %s, which leaves its directory",
                 link->node.owner->name, member->path, member->symlink);
        return ctk_remedy(err, "the archive is not safe to unpack: get it from another source");
    }
    link->destination = ctk_layout_place_any(arena, layout, aim);
    link->node.original_target = member->symlink;
    link->node.leads_to_left_out =
        !link->destination &&
        ctk_strings_have(ctk_split(arena, "bin dev etc lib proc run sbin sys usr var", " "),
                         ctk_copy_n(arena, aim, strcspn(aim, "/")));
    /* Otherwise a file could be written through it to where this archive has no say. */
    if (link->destination && is_licence(link->destination) != is_licence(link->node.path))
        link->destination = NULL;
    return true;
}

static bool gather(const ctk_memtree *memtree, ctk_components table, const ctk_archive *archive,
                   const ctk_layout *layout, ctk_members members, candidates *links,
                   candidates *files, ctk_error *err)
{
    bool is_empty = true;
    CTK_EACH (member, members) {
        const char *path = ctk_layout_place(memtree->arena, layout, member->path);
        if (!path || (layout->combined && is_unasked(memtree, table, path)))
            continue;
        candidate next = {{.path = path, .owner = archive, .layout = layout}, NULL, links->count};
        if (!member->symlink)
            next.node.member = member;
        else if (!resolve_symlink(memtree, member, &next, err))
            return false;
        candidates *list = member->symlink ? links : files;
        CTK_PUSH(memtree->arena, *list, next);
        is_empty = false;
    }
    if (is_empty && ctk_equal(archive->layout, "rootfs")) {
        ctk_fail(err, CTK_USAGE, "%s is no root file system: it has no usr/ or lib/ at its top",
                 archive->path);
        return ctk_remedy(err, "give --rootfs the directory that holds them, or a tar of that");
    }
    if (is_empty && archive->component && !ctk_is_shell_layout(archive->layout))
        ctk_warn("%s holds nothing that belongs in a tree", archive->path);
    return true;
}

static int outermost_first(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    const size_t x = ctk_path_depth(a->node.path), y = ctk_path_depth(b->node.path);
    if (x != y)
        return x < y ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

static bool same_content(const ctk_node *a, const ctk_node *b)
{
    if (a->member && b->member)
        return ctk_equal(a->member->sha256.hex, b->member->sha256.hex);
    return ctk_equal(a->link, b->link);
}

static bool replaces(const ctk_node *a, const ctk_node *b)
{
    return ctk_strings_match(a->owner->replaces, b->owner->name) &&
           !ctk_strings_match(b->owner->replaces, a->owner->name);
}

static bool fail_clash(const ctk_node *a, const ctk_node *b, ctk_error *err)
{
    ctk_fail(err, CTK_FAILED, "%s (%s) and %s (%s) give %s different contents", a->owner->name,
             a->owner->path, b->owner->name, b->owner->path, b->path);
    return ctk_remedy(err, "ask for only one of the two");
}

static bool insert(ctk_memtree *memtree, ctk_node node, ctk_error *err)
{
    const ctk_node *obstacle = ctk_memtree_obstacle(memtree, node.path);
    const ctk_node *earlier = ctk_memtree_at(memtree, node.path);
    /* Whole systems overlap, by diversions and by design, so there no conflict is an error. */
    if (ctk_root_of(node.path)->is_entered) {
        if (!obstacle &&
            (!earlier || node.layout->priority > earlier->layout->priority ||
             (node.layout->priority == earlier->layout->priority && replaces(&node, earlier))))
            ctk_memtree_put(memtree, node);
        return true;
    }
    if (!obstacle && (!earlier || replaces(&node, earlier))) {
        ctk_memtree_put(memtree, node);
        return true;
    }
    const ctk_node *rival = obstacle ? obstacle : earlier;
    if ((!obstacle && same_content(rival, &node)) || replaces(rival, &node))
        return true;
    /* Host and target may have one package in two versions, or lib/ and usr/lib/ one file. */
    if (is_licence(node.path) && !obstacle) {
        node.path = ctk_format(memtree->arena, "%s.%s", node.path, node.owner->role);
        return insert(memtree, node, err);
    }
    return (rival->owner == node.owner && ctk_equal(node.owner->layout, "rootfs")) ||
           fail_clash(rival, &node, err);
}

bool ctk_memtree_populate(ctk_memtree *memtree, const ctk_layout *const *layouts,
                          const ctk_members *members, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    ctk_components table = ctk_components_load(arena);
    candidates all = {0}, files = {0};
    for (size_t i = 0; i < memtree->target->archives.count; i++)
        if (!gather(memtree, table, &memtree->target->archives.items[i], layouts[i], members[i],
                    &all, &files, err))
            return false;
    /* Symlinks first, since other members may lie behind them. */
    CTK_SORT(all, outermost_first);
    CTK_APPEND(arena, all, files);
    CTK_EACH (next, all) {
        ctk_node node = next->node;
        /* An unmerged root may have usr/lib/x -> /lib/x, which is now the same path. */
        if (ctk_equal(node.path, next->destination))
            continue;
        node.path = ctk_memtree_locate(memtree, node.path);
        if (!node.path) {
            ctk_fail(err, CTK_FAILED, "%s has %s behind a symlink that leads nowhere",
                     node.owner->name, next->node.path);
            return ctk_remedy(err, "the archive is not safe to unpack: get it from another source");
        }
        /* A symlink to what is left out points at itself until dangling symlinks are dealt with. */
        if (!node.member)
            node.link = ctk_path_relative(arena, ctk_path_parent(arena, node.path),
                                          next->destination ? next->destination : node.path);
        if (!insert(memtree, node, err))
            return false;
    }
    return true;
}
