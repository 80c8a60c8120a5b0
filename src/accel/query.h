/* One question of the dispatcher, while the server answers it. */
#ifndef CTK_ACCEL_QUERY_H
#define CTK_ACCEL_QUERY_H

#include "ctk/accel/server.h"
#include "ctk/accel/table.h"
#include "ctk/plan/host_builds.h"
#include "ctk/store/store.h"

typedef struct {
    ctk_arena *arena;
    const ctk_server_options *options;
    const ctk_host_rules *rules;
    ctk_store *notes;    /* the server's own store, which fetches nothing */
    const char *fetched; /* these two are directories */
    const char *table;
    int connection;
    const char *root; /* the asker's, as the server sees it */
    const char *path; /* the program's real path in it */
    ctk_os os;
} ctk_query;

/* Some archives to unpack as one prefix. */
typedef struct ctk_download {
    const char *source; /* the one that it cannot do without; NULL for the root's own pip */
    const char *layout;
    /* Called only if the cache lacks them. */
    bool (*plan)(const ctk_query *query, const struct ctk_download *download, ctk_catalog *catalog,
                 ctk_blobs *blobs, ctk_error *err);
    const char *name; /* with the source and the distribution, these two name the archives */
    const char *version;
} ctk_download;

/* query.c. The regular file that PATH leads to in the asker's root; else NULL. */
const char *ctk_query_file(const ctk_query *query, const char *path);
/* Its text; "" if there is none. */
const char *ctk_query_text(const ctk_query *query, const char *path);
ctk_strings ctk_query_names(const ctk_query *query, const char *directory);
/* Has the dispatcher run a shell command inside, with the asker's environment and rights, and reads
 * its output. This works once per query. */
bool ctk_query_run(const ctk_query *query, const char *command, ctk_bytes *output, ctk_error *err);

/* fetch.c */
bool ctk_query_fetch(const ctk_query *query, const ctk_download *download, ctk_host_prefix *prefix,
                     ctk_error *err);
/* The host build of the distribution's PACKAGE; for "", only the C and C++ libraries. */
bool ctk_query_fetch_package(const ctk_query *query, const char *package, const char *version,
                             ctk_host_prefix *prefix, ctk_error *err);
/* Adds the entry for a host build of the asked program in usr/bin of PROGRAMS. It runs on the
 * libraries in LOCKED, or for NULL on fetched ones. */
bool ctk_query_add(const ctk_query *query, ctk_host_prefix programs, const char *locked,
                   ctk_error *err);

/* Each adds the entries if the program is its kind, and otherwise succeeds without any. */
bool ctk_serve_package(const ctk_query *query, ctk_error *err);
bool ctk_serve_cuda(const ctk_query *query, ctk_error *err);
bool ctk_serve_cmake(const ctk_query *query, ctk_error *err);

#endif
