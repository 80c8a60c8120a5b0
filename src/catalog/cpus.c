#include "ctk/catalog/cpus.h"

#include "ctk/base/names.h"
#include "ctk/base/version.h"
#include "ctk/catalog/data.h"
#include "ctk/catalog/releases.h"

static const cJSON *find(ctk_arena *arena, const char *name)
{
    CTK_DATA_EACH (entry, ctk_data(arena, "cpus"), "cpus")
        if (name && ctk_same_name(ctk_json_string(entry, "name"), name))
            return entry;
    return NULL;
}

static const cJSON *like(ctk_arena *arena, const cJSON *entry)
{
    return find(arena, ctk_json_string(entry, "like"));
}

static ctk_strings names_of(ctk_arena *arena)
{
    ctk_strings names = {0};
    CTK_DATA_EACH (entry, ctk_data(arena, "cpus"), "cpus")
        CTK_PUSH(arena, names, ctk_json_string(entry, "name"));
    return names;
}

static const cJSON *find_or_weakest(ctk_arena *arena, const char *name)
{
    const cJSON *entry = find(arena, name);
    return entry ? entry : ctk_json_get(ctk_data(arena, "cpus"), "cpus")->child;
}

bool ctk_cpu_name(ctk_arena *arena, const char *typed, const char **name, ctk_error *err)
{
    *name = ctk_json_string(find(arena, typed), "name");
    return *name || ctk_fail_unknown(err, "CPU", typed, names_of(arena));
}

ctk_strings ctk_cpu_features(ctk_arena *arena, const char *cpu)
{
    const char *text = "";
    for (const cJSON *entry = find(arena, cpu); entry; entry = like(arena, entry))
        text = ctk_format(arena, "%s %s", ctk_json_string_or(entry, "features", ""), text);
    return ctk_split(arena, *text ? text : "fp asimd evtstrm cpuid", " ");
}

const char *ctk_cpu_midr(ctk_arena *arena, const char *cpu)
{
    return ctk_json_string(find_or_weakest(arena, cpu), "midr");
}

static const char *cpu_of_gpu(ctk_arena *arena, const char *typed)
{
    ctk_strings names;
    ctk_error unused;
    if (!ctk_gpu_names(arena, typed, &names, &unused))
        return NULL;
    CTK_DATA_EACH (entry, ctk_data(arena, "cpus"), "cpus")
        if (ctk_names_have(ctk_json_strings(arena, entry, "boards"), typed) ||
            ctk_strings_have(ctk_json_strings(arena, entry, "gpus"), names.items[0]))
            return ctk_json_string(entry, "name");
    return NULL;
}

const char *ctk_cpu_of_gpus(ctk_arena *arena, ctk_strings gpus, const char *otherwise)
{
    ctk_strings cpus = {0};
    CTK_EACH (gpu, gpus) {
        const char *cpu = cpu_of_gpu(arena, *gpu);
        if (!cpu && !otherwise)
            return NULL;
        ctk_strings_add_once(arena, &cpus, cpu ? cpu : otherwise);
    }
    /* Each CPU in the table has all the features of those before it. */
    const ctk_strings known = names_of(arena);
    CTK_EACH (cpu, known)
        if (ctk_strings_have(cpus, *cpu))
            return *cpu;
    return otherwise;
}

ctk_cpu_flags ctk_cpu_gcc_flags(ctk_arena *arena, const char *cpu, const char *gcc)
{
    const cJSON *best = NULL;
    for (const cJSON *entry = find(arena, cpu); entry && !best; entry = like(arena, entry))
        CTK_DATA_EACH (row, entry, "gcc")
            if (ctk_version_within(gcc, ctk_json_string(row, "from"), NULL))
                best = row;
    const char *mcpu = ctk_json_string_or(best, "mcpu", "generic");
    return (ctk_cpu_flags){
        .march = ctk_json_string_or(best, "march", "armv8-a"),
        .mcpu = mcpu,
        .mtune = ctk_copy_n(arena, mcpu, strcspn(mcpu, "+")),
    };
}

ctk_qemu_cpus ctk_cpu_qemu_choices(ctk_arena *arena, const char *cpu)
{
    const cJSON *entry = find_or_weakest(arena, cpu);
    while (entry && !ctk_json_get(entry, "qemu"))
        entry = like(arena, entry);
    ctk_qemu_cpus choices = {0};
    CTK_DATA_EACH (row, entry, "qemu")
        CTK_PUSH(arena, choices, {ctk_json_string(row, "from"), ctk_json_string(row, "cpu")});
    return choices;
}

const char *ctk_cpu_qemu(ctk_arena *arena, const char *cpu, const char *version)
{
    const char *chosen = NULL;
    const ctk_qemu_cpus choices = ctk_cpu_qemu_choices(arena, cpu);
    CTK_EACH (choice, choices)
        if (!chosen || ctk_version_within(version, choice->from, NULL))
            chosen = choice->cpu;
    return chosen;
}
