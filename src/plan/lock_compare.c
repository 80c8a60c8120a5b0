/* How two locks differ, in words. */
#include "ctk/plan/lock.h"

static const char *identity(ctk_arena *arena, const ctk_archive *archive)
{
    return ctk_format(arena, "%s %s %s %s %s %s %ju", archive->name, archive->role, archive->source,
                      archive->path, archive->layout, archive->sha256.hex,
                      (uintmax_t)archive->size);
}

static void add_lacking(ctk_arena *arena, const char *what, ctk_archives these, ctk_archives those,
                        ctk_strings *lines)
{
    ctk_map present = {0};
    CTK_EACH (archive, those)
        ctk_map_put(arena, &present, identity(arena, archive), archive);
    CTK_EACH (archive, these)
        if (!ctk_map_get(&present, identity(arena, archive)))
            CTK_PUSH(arena, *lines,
                     ctk_format(arena, "%s %s %s (%s, SHA-256 %.12s)", what, archive->name,
                                archive->version ? archive->version : archive->path, archive->role,
                                archive->sha256.hex));
}

static const char *one_line(ctk_arena *arena, const cJSON *value)
{
    return value ? ctk_trim(arena, ctk_json_text(arena, value)) : "null";
}

static const cJSON *settings_of(ctk_arena *arena, const ctk_lock *lock, const ctk_target *target)
{
    const ctk_lock own = ctk_lock_of_target(arena, lock, target);
    own.targets.items->cpu_is_inferred = false;
    return ctk_json_get(ctk_lock_json(arena, &own), "targets")->child;
}

static void add_settings(ctk_arena *arena, const cJSON *locked, const cJSON *wanted,
                         ctk_strings *lines)
{
    const cJSON *value;
    cJSON_ArrayForEach (value, wanted) {
        const cJSON *old = cJSON_GetObjectItemCaseSensitive(locked, value->string);
        if (!old && ctk_equal(value->string, "cpu"))
            continue; /* an older lockfile whose GPUs imply none */
        if (!ctk_equal(value->string, "archives") && !cJSON_Compare(old, value, true))
            CTK_PUSH(arena, *lines,
                     ctk_format(arena, "\"%s\" is %s in the lock, and now %s", value->string,
                                one_line(arena, old), one_line(arena, value)));
    }
    if (ctk_json_get(locked, "prefixes") && !ctk_json_get(wanted, "prefixes"))
        CTK_PUSH(arena, *lines, "the lock has \"prefixes\", and now there are none");
}

ctk_strings ctk_lock_differences(ctk_arena *arena, const ctk_lock *locked, const ctk_lock *wanted)
{
    ctk_strings lines = {0};
    CTK_EACH (old, locked->targets)
        if (!ctk_lock_target(wanted, old->directory, NULL))
            CTK_PUSH(arena, lines, ctk_format(arena, "only the lock has the tree %s", old->name));
    CTK_EACH (target, wanted->targets) {
        const ctk_target *old = ctk_lock_target(locked, target->directory, NULL);
        if (!old) {
            CTK_PUSH(arena, lines, ctk_format(arena, "the lock lacks the tree %s", target->name));
            continue;
        }
        add_settings(arena, settings_of(arena, locked, old), settings_of(arena, wanted, target),
                     &lines);
        add_lacking(arena, "only the lock has", old->archives, target->archives, &lines);
        add_lacking(arena, "the lock lacks", target->archives, old->archives, &lines);
    }
    return lines;
}
