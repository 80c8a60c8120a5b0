/* What the first entry needs to finish the root: the packages whose scripts must run, the stand-ins
 * for those scripts, and what a tree cannot hold. */
#include "rootfs.h"

#include "ctk/base/path.h"

#include <sys/stat.h>

typedef struct {
    const ctk_installed *installed;
    ctk_map seen;
    ctk_buffer text;
} ordering;

/* In a cycle, the package that was reached first comes last. */
static void visit(ordering *o, const ctk_installed_package *package)
{
    ctk_arena *arena = o->text.arena;
    if (!package || !package->archive || !ctk_map_add(arena, &o->seen, package->name))
        return;
    const char *fields =
        ctk_format(arena, "%s,%s", ctk_stanza_field(arena, package->stanza, "Pre-Depends"),
                   ctk_stanza_field(arena, package->stanza, "Depends"));
    const ctk_relations needs = ctk_relations_parse(arena, fields, ",|");
    CTK_EACH (need, needs) {
        const ctk_installed_package *real = ctk_map_get(&o->installed->by_name, need->name);
        visit(o, real ? real : ctk_map_get(&o->installed->providers, need->name));
    }
    ctk_buffer_format(&o->text, "%s:%s %s\n", package->name, package->architecture,
                      package->version);
}

static ctk_bytes order_of(ctk_arena *arena, const ctk_installed *installed)
{
    ordering o = {.installed = installed, .text = {.arena = arena}};
    visit(&o, ctk_map_get(&installed->by_name, "base-passwd"));
    visit(&o, ctk_map_get(&installed->by_name, "base-files"));
    CTK_EACH (package, installed->all)
        if (ctk_equal(ctk_stanza_field(arena, (*package)->stanza, "Essential"), "yes"))
            visit(&o, *package);
    CTK_EACH (package, installed->all)
        visit(&o, *package);
    return ctk_buffer_bytes(&o.text);
}

typedef struct {
    ctk_memtree *shell;
    ctk_strings *directories;
    ctk_map modes; /* of those directories, in octal */
    ctk_buffer rest;
} fixups;

static void need_directory(fixups *f, const char *place, unsigned mode)
{
    ctk_memtree *shell = f->shell;
    const char *path = ctk_after(ctk_memtree_locate(shell, place), CTK_SHELL_ROOT "/");
    if (!path || ctk_map_get(&f->modes, path))
        return;
    place = ctk_shell_path(shell, path);
    if (ctk_map_get(&shell->directories, place)
            ? mode == 0755
            : ctk_memtree_at(shell, place) || ctk_memtree_obstacle(shell, place))
        return;
    CTK_PUSH(shell->arena, *f->directories, path);
    ctk_map_put(shell->arena, &f->modes, path, ctk_format(shell->arena, "%o", mode));
}

static void add_modes(fixups *f, const ctk_installed_package *package)
{
    CTK_EACH (file, package->files) {
        const unsigned mode = file->mode & ALLPERMS;
        if (S_ISDIR(file->mode))
            need_directory(f, file->place, mode);
        if (!S_ISREG(file->mode) || mode == 0644 || mode == 0755)
            continue;
        const ctk_node *node = ctk_memtree_at(f->shell, file->place);
        if (node && node->owner == package->archive)
            ctk_buffer_format(&f->rest, "mode\t%o\t%s\n", mode,
                              file->place + strlen(CTK_SHELL_ROOT));
    }
}

static ctk_bytes fixups_of(ctk_memtree *shell, const ctk_installed *installed, ctk_nodes symlinks,
                           ctk_strings *directories)
{
    ctk_arena *arena = shell->arena;
    fixups f = {.shell = shell, .directories = directories, .rest = {.arena = arena}};
    const ctk_strings usual = *directories;
    *directories = (ctk_strings){0};
    CTK_EACH (package, installed->all)
        add_modes(&f, *package);
    CTK_EACH (path, usual)
        need_directory(&f, ctk_shell_path(shell, *path), 0755);
    CTK_EACH (link, symlinks) {
        const ctk_node *now = ctk_memtree_at(shell, (*link)->path);
        if (now ? !now->original_target || ctk_equal(now->link, now->original_target)
                : ctk_memtree_obstacle(shell, (*link)->path) != NULL)
            continue;
        need_directory(&f, ctk_path_parent(arena, (*link)->path), 0755);
        ctk_buffer_format(&f.rest, "symlink\t%s\t%s\n", (*link)->original_target,
                          (*link)->path + strlen(CTK_SHELL_ROOT));
    }
    ctk_buffer text = {.arena = arena};
    ctk_strings_sort(directories);
    CTK_EACH (path, *directories)
        ctk_buffer_format(&text, "directory\t%s\t/%s\n", (const char *)ctk_map_get(&f.modes, *path),
                          *path);
    ctk_buffer_text(&text, ctk_buffer_string(&f.rest));
    return ctk_buffer_bytes(&text);
}

void ctk_shell_add_setup(ctk_memtree *shell, const ctk_installed *installed, ctk_nodes symlinks,
                         ctk_strings stand_ins, ctk_strings *directories)
{
    ctk_arena *arena = shell->arena;
    ctk_memtree_put_text(shell, CTK_SHELL_SETUP "/packages", order_of(arena, installed));
    ctk_memtree_put_text(shell, CTK_SHELL_SETUP "/stand-ins",
                         ctk_bytes_of(ctk_format(arena, "%s\n", ctk_join(arena, stand_ins, "\n"))));
    ctk_memtree_put_text(shell, CTK_SHELL_SETUP "/fixups",
                         fixups_of(shell, installed, symlinks, directories));
}
