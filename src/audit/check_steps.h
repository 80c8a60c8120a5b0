/* The parts of check and verify. Paths are as in audit.h, and NAME is what findings call the
 * subject. */
#ifndef CTK_AUDIT_CHECK_STEPS_H
#define CTK_AUDIT_CHECK_STEPS_H

#include "ctk/audit/loader.h"
#include "ctk/audit/python.h"
#include "ctk/tree/record.h"

/* What one or more programs have in place when they open a plugin. */
typedef struct ctk_host {
    ctk_prefix *prefix;
    ctk_inspected_files files;
    ctk_map loaded; /* those, by needed name, SONAME and real path */
    ctk_needs drivers;
    ctk_strings rpath;
    ctk_map in_rpath;
    ctk_map holders;         /* from a library to the directories of the RPATH that hold it */
    ctk_map for_interpreter; /* from an interpreter's symbol to the ctk_host of its modules */
    bool opens_libraries;    /* a program calls dlopen itself */
} ctk_host;

/* One process: a program, or a library with what it brings into its host. */
typedef struct {
    ctk_audit *audit;
    ctk_prefix *prefix;
    ctk_host *host; /* may be NULL */
    ctk_loaded *first;
    const cJSON *module_kind;         /* of the first, as ctk_audit_module_kind gives it */
    CTK_VECTOR(ctk_loaded *) objects; /* in the order in which symbols are looked up */
    ctk_map known;                    /* those, by needed name, SONAME and real path */
    ctk_needs needs;
} ctk_link_map;

/* loader.c */
ctk_link_map ctk_load_under(ctk_audit *audit, ctk_prefix *prefix, const char *path, ctk_host *host);

/* needs.c. Reports a need that is unmet, and the symbol versions that its provider lacks. */
void ctk_check_need(ctk_audit *audit, const ctk_prefix *prefix, const ctk_need *need);
/* The same for all of a process, unless another Python package may meet them. */
void ctk_check_needs(const ctk_link_map *map);

/* bind.c and missing_symbols.c */
void ctk_check_bindings(const ctk_link_map *map);
void ctk_report_unresolved(const ctk_link_map *map, const ctk_loaded *user,
                           const ctk_reference *reference);

/* modules.c. The entry in profiles/audit.json for a module of a known host, such as Python. */
const cJSON *ctk_audit_module_kind(ctk_audit *audit, const char *real);
/* Reports what dlopen refuses, though the loader would accept it at a program's start. */
void ctk_check_opening(const ctk_link_map *map);

/* plugins.c. Loads the file, and reports all that would stop the loader. */
ctk_link_map ctk_check_process(ctk_audit *audit, ctk_prefix *prefix, const char *path,
                               ctk_host *host);
/* Would that report no error? */
bool ctk_loads_under(ctk_audit *audit, ctk_prefix *prefix, const char *path, ctk_host *host);
/* PATHS are real paths. A library among them lends only its RPATH, except that with OF_OPENERS
 * the host is made of all those that call dlopen, and no others. */
ctk_host *ctk_host_of(ctk_audit *audit, ctk_prefix *prefix, ctk_strings paths, bool of_openers);
/* Does HOST, which may be NULL, look like the one that opens the library at PATH? If not, the
 * library may be for a program that is not here. */
bool ctk_host_claims(ctk_audit *audit, const ctk_host *host, const char *path);
/* The files of a prefix that may open its plugins, by directory. */
ctk_map ctk_hosts_of(ctk_audit *audit, const ctk_prefix *prefix, ctk_strings programs);
/* The host under which the library at PATH loads, or else the likeliest. NULL is for none. */
ctk_host *ctk_hosts_choose(ctk_audit *audit, ctk_prefix *prefix, const ctk_map *hosts,
                           const char *path);

/* content.c. Returns whether the file can be loaded. */
bool ctk_check_content(ctk_audit *audit, const char *path, const char *real);

/* check_directory.c. The PACKAGES in it are left to the caller; with
 * NULL, they are reported as not checked. */
bool ctk_check_prefix(ctk_audit *audit, ctk_prefix *prefix, const char *name, ctk_strings *packages,
                      ctk_error *err);

/* development_files.c. Reports the build machine's paths, if PATH is a CMake or pkg-config file. */
void ctk_check_development_file(ctk_audit *audit, const ctk_prefix *prefix, const char *path);

/* unpack.c */
bool ctk_is_deb(const char *path);
bool ctk_is_named_as_tar(const char *path);
/* Does it begin as a tar, a zip file or a .deb does? */
bool ctk_is_package(const char *path);
/* Unpacks into DIRECTORY/data, and a .deb's control files into DIRECTORY/control. */
bool ctk_unpack_package(const char *path, const char *directory, ctk_error *err);

/* package.c */
bool ctk_check_package(ctk_audit *audit, const char *path, const char *name, ctk_error *err);

/* image.c. NAME is an OCI layout or archive, which may be followed by :TAG. */
bool ctk_check_image(const ctk_audit *outer, const char *name, ctk_error *err);

/* hardware.c. Reports a program or library whose segments do not suit the target's pages. */
void ctk_audit_page_size(ctk_audit *audit, const char *path, const ctk_binary *binary);
/* Sets the file's "illegal" and "tests_cpu". BINARY was read with its device code. */
void ctk_audit_scan_instructions(ctk_audit *audit, ctk_inspected *file, const ctk_binary *binary);
/* Reports the instructions that were found in the files of a process. */
void ctk_check_cpu_features(const ctk_link_map *map);

/* distributions.c. DIRECTORY is a .dist-info. Reports the libraries that the package has lost. */
void ctk_read_distribution(ctk_audit *audit, ctk_prefix *prefix, const char *directory);
/* Does the package of the file USER require that of LIBRARY, directly or not? */
bool ctk_distribution_requires(ctk_arena *arena, const ctk_prefix *prefix, const char *user,
                               const char *library);
/* Will another package, such as PyTorch, have met the need by the time of the import? */
bool ctk_is_of_other_package(const ctk_link_map *map, const ctk_need *need);
bool ctk_is_wheel_test(ctk_audit *audit, const ctk_prefix *prefix, const char *path);

/* python_imports.c. Notes MODULE, a file or directory, and all that it imports. */
void ctk_follow_imports(ctk_audit *audit, ctk_prefix *prefix, const char *site, const char *module);
/* Is PATH one of those? */
bool ctk_is_imported(ctk_arena *arena, const ctk_prefix *prefix, const char *path);

/* python_tags.c. Reports a Python module whose name keeps the target's Python from importing it.
 * Returns false for a spare one, which lies beside the one that will be imported. */
bool ctk_check_module_suffix(ctk_audit *audit, const ctk_prefix *prefix, const char *path);
/* Checks the tags in the wheel's FILE name, and in its metadata under ROOT. */
void ctk_check_wheel_tags(ctk_audit *audit, const char *root, const char *file, bool has_binaries);

/* verify_binaries.c */
void ctk_audit_tree_binaries(ctk_audit *audit, ctk_files files);

/* gaps.c. Reports the libraries and other files that a sysroot's own files refer to, and it lacks.
 */
void ctk_audit_gaps(ctk_audit *audit, const ctk_record *record);

/* package_files.c. The absent paths that a pkg-config or CMake file names, relative to the tree
 * like FILE. For a pkg-config module that is required and absent, it gives NAME.pc. */
ctk_strings ctk_audit_missing_paths(const ctk_audit *audit, const char *file);

#endif
