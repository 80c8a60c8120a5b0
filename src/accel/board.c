#include "ctk/accel/board.h"

#include "ctk/base/embedded.h"
#include "ctk/base/fs.h"
#include "ctk/base/process.h"

#include <sysexits.h>

bool ctk_board_library_build(const ctk_tree *tree, const char *inside, const char *output,
                             ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *source = ctk_format(&arena, "%s.c", output), *unused;
    const char *text = ctk_format(&arena, "%s%s", ctk_embedded("src/dispatcher/board/arm.c")->data,
                                  ctk_embedded("src/dispatcher/board/paths.c")->data);
    /* It has no start-up code, and takes no symbol version from the tree's C library. */
    const ctk_strings argv = CTK_ARGV(
        &arena, ctk_format(&arena, "%s/bin/%s-gcc", tree->root, tree->target->triplet), "-O2", "-s",
        "-pipe", "-shared", "-fPIC", "-nostdlib", "-fno-stack-protector", "-U_FORTIFY_SOURCE",
        "-D_GNU_SOURCE", ctk_format(&arena, "-DRUNTIME=\"%s\"", inside), "-o", output, source,
        "-Wl,--no-as-needed,--build-id=none", "-l:libdl.so.2");
    const bool built = ctk_write_file(source, ctk_bytes_of(text), 0644, err) &&
                       ctk_emulator_ask(&arena, argv, &unused, err);
    unlink(source);
    return built;
}

bool ctk_emulator_ask(ctk_arena *arena, ctk_strings argv, const char **answer, ctk_error *err)
{
    ctk_outcome outcome;
    if (!ctk_process_run(arena, &(ctk_process){.argv = argv}, &outcome, err))
        return false;
    if (outcome.status) {
        ctk_fail(err, outcome.status == CTK_USAGE ? CTK_USAGE : CTK_FAILED, "%s",
                 ctk_replace(arena, ctk_trim(arena, outcome.errors.data), "ctk-sysroot: ", ""));
        err->absent = outcome.status == EX_UNAVAILABLE;
        return false;
    }
    *answer = ctk_copy_n(arena, outcome.output.data, strcspn(outcome.output.data, "\n"));
    return true;
}

bool ctk_emulator_directory(ctk_arena *arena, const ctk_tree *tree, const char **directory,
                            ctk_error *err)
{
    const char *script = ctk_tree_path(arena, tree, "share/ctk-sysroot/emulator/emulate-gpu");
    const char *tool =
        ctk_format(arena, "CTK_EMULATOR_TOOL=%s", ctk_absolute_path(arena, "/proc/self/exe"));
    return ctk_emulator_ask(arena, CTK_ARGV(arena, "env", tool, "sh", script, "--library"),
                            directory, err);
}
