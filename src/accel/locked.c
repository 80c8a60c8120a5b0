/* The table's entries for the host builds in a tree. */
#include "ctk/accel/table.h"

#include "ctk/base/map.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/tree/root.h"

static const ctk_archive *host_archive(const ctk_target *target, const char *name)
{
    CTK_EACH (archive, target->archives)
        if (ctk_equal(archive->layout, "shell-host") && ctk_equal(archive->name, name))
            return archive;
    return NULL;
}

/* From the name of each Arm package whose host build is locked, to what its entries share. */
static ctk_map locked_builds(ctk_arena *arena, const cJSON *rules, const ctk_target *target)
{
    ctk_map builds = {0};
    CTK_EACH (archive, target->archives) {
        ctk_host_build *build = CTK_NEW(arena, ctk_host_build);
        if (!ctk_equal(archive->layout, "shell-root") || !archive->version ||
            !ctk_host_build_find(arena, rules, archive->name, build))
            continue;
        bool fits = true;
        CTK_EACH (name, build->host) {
            const ctk_archive *host = host_archive(target, *name);
            fits &= host && ctk_host_build_fits(arena, build, archive->version, host->version);
        }
        ctk_table_program *program = CTK_NEW(arena, ctk_table_program);
        *program = (ctk_table_program){.build = build, .version = archive->version};
        ctk_map_put(arena, &builds, archive->name, fits ? program : NULL);
    }
    return builds;
}

static bool is_cuda_program(const char *path)
{
    return ctk_glob("usr/local/cuda-*/bin/*", path) && !strstr(path, "/targets/");
}

bool ctk_table_add_locked(ctk_arena *arena, const ctk_tree *tree, const ctk_record *record,
                          bool for_image, const char *directory, ctk_locked_programs *programs,
                          ctk_error *err)
{
    const cJSON *rules = ctk_data(arena, "host-builds");
    const ctk_map builds = locked_builds(arena, rules, tree->target);
    const ctk_host_prefix prefix = {ctk_tree_path(arena, tree, CTK_SHELL_HOST), "locked"};
    *programs = (ctk_locked_programs){0};
    CTK_EACH (file, record->entries) {
        const char *path = ctk_after(file->path, CTK_SHELL_ROOT "/");
        if (!path || file->link || !file->owner)
            continue;
        const ctk_table_program *shared = ctk_map_get(&builds, file->owner);
        if (!shared && !is_cuda_program(path))
            continue;
        ctk_table_program program =
            shared ? *shared
                   : (ctk_table_program){.program = ctk_path_join(arena, "root", path),
                                         .is_host_only = true};
        program.arm_file = ctk_tree_path(arena, tree, file->path);
        program.path = path;
        program.prefix = prefix;
        program.has_fixed_time = for_image;
        bool added;
        if (!ctk_table_add(rules, directory, &program, &added, err))
            return false;
        if (added && !shared)
            CTK_PUSH(arena, programs->cuda, path);
        else if (added && !strstr(ctk_path_name(path), ".so"))
            CTK_PUSH(arena, programs->arm, path);
    }
    return true;
}

const char *ctk_locked_qemu_version(const ctk_target *target)
{
    CTK_EACH (archive, target->archives)
        if (ctk_glob("shell*-qemu", archive->layout) && archive->version) {
            const char *epoch_end = strchr(archive->version, ':');
            return epoch_end ? epoch_end + 1 : archive->version;
        }
    return NULL;
}
