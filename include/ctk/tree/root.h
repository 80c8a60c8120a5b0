/* The parts of a tree whose files are treated differently. Assembly and `verify` ask here. */
#ifndef CTK_TREE_ROOT_H
#define CTK_TREE_ROOT_H

#include <stdbool.h>

#define CTK_SYSROOT "sysroot"
#define CTK_SHELL_ROOT "shell"
#define CTK_SHELL_HOST "shell-host"
/* What the first entry needs to finish the shell's root: see docs/tree.md. */
#define CTK_SHELL_SETUP "share/ctk-sysroot/shell"

enum {
    CTK_ALLOW_HOST = 1,
    CTK_ALLOW_TARGET = 2,
    CTK_ALLOW_TARGET_LIBRARIES = 4,
};

typedef struct {
    const char *prefix;
    bool is_file_system; /* it stands for the / of a machine */
    bool is_entered;     /* it serves only inside the shell, where its absolute paths are right */
    unsigned architectures; /* of its binaries */
} ctk_root;

extern const ctk_root ctk_sysroot_root, ctk_gcc_root, ctk_shell_root;

/* The root that holds PATH, which is relative to the tree. Never NULL. */
const ctk_root *ctk_root_of(const char *path);

#endif
