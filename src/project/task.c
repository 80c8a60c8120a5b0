/* Reading a request, and planning it or finding its lock in a lockfile. */
#include "ctk/base/fs.h"
#include "ctk/plan/plan.h"
#include "steps.h"

/* A project that holds its lock and its own archives may have been checked out elsewhere. Then a
 * location that is gone is looked for from the lock's directory; the hashes guard what is found. */
static const char *current_location(const ctk_task *task, const ctk_source *source)
{
    ctk_arena *arena = task->arena;
    if (!task->options.lock_file || source->location[0] != '/' ||
        ctk_is_directory(source->location))
        return source->location;
    const char *directory =
        ctk_absolute_path(arena, ctk_path_parent(arena, task->options.lock_file));
    ctk_archives archives = ctk_lock_archives(arena, &task->lock);
    for (const char *tail = source->location; *tail;) {
        tail += 1 + strcspn(tail + 1, "/");
        const char *location = ctk_format(arena, "%s%s", directory, tail);
        CTK_EACH (archive, archives)
            if (ctk_equal(archive->source, source->name) &&
                access(ctk_path_join(arena, location, archive->path), F_OK) == 0)
                return location;
    }
    return source->location;
}

/* For a lock that was read from a file. */
static bool use_lock(ctk_task *task, ctk_error *err)
{
    CTK_EACH (source, task->lock.sources)
        if (!ctk_catalog_add_source(&task->catalog, source->name, current_location(task, source),
                                    err))
            return false;
    return ctk_store_check_mirrors(task->catalog.store, ctk_catalog_source_names(&task->catalog),
                                   err);
}

static bool open_specs(ctk_task *task, ctk_error *err)
{
    ctk_request request = task->options.request;
    if (task->project)
        CTK_EACH (board, task->project->boards)
            CTK_PUSH(task->arena, request.boards,
                     {.directory = board->directory, .profile = board->profile});
    /* Before any source is read: a misspelt --mirror must not send requests to the default. */
    return ctk_request_specs(task->arena, &request, &task->specs, err) &&
           ctk_store_check_mirrors(task->catalog.store,
                                   ctk_tree_specs_sources(&task->catalog, task->specs), err);
}

/* This run uses the logins and queries of the typed URLs, which the project file does not get. */
static bool use_logins(const ctk_task *task, const cJSON *overrides, ctk_error *err)
{
    ctk_strings typed = ctk_json_strings(task->arena, overrides, "packages");
    ctk_strings_append(task->arena, &typed, task->options.names);
    CTK_PUSH(task->arena, typed, ctk_json_string_or(overrides, "manifest", ""));
    CTK_PUSH(task->arena, typed, ctk_json_string_or(overrides, "rootfs", ""));
    CTK_EACH (text, typed) {
        const char *location;
        const char *name;
        if (strstr(*text, "://") &&
            !ctk_store_locate(task->catalog.store, *text, &location, &name, err))
            return false;
    }
    return true;
}

bool ctk_task_open(ctk_arena *arena, ctk_task_options options, ctk_task *task, ctk_error *err)
{
    *task = (ctk_task){.arena = arena, .options = options};
    if (!ctk_catalog_open(arena, &task->options.store, &task->catalog, err))
        return false;
    if (options.lock_file)
        return ctk_lock_load(arena, options.lock_file, &task->lock, err) && use_lock(task, err);
    if (options.project) {
        task->project = options.project;
        task->options.request =
            (ctk_request){.host = options.request.host, .overrides = ctk_json_new_object(arena)};
        return use_logins(task, options.request.overrides, err) && open_specs(task, err);
    }
    task->overridden = options.request.overrides->child != NULL;
    /* --target and --profile begin a request of their own. Other options add to the project's. */
    const char *directory = ctk_project_find(arena);
    if (!directory || options.request.targets.count || options.request.profiles.count)
        return open_specs(task, err);
    ctk_project *project = CTK_NEW(arena, ctk_project);
    task->project = project;
    return ctk_project_open(arena, directory, project, err) && open_specs(task, err);
}

/* Sets IS_CURRENT if the project's lockfile answers the request; otherwise has the plan keep its
 * versions. */
static bool consult_lockfile(ctk_task *task, bool *is_current, ctk_error *err)
{
    const ctk_project *project = task->project;
    const ctk_lock *locked = &task->locked;
    if (!ctk_project_read_lock(task->arena, project, &task->locked, err)) {
        task->locked = (ctk_lock){0};
        return task->options.refresh;
    }
    if (task->options.refresh || !locked->targets.count)
        return true;
    *is_current = !task->overridden && ctk_equal(locked->request, project->request) &&
                  ctk_equal(locked->targets.items->host, task->specs.items->host) &&
                  ctk_task_local_files_are_locked(task);
    for (size_t i = 0; i < task->specs.count; i++) {
        const ctk_project_board *board = &project->boards.items[i];
        const ctk_target *target = ctk_lock_target(locked, board->directory, board->profile.name);
        *is_current &= target && ctk_equal(target->directory, board->directory);
        if (!locked->request_base || strstr(locked->request_base, board->base))
            task->specs.items[i].held = target;
    }
    if (*is_current)
        task->lock = *locked;
    return true;
}

static bool plan_once(ctk_task *task, ctk_error *err)
{
    /* The parsed indexes are large, so only the lock outlives them. */
    CTK_SCOPED_ARENA(scratch);
    ctk_catalog catalog = task->catalog;
    ctk_lock planned;
    catalog.arena = &scratch;
    if (!ctk_plan(&catalog, task->specs, &planned, &task->incomplete, err))
        return false;
    /* An incomplete plan does not claim to answer the request, so the next run plans again. */
    if (task->project && !task->overridden) {
        planned.request = task->incomplete ? NULL : task->project->request;
        ctk_strings bases = {0};
        CTK_EACH (board, task->project->boards)
            CTK_PUSH(&scratch, bases, board->base);
        planned.request_base = ctk_join(&scratch, bases, " ");
    }
    return ctk_lock_check_utf8(&planned, err) &&
           ctk_lock_parse(task->arena, ctk_bytes_of(ctk_lock_text(&scratch, &planned)), "the plan",
                          &task->lock, err);
}

bool ctk_task_plan(ctk_task *task, ctk_error *err)
{
    bool is_current = false;
    if (task->project && !consult_lockfile(task, &is_current, err))
        return false;
    if (is_current)
        return use_lock(task, err);
    if (task->options.lock_file)
        return true;
    bool planned;
    do
        planned = plan_once(task, err);
    while (ctk_store_should_reread(task->catalog.store));
    if (planned)
        ctk_store_commit(task->catalog.store);
    return planned;
}
