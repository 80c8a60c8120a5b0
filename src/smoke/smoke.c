#include "ctk/smoke/smoke.h"

#include "ctk/audit/check.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/run/board.h"
#include "ctk/tree/record.h"
#include "smoke_build.h"

enum {
    /* What emulate-gpu gives for a tree that the emulator does not support. */
    EMULATOR_UNAVAILABLE = 69
};

typedef struct {
    ctk_arena *arena;
    ctk_tree tree; /* with only the GPUs that the programs are built for */
    const ctk_run_request *request;
    ctk_smoke_report *report;
    ctk_machine machine; /* where the programs run; empty under QEMU */
    ctk_remote *board;
    ctk_board_jobs jobs;
    ctk_smoke_build build;
    bool prepared;
    ctk_outcome preparation; /* of the emulator */
} smoke_run;

static void add(const smoke_run *s, const char *name, ctk_smoke_status status, const char *detail)
{
    ctk_smoke_add(s->arena, s->report, name, status, detail);
}

static void add_all(const smoke_run *s, const ctk_smoke_program *program, ctk_smoke_status status,
                    const char *detail)
{
    CTK_EACH (name, program->checks)
        add(s, *name, status, detail);
}

/* The programs use few of a tree's files. Hashing them all is verify's job. */
static void check_files(const smoke_run *s)
{
    CTK_SCOPED_ARENA(arena);
    ctk_record record;
    ctk_differences differences;
    ctk_error err;
    if (!ctk_record_load(&arena, s->tree.root, &record, &err) ||
        !ctk_record_compare(&arena, s->tree.root, &record, NULL, &differences, &err)) {
        add(s, "tree-files", CTK_SMOKE_FAILED, err.cause);
        return;
    }
    ctk_strings missing = {0};
    CTK_EACH (difference, differences)
        if (difference->kind == CTK_FILE_MISSING)
            CTK_PUSH(&arena, missing, difference->path);
    if (missing.count)
        add(s, "tree-files", CTK_SMOKE_FAILED,
            ctk_format(&arena, "the tree lacks %s; assemble it again",
                       ctk_first_few(&arena, missing, 1)));
    else
        add(s, "tree-files", CTK_SMOKE_PASSED,
            ctk_format(&arena, "all %zu files are there", record.entries.count));
}

/* One architecture is enough where it is the GPU's own, or where there is no GPU to match. */
static void narrow_gpus(smoke_run *s)
{
    ctk_target *target = CTK_NEW(s->arena, ctk_target);
    *target = *s->tree.target;
    s->tree.target = target;
    ctk_strings chosen = {0};
    CTK_EACH (gpu, s->machine.gpus)
        if (ctk_strings_have(target->gpus, *gpu))
            CTK_PUSH(s->arena, chosen, *gpu);
    if (!s->machine.gpus.count && !s->board)
        CTK_PUSH(s->arena, chosen, target->gpus.items[0]);
    if (chosen.count)
        target->gpus = chosen;
}

static void prepare_emulator(smoke_run *s)
{
    ctk_process process = ctk_emulator_preparation(s->arena, &s->tree, s->request->cache);
    ctk_strings_append(s->arena, &process.environment, s->build.nvcc.environment);
    process.directory = s->build.nvcc.directory;
    s->preparation = ctk_smoke_run(s->arena, &process);
    s->prepared = true;
}

/* The first job, which alone uses the run's arena, builds the emulator if it will be needed. */
static bool build_job(size_t index, void *context, ctk_error *err)
{
    smoke_run *s = context;
    if (index > 0)
        ctk_smoke_build_program(&s->build, &s->build.programs.items[index - 1]);
    else if (!s->board && !s->machine.gpus.count)
        prepare_emulator(s);
    return ctk_interrupt_check(err);
}

static bool build_programs(smoke_run *s, ctk_error *err)
{
    /* An Arm server can build for a Jetson, whose runtime cannot use the server's GPU. */
    const bool foreign = ctk_equal(s->tree.target->platform, "linux-aarch64") && !s->machine.l4t;
    const bool may_be_gpu = s->board || (s->report->runner == CTK_RUNNER_NATIVE && !foreign);
    narrow_gpus(s);
    ctk_info("Building the test programs for %s", ctk_join(s->arena, s->tree.target->gpus, ", "));
    return ctk_smoke_build_plan(s->arena, &s->tree, may_be_gpu, &s->build, err) &&
           ctk_parallel(s->build.programs.count + 1, 0, build_job, s, err);
}

/* A run proves less than it seems to: the loader also finds stubs, and this machine's files. */
static void check_needs(const smoke_run *s)
{
    const char *name = "needs-met";
    ctk_report found = {0};
    ctk_error err;
    ctk_strings files = {0};
    CTK_EACH (program, s->build.programs)
        if (!*program->failure)
            CTK_PUSH(s->arena, files, program->path);
    if (!files.count)
        add(s, name, CTK_SMOKE_SKIPPED, "no program could be built");
    else if (!ctk_check(s->arena, &s->tree, files, &found, &err))
        add(s, name, CTK_SMOKE_FAILED, err.cause);
    else if (ctk_report_count(&found, CTK_SEVERITY_ERROR))
        add(s, name, CTK_SMOKE_FAILED,
            ctk_replace(s->arena, ctk_report_text(s->arena, &found),
                        ctk_format(s->arena, "%s/", s->build.nvcc.directory), ""));
    else
        add(s, name, CTK_SMOKE_PASSED,
            ctk_format(s->arena, "the tree alone has all that the %zu programs load", files.count));
}

static ctk_strings arguments_of(const smoke_run *s, const ctk_smoke_program *program, bool on_gpu)
{
    ctk_strings argv = CTK_ARGV(s->arena, program->path);
    ctk_strings_append(s->arena, &argv, program->checks);
    if (on_gpu)
        CTK_PUSH(s->arena, argv, "--gpu");
    return argv;
}

/* Each program is two jobs in a row: without a GPU, and with one. */
static bool send_programs(smoke_run *s, ctk_error *err)
{
    CTK_EACH (program, s->build.programs)
        for (int on_gpu = 0; on_gpu < 2 && !*program->failure && !program->link_only; on_gpu++)
            CTK_PUSH(s->arena, s->jobs, arguments_of(s, program, on_gpu));
    ctk_info("Copying them to %s", s->request->destination);
    return !s->jobs.count || ctk_board_send(s->board, &s->tree, s->jobs, err);
}

static bool launch(const smoke_run *s, const ctk_smoke_program *program, bool emulated,
                   ctk_outcome *outcome, ctk_error *err)
{
    bool on_gpu = s->report->gpu;
    const ctk_run_request request = {.argv = arguments_of(s, program, on_gpu),
                                     .time_limit = s->request->time_limit,
                                     .cache = emulated ? s->request->cache : NULL};
    ctk_process process = ctk_local_process(s->arena, &s->tree, &request);
    for (size_t job = 0; job < s->jobs.count; job++)
        if (s->jobs.items[job].items[0] == program->path)
            return ctk_board_run(s->board, job + on_gpu, process, outcome, err);
    process.directory = s->build.nvcc.directory;
    *outcome = ctk_smoke_run(s->arena, &process);
    return ctk_interrupt_check(err);
}

static const char *fact(const smoke_run *s, const ctk_outcome *outcome, const char *key)
{
    return ctk_marked_line(s->arena, outcome->output.data,
                           ctk_format(s->arena, "ctk-smoke fact %s", key));
}

/* A check passes only if its program reported success and then exited normally. */
static ctk_smoke_check verdict_on(const smoke_run *s, const ctk_smoke_program *program,
                                  const char *name, const ctk_outcome *outcome)
{
    bool orderly = !outcome->timed_out &&
                   (outcome->status == 0 ||
                    ctk_marked_line(s->arena, outcome->output.data, "ctk-smoke failed"));
    for (ctk_smoke_status status = 0; status <= CTK_SMOKE_SKIPPED; status++) {
        const char *mark =
            ctk_format(s->arena, "ctk-smoke %s %s", ctk_smoke_status_name(status), name);
        const char *detail = ctk_marked_line(s->arena, outcome->output.data, mark);
        if (detail && (orderly || status == CTK_SMOKE_FAILED))
            return (ctk_smoke_check){name, status, detail};
    }
    const char *what = ctk_format(s->arena, "the program '%s'", program->name);
    return (ctk_smoke_check){name, CTK_SMOKE_FAILED, ctk_describe_failure(s->arena, what, outcome)};
}

static void note_gpu(smoke_run *s, const ctk_outcome *outcome)
{
    const ctk_strings keys = CTK_ARGV(s->arena, "name", "sm", "driver", "driver_cuda");
    s->report->gpu = ctk_json_new_object(s->arena);
    CTK_EACH (key, keys)
        ctk_json_add_string(s->report->gpu, *key, fact(s, outcome, *key));
    if (!s->machine.gpus.count)
        s->machine.gpus = CTK_ARGV(s->arena, fact(s, outcome, "sm"));
}

/* Where there is no GPU, can the emulator run this program? If not, reports its checks. */
static bool can_emulate(smoke_run *s, const ctk_smoke_program *program)
{
    if (s->board)
        add_all(s, program, CTK_SMOKE_SKIPPED, "the board has no GPU that works");
    if (s->board || program->needs_gpu)
        return false;
    if (!s->prepared)
        prepare_emulator(s);
    if (s->preparation.status == EMULATOR_UNAVAILABLE)
        add_all(s, program, CTK_SMOKE_SKIPPED, s->preparation.errors.data);
    else if (s->preparation.status != 0)
        add_all(s, program, CTK_SMOKE_FAILED,
                ctk_describe_failure(s->arena, "building the emulator", &s->preparation));
    return s->preparation.status == 0;
}

static bool run_program(smoke_run *s, const ctk_smoke_program *program, ctk_error *err)
{
    const bool emulated = program->has_kernels && !s->report->gpu;
    const bool finds_gpu = program->needs_gpu && !program->has_kernels;
    if (*program->failure)
        add_all(s, program, CTK_SMOKE_FAILED, program->failure);
    else if (program->link_only)
        add_all(s, program, CTK_SMOKE_PASSED, "compiled and linked; it was not run");
    if (*program->failure || program->link_only || (emulated && !can_emulate(s, program)))
        return true;
    ctk_outcome outcome;
    if (!launch(s, program, emulated, &outcome, err))
        return false;
    /* The emulator stays one also where something else has preloaded it. */
    if (fact(s, &outcome, "launched"))
        s->report->kernels_ran_on =
            emulated || ctk_starts_with(ctk_json_string_or(s->report->gpu, "name", ""), "Emulated ")
                ? CTK_RAN_ON_EMULATOR
                : CTK_RAN_ON_GPU;
    CTK_EACH (name, program->checks) {
        ctk_smoke_check check = verdict_on(s, program, *name, &outcome);
        if (finds_gpu && check.status == CTK_SMOKE_PASSED)
            note_gpu(s, &outcome);
        else if (finds_gpu && s->board)
            check.status = CTK_SMOKE_FAILED;
        add(s, check.name, check.status, check.detail);
    }
    return true;
}

static void warn_of_differences(const smoke_run *s, const ctk_target *target)
{
    ctk_strings differences = ctk_machine_differences(s->arena, &s->machine, target);
    CTK_EACH (difference, differences)
        if (!ctk_strings_have(s->report->warnings, *difference)) {
            CTK_PUSH(s->arena, s->report->warnings, *difference);
            ctk_warn("%s", *difference);
        }
}

static bool find_runner(smoke_run *s, ctk_error *err)
{
    if (s->request->destination) {
        s->report->runner = CTK_RUNNER_SSH;
        s->board = ctk_board_new(s->arena, s->request);
        if (!ctk_board_connect(s->board, &s->machine, err))
            return false;
        warn_of_differences(s, s->tree.target);
        return true;
    }
    ctk_error no_children;
    if (!ctk_runs_natively(&s->tree))
        return ctk_prepare_runner(&s->tree, &s->request->sources, &no_children, err);
    s->report->runner = CTK_RUNNER_NATIVE;
    return ctk_machine_read(s->arena, &s->machine, err);
}

bool ctk_smoke(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
               ctk_smoke_report *report, ctk_error *err)
{
    smoke_run s = {.arena = arena, .tree = *tree, .request = request, .report = report};
    if (!find_runner(&s, err) || !build_programs(&s, err))
        return false;
    check_files(&s);
    check_needs(&s);
    if (s.board && !send_programs(&s, err))
        return false;
    CTK_EACH (program, s.build.programs)
        if (!run_program(&s, program, err))
            return false;
    CTK_EACH (name, s.build.unchecked)
        add(&s, *name, CTK_SMOKE_SKIPPED, "there is no check for this library");
    /* Again, as the runtime may have named a GPU that nothing else did. */
    if (s.board)
        warn_of_differences(&s, tree->target);
    return true;
}
