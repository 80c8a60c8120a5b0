/* The wrappers around the compilers and their tools. */
#include "ctk/tree/values.h"

#include "ctk/base/version.h"
#include "ctk/catalog/data.h"

#include <stdlib.h>

enum {
    PADDING_LIMIT = 1 << 14
};

static const char plain_compiler[] = "share/ctk-sysroot/plain-compiler";
/* What gcc itself starts, or names to nvcc and to build systems. */
static const char gcc_programs[] =
    "collect2 lto1 lto-wrapper ar as nm objcopy ranlib strip ld ld.bfd ld.gold ld.lld ld.mold";
/* Bazel wants every path relative to its sandbox, where each file is a symlink. */
static const char bazel_tools[] = "share/ctk-sysroot/bazel/";

/* The wrapper of each tool is its name after the prefix. Those in gcc/ need the tree's own gcc. */
static const struct wrapper_group {
    const char *prefix, *tools, *script, *function;
} wrapper_groups[] = {
    {"bin/TRIPLET-",
     "addr2line ar as c++filt elfedit gprof nm objcopy objdump ranlib readelf size strings strip",
     "programs.sh", "ctk_program"},
    {"bin/TRIPLET-", "ld ld.bfd ld.gold", "programs.sh", "ctk_linker"},
    {"bin/TRIPLET-", "gcc g++ cc c++ cpp gcov no-fortran", "compilers.sh", "ctk_gcc_tool"},
    {"bin/TRIPLET-", "gcc-ar gcc-nm gcc-ranlib", "programs.sh", "ctk_with_plugin"},
    {"bin/TRIPLET-", "clang clang++", "clang.sh", "ctk_clang"},
    {bazel_tools, "gcc", "compilers.sh", "ctk_gcc_for_bazel"},
    {"gcc/programs/", "cc1 cc1plus", "programs.sh", "ctk_program"},
    {"gcc/programs/", gcc_programs, "programs.sh", "ctk_gcc_program"},
    {"gcc/programs/tools/", gcc_programs, "programs.sh", "ctk_gcc_program"},
    {"gcc/programs/lld/", "ld", "programs.sh", "ctk_lld"},
    {"gcc/programs/mold/", "ld", "programs.sh", "ctk_mold"},
    /* For link-time optimisation, gcc starts itself again from beside its real file. */
    {"gcc/usr/bin/TRIPLET-", "gcc g++ cpp", "compilers.sh", "ctk_driver"},
};

static const char *path_of(const ctk_memtree *memtree, const char *prefix, const char *name)
{
    return ctk_replace(memtree->arena, ctk_format(memtree->arena, "%s%s", prefix, name), "TRIPLET",
                       memtree->target->triplet);
}

static bool put_wrappers(ctk_memtree *memtree, const struct wrapper_group *group, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    ctk_strings tools = ctk_split(arena, group->tools, " ");
    CTK_EACH (tool, tools) {
        const char *path = path_of(memtree, group->prefix, *tool);
        cJSON *values = ctk_json_new_object(arena);
        ctk_json_add_string(values, "directory", ctk_path_parent(arena, path));
        ctk_json_add_string(values, "script", group->script);
        ctk_json_add_string(values, "function", group->function);
        ctk_json_add_string(values, "tool", *tool);
        cJSON_AddBoolToObject(values, "follow_links", group->prefix != bazel_tools);
        if (!ctk_memtree_put_rendered(memtree, CTK_TEMPLATES "/wrapper.in", values, path, err))
            return false;
    }
    return true;
}

/* ccache knows a compiler by its size and time, and sccache by its bytes, and all files of all
 * trees have one time. So the tree's ID goes in the text, and decides how many spaces follow it. */
static void mark_compilers(const ctk_memtree *memtree, const char *id)
{
    ctk_arena *arena = memtree->arena;
    const unsigned long long number = strtoull(ctk_copy_n(arena, id, 15), NULL, 16);
    ctk_strings paths = CTK_ARGV(arena, "bin/nvcc", plain_compiler);
    ctk_strings tools = ctk_split(arena, "gcc g++ cc c++ cpp clang clang++", " ");
    CTK_EACH (tool, tools)
        CTK_PUSH(arena, paths, path_of(memtree, "bin/TRIPLET-", *tool));
    CTK_EACH (path, paths) {
        ctk_node *node = ctk_memtree_at(memtree, *path);
        node->text = ctk_bytes_of(
            ctk_format(arena, "%s# For compiler caches, this line differs between trees: %s%*s\n",
                       node->text.data, id, (int)(number % PADDING_LIMIT), ""));
    }
}

static void put_other_names(ctk_memtree *memtree)
{
    ctk_arena *arena = memtree->arena;
    const char *gcc = memtree->target->gcc;
    const bool is_cross = !ctk_equal(memtree->target->arch, memtree->target->host);
    ctk_memtree_put_symlink(memtree, path_of(memtree, "bin/TRIPLET-", "nvcc"), "bin/nvcc");
    if (!gcc && !is_cross)
        return;
    ctk_strings plain = CTK_ARGV(arena, "gcc", "g++", "cc", "c++", is_cross ? "gfortran" : NULL);
    CTK_EACH (name, plain)
        ctk_memtree_put_symlink(memtree, ctk_path_join(arena, "bin", *name), plain_compiler);
    if (!gcc)
        return;
    ctk_memtree_put_symlink(memtree, "gcc/programs/direct/as",
                            path_of(memtree, "gcc/usr/bin/TRIPLET-", "as"));
    /* A Makefile may say g++-11. This machine's TRIPLET-g++-11 would use the wrong C library. */
    ctk_strings versioned = CTK_ARGV(arena, "gcc", "g++");
    CTK_EACH (name, versioned) {
        const char *wrapper = path_of(memtree, "bin/TRIPLET-", *name);
        ctk_memtree_put_symlink(memtree, ctk_format(arena, "%s-%s", wrapper, gcc), wrapper);
        ctk_memtree_put_symlink(memtree, ctk_format(arena, "bin/%s-%s", *name, gcc),
                                plain_compiler);
    }
}

/* Stand-ins for the headers of Arm intrinsics that this nvcc cannot parse. */
static bool put_intrinsics(ctk_memtree *memtree, const cJSON *values, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    const ctk_target *target = memtree->target;
    CTK_DATA_EACH (entry, ctk_data(arena, "intrinsics"), "headers") {
        const char *gcc_before = ctk_json_string_or(entry, "or_gcc_before", "0");
        const bool old_gcc = target->gcc && ctk_version_within(target->gcc, NULL, gcc_before);
        if (!ctk_equal(target->arch, "aarch64") ||
            (!old_gcc && !ctk_data_applies(entry, target->cuda)))
            continue;
        cJSON *own = ctk_json_own(arena, ctk_must(cJSON_Duplicate(entry, true)));
        ctk_json_add_string(own, "cuda_series", ctk_json_string(values, "cuda_series"));
        const char *path =
            ctk_path_join(arena, "overlay/arm-intrinsics", ctk_json_string(entry, "header"));
        if (!ctk_memtree_put_rendered(memtree, CTK_TEMPLATES "/arm-intrinsics.h.in", own, path,
                                      err))
            return false;
    }
    return true;
}

bool ctk_memtree_put_compilers(ctk_memtree *memtree, const cJSON *values, ctk_error *err)
{
    for (size_t i = 0; i < CTK_COUNT(wrapper_groups); i++)
        if ((memtree->target->gcc || !ctk_starts_with(wrapper_groups[i].prefix, "gcc/")) &&
            !put_wrappers(memtree, &wrapper_groups[i], err))
            return false;
    mark_compilers(memtree, ctk_json_string(values, "id"));
    put_other_names(memtree);
    return put_intrinsics(memtree, values, err);
}
