/* What installing the packages would have done, by the rules in profiles/sysroot.json. */
#include "ctk/tree/memtree.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/catalog/data.h"

#include <regex.h>

static void merge_usr(ctk_memtree *memtree, const ctk_root *root)
{
    static const char *const names[] = {"lib", "lib64"};
    for (size_t i = 0; i < CTK_COUNT(names); i++) {
        const char *directory = ctk_format(memtree->arena, "%s/usr/%s", root->prefix, names[i]);
        if (ctk_memtree_follow(memtree, directory))
            ctk_memtree_put_symlink(memtree, ctk_memtree_in_root(memtree, root, names[i]),
                                    directory);
    }
}

static const char *captured(ctk_arena *arena, const char *text, regmatch_t match)
{
    return match.rm_so < 0 ? "" : ctk_copy_n(arena, text + match.rm_so, match.rm_eo - match.rm_so);
}

static void add_alternatives(ctk_memtree *memtree, const ctk_root *root, const cJSON *rule)
{
    ctk_arena *arena = memtree->arena;
    ctk_nodes nodes = ctk_memtree_list(
        memtree, ctk_memtree_in_root(memtree, root, ctk_json_string(rule, "directory")));
    regex_t pattern;
    if (!nodes.count || regcomp(&pattern, ctk_json_string(rule, "name"), REG_EXTENDED) != 0)
        return;
    CTK_EACH (node, nodes) {
        const char *name = ctk_path_name((*node)->path);
        regmatch_t groups[2];
        if (regexec(&pattern, name, CTK_COUNT(groups), groups, 0) != 0)
            continue;
        const char *link = ctk_memtree_in_root(memtree, root, ctk_json_string(rule, "link"));
        link = strstr(link, "$0")
                   ? ctk_replace(arena, link, "$0", name)
                   : ctk_replace(arena, link, "$1", captured(arena, name, groups[1]));
        if (!ctk_memtree_is_vacant(memtree, link) || !ctk_memtree_follow(memtree, (*node)->path))
            continue;
        /* A .pc file finds the tree from where it is read, so it is copied. */
        ctk_node copy = **node;
        copy.path = link;
        if (copy.member && ctk_ends_with(link, ".pc"))
            ctk_memtree_put(memtree, copy);
        else
            ctk_memtree_put_alias(memtree, link, (*node)->path);
    }
    regfree(&pattern);
}

static void add_library_directory(ctk_memtree *memtree, const ctk_root *root, const char *directory,
                                  ctk_strings *found)
{
    const char *real = ctk_memtree_follow(memtree, ctk_memtree_in_root(memtree, root, directory));
    const char *top = ctk_format(memtree->arena, "%s/", root->prefix);
    /* The names go into scripts and colon-separated lists. */
    if (real && !ctk_memtree_at(memtree, real) && ctk_starts_with(real, top) &&
        ctk_is_word(real, "/._+-"))
        ctk_strings_add_once(memtree->arena, found, real + strlen(top));
}

static bool add_configured_directories(ctk_memtree *memtree, const ctk_root *root,
                                       ctk_strings *found, ctk_error *err)
{
    ctk_nodes files =
        ctk_memtree_list(memtree, ctk_memtree_in_root(memtree, root, "etc/ld.so.conf.d"));
    CTK_EACH (file, files) {
        const char *real = ctk_memtree_follow(memtree, (*file)->path);
        const ctk_node *node = real ? ctk_memtree_at(memtree, real) : NULL;
        ctk_bytes text;
        if (!node || !node->member || !ctk_ends_with((*file)->path, ".conf"))
            continue;
        if (!ctk_store_member_content(memtree->arena, node->member, &text, err))
            return false;
        ctk_strings lines = ctk_split(memtree->arena, text.data, "\r\n");
        CTK_EACH (line, lines)
            if (**line == '/')
                add_library_directory(memtree, root, ctk_trim(memtree->arena, *line + 1), found);
    }
    return true;
}

/* The name that begins as STEM does and ends in a version. The first in a library is its SONAME. */
static const char *soname_in(ctk_bytes content, const char *stem)
{
    const char *end = content.data + content.size;
    for (const char *at = content.data; (at = memmem(at, (size_t)(end - at), stem, strlen(stem)));
         at++)
        if (ctk_version_is_dotted(at + strlen(stem)))
            return at;
    return NULL;
}

/* Some packages have only libfoo.so.1.2, and leave it to ldconfig to make libfoo.so.1. */
static bool add_soname_links(ctk_memtree *memtree, const char *directory, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    ctk_nodes nodes = ctk_memtree_list(memtree, directory);
    ctk_map linked = {0};
    CTK_EACH (node, nodes)
        if ((*node)->link && ctk_glob("*.so.*", ctk_path_name((*node)->path)))
            ctk_map_put(arena, &linked, (*node)->link, *node);
    CTK_EACH (node, nodes) {
        const char *name = ctk_path_name((*node)->path);
        if (!(*node)->member || !ctk_glob("lib*.so.*.*", name) || ctk_map_get(&linked, name))
            continue;
        CTK_SCOPED_ARENA(scratch);
        ctk_bytes content;
        if (!ctk_store_member_content(&scratch, (*node)->member, &content, err))
            return false;
        const char *soname = soname_in(
            content, ctk_copy_n(arena, name, strstr(name, ".so.") - name + strlen(".so.")));
        const char *path = soname ? ctk_path_join(arena, directory, soname) : (*node)->path;
        if (ctk_memtree_is_vacant(memtree, path))
            ctk_memtree_put_alias(memtree, path, (*node)->path);
    }
    return true;
}

bool ctk_memtree_configure(ctk_memtree *memtree, const ctk_root *root,
                           ctk_strings *library_directories, ctk_error *err)
{
    const cJSON *rules = ctk_data(memtree->arena, "sysroot");
    merge_usr(memtree, root);
    CTK_DATA_EACH (rule, rules, "alternatives")
        add_alternatives(memtree, root, rule);
    if (!ctk_memtree_apply_vendor_rules(memtree, root, err) ||
        !add_configured_directories(memtree, root, library_directories, err))
        return false;
    ctk_strings usual = ctk_json_strings(memtree->arena, rules, "library_directories");
    CTK_EACH (directory, usual)
        add_library_directory(memtree, root, *directory, library_directories);
    CTK_EACH (directory, *library_directories)
        if (!add_soname_links(memtree, ctk_path_join(memtree->arena, root->prefix, *directory),
                              err))
            return false;
    return true;
}

/* They come first, as where a setup script has put them on LD_LIBRARY_PATH. */
static void add_prefix_directories(ctk_memtree *memtree)
{
    ctk_arena *arena = memtree->arena;
    const ctk_root *root = &ctk_sysroot_root;
    ctk_strings usual =
        ctk_json_strings(arena, ctk_data(arena, "sysroot"), "prefix_library_directories");
    CTK_EACH (prefix, memtree->target->prefixes) {
        if (!ctk_memtree_follow(memtree, ctk_memtree_in_root(memtree, root, *prefix + 1)))
            ctk_warn("the sysroot has no %s, so nothing in that prefix will be found: add its "
                     "packages with --package, or copy it from the board with --rootfs",
                     *prefix);
        CTK_EACH (directory, usual)
            add_library_directory(memtree, root, ctk_path_join(arena, *prefix + 1, *directory),
                                  &memtree->library_directories);
    }
}

bool ctk_memtree_finish_sysroot(ctk_memtree *memtree, ctk_error *err)
{
    add_prefix_directories(memtree);
    if (!ctk_memtree_configure(memtree, &ctk_sysroot_root, &memtree->library_directories, err))
        return false;
    ctk_buffer conf = {.arena = memtree->arena};
    CTK_EACH (directory, memtree->library_directories)
        ctk_buffer_format(&conf, "/%s\n", *directory);
    if (conf.size)
        ctk_memtree_put_text(memtree, CTK_SYSROOT "/etc/ld.so.conf", ctk_buffer_bytes(&conf));
    ctk_memtree_drop_dangling_symlinks(memtree);
    if (memtree->target->rootfs &&
        !ctk_memtree_follow(
            memtree, ctk_memtree_in_root(memtree, &ctk_sysroot_root, "usr/lib/{triplet}/crt1.o")))
        ctk_warn("the root file system has no usr/lib/%s/crt1.o, so nothing will link: install "
                 "libc6-dev on the board before copying it, or add --package libc6-dev",
                 memtree->target->triplet);
    return true;
}
