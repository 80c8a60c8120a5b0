/* A simulation of the target's dynamic loader. It sees only the tree and one prefix. */
#ifndef CTK_AUDIT_LOADER_H
#define CTK_AUDIT_LOADER_H

#include "ctk/audit/audit.h"

/* The static thread-local storage of some modules and their libraries. */
typedef struct {
    ctk_map counted;
    ctk_strings modules; /* those that add to it */
    uint64_t size;
} ctk_static_tls;

/* A Python package, as its .dist-info directory describes it. */
typedef struct {
    const char *name;
    const char *site; /* the directory that it is installed in */
    ctk_strings requirements;
    ctk_strings libraries;
    ctk_static_tls tls; /* of the modules that its import always loads */
} ctk_distribution;

/* The directory that goes to the board as a whole. */
typedef struct {
    const char *root;
    bool guessed;             /* from where one file lies, so leaving it proves no fault */
    const char *build_root;   /* the build directory that it is in, or NULL */
    ctk_strings first;        /* directories searched before the system's, beside the run paths */
    ctk_strings library_path; /* an image's LD_LIBRARY_PATH */
    bool is_root;             /* it is a package's files, which go to the board's root directory */
    bool is_workspace;        /* colcon installed it, and its setup script sets LD_LIBRARY_PATH */
    bool gathering;      /* for a bundle: run paths into this machine's directories are followed */
    ctk_map files;       /* from a file name to a list of paths */
    ctk_strings shipped; /* its shared libraries */
    bool is_wheel;       /* so the packages that it requires are not here */
    ctk_map distributions; /* by SITE/NAME */
    ctk_map owners;        /* from a path to its ctk_distribution */
    ctk_map imported;      /* the modules that an import always loads, as paths without a suffix */
    ctk_map packaged;      /* in an image, the files that dpkg installed */
    ctk_static_tls tls;    /* of all its modules */
} ctk_prefix;

ctk_prefix ctk_prefix_of_directory(const ctk_audit *audit, const char *directory);
ctk_prefix ctk_prefix_of_file(const ctk_audit *audit, const char *file);
/* Notes a file, or a symlink to one, that the prefix holds. PATH is not copied. */
void ctk_prefix_add_file(ctk_arena *arena, ctk_prefix *prefix, const char *path);
/* The paths of the files of this NAME that were noted. */
ctk_strings ctk_prefix_files(const ctk_prefix *prefix, const char *name);
/* The tree or a known prefix, if one holds PATH; else NULL. */
const char *ctk_prefix_bounds(const ctk_audit *audit, const ctk_prefix *prefix, const char *path);
/* The regular file that PATH leads to without leaving its bounds, or NULL. */
const char *ctk_prefix_follow(const ctk_audit *audit, const ctk_prefix *prefix, const char *path);
/* PATH made absolute, with the symlinks in its directories resolved but not its own. */
const char *ctk_audit_locate(ctk_arena *arena, const char *path);

typedef enum {
    CTK_RUN_PATH_OK,
    CTK_RUN_PATH_STUBS,
    CTK_RUN_PATH_ESCAPES,
    CTK_RUN_PATH_MAY_ESCAPE,
    CTK_RUN_PATH_BUILD_MACHINE,
    CTK_RUN_PATH_BUILD_TREE,
    CTK_RUN_PATH_RELATIVE,
} ctk_run_path_kind;

typedef struct {
    const char *text;
    ctk_run_path_kind kind;
    const char *directory; /* where it is searched here; NULL if it is not */
} ctk_run_path;
typedef CTK_VECTOR(ctk_run_path) ctk_run_paths;

/* The entries of the run path of BINARY, when it is loaded by the name PATH. */
ctk_run_paths ctk_run_paths_of(const ctk_audit *audit, const ctk_prefix *prefix, const char *path,
                               const ctk_binary *binary);
/* Reports the entries that are not CTK_RUN_PATH_OK. */
void ctk_audit_run_paths(ctk_audit *audit, const ctk_prefix *prefix, const char *path,
                         const ctk_binary *binary);

typedef struct ctk_loaded {
    const char *path; /* the name by which it is loaded */
    const char *real;
    const ctk_binary *binary;
    const struct ctk_loaded *parent;
    ctk_run_paths run_paths;
    ctk_inspected *file;
    bool of_host;  /* it was there before the plugin came */
    bool searched; /* for what it needs */
} ctk_loaded;

typedef enum {
    CTK_NEED_FOUND,
    CTK_NEED_DRIVER, /* the board's driver supplies it */
    CTK_NEED_STUB,   /* the search ends at a stub */
    CTK_NEED_MISSING,
} ctk_need_outcome;

typedef struct {
    const ctk_loaded *user;
    const char *name;
    ctk_need_outcome outcome;
    const ctk_loaded *provider; /* for one that is found */
    const char *rejected; /* a stub or another file of that name that cannot be loaded, or NULL */
    const char *driver_copy; /* the sysroot's copy of a driver's library, or NULL */
} ctk_need;
typedef CTK_VECTOR(ctk_need) ctk_needs;

/* The needs of the file at PATH and, if DEEP, of all that it loads, in the loader's order. */
ctk_needs ctk_load(ctk_audit *audit, ctk_prefix *prefix, const char *path, bool deep);
/* The symbol versions that USER requires of LIBRARY under NAME, and that it lacks. */
ctk_strings ctk_lacking_versions(ctk_arena *arena, const ctk_binary *user, const char *name,
                                 const ctk_binary *library);

/* Checks all that is in DIRECTORY, which findings call NAME. */
bool ctk_audit_directory(ctk_audit *audit, const char *directory, const char *name, ctk_error *err);

#endif
