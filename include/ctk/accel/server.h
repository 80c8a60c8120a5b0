/* The server that the dispatcher asks about a program that has no table entry. It fetches the host
 * build, if there is one, and adds the entry. It needs no tree: the root that asks says which
 * distribution it is. */
#ifndef CTK_ACCEL_SERVER_H
#define CTK_ACCEL_SERVER_H

#include "ctk/catalog/catalog.h"

typedef struct {
    const char *locked; /* what is mounted as locked/ of the runtime directory; or NULL */
    /* A root's own pip can deliver anything, so that is reused only where this name is the same. */
    const char *owner;
    ctk_store_options store;
    ctk_source_configs keys; /* a profile's sources, whose keys go before the built-in ones */
    ctk_sources locations;   /* and where they are */
    /* Gives the runtime directory for a ROOT that is new or has changed. OS is NULL if unknown. If
     * it gives NULL, the program does not start. */
    const char *(*runtime_for)(const char *root, const char *os, void *context);
    void *context;
} ctk_server_options;

/* Starts it as a process that is no child of the caller; call it outside the root's namespaces.
 * FETCHED is to be mounted as fetched/ of the runtime directory. The server ends when no process
 * has LIFELINE open, which exec closes. It reports on standard error while the caller lives. */
bool ctk_server_start(ctk_arena *arena, const ctk_server_options *options, const char **fetched,
                      int *lifeline, ctk_error *err);

#endif
