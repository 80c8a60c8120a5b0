/* The RPATH of each binary. Unlike a RUNPATH, it also serves the libraries that the binary loads.
 */
#include "bundler.h"

typedef struct {
    const ctk_bundler *bundler;
    const ctk_part *part;
    ctk_strings inside; /* entries that start with $ORIGIN */
    ctk_strings on_board;
} rpath;

static void add_inside(rpath *self, const char *directory)
{
    ctk_arena *arena = self->bundler->arena;
    const char *real =
        directory ? ctk_parts_resolve(arena, &self->bundler->parts, directory) : NULL;
    if (!real)
        return;
    const char *way = ctk_path_relative(arena, ctk_path_parent(arena, self->part->path), real);
    ctk_strings_add_once(arena, &self->inside,
                         ctk_path_join(arena, "$ORIGIN", ctk_equal(way, ".") ? "" : way));
}

/* What leads into its own prefix may be there for dlopen, and so may what leads to software that
 * the board keeps. */
static void keep_own_entries(rpath *self)
{
    ctk_arena *arena = self->bundler->arena;
    const ctk_audit *audit = self->bundler->audit;
    const ctk_part *part = self->part;
    ctk_prefix prefix = ctk_prefix_of_file(audit, part->source);
    ctk_run_paths old = ctk_run_paths_of(audit, &prefix, part->source, part->binary);
    CTK_EACH (entry, old) {
        bool absolute = *entry->text == '/';
        const char *directory = entry->directory ? entry->directory : absolute ? entry->text : NULL;
        if (!directory || entry->kind == CTK_RUN_PATH_STUBS)
            continue;
        if (!ctk_audit_board_path(audit, directory))
            add_inside(self, part->prefix
                                 ? ctk_bundle_path_in_prefix(arena, part->prefix, directory)
                                 : NULL);
        else if (absolute && entry->kind == CTK_RUN_PATH_OK &&
                 (audit->target->rootfs || ctk_audit_in_prefix(audit, directory)))
            ctk_strings_add_once(arena, &self->on_board, entry->text);
    }
}

static void add_needed_directories(rpath *self)
{
    const ctk_bundler *bundler = self->bundler;
    const ctk_needs *needs = ctk_map_get(&bundler->needs, self->part->source);
    CTK_EACH (need, *needs) {
        const ctk_part *held = ctk_map_get(&bundler->libraries, need->name);
        if (held && (held->prefix || held->reason == CTK_PART_PLUGIN))
            add_inside(self, ctk_path_parent(bundler->arena, held->path));
        if (held || need->outcome != CTK_NEED_FOUND)
            continue;
        const char *directory = ctk_path_parent(bundler->arena, need->provider->path);
        const char *on_board = ctk_audit_board_path(bundler->audit, directory);
        if (on_board && !ctk_strings_have(bundler->audit->system_directories, directory))
            ctk_strings_add_once(bundler->arena, &self->on_board, on_board);
    }
}

static const char *run_path_for(const ctk_bundler *bundler, const ctk_part *part,
                                ctk_strings prefix_directories)
{
    rpath self = {.bundler = bundler, .part = part};
    keep_own_entries(&self);
    add_needed_directories(&self);
    add_inside(&self, "lib");
    add_inside(&self, bundler->shared_directory);
    ctk_strings_add_each_once(bundler->arena, &self.inside, self.on_board);
    ctk_strings_add_each_once(bundler->arena, &self.inside, prefix_directories);
    return ctk_join(bundler->arena, self.inside, ":");
}

static bool needs_run_path(const ctk_part *part)
{
    return part->binary && ((part->maker == CTK_PART_USER && part->binary->needed.count) ||
                            (part->maker != CTK_PART_NVIDIA && part->binary->run_path));
}

void ctk_bundle_choose_run_paths(ctk_bundler *self)
{
    ctk_strings prefix_directories = ctk_tree_prefix_directories(self->arena, self->audit->tree);
    CTK_EACH (each, self->parts.list) {
        ctk_part *part = *each;
        const char *wanted =
            needs_run_path(part) ? run_path_for(self, part, prefix_directories) : NULL;
        if (wanted &&
            !(part->binary->run_path_inherited && ctk_equal(part->binary->run_path, wanted)))
            part->run_path = wanted;
    }
}
