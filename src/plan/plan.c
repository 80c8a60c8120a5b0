#include "planner.h"

#include "ctk/base/log.h"
#include "ctk/base/names.h"
#include "ctk/base/version.h"
#include "ctk/catalog/cpus.h"

static bool use_package_set(ctk_planner *p, const char *name, ctk_error *err)
{
    p->package_set = ctk_package_set(p->arena, name);
    p->target.cuda = ctk_json_string(p->package_set, "version");
    const ctk_strings platforms = ctk_json_strings(p->arena, p->package_set, "platforms");
    if (ctk_strings_have(platforms, p->target.platform))
        return ctk_plan_check_release(p, p->target.cuda, false, err);
    ctk_fail(err, CTK_USAGE, "%s is built for %s, and %s needs %s", name,
             ctk_join(p->arena, platforms, " and "), p->profile->name, p->target.platform);
    return ctk_remedy(err, "leave --cuda out, or give it a release number");
}

static bool use_own_manifest(ctk_planner *p, const char *version, ctk_error *err)
{
    if (!ctk_redist_read_own(p->catalog, p->profile->manifest, &p->manifest, err))
        return false;
    const char *label = p->manifest.label ? p->manifest.label : version;
    const char *cudart = ctk_manifest_version(&p->manifest, "cuda_cudart");
    if (!label && cudart && ctk_version_is_dotted(cudart))
        label = ctk_version_series(p->arena, cudart);
    if (!label) {
        ctk_fail(err, CTK_USAGE, "%s does not say which release it is", p->manifest.address);
        return ctk_remedy(err, "call it redistrib_VERSION.json, or give --cuda too");
    }
    if (version && !ctk_version_is_of(label, version)) {
        ctk_fail(err, CTK_USAGE, "%s is CUDA %s, not %s", p->manifest.address, label, version);
        return ctk_remedy(err, "leave out --cuda or --manifest");
    }
    p->manifest.label = label;
    return true;
}

static bool use_redist(ctk_planner *p, const char *version, ctk_error *err)
{
    ctk_catalog *catalog = p->catalog;
    if (p->profile->manifest) {
        if (!use_own_manifest(p, version, err))
            return false;
    } else {
        /* What the table can refuse needs no source at all. */
        ctk_release known = ctk_release_of(p->arena, catalog->releases, version);
        if (strchr(version, '.') && !known.assumed && known.patches.count &&
            !ctk_plan_check_release(p, version, true, err))
            return false;
        if (p->held && ctk_version_is_of(p->held->cuda, version))
            version = p->held->cuda;
        if (!ctk_redist_newest(catalog, "cuda", version,
                               ctk_release_labels(p->arena, catalog->releases), &p->manifest, err))
            return false;
    }
    p->target.cuda = p->manifest.label;
    ctk_manifest_entry runtime;
    if (ctk_manifest_lists(&p->manifest, "cuda_cudart") &&
        !ctk_manifest_find(p->arena, &p->manifest, "cuda_cudart", p->target.platform,
                           p->target.cuda, &runtime, err))
        return err->absent && ctk_plan_fail_no_build(p, p->target.cuda, err);
    if (ctk_release_of(p->arena, catalog->releases, p->target.cuda).assumed)
        ctk_note("the limits of CUDA %s on gcc and GPUs are not known to this release of "
                 "ctk-sysroot, so it does not check them",
                 p->target.cuda);
    return ctk_plan_check_release(p, p->target.cuda, false, err);
}

static bool choose_cuda(ctk_planner *p, ctk_error *err)
{
    if (!p->profile->cuda)
        return use_redist(p, NULL, err);
    const char *typed = ctk_lower(p->arena, ctk_trim(p->arena, p->profile->cuda));
    ctk_strings sets = ctk_data_names(p->arena, "cuda");
    CTK_EACH (name, sets)
        if (ctk_same_name(*name, typed) && !p->profile->manifest)
            return use_package_set(p, *name, err);
    const char *version = typed + (ctk_starts_with(typed, "cuda") ? strlen("cuda") : 0);
    version += strspn(version, " -_v");
    /* The CUDA of JetPack 4 and 5 has no Tegra redist, so its number means its packages. */
    const cJSON *own = ctk_package_set(p->arena, p->profile->base_cuda);
    if (p->target.l4t && !p->profile->manifest &&
        ctk_equal(ctk_json_string(own, "version"), version))
        return use_package_set(p, p->profile->base_cuda, err);
    if (ctk_version_is_dotted(version))
        return use_redist(p, version, err);
    ctk_strings_add_each_once(p->arena, &sets, ctk_release_labels(p->arena, p->catalog->releases));
    return ctk_fail_unknown(err, "CUDA release", p->profile->cuda, sets);
}

/* Headers that reconcile a glibc with an nvcc. */
static void choose_overlays(ctk_planner *p)
{
    CTK_DATA_EACH (overlay, ctk_data(p->arena, "overlays"), "overlays")
        if (p->target.glibc && ctk_data_applies(overlay, p->target.cuda) &&
            ctk_version_within(p->target.glibc, ctk_json_string(overlay, "glibc_from"), NULL) &&
            ctk_equal(ctk_json_string_or(overlay, "arch", p->target.arch), p->target.arch))
            CTK_PUSH(p->arena, p->target.overlays, ctk_json_string(overlay, "name"));
}

static bool choose_cpu(ctk_planner *p, ctk_error *err)
{
    const ctk_profile *profile = p->profile;
    if (profile->cpu && !ctk_cpu_name(p->arena, profile->cpu, &p->target.cpu, err))
        return false;
    if (!ctk_equal(p->target.arch, "aarch64")) {
        if (profile->cpu)
            ctk_note("the CPU %s does not apply to the %s tree", p->target.cpu, p->target.arch);
        p->target.cpu = NULL;
    } else if (!profile->cpu) {
        p->target.cpu = ctk_cpu_of_gpus(p->arena, profile->gpus, profile->board_cpu);
    }
    return true;
}

bool ctk_plan_begin(ctk_catalog *catalog, const ctk_tree_spec *spec, ctk_planner *p, ctk_error *err)
{
    const ctk_profile *profile = &spec->profile;
    *p = (ctk_planner){catalog->arena, catalog, spec, profile,
                       .rules = ctk_data(catalog->arena, "packages")};
    const char *missing = !profile->cuda && !profile->manifest ? "cuda"
                          : !profile->os                       ? "os"
                          : !profile->gpus.count               ? "gpus"
                                                               : NULL;
    if (missing) {
        ctk_fail(err, CTK_USAGE, "the profile %s has no \"%s\"", profile->name, missing);
        return ctk_remedy(err, "add it, or extend a built-in profile");
    }
    p->target = (ctk_target){
        .name = profile->name,
        .directory = p->spec->directory,
        .kind = profile->kind,
        .host = p->spec->host,
        .platform = profile->platform,
        .l4t = profile->l4t,
        .driver = profile->driver.cuda,
        .keep_static = profile->keep_static,
        .rootfs = profile->rootfs != NULL,
    };
    ctk_target_derive(p->arena, &p->target);
    if (ctk_equal(p->target.host, "aarch64") && ctk_equal(p->target.arch, "x86_64")) {
        ctk_fail(err, CTK_USAGE, "NVIDIA's Arm nvcc does not compile for x86_64");
        return ctk_remedy(err, "use --host x86_64");
    }
    if (!choose_cpu(p, err) ||
        !ctk_prefixes_add(p->arena, profile->prefixes, &p->target.prefixes, err) ||
        !ctk_os_load(p->arena, profile->os, &p->os, err))
        return false;
    p->target.os = p->os.name;
    p->target.glibc = p->os.glibc;
    CTK_EACH (typed, profile->gpus) {
        ctk_strings names;
        if (!ctk_gpu_names(p->arena, *typed, &names, err))
            return false;
        CTK_PUSH(p->arena, p->gpus, names);
    }
    const ctk_target *held = spec->held;
    if (held && ctk_equal(held->os, p->os.name) && ctk_equal(held->l4t, profile->l4t) &&
        ctk_equal(held->platform, profile->platform))
        p->held = held;
    return ctk_catalog_add_profile_sources(p->catalog, profile->sources, err);
}

static bool plan_compiler(ctk_planner *p, ctk_error *err)
{
    p->target.cuda = CTK_NO_CUDA;
    p->target.gcc = p->os.default_gcc;
    return ctk_gpu_names(p->arena, p->profile->gpus.items[0], &p->target.gpus, err) &&
           ctk_plan_system(p, err);
}

static bool plan_target(ctk_planner *p, ctk_error *err)
{
    if (!ctk_plan_check_architectures(p, err))
        return false;
    if (p->spec->compiler_only)
        return plan_compiler(p, err);
    if (!choose_cuda(p, err)) {
        /* Only a manifest can tell a new key from a typo, but a typo is far likelier. */
        if (err->status == CTK_UNREACHABLE)
            ctk_plan_check_names(p, err);
        return false;
    }
    ctk_plan_choose_overrides(p);
    if (!ctk_plan_local_files(p, err) || !ctk_plan_components(p, err) || !ctk_plan_system(p, err) ||
        !ctk_plan_rootfs(p, "rootfs", NULL, err) || !ctk_plan_shell(p, err))
        return false;
    choose_overlays(p);
    ctk_plan_warn_of_boards(p);
    return true;
}

bool ctk_plan(ctk_catalog *catalog, ctk_tree_specs specs, ctk_lock *lock, bool *incomplete,
              ctk_error *err)
{
    *lock = (ctk_lock){0};
    *incomplete = false;
    ctk_strings used = {0};
    CTK_EACH (spec, specs) {
        ctk_planner p;
        if (!ctk_plan_begin(catalog, spec, &p, err) || !plan_target(&p, err))
            return spec->directory ? ctk_context(err, "%s", spec->directory) : false;
        *incomplete |= p.incomplete;
        CTK_PUSH(catalog->arena, lock->targets, p.target);
        ctk_strings_append(p.arena, &used, ctk_target_source_names(p.arena, &p.target));
    }
    CTK_EACH (source, catalog->own_sources)
        if (ctk_strings_have(used, source->name))
            CTK_PUSH(catalog->arena, lock->sources, *source);
    ctk_lock_sort(lock);
    return ctk_lock_check_directories(lock, err) ||
           ctk_remedy(err, "give the profiles' files different, plain names");
}
