/* Can this CUDA release serve this board, GPU and gcc? If not, which is the nearest that can? */
#include "planner.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"

#include <stdlib.h>

static bool needs_tegra(const ctk_planner *p)
{
    return ctk_equal(p->target.platform, "linux-aarch64");
}

static bool would_swap_for_sbsa(const ctk_planner *p, const char *cuda)
{
    return ctk_equal(p->target.kind, "aarch64") && !needs_tegra(p) &&
           ctk_release_of(p->arena, p->catalog->releases, cuda).jetson_needs_tegra;
}

static bool outruns_driver(const ctk_planner *p, const char *cuda)
{
    return p->target.driver &&
           ctk_version_compare(ctk_version_series(p->arena, cuda),
                               ctk_version_series(p->arena, p->target.driver)) > 0;
}

const char *ctk_plan_compat_component(const ctk_planner *p, const char *cuda)
{
    const ctk_driver *driver = &p->profile->driver;
    bool reaches = ctk_version_within(cuda, NULL, driver->compat_before);
    return outruns_driver(p, cuda) && reaches ? driver->compat : NULL;
}

static bool driver_runs(const ctk_planner *p, const char *cuda)
{
    return !outruns_driver(p, cuda) || ctk_plan_compat_component(p, cuda);
}

/* The newest of the OS's that nvcc accepts, up to LIMIT; or NULL. */
static const char *newest_gcc(const ctk_planner *p, const ctk_release *release, const char *limit)
{
    const char *best = NULL;
    CTK_EACH (gcc, p->os.gcc)
        if (ctk_version_part(*gcc, 0) <= release->max_gcc &&
            (!limit || ctk_version_compare(*gcc, limit) <= 0))
            best = *gcc;
    return best;
}

static const char *asked_gcc(const ctk_planner *p)
{
    const char *typed = p->profile->gcc;
    return typed && strncasecmp(typed, "gcc-", strlen("gcc-")) == 0 ? typed + strlen("gcc-")
                                                                    : typed;
}

static bool gcc_fits(const ctk_planner *p, const ctk_release *release)
{
    return asked_gcc(p) ? release->assumed || ctk_version_part(asked_gcc(p), 0) <= release->max_gcc
                        : !p->os.name || newest_gcc(p, release, NULL);
}

typedef struct {
    ctk_strings known;  /* the profile's GPUs that a release knows */
    const char *lacked; /* the first that it does not */
    bool enough;
} gpu_support;

static gpu_support sort_gpus(const ctk_planner *p, const ctk_release *release)
{
    gpu_support gpus = {0};
    CTK_EACH (names, p->gpus) {
        const char *found = release->assumed && p->spec->gpus_asked ? names->items[0] : NULL;
        for (size_t i = names->count; i-- > 0;)
            found = ctk_release_has_gpu(release, names->items[i]) ? names->items[i] : found;
        if (found)
            ctk_strings_add_once(p->arena, &gpus.known, found);
        else if (!gpus.lacked)
            gpus.lacked = names->items[0];
    }
    ctk_versions_sort(&gpus.known);
    gpus.enough = gpus.known.count && !(gpus.lacked && p->spec->gpus_asked);
    return gpus;
}

/* "--cuda 12.2.2" for the nearest release that meets the whole request; or NULL. */
static const char *nearest_release(const ctk_planner *p, const char *cuda)
{
    long wanted = ctk_version_part(cuda, 0) * 20L + ctk_version_part(cuda, 1);
    long least = 0;
    ctk_strings best = {0};
    CTK_EACH (release, p->catalog->releases) {
        long distance = labs(ctk_version_part(release->series, 0) * 20L +
                             ctk_version_part(release->series, 1) - wanted);
        if (!release->patches.count || release->assumed || !distance ||
            (needs_tegra(p) && !release->tegra) || would_swap_for_sbsa(p, release->series) ||
            !driver_runs(p, release->series) || !gcc_fits(p, release) ||
            !sort_gpus(p, release).enough || (best.count && distance > least))
            continue;
        best.count = distance == least ? best.count : 0;
        least = distance;
        CTK_PUSH(
            p->arena, best,
            ctk_format(p->arena, "--cuda %s", release->patches.items[release->patches.count - 1]));
    }
    return best.count ? ctk_join(p->arena, best, " or ") : NULL;
}

static bool refuse(const ctk_planner *p, const char *cuda, const char *other_way, ctk_error *err)
{
    const char *nearest = nearest_release(p, cuda);
    if (nearest)
        return ctk_remedy(err, "the nearest release that works is %s; or %s", nearest, other_way);
    return ctk_remedy(err, "%s", other_way);
}

bool ctk_plan_fail_no_build(const ctk_planner *p, const char *cuda, ctk_error *err)
{
    ctk_fail(err, CTK_USAGE, "CUDA %s has no %s build%s, which %s needs", cuda, p->target.platform,
             needs_tegra(p) ? " (Tegra)" : "", p->profile->name);
    return refuse(p, cuda,
                  "choose the profile of a JetPack that ships that release (`ctk-sysroot list "
                  "profiles`); the sbsa build is for Arm servers and JetPack 7 only",
                  err);
}

/* "jetpack-7.0, jetpack-7.1" for a Jetson's GPU that this profile is not for; else NULL. */
static const char *profiles_for_gpu(const ctk_planner *p, const char *gpu)
{
    if (!ctk_gpu_is_integrated(p->arena, gpu))
        return NULL;
    ctk_strings names = {0};
    ctk_profiles profiles = ctk_profiles_built_in(p->arena);
    CTK_EACH (profile, profiles) {
        if (!ctk_strings_have(profile->gpus, gpu))
            continue;
        if (profile->l4t && p->profile->l4t &&
            ctk_version_part(profile->l4t, 0) == ctk_version_part(p->profile->l4t, 0))
            return NULL;
        CTK_PUSH(p->arena, names, profile->name);
    }
    return names.count ? ctk_join(p->arena, names, ", ") : NULL;
}

void ctk_plan_warn_of_boards(const ctk_planner *p)
{
    ctk_release release = ctk_release_of(p->arena, p->catalog->releases, p->target.cuda);
    const char *lacked = sort_gpus(p, &release).lacked;
    if (p->profile->file && lacked)
        ctk_note("the nvcc of CUDA %s does not know the profile's %s, so the tree is for %s",
                 p->target.cuda, lacked, ctk_join(p->arena, p->target.gpus, ", "));
    CTK_EACH (gpu, p->target.gpus) {
        const char *others = profiles_for_gpu(p, *gpu);
        if (others)
            ctk_warn("%s is a Jetson's GPU, and %s is not for that board, so its libraries may not "
                     "run there; these profiles are: %s",
                     *gpu, p->profile->name, others);
    }
}

static bool choose_gpus(ctk_planner *p, const char *cuda, const ctk_release *release,
                        ctk_error *err)
{
    const gpu_support gpus = sort_gpus(p, release);
    p->target.gpus = gpus.known;
    if (gpus.enough)
        return true;
    ctk_fail(err, CTK_USAGE, "the nvcc of CUDA %s does not know %s", cuda, gpus.lacked);
    const char *profiles = p->target.l4t ? profiles_for_gpu(p, gpus.lacked) : NULL;
    const char *other_way =
        profiles
            ? ctk_format(p->arena, "better, use a --profile that is for that board: %s", profiles)
            : ctk_format(p->arena, "give --gpu one of %s", ctk_join(p->arena, release->gpus, ", "));
    return refuse(p, cuda, other_way, err);
}

static bool choose_gcc(ctk_planner *p, const char *cuda, const ctk_release *release, ctk_error *err)
{
    const char *asked = asked_gcc(p);
    const char *newest = newest_gcc(p, release, NULL);
    if (asked && !ctk_version_is_dotted(asked)) {
        ctk_fail(err, CTK_USAGE, "--gcc cannot be '%s'", p->profile->gcc);
        return ctk_remedy(err, "give gcc's major version, such as 11");
    }
    ctk_strings offered = p->os.gcc;
    if (!gcc_fits(p, release)) {
        ctk_fail(err, CTK_USAGE, "the nvcc of CUDA %s accepts gcc up to %u, not gcc %s", cuda,
                 release->max_gcc, asked ? asked : ctk_join(p->arena, offered, ", "));
        return refuse(p, cuda,
                      newest ? ctk_format(p->arena, "use --gcc %s", newest)
                             : "use an older gcc or --os",
                      err);
    }
    if (!p->os.name)
        return true;
    const char *usual = newest_gcc(p, release, p->os.default_gcc);
    const char *best = release->best_gcc ? newest_gcc(p, release, release->best_gcc) : NULL;
    usual = best && usual && ctk_version_compare(best, usual) < 0 ? best : usual;
    p->target.gcc = asked ? ctk_format(p->arena, "%u", ctk_version_part(asked, 0)) : usual;
    if (ctk_strings_have(offered, p->target.gcc))
        return true;
    ctk_fail(err, CTK_USAGE, "%s has no gcc %s; it has %s", p->target.os, p->target.gcc,
             ctk_join(p->arena, offered, ", "));
    return ctk_remedy(err, "with CUDA %s, use --gcc %s; or choose another --os", cuda,
                      newest ? newest : "of another system");
}

bool ctk_plan_check_release(ctk_planner *p, const char *cuda, bool trust_table, ctk_error *err)
{
    ctk_release release = ctk_release_of(p->arena, p->catalog->releases, cuda);
    if (trust_table && needs_tegra(p) && !release.tegra)
        return ctk_plan_fail_no_build(p, cuda, err);
    if (would_swap_for_sbsa(p, cuda)) {
        ctk_fail(err, CTK_USAGE,
                 "%s uses the sbsa build, which in CUDA %s has no code for a Jetson",
                 p->profile->name, cuda);
        return refuse(p, cuda, "choose an older JetPack's profile", err);
    }
    if (!driver_runs(p, cuda)) {
        ctk_fail(err, CTK_USAGE,
                 "CUDA %s is newer than the driver of %s (CUDA %s) can run, even with cuda_compat",
                 cuda, p->profile->name, p->target.driver);
        return refuse(p, cuda, "move the board to a newer JetPack", err);
    }
    return choose_gpus(p, cuda, &release, err) && choose_gcc(p, cuda, &release, err);
}
