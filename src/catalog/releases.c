#include "ctk/catalog/releases.h"

#include "ctk/base/names.h"
#include "ctk/base/version.h"
#include "ctk/catalog/data.h"

#include <stdlib.h>

/* Below this, a number is a whole compute capability: 9 is 9.0. */
enum {
    OLDEST_SM = 20,
    NEWEST_SM = 999
};

ctk_releases ctk_releases_load(ctk_arena *arena)
{
    ctk_releases table = {0};
    const cJSON *data = ctk_data(arena, "releases");
    const char *sbsa_from = ctk_json_string(data, "sbsa_serves_jetson_from");
    CTK_DATA_EACH (entry, data, "releases") {
        uint64_t max_gcc = 0;
        ctk_json_u64(entry, "max_gcc", &max_gcc);
        ctk_release release = {
            .series = ctk_json_string(entry, "series"),
            .patches = ctk_json_strings(arena, entry, "patches"),
            .max_gcc = (unsigned)max_gcc,
            .best_gcc = ctk_json_string(entry, "best_gcc"),
            .tegra = ctk_json_flag(entry, "tegra"),
            .jetson_needs_tegra =
                !ctk_version_within(ctk_json_string(entry, "series"), sbsa_from, NULL),
            .gpus = ctk_split(arena, ctk_json_string(entry, "gpus"), " "),
            .assumed = ctk_json_flag(entry, "limits_assumed"),
        };
        CTK_EACH (gpu, release.gpus)
            *gpu = ctk_format(arena, "sm_%s", *gpu);
        CTK_PUSH(arena, table, release);
    }
    return table;
}

ctk_release ctk_release_of(ctk_arena *arena, ctk_releases table, const char *version)
{
    const char *series = ctk_version_series(arena, version);
    ctk_release found = {0};
    CTK_EACH (release, table)
        if (!found.series || ctk_version_compare(release->series, series) <= 0)
            found = *release;
    found.assumed |= !ctk_equal(found.series, series);
    return found;
}

ctk_strings ctk_release_labels(ctk_arena *arena, ctk_releases table)
{
    ctk_strings labels = {0};
    CTK_EACH (release, table)
        ctk_strings_add_each_once(arena, &labels, release->patches);
    return labels;
}

bool ctk_release_has_gpu(const ctk_release *release, const char *gpu)
{
    CTK_SCOPED_ARENA(arena);
    size_t size = strspn(gpu, "sm_0123456789");
    unsigned long number = strtoul(gpu + strlen("sm_"), NULL, 10);
    /* Architecture-specific code began with sm_90a, and family-specific code with CUDA 12.9. */
    if ((gpu[size] == 'a' && (number < 90 || !ctk_version_within(release->series, "12.0", NULL))) ||
        (gpu[size] == 'f' && (number < 100 || !ctk_version_within(release->series, "12.9", NULL))))
        return false;
    return ctk_strings_have(release->gpus, ctk_copy_n(&arena, gpu, size));
}

static const char *numbered_gpu(ctk_arena *arena, const char *typed)
{
    const char *text = ctk_lower(arena, ctk_trim(arena, typed));
    if (ctk_starts_with(text, "sm") || ctk_starts_with(text, "compute"))
        text += strspn(text, "abcdefghijklmnopqrstuvwxyz_- ");
    size_t size = strspn(text, "0123456789.");
    const char *digits = ctk_copy_n(arena, text, size);
    const char *suffix = text + size;
    if (!ctk_version_is_dotted(digits) || strchr(digits, '.') != strrchr(digits, '.') ||
        ctk_version_part(digits, 1) > 9 || (*suffix && !ctk_glob("[af]", suffix)))
        return NULL;
    unsigned number = ctk_version_part(digits, 0);
    if (number <= NEWEST_SM && (strchr(digits, '.') || number < OLDEST_SM))
        number = number * 10 + ctk_version_part(digits, 1);
    return number >= OLDEST_SM && number <= NEWEST_SM ? ctk_format(arena, "sm_%u%s", number, suffix)
                                                      : NULL;
}

unsigned ctk_gpu_number(const char *name)
{
    CTK_SCOPED_ARENA(arena);
    const char *numbered = numbered_gpu(&arena, name);
    return numbered ? (unsigned)strtoul(numbered + strlen("sm_"), NULL, 10) : 0;
}

bool ctk_gpu_names(ctk_arena *arena, const char *typed, ctk_strings *names, ctk_error *err)
{
    *names = (ctk_strings){0};
    const char *numbered = numbered_gpu(arena, typed);
    if (numbered) {
        CTK_PUSH(arena, *names, numbered);
        return true;
    }
    const char *board_name = strncasecmp(typed, "nvidia", 6) == 0 ? typed + 6 : typed;
    board_name += strspn(board_name, " -_");
    board_name += strncasecmp(board_name, "jetson", 6) == 0 ? 6 : 0;
    ctk_strings known = {0};
    CTK_DATA_EACH (board, ctk_data(arena, "gpus"), "boards") {
        ctk_strings_append(arena, &known, ctk_json_strings(arena, board, "names"));
        if (ctk_names_have(known, board_name)) {
            *names = ctk_json_strings(arena, board, "gpus");
            return true;
        }
    }
    ctk_fail_unknown(err, "GPU", typed, known);
    return ctk_remedy(err, "%s (an architecture such as sm_87 serves too)", err->remedy);
}

bool ctk_gpu_is_integrated(ctk_arena *arena, const char *gpu)
{
    CTK_DATA_EACH (board, ctk_data(arena, "gpus"), "boards")
        if (ctk_json_get(board, "soc") &&
            ctk_strings_have(ctk_json_strings(arena, board, "gpus"), gpu))
            return true;
    return false;
}
