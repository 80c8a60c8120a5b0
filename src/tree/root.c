#include "ctk/tree/root.h"

#include "ctk/base/path.h"

const ctk_root ctk_sysroot_root = {
    .prefix = CTK_SYSROOT,
    .is_file_system = true,
    .architectures = CTK_ALLOW_TARGET,
};

const ctk_root ctk_gcc_root = {
    .prefix = "gcc",
    .architectures = CTK_ALLOW_HOST | CTK_ALLOW_TARGET_LIBRARIES,
};

const ctk_root ctk_shell_root = {
    .prefix = CTK_SHELL_ROOT,
    .is_file_system = true,
    .is_entered = true,
    .architectures = CTK_ALLOW_HOST | CTK_ALLOW_TARGET,
};

/* The last holds all that the others do not. */
static const ctk_root *const roots[] = {
    &ctk_sysroot_root,
    &ctk_gcc_root,
    &ctk_shell_root,
    &(const ctk_root){
        .prefix = CTK_SHELL_HOST, .is_entered = true, .architectures = CTK_ALLOW_HOST},
    &(const ctk_root){.prefix = "bin", .architectures = CTK_ALLOW_HOST},
    &(const ctk_root){.prefix = "nvvm", .architectures = CTK_ALLOW_HOST},
    &(const ctk_root){.prefix = "nvvm-next", .architectures = CTK_ALLOW_HOST},
    &(const ctk_root){.prefix = "nvvmx", .architectures = CTK_ALLOW_HOST},
    &(const ctk_root){.prefix = "", .architectures = CTK_ALLOW_TARGET},
};

const ctk_root *ctk_root_of(const char *path)
{
    const ctk_root *const *root = roots;
    while (!ctk_path_is_inside(path, (*root)->prefix))
        root++;
    return *root;
}
