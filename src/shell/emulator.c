/* The GPU emulator in the shell, where every target program loads it. */
#include "internal.h"

#include "ctk/accel/board.h"
#include "ctk/base/embedded.h"
#include "ctk/base/fs.h"
#include "ctk/base/log.h"

/* The script takes longer than all the rest of an entry, so the layer remembers its answer. */
static bool find_library(ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    const char *note = entry->layer ? ctk_layer_path(entry, "emulator") : NULL;
    const char *known = note && !entry->is_new_tree ? ctk_read_link(arena, note) : NULL;
    if (known && ctk_is_file(ctk_path_join(arena, known, "libctk-emulator.so"))) {
        entry->emulator = known;
        return true;
    }
    if (note)
        unlink(note);
    if (ctk_emulator_directory(arena, entry->tree, &entry->emulator, err)) {
        if (note && symlink(entry->emulator, note) != 0)
            ctk_debug("cannot write %s", note);
        return true;
    }
    if (!err->absent || entry->options->emulate_gpu)
        return ctk_context(err, "programs would find no GPU in the shell");
    if (entry->cross && entry->is_new_tree)
        ctk_warn("programs that probe the GPU will find none in this shell: %s", err->cause);
    return true;
}

bool ctk_entry_find_emulator(ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    bool runs_kernels = entry->options->emulate_gpu;
    /* Our own copy of the script, as trees of earlier releases have none. */
    const ctk_strings choose =
        CTK_ARGV(arena, "/bin/sh", "-c", ctk_embedded("src/emulator/choose-gpu")->data,
                 "choose-gpu", entry->tree->root);
    const char *sm;
    if (!ctk_emulator_ask(arena, choose, &sm, err))
        return false;
    ctk_strings_add_each_once(
        arena, &entry->environment,
        CTK_ARGV(arena, ctk_format(arena, "CTK_EMULATOR_SM=%s", sm),
                 "CTK_EMULATOR_CUOBJDUMP=/usr/local/cuda/bin/cuobjdump",
                 runs_kernels ? "CTK_SYSROOT_KEEP_PTX=1" : "CTK_EMULATOR_QUERIES_ONLY=1",
                 runs_kernels ? "CCACHE_NAMESPACE=emulate-gpu" : NULL));
    return find_library(entry, err);
}
