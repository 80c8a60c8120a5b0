/* Adding components and packages to a project, and removing them. */
#include "ctk/base/log.h"
#include "ctk/base/names.h"
#include "ctk/base/path.h"
#include "ctk/net/location.h"
#include "steps.h"

enum {
    WITH,
    WITH_OPTIONAL,
    PACKAGES,
    LIST_COUNT
};

static const char *const keys[LIST_COUNT] = {"with", "with_optional", "packages"};

typedef struct {
    ctk_arena *arena;
    ctk_project project;
    ctk_components components;
    ctk_strings lists[LIST_COUNT]; /* as they are being edited */
    ctk_strings done;
} editor;

/* Without a version, an architecture or another spelling. */
static const char *name_of(const editor *e, int list, const char *item)
{
    /* A URL that was written into the file by hand may have a login. */
    ctk_location url;
    ctk_error invalid;
    if (ctk_is_url(item) && ctk_location_parse(e->arena, item, &url, &invalid))
        return url.base;
    if (ctk_is_package_file(item))
        return ctk_path_normal(e->arena, item, NULL);
    const char *name = ctk_lower(e->arena, ctk_copy_n(e->arena, item, strcspn(item, "=:")));
    const ctk_component *component =
        list == PACKAGES ? NULL : ctk_component_named(e->components, name);
    return component ? component->name : name;
}

static const char **find_item(const editor *e, ctk_strings items, int list, const char *item)
{
    CTK_EACH (other, items)
        if (ctk_equal(name_of(e, list, *other), name_of(e, list, item)))
            return other;
    return NULL;
}

static bool take_out(editor *e, int list, const char *item)
{
    const size_t before = e->lists[list].count;
    ctk_strings kept = {0};
    CTK_EACH (other, e->lists[list])
        if (!ctk_equal(name_of(e, list, *other), name_of(e, list, item)))
            CTK_PUSH(e->arena, kept, *other);
    e->lists[list] = kept;
    return kept.count < before;
}

static int other_component_list(int list)
{
    return list == WITH ? WITH_OPTIONAL : WITH;
}

static void add_item(editor *e, int list, const char *item)
{
    const char **present = find_item(e, e->lists[list], list, item);
    if (present && (ctk_equal(*present, item) || !strchr(item, '='))) {
        ctk_note("%s already has %s", e->project.file, *present);
        return;
    }
    if (list != PACKAGES)
        take_out(e, other_component_list(list), item);
    if (present)
        *present = item;
    else
        CTK_PUSH(e->arena, e->lists[list], item);
    CTK_PUSH(e->arena, e->done, item);
}

/* Why the lock has that component or package; NULL if it does not. */
static const char *reason_for(const editor *e, const ctk_lock *lock, const char *item)
{
    const char *component = name_of(e, WITH, item);
    const char *package = name_of(e, PACKAGES, item);
    CTK_EACH (target, lock->targets)
        CTK_EACH (archive, target->archives)
            if (archive->why &&
                (ctk_equal(archive->component, component) || ctk_equal(archive->name, package)))
                return archive->why;
    return NULL;
}

/* Says where a part comes from that the file does not list. */
static bool fail_not_listed(const editor *e, int list, const char *item, ctk_error *err)
{
    ctk_strings listed = {0};
    ctk_lock lock;
    for (int i = 0; i < LIST_COUNT; i++)
        ctk_strings_add_each_once(e->arena, &listed, e->lists[i]);
    const char *why = ctk_project_read_lock(e->arena, &e->project, &lock, err)
                          ? reason_for(e, &lock, item)
                          : NULL;
    ctk_fail(err, CTK_USAGE, "%s does not list the %s '%s'", e->project.file,
             list == PACKAGES ? "package" : "component", item);
    CTK_EACH (board, e->project.boards) {
        const ctk_profile *profile = &board->profile;
        if (list == PACKAGES ? find_item(e, profile->packages, list, item) != NULL
                             : find_item(e, profile->with, list, item) ||
                                   find_item(e, profile->with_optional, list, item))
            return ctk_remedy(err, "it comes from %s, which that file extends",
                              profile->files.count > 1 ? ctk_path_name(profile->files.items[1])
                                                       : board->name);
    }
    if (why)
        return ctk_remedy(err, "the tree has it for this reason: %s", why);
    const ctk_strings near = ctk_near_names(e->arena, item, listed);
    if (near.count && !ctk_equal(near.items[0], item))
        return ctk_remedy(err, "did you mean %s?", ctk_join(e->arena, near, " or "));
    return ctk_remedy(err, "it lists the components [%s] and the packages [%s]",
                      ctk_join(e->arena, e->lists[WITH], ", "),
                      ctk_join(e->arena, e->lists[PACKAGES], ", "));
}

static bool remove_item(editor *e, int list, const char *item, ctk_error *err)
{
    bool found = take_out(e, list, item);
    if (list != PACKAGES)
        found |= take_out(e, other_component_list(list), item);
    if (found)
        CTK_PUSH(e->arena, e->done, item);
    return found || fail_not_listed(e, list, item, err);
}

/* A bare name is what the file lists it as, else a component if one is called that. */
static int list_for(const editor *e, const char *item)
{
    const char *name = ctk_copy_n(e->arena, item, strcspn(item, "="));
    if (find_item(e, e->lists[PACKAGES], PACKAGES, item))
        return PACKAGES;
    CTK_EACH (board, e->project.boards)
        if (ctk_component_source_named(board->profile.components, name))
            return WITH;
    return ctk_component_named(e->components, name) || find_item(e, e->lists[WITH], WITH, item) ||
                   find_item(e, e->lists[WITH_OPTIONAL], WITH, item)
               ? WITH
               : PACKAGES;
}

static bool edit_lists(editor *e, const ctk_task_options *options, bool adding, ctk_error *err)
{
    ctk_strings typed[LIST_COUNT];
    for (int list = 0; list < LIST_COUNT; list++) {
        e->lists[list] = ctk_json_strings(e->arena, e->project.document, keys[list]);
        typed[list] = ctk_json_strings(e->arena, options->request.overrides, keys[list]);
    }
    CTK_EACH (item, options->names)
        ctk_strings_add_once(e->arena, &typed[list_for(e, *item)], *item);
    for (int list = 0; list < LIST_COUNT; list++) {
        CTK_EACH (item, typed[list]) {
            /* A file to remove need not exist any more. */
            if ((adding || ctk_is_url(*item)) &&
                !ctk_project_public_value(e->arena, *item, item, err))
                return false;
            if (ctk_is_package_file(*item))
                *item = ctk_project_path(e->arena, e->project.directory, *item);
            if (adding)
                add_item(e, list, *item);
            else if (!remove_item(e, list, *item, err))
                return false;
        }
    }
    return true;
}

static ctk_bytes edited_text(const editor *e)
{
    ctk_bytes text = e->project.text;
    for (int list = 0; list < LIST_COUNT; list++) {
        const ctk_strings old = ctk_json_strings(e->arena, e->project.document, keys[list]);
        if (!ctk_equal(ctk_join(e->arena, old, "\n"), ctk_join(e->arena, e->lists[list], "\n")))
            text = ctk_project_set_list(e->arena, text, keys[list], e->lists[list]);
    }
    return text;
}

/* An unknown package may be a component, or a misspelt one. */
static bool suggest_component(const editor *e, ctk_error *err)
{
    CTK_EACH (name, e->done) {
        const ctk_strings near =
            ctk_near_names(e->arena, *name, ctk_component_names(e->arena, e->components));
        if (near.count && ctk_equal(err->unknown_package, *name))
            return ctk_remedy(err, "did you mean the component %s? If not, %s", near.items[0],
                              ctk_copy(e->arena, err->remedy));
    }
    return false;
}

bool ctk_task_edit_parts(ctk_arena *arena, ctk_task_options options, const char *directory,
                         bool adding, ctk_task *task, ctk_made_trees *made, ctk_error *err)
{
    editor e = {.arena = arena, .components = ctk_components_load(arena)};
    ctk_project *edited = CTK_NEW(arena, ctk_project);
    options.project = edited;
    if (!ctk_project_acquire(arena, directory, err) ||
        !ctk_project_open(arena, directory, &e.project, err) ||
        !edit_lists(&e, &options, adding, err) ||
        !ctk_project_parse(arena, directory, edited_text(&e), edited, err) ||
        !ctk_task_open(arena, options, task, err))
        return false;
    task->unedited = e.project.text;
    if (e.done.count)
        task->edited =
            ctk_format(arena, "%s %s %s %s", adding ? "Added" : "Removed",
                       ctk_join(arena, e.done, ", "), adding ? "to" : "from", edited->file);
    if (!ctk_task_make_trees(task, made, err))
        return suggest_component(&e, err);
    CTK_EACH (item, e.done) {
        const char *why = adding ? NULL : reason_for(&e, &task->lock, *item);
        if (why)
            ctk_note("%s stays in the tree: %s", *item, why);
    }
    return true;
}
