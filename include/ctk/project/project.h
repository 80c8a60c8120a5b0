/* A project: a directory with a profile of a fixed name, and its lockfile and tree beside it. */
#ifndef CTK_PROJECT_PROJECT_H
#define CTK_PROJECT_PROJECT_H

#include "ctk/catalog/profile.h"
#include "ctk/plan/lock.h"

#define CTK_PROJECT_FILE "ctk-sysroot.json"

/* The project file, merged over one of the profiles that it extends. */
typedef struct {
    const char *name;
    const char *directory; /* of its target in the lockfile: the name, or NULL for the only board */
    const char *tree;
    ctk_profile profile;
    const char *base; /* a checksum of its request, without the lists of parts */
} ctk_project_board;

/* The paths of files and trees are relative to the current directory. */
typedef struct {
    const char *directory; /* absolute */
    const char *file;
    const char *lock_file;
    ctk_bytes text;
    const cJSON *document;                /* the file alone, without what it extends */
    CTK_VECTOR(ctk_project_board) boards; /* the first is the default */
    ctk_profile profile;                  /* the default board's */
    const char *request;                  /* a checksum that is equal in every clone */
} ctk_project;

/* The nearest directory, from here upwards, that has a project file; or NULL. */
const char *ctk_project_find(ctk_arena *arena);
/* The project that holds the tree at ROOT, or else that one. */
const char *ctk_project_of_tree(ctk_arena *arena, const char *root);
bool ctk_project_open(ctk_arena *arena, const char *directory, ctk_project *project,
                      ctk_error *err);
/* The project as it would be if its file held TEXT. */
bool ctk_project_parse(ctk_arena *arena, const char *directory, ctk_bytes text,
                       ctk_project *project, ctk_error *err);
/* Waits until no other process is changing the project, and keeps them out until the arena goes. */
bool ctk_project_acquire(ctk_arena *arena, const char *directory, ctk_error *err);
/* A path that was typed here, as the project file in DIRECTORY must spell it. URLs are kept. */
const char *ctk_project_path(ctk_arena *arena, const char *directory, const char *typed);
/* TYPED without the login and query of a URL, which must not be committed. Fails where they cannot
 * be told from the rest. */
bool ctk_project_public_value(ctk_arena *arena, const char *typed, const char **value,
                              ctk_error *err);

/* boards.c. The board that TYPED names, however spelt; or NULL. */
const ctk_project_board *ctk_project_board_named(const ctk_project *project, const char *typed);
ctk_strings ctk_project_board_names(ctk_arena *arena, const ctk_project *project);

/* lockfile.c. LOCK has no target if the project has no lockfile yet. */
bool ctk_project_read_lock(ctk_arena *arena, const ctk_project *project, ctk_lock *lock,
                           ctk_error *err);
/* The text to commit: locations in the project are relative to it. */
const char *ctk_project_lock_text(ctk_arena *arena, const ctk_project *project,
                                  const ctk_lock *lock);
/* Like ctk_lock_differences, but leaves out what differs only because OTHER is for another host. */
ctk_strings ctk_project_differences(ctk_arena *arena, const ctk_lock *locked,
                                    const ctk_lock *other);
/* Were the lockfile and the board's tree made from the project file as it is now? */
bool ctk_project_is_up_to_date(const ctk_project *project, const ctk_project_board *board);

/* edit.c. TEXT, a valid profile, with the list KEY set to ITEMS, or removed if there are none. The
 * rest of the text keeps its layout. */
ctk_bytes ctk_project_set_list(ctk_arena *arena, ctk_bytes text, const char *key,
                               ctk_strings items);

/* changes.c. Appends to the array CHANGES an object for each archive, as `add --json` prints it. */
void ctk_project_changes(ctk_arena *arena, const ctk_lock *before, const ctk_lock *after,
                         cJSON *changes);

#endif
