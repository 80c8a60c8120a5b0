/* Libraries that look for plugins beside themselves, and so cannot be copied alone. */
#include "bundler.h"

#include "ctk/base/log.h"

enum {
    MAX_LIBRARY_SIZE = 64 << 20
};

ctk_strings ctk_bundle_board_files(const ctk_bundler *self, const char *root, ctk_strings patterns)
{
    ctk_strings files = {0};
    CTK_EACH (entry, self->record.entries) {
        if (!ctk_path_is_inside(entry->path, root))
            continue;
        const char *on_board = entry->path + strlen(root);
        if (!ctk_strings_match(patterns, on_board) ||
            ctk_json_matches(self->data, "build_only", on_board))
            continue;
        const char *path = ctk_tree_path(self->arena, self->audit->tree, entry->path);
        if (ctk_is_file(ctk_audit_real(self->audit, path)))
            CTK_PUSH(self->arena, files, path);
    }
    return files;
}

/* TEXT is a string in a library in DIRECTORY. Gives the name of the directory beside the library
 * that it is a path to, or NULL. A path from the root does not count, since it leads to the board's
 * plugins wherever the library is. */
static const char *sibling_named_by(ctk_arena *arena, const char *directory, const char *text)
{
    if (!ctk_is_word(text, "/._+-%") || ctk_starts_with(text, "/usr/") ||
        ctk_starts_with(text, "/lib/") || ctk_starts_with(text, "/opt/"))
        return NULL;
    const ctk_strings steps = ctk_split(arena, ctk_path_normal(arena, text, NULL), "/");
    for (size_t i = 0; i < steps.count; i++) {
        const char *before = i ? steps.items[i - 1] : "%s";
        const char *rest = ctk_join(arena, (ctk_strings){steps.items + i, steps.count - i, 0}, "/");
        const char *inner = ctk_path_parent(arena, ctk_copy_n(arena, rest, strcspn(rest, "%")));
        if ((*before == '%' || ctk_equal(before, ctk_path_name(directory))) &&
            ctk_is_directory(ctk_path_join(arena, directory, *inner ? inner : rest)))
            return steps.items[i];
    }
    return NULL;
}

/* A library that the data does not know is taken for a plugin host if it asks the loader where it
 * is, and names a directory of shared objects that is beside it. */
static ctk_strings guess_patterns(const ctk_bundler *self, const char *real)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings patterns = {0};
    ctk_binary binary;
    ctk_bytes content;
    ctk_error unreadable;
    if (!ctk_binary_read(&arena, real, CTK_READ_SYMBOLS, &binary, &unreadable) ||
        !(ctk_strings_have(binary.imports, "dladdr") ||
          ctk_strings_have(binary.imports, "dladdr1") ||
          ctk_strings_have(binary.imports, "dlinfo")) ||
        !ctk_read_file(&arena, real, MAX_LIBRARY_SIZE, &content, &unreadable))
        return patterns;
    const char *directory = ctk_path_parent(&arena, real);
    for (const char *text = content.data; text < content.data + content.size;
         text += strlen(text) + 1) {
        CTK_SCOPED_ARENA(scratch);
        const char *name = sibling_named_by(&scratch, directory, text);
        if (!name || ctk_json_matches(self->data, "not_plugin_directories", name))
            continue;
        const char *all =
            ctk_format(self->arena, "%s/%s/*", ctk_audit_board_path(self->audit, directory), name);
        const ctk_strings libraries = CTK_ARGV(&scratch, ctk_format(&scratch, "%s.so*", all));
        if (ctk_bundle_board_files(self, CTK_SYSROOT, libraries).count)
            ctk_strings_add_once(self->arena, &patterns, all);
    }
    return patterns;
}

const ctk_plugin_host *ctk_bundle_plugin_host(ctk_bundler *self, const char *name, const char *real)
{
    ctk_plugin_host *host = ctk_map_get(&self->plugin_hosts, real);
    if (host)
        return host;
    host = CTK_NEW(self->arena, ctk_plugin_host);
    ctk_map_put(self->arena, &self->plugin_hosts, real, host);
    if (!ctk_audit_board_path(self->audit, real))
        return host;
    const cJSON *known = NULL;
    CTK_DATA_EACH (entry, self->data, "plugin_hosts")
        if (ctk_json_matches(entry, "libraries", name))
            known = entry;
    ctk_strings patterns = ctk_json_strings(self->arena, known, "plugins");
    if (!known && !ctk_audit_component(&self->audit->facts, name))
        patterns = guess_patterns(self, real);
    if (patterns.count)
        *host = (ctk_plugin_host){!ctk_json_flag(known, "bundled"),
                                  ctk_bundle_board_files(self, CTK_SYSROOT, patterns)};
    return host;
}

bool ctk_bundle_plugin_loads(const ctk_bundler *self, const char *path)
{
    ctk_prefix prefix = ctk_prefix_of_file(self->audit, path);
    ctk_needs needs = ctk_load(self->audit, &prefix, path, true);
    CTK_EACH (need, needs)
        if (need->outcome == CTK_NEED_MISSING || need->outcome == CTK_NEED_STUB) {
            ctk_warn("%s is left out, since it needs %s, which the tree lacks",
                     ctk_audit_board_path(self->audit, path), need->name);
            return false;
        }
    return true;
}

void ctk_bundle_note_hosts(ctk_bundler *self)
{
    ctk_strings packages = {0};
    CTK_EACH (outside, self->outside) {
        const ctk_need *need = &outside->need;
        const char *real = need->outcome == CTK_NEED_FOUND ? need->provider->real : NULL;
        const char *package = ctk_bundle_package_of(self, ctk_bundle_archive_of(self, real));
        if (package && ctk_bundle_plugin_host(self, need->name, real)->stays)
            ctk_strings_add_once(self->arena, &packages, package);
    }
    ctk_strings_sort(&packages);
    if (packages.count)
        ctk_note(
            "the board needs these packages and their plugins, which a copy would not find: %s",
            ctk_join(self->arena, packages, " "));
}
