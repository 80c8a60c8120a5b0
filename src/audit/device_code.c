/* Findings for kernels that the target's GPUs cannot run. */
#include "ctk/audit/audit.h"
#include "ctk/base/version.h"
#include "ctk/catalog/releases.h"

#define FORM(name) (1U << CTK_CODE_##name)

typedef struct {
    ctk_gpu gpu;
    size_t modules;     /* those that hold functions */
    size_t unusable;    /* those of them that the GPU cannot be sure to run */
    size_t specialised; /* of those: built for one GPU or family, to be picked at run time */
    size_t count[CTK_FIT_USABLE];      /* of those, by why not */
    ctk_strings codes[CTK_FIT_USABLE]; /* what they hold */
} coverage;

/* The newest CUDA that the board runs, or NULL. A tree for a newer one comes with cuda_compat. */
static const char *driver_of(const ctk_audit *audit)
{
    const char *own = audit->target->driver;
    const char *tree = ctk_version_series(audit->arena, audit->target->cuda);
    return own && ctk_version_compare(tree, own) > 0 ? tree : own;
}

/* The first driver with which a Jetson's GPU runs code of an earlier minor; NULL if unknown. */
static const char *lenient_driver(const ctk_audit *audit, unsigned sm)
{
    return ctk_json_string(ctk_json_get(audit->facts.data, "runs_earlier_minor_from"),
                           ctk_format(audit->arena, "sm_%u", sm));
}

static ctk_gpu gpu_named(const ctk_audit *audit, const char *name)
{
    ctk_gpu gpu = {.sm = ctk_gpu_number(name)};
    const char *driver = driver_of(audit), *lenient = lenient_driver(audit, gpu.sm);
    gpu.integrated =
        ctk_gpu_is_integrated(audit->arena, ctk_format(audit->arena, "sm_%u", gpu.sm)) &&
        !(driver && lenient && ctk_version_within(driver, lenient, NULL));
    const char *ptx =
        driver ? ctk_json_string(ctk_json_get(audit->facts.data, "newest_ptx"), driver) : NULL;
    if (ptx)
        gpu.newest_ptx = CTK_PTX_VERSION(ctk_version_part(ptx, 0), ctk_version_part(ptx, 1));
    return gpu;
}

static ctk_fit module_fit(const ctk_module *module, unsigned forms, ctk_gpu gpu)
{
    ctk_fit best = CTK_FIT_NONE;
    CTK_EACH (code, module->codes)
        if (forms & 1U << code->form && ctk_device_code_fit(*code, gpu) > best)
            best = ctk_device_code_fit(*code, gpu);
    return best;
}

static const char *ptx_name(ctk_arena *arena, uint32_t version)
{
    return ctk_format(arena, "%u.%u", version >> 16, version & 0xffff);
}

static coverage cover(ctk_arena *arena, ctk_modules modules, unsigned forms, ctk_gpu gpu)
{
    coverage result = {.gpu = gpu};
    CTK_EACH (module, modules) {
        if (module->empty)
            continue;
        result.modules++;
        ctk_fit fit = module_fit(module, forms, gpu);
        if (fit == CTK_FIT_USABLE)
            continue;
        bool specialised = true;
        CTK_EACH (code, module->codes) {
            if (fit != CTK_FIT_TOO_NEW)
                ctk_strings_add_once(arena, &result.codes[fit], ctk_device_code_name(arena, *code));
            else if (ctk_device_code_fit(*code, gpu) == fit)
                ctk_strings_add_once(arena, &result.codes[fit], ptx_name(arena, code->ptx_version));
            specialised = specialised && code->suffix;
        }
        result.unusable++;
        result.count[fit]++;
        result.specialised += specialised;
    }
    return result;
}

static coverage cover_binary(ctk_arena *arena, const ctk_binary *binary, ctk_gpu gpu)
{
    unsigned loadable = FORM(MACHINE) | FORM(PTX);
    coverage linked = cover(arena, binary->modules, loadable, gpu);
    if (!binary->modules.count)
        return cover(arena, binary->relocatable, loadable | FORM(LTO), gpu);
    /* Where the device link has no code for a GPU, the driver can link the parts' PTX itself. */
    coverage parts = cover(arena, binary->relocatable, FORM(PTX), gpu);
    if (parts.modules && parts.unusable == parts.count[CTK_FIT_DOUBTFUL] && linked.unusable <= 1)
        return parts;
    /* A device link for another GPU than its parts' comes out empty. */
    return linked.modules ? linked : parts;
}

/* Libraries such as cuBLAS hold modules for each GPU, and load only those that fit. */
static bool is_fatal(const ctk_audit *audit, const ctk_binary *binary, const coverage *found)
{
    const bool refuses_doubtful = driver_of(audit) && lenient_driver(audit, found->gpu.sm);
    const size_t failing =
        found->unusable - (refuses_doubtful ? 0 : found->count[CTK_FIT_DOUBTFUL]);
    bool may_hold_nvidia_code = audit->target->keep_static && ctk_binary_is_linked(binary);
    return failing == found->modules || (failing > found->specialised && !may_hold_nvidia_code);
}

static const char *describe(const ctk_audit *audit, coverage *found, ctk_fit fit)
{
    ctk_arena *arena = audit->arena;
    const unsigned sm = found->gpu.sm;
    ctk_versions_sort(&found->codes[fit]);
    const char *codes = ctk_join(arena, found->codes[fit], ", "),
               *lenient = lenient_driver(audit, sm);
    if (fit == CTK_FIT_TOO_NEW)
        return ctk_format(arena,
                          "has only PTX %s for sm_%u, and the board's driver (CUDA %s) reads PTX "
                          "up to %s (\"compiled with an unsupported toolchain\")",
                          codes, sm, driver_of(audit), ptx_name(arena, found->gpu.newest_ptx));
    if (fit == CTK_FIT_DOUBTFUL)
        return ctk_format(
            arena, "has device code for %s only; a Jetson's sm_%u %s another GPU's machine code",
            codes, sm,
            lenient ? ctk_format(arena, "needs the driver of CUDA %s to run", lenient)
                    : "is not promised to run");
    const char *part = found->count[fit] == found->modules
                           ? "its device code"
                           : ctk_format(arena, "the device code in %zu of its %zu modules",
                                        found->count[fit], found->modules);
    return ctk_format(arena,
                      "%s is for %s, with no machine code or PTX that sm_%u can use (\"no kernel "
                      "image is available\")",
                      part, codes, sm);
}

static void report(ctk_audit *audit, const char *path, coverage *found, bool fatal, bool nvidia)
{
    static const ctk_finding_kind kinds[] = {[CTK_FIT_NONE] = CTK_FINDING_NO_DEVICE_CODE,
                                             [CTK_FIT_DOUBTFUL] = CTK_FINDING_DOUBTFUL_DEVICE_CODE,
                                             [CTK_FIT_TOO_NEW] = CTK_FINDING_PTX_TOO_NEW};
    ctk_fit fit = CTK_FIT_TOO_NEW;
    while (fit != CTK_FIT_NONE && !found->count[fit])
        fit--;
    /* Modules that are picked at run time must not hide what is wrong with the others. */
    if (!nvidia && found->count[CTK_FIT_NONE] > found->specialised)
        fit = CTK_FIT_NONE;
    const char *remedy =
        nvidia ? "take this library from NVIDIA's build for the target"
               : ctk_format(audit->arena,
                            "compile and link with -arch=sm_%u (CMAKE_CUDA_ARCHITECTURES=%u)",
                            found->gpu.sm, found->gpu.sm);
    ctk_audit_suspect(audit, fatal, kinds[fit], path, remedy, "%s", describe(audit, found, fit));
}

void ctk_audit_device_code(ctk_audit *audit, const char *path, const ctk_binary *binary,
                           bool nvidia)
{
    CTK_VECTOR(coverage) gpus = {0};
    CTK_EACH (name, audit->target->gpus)
        CTK_PUSH(audit->arena, gpus, cover_binary(audit->arena, binary, gpu_named(audit, *name)));
    /* A tree that names several GPUs does not say which of them the target has. */
    bool fatal = !nvidia;
    CTK_EACH (found, gpus)
        fatal &= is_fatal(audit, binary, found);
    CTK_EACH (found, gpus)
        if (found->unusable && (!nvidia || found->unusable == found->modules))
            report(audit, path, found, fatal, nvidia);
}

void ctk_audit_device_runtime(ctk_audit *audit)
{
    const char *path = ctk_path_join(audit->arena, audit->cuda_directory, "libcudadevrt.a");
    ctk_binary archive;
    ctk_error absent;
    if (!ctk_binary_read(audit->arena, path, CTK_READ_DEVICE_CODE, &archive, &absent))
        return;
    ctk_strings lacking = {0};
    CTK_EACH (name, audit->target->gpus) {
        /* Whatever the driver runs, nvlink wants a Jetson's own code. */
        const ctk_gpu gpu = {ctk_gpu_number(*name),
                             .integrated = ctk_gpu_is_integrated(audit->arena, *name)};
        bool served = false;
        CTK_EACH (member, archive.members)
            CTK_EACH (module, member->relocatable)
                served = served || module_fit(module, FORM(MACHINE), gpu) == CTK_FIT_USABLE;
        if (!served)
            CTK_PUSH(audit->arena, lacking, *name);
    }
    if (lacking.count)
        ctk_audit_find(audit, CTK_FINDING_DEVICE_RUNTIME, path,
                       "for dynamic parallelism, take CUDA from NVIDIA's build for this board",
                       "has no machine code for %s, so kernels that launch kernels will not link",
                       ctk_join(audit->arena, lacking, ", "));
}
