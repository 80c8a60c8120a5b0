/* What dpkg has installed or removed in a layer. */
#include "layer.h"

#include "ctk/catalog/packages.h"
#include "ctk/shell/layer_view.h"

static ctk_package_index *read_stanzas(ctk_arena *arena, const char *root, const char *file)
{
    ctk_package_index *index = CTK_NEW(arena, ctk_package_index);
    ctk_package_index_read(
        arena, ctk_bytes_of(ctk_optional_text(arena, ctk_path_join(arena, root, file))), index);
    return index;
}

static const char *field(ctk_arena *arena, const ctk_package_index *index, const char *package,
                         const char *name)
{
    const ctk_package *found = ctk_map_get(&index->by_name, package);
    return found ? ctk_stanza_field(arena, found->stanza, name) : "";
}

ctk_strings ctk_shell_layer_packages(ctk_arena *arena, const ctk_tree *tree)
{
    const char *upper = ctk_path_join(arena, ctk_shell_layer_directory(arena, tree), "upper");
    const ctk_package_index *locked =
                                read_stanzas(arena, ctk_tree_path(arena, tree, CTK_SHELL_ROOT),
                                             "var/lib/dpkg/status"),
                            *merged = read_stanzas(arena, upper, "var/lib/ctk-sysroot/status"),
                            *layer = read_stanzas(arena, upper, "var/lib/dpkg/status"),
                            *marks = read_stanzas(arena, upper, "var/lib/apt/extended_states");
    ctk_strings names = {0};
    CTK_EACH (name, layer->names) {
        const char *status = field(arena, layer, *name, "Status");
        const char *version = field(arena, layer, *name, "Version");
        if (!ctk_ends_with(status, " installed") ||
            ctk_equal(field(arena, marks, *name, "Auto-Installed"), "1") ||
            ctk_equal(version, field(arena, locked, *name, "Version")) ||
            ctk_equal(version, field(arena, merged, *name, "Version")))
            continue;
        const bool is_pinned =
            ctk_starts_with(status, "hold") || ctk_map_get(&locked->by_name, *name);
        CTK_PUSH(arena, names, is_pinned ? ctk_format(arena, "%s=%s", *name, version) : *name);
    }
    ctk_strings_sort(&names);
    return names;
}

static void add_listed(ctk_arena *arena, const char *list, ctk_map *paths, void *value)
{
    const ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, list), "\n");
    CTK_EACH (line, lines) {
        ctk_map_put(arena, paths, *line, value);
        /* /bin and /lib are symlinks into /usr. */
        ctk_map_put(arena, paths, ctk_format(arena, "/usr%s", *line), value);
    }
}

ctk_map ctk_layer_package_files(const ctk_entry *entry)
{
    ctk_arena *arena = entry->arena;
    const char *info = ctk_layer_path(entry, "upper/var/lib/dpkg/info");
    const ctk_strings names = ctk_optional_names(arena, info);
    ctk_map paths = {0};
    CTK_EACH (name, names) {
        if (!ctk_ends_with(*name, ".list"))
            continue;
        add_listed(arena, ctk_path_join(arena, info, *name), &paths, arena);
        add_listed(arena, ctk_format(arena, "%s/var/lib/dpkg/info/%s", entry->locked_root, *name),
                   &paths, arena);
    }
    return paths;
}

typedef struct {
    const char *package;
    time_t installed;
} listed_file;

static ctk_map read_owners(ctk_arena *arena, const char *upper, ctk_archives *packages)
{
    const ctk_package_index *status = read_stanzas(arena, upper, "var/lib/dpkg/status");
    const char *info = ctk_path_join(arena, upper, "var/lib/dpkg/info");
    const ctk_strings names = ctk_optional_names(arena, info);
    ctk_map owners = {0};
    CTK_EACH (name, names) {
        const char *list = ctk_path_join(arena, info, *name);
        struct stat written;
        if (!ctk_ends_with(*name, ".list") || stat(list, &written) != 0)
            continue;
        char *package = ctk_copy_n(arena, *name, strlen(*name) - strlen(".list"));
        package[strcspn(package, ":")] = '\0';
        listed_file *owner = CTK_NEW(arena, listed_file);
        *owner = (listed_file){package, written.st_mtime};
        add_listed(arena, list, &owners, owner);
        CTK_PUSH(arena, *packages,
                 {.name = package,
                  .version = field(arena, status, package, "Version"),
                  .role = "target",
                  .source = "layer",
                  .layout = "layer",
                  .path = ctk_format(arena, "layer/%s.deb", package)});
    }
    return owners;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const ctk_record_entry *)a)->path, ((const ctk_record_entry *)b)->path);
}

bool ctk_layer_view_record(ctk_arena *arena, const ctk_layer_view *view, ctk_record *record,
                           ctk_archives *packages, ctk_error *err)
{
    const ctk_map owners = read_owners(arena, view->upper, packages);
    ctk_record_entries entries = {0};
    ctk_map hidden = {0};
    ctk_files files;
    if (!ctk_walk(arena, view->upper, &files, err))
        return false;
    CTK_EACH (file, files) {
        const char *path = ctk_path_join(arena, CTK_SYSROOT, file->path);
        const listed_file *owner = ctk_map_get(&owners, path + strlen(CTK_SYSROOT));
        if (!S_ISREG(file->status.st_mode) && !S_ISLNK(file->status.st_mode))
            continue;
        /* A file that is newer than its package's list was installed over the package's. */
        if (owner && file->status.st_mtime > owner->installed)
            owner = NULL;
        ctk_map_put(arena, &hidden, path, file);
        CTK_PUSH(arena, entries,
                 {.path = path,
                  .owner = owner ? owner->package : NULL,
                  .mode = file->status.st_mode & ACCESSPERMS});
    }
    CTK_EACH (entry, record->entries)
        if (!ctk_map_get(&hidden, entry->path))
            CTK_PUSH(arena, entries, *entry);
    CTK_SORT(entries, by_path);
    record->entries = entries;
    return true;
}
