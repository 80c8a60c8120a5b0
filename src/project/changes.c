/* What an update changed, archive by archive. */
#include "steps.h"

static const char *version_of(ctk_arena *arena, const ctk_archive *archive)
{
    if (!archive)
        return NULL;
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
        ctk_map_add(arena, &seen, identity(arena, archive));
    CTK_EACH (archive, ours)
        if (ctk_map_add(arena, &seen, identity(arena, archive)))
            CTK_PUSH(arena, found, *archive);
    return found;
}

/* The end of a list comes after every name. */
static int compare_names(const ctk_archive *a, const ctk_archive *b)
{
    if (!a || !b)
        return a ? -1 : 1;
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->role, b->role);
}

/* Both lists are sorted, so a removed archive meets the one that replaced it. */
static void add_changes(ctk_arena *arena, const char *board, ctk_archives before,
                        ctk_archives after, cJSON *changes)
{
    const ctk_archives removed = only_in(arena, before, after);
    const ctk_archives added = only_in(arena, after, before);
    for (size_t r = 0, a = 0; r < removed.count || a < added.count;) {
        const int order = compare_names(r < removed.count ? &removed.items[r] : NULL,
                                        a < added.count ? &added.items[a] : NULL);
        const ctk_archive *from = order <= 0 ? &removed.items[r++] : NULL;
        const ctk_archive *to = order >= 0 ? &added.items[a++] : NULL;
        cJSON *change = ctk_json_append_object(changes);
        if (board)
            ctk_json_add_string(change, "board", board);
        ctk_json_add_string(change, "name", (to ? to : from)->name);
        ctk_json_add_string(change, "role", (to ? to : from)->role);
        ctk_json_add_string(change, "from", version_of(arena, from));
        ctk_json_add_string(change, "to", version_of(arena, to));
    }
}

void ctk_project_changes(ctk_arena *arena, const ctk_lock *before, const ctk_lock *after,
                         cJSON *changes)
{
    const ctk_archives none = {0};
    CTK_EACH (target, after->targets) {
        const ctk_target *old = ctk_lock_target(before, target->directory, target->name);
        add_changes(arena, target->directory, old ? old->archives : none, target->archives,
                    changes);
    }
    CTK_EACH (old, before->targets)
        if (!ctk_lock_target(after, old->directory, old->name))
            add_changes(arena, old->directory ? old->directory : old->name, old->archives, none,
                        changes);
}
