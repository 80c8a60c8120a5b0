/* Results, as text and as JSON. */
#include "cli.h"

#include <stdio.h>

void ctk_cli_print_json(const cJSON *document)
{
    CTK_SCOPED_ARENA(arena);
    /* File names may be any bytes, and JSON must be UTF-8. */
    fputs(ctk_as_utf8(&arena, ctk_json_text(&arena, document)), stdout);
}

void ctk_cli_field(const ctk_invocation *call, const char *label, const char *value)
{
    ctk_json_add_string(call->result, ctk_lower(call->arena, label), value);
    if (value)
        ctk_print("%-11s %s\n", label, value);
}

void ctk_cli_list_field(const ctk_invocation *call, const char *label, ctk_strings values)
{
    ctk_json_add_strings(call->result, ctk_lower(call->arena, label), values);
    ctk_print("%-11s %s\n", label, values.count ? ctk_join(call->arena, values, ", ") : "none");
}

/* The project is the tree's own, or else that of the current directory. */
bool ctk_cli_allow_findings(const ctk_invocation *call, ctk_report *report, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    ctk_strings rules = ctk_cli_values(call, "allow");
    CTK_EACH (rule, rules)
        if (!ctk_report_allow(arena, report, *rule, err))
            return ctk_context(err, "--allow");
    const char *directory = ctk_project_of_tree(arena, call->tree.root);
    ctk_project project;
    if (!directory)
        return true;
    if (!ctk_project_open(arena, directory, &project, err))
        return false;
    rules = project.profile.allow;
    CTK_EACH (rule, rules)
        if (!ctk_report_allow(arena, report, *rule, err))
            return ctk_profile_blame(&project.profile, "allow", *rule, err);
    return true;
}

static const char *counted(ctk_arena *arena, size_t count, const char *one, const char *many)
{
    return ctk_format(arena, "%zu %s", count, count == 1 ? one : many);
}

void ctk_cli_print_report(ctk_invocation *call, const ctk_report *report, const char *verdict)
{
    ctk_arena *arena = call->arena;
    size_t errors = ctk_report_count(report, CTK_SEVERITY_ERROR);
    size_t warnings = ctk_report_count(report, CTK_SEVERITY_WARNING);
    call->status = errors ? CTK_FAILED : CTK_OK;
    ctk_report_to_json(report, call->result);
    ctk_print("%s", ctk_report_text(arena, report));
    if (!errors && ctk_log_get_level() == CTK_LOG_QUIET)
        return;
    ctk_print("%s (%s inspected%s%s%s)\n",
              errors ? counted(arena, errors, "error", "errors") : verdict,
              counted(arena, report->binaries, "binary", "binaries"), warnings ? ", " : "",
              warnings ? counted(arena, warnings, "warning", "warnings") : "",
              report->accepted ? ctk_format(arena, ", %zu allowed", report->accepted) : "");
}
