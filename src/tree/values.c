#include "ctk/tree/values.h"

#include "ctk/base/embedded.h"
#include "ctk/base/version.h"
#include "ctk/catalog/cpus.h"
#include "ctk/catalog/data.h"

const char *ctk_plain_name(ctk_arena *arena, const char *name)
{
    char *plain = ctk_copy(arena, name);
    for (char *at = plain; *at; at++)
        if (!ctk_is_word((char[]){*at, 0}, at == plain ? "_" : "._-"))
            *at = '_';
    return plain;
}

static bool has(const ctk_memtree *memtree, const char *directory, const char *path)
{
    return ctk_memtree_follow(memtree, ctk_path_join(memtree->arena, directory, path)) != NULL;
}

static void add_cpu(ctk_arena *arena, const ctk_target *target, cJSON *values)
{
    const char *cpu = target->cpu;
    const bool is_arm = ctk_equal(target->arch, "aarch64");
    /* With --os none, gcc's version is unknown; 8 is the first with most of the extensions. */
    const ctk_cpu_flags flags = is_arm
                                    ? ctk_cpu_gcc_flags(arena, cpu, target->gcc ? target->gcc : "8")
                                    : (ctk_cpu_flags){0};
    ctk_strings words = {0};
    const ctk_qemu_cpus choices = cpu ? ctk_cpu_qemu_choices(arena, cpu) : (ctk_qemu_cpus){0};
    CTK_EACH (choice, choices)
        CTK_PUSH(arena, words, ctk_format(arena, "%s:%s", choice->from, choice->cpu));
    ctk_json_add_string(values, "cpu", cpu);
    ctk_json_add_string(values, "march", flags.march);
    ctk_json_add_string(values, "mcpu", flags.mcpu);
    ctk_json_add_string(values, "mtune", flags.mtune);
    ctk_json_add_string(values, "qemu_cpu_words", ctk_join(arena, words, " "));
    ctk_json_add_string(values, "arch_in_capitals", is_arm ? "AARCH64" : "X86_64");
    cJSON_AddBoolToObject(values, "arm", is_arm);
    cJSON_AddBoolToObject(values, "cross", !ctk_equal(target->arch, target->host));
}

/* As in CUDA_VERSION: "12060" for 12.6. */
static const char *version_number(ctk_arena *arena, const char *cuda)
{
    return ctk_format(arena, "%u%02u0", ctk_version_part(cuda, 0), ctk_version_part(cuda, 1));
}

/* What the emulator's stand-ins say about the board's GPU and driver. */
static void add_gpu(ctk_arena *arena, const ctk_target *target, cJSON *values)
{
    const cJSON *data = ctk_data(arena, "gpus");
    const char *own = target->driver ? target->driver : target->cuda, *version = NULL;
    /* A Jetson's driver has a version of its own, and NVML, from JetPack 6. */
    CTK_DATA_EACH (row, data, "drivers")
        if (ctk_version_within(own, ctk_json_string(row, "cuda"), NULL))
            version = ctk_json_string(row, target->l4t ? "jetson" : "server");
    /* A newer toolkit runs on the driver of cuda_compat. */
    const char *cuda = ctk_version_within(own, target->cuda, NULL) ? own : target->cuda;
    ctk_strings sms = {0};
    CTK_EACH (gpu, target->gpus)
        CTK_PUSH(arena, sms, ctk_format(arena, "%u", ctk_version_part(*gpu + strlen("sm_"), 0)));
    ctk_json_add_strings(values, "board_sms", sms);
    ctk_json_add_string(values, "compute_capability", sms.count ? sms.items[0] : NULL);
    cJSON_AddItemToObject(values, "devices", cJSON_Duplicate(ctk_json_get(data, "devices"), true));
    cJSON_AddBoolToObject(values, "jetson", target->l4t != NULL);
    ctk_json_add_string(values, "driver_version", version);
    ctk_json_add_string(values, "driver_cuda_version", version_number(arena, cuda));
    ctk_json_add_strings(values, "driver_directories",
                         target->l4t ? CTK_ARGV(arena, "tegra", version ? "nvidia" : NULL)
                                     : (ctk_strings){0});
}

/* A checksum of all that can change what the tree's compilers produce. */
static void add_id(const ctk_memtree *memtree, cJSON *values)
{
    ctk_arena *arena = memtree->arena;
    ctk_buffer text = {.arena = arena};
    ctk_buffer_text(&text, ctk_json_text(arena, values));
    CTK_EACH (archive, memtree->target->archives)
        ctk_buffer_format(&text, "%s %s\n", archive->sha256.hex, archive->layout);
    ctk_strings templates = ctk_embedded_list(arena, CTK_TEMPLATES);
    CTK_EACH (name, templates)
        ctk_buffer_text(&text, ctk_embedded(ctk_path_join(arena, CTK_TEMPLATES, *name))->data);
    const ctk_digest digest = ctk_hash_bytes(ctk_buffer_bytes(&text));
    ctk_json_add_string(values, "id", digest.hex);
}

cJSON *ctk_memtree_values(const ctk_memtree *memtree)
{
    ctk_arena *arena = memtree->arena;
    const ctk_target *target = memtree->target;
    ctk_strings sms = {0};
    CTK_EACH (gpu, target->gpus)
        CTK_PUSH(arena, sms, *gpu + strlen("sm_"));
    const char *const texts[][2] = {
        {"name", target->name},
        {"plain_name", ctk_plain_name(arena, target->name)},
        {"kind", target->kind},
        {"arch", target->arch},
        {"triplet", target->triplet},
        {"host", target->host},
        {"target_dir", target->target_dir},
        {"target_name", ctk_path_name(target->target_dir)},
        {"cuda", target->cuda},
        {"cuda_series", ctk_version_series(arena, target->cuda)},
        {"cuda_major", ctk_format(arena, "%u", ctk_version_part(target->cuda, 0))},
        {"cuda_minor", ctk_format(arena, "%u", ctk_version_part(target->cuda, 1))},
        {"runtime_version", version_number(arena, target->cuda)},
        {"os", target->os},
        {"glibc", target->glibc},
        {"gcc", target->gcc},
        {"cxx_standard",
         target->gcc && ctk_version_within(target->gcc, NULL, "11") ? "gnu14" : "gnu17"},
        {"sm_words", ctk_join(arena, sms, " ")},
        {"sm_list", ctk_join(arena, sms, ";")},
        {"library_folder_words", ctk_join(arena, memtree->library_directories, " ")},
        {"prefix_words", ctk_join(arena, target->prefixes, " ")},
        {"overlay_words", ctk_join(arena, target->overlays, " ")},
    };
    cJSON *values = ctk_json_new_object(arena);
    for (size_t i = 0; i < CTK_COUNT(texts); i++)
        ctk_json_add_string(values, texts[i][0], texts[i][1]);
    ctk_json_add_strings(values, "sms", sms);
    ctk_json_add_strings(values, "library_folders", memtree->library_directories);
    ctk_json_add_strings(values, "prefixes", target->prefixes);
    ctk_json_add_strings(values, "overlays", target->overlays);
    cJSON_AddBoolToObject(values, "sysroot", has(memtree, "", CTK_SYSROOT));
    cJSON_AddBoolToObject(values, "cccl_folder", has(memtree, target->target_dir, "include/cccl"));
    add_cpu(arena, target, values);
    ctk_values_add_libraries(memtree, values);
    add_id(memtree, values);
    add_gpu(arena, target, values);
    return values;
}
