/* The steps of making a bundle, in the order in which bundle.c takes them. */
#ifndef CTK_BUNDLE_BUNDLER_H
#define CTK_BUNDLE_BUNDLER_H

#include "ctk/audit/loader.h"
#include "ctk/bundle/bundle.h"
#include "ctk/catalog/data.h"

typedef enum {
    CTK_PART_GIVEN,
    CTK_PART_INSTALLED, /* it is in a directory that was given, or that an image takes whole */
    CTK_PART_NEEDED,
    CTK_PART_LOADED_BY_NAME,
    CTK_PART_PLUGIN,
    CTK_PART_ADDED, /* a licence or a generated file */
} ctk_part_reason;

typedef enum {
    CTK_PART_USER,   /* gets the bundle's RPATH */
    CTK_PART_SYSTEM, /* gets it only in place of a run path of its own */
    CTK_PART_NVIDIA, /* never changed */
} ctk_part_maker;

/* A file, symlink or directory that will be written. */
typedef struct {
    const char *path;
    mode_t mode;              /* with the type */
    const char *source;       /* a real file, or NULL */
    const char *text;         /* a symlink's target, or what a file holds in place of its source */
    const ctk_binary *binary; /* NULL unless it is a program or shared library for the target */
    const char *run_path;     /* the RPATH that it gets; NULL to leave it as it is */
    const char *prefix;       /* the given directory that it is from, or NULL */
    const char *owner;        /* the archive that brought it to the tree, or NULL */
    const char *why;
    ctk_part_reason reason;
    ctk_part_maker maker;
    bool is_private;          /* its mode keeps some users out */
    ctk_record_entry written; /* set when it is written */
} ctk_part;
typedef CTK_VECTOR(ctk_part *) ctk_part_list;

typedef struct {
    ctk_part_list list;
    ctk_map by_path;
} ctk_parts;

/* A library that the bundle needs and does not hold. */
typedef struct {
    const ctk_part *user;
    ctk_need need;
} ctk_outside_need;

/* A Python is known by its name in /usr/bin: "python3", or "python3.10" where the version matters.
 */
typedef struct {
    const char *usual;        /* the OS's, with its version; or NULL */
    const char *exact;        /* the one that a venv or a compiled module is bound to, or NULL */
    ctk_strings sites, venvs; /* directories of the bundle: those that hold packages, and venvs */
    ctk_strings interpreters; /* those that its scripts start, or its binaries embed */
    ctk_strings needed;       /* those that its scripts and modules are for */
    ctk_strings packages;     /* the OS's, with modules that it requires */
} ctk_bundle_python;

typedef struct {
    ctk_arena *arena;
    ctk_audit *audit;
    const ctk_bundle_request *request;
    ctk_bundle *bundle;
    const cJSON *data;           /* profiles/bundle.json */
    ctk_record record;           /* with the layer's files */
    ctk_archives layer_packages; /* those that dpkg installed there */
    ctk_strings patchelf;        /* the words that start it; empty until it is needed */

    ctk_strings prefixes; /* the directories that were given */
    ctk_parts parts;
    const char *shared_directory; /* where the libraries that are not the user's go */
    ctk_map libraries;            /* from a needed name to the part that has it */
    ctk_map needs;                /* from the source of each binary to its own ctk_needs */
    CTK_VECTOR(ctk_outside_need) outside;
    ctk_map plugin_hosts; /* from a library to its ctk_plugin_host */
    ctk_bundle_python python;

    /* For an image. */
    const char *entrypoint; /* a path in the bundle, or NULL */
    ctk_parts system;       /* what it holds outside the bundle */
    ctk_strings environment;
} ctk_bundler;

/* origins.c. REAL is a file of this machine. These give NULL where it is the user's own. */
const ctk_record_entry *ctk_bundle_record_of(const ctk_bundler *self, const char *real);
const ctk_archive *ctk_bundle_archive_of(const ctk_bundler *self, const char *real);
/* Was it installed in the shell? */
bool ctk_bundle_is_in_layer(const ctk_bundler *self, const char *real);
/* The package that apt would install for the archive, or NULL if there is none. */
const char *ctk_bundle_package_of(const ctk_bundler *self, const ctk_archive *archive);
/* Sets the owner and the maker of a binary that is loaded by NAME. */
void ctk_bundle_attribute(const ctk_bundler *self, const char *name, ctk_part *part);

/* parts.c. Symlinks among the parts are followed in the directories of the new one's path. A part
 * that is there already is not added again. */
bool ctk_parts_add(ctk_arena *arena, ctk_parts *parts, ctk_part part, ctk_error *err);
/* PATH with the parts' symlinks followed; NULL if they lead outside. */
const char *ctk_parts_resolve(ctk_arena *arena, const ctk_parts *parts, const char *path);
/* The part that PATH, which may be NULL, leads to; or NULL. */
ctk_part *ctk_parts_follow(ctk_arena *arena, const ctk_parts *parts, const char *path);
/* A copy of the file REAL, which is executable if it is a program or a shared library. */
ctk_part ctk_part_of_file(const ctk_bundler *self, const char *path, const char *real,
                          ctk_part_reason reason, const char *why);
/* Adds DIRECTORY/OWNER for each owner of a part. */
bool ctk_parts_add_licenses(const ctk_bundler *self, ctk_parts *parts, const char *directory,
                            ctk_error *err);
void ctk_parts_sort(ctk_parts *parts);
/* For two that differ and have one path. */
bool ctk_fail_clash(const ctk_part *old, const ctk_part *part, ctk_error *err);
bool ctk_same_content(const char *a, const char *b);
/* write.c. Modes and times depend on the parts alone. */
bool ctk_parts_write(ctk_bundler *self, ctk_parts *parts, const char *directory, ctk_error *err);
/* Is it in the range of those times, which ended long ago? */
bool ctk_bundle_gave_time(time_t time);

/* modes.c. Keeps a private file or directory private, and refuses a mode that cannot be kept.
 * PREFIX_MODE is how open its prefix is, or 0 without one. */
bool ctk_bundle_limit_mode(const ctk_bundler *self, ctk_part *part, mode_t prefix_mode,
                           ctk_error *err);

/* prefix.c. Adds all that is in a directory that was given. */
bool ctk_bundle_add_prefix(ctk_bundler *self, const char *typed, ctk_error *err);
/* Where the absolute PATH is below PREFIX, relative to it; NULL if it is not. A path that is not on
 * this machine may be where the prefix was meant to be installed. */
const char *ctk_bundle_path_in_prefix(ctk_arena *arena, const char *prefix, const char *path);

/* contents.c. Adds the files that were given, and the libraries. Needs that cannot be met are left
 * for the check of the finished bundle to report. */
bool ctk_bundle_choose(ctk_bundler *self, ctk_error *err);

/* plugins.c. A library of the sysroot may find plugins by its own location. */
typedef struct {
    bool stays;          /* it does, and so is left to the board where it can be */
    ctk_strings plugins; /* the paths of those that the sysroot has */
} ctk_plugin_host;
const ctk_plugin_host *ctk_bundle_plugin_host(ctk_bundler *self, const char *name,
                                              const char *real);
/* Warns if the plugin does not load. A host skips such a plugin on a board too. */
bool ctk_bundle_plugin_loads(const ctk_bundler *self, const char *path);
/* Names the packages of those that were left. */
void ctk_bundle_note_hosts(ctk_bundler *self);
/* The files in ROOT, the sysroot or the shell's, whose paths on the board match; without those that
 * only builds use. */
ctk_strings ctk_bundle_board_files(const ctk_bundler *self, const char *root, ctk_strings patterns);

/* python.c. Sets the bundler's python, and makes venvs and scripts work wherever the bundle is. */
bool ctk_bundle_prepare_python(ctk_bundler *self, ctk_error *err);

/* python_scripts.c */
bool ctk_bundle_adapt_scripts(ctk_bundler *self, ctk_error *err);
/* The words of a regular file's #! line; none without one. */
ctk_strings ctk_bundle_interpreter_of(ctk_arena *arena, const ctk_part *part);
/* Does PATH, from the root, match the list KEY of the data's "python"? */
bool ctk_bundle_matches(const ctk_bundler *self, const char *key, const char *path);
/* The first of the DIRECTORIES that PATH is in, or NULL. */
const char *ctk_bundle_holder(ctk_strings directories, const char *path);
/* Is it in a Python package, where a #! line does not make it a command? */
bool ctk_bundle_is_module(const ctk_bundler *self, const ctk_part *part);

/* rpath.c */
void ctk_bundle_choose_run_paths(ctk_bundler *self);
/* relocate.c. Rewrites the text files that name their prefix, and reports the rest. */
bool ctk_bundle_relocate(ctk_bundler *self, ctk_error *err);

/* names.c. Sets the bundle's name, version and location, and an image's entry point. */
bool ctk_bundle_name(ctk_bundler *self, ctk_error *err);

/* destination.c. May the output be written, and what is there be replaced? */
bool ctk_bundle_check_destination(const ctk_bundler *self, ctk_error *err);

/* depends.c. Sets the bundle's depends. */
void ctk_bundle_find_depends(ctk_bundler *self);
/* deb.c. DIRECTORY holds the bundle, and WORK takes temporary files. */
bool ctk_bundle_write_deb(const ctk_bundler *self, const char *directory, const char *work,
                          ctk_error *err);

/* system.c. Sets an image's system and environment. */
bool ctk_bundle_choose_system(ctk_bundler *self, const char *work, ctk_error *err);
/* oci.c. DIRECTORY holds the bundle, and ROOT the system. */
bool ctk_bundle_write_image(const ctk_bundler *self, const char *directory, const char *root,
                            ctk_error *err);

#endif
