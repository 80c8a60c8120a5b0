/* Checks an OCI image as a container on the board sees it: with its own OS and CUDA, and the
 * board's driver, CPU and GPU. */
#include "check_steps.h"

#include "ctk/base/version.h"
#include "ctk/image/base_image.h"

static void note_packaged(ctk_arena *arena, ctk_prefix *prefix)
{
    const char *info = ctk_follow_in(arena, prefix->root, "var/lib/dpkg/info");
    ctk_strings names = info ? ctk_optional_names(arena, info) : (ctk_strings){0};
    CTK_EACH (name, names) {
        CTK_SCOPED_ARENA(scratch);
        if (!ctk_ends_with(*name, ".list"))
            continue;
        ctk_strings lines = ctk_split(
            &scratch, ctk_optional_text(&scratch, ctk_path_join(&scratch, info, *name)), "\n");
        CTK_EACH (line, lines) {
            const char *directory =
                ctk_follow_in(&scratch, prefix->root, ctk_path_parent(&scratch, *line));
            if (directory)
                ctk_map_add(arena, &prefix->packaged,
                            ctk_path_join(arena, directory, ctk_path_name(*line)));
        }
    }
}

static ctk_strings directories_in(ctk_arena *arena, const char *root, const char *list)
{
    ctk_strings typed = ctk_split(arena, list, ":"), found = {0};
    CTK_EACH (path, typed) {
        const char *directory = ctk_follow_in(arena, root, *path);
        if (directory)
            CTK_PUSH(arena, found, directory);
    }
    return found;
}

bool ctk_check_image(const ctk_audit *outer, const char *name, ctk_error *err)
{
    CTK_SCOPED_ARENA(temporary);
    ctk_arena *arena = outer->lasting;
    const char *architecture = ctk_debian_architecture(outer->target->arch), *work;
    ctk_base_image image;
    if (!ctk_base_image_open(arena, name, architecture, &image, err) ||
        !ctk_temporary_directory(&temporary, &work, err))
        return false;
    const char *root = ctk_path_join(arena, ctk_absolute_path(arena, work), "root");
    if (!ctk_base_image_unpack(&image, root, NULL, err))
        return false;

    ctk_target target = *outer->target;
    target.rootfs = false;
    target.glibc = NULL;
    ctk_audit audit = ctk_audit_open(arena, outer->tree, outer->report);
    audit.target = &target;
    audit.sysroot = root;
    audit.in_image = true;
    const char *mounts_before = ctk_json_string(audit.facts.data, "l4t_mounts_cuda_before");
    audit.lacks_cuda = !target.l4t || !ctk_version_within(target.l4t, NULL, mounts_before);
    audit.system_directories = directories_in(arena, root, "/lib:/lib64:/usr/lib64");
    ctk_prefix prefix = ctk_prefix_of_directory(&audit, root);
    prefix.build_root = NULL;
    prefix.is_root = true;
    prefix.library_path =
        directories_in(arena, root, ctk_base_image_variable(&image, "LD_LIBRARY_PATH"));
    note_packaged(arena, &prefix);
    return ctk_check_prefix(&audit, &prefix, name, NULL, err);
}
