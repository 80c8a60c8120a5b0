/* The board that a build's steps see. Arm programs need libraries for that, which a temporary tree
 * compiles. The cache keeps its archives and the driver's stand-in. */
#include "internal.h"

#include "ctk/accel/board.h"
#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/base/version.h"
#include "ctk/rootfs/board.h"
#include "ctk/run/board.h"

/* What a step's root has. Each may be NULL. */
typedef struct {
    const char *os; /* the known distribution that it is, or else the newest that runs on it */
    const char *cuda, *l4t;
} root_facts;

bool ctk_build_choose_board(ctk_build *build, ctk_error *err)
{
    ctk_arena *arena = build->arena;
    const ctk_task_options options = {
        .request = {.profiles = CTK_ARGV(arena, build->options->profile),
                    .overrides = ctk_json_new_object(arena)},
        .store = build->options->sources,
    };
    ctk_task task;
    if (build->options->no_board || (!build->options->profile && !ctk_project_find(arena)))
        return true;
    if (!ctk_task_open(arena, options, &task, err))
        return false;
    build->board = &task.specs.items->profile;
    if (!ctk_equal(build->board->kind, "x86_64"))
        return true;
    ctk_fail(err, CTK_USAGE, "build-image builds for Arm, and %s is for x86_64",
             build->board->name);
    return ctk_remedy(err, "give --profile a Jetson's or an Arm server's profile");
}

/* The dotted number after the first LABEL that follows START in a file; NULL if there is none. */
static const char *number_in(ctk_arena *arena, const char *root, const char *path,
                             const char *start, const char *label)
{
    CTK_SCOPED_ARENA(scratch);
    const ctk_bytes text = ctk_optional_bytes(&scratch, ctk_follow_in(&scratch, root, path));
    const char *at = memmem(text.data, text.size, start, strlen(start));
    at = at ? strstr(at, label) : NULL;
    if (!at)
        return NULL;
    at += strcspn(at, "0123456789");
    return ctk_copy_n(arena, at, strspn(at, "0123456789."));
}

static root_facts facts_of(ctk_arena *arena, const char *root, const char *os)
{
    static const char release[] = "etc/nv_tegra_release";
    const char *loader = ctk_resolve_in(arena, root, "lib/ld-linux-aarch64.so.1", NULL);
    const char *libc =
        ctk_format(arena, "%s/libc.so.6", ctk_path_parent(arena, loader ? loader : ""));
    const char *glibc = number_in(arena, root, libc, "GNU C Library", " release version");
    const char *cuda =
        number_in(arena, root, "usr/local/cuda/version.json", "\"cuda\"", "\"version\"");
    const char *major = number_in(arena, root, release, "# R", "R");
    const char *revision = number_in(arena, root, release, "# R", "REVISION:");
    root_facts facts = {
        .os = os,
        .cuda = cuda ? ctk_version_series(arena, cuda) : NULL,
        .l4t = number_in(arena, root, "var/lib/dpkg/status", "Package: nvidia-l4t-core\n",
                         "\nVersion:"),
    };
    if (!os && glibc)
        facts.os = ctk_compatible_os(arena, ctk_version_series(arena, glibc), NULL);
    if (!facts.l4t && revision)
        facts.l4t = ctk_format(arena, "%s.%s", major, revision);
    return facts;
}

static bool board_of_l4t(ctk_arena *arena, const char *l4t, ctk_profile *profile, ctk_error *err)
{
    const char *own = ctk_jetpack_of_l4t(arena, l4t);
    const char *name = own ? own : ctk_nearest_jetpack(arena, l4t);
    if (!name) {
        ctk_fail(err, CTK_USAGE, "no built-in profile is for the image's L4T %s or near it", l4t);
        return ctk_remedy(err, "name the board with --profile; see `ctk-sysroot list profiles`");
    }
    ctk_note("the image has L4T %s, so its steps see the board of %s%s", l4t, name,
             own ? "" : ", which is the nearest");
    return ctk_profile_load(arena, name, profile, err);
}

/* Tries each of SYSTEMS, and fails with the error of the first. */
static bool make_tree(ctk_arena *arena, const ctk_build *build, ctk_tree_spec spec,
                      ctk_strings systems, ctk_tree *tree, ctk_error *err)
{
    ctk_error later;
    CTK_EACH (os, systems) {
        ctk_error *failure = os == systems.items ? err : &later;
        ctk_task task = {.arena = arena, .specs = {&spec, 1, 1}};
        const char *directory;
        spec.profile.os = *os;
        if (!ctk_catalog_open(arena, &build->options->sources, &task.catalog, err) ||
            !ctk_store_temporary_directory(task.catalog.store, &directory, err))
            return false;
        if (ctk_task_plan(&task, failure) &&
            ctk_assemble(arena, task.catalog.store, &task.lock, directory, false,
                         &(ctk_made_trees){0}, failure))
            return ctk_tree_open(arena, directory, tree, err);
    }
    return false;
}

/* Only the board itself, without the parts that a project adds to it. */
static ctk_tree_spec spec_of(const ctk_profile *board, const char *cuda)
{
    ctk_tree_spec spec = {.host = "x86_64", .profile = *board};
    ctk_profile *profile = &spec.profile;
    profile->with = profile->with_optional = profile->packages = (ctk_strings){0};
    profile->rootfs = profile->gcc = NULL;
    profile->cuda = cuda ? cuda : profile->cuda;
    return spec;
}

/* Copies, as a step that has begun sees no new mount. Without STAND_INS, each file is the stop. */
static bool add_driver(const ctk_tree *tree, const char *stand_ins, const char *directory,
                       ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *list = ctk_tree_path(&arena, tree, "share/ctk-sysroot/emulator/board/links");
    const ctk_strings words = ctk_split(&arena, ctk_optional_text(&arena, list), " \n");
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        const char *name = words.items[i], *path = words.items[i + 1];
        const bool is_library = strstr(name, ".so");
        const char *stop = is_library ? CTK_BUILD_STOP : CTK_BUILD_STOP_PROGRAM;
        const char *copy = stand_ins ? ctk_path_join(&arena, directory, name) : stop;
        const char *searched = ctk_format(&arena, "%s/driver/%s", directory, ctk_path_name(path));
        if (stand_ins && !ctk_is_file(copy) &&
            !ctk_copy_file(ctk_path_join(&arena, stand_ins, name), copy, 0755, err))
            return false;
        if (access(searched, F_OK) != 0 && !ctk_runtime_link(searched, copy, err))
            return false;
        /* Linking is no question about the GPU, and the toolkit has stubs for it. */
        if ((stand_ins || !is_library) &&
            !ctk_runtime_link(ctk_format(&arena, "%s/board%s", directory, path), copy, err))
            return false;
    }
    return !stand_ins || ctk_copy_file(ctk_path_join(&arena, stand_ins, "libctk-emulator.so"),
                                       ctk_path_join(&arena, directory, "emulator.so"), 0755, err);
}

/* Sets STAND_INS, or else says why there are none. Then the tree may have only a C compiler, whose
 * library runs on any C library. */
static bool find_tools(ctk_arena *arena, const ctk_build *build, const ctk_profile *board,
                       root_facts root, ctk_tree *tree, const char **stand_ins, ctk_error *err)
{
    ctk_tree_spec spec = spec_of(board, root.cuda);
    ctk_strings systems = CTK_ARGV(arena, root.os);
    ctk_error lack;
    ctk_os os;
    if (root.os && !ctk_os_load(arena, root.os, &os, err))
        return false;
    if (!root.os || ctk_equal(ctk_compatible_os(arena, os.glibc, board->os), board->os))
        ctk_strings_add_once(arena, &systems, board->os);
    ctk_error_set(&lack, CTK_FAILED, "the image has no C library that the driver runs on");
    const bool has_tree = root.os && make_tree(arena, build, spec, systems, tree, &lack);
    if (has_tree && ctk_emulator_directory(arena, tree, stand_ins, &lack))
        return true;
    *stand_ins = NULL;
    ctk_error_prefix(&lack, "a step asked for the GPU of %s, which cannot be given", board->name);
    if (!ctk_build_prepare_stop(build, &lack, err))
        return false;
    spec.compiler_only = true;
    return has_tree || make_tree(arena, build, spec, systems, tree, err);
}

static bool describe(const ctk_build *build, root_facts root, const char *directory, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_profile board = build->board ? *build->board : (ctk_profile){0};
    ctk_tree tree;
    const char *stand_ins;
    if (!build->board && !board_of_l4t(&arena, root.l4t, &board, err))
        return false;
    ctk_info("Preparing the board of %s", board.name);
    if (!find_tools(&arena, build, &board, root, &tree, &stand_ins, err))
        return ctk_context(err, "the steps cannot be given the board of %s", board.name);
    ctk_runtime_options runtime = build->runtime;
    runtime.inside = directory;
    runtime.parent = CTK_BUILD_RUNTIME;
    runtime.cpu = tree.target->cpu;
    runtime.release = ctk_board_kernel(&arena, tree.target);
    runtime.preload = stand_ins ? "{runtime}/board.so {runtime}/emulator.so {runtime}/libcuda.so.1"
                                : "{runtime}/board.so";
    return ctk_runtime_install(directory, &runtime, err) &&
           ctk_runtime_add_board(directory, tree.target, ctk_core_count(), err) &&
           ctk_board_library_build(&tree, directory, ctk_path_join(&arena, directory, "board.so"),
                                   err) &&
           add_driver(&tree, stand_ins, directory, err);
}

const char *ctk_build_runtime_for(const char *root, const char *os, void *context)
{
    ctk_build *build = context;
    ctk_arena *arena = build->arena;
    const root_facts facts = facts_of(arena, root, os);
    const char *l4t = build->board || build->options->no_board ? NULL : facts.l4t;
    const bool is_plain = !build->board && !l4t;
    const char *name = ctk_format(arena, "board-%s-%s-%s", l4t ? l4t : "", facts.os ? facts.os : "",
                                  facts.cuda ? facts.cuda : "");
    const char *directory =
        is_plain ? CTK_BUILD_RUNTIME : ctk_path_join(arena, CTK_BUILD_RUNTIME, name);
    if (ctk_strings_have(build->described, directory))
        return directory;
    ctk_error err;
    if (is_plain) {
        ctk_note("the steps see a plain Arm machine with no GPU; --profile names a board");
    } else if (!describe(build, facts, directory, &err)) {
        ctk_build_stop(build, &err);
        return NULL;
    }
    CTK_PUSH(arena, build->described, directory);
    return directory;
}
