/* The local files that a request reads, which no output may replace. */
#include "ctk/base/fs.h"
#include "ctk/tree/tree.h"
#include "steps.h"

#include <stdlib.h>

static void add(ctk_arena *arena, ctk_strings *inputs, const char *path)
{
    if (path)
        CTK_PUSH(arena, *inputs, path);
}

ctk_strings ctk_task_files(const ctk_task *task)
{
    ctk_arena *arena = task->arena;
    ctk_strings inputs = {0};
    add(arena, &inputs, task->options.lock_file);
    CTK_EACH (spec, task->specs) {
        const ctk_profile *profile = &spec->profile;
        ctk_strings_add_each_once(arena, &inputs, profile->files);
        add(arena, &inputs, profile->manifest);
        add(arena, &inputs, profile->rootfs);
        CTK_EACH (archive, profile->archives)
            add(arena, &inputs, archive->file);
        CTK_EACH (source, profile->sources)
            add(arena, &inputs, source->key_file);
    }
    return inputs;
}

static ctk_strings all_inputs(const ctk_task *task)
{
    ctk_arena *arena = task->arena;
    ctk_strings inputs = ctk_task_files(task);
    const ctk_strings variables =
        CTK_ARGV(arena, "NETRC", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR");
    CTK_EACH (name, variables)
        add(arena, &inputs, getenv(*name));
    ctk_store_add_files_read(task->catalog.store, &inputs);
    ctk_archives archives = ctk_lock_archives(arena, &task->lock);
    CTK_EACH (archive, archives)
        ctk_store_add_local_copies(task->catalog.store, archive->source, archive->path, &inputs);
    return inputs;
}

bool ctk_task_check_output(const ctk_task *task, const char *file, ctk_error *err)
{
    return ctk_check_output(file, NULL, all_inputs(task), err);
}

/* Fails if the files in DIRECTORY would be among those that BLOB takes from the directory ROOT. */
static bool check_not_taken(const ctk_blob *blob, const char *root, const char *what,
                            const char *directory, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *file = ctk_path_join(&arena, ctk_absolute_path(&arena, directory), CTK_LOCK_FILE);
    if (!ctk_path_is_inside(file, root) ||
        !blob->filter->wants(ctk_path_relative(&arena, root, file), blob->filter->context))
        return true;
    ctk_fail(err, CTK_USAGE, "the %s %s is in a part of %s that goes into the tree", what,
             directory, root);
    return ctk_remedy(err, "put the %s outside that directory", what);
}

/* An input directory is read again as the tree is written, and must still have its checksum. */
static bool check_outside_inputs(const ctk_task *task, const char *output, const char *cache,
                                 ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_blobs blobs = {0};
    CTK_EACH (target, task->lock.targets)
        if (!ctk_target_blobs(&arena, target, &blobs, err))
            return false;
    CTK_EACH (blob, blobs) {
        ctk_strings copies = {0};
        ctk_store_add_local_copies(task->catalog.store, blob->source, blob->path, &copies);
        CTK_EACH (copy, copies) {
            const char *root = ctk_is_directory(*copy) ? ctk_absolute_path(&arena, *copy) : NULL;
            if (root && (!check_not_taken(blob, root, "output", output, err) ||
                         !check_not_taken(blob, root, "cache", cache, err)))
                return false;
        }
    }
    return true;
}

bool ctk_task_check_tree(const ctk_task *task, const char *tree, ctk_error *err)
{
    ctk_arena *arena = task->arena;
    const ctk_strings all = all_inputs(task);
    const char *cache = ctk_store_cache_directory(task->catalog.store);
    /* A tree may be remade from its own lockfile, which the new tree holds again. */
    const char *own_lock = ctk_absolute_path(arena, ctk_path_join(arena, tree, CTK_LOCK_FILE));
    bool from_own_lock = task->options.lock_file &&
                         ctk_equal(ctk_absolute_path(arena, task->options.lock_file), own_lock);
    ctk_strings inputs = {0};
    CTK_EACH (input, all)
        if (!from_own_lock || *input != task->options.lock_file)
            CTK_PUSH(arena, inputs, *input);
    CTK_PUSH(arena, inputs, cache);
    return ctk_check_output(tree, NULL, inputs, err) &&
           check_outside_inputs(task, tree, cache, err);
}
