/* The files and symlinks that make the archives' contents a toolkit.
 * All of templates/tree/ goes into every tree. */
#include "ctk/tree/values.h"

#include "ctk/base/embedded.h"
#include "ctk/base/log.h"
#include "ctk/base/process.h"

static void put_symlinks(ctk_memtree *memtree)
{
    ctk_arena *arena = memtree->arena;
    const char *home = memtree->target->target_dir;
    const char *usual = ctk_format(arena, "targets/%s-linux", memtree->target->arch);
    if (!ctk_equal(home, usual))
        ctk_memtree_put_symlink(memtree, usual, home);
    ctk_memtree_put_symlink(memtree, "lib64", ctk_path_join(arena, home, "lib"));
    if (ctk_memtree_follow(memtree, ctk_path_join(arena, home, "include")))
        ctk_memtree_put_symlink(memtree, "include", ctk_path_join(arena, home, "include"));
    if (!ctk_equal(memtree->target->arch, memtree->target->host))
        ctk_memtree_put_symlink(memtree, "bin/go_linux_arm64_exec", "bin/aarch64-run");
    /* The names that the loader wants stay out of lib/stubs, which build tools put in run paths. */
    ctk_strings drivers = CTK_ARGV(arena, "libcuda.so", "libnvidia-ml.so");
    CTK_EACH (name, drivers) {
        const char *stub = ctk_format(arena, "%s/lib/stubs/%s", home, *name);
        if (ctk_memtree_follow(memtree, stub))
            ctk_memtree_put_symlink(memtree, ctk_format(arena, "driver-stubs/%s.1", *name), stub);
    }
}

static void warn_of_missing_compiler(const ctk_memtree *memtree)
{
    const ctk_target *target = memtree->target;
    const char *cross = ctk_format(memtree->arena, "%s-g++", target->triplet);
    if (!ctk_equal(target->cuda, CTK_NO_CUDA) && !ctk_memtree_follow(memtree, "bin/nvcc.real"))
        ctk_warn("the archives hold no nvcc, so this tree cannot compile CUDA");
    if (target->gcc)
        return;
    if (ctk_find_program(memtree->arena, cross))
        ctk_warn("with --os none, %s on PATH compiles: its version and C library are not checked "
                 "against nvcc or the target",
                 cross);
    else
        ctk_warn("with --os none, %s must be on PATH, and it is not (package g++-%s)", cross,
                 ctk_replace(memtree->arena, target->triplet, "_", "-"));
}

bool ctk_memtree_generate(ctk_memtree *memtree, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    cJSON *values = ctk_memtree_values(memtree);
    ctk_memtree_put_text(memtree, "share/ctk-sysroot/tree.json",
                         ctk_bytes_of(ctk_json_text(arena, values)));
    warn_of_missing_compiler(memtree);
    put_symlinks(memtree);
    /* Debian replaces NVIDIA's with one that has absolute paths. */
    if (!ctk_memtree_at(memtree, "bin/nvcc.profile"))
        ctk_memtree_put_text(memtree, "bin/nvcc.profile",
                             *ctk_embedded(CTK_TEMPLATES "/nvcc.profile"));
    CTK_EACH (name, memtree->target->overlays)
        if (!ctk_memtree_put_templates(memtree,
                                       ctk_path_join(arena, CTK_TEMPLATES "/overlay", *name),
                                       ctk_path_join(arena, "overlay", *name), values, err))
            return false;
    return ctk_memtree_put_templates(memtree, CTK_TEMPLATES "/tree", "", values, err) &&
           ctk_memtree_put_templates(memtree, "src/emulator", "share/ctk-sysroot/emulator", values,
                                     err) &&
           ctk_memtree_put_compilers(memtree, values, err) &&
           ctk_memtree_put_packages(memtree, values, err) &&
           ctk_memtree_put_bazel_module(memtree, err);
}
