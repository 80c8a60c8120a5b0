#include "ctk/accel/runtime.h"

#include "ctk/accel/board.h"
#include "ctk/base/embedded.h"
#include "ctk/base/fs.h"
#include "ctk/base/hash.h"
#include "ctk/catalog/cpus.h"
#include "ctk/dispatcher/format.h"
#include "ctk/plan/host_builds.h"
#include "ctk/rootfs/board.h"
#include "ctk/tree/template.h"

#define FILES "src/accel/files/"
/* Declares the bytes of the file NAME.bin, which make has built from src/dispatcher. */
#define INCLUDE_PROGRAM(name)                                                                      \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"" #name ".bin\"\n" #name             \
            "_end:\n.popsection");                                                                 \
    extern const char name##_start[], name##_end[]
#define PROGRAM(name)                                                                              \
    ((ctk_bytes){name##_start, (size_t)((uintptr_t)name##_end - (uintptr_t)name##_start)})

INCLUDE_PROGRAM(dispatcher);
INCLUDE_PROGRAM(shim);

/* The versions of gcc for which -march=native is the profile's CPU. */
enum {
    OLDEST_GCC = 5,
    NEWEST_GCC = 20
};

/* Not atomic, and so not synced: nothing uses the directory yet. */
static bool put(ctk_arena *arena, const char *directory, const char *name, ctk_bytes content,
                mode_t mode, ctk_error *err)
{
    const char *path = ctk_path_join(arena, directory, name);
    if (!ctk_make_directories(ctk_path_parent(arena, path), err))
        return false;
    CTK_SCOPED_FD file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    if (file < 0 || fchmod(file, mode) != 0)
        return ctk_fail_file(err, "write", path);
    return ctk_write_all(file, content.data, content.size, path, err);
}

static bool put_program(ctk_arena *arena, const char *directory, const char *name,
                        ctk_bytes program, const char *inside, ctk_error *err)
{
    char *data = memcpy(ctk_alloc(arena, program.size + 1, 1), program.data, program.size);
    char *mark = memmem(data, program.size, CTK_RUNTIME_MARK, sizeof CTK_RUNTIME_MARK);
    if (!mark)
        return ctk_fail(err, CTK_USAGE, "only an x86_64 build of ctk-sysroot has the dispatcher");
    if (strlen(inside) >= CTK_RUNTIME_PATH_SIZE)
        return ctk_fail(err, CTK_FAILED, "the path %s is too long for the dispatcher", inside);
    memcpy(mark, inside, strlen(inside) + 1);
    return put(arena, directory, name, (ctk_bytes){data, program.size}, 0755, err);
}

static const char *settings_of(ctk_arena *arena, const ctk_runtime_options *options)
{
    ctk_buffer text = {.arena = arena};
    if (options->qemu_version)
        ctk_buffer_format(&text, "cpu %s\nmidr %s\n",
                          ctk_cpu_qemu(arena, options->cpu, options->qemu_version),
                          ctk_cpu_midr(arena, options->cpu));
    if (!ctk_starts_with(ctk_cpu_gcc_flags(arena, options->cpu, "12").march, "armv8-a"))
        ctk_buffer_text(&text, "above-baseline\n");
    if (options->release)
        ctk_buffer_format(&text, "release %s\n", options->release);
    if (options->timings)
        ctk_buffer_text(&text, "timings\n");
    if (options->parent)
        ctk_buffer_format(&text, "preload %s\n", options->preload);
    else if (options->has_many_roots)
        ctk_buffer_text(&text, "many-roots\n");
    const ctk_strings asked = ctk_json_strings(arena, ctk_data(arena, "host-builds"), "asked");
    if (options->no_host_builds)
        ctk_buffer_text(&text, "no-host-builds\n");
    else
        ctk_buffer_format(&text, "ask %s\n", ctk_join(arena, asked, " "));
    return text.data;
}

static bool put_specs(ctk_arena *arena, const char *directory, const char *cpu, unsigned gcc,
                      ctk_error *err)
{
    const ctk_cpu_flags flags = ctk_cpu_gcc_flags(arena, cpu, ctk_format(arena, "%u", gcc));
    cJSON *values = ctk_json_new_object(arena);
    ctk_json_add_string(values, "march", flags.march);
    ctk_json_add_string(values, "mcpu", flags.mcpu);
    ctk_json_add_string(values, "mtune", flags.mtune);
    ctk_bytes specs;
    return ctk_template_render(arena, ctk_embedded(FILES "native.specs.in")->data, values, &specs,
                               err) &&
           put(arena, directory, ctk_format(arena, "native-%u.specs", gcc), specs, 0644, err);
}

bool ctk_runtime_link(const char *path, const char *target, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    return ctk_make_directories(ctk_path_parent(&arena, path), err) &&
           (symlink(target, path) == 0 || ctk_fail_file(err, "write", path));
}

static bool share(ctk_arena *arena, const char *directory, const char *parent, ctk_error *err)
{
    const ctk_strings names = CTK_ARGV(arena, "asked", "fetched", "qemu", "timings");
    CTK_EACH (name, names)
        if (!ctk_runtime_link(ctk_path_join(arena, directory, *name),
                              ctk_path_join(arena, parent, *name), err))
            return false;
    return true;
}

/* Every user of the root writes these two. */
static bool add_logs(ctk_arena *arena, const char *directory, ctk_error *err)
{
    const char *asked = ctk_path_join(arena, directory, "asked");
    return ctk_make_directories(asked, err) &&
           (chmod(asked, 01777) == 0 || ctk_fail_file(err, "write", asked)) &&
           put(arena, directory, "timings", ctk_bytes_of(""), 0666, err);
}

bool ctk_runtime_install(const char *directory, const ctk_runtime_options *options, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *const texts[][2] = {
        {"choose.py", ctk_embedded(FILES "choose.py")->data},
        {"as_target.py", ctk_embedded(FILES "as_target.py")->data},
        {"strip.sh", ctk_embedded(FILES "strip.sh")->data},
        {"settings", settings_of(&arena, options)},
        {"no-preload/etc/ld.so.preload", ""},
    };
    for (size_t i = 0; i < CTK_COUNT(texts); i++)
        if (!put(&arena, directory, texts[i][0], ctk_bytes_of(texts[i][1]), 0644, err))
            return false;
    for (unsigned gcc = OLDEST_GCC; gcc <= NEWEST_GCC; gcc++)
        if (!put_specs(&arena, directory, options->cpu, gcc, err))
            return false;
    return (options->parent ? share(&arena, directory, options->parent, err)
                            : add_logs(&arena, directory, err)) &&
           put_program(&arena, directory, "dispatcher", PROGRAM(dispatcher), options->inside,
                       err) &&
           put_program(&arena, directory, "shim.so", PROGRAM(shim), options->inside, err);
}

bool ctk_runtime_add_board(const char *directory, const ctk_target *target, unsigned cores,
                           ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_board_files files = ctk_board_files_of(&arena, target, cores);
    CTK_EACH (file, files)
        if (!put(&arena, directory, ctk_path_join(&arena, "board", file->path), file->content, 0444,
                 err))
            return false;
    return true;
}

/* The loader expands $LIB to its own architecture's directory. */
bool ctk_runtime_add_preload(const char *directory, const char *name, const char *library,
                             ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    return ctk_runtime_link(ctk_format(&arena, "%s/lib/aarch64-linux-gnu/%s", directory, name),
                            library, err) &&
           ctk_runtime_link(ctk_format(&arena, "%s/lib/x86_64-linux-gnu/%s", directory, name),
                            "../../shim.so", err);
}

bool ctk_runtime_write_stubs(const char *directory, const char *inside, ctk_strings paths,
                             ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    CTK_EACH (path, paths)
        if (!put_program(&arena, directory, *path, PROGRAM(dispatcher), inside, err))
            return false;
    return ctk_make_directories(directory, err);
}

const char *ctk_runtime_identity(ctk_arena *arena)
{
    return ctk_format(arena, "%s %s", ctk_hash_bytes(PROGRAM(dispatcher)).hex,
                      ctk_embedded_checksum);
}
