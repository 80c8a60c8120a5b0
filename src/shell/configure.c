/* The first entry after an assembly runs the packages' maintainer scripts, into the layer. The
 * layer records what they wrote, to tell it from the user's own changes. */
#include "layer.h"

#include "ctk/base/embedded.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <sched.h>
#include <sys/mount.h>

#define LOG "/var/log/ctk-sysroot.log"

enum {
    SCRIPT_FAILED = 99
};

char *ctk_layer_change_time(ctk_arena *arena, const struct stat *status)
{
    return ctk_format(arena, "%jd.%09ld", (intmax_t)status->st_ctime, status->st_ctim.tv_nsec);
}

ctk_map ctk_layer_configured_files(ctk_arena *arena, const char *layer)
{
    ctk_map times = {0};
    const ctk_strings lines =
        ctk_split(arena, ctk_optional_text(arena, ctk_path_join(arena, layer, "written")), "\n");
    CTK_EACH (line, lines) {
        const size_t size = strcspn(*line, " ");
        ctk_map_put(arena, &times, *line + size + ((*line)[size] != '\0'),
                    ctk_copy_n(arena, *line, size));
    }
    return times;
}

/* Keeps the earlier entries, so a file that the user has changed since stays the user's. The file
 * is written in place, since the layer has no path in the shell. */
static bool record_written(ctk_arena *arena, const char *layer, int64_t since, ctk_error *err)
{
    ctk_files files;
    ctk_buffer text = {.arena = arena};
    if (!ctk_walk(arena, ctk_path_join(arena, layer, "upper"), &files, err))
        return false;
    CTK_EACH (file, files)
        if (ctk_changed_ns(&file->status) >= since)
            ctk_buffer_format(&text, "%s /%s\n", ctk_layer_change_time(arena, &file->status),
                              file->path);
    CTK_SCOPED_FD fd =
        ctk_open(ctk_path_join(arena, layer, "written"), O_WRONLY | O_CREAT | O_APPEND, 0644);
    return fd >= 0 ? ctk_write_all(fd, text.data, text.size, "the layer", err)
                   : ctk_fail_errno(err, "cannot write to the layer");
}

/* The tree is not in the shell, so the script reaches it through this process. */
static bool run_scripts(const ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    const char *tree = ctk_format(arena, "/proc/%d/fd/%d/..", (int)getpid(), entry->tree_lock);
    const ctk_process script = {.argv = CTK_ARGV(arena, "/bin/sh", "-c",
                                                 ctk_embedded("src/shell/scripts/configure")->data,
                                                 "configure", tree, entry->layer,
                                                 entry->options->keep_layer ? "keep" : NULL),
                                .directory = "/"};
    ctk_outcome outcome;
    if (!ctk_process_run(arena, &script, &outcome, err) || !ctk_interrupt_check(err))
        return false;
    const ctk_strings warnings = ctk_split(arena, outcome.output.data, "\n");
    CTK_EACH (warning, warnings)
        ctk_warn("%s%s", *warning,
                 ctk_ends_with(*warning, " failed") ? "; see " LOG " in the shell" : "");
    if (!outcome.status)
        return true;
    if (outcome.status == SCRIPT_FAILED) {
        ctk_fail(err, CTK_FAILED, "a maintainer script failed, so its package may not work");
        return ctk_remedy(err, "fix or remove the package, or enter once with --keep-layer to "
                               "accept it as it is and to read the log");
    }
    const ctk_strings log = ctk_split(
        arena, ctk_format(arena, "%s%s", ctk_optional_text(arena, LOG), outcome.errors.data), "\n");
    const size_t shown = log.count < 3 ? log.count : 3;
    ctk_fail(err, CTK_FAILED, "cannot configure the shell's packages (status %d): %s",
             outcome.status,
             ctk_join(arena, (ctk_strings){.items = log.items + log.count - shown, .count = shown},
                      "\n"));
    return ctk_remedy(err, "check the free space, and the tree with `ctk-sysroot verify`; the next "
                           "entry tries again, and --reset-layer starts over");
}

/* Brings the loader's cache up to date with the tree. The shell works without that. */
static void refresh_caches(ctk_arena *arena)
{
    const ctk_process script = {.argv = CTK_ARGV(arena, "/usr/lib/ctk-sysroot/refresh")};
    ctk_outcome outcome;
    ctk_error ignored;
    if (ctk_process_run(arena, &script, &outcome, &ignored) && outcome.status)
        ctk_warn("cannot refresh the shell's caches: %s", ctk_trim(arena, outcome.errors.data));
}

/* The scripts make and change directories such as /root and /tmp, which may be this machine's. */
static bool unmount_shared_directories(const ctk_entry *entry, ctk_error *err)
{
    if (unshare(CLONE_NEWNS) != 0)
        return ctk_fail_errno(err, "cannot make a mount namespace");
    for (size_t i = entry->binds.count; i-- > 0;) {
        const ctk_bind *bind = &entry->binds.items[i];
        if (bind->writable && !ctk_path_is_inside(bind->destination, CTK_SHELL_RUN))
            umount2(bind->destination, MNT_DETACH);
    }
    umount2(entry->home, MNT_DETACH);
    return true;
}

bool ctk_entry_configure(const ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    if (!entry->is_pure || !entry->overlay) {
        if (entry->is_new_tree)
            refresh_caches(arena);
        return true;
    }
    const char *mark = ctk_layer_path(entry, "configured");
    const char *configured = ctk_optional_text(arena, mark);
    if (ctk_equal(configured, entry->assembly))
        return true;
    const bool is_first = !ctk_is_file(ctk_layer_path(entry, "written"));
    if (is_first)
        ctk_info("Configuring the shell's packages, which is done once");
    /* While the mark is empty, its time is that of the first attempt. */
    struct stat began;
    CTK_SCOPED_FD fd = ctk_open(mark, O_WRONLY | O_CREAT | (*configured ? O_TRUNC : 0), 0644);
    if (fd < 0 || fstat(fd, &began) != 0)
        return ctk_fail_errno(err, "cannot write to the layer");
    CTK_SCOPED_FD mounts = ctk_open("/proc/self/ns/mnt", O_RDONLY, 0);
    const bool ran = unmount_shared_directories(entry, err) && run_scripts(entry, err);
    if (ran && !is_first)
        refresh_caches(arena);
    if (setns(mounts, CLONE_NEWNS) != 0)
        return ctk_fail_errno(err, "cannot enter the shell");
    return record_written(arena, entry->layer, ctk_changed_ns(&began), err) && ran &&
           ctk_write_all(fd, entry->assembly, strlen(entry->assembly), "the layer", err);
}
