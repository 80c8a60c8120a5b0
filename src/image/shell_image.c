/* A tree's shell as an image: its root file system is the image's. A container has no
 * binfmt_misc of its own, so stubs take the places of the programs that have host builds. */
#include "internal.h"

#include "ctk/accel/board.h"
#include "ctk/accel/runtime.h"
#include "ctk/accel/table.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/rootfs/board.h"
#include "ctk/rootfs/shell_root.h"

#define LICENCES "share/licenses"
#define RUNTIME "/usr/lib/ctk-sysroot/runtime"

/* The most lasting first. */
enum {
    HOST_TOOLS,
    HIDDEN,
    CUDA,
    PACKAGES,
    LICENCE_FILES,
    GENERATED,
    DISPATCHER,
    LAYER_COUNT
};

static void add(ctk_arena *arena, ctk_layer *layer, ctk_record_entry entry, const char *path)
{
    entry.path = path;
    CTK_PUSH(arena, layer->entries, entry);
}

/* Writes the runtime directory and the stubs, at their paths in the image. */
static bool write_dispatcher(ctk_arena *arena, const ctk_tree *tree, const ctk_record *record,
                             const char *top, ctk_strings *stubs, ctk_error *err)
{
    const ctk_runtime_options options = {
        .inside = RUNTIME,
        .cpu = tree->target->cpu,
        .qemu_version = ctk_locked_qemu_version(tree->target),
        .release = ctk_board_kernel(arena, tree->target),
    };
    const char *runtime = ctk_format(arena, "%s" RUNTIME, top);
    ctk_locked_programs programs;
    if (!ctk_runtime_install(runtime, &options, err) ||
        !ctk_table_add_locked(arena, tree, record, true, ctk_path_join(arena, runtime, "table"),
                              &programs, err))
        return false;
    /* Python stays an Arm file, which a QEMU can be told to run. */
    CTK_EACH (path, programs.arm)
        if (!ctk_glob("usr/bin/python3*", *path))
            CTK_PUSH(arena, *stubs, *path);
    ctk_strings_append(arena, stubs, programs.cuda);
    return ctk_runtime_write_stubs(top, RUNTIME, *stubs, err);
}

static bool copy_driver(ctk_arena *arena, const char *from, const char *top, ctk_error *err)
{
    const char *to = ctk_format(arena, "%s" CTK_DRIVER_DIRECTORY, top);
    const ctk_strings names = ctk_optional_names(arena, from);
    if (!ctk_make_directories(to, err))
        return false;
    CTK_EACH (name, names) {
        const char *file = ctk_path_join(arena, from, *name);
        if (!ctk_read_link(arena, file) &&
            !ctk_copy_file(file, ctk_path_join(arena, to, *name), 0755, err))
            return false;
    }
    return ctk_runtime_add_preload(ctk_format(arena, "%s" RUNTIME, top), "emulator.so",
                                   CTK_DRIVER_DIRECTORY "/libctk-emulator.so", err);
}

static bool write_board(ctk_arena *arena, const ctk_tree *tree, const char *top, ctk_error *err)
{
    const char *runtime = ctk_format(arena, "%s" RUNTIME, top), *driver = NULL;
    if (!ctk_runtime_add_board(runtime, tree->target, 0, err) ||
        !ctk_board_library_build(tree, RUNTIME, ctk_path_join(arena, runtime, "board.so"), err) ||
        !ctk_runtime_add_preload(runtime, "board.so", "../../board.so", err) ||
        !ctk_make_directories(ctk_path_join(arena, top, "etc"), err))
        return false;
    if (!ctk_emulator_directory(arena, tree, &driver, err) && !err->absent)
        return ctk_context(err, "programs would find no GPU in the image");
    if (!driver)
        ctk_warn("programs that probe the GPU will find none in this image: %s", err->cause);
    const char *preloads = ctk_format(arena, "%s" RUNTIME "/$LIB/board.so\n",
                                      driver ? RUNTIME "/$LIB/emulator.so\n" : "");
    return ctk_interrupt_check(err) && (!driver || copy_driver(arena, driver, top, err)) &&
           ctk_write_file(ctk_path_join(arena, top, "etc/ld.so.preload"), ctk_bytes_of(preloads),
                          0644, err);
}

static bool add_dispatcher(ctk_arena *arena, const ctk_tree *tree, const ctk_record *record,
                           ctk_layer *layer, ctk_strings *stubs, ctk_error *err)
{
    ctk_files files;
    if (!ctk_temporary_directory(arena, &layer->source, err) ||
        !write_dispatcher(arena, tree, record, layer->source, stubs, err) ||
        !write_board(arena, tree, layer->source, err) ||
        !ctk_walk(arena, layer->source, &files, err))
        return false;
    CTK_EACH (file, files) {
        const mode_t mode = file->status.st_mode, permissions = mode & S_IXUSR ? 0755 : 0644;
        if (!S_ISDIR(mode) &&
            !ctk_layer_add_file(arena, layer, file->path, (mode & S_IFMT) | permissions, err))
            return false;
    }
    add(arena, layer, (ctk_record_entry){.link = "locked/usr/bin/qemu-aarch64-static"},
        ctk_path_normal(arena, RUNTIME "/qemu", NULL));
    return true;
}

static int layer_of(const ctk_record_entry *entry)
{
    if (!entry->owner)
        return GENERATED;
    return ctk_starts_with(entry->path, CTK_SHELL_ROOT "/usr/local/cuda") ? CUDA : PACKAGES;
}

static void divide(ctk_arena *arena, const ctk_record *record, ctk_strings stubs, ctk_layer *layers)
{
    ctk_map has_stub = {0};
    CTK_EACH (path, stubs)
        ctk_map_put(arena, &has_stub, *path, path);
    CTK_EACH (entry, record->entries) {
        const char *path = ctk_after(entry->path, CTK_SHELL_ROOT "/");
        if (path)
            add(arena, &layers[ctk_map_get(&has_stub, path) ? HIDDEN : layer_of(entry)], *entry,
                path);
        else if ((path = ctk_after(entry->path, CTK_SHELL_HOST "/")))
            add(arena, &layers[HOST_TOOLS], *entry, path);
        else if ((path = ctk_after(entry->path, LICENCES "/")))
            add(arena, &layers[LICENCE_FILES], *entry, path);
    }
}

/* A tree's record lists no directories, and its own have one mode. */
static void add_directories(ctk_arena *arena, const ctk_tree *tree, ctk_layer *layer)
{
    ctk_strings paths = ctk_shell_list(arena, "directories");
    const char *fixups = ctk_tree_path(arena, tree, CTK_SHELL_SETUP "/fixups");
    const ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, fixups), "\n");
    CTK_EACH (line, lines)
        if (ctk_glob("directory\t*\t/?*", *line))
            ctk_strings_add_once(arena, &paths, strchr(*line, '/') + 1);
    CTK_EACH (path, paths)
        add(arena, layer,
            (ctk_record_entry){.mode = ctk_equal(ctk_path_name(*path), "tmp") ? 01777 : 0755},
            ctk_format(arena, "%s/", *path));
}

bool ctk_shell_image_contents(ctk_arena *arena, const ctk_tree *tree, const ctk_record *record,
                              ctk_image_contents *contents, ctk_error *err)
{
    const ctk_target *target = tree->target;
    const char *root = ctk_tree_path(arena, tree, CTK_SHELL_ROOT);
    ctk_layer layers[LAYER_COUNT] = {
        [HOST_TOOLS] = {"host tools", ctk_tree_path(arena, tree, CTK_SHELL_HOST),
                        .prefix = RUNTIME "/locked"},
        [HIDDEN] = {"programs behind stubs", root, .prefix = RUNTIME "/root"},
        [CUDA] = {"CUDA", root, .prefix = "/"},
        [PACKAGES] = {"OS packages", root, .prefix = "/"},
        [LICENCE_FILES] = {"licences", ctk_tree_path(arena, tree, LICENCES),
                           .prefix = "/usr/share/ctk-sysroot/licenses"},
        [GENERATED] = {"generated files", root, .prefix = "/"},
        [DISPATCHER] = {"dispatcher and stubs", .prefix = "/"},
    };
    ctk_strings stubs = {0};
    if (ctk_has_pure_root(target) && !ctk_equal(target->host, target->arch) &&
        !add_dispatcher(arena, tree, record, &layers[DISPATCHER], &stubs, err))
        return false;
    divide(arena, record, stubs, layers);
    add_directories(arena, tree, &layers[GENERATED]);
    *contents = (ctk_image_contents){
        .environment = ctk_shell_variables(arena, tree->target),
        .entrypoint = CTK_ARGV(arena, "/usr/lib/ctk-sysroot/entrypoint"),
        .command = CTK_ARGV(arena, "bash"),
    };
    ctk_strings_append(arena, &contents->environment,
                       CTK_ARGV(arena, "CTK_EMULATOR_QUERIES_ONLY=1",
                                "CTK_EMULATOR_CUOBJDUMP=/usr/local/cuda/bin/cuobjdump"));
    if (ctk_strings_have(tree->target->components, CTK_PYTHON_COMPONENT))
        CTK_PUSH(arena, contents->environment, "PYTHONPYCACHEPREFIX=" CTK_BYTECODE_CACHE);
    for (size_t i = 0; i < LAYER_COUNT; i++)
        CTK_PUSH(arena, contents->layers, layers[i]);
    return true;
}
