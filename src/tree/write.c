/* From the memtree to the disk, with modes and times that depend on nothing else. */
#include "ctk/tree/memtree.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/parallel.h"
#include "ctk/tree/tree.h"

/* Runs of neighbours, so that two threads seldom want the same directory's lock. */
enum {
    NODES_PER_JOB = 64
};

typedef struct {
    const ctk_memtree *memtree;
    ctk_store *store;
    int root;
    const ctk_old_tree *old;
    int old_root; /* or -1 */
    uid_t user;
    bool hard_links; /* the second pass, once their files are there */
} writer;

static unsigned mode_of(const ctk_node *node)
{
    return node->member ? ctk_store_member_mode(node->member) : node->executable ? 0755 : 0644;
}

static void add_record(ctk_memtree *memtree)
{
    ctk_record *record = &memtree->record;
    record->tool = ctk_tool_identity(memtree->arena);
    ctk_memtree_sort(memtree);
    CTK_EACH (item, memtree->nodes) {
        const ctk_node *node = *item;
        ctk_record_entry entry = {.path = node->path,
                                  .link = node->link,
                                  .owner = node->owner ? node->owner->name : NULL};
        if (!node->link) {
            entry.mode = mode_of(node);
            entry.size = node->member ? node->member->size : node->text.size;
            entry.sha256 = node->member ? node->member->sha256 : ctk_hash_bytes(node->text);
        }
        CTK_PUSH(memtree->arena, record->entries, entry);
    }
    ctk_memtree_put_text(memtree, CTK_RECORD_FILE,
                         ctk_bytes_of(ctk_record_text(memtree->arena, record)));
}

static bool write_text(int root, const char *path, const ctk_node *node, ctk_error *err)
{
    CTK_SCOPED_FD fd = openat(root, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || fchmod(fd, mode_of(node)) != 0)
        return ctk_fail_file(err, "create", node->path);
    return ctk_write_all(fd, node->text.data, node->text.size, node->path, err);
}

static bool set_time(int root, const char *path, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    return utimensat(root, ctk_short_path_at(&arena, root, path), CTK_FIXED_TIMES,
                     AT_SYMLINK_NOFOLLOW) == 0 ||
           ctk_fail_errno(err, "cannot set the time of %s", path);
}

/* A hard link costs a fraction of a new file. A large file with other names may be the cache's,
 * which the store must decide on. */
static bool reuse(const writer *w, const ctk_node *node)
{
    const struct stat *seen = w->old_root < 0 ? NULL : ctk_map_get(&w->old->intact, node->path);
    const ctk_record_entry *entry = seen ? ctk_record_find(&w->old->record, node->path) : NULL;
    if (!entry || seen->st_mode != (S_IFREG | mode_of(node)) || seen->st_uid != w->user ||
        seen->st_mtim.tv_sec != CTK_FIXED_MTIME || seen->st_mtim.tv_nsec ||
        (seen->st_nlink > 1 && ctk_store_member_file(node->member)) ||
        !ctk_equal(entry->sha256.hex, node->member->sha256.hex))
        return false;
    struct stat now;
    return fstatat(w->old_root, node->path, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
           ctk_changed_ns(&now) == ctk_changed_ns(seen) &&
           linkat(w->old_root, node->path, w->root, node->path, 0) == 0;
}

static bool write_node(const writer *w, const ctk_node *node, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = ctk_short_path_at(&arena, w->root, node->path);
    if (node->hard_link && linkat(w->root, node->hard_link, w->root, node->path, 0) == 0)
        return true;
    if (node->member)
        return reuse(w, node) || ctk_store_write_member(w->store, node->member, w->root, path, err);
    if (node->link && symlinkat(node->link, w->root, path) != 0)
        return ctk_fail_file(err, "make the symlink", node->path);
    return (node->link || write_text(w->root, path, node, err)) && set_time(w->root, path, err);
}

static bool write_run(size_t job, void *context, ctk_error *err)
{
    const writer *w = context;
    const ctk_nodes *nodes = &w->memtree->nodes;
    for (size_t i = job * NODES_PER_JOB; i < nodes->count && i < (job + 1) * NODES_PER_JOB; i++)
        if ((nodes->items[i]->hard_link != NULL) == w->hard_links &&
            !write_node(w, nodes->items[i], err))
            return false;
    return true;
}

static bool make_directory(int root, const char *directory, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = ctk_short_path_at(&arena, root, directory);
    return (mkdirat(root, path, 0755) == 0 && fchmodat(root, path, 0755, 0) == 0) ||
           ctk_fail_file(err, "make the directory", directory);
}

bool ctk_memtree_write(ctk_memtree *memtree, ctk_store *store, const ctk_old_tree *old,
                       const char *root, ctk_error *err)
{
    add_record(memtree);
    CTK_SCOPED_FD fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return ctk_fail_errno(err, "cannot open %s", root);
    ctk_strings directories = {0};
    ctk_strings_add_each_once(memtree->arena, &directories, memtree->empty_directories);
    CTK_APPEND(memtree->arena, directories, memtree->directory_paths);
    ctk_strings_sort(&directories);
    CTK_EACH (directory, directories)
        if (!make_directory(fd, *directory, err))
            return false;
    ctk_kill_point("writing");
    CTK_SCOPED_FD old_root = old ? open(old->root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    const size_t runs = (memtree->nodes.count + NODES_PER_JOB - 1) / NODES_PER_JOB;
    for (int pass = 0; pass < 2; pass++) {
        writer w = {memtree, store, fd, old, old_root, geteuid(), .hard_links = pass == 1};
        if (!ctk_parallel(runs, 0, write_run, &w, err))
            return false;
    }
    CTK_EACH (directory, directories)
        if (!set_time(fd, *directory, err))
            return false;
    return set_time(fd, ".", err);
}
