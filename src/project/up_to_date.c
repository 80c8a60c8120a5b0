/* The cache records which lock a request gave, so that repeating it asks nothing of any source. */
#include "ctk/base/fs.h"
#include "steps.h"

#include <stdlib.h>

static void add_if_local(ctk_arena *arena, ctk_strings *files, const char *file)
{
    if (file && !ctk_starts_with(file, "http://") && !ctk_starts_with(file, "https://"))
        CTK_PUSH(arena, *files, file);
}

/* A pinned archive cannot change the lock, but it can stop matching its pin. */
static ctk_strings local_files(const ctk_task *task, bool with_pinned)
{
    ctk_strings files = {0};
    CTK_EACH (spec, task->specs) {
        add_if_local(task->arena, &files, spec->profile.manifest);
        add_if_local(task->arena, &files, spec->profile.rootfs);
        CTK_EACH (archive, spec->profile.archives)
            if (with_pinned || !archive->sha256.hex[0])
                add_if_local(task->arena, &files, archive->file);
        CTK_EACH (package, spec->profile.packages)
            if (ctk_is_package_file(*package))
                add_if_local(task->arena, &files, *package);
    }
    return files;
}

/* A hash of the merged profiles, the state of their local files, and MORE. NULL where that cannot
 * be told cheaply, as for a directory. */
static const char *fingerprint(const ctk_task *task, const char *more)
{
    ctk_arena *arena = task->arena;
    ctk_buffer text = {.arena = arena};
    ctk_buffer_text(&text, more);
    CTK_EACH (spec, task->specs) {
        cJSON *request = ctk_profile_tree_keys(arena, spec->profile.data);
        ctk_json_add_string(request, "directory", spec->directory);
        ctk_json_add_string(request, "host", spec->host);
        ctk_json_add_string(request, "base_cuda", spec->profile.base_cuda);
        cJSON_AddBoolToObject(request, "gpus_asked", spec->gpus_asked);
        ctk_buffer_text(&text, ctk_json_text(arena, request));
    }
    const ctk_strings files = local_files(task, true);
    CTK_EACH (file, files) {
        struct stat status;
        if (stat(*file, &status) != 0 || !S_ISREG(status.st_mode))
            return NULL;
        ctk_buffer_format(&text, "%s %ju %jd %jd\n", ctk_absolute_path(arena, *file),
                          (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                          (intmax_t)ctk_changed_ns(&status));
    }
    return ctk_copy(arena, ctk_hash_bytes(ctk_buffer_bytes(&text)).hex);
}

void ctk_task_remember_local_files(const ctk_task *task)
{
    const char *key = local_files(task, false).count ? fingerprint(task, "") : NULL;
    if (key)
        ctk_store_remember(task->catalog.store, key, ctk_lock_checksum(task->arena, &task->lock));
}

bool ctk_task_local_files_are_locked(const ctk_task *task)
{
    if (!local_files(task, false).count)
        return true;
    const char *key = fingerprint(task, "");
    return key && ctk_equal(ctk_store_recall(task->catalog.store, key),
                            ctk_lock_checksum(task->arena, &task->locked));
}

const char *ctk_task_key(const ctk_task *task)
{
    ctk_arena *arena = task->arena;
    const char *from_environment = getenv("CTK_SYSROOT_MIRROR");
    if (task->project || task->options.lock_file)
        return NULL;
    return fingerprint(task, ctk_format(arena, "%s\n%s\n%s\n", ctk_tool_identity(arena),
                                        ctk_join(arena, task->options.store.mirrors, "\n"),
                                        from_environment ? from_environment : ""));
}

bool ctk_task_is_up_to_date(ctk_task *task, const char *key, const char *output,
                            ctk_made_trees *made)
{
    ctk_arena *arena = task->arena;
    const char *note = ctk_store_recall(task->catalog.store, key);
    ctk_lock lock;
    ctk_error unreadable;
    if (!note || !ctk_lock_parse(arena, ctk_bytes_of(note), "a note", &lock, &unreadable))
        return false;
    ctk_made_trees found = {0};
    CTK_EACH (target, lock.targets) {
        const char *path = ctk_tree_destination(arena, output, target->directory);
        const ctk_lock own = ctk_lock_of_target(arena, &lock, target);
        ctk_made_tree tree = {.target = target};
        ctk_bytes text;
        if (ctk_stage_exists(path) || !ctk_tree_is_intact(arena, path, &text, &tree) ||
            !ctk_equal(text.data, ctk_lock_text(arena, &own)))
            return false;
        CTK_PUSH(arena, found, tree);
    }
    task->lock = lock;
    *made = found;
    return true;
}
