/* The parts of check. Paths are as in audit.h, and NAME is what findings call the subject. */
#ifndef CTK_AUDIT_CHECK_STEPS_H
#define CTK_AUDIT_CHECK_STEPS_H

#include "ctk/audit/loader.h"
#include "ctk/audit/python.h"

/* content.c. Returns whether the file can be loaded. */
bool ctk_check_content(ctk_audit *audit, const char *path, const char *real);

/* check_directory.c. The PACKAGES in it are left to the caller; with
 * NULL, they are reported as not checked. */
bool ctk_check_prefix(ctk_audit *audit, ctk_prefix *prefix, const char *name, ctk_strings *packages,
                      ctk_error *err);
void ctk_check_bundle_list(ctk_audit *audit, const char *directory);

/* development_files.c. Reports the build machine's paths, if PATH is a CMake or pkg-config file. */
void ctk_check_development_file(ctk_audit *audit, const ctk_prefix *prefix, const char *path);

/* unpack.c */
typedef enum {
    CTK_PACKAGE_TAR,
    CTK_PACKAGE_ZIP,
    CTK_PACKAGE_DEB,
} ctk_package_format;

bool ctk_is_named_as_tar(const char *path);
/* Does it begin as a tar, a zip file or a .deb does? */
bool ctk_is_package(const char *path);
/* Unpacks into DIRECTORY/data, and a .deb's control files into DIRECTORY/control. */
bool ctk_unpack_package(const char *path, const char *directory, ctk_package_format *format,
                        ctk_error *err);

/* package.c */
bool ctk_check_package(ctk_audit *audit, const char *path, const char *name, ctk_error *err);

/* image.c. NAME is an OCI layout or archive, which may be followed by :TAG. */
bool ctk_check_image(const ctk_audit *outer, const char *name, ctk_error *err);

/* hardware.c. Reports the instructions that ctk_check_content found in the files of a process. */
void ctk_check_cpu_features(ctk_audit *audit, const ctk_link_map *map);

/* distributions.c. DIRECTORY is a .dist-info. Reports the libraries that the package has lost. */
void ctk_read_distribution(ctk_audit *audit, ctk_prefix *prefix, const char *directory);
/* Does the package of the file USER require that of LIBRARY, directly or not? */
bool ctk_distribution_requires(ctk_arena *arena, const ctk_prefix *prefix, const char *user,
                               const char *library);
/* To judge by its name, does the library come with a package that the wheel requires? */
bool ctk_wheel_requires(const ctk_audit *audit, const ctk_prefix *prefix, const ctk_need *need);
bool ctk_is_wheel_test(ctk_audit *audit, const ctk_prefix *prefix, const char *path);

/* python_imports.c. Notes MODULE, a file or directory, and all that it imports. */
void ctk_follow_imports(ctk_audit *audit, ctk_prefix *prefix, const char *site, const char *module);
/* Is PATH one of those? */
bool ctk_is_imported(ctk_arena *arena, const ctk_prefix *prefix, const char *path);

/* python_tags.c */
/* Reports a Python module whose name keeps the target's Python from importing it. */
void ctk_check_module_suffix(ctk_audit *audit, const ctk_prefix *prefix, const char *path);
/* Is it a module for another Python or CPU, beside the one that the target's will import? */
bool ctk_is_spare_module(ctk_audit *audit, const char *path);
/* Checks the tags in the wheel's FILE name, and in its metadata under ROOT. */
void ctk_check_wheel_tags(ctk_audit *audit, const char *root, const char *file, bool has_binaries);

#endif
