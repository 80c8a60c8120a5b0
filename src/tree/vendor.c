/* What vendors' install scripts do, and the faults of their packages, by the rules in
 * profiles/sysroot.json. */
#include "ctk/tree/memtree.h"

#include "ctk/catalog/data.h"

/* The files and directories below DIRECTORY that PATTERN matches, where a `*` stays in one name. */
static void add_matches(const ctk_memtree *memtree, const char *directory, const char *pattern,
                        ctk_strings *found)
{
    const size_t size = strcspn(pattern, "/");
    const char *name = ctk_copy_n(memtree->arena, pattern, size);
    const ctk_strings entries = ctk_memtree_entries(memtree, directory);
    CTK_EACH (path, entries) {
        if (!ctk_glob(name, ctk_path_name(*path)))
            continue;
        if (pattern[size])
            add_matches(memtree, *path, pattern + size + 1, found);
        else if (ctk_memtree_follow(memtree, *path))
            CTK_PUSH(memtree->arena, *found, *path);
    }
}

/* Does ROOT have the path in the rule's KEY? */
static bool has(const ctk_memtree *memtree, const ctk_root *root, const cJSON *rule,
                const char *key)
{
    return ctk_memtree_follow(memtree,
                              ctk_memtree_in_root(memtree, root, ctk_json_string(rule, key)));
}

/* Not a symlink, since CMake files find their package from the path by which they are read. */
static void add_cmake_include(ctk_memtree *memtree, const char *path, const char *match)
{
    ctk_arena *arena = memtree->arena;
    const char *text =
        ctk_format(arena,
                   "get_filename_component(_ctk_here \"${CMAKE_CURRENT_LIST_DIR}\" REALPATH)\n"
                   "include(\"${_ctk_here}/%s\")\n",
                   ctk_path_relative(arena, ctk_path_parent(arena, path), match));
    ctk_memtree_put_text(memtree, path, ctk_bytes_of(text));
}

/* The rule's libraries that the root has, as flags. Releases differ in which they ship. */
static const char *link_flags(const ctk_memtree *memtree, const ctk_root *root, const cJSON *rule)
{
    ctk_arena *arena = memtree->arena;
    const char *directory =
        ctk_memtree_in_root(memtree, root, ctk_json_string_or(rule, "library_directory", ""));
    ctk_strings names = ctk_json_strings(arena, rule, "libraries");
    ctk_buffer flags = {.arena = arena};
    CTK_EACH (name, names)
        if (ctk_memtree_follow(memtree, ctk_format(arena, "%s/lib%s.so", directory, *name)))
            ctk_buffer_format(&flags, " -l%s", *name);
    return ctk_buffer_string(&flags);
}

static void add_file(ctk_memtree *memtree, const ctk_root *root, const cJSON *rule,
                     const char *path, const ctk_archive *owner)
{
    ctk_arena *arena = memtree->arena;
    const char *version = owner->version ? owner->version : "0";
    const char *text =
        ctk_format(arena, "%s\n", ctk_join(arena, ctk_json_strings(arena, rule, "lines"), "\n"));
    text = ctk_replace(arena, text, "{triplet}", memtree->target->triplet);
    text = ctk_replace(arena, text, "{libraries}", link_flags(memtree, root, rule));
    text = ctk_replace(arena, text, "{version}",
                       ctk_copy_n(arena, version, strspn(version, "0123456789.")));
    ctk_memtree_put(memtree, (ctk_node){.path = path, .text = ctk_bytes_of(text), .owner = owner});
}

/* Makes the rule's file if nothing is there. One that ends in a slash takes the name of the match.
 */
static void add(ctk_memtree *memtree, const ctk_root *root, const cJSON *rule, const char *match)
{
    const char *link = ctk_json_string(rule, "link"), *file = ctk_json_string(rule, "file");
    const char *path = link ? link : ctk_json_string_or(rule, "included_by", file);
    if (ctk_ends_with(path, "/"))
        path = ctk_path_join(memtree->arena, path, ctk_path_name(match));
    path = ctk_memtree_locate(memtree, ctk_memtree_in_root(memtree, root, path));
    if (!path || ctk_root_of(path) != root || !ctk_memtree_is_vacant(memtree, path) ||
        (ctk_json_get(rule, "if") && !has(memtree, root, rule, "if")))
        return;
    const ctk_archive *owner = ctk_memtree_first(memtree, match)->owner;
    if (link)
        ctk_memtree_put_alias(memtree, path, match);
    else if (file && owner)
        add_file(memtree, root, rule, path, owner);
    else if (!file && ctk_is_word(match, "/._+-"))
        add_cmake_include(memtree, path, match);
}

static bool correct(ctk_memtree *memtree, const ctk_root *root, const cJSON *rule,
                    const char *match, ctk_error *err)
{
    ctk_node *node = ctk_memtree_at(memtree, match);
    if (!node || node->link || has(memtree, root, rule, "unless"))
        return true;
    ctk_bytes text = node->text;
    if (node->member && !ctk_store_member_content(memtree->arena, node->member, &text, err))
        return false;
    const char *old = ctk_json_string(rule, "replace");
    if (strstr(text.data, old)) {
        node->text = ctk_bytes_of(
            ctk_replace(memtree->arena, text.data, old, ctk_json_string_or(rule, "with", "")));
        node->member = NULL;
    }
    return true;
}

bool ctk_memtree_apply_vendor_rules(ctk_memtree *memtree, const ctk_root *root, ctk_error *err)
{
    CTK_DATA_EACH (rule, ctk_data(memtree->arena, "sysroot"), "vendor") {
        const char *pattern = ctk_memtree_in_root(memtree, root, ctk_json_string(rule, "path"));
        ctk_strings all = {0};
        add_matches(memtree, root->prefix, pattern + strlen(root->prefix) + 1, &all);
        ctk_strings_sort(&all);
        /* Later names, and so newer releases, come first. */
        while (all.count) {
            const char *match = all.items[--all.count];
            if (!ctk_json_get(rule, "replace"))
                add(memtree, root, rule, match);
            else if (!correct(memtree, root, rule, match, err))
                return false;
        }
    }
    return true;
}
