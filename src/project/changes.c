/* What an update changed, archive by archive. */
#include "steps.h"

static const char *version_of(ctk_arena *arena, const ctk_archive *archive)
{
    return archive->version ? archive->version : ctk_format(arena, "%.12s", archive->sha256.hex);
}

static const char *identity(ctk_arena *arena, const ctk_archive *archive)
{
    return ctk_format(arena, "%s %s %s", archive->name, archive->role, archive->sha256.hex);
}

/* One file can be listed several times, under different paths. */
static ctk_archives only_in(ctk_arena *arena, ctk_archives ours, ctk_archives theirs)
{
    ctk_map seen = {0};
    ctk_archives found = {0};
    CTK_EACH (archive, theirs)
        ctk_map_put(arena, &seen, identity(arena, archive), archive);
    CTK_EACH (archive, ours) {
        if (!ctk_map_get(&seen, identity(arena, archive)))
            CTK_PUSH(arena, found, *archive);
        ctk_map_put(arena, &seen, identity(arena, archive), archive);
    }
    return found;
}

static int by_name(const void *left, const void *right)
{
    const ctk_change *a = left;
    const ctk_change *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->role, b->role);
}

static void add_changes(ctk_arena *arena, const char *board, ctk_archives before,
                        ctk_archives after, ctk_changes *all)
{
    ctk_changes changes = {0};
    const ctk_archives removed = only_in(arena, before, after);
    const ctk_archives added = only_in(arena, after, before);
    CTK_EACH (archive, removed)
        CTK_PUSH(arena, changes,
                 {board, archive->name, archive->role, version_of(arena, archive), NULL});
    CTK_EACH (archive, added) {
        const ctk_change change = {board, archive->name, archive->role, NULL,
                                   version_of(arena, archive)};
        ctk_change *replaced = NULL;
        CTK_EACH (other, changes)
            if (!other->to && by_name(other, &change) == 0)
                replaced = other;
        if (replaced)
            replaced->to = change.to;
        else
            CTK_PUSH(arena, changes, change);
    }
    CTK_SORT(changes, by_name);
    CTK_EACH (change, changes)
        CTK_PUSH(arena, *all, *change);
}

ctk_changes ctk_project_changes(ctk_arena *arena, const ctk_lock *before, const ctk_lock *after)
{
    ctk_changes changes = {0};
    const ctk_archives none = {0};
    CTK_EACH (target, after->targets) {
        const ctk_target *old = ctk_lock_target(before, target->directory, target->name);
        add_changes(arena, target->directory, old ? old->archives : none, target->archives,
                    &changes);
    }
    CTK_EACH (old, before->targets)
        if (!ctk_lock_target(after, old->directory, old->name))
            add_changes(arena, old->directory ? old->directory : old->name, old->archives, none,
                        &changes);
    return changes;
}
