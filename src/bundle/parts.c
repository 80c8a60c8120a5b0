/* The list of files to write, in which no two differ and have one path. */
#include "bundler.h"

#include "ctk/base/log.h"
#include "ctk/tree/root.h"

bool ctk_same_content(const char *a, const char *b)
{
    ctk_digest first, second;
    ctk_error err;
    return ctk_equal(a, b) ||
           (ctk_hash_file(a, &first, NULL, &err) && ctk_hash_file(b, &second, NULL, &err) &&
            ctk_equal(first.hex, second.hex));
}

static const char *link_at(ctk_arena *arena, const char *path, const void *parts)
{
    (void)arena;
    const ctk_part *part = ctk_map_get(&((const ctk_parts *)parts)->by_path, path);
    return part && S_ISLNK(part->mode) ? part->text : NULL;
}

const char *ctk_parts_resolve(ctk_arena *arena, const ctk_parts *parts, const char *path)
{
    bool escaped = false;
    const char *resolved = ctk_path_resolve(arena, path, link_at, parts, &escaped);
    return escaped ? NULL : resolved;
}

ctk_part *ctk_parts_follow(ctk_arena *arena, const ctk_parts *parts, const char *path)
{
    const char *resolved = path ? ctk_parts_resolve(arena, parts, path) : NULL;
    return resolved ? ctk_map_get(&parts->by_path, resolved) : NULL;
}

ctk_part ctk_part_of_file(const ctk_bundler *self, const char *path, const char *real,
                          ctk_part_reason reason, const char *why)
{
    const ctk_binary *binary = ctk_audit_binary(self->audit, real);
    const bool linked = ctk_binary_is_linked(binary);
    return (ctk_part){path,       S_IFREG | (linked ? 0755 : 0644),
                      real,       .binary = linked ? binary : NULL,
                      .why = why, .reason = reason};
}

static bool is_same(const ctk_part *a, const ctk_part *b)
{
    if ((a->mode & S_IFMT) != (b->mode & S_IFMT) || !ctk_equal(a->text, b->text))
        return false;
    return S_ISDIR(a->mode) || a->text || ctk_same_content(a->source, b->source);
}

bool ctk_fail_clash(const ctk_part *old, const ctk_part *part, ctk_error *err)
{
    ctk_fail(err, CTK_USAGE, "%s and %s differ, but would both be %s in the bundle",
             old->source ? old->source : "a directory", part->source ? part->source : "a directory",
             old->path);
    return ctk_remedy(err, "rename one of them, or make two bundles");
}

/* PART's directory is among the parts. */
static bool put(ctk_arena *arena, ctk_parts *parts, ctk_part part, ctk_error *err)
{
    ctk_part *held = ctk_map_get(&parts->by_path, part.path);
    if (held && !is_same(held, &part))
        return ctk_fail_clash(held, &part, err);
    if (!held) {
        held = CTK_NEW(arena, ctk_part);
        *held = part;
        CTK_PUSH(arena, parts->list, held);
        ctk_map_put(arena, &parts->by_path, held->path, held);
    }
    if (part.is_private) {
        held->mode &= part.mode;
        held->is_private = true;
    }
    return true;
}

bool ctk_parts_add(ctk_arena *arena, ctk_parts *parts, ctk_part part, ctk_error *err)
{
    const char *directory = ctk_parts_resolve(arena, parts, ctk_path_parent(arena, part.path));
    if (!directory) {
        ctk_fail(err, CTK_USAGE, "%s would be written through a symlink that leaves the bundle",
                 part.path);
        return ctk_remedy(err, "put a directory in place of that symlink");
    }
    part.path = ctk_path_join(arena, directory, ctk_path_name(part.path));
    for (const char *slash = part.path; (slash = strchr(slash, '/')); slash++) {
        ctk_part parent = {.path = ctk_copy_n(arena, part.path, (size_t)(slash - part.path)),
                           .mode = S_IFDIR | 0755};
        if (!put(arena, parts, parent, err))
            return false;
    }
    return put(arena, parts, part, err);
}

/* A package that only the shell has keeps its licence where dpkg puts it. NULL for none. */
static const char *license_directory(const ctk_bundler *self, const char *owner)
{
    ctk_arena *arena = self->arena;
    const char *root = self->audit->tree->root,
               *doc = ctk_format(arena, "/usr/share/doc/%s", owner);
    const ctk_strings candidates =
        CTK_ARGV(arena, ctk_format(arena, "%s/share/licenses/%s", root, owner),
                 ctk_format(arena, "%s/" CTK_SHELL_ROOT "%s", root, doc));
    CTK_EACH (candidate, candidates) {
        const char *real = ctk_absolute_path(arena, *candidate);
        if (ctk_is_directory(real) && ctk_path_is_inside(real, root))
            return real;
    }
    const ctk_layer_view *layer = self->audit->layer;
    const char *installed =
        layer ? ctk_layer_view_file(arena, layer, ctk_path_join(arena, doc, "copyright")) : NULL;
    return installed ? ctk_path_parent(arena, installed) : NULL;
}

static bool add_license(const ctk_bundler *self, ctk_parts *parts, const char *directory,
                        const char *owner, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const char *source = license_directory(self, owner);
    ctk_files files = {0};
    if (source && !ctk_walk(arena, source, &files, err))
        return false;
    bool found = false;
    CTK_EACH (file, files) {
        ctk_part part = {
            .path = ctk_format(arena, "%s/%s/%s", directory, owner, file->path),
            .mode = S_IFREG | 0644,
            .source = ctk_path_join(arena, source, file->path),
            .owner = owner,
            .why = ctk_format(arena, "licence of %s", owner),
            .reason = CTK_PART_ADDED,
        };
        if (!ctk_is_file(part.source))
            continue;
        found = true;
        if (!ctk_map_get(&parts->by_path, part.path) && !ctk_parts_add(arena, parts, part, err))
            return false;
    }
    if (!found)
        ctk_warn("the tree has no licence text for %s, so the bundle has none", owner);
    return true;
}

bool ctk_parts_add_licenses(const ctk_bundler *self, ctk_parts *parts, const char *directory,
                            ctk_error *err)
{
    ctk_strings owners = {0};
    CTK_EACH (each, parts->list) {
        const ctk_part *part = *each;
        if (part->owner)
            ctk_strings_add_once(self->arena, &owners, part->owner);
        else if (part->maker == CTK_PART_NVIDIA && part->reason != CTK_PART_INSTALLED)
            ctk_warn("%s is not the tree's, so the bundle has no licence text for it",
                     part->source);
    }
    CTK_EACH (owner, owners)
        if (!add_license(self, parts, directory, *owner, err))
            return false;
    return true;
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(ctk_part *const *)a)->path, (*(ctk_part *const *)b)->path);
}

void ctk_parts_sort(ctk_parts *parts)
{
    CTK_SORT(parts->list, by_path);
}
