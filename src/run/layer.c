/* The shell's layer for a program that runs on this machine. Its symlinks are the board's, so its
 * directories cannot go on the library path; one directory of symlinks to their files does. */
#include "ctk/audit/loader.h"
#include "internal.h"

/* FILE is NULL for a name that the loader must find elsewhere. The first choice stands. */
static bool add_link(const ctk_audit *audit, ctk_map *chosen, const char *directory,
                     const char *name, const char *file, ctk_error *err)
{
    ctk_arena *arena = audit->arena;
    if (!ctk_map_add(arena, chosen, name) || strchr(name, '/'))
        return true;
    /* The C library goes with the sysroot's loader, and CUDA with the tree's stubs. */
    if (!file || !ctk_audit_board_path(audit, file) || ctk_path_is_inside(file, audit->sysroot) ||
        ctk_audit_matches(audit, "base_libraries", name) || ctk_audit_is_driver(audit, name) ||
        ctk_is_file(ctk_path_join(arena, audit->cuda_directory, name)))
        return true;
    return symlink(file, ctk_path_join(arena, directory, name)) == 0 ||
           ctk_fail_errno(err, "cannot create a symlink in %s", directory);
}

bool ctk_link_layer_libraries(const ctk_tree *tree, const char *program, const char *directory,
                              ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_report unused = {0};
    ctk_audit audit = ctk_audit_open(&arena, tree, &unused);
    ctk_map chosen = {0};
    ctk_audit_add_layer(&audit);
    if (!audit.layer)
        return true;
    /* A run path goes before what is installed, and may also lead into the layer. */
    program = ctk_absolute_path(&arena, program);
    ctk_prefix prefix = ctk_prefix_of_file(&audit, program);
    prefix.gathering = true;
    const ctk_needs needs = ctk_load(&audit, &prefix, program, true);
    CTK_EACH (need, needs)
        if (!add_link(&audit, &chosen, directory, need->name,
                      need->provider ? need->provider->real : NULL, err))
            return false;
    /* For dlopen, and for the programs that it starts. */
    CTK_EACH (each, audit.system_directories) {
        const ctk_strings names =
            ctk_layer_view_libraries(&arena, audit.layer, ctk_audit_board_path(&audit, *each));
        CTK_EACH (name, names)
            if (!add_link(&audit, &chosen, directory, *name,
                          ctk_prefix_follow(&audit, &prefix, ctk_path_join(&arena, *each, *name)),
                          err))
                return false;
    }
    return true;
}
