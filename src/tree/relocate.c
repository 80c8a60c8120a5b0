/* Absolute paths in packages' text files mean the board's root. Left alone, they would find the
 * host's files. */
#include "ctk/tree/memtree.h"

enum {
    MAX_TEXT_SIZE = 4 * 1000 * 1000,
    MAX_LINKER_SCRIPT_SIZE = 4096
};

static const char path_characters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._+~-";

/* What stands for the absolute PATH in NODE's text, or NULL to leave it. */
typedef const char *translator(const ctk_memtree *memtree, const ctk_node *node, const char *path);

/* What follows /usr/local/cuda or /usr/local/cuda-12.6 in PATH; NULL for another path. */
static const char *under_cuda(const char *path)
{
    const char *rest = ctk_after(path, "/usr/local/cuda");
    if (!rest)
        return NULL;
    rest += strspn(rest, "-.0123456789");
    return !*rest || *rest == '/' ? rest : NULL;
}

static bool is_system_path(const ctk_memtree *memtree, const char *path)
{
    return ctk_target_prefix_of(memtree->target, path) || ctk_path_is_inside(path, "/usr") ||
           ctk_path_is_inside(path, "/opt") || ctk_glob("/lib/?*", path) ||
           ctk_glob("/lib64/?*", path);
}

static const char *for_pkg_config(const ctk_memtree *memtree, const ctk_node *node,
                                  const char *path)
{
    (void)node;
    if (under_cuda(path))
        return ctk_format(memtree->arena, "${ctk_tree}%s", under_cuda(path));
    return is_system_path(memtree, path) || ctk_equal(path, "/lib")
               ? ctk_format(memtree->arena, "${ctk_tree}/" CTK_SYSROOT "%s", path)
               : NULL;
}

/* Never a program: the /usr/bin/python3 that a build runs is the host's. */
static const char *for_cmake(const ctk_memtree *memtree, const ctk_node *node, const char *path)
{
    if (under_cuda(path))
        return ctk_format(memtree->arena, "${CUDAToolkit_ROOT}%s", under_cuda(path));
    if (ctk_path_is_inside(path, "/usr/bin") || ctk_path_is_inside(path, "/usr/sbin") ||
        ctk_path_is_inside(path, "/usr/local/bin"))
        return NULL;
    bool is_for_linking = strstr(path, "/lib/") || strstr(path, "/include");
    if (!ctk_root_of(node->path)->is_file_system || !is_system_path(memtree, path) ||
        (!is_for_linking &&
         !ctk_memtree_follow(memtree, ctk_format(memtree->arena, CTK_SYSROOT "%s", path))))
        return NULL;
    return ctk_format(memtree->arena, "${CMAKE_SYSROOT}%s", path);
}

/* Relative to the script, which every linker follows, with or without --sysroot. */
static const char *for_linker(const ctk_memtree *memtree, const ctk_node *node, const char *path)
{
    const char *file =
        ctk_memtree_locate(memtree, ctk_path_join(memtree->arena, CTK_SYSROOT,
                                                  ctk_path_normal(memtree->arena, path, NULL)));
    if (!file || !is_system_path(memtree, path))
        return NULL;
    return ctk_path_relative(memtree->arena, ctk_path_parent(memtree->arena, node->path), file);
}

static bool begins_path(const char *text, const char *at)
{
    if (at - text >= 2 && at[-2] == '-' && strchr("IL", at[-1]))
        at -= 2;
    return at == text || strchr("\"';:=,( \t\n", at[-1]);
}

static bool translate(const ctk_memtree *memtree, const ctk_node *node, const char *text,
                      translator *replacement, ctk_buffer *result)
{
    bool changed = false;
    const char *done = text;
    for (const char *at = text; (at = strchr(at, '/'));) {
        size_t size = strspn(at, path_characters);
        const char *other = begins_path(text, at)
                                ? replacement(memtree, node, ctk_copy_n(result->arena, at, size))
                                : NULL;
        if (other) {
            ctk_buffer_add(result, done, (size_t)(at - done));
            ctk_buffer_text(result, other);
            done = at + size;
            changed = true;
        }
        at += size;
    }
    ctk_buffer_text(result, done);
    return changed;
}

static translator *translator_for(const ctk_node *node)
{
    const bool in_sysroot = ctk_path_is_inside(node->path, CTK_SYSROOT);
    uint64_t size = node->member ? node->member->size : node->text.size;
    if (node->link || !node->owner || size > MAX_TEXT_SIZE ||
        !(in_sysroot || ctk_path_is_inside(node->path, "targets")))
        return NULL;
    if (ctk_ends_with(node->path, ".pc"))
        return for_pkg_config;
    if (ctk_ends_with(node->path, ".cmake"))
        return for_cmake;
    bool is_script = (ctk_ends_with(node->path, ".so") || ctk_ends_with(node->path, ".a")) &&
                     size < MAX_LINKER_SCRIPT_SIZE;
    return in_sysroot && is_script ? for_linker : NULL;
}

bool ctk_memtree_relocate(ctk_memtree *memtree, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    CTK_EACH (entry, memtree->nodes) {
        ctk_node *node = *entry;
        translator *replacement = translator_for(node);
        ctk_bytes text = node->text;
        if (!replacement)
            continue;
        if (node->member && !ctk_store_member_content(arena, node->member, &text, err))
            return false;
        if (strlen(text.data) != text.size || ctk_starts_with(text.data, "!<"))
            continue;
        ctk_buffer result = {.arena = arena};
        if (replacement == for_pkg_config)
            ctk_buffer_format(&result, "ctk_tree=${pcfiledir}/%s\n",
                              ctk_path_relative(arena, ctk_path_parent(arena, node->path), ""));
        if (translate(memtree, node, text.data, replacement, &result)) {
            node->text = ctk_buffer_bytes(&result);
            node->executable = node->member && node->member->executable;
            node->shipped = node->member;
            node->member = NULL;
        }
    }
    return true;
}
