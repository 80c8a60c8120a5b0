/* dpkg's database, as unpacking and configuring the packages would have left it. */
#include "rootfs.h"

#include "ctk/base/path.h"

#include <sys/stat.h>

static const char *path_of(const ctk_memtree *shell, const char *file)
{
    return ctk_format(shell->arena, CTK_SHELL_ROOT "/var/lib/dpkg/%s", file);
}

/* As dpkg names it in files. */
static const char *id_of(ctk_arena *arena, const ctk_installed_package *package)
{
    return ctk_equal(ctk_stanza_field(arena, package->stanza, "Multi-Arch"), "same")
               ? ctk_format(arena, "%s:%s", package->name, package->architecture)
               : package->name;
}

static const char *info_path(const ctk_memtree *shell, const char *id, const char *kind)
{
    return path_of(shell, ctk_format(shell->arena, "info/%s.%s", id, kind));
}

static void add_unless_present(ctk_memtree *shell, const char *path, ctk_bytes text)
{
    if (!ctk_memtree_at(shell, path))
        ctk_memtree_put_text(shell, path, text);
}

/* The lines of one of its control files, which come from the board where it has the package. */
static bool read_lines(const ctk_memtree *shell, const char *id, const char *kind,
                       ctk_strings *lines, ctk_error *err)
{
    const ctk_node *node = ctk_memtree_at(shell, info_path(shell, id, kind));
    ctk_bytes text = {"", 0};
    if (node && node->member && !ctk_store_member_content(shell->arena, node->member, &text, err))
        return false;
    *lines = ctk_split(shell->arena, text.data, "\r\n");
    return true;
}

/* For dpkg-shlibdeps, where there is no .deb: each library asks for its upstream version. */
static ctk_bytes guess_shlibs(ctk_arena *arena, const char *name, const char *version,
                              const char *files)
{
    const char *revision = strrchr(version, '-');
    const char *upstream =
        revision ? ctk_copy_n(arena, version, (size_t)(revision - version)) : version;
    ctk_buffer text = {.arena = arena};
    ctk_strings paths = ctk_split(arena, files, "\n");
    CTK_EACH (path, paths) {
        const char *file = ctk_path_name(*path);
        /* A soname is NAME.so.VERSION or NAME-VERSION.so. */
        const char *dotted = strstr(file, ".so."), *dashed = strrchr(file, '-');
        if (dotted)
            ctk_buffer_format(&text, "%.*s %s", (int)(dotted - file), file,
                              dotted + strlen(".so."));
        else if (dashed && ctk_glob("-[0-9]*.so", dashed))
            ctk_buffer_format(&text, "%.*s %.*s", (int)(dashed - file), file,
                              (int)(strlen(dashed) - strlen("-.so")), dashed + 1);
        else
            continue;
        ctk_buffer_format(&text, " %s (>= %s)\n", name, upstream);
    }
    return ctk_buffer_bytes(&text);
}

/* A file that two packages ship belongs to the one that replaces the other. */
static void add_control_files(ctk_memtree *shell, const ctk_installed_package *package,
                              const char *id)
{
    CTK_EACH (member, package->control)
        ctk_memtree_put(shell, (ctk_node){.path = info_path(shell, id, ctk_path_name(member->path)),
                                          .member = member,
                                          .owner = package->archive});
    ctk_buffer list = {.arena = shell->arena};
    ctk_buffer_text(&list, "/.\n");
    CTK_EACH (file, package->files) {
        const ctk_node *node = S_ISDIR(file->mode) ? NULL : ctk_memtree_at(shell, file->place);
        if (!node || !node->owner || node->owner == package->archive ||
            !ctk_equal(node->owner->layout, CTK_ROOT_LAYOUT))
            ctk_buffer_format(&list, "/%s\n", file->path);
    }
    ctk_memtree_put_text(shell, info_path(shell, id, "list"), ctk_buffer_bytes(&list));
}

/* By these checksums an upgrade tells whether the user has edited a file. */
static bool add_conffiles(const ctk_memtree *shell, const char *id, ctk_buffer *status,
                          ctk_error *err)
{
    ctk_strings lines;
    const char *heading = "Conffiles:\n";
    if (!read_lines(shell, id, "conffiles", &lines, err))
        return false;
    CTK_EACH (line, lines) {
        const ctk_node *file = **line == '/' ? ctk_shell_file(shell, *line + 1) : NULL;
        ctk_bytes text;
        if (!file || !file->member)
            continue;
        if (!ctk_store_member_content(shell->arena, file->member, &text, err))
            return false;
        const char *md5 = ctk_md5_hex(shell->arena, text);
        ctk_buffer_format(status, "%s %s %s\n", heading, *line, md5 ? md5 : "newconffile");
        heading = "";
    }
    return true;
}

/* Interests in paths share one file, and each named trigger has its own. */
static bool add_triggers(ctk_memtree *shell, const char *id, ctk_error *err)
{
    ctk_arena *arena = shell->arena;
    ctk_strings lines;
    if (!read_lines(shell, id, "triggers", &lines, err))
        return false;
    CTK_EACH (line, lines) {
        const ctk_strings words = ctk_split(arena, *line, " \t");
        if (words.count < 2 || !ctk_starts_with(words.items[0], "interest"))
            continue;
        const char *name = words.items[1];
        const bool is_path = *name == '/';
        if (!is_path && (*name == '.' || !ctk_is_word(name, ".+-")))
            continue;
        const char *path =
            path_of(shell, ctk_path_join(arena, "triggers", is_path ? "File" : name));
        const ctk_node *earlier = ctk_memtree_at(shell, path);
        const char *text = ctk_format(arena, "%s%s%s%s%s\n",
                                      earlier && earlier->text.size ? earlier->text.data : "",
                                      is_path ? name : "", is_path ? " " : "", id,
                                      ctk_ends_with(words.items[0], "-noawait") ? "/noawait" : "");
        ctk_memtree_put_text(shell, path, ctk_bytes_of(text));
    }
    return true;
}

static bool add_package(ctk_memtree *shell, const ctk_installed_package *package,
                        ctk_buffer *status, ctk_error *err)
{
    ctk_arena *arena = shell->arena;
    const char *id = id_of(arena, package);
    if (package->archive && !ctk_memtree_at(shell, info_path(shell, id, "list")))
        add_control_files(shell, package, id);
    if (package->list)
        add_unless_present(shell, info_path(shell, id, "shlibs"),
                           guess_shlibs(arena, package->name, package->version, package->list));
    add_unless_present(
        shell, info_path(shell, id, "list"),
        ctk_bytes_of(ctk_format(arena, "/.\n%s", package->list ? package->list : "")));
    add_unless_present(shell, info_path(shell, id, "md5sums"), ctk_bytes_of(""));
    ctk_buffer_format(
        status, "%s\n",
        ctk_trim(arena, ctk_copy_n(arena, package->stanza.data, package->stanza.size)));
    if (!package->is_of_board) {
        ctk_buffer_text(status, "Status: install ok installed\n");
        if (!add_conffiles(shell, id, status, err))
            return false;
    }
    ctk_buffer_text(status, "\n");
    return add_triggers(shell, id, err);
}

bool ctk_shell_add_dpkg_database(ctk_memtree *shell, const ctk_installed *installed, ctk_error *err)
{
    ctk_buffer status = {.arena = shell->arena}, pins = status;
    ctk_buffer_text(&pins, "# The tree has these, so apt keeps them as they are.\nPackage:");
    CTK_EACH (package, installed->all) {
        if (!add_package(shell, *package, &status, err))
            return false;
        if ((*package)->is_pinned)
            ctk_buffer_format(&pins, " %s", (*package)->name);
    }
    ctk_buffer_text(&pins, "\nPin: release a=now\nPin-Priority: 1001\n");
    ctk_memtree_put_text(shell, ctk_shell_path(shell, "etc/apt/preferences.d/ctk-sysroot-cuda"),
                         ctk_buffer_bytes(&pins));
    ctk_memtree_put_text(shell, path_of(shell, "status"), ctk_buffer_bytes(&status));
    ctk_memtree_put_text(shell, path_of(shell, "info/format"), ctk_bytes_of("1\n"));
    return true;
}
