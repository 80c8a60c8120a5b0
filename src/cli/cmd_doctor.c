#include "cli.h"
#include "ctk/doctor/doctor.h"

static const char *const health_names[] = {
    [CTK_HEALTH_OK] = "ok", [CTK_HEALTH_WARNING] = "warning", [CTK_HEALTH_ERROR] = "error"};

static void report(const ctk_diagnosis *result, cJSON *check)
{
    ctk_json_add_string(check, "name", result->name);
    ctk_json_add_string(check, "status", health_names[result->health]);
    ctk_json_add_string(check, "detail", result->text.cause);
    ctk_json_add_string(check, "remedy", *result->text.remedy ? result->text.remedy : NULL);
    ctk_print("%-8s %s: %s\n", health_names[result->health], result->name, result->text.cause);
    if (*result->text.remedy)
        ctk_print("%-8s remedy: %s\n", "", result->text.remedy);
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    if (ctk_cli_flag(call, "apparmor")) {
        const char *profile;
        if (!ctk_install_apparmor_profile(call->arena, &profile, err))
            return false;
        ctk_info("Installed and loaded %s", profile);
        return true;
    }
    ctk_store *store;
    ctk_diagnoses results = {0};
    if (!ctk_store_open(call->arena, &call->sources, &store, err) ||
        !ctk_doctor(call->arena, &call->sources, &results, err))
        return false;
    cJSON *checks = cJSON_AddArrayToObject(call->result, "checks");
    CTK_EACH (result, results) {
        call->status |= result->health == CTK_HEALTH_ERROR;
        report(result, ctk_json_append_object(checks));
    }
    cJSON_AddBoolToObject(call->result, "ok", call->status == 0);
    ctk_print("\nThis machine %s build in a tree's shell.\n", call->status ? "cannot yet" : "can");
    return true;
}

static const ctk_option options[] = {
    {.name = "apparmor", .help = "as root: let this binary make user namespaces under AppArmor"},
    {0},
};

const ctk_command ctk_command_doctor = {
    .name = "doctor",
    .usage = "",
    .summary = "check this machine, and give the remedy for what does not work",
    .takes = CTK_TAKES_JSON | CTK_TAKES_SOURCES,
    .options = options,
    .run = run,
};
