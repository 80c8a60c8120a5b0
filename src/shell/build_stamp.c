/* Every tree has its files at the same paths and with the same time, so make and Ninja cannot tell
 * one from another. The shell's build-directory script does, by the name that is chosen here. */
#include "internal.h"

#include "ctk/base/map.h"

/* A tree that has only gained archives lists its earlier names after its own, so `add` costs no
 * rebuild. */
bool ctk_entry_keep_build_stamp(ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    const char *inputs = ctk_shell_build_inputs(arena, entry->tree->target);
    const char *before = ctk_optional_text(arena, ctk_layer_path(entry, "inputs"));
    const ctk_strings old = ctk_split(arena, before, "\n"), now = ctk_split(arena, inputs, "\n");
    ctk_map present = {0};
    CTK_EACH (line, now)
        ctk_map_put(arena, &present, *line, line);
    bool is_kept = old.count > 1 && ctk_starts_with(old.items[0], CTK_BUILD_STAMP "=");
    for (size_t i = 1; i < old.count; i++)
        is_kept &= ctk_map_get(&present, old.items[i]) != NULL;
    const char *fresh = ctk_shell_build_stamp(arena, entry->tree->target);
    const char *stamp = is_kept ? old.items[0] : fresh;
    if (!ctk_starts_with(stamp, fresh))
        stamp = ctk_format(arena, "%s %s", fresh, stamp + strlen(CTK_BUILD_STAMP "="));
    const char *text = ctk_format(arena, "%s\n%s", stamp, inputs);
    CTK_EACH (variable, entry->environment)
        if (ctk_equal(*variable, fresh))
            *variable = stamp;
    return ctk_equal(text, before) ||
           ctk_write_file(ctk_layer_path(entry, "inputs"), ctk_bytes_of(text), 0644, err);
}
