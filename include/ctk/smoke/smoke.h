/* The smoke test: small programs, built with a tree and run. profiles/smoke.json lists them. */
#ifndef CTK_SMOKE_SMOKE_H
#define CTK_SMOKE_SMOKE_H

#include "ctk/base/json.h"
#include "ctk/run/run.h"

typedef enum {
    CTK_SMOKE_PASSED,
    CTK_SMOKE_FAILED,
    CTK_SMOKE_SKIPPED,
} ctk_smoke_status;

typedef struct {
    const char *name;
    ctk_smoke_status status;
    const char *detail;
} ctk_smoke_check;

typedef enum {
    CTK_RUNNER_QEMU,
    CTK_RUNNER_SSH,
    CTK_RUNNER_NATIVE,
} ctk_runner;

typedef enum {
    CTK_RAN_ON_NOTHING,
    CTK_RAN_ON_EMULATOR,
    CTK_RAN_ON_GPU,
} ctk_kernel_device;

/* Start from {0}. */
typedef struct {
    ctk_runner runner;
    ctk_kernel_device kernels_ran_on;
    CTK_VECTOR(ctk_smoke_check) checks;
    ctk_strings warnings;
    cJSON *gpu; /* its name, sm, driver and driver_cuda; NULL unless one answered */
} ctk_smoke_report;

/* A fault of the tree is a failed check. This fails only where the test could not be carried out;
 * the report then holds what was found so far. REQUEST says how to run each program. */
bool ctk_smoke(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
               ctk_smoke_report *report, ctk_error *err);

/* DETAIL may hold any bytes: the report keeps it as printable text. */
void ctk_smoke_add(ctk_arena *arena, ctk_smoke_report *report, const char *name,
                   ctk_smoke_status status, const char *detail);
const char *ctk_smoke_status_name(ctk_smoke_status status);
size_t ctk_smoke_count(const ctk_smoke_report *report, ctk_smoke_status status);
const char *ctk_smoke_text(ctk_arena *arena, const ctk_smoke_report *report);
cJSON *ctk_smoke_json(ctk_arena *arena, const ctk_smoke_report *report);
const char *ctk_smoke_junit(ctk_arena *arena, const ctk_smoke_report *report);

#endif
