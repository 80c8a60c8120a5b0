/* The steps of ctk_task_assemble. */
#ifndef CTK_PROJECT_STEPS_H
#define CTK_PROJECT_STEPS_H

#include "ctk/project/task.h"

/* boards.c. Sets the boards, without their trees, and the checksum. */
bool ctk_project_load_boards(ctk_arena *arena, ctk_project *project, ctk_error *err);

/* inputs.c. ctk_task_check_output for a tree. */
bool ctk_task_check_tree(const ctk_task *task, const char *tree, ctk_error *err);

/* up_to_date.c. The request's key in the cache, or NULL if only a plan can tell what it gives. */
const char *ctk_task_key(const ctk_task *task);
/* Are the trees at OUTPUT intact and made for KEY? If so, sets MADE and the task's lock. */
bool ctk_task_is_up_to_date(ctk_task *task, const char *key, const char *output,
                            ctk_made_trees *made);
/* Notes in the cache which lock the project's local files give as they are now. */
void ctk_task_remember_local_files(const ctk_task *task);
/* Was the project's lockfile made from them as they are now? */
bool ctk_task_local_files_are_locked(const ctk_task *task);

/* update.c. Makes the TREES, and writes the lockfile and an edited project file. A failure changes
 * none of the three. */
bool ctk_project_update(ctk_task *task, const ctk_lock *trees, ctk_made_trees *made,
                        ctk_error *err);

/* assemble.c. ctk_task_assemble, for a caller that has acquired the project. */
bool ctk_task_make_trees(ctk_task *task, ctk_made_trees *made, ctk_error *err);

#endif
