/* A request on its way to a lock and its trees. It comes from options, a lockfile or a project. */
#ifndef CTK_PROJECT_TASK_H
#define CTK_PROJECT_TASK_H

#include "ctk/assemble/assemble.h"
#include "ctk/plan/request.h"
#include "ctk/project/project.h"

typedef struct {
    const char *command; /* its name, for messages */
    ctk_request request;
    const ctk_project *project; /* one that the request has been written into, or NULL */
    ctk_strings names;          /* parts that were not said to be components or packages */
    const char *lock_file;      /* NULL: the lock is planned from the request */
    ctk_store_options store;
    const char *output; /* NULL for the default */
    const char *board;  /* the only one of the project's to make a tree for, or NULL */
    bool refresh;       /* take the newest versions, whatever a tree or a project's lockfile has */
    bool locked;        /* the project's lockfile must not change */
    bool force;
} ctk_task_options;

typedef struct {
    ctk_arena *arena;
    ctk_task_options options;
    ctk_catalog catalog;
    ctk_tree_specs specs;
    ctk_lock lock;
    bool incomplete;
    const ctk_project *project; /* NULL unless the request comes from a project file */
    bool overridden;            /* options were merged over that file, for this run only */
    const char *edited; /* how the project's text differs from its file, in words; or NULL */
    ctk_bytes unedited; /* what that file held before */
    ctk_lock locked;    /* the project's lockfile as it was; no target if there was none */
    bool lockfile_written;
} ctk_task;

/* Reads the files that the options name; asks nothing of any source. */
bool ctk_task_open(ctk_arena *arena, ctk_task_options options, ctk_task *task, ctk_error *err);
/* Sets the lock. */
bool ctk_task_plan(ctk_task *task, ctk_error *err);

/* inputs.c. The files and directories that the options and profiles name. */
ctk_strings ctk_task_files(const ctk_task *task);
/* ctk_check_output for a planned task, whose inputs also include the files of local mirrors. */
bool ctk_task_check_output(const ctk_task *task, const char *file, ctk_error *err);

/* assemble.c. Plans and makes the trees, and updates the project if there is one. */
bool ctk_task_assemble(ctk_task *task, ctk_made_trees *made, ctk_error *err);
/* parts.c. Adds the options' components and packages to the project in DIRECTORY, or removes them,
 * and then does the same. */
bool ctk_task_edit_parts(ctk_arena *arena, ctk_task_options options, const char *directory,
                         bool adding, ctk_task *task, ctk_made_trees *made, ctk_error *err);

#endif
