#ifndef CTK_BUILDER_INTERNAL_H
#define CTK_BUILDER_INTERNAL_H

#include "ctk/accel/runtime.h"
#include "ctk/builder/builder.h"
#include "ctk/project/task.h"

/* A step gets this machine's /proc with all that is mounted in it, so the runtime directory needs
 * no mount point in the image. Every kernel has this directory. It serves a plain Arm machine, and
 * holds another runtime directory for each board. */
#define CTK_BUILD_RUNTIME "/proc/driver"
#define CTK_BUILD_STOP CTK_BUILD_RUNTIME "/stop"
#define CTK_BUILD_STOP_PROGRAM CTK_BUILD_STOP ".sh"

typedef struct {
    ctk_arena *arena;
    const ctk_build_options *options;
    ctk_store *store;
    ctk_runtime_options runtime;
    const ctk_profile *board; /* that of --profile or of the project; or NULL */
    ctk_strings described;    /* the boards that the server has made a runtime directory for */
    ctk_error *why_stopped;   /* shared with the server; NULL on Arm, which has no namespace */
    const char *version;      /* buildah's */
    ctk_strings command;      /* "buildah", with the options that choose the container storage */
    const char *storage;      /* the container storage's directory for its driver */
} ctk_build;

/* buildah.c. Fails with what to install unless buildah is there, and recent enough. */
bool ctk_buildah_check(ctk_build *build, ctk_error *err);
/* The first value of an option among buildah's ARGUMENTS, or NULL. LETTER may be 0. */
const char *ctk_buildah_option(ctk_strings arguments, const char *name, char letter);
/* Sets the command and the storage. */
bool ctk_buildah_open(ctk_build *build, ctk_error *err);
/* Runs one of buildah's other commands, and gives its trimmed output. */
bool ctk_buildah_ask(const ctk_build *build, ctk_strings arguments, const char **answer,
                     ctk_error *err);

/* cache.c. Each image's ID and time, the newest first; NULL if buildah cannot say. */
const char *ctk_build_list_images(const ctk_build *build);
/* Adds the option that keeps buildah from reusing those IMAGES that did not see this board. */
void ctk_build_limit_cache(const ctk_build *build, const char *images, ctk_strings *command);
/* Notes that the images which are not among IMAGES saw this board. */
void ctk_build_record_steps(const ctk_build *build, const char *images);

/* stop.c. From now on, a step that opens CTK_BUILD_STOP or runs CTK_BUILD_STOP_PROGRAM ends the
 * build. */
bool ctk_build_prepare_stop(const ctk_build *build, const ctk_error *why, ctk_error *err);
/* For the server: ends the build, and waits until it is over. */
void ctk_build_stop(const ctk_build *build, const ctk_error *why);
/* For the process that runs buildah. */
bool ctk_build_must_end(void);
/* Only for a build in a user namespace of its own. Ends what the steps left running, and fails if
 * the build was stopped. */
bool ctk_build_finish(const ctk_build *build, ctk_error *err);

/* board.c. Takes the board of --profile or of the project, if there is one. */
bool ctk_build_choose_board(ctk_build *build, ctk_error *err);
/* The server's hook. CONTEXT is the build. */
const char *ctk_build_runtime_for(const char *root, const char *os, void *context);

#endif
