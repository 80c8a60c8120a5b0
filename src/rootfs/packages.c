/* The packages that the shell has installed. */
#include "rootfs.h"

#include "ctk/base/path.h"
#include "ctk/base/version.h"
#include "ctk/catalog/components.h"
#include "ctk/plan/plan.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    ctk_arena *arena;
    const ctk_memtree *shell;
    ctk_installed *installed;
    ctk_map lists; /* to a ctk_buffer of paths, by owner_key */
    ctk_strings cuda_packages;
} census;

/* NULL if the stanza's names could not be part of a file's. */
static ctk_installed_package *add(census *c, ctk_bytes stanza)
{
    ctk_installed_package *package = CTK_NEW(c->arena, ctk_installed_package);
    *package = (ctk_installed_package){
        .name = ctk_lower(c->arena, ctk_stanza_field(c->arena, stanza, "Package")),
        .version = ctk_stanza_field(c->arena, stanza, "Version"),
        .architecture = ctk_stanza_field(c->arena, stanza, "Architecture"),
        .stanza = stanza,
    };
    if (!ctk_is_word(package->name, "._+-") || !ctk_is_word(package->version, ".+~:-") ||
        !ctk_is_word(package->architecture, "-"))
        return NULL;
    CTK_PUSH(c->arena, c->installed->all, package);
    ctk_map_put(c->arena, &c->installed->by_name, package->name, package);
    return package;
}

static bool add_board(census *c, ctk_error *err)
{
    const ctk_node *file = ctk_shell_file(c->shell, "var/lib/dpkg/status");
    ctk_bytes text = {"", 0};
    if (file && file->member && !ctk_store_member_content(c->arena, file->member, &text, err))
        return false;
    ctk_package_index index = {0};
    ctk_package_index_read(c->arena, text, &index);
    CTK_EACH (name, index.names)
        for (const ctk_package *each = ctk_map_get(&index.by_name, *name); each; each = each->next)
            if (ctk_ends_with(ctk_stanza_field(c->arena, each->stanza, "Status"), " installed"))
                add(c, each->stanza);
    CTK_EACH (package, c->installed->all)
        (*package)->is_of_board = true;
    return true;
}

static void read_inventory(ctk_arena *arena, const ctk_layout *layout, const char *text,
                           ctk_installed_package *package)
{
    const ctk_strings lines = ctk_split(arena, text, "\n");
    CTK_EACH (line, lines) {
        ctk_shipped_file file = {.mode = (unsigned)strtoul(*line, NULL, 8),
                                 .path = strchr(*line, ' ') + 1};
        file.place = ctk_layout_place(
            arena, layout, S_ISDIR(file.mode) ? ctk_format(arena, "%s/", file.path) : file.path);
        if (file.place)
            CTK_PUSH(arena, package->files, file);
    }
}

static bool add_deb(census *c, const ctk_layout *layout, const ctk_archive *archive,
                    ctk_members members, ctk_error *err)
{
    ctk_bytes stanza = {"", 0}, inventory = stanza;
    ctk_members control = {0};
    CTK_EACH (member, members) {
        ctk_bytes *text = ctk_equal(member->path, CTK_CONTROL "control") ? &stanza
                          : ctk_equal(member->path, CTK_INVENTORY)       ? &inventory
                                                                         : NULL;
        if (text && !ctk_store_member_content(c->arena, member, text, err))
            return false;
        if (!text && ctk_starts_with(member->path, CTK_CONTROL))
            CTK_PUSH(c->arena, control, *member);
    }
    ctk_installed_package *package =
        ctk_map_get(&c->installed->by_name, ctk_stanza_field(c->arena, stanza, "Package"));
    package = package ? package : add(c, stanza);
    if (package) {
        package->archive = archive;
        package->control = control;
        read_inventory(c->arena, layout, inventory.data, package);
    }
    return true;
}

/* The toolkit's files go by component, since its archives are not NVIDIA's packages. */
static const char *owner_key(ctk_arena *arena, const ctk_archive *archive)
{
    return ctk_is_shell_layout(archive->layout) || !archive->component
               ? ctk_format(arena, "%s %s", archive->role, archive->name)
               : archive->component;
}

static void collect_lists(census *c)
{
    CTK_EACH (node, c->shell->nodes) {
        const ctk_archive *owner = (*node)->owner;
        if (!owner || ctk_root_of((*node)->path) != &ctk_shell_root ||
            ctk_equal(owner->layout, CTK_ROOT_LAYOUT))
            continue;
        const char *key = owner_key(c->arena, owner);
        ctk_buffer *list = ctk_map_get(&c->lists, key);
        if (!list) {
            list = CTK_NEW(c->arena, ctk_buffer);
            list->arena = c->arena;
            ctk_map_put(c->arena, &c->lists, key, list);
        }
        ctk_buffer_format(list, "%s\n", (*node)->path + strlen(CTK_SHELL_ROOT));
    }
}

/* For a package whose .deb is not at hand. The first to name an OWNER gets its files. */
static ctk_installed_package *describe(census *c, const char *name, const char *version,
                                       const char *owner)
{
    ctk_installed_package *package = ctk_map_get(&c->installed->by_name, name);
    if (package || !version)
        return package;
    package = add(c, ctk_bytes_of(ctk_format(
                         c->arena,
                         "Package: %s\nVersion: %s\nArchitecture: %s\nMaintainer: ctk-sysroot\n"
                         "Description: unpacked by ctk-sysroot\n",
                         name, version, ctk_debian_architecture(c->shell->target->arch))));
    const ctk_buffer *list = ctk_map_get(&c->lists, owner);
    if (package && list) {
        package->list = list->data;
        ctk_map_put(c->arena, &c->lists, owner, NULL);
    }
    return package;
}

static void add_nvidia_names(census *c, const char *component, const char *version)
{
    ctk_arena *arena = c->arena;
    const char *cuda = c->shell->target->cuda;
    const cJSON *table = ctk_json_get(ctk_data(arena, "shell"), "nvidia_packages");
    const char *release = ctk_format(arena, "%u", ctk_version_part(version, 0));
    const char *of_release = ctk_format(arena, "%s-%s", component, release);
    const ctk_strings names =
        ctk_json_strings(arena, table, ctk_json_get(table, of_release) ? of_release : component);
    version = strchr(version, '-') ? version : ctk_format(arena, "%s-1", version);
    CTK_EACH (pattern, names) {
        const char *name = ctk_replace(arena, *pattern, "{release}", release);
        name =
            ctk_replace(arena, name, "{major}", ctk_format(arena, "%u", ctk_version_part(cuda, 0)));
        name = ctk_replace(arena, name, "{cuda}",
                           ctk_replace(arena, ctk_version_series(arena, cuda), ".", "-"));
        ctk_installed_package *package = describe(c, name, version, component);
        if (package)
            package->is_pinned = true;
    }
}

static void add_toolkit(census *c, const ctk_target *tree)
{
    add_nvidia_names(c, "toolkit", tree->cuda);
    CTK_EACH (archive, tree->archives) {
        if (!archive->component)
            continue;
        add_nvidia_names(c, archive->component, archive->version ? archive->version : "0");
        if (!ctk_ends_with(archive->path, ".deb") || ctk_equal(archive->layout, "sysroot"))
            continue;
        ctk_installed_package *package = describe(c, archive->name, archive->version, "");
        if (package)
            package->is_pinned = true;
    }
    /* Projects read the board's release from it. apt may replace it with the real one. */
    if (tree->l4t)
        describe(c, "nvidia-l4t-core", ctk_format(c->arena, "%s-0", tree->l4t), "");
}

static void index_providers(census *c)
{
    CTK_EACH (package, c->installed->all) {
        const ctk_relations names = ctk_relations_parse(
            c->arena, ctk_stanza_field(c->arena, (*package)->stanza, "Provides"), ",");
        CTK_EACH (relation, names)
            ctk_map_put(c->arena, &c->installed->providers, relation->name, *package);
    }
}

/* An empty VALUE only removes the field. */
static ctk_bytes with_field(ctk_arena *arena, ctk_bytes stanza, const char *name, const char *value)
{
    const ctk_strings lines = ctk_split(arena, ctk_copy_n(arena, stanza.data, stanza.size), "\n");
    ctk_buffer text = {.arena = arena};
    bool is_old = false;
    CTK_EACH (line, lines) {
        if (!strchr(" \t", **line))
            is_old = !strncasecmp(*line, name, strlen(name)) && (*line)[strlen(name)] == ':';
        if (!is_old)
            ctk_buffer_format(&text, "%s\n", *line);
    }
    if (*value)
        ctk_buffer_format(&text, "%s: %s\n", name, value);
    return ctk_buffer_bytes(&text);
}

static bool is_unmet_need_of_cuda(const census *c, const char *need)
{
    const ctk_relations alternatives = ctk_relations_parse(c->arena, need, "|");
    bool names_cuda = false;
    CTK_EACH (relation, alternatives) {
        const ctk_installed_package *package = ctk_map_get(&c->installed->by_name, relation->name);
        if (ctk_map_get(&c->installed->providers, relation->name) ||
            (package && ctk_relation_admits(relation, package->version)))
            return false;
        names_cuda |= ctk_strings_match(c->cuda_packages, relation->name);
    }
    return names_cuda;
}

/* One unmet dependency makes apt refuse all work, and the plan leaves out those on CUDA and on its
 * driver. So the package loses them, and apt does not take what they name for installed. Any other
 * is for apt to report and to mend. The FIELD ends up on one line, as the first entry expects. */
static void drop_needs_of_cuda(const census *c, ctk_installed_package *package, const char *field)
{
    ctk_arena *arena = c->arena;
    const char *old = ctk_stanza_field(arena, package->stanza, field);
    const ctk_strings needs = ctk_split(arena, ctk_replace(arena, old, "\n", ""), ",");
    ctk_strings kept = {0};
    if (!needs.count)
        return;
    CTK_EACH (need, needs)
        if (!is_unmet_need_of_cuda(c, *need))
            CTK_PUSH(arena, kept, *need);
    /* To apt, the repository's package is now another version. */
    package->is_pinned |= kept.count < needs.count;
    package->stanza = with_field(arena, package->stanza, field, ctk_join(arena, kept, ","));
}

bool ctk_shell_packages(const ctk_memtree *shell, const ctk_memtree *tree, ctk_installed *installed,
                        ctk_error *err)
{
    census c = {.arena = shell->arena, .shell = shell, .installed = installed};
    const ctk_archives archives = shell->target->archives;
    collect_lists(&c);
    if (!add_board(&c, err))
        return false;
    CTK_EACH (archive, archives) {
        const ctk_layout *layout;
        if (ctk_equal(archive->layout, CTK_ROOT_LAYOUT) &&
            !(ctk_archive_layout(c.arena, shell->target, archive, &layout, err) &&
              add_deb(&c, layout, archive, shell->members[archive - archives.items], err)))
            return false;
        if (ctk_equal(archive->layout, "shell-package") ||
            ctk_equal(archive->layout, "shell-host-tool"))
            describe(&c, archive->name, archive->version, owner_key(c.arena, archive));
    }
    add_toolkit(&c, tree->target);
    index_providers(&c);
    c.cuda_packages = ctk_cuda_packages_load(c.arena, ctk_components_load(c.arena));
    CTK_EACH (package, installed->all) {
        drop_needs_of_cuda(&c, *package, "Pre-Depends");
        drop_needs_of_cuda(&c, *package, "Depends");
    }
    return true;
}
