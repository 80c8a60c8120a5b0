/* What the shell's root file system holds: profiles/shell.json. */
#ifndef CTK_CATALOG_SHELL_RULES_H
#define CTK_CATALOG_SHELL_RULES_H

#include "ctk/catalog/data.h"

#define CTK_SHELL_COMPONENT "shell"
#define CTK_PYTHON_COMPONENT "python"
#define CTK_ROOT_LAYOUT "shell-root"
/* In the shell's root: a symlink to the setup.sh of the board's ROS. */
#define CTK_ROS_SETUP "usr/lib/ctk-sysroot/ros-setup.sh"
/* Where Python keeps bytecode if it may not write beside its sources. */
#define CTK_BYTECODE_CACHE "/var/tmp/__pycache__"

/* The texts that the file lists under KEY. */
ctk_strings ctk_shell_list(ctk_arena *arena, const char *key);
/* Is LAYOUT one of those that fill the shell's root? */
bool ctk_is_shell_layout(const char *layout);

#endif
