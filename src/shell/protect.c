/* What is read-only in the shell, so that a write that was meant for this machine fails instead of
 * going to the layer, and so that the tree stays as it is. */
#include "internal.h"

#include "ctk/store/cache_prune.h"

#include <sys/mount.h>
#include <sys/statvfs.h>

enum {
    MAX_TABLE_SIZE = 64 << 20
};

/* The top-level directories that a system installs into. The others hold this machine's data. */
static const char system_names[] = "bin boot dev etc lib* opt proc root run sbin sys tmp usr var";

typedef struct {
    const char *device;
    const char *root; /* the directory of the file system that is mounted */
    const char *path;
} mount_entry;
typedef CTK_VECTOR(mount_entry) mount_table;

static const char *unescape(ctk_arena *arena, const char *text)
{
    static const char *const codes[][2] = {
        {"\\040", " "}, {"\\011", "\t"}, {"\\012", "\n"}, {"\\134", "\\"}};
    for (size_t i = 0; i < CTK_COUNT(codes); i++)
        text = ctk_replace(arena, text, codes[i][0], codes[i][1]);
    return ctk_equal(text, "/") ? "" : text;
}

static bool read_mounts(ctk_arena *arena, mount_table *mounts, ctk_error *err)
{
    ctk_bytes text;
    if (!ctk_read_file(arena, "/proc/self/mountinfo", MAX_TABLE_SIZE, &text, err))
        return false;
    const ctk_strings lines = ctk_split(arena, text.data, "\n");
    CTK_EACH (line, lines) {
        const ctk_strings words = ctk_split(arena, *line, " ");
        if (words.count > 4)
            CTK_PUSH(
                arena, *mounts,
                {words.items[2], unescape(arena, words.items[3]), unescape(arena, words.items[4])});
    }
    return true;
}

/* The cache holds other names of the tree's large files. */
static bool find_protected(ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    mount_table mounts = {0};
    if (!read_mounts(arena, &mounts, err))
        return false;
    const ctk_strings paths = CTK_ARGV(arena, entry->tree->root,
                                       ctk_absolute_path(arena, ctk_cache_directory(arena, NULL)));
    CTK_EACH (path, paths) {
        ctk_protected found = {.path = *path, .is_tree = path == paths.items};
        if (stat(*path, &found.status) != 0 ||
            (!found.is_tree && ctk_path_is_inside(entry->directory, *path)))
            continue;
        size_t longest = 0;
        CTK_EACH (mount, mounts)
            if (ctk_path_is_inside(*path, mount->path) && strlen(mount->path) >= longest) {
                longest = strlen(mount->path);
                found.device = mount->device;
                found.in_file_system = ctk_format(arena, "%s%s", mount->root, *path + longest);
            }
        CTK_PUSH(arena, entry->protected, found);
    }
    return true;
}

static bool bind_to_itself(const char *path)
{
    return ctk_is_mount_point(path) || mount(path, path, NULL, MS_BIND | MS_REC, NULL) == 0;
}

/* What is mounted below PATH stays as it is. */
static bool make_read_only(const char *path, ctk_error *err)
{
    struct statvfs now;
    if (statvfs(path, &now) != 0 || now.f_flag & ST_RDONLY)
        return true;
    const unsigned long locked = now.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    return (bind_to_itself(path) &&
            mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | locked, NULL) == 0) ||
           ctk_fail_errno(err, "cannot make %s read-only in the shell", path);
}

/* As root, udev's maintainer script would give this machine's devices to the board's groups. */
bool ctk_entry_protect_kernel(const ctk_entry *entry, ctk_error *err)
{
    if (entry->uid != 0)
        return true;
    bind_to_itself("/dev/shm");
    bind_to_itself("/dev/null");
    return make_read_only("/dev", err) && make_read_only("/proc/sys", err);
}

/* A tree inside the project would be searched with the project's sources, so it looks empty unless
 * the user has named it. */
static bool protect_name(const ctk_entry *entry, const ctk_protected *what, const char *name,
                         ctk_error *err)
{
    struct stat status;
    if (stat(name, &status) != 0 || status.st_dev != what->status.st_dev ||
        status.st_ino != what->status.st_ino)
        return true;
    bool is_hidden = what->is_tree && !ctk_path_is_inside(entry->directory, name);
    CTK_EACH (bind, entry->binds)
        is_hidden &= !bind->writable || !ctk_path_is_inside(bind->source, what->path);
    if (!is_hidden)
        return make_read_only(name, err);
    return mount("tmpfs", name, "tmpfs", MS_RDONLY, "mode=0755") == 0 ||
           ctk_fail_errno(err, "cannot hide %s in the shell", name);
}

/* The mount table has every name, also those that this machine's own bind mounts give. */
static bool protect_names(const ctk_entry *entry, const ctk_protected *what, mount_table mounts,
                          ctk_error *err)
{
    CTK_EACH (mount, mounts) {
        if (!ctk_equal(mount->device, what->device))
            continue;
        if (ctk_path_is_inside(what->in_file_system, mount->root)) {
            const char *rest = what->in_file_system + strlen(mount->root);
            if (!protect_name(entry, what, ctk_format(entry->arena, "%s%s", mount->path, rest),
                              err))
                return false;
        } else if (ctk_path_is_inside(mount->root, what->in_file_system) &&
                   !make_read_only(mount->path, err)) {
            return false;
        }
    }
    /* In a chroot, the table may not show the mount that holds it. */
    return protect_name(entry, what, what->path, err);
}

/* In a directory that the board has too, such as / or /usr/src, its own stay writable. */
static void add_guard(ctk_entry *entry, const char *path)
{
    ctk_arena *arena = entry->arena;
    if (ctk_entry_is_shared(entry, path) || ctk_is_temporary(path) ||
        ctk_path_is_inside(path, "/dev") || ctk_equal(path, CTK_SHELL_HOME) ||
        ctk_starts_with(path, CTK_SHELL_HOME "/."))
        return;
    ctk_strings_add_once(arena, &entry->read_only, path);
    const ctk_strings names =
        ctk_optional_names(arena, ctk_format(arena, "%s%s", entry->locked_root, path));
    CTK_EACH (name, names)
        CTK_PUSH(arena, entry->still_writable, ctk_path_join(arena, path, *name));
}

/* The directory that holds the project, and those above any shared one that are not the board's. */
static void guard_parents(ctk_entry *entry, const ctk_bind *bind)
{
    const char *parent = ctk_path_parent(entry->arena, bind->destination);
    for (const char *at = parent; !ctk_entry_would_hide(entry, at);
         at = ctk_path_parent(entry->arena, at))
        add_guard(entry, at);
    if (ctk_equal(bind->source, entry->project))
        add_guard(entry, parent);
}

static void guard_data_directories(ctk_entry *entry)
{
    ctk_arena *arena = entry->arena;
    const ctk_strings system = ctk_split(arena, system_names, " ");
    const ctk_strings names = ctk_optional_names(arena, "/");
    CTK_EACH (name, names) {
        const char *path = ctk_path_join(arena, "/", *name);
        if (!ctk_strings_match(system, *name) && !ctk_entry_would_hide(entry, path) &&
            ctk_is_directory(path))
            add_guard(entry, path);
    }
}

bool ctk_entry_plan_protection(ctk_entry *entry, ctk_error *err)
{
    guard_data_directories(entry);
    add_guard(entry, entry->home);
    CTK_EACH (bind, entry->binds)
        if (bind->writable)
            guard_parents(entry, bind);
    ctk_strings_sort(&entry->read_only);
    return find_protected(entry, err);
}

bool ctk_entry_protect(const ctk_entry *entry, ctk_error *err)
{
    mount_table mounts = {0};
    struct stat status;
    if (!read_mounts(entry->arena, &mounts, err))
        return false;
    CTK_EACH (what, entry->protected)
        if (!protect_names(entry, what, mounts, err))
            return false;
    CTK_EACH (path, entry->read_only)
        mkdir(*path, 0755);
    CTK_EACH (path, entry->still_writable)
        if (lstat(*path, &status) == 0 && S_ISDIR(status.st_mode) && !bind_to_itself(*path))
            return ctk_fail_errno(err, "cannot mount %s in the shell", *path);
    CTK_EACH (path, entry->read_only)
        if (!make_read_only(*path, err))
            return false;
    return true;
}
