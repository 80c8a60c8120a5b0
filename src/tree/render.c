/* Embedded files and templates, put into a memtree. */
#include "ctk/tree/values.h"

#include "ctk/base/embedded.h"
#include "ctk/tree/template.h"

bool ctk_memtree_put_rendered(ctk_memtree *memtree, const char *source, const cJSON *values,
                              const char *path, ctk_error *err)
{
    ctk_bytes text = *ctk_embedded(source);
    if (ctk_ends_with(source, ".in") &&
        !ctk_template_render(memtree->arena, text.data, values, &text, err))
        return ctk_context(err, "cannot write %s", path);
    if (text.size)
        ctk_memtree_put_text(memtree, path, text);
    return true;
}

bool ctk_memtree_put_templates(ctk_memtree *memtree, const char *from, const char *to,
                               const cJSON *values, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    ctk_strings files = ctk_embedded_list(arena, from);
    CTK_EACH (file, files) {
        const char *name =
            ctk_copy_n(arena, *file, strlen(*file) - (ctk_ends_with(*file, ".in") ? 3 : 0));
        name = ctk_replace(arena, name, "ARCH", memtree->target->arch);
        name = ctk_replace(arena, name, "TRIPLET", memtree->target->triplet);
        if (!ctk_memtree_put_rendered(memtree, ctk_path_join(arena, from, *file), values,
                                      ctk_path_join(arena, to, name), err))
            return false;
    }
    return files.count || ctk_fail(err, CTK_USAGE, "this ctk-sysroot has no files for %s", to);
}
