/* The profile for a machine. */
#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/catalog/profile.h"
#include "ctk/run/board.h"

static bool choose_builtin(ctk_arena *arena, const ctk_machine *machine, ctk_match *match,
                           ctk_error *err)
{
    bool is_arm = ctk_equal(machine->arch, "aarch64");
    if (!is_arm && !ctk_equal(machine->arch, "x86_64"))
        return ctk_fail(err, CTK_USAGE, "the machine is %s, and CUDA is for aarch64 and x86_64",
                        machine->arch ? machine->arch : "of an unknown kind");
    if (!machine->l4t && machine->soc) {
        ctk_fail(err, CTK_USAGE, "the board is a Jetson (%s) with no /etc/nv_tegra_release",
                 machine->soc);
        return ctk_remedy(err, "pick its JetPack from `ctk-sysroot list profiles`");
    }
    if (!machine->l4t) {
        match->builtin = !is_arm                                     ? "x86_64"
                         : ctk_strings_have(machine->gpus, "sm_121") ? "dgx-spark"
                                                                     : "sbsa";
        return true;
    }
    if ((match->builtin = ctk_jetpack_of_l4t(arena, machine->l4t)))
        return true;
    match->builtin = ctk_nearest_jetpack(arena, machine->l4t);
    if (!match->builtin) {
        ctk_fail(err, CTK_USAGE, "no built-in profile is for L4T %s or near it", machine->l4t);
        return ctk_remedy(err, "write one that names the board's CUDA release, with --rootfs for "
                               "its system; see `ctk-sysroot list profiles`");
    }
    match->exact = false;
    CTK_PUSH(arena, match->warnings,
             ctk_format(arena,
                        "no built-in profile is for L4T %s; %s is the nearest, and its CUDA may "
                        "not be the board's",
                        machine->l4t, match->builtin));
    return true;
}

static const char *glibc_of(ctk_arena *arena, const char *name)
{
    ctk_os os;
    ctk_error unknown;
    ctk_os_load(arena, name, &os, &unknown);
    return os.glibc;
}

const char *ctk_compatible_os(ctk_arena *arena, const char *glibc, const char *usual)
{
    if (usual && ctk_version_compare(glibc_of(arena, usual), glibc) <= 0)
        return usual;
    const char *best = NULL;
    ctk_strings names = ctk_data_names(arena, "os");
    CTK_EACH (name, names) {
        const char *own = glibc_of(arena, *name);
        if (ctk_version_compare(own, glibc) <= 0 &&
            (!best || ctk_version_compare(own, glibc_of(arena, best)) > 0))
            best = *name;
    }
    return best;
}

static bool choose_os(ctk_arena *arena, const ctk_machine *machine, const char *usual,
                      ctk_match *match, const char **os, ctk_error *err)
{
    *os = machine->os;
    if (*os && ctk_strings_have(ctk_data_names(arena, "os"), *os))
        return true;
    const char *system = machine->os ? machine->os : "the machine's system";
    if (!machine->glibc || !(*os = ctk_compatible_os(arena, machine->glibc, usual))) {
        ctk_fail(err, CTK_USAGE, "no OS profile makes programs that run on %s (glibc: %s)", system,
                 machine->glibc ? machine->glibc : "none found");
        return ctk_remedy(err, "assemble with --profile %s and --rootfs, or --os none",
                          match->builtin);
    }
    CTK_PUSH(
        arena, match->warnings,
        ctk_format(arena,
                   "%s has no OS profile; %s is used instead, as its glibc is not newer than %s. "
                   "--rootfs takes the board's own libraries",
                   system, *os, machine->glibc));
    return true;
}

/* The machine's GPUs, by the names that the profile has for them where it has any. */
static ctk_strings choose_gpus(ctk_arena *arena, const ctk_machine *machine, ctk_strings usual,
                               ctk_match *match)
{
    if (!machine->gpus.count) {
        CTK_PUSH(arena, match->warnings,
                 ctk_format(arena, "no GPU was found, so the profile keeps those of %s",
                            match->builtin));
        return usual;
    }
    ctk_strings known = {0};
    CTK_EACH (gpu, machine->gpus)
        if (ctk_strings_have(usual, *gpu))
            CTK_PUSH(arena, known, *gpu);
    /* A SoC has one GPU, however many names. */
    if (known.count == machine->gpus.count || (machine->soc && known.count))
        return known;
    match->exact = false;
    return machine->gpus;
}

bool ctk_probe(ctk_arena *arena, const char *destination, const char *name, ctk_match *match,
               ctk_error *err)
{
    *match = (ctk_match){.exact = true};
    const ctk_machine *machine = &match->machine;
    ctk_remote *board = ctk_board_new(arena, &(ctk_run_request){.destination = destination});
    ctk_profile builtin;
    const char *os;
    if (!ctk_board_connect(board, &match->machine, err) ||
        !choose_builtin(arena, machine, match, err) ||
        !ctk_profile_load(arena, match->builtin, &builtin, err) ||
        !choose_os(arena, machine, builtin.os, match, &os, err))
        return false;
    match->exact &= ctk_equal(os, builtin.os);
    match->document = ctk_json_new_object(arena);
    ctk_json_add_u64(match->document, "format", CTK_PROFILE_FORMAT);
    ctk_json_add_string(match->document, "extends", match->builtin);
    ctk_json_add_string(match->document, "name", name);
    ctk_json_add_string(match->document, "os", os);
    ctk_json_add_strings(match->document, "gpus", choose_gpus(arena, machine, builtin.gpus, match));
    if (machine->l4t)
        ctk_json_add_string(match->document, "l4t", machine->l4t);
    CTK_EACH (warning, match->warnings)
        ctk_warn("%s", *warning);
    return true;
}
