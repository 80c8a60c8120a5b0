/* The project's setup script. The layer keeps a checksum of the one that last succeeded in it. */
#include "internal.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <sched.h>
#include <sys/mount.h>

#define CLEAN_COPY CTK_SHELL_RUN "/setup"

enum {
    MAX_SCRIPT_SIZE = 256 << 20
};

/* A script from a Windows editor is cleaned at its own path, by which it finds its other files. */
static bool clean(ctk_arena *arena, const char *path, ctk_bytes *text, bool *mounted,
                  ctk_error *err)
{
    const ctk_bytes saved = *text;
    if (!ctk_decode_user_text(arena, text, path, err))
        return false;
    if (text->data[strcspn(text->data, "\r\n")] == '\r')
        *text = ctk_bytes_of(ctk_replace(arena, text->data, "\r\n", "\n"));
    *mounted = text->data != saved.data;
    return !*mounted ||
           (ctk_write_file(CLEAN_COPY, *text, 0755, err) &&
            ((unshare(CLONE_NEWNS) == 0 && mount(CLEAN_COPY, path, NULL, MS_BIND, NULL) == 0) ||
             ctk_fail_errno(err, "cannot convert %s from Windows's text format", path)));
}

/* As the kernel would start it, since a clone may have lost the permission to execute it. */
static ctk_strings command_of(ctk_arena *arena, const char *path, const char *text)
{
    const char *line = ctk_starts_with(text, "#!")
                           ? ctk_trim(arena, ctk_copy_n(arena, text + 2, strcspn(text + 2, "\n")))
                           : "bash";
    const size_t size = strcspn(line, " \t");
    ctk_strings argv = CTK_ARGV(arena, ctk_copy_n(arena, line, size),
                                line[size] ? ctk_trim(arena, line + size) : NULL);
    CTK_PUSH(arena, argv, path);
    return argv;
}

/* Standard output is the command's, and so is any input but a terminal. */
static bool run_script(const ctk_entry *entry, ctk_strings argv, ctk_error *err)
{
    ctk_process script = {.directory = entry->options->project, .passthrough = true};
    ctk_outcome outcome;
    script.argv = CTK_ARGV(entry->arena, "/bin/sh", "-c",
                           "[ -t 0 ] || exec </dev/null; exec \"$@\" >&2", "setup");
    ctk_strings_append(entry->arena, &script.argv, argv);
    if (!ctk_process_run(entry->arena, &script, &outcome, err) || !ctk_interrupt_check(err))
        return false;
    if (!outcome.status)
        return true;
    ctk_fail(err, CTK_FAILED, "the setup script %s failed with status %d", entry->options->setup,
             outcome.status);
    return ctk_remedy(err,
                      "fix it, and the next entry runs it again; --no-setup enters without it");
}

bool ctk_entry_run_setup(const ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    const char *path = entry->options->setup;
    ctk_bytes text;
    bool mounted;
    if (!path)
        return true;
    if (!ctk_read_file(arena, path, MAX_SCRIPT_SIZE, &text, err))
        return false;
    const ctk_digest digest = ctk_hash_bytes(text);
    const char *mark = entry->layer ? ctk_layer_path(entry, "setup") : "/dev/null";
    if (ctk_equal(ctk_optional_text(arena, mark), digest.hex))
        return true;
    ctk_info("Running the setup script %s", path);
    CTK_SCOPED_FD fd = ctk_open(mark, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (fd < 0)
        return ctk_fail_errno(err, "cannot write to the layer");
    if (!clean(arena, path, &text, &mounted, err) ||
        !run_script(entry, command_of(arena, path, text.data), err))
        return false;
    if (mounted)
        umount2(path, MNT_DETACH);
    return ctk_write_all(fd, digest.hex, strlen(digest.hex), "the layer", err);
}
