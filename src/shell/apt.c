/* What apt needs from this machine. The tree's sources.list names a list of mirrors for each
 * repository, and each entry mounts its own lists over those, so no location or login is stored. */
#include "internal.h"

#include "ctk/base/embedded.h"
#include "ctk/base/log.h"
#include "ctk/shell/diagnosis.h"
#include "ctk/store/store.h"

#include <stdlib.h>

#define OLD_LOCKFILE                                                                               \
    "the tree's lockfile predates apt in the shell, and has only the host's builds of its tools"
#define REFRESH "assemble the tree again with --refresh"

/* NULL where apt cannot use it. */
static const char *address_inside(ctk_entry *entry, const ctk_location *location, const char *path)
{
    ctk_arena *arena = entry->arena;
    const char *address = ctk_location_address(arena, location, path);
    if (location->remote && (location->query || entry->options->sources.offline))
        return NULL;
    if (location->remote) {
        const int scheme = (int)(strstr(address, "://") + strlen("://") - address);
        return location->login ? ctk_format(arena, "%.*s%s@%s", scheme, address, location->login,
                                            address + scheme)
                               : address;
    }
    if (access(address, R_OK | X_OK) != 0)
        return NULL;
    const char *inside = ctk_format(arena, CTK_SHELL_RUN "/mirrors/%zu", entry->binds.count);
    CTK_PUSH(arena, entry->binds, {address, inside, false});
    return ctk_format(arena, "file:%s", inside);
}

static void add_mirror_list(ctk_entry *entry, const ctk_store *store, const char *name)
{
    ctk_arena *arena = entry->arena;
    const size_t size = strcspn(name, "@");
    const char *source = ctk_copy_n(arena, name, size);
    const char *path = ctk_replace(arena, name + size + (name[size] != '\0'), "@", "/");
    ctk_locations locations;
    ctk_error unknown;
    ctk_buffer list = {.arena = arena};
    ctk_store_locations(arena, store, source, path, false, &locations, &unknown);
    for (size_t i = 0; i < locations.count; i++) {
        const char *address = address_inside(entry, &locations.items[i], path);
        if (address)
            ctk_buffer_format(&list, "%s\tpriority:%zu\n", address, i + 1);
    }
    /* apt then fails with this path in its message. */
    if (!list.size)
        ctk_buffer_format(&list, "file:/enter-the-shell-with--mirror/%s\n", source);
    CTK_PUSH(arena, entry->files, {ctk_path_join(arena, CTK_MIRROR_LISTS, name), list.data});
}

bool ctk_entry_find_apt_sources(ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    if (!entry->is_pure && entry->options->no_host_builds) {
        ctk_fail(err, CTK_USAGE, "--no-host-builds: " OLD_LOCKFILE);
        return ctk_remedy(err, REFRESH);
    }
    ctk_store *store;
    if (!entry->is_pure)
        return true;
    if (!ctk_store_open(arena, &entry->options->sources, &store, err))
        return false;
    const ctk_source_configs built_in = ctk_built_in_sources(arena);
    CTK_EACH (source, built_in)
        ctk_store_add_source(store, source->name, source->url, false);
    CTK_EACH (source, entry->tree->lock.sources)
        ctk_store_add_source(store, source->name, source->location, true);
    const ctk_strings names =
        ctk_optional_names(arena, ctk_format(arena, "%s" CTK_MIRROR_LISTS, entry->locked_root));
    CTK_EACH (name, names)
        add_mirror_list(entry, store, *name);
    const char *netrc =
        getenv("NETRC") ? getenv("NETRC") : ctk_path_join(arena, entry->home, ".netrc");
    if (ctk_is_file(netrc) && access(netrc, R_OK) == 0)
        CTK_PUSH(arena, entry->binds, {netrc, "/etc/apt/auth.conf.d/netrc.conf", false});
    return true;
}

bool ctk_entry_explain_missing_apt(const ctk_entry *entry, ctk_error *err)
{
    static const char directory[] = CTK_SHELL_RUN "/bin";
    if (entry->is_pure && entry->overlay)
        return true;
    const char *why =
        !entry->is_pure
            ? OLD_LOCKFILE "\n  remedy: " REFRESH
            : "packages cannot be installed without overlayfs\n  remedy: " CTK_OVERLAY_NEEDS;
    const ctk_bytes script = *ctk_embedded("src/shell/scripts/no-apt");
    setenv("PATH", ctk_format(entry->arena, "%s:%s", directory, getenv("PATH")), true);
    return ctk_make_directories(directory, err) &&
           ctk_write_file(CTK_SHELL_RUN "/bin/why", ctk_bytes_of(why), 0644, err) &&
           ctk_write_file(CTK_SHELL_RUN "/bin/apt", script, 0755, err) &&
           ctk_write_file(CTK_SHELL_RUN "/bin/apt-get", script, 0755, err);
}
