/* The user's pip settings, with the certificates and directories that they name. */
#include "internal.h"

#include <stdlib.h>

/* Only what pip reads, since these are shared read-only. */
static const char input_keys[] = "*cert find?links *index?url constraint";

/* What pip would write to a directory of this machine goes to the layer. */
static void redirect_output(ctk_entry *entry, const char *key, const char *path)
{
    if (*path != '/' || ctk_entry_is_shared(entry, path))
        return;
    if (ctk_glob("cache?dir", key))
        CTK_PUSH(entry->arena, entry->environment, "PIP_CACHE_DIR=" CTK_SHELL_HOME "/.cache/pip");
    else if (ctk_equal(key, "log"))
        CTK_PUSH(entry->arena, entry->environment, "PIP_LOG=" CTK_SHELL_HOME "/.cache/pip.log");
}

static void lend_named_files(ctk_entry *entry, const char *file)
{
    ctk_arena *arena = entry->arena;
    const ctk_strings keys = ctk_split(arena, input_keys, " ");
    ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, file), "\r\n");
    bool is_input = false;
    size_t key_indent = SIZE_MAX;
    CTK_EACH (line, lines) {
        const size_t indent = strspn(*line, " \t");
        const char *value = *line + indent;
        if (strchr("#;", *value))
            continue;
        /* A line that is indented further than a key continues its value. */
        if (indent <= key_indent) {
            size_t size = strcspn(value, "=:");
            const char *key = ctk_trim(arena, ctk_copy_n(arena, value, size));
            is_input = ctk_strings_match(keys, ctk_lower(arena, key));
            key_indent = *key == '[' ? SIZE_MAX : indent;
            value += size + (value[size] != '\0');
            redirect_output(entry, ctk_lower(arena, key), ctk_trim(arena, value));
        }
        if (is_input)
            ctk_entry_lend_paths(entry, ctk_trim(arena, value));
    }
}

void ctk_entry_add_pip_settings(ctk_entry *entry)
{
    ctk_arena *arena = entry->arena;
    const char *named = getenv("PIP_CONFIG_FILE");
    const char *directory = getenv("XDG_CONFIG_HOME");
    /* That variable stays outside, so pip would not find the file. */
    const char *moved =
        directory && *directory == '/' ? ctk_path_join(arena, directory, "pip/pip.conf") : NULL;
    if (!named && moved && ctk_is_file(moved)) {
        named = moved;
        CTK_PUSH(arena, entry->environment, ctk_format(arena, "PIP_CONFIG_FILE=%s", moved));
        ctk_entry_lend_paths(entry, moved);
    }
    ctk_strings files = CTK_ARGV(arena, "/etc/pip.conf", "/etc/xdg/pip/pip.conf",
                                 ctk_path_join(arena, entry->home, ".pip/pip.conf"),
                                 ctk_path_join(arena, entry->home, ".config/pip/pip.conf"), named);
    CTK_EACH (file, files)
        lend_named_files(entry, *file);
}
