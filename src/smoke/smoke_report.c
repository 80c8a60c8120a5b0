/* The smoke report, for people, as JSON and as JUnit's XML. */
#include "ctk/smoke/smoke.h"

static const char *const runner_names[] = {"qemu", "ssh", "native"};
static const char *const runner_phrases[] = {"under QEMU", "on the board", "on this machine"};
static const char *const device_names[] = {"nothing", "cpu-emulation", "gpu"};

const char *ctk_smoke_status_name(ctk_smoke_status status)
{
    static const char *const names[] = {"passed", "failed", "skipped"};
    return names[status];
}

void ctk_smoke_add(ctk_arena *arena, ctk_smoke_report *report, const char *name,
                   ctk_smoke_status status, const char *detail)
{
    ctk_buffer text = {.arena = arena};
    for (const char *at = ctk_trim(arena, detail); *at; at++)
        if ((*at >= ' ' && *at <= '~') || *at == '\n' || *at == '\t')
            ctk_buffer_add(&text, at, 1);
        else
            ctk_buffer_format(&text, "\\x%02x", (unsigned char)*at);
    CTK_PUSH(arena, report->checks, (ctk_smoke_check){name, status, ctk_buffer_string(&text)});
}

size_t ctk_smoke_count(const ctk_smoke_report *report, ctk_smoke_status status)
{
    size_t count = 0;
    CTK_EACH (check, report->checks)
        count += check->status == status;
    return count;
}

static const char *where_kernels_ran(ctk_arena *arena, const ctk_smoke_report *report)
{
    if (report->kernels_ran_on == CTK_RAN_ON_GPU)
        return ctk_format(arena, "Kernels ran on a GPU: %s.", ctk_json_string(report->gpu, "name"));
    if (report->kernels_ran_on == CTK_RAN_ON_EMULATOR)
        return "Kernels ran by CPU emulation, not on a GPU; --ssh DEST runs them on a board.";
    return "No kernel ran.";
}

const char *ctk_smoke_text(ctk_arena *arena, const ctk_smoke_report *report)
{
    int width = 0;
    CTK_EACH (check, report->checks)
        if ((int)strlen(check->name) > width)
            width = (int)strlen(check->name);
    ctk_buffer text = {.arena = arena};
    CTK_EACH (check, report->checks) {
        bool repeated = check != report->checks.items && strchr(check->detail, '\n') &&
                        ctk_equal(check->detail, check[-1].detail);
        ctk_buffer_format(
            &text, "%-8s %-*s  %s\n", ctk_smoke_status_name(check->status), width, check->name,
            repeated ? "the same" : ctk_replace(arena, check->detail, "\n", "\n    "));
    }
    ctk_buffer_format(&text, "\n%zu passed, %zu failed, %zu skipped, %s.\n%s\n",
                      ctk_smoke_count(report, CTK_SMOKE_PASSED),
                      ctk_smoke_count(report, CTK_SMOKE_FAILED),
                      ctk_smoke_count(report, CTK_SMOKE_SKIPPED), runner_phrases[report->runner],
                      where_kernels_ran(arena, report));
    return text.data;
}

cJSON *ctk_smoke_json(ctk_arena *arena, const ctk_smoke_report *report)
{
    cJSON *document = ctk_json_new_object(arena);
    cJSON_AddBoolToObject(document, "ok", !ctk_smoke_count(report, CTK_SMOKE_FAILED));
    ctk_json_add_string(document, "runner", runner_names[report->runner]);
    ctk_json_add_string(document, "kernels_ran_on", device_names[report->kernels_ran_on]);
    cJSON_AddItemToObject(document, "gpu",
                          report->gpu ? cJSON_Duplicate(report->gpu, true) : cJSON_CreateNull());
    ctk_json_add_strings(document, "warnings", report->warnings);
    cJSON *checks = cJSON_AddArrayToObject(document, "checks");
    CTK_EACH (check, report->checks) {
        cJSON *row = ctk_json_append_object(checks);
        ctk_json_add_string(row, "name", check->name);
        ctk_json_add_string(row, "status", ctk_smoke_status_name(check->status));
        ctk_json_add_string(row, "detail", check->detail);
    }
    return document;
}

static const char *xml_text(ctk_arena *arena, const char *text)
{
    static const char *const escapes[][2] = {
        {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};
    for (size_t i = 0; i < CTK_COUNT(escapes); i++)
        text = ctk_replace(arena, text, escapes[i][0], escapes[i][1]);
    return text;
}

static void add_test_case(ctk_buffer *xml, const ctk_smoke_check *check, const char *runner)
{
    static const char *const elements[] = {"system-out", "failure", "skipped"};
    const char *detail = xml_text(xml->arena, check->detail);
    ctk_buffer_format(xml, "    <testcase classname=\"smoke.%s\" name=\"%s\">\n      <%s", runner,
                      xml_text(xml->arena, check->name), elements[check->status]);
    if (check->status != CTK_SMOKE_PASSED)
        ctk_buffer_format(xml, " message=\"%.*s\"", (int)strcspn(detail, "\n"), detail);
    ctk_buffer_format(xml, ">%s</%s>\n    </testcase>\n", detail, elements[check->status]);
}

const char *ctk_smoke_junit(ctk_arena *arena, const ctk_smoke_report *report)
{
    const char *counts = ctk_format(
        arena, "tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\"", report->checks.count,
        ctk_smoke_count(report, CTK_SMOKE_FAILED), ctk_smoke_count(report, CTK_SMOKE_SKIPPED));
    ctk_buffer xml = {.arena = arena};
    ctk_buffer_format(&xml,
                      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                      "<testsuites %s>\n"
                      "  <testsuite name=\"ctk-sysroot smoke\" %s>\n"
                      "    <properties>\n"
                      "      <property name=\"runner\" value=\"%s\"/>\n"
                      "      <property name=\"kernels_ran_on\" value=\"%s\"/>\n"
                      "    </properties>\n",
                      counts, counts, runner_names[report->runner],
                      device_names[report->kernels_ran_on]);
    CTK_EACH (check, report->checks)
        add_test_case(&xml, check, runner_names[report->runner]);
    ctk_buffer_text(&xml, "  </testsuite>\n</testsuites>\n");
    return xml.data;
}
