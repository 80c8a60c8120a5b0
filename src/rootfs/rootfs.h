/* The steps that turn the shell's unpacked packages into a board. */
#ifndef CTK_ROOTFS_ROOTFS_H
#define CTK_ROOTFS_ROOTFS_H

#include "ctk/tree/values.h"

#include "ctk/catalog/packages.h"
#include "ctk/catalog/shell_rules.h"

#define CTK_SHELL_TEMPLATES "src/rootfs/templates"

/* paths.c. In these three, paths are relative to the shell's root. */
const char *ctk_shell_path(const ctk_memtree *shell, const char *path);
/* The file that PATH leads to, or NULL. */
ctk_node *ctk_shell_file(const ctk_memtree *shell, const char *path);
/* Replaces what is at PATH, provided that DESTINATION exists. */
void ctk_shell_link(ctk_memtree *shell, const char *path, const char *destination);

/* toolkit.c. Puts the CUDA of TREE where a board has it. */
void ctk_shell_add_toolkit(ctk_memtree *shell, const ctk_memtree *tree);
/* overlaid.c */
bool ctk_shell_adapt_overlaid_tools(ctk_memtree *shell, const cJSON *values, ctk_error *err);
/* stand_ins.c. The second gives the paths that maintainer scripts will make for themselves. */
void ctk_shell_add_symlinks(ctk_memtree *shell, const char *key);
bool ctk_shell_add_stand_ins(ctk_memtree *shell, ctk_strings *paths, ctk_error *err);
/* apt.c */
void ctk_shell_add_apt_sources(ctk_memtree *shell);
/* ld_cache.c. What ldconfig would write for the shell's library_directories. */
void ctk_shell_add_ld_cache(ctk_memtree *shell);

/* A directory or file of a package, as it ships. */
typedef struct {
    unsigned mode; /* with its type */
    const char *path;
    const char *place; /* in the tree */
} ctk_shipped_file;

typedef struct {
    const char *name;
    const char *version;
    const char *architecture;
    ctk_bytes stanza;
    const ctk_archive *archive; /* these three are set where its .deb gave control files */
    ctk_members control;
    CTK_VECTOR(ctk_shipped_file) files;
    bool is_of_board; /* the stanza is from --rootfs */
    bool is_pinned;   /* apt must not replace it */
    const char *list; /* its files, where it has no .deb */
} ctk_installed_package;

typedef struct {
    CTK_VECTOR(ctk_installed_package *) all;
    ctk_map by_name;
    ctk_map providers; /* by each name that they provide */
} ctk_installed;

/* packages.c. The board's packages, the locked ones, and NVIDIA's names for what TREE has. */
bool ctk_shell_packages(const ctk_memtree *shell, const ctk_memtree *tree, ctk_installed *installed,
                        ctk_error *err);
/* dpkg.c */
bool ctk_shell_add_dpkg_database(ctk_memtree *shell, const ctk_installed *installed,
                                 ctk_error *err);
/* setup.c. Writes CTK_SHELL_SETUP, given the SYMLINKS that the archives hold. Adds the packages'
 * empty directories to DIRECTORIES. */
void ctk_shell_add_setup(ctk_memtree *shell, const ctk_installed *installed, ctk_nodes symlinks,
                         ctk_strings stand_ins, ctk_strings *directories);

#endif
