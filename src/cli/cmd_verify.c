#include "cli.h"
#include "ctk/audit/verify.h"

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_report report = {0};
    if (!ctk_verify(call->arena, &call->tree, &report, err))
        return false;
    const char *verdict = "passed verification";
    CTK_EACH (finding, report.findings)
        if (ctk_starts_with(ctk_finding_name(finding->kind), "missing-") ||
            finding->kind == CTK_FINDING_DANGLING_LINK)
            verdict = "is intact, but incomplete";
    ctk_cli_print_report(call, &report, ctk_format(call->arena, "%s %s", call->tree_path, verdict));
    return true;
}

const ctk_command ctk_command_verify = {
    .name = "verify",
    .usage = "[TREE]",
    .summary = "verify a tree's files against their recorded checksums",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON,
    .run = run,
};
