#include "ctk/plan/request.h"

#include "ctk/base/fs.h"
#include "ctk/base/log.h"

#include <sys/utsname.h>

bool ctk_host_name(ctk_arena *arena, const char *typed, const char **host, ctk_error *err)
{
    struct utsname machine = {0};
    uname(&machine);
    const cJSON *kind = ctk_target_kind(arena, typed ? typed : machine.machine, err);
    if (!kind) {
        ctk_fail(err, CTK_USAGE, "unknown host '%s'", typed ? typed : machine.machine);
        return ctk_remedy(err, "nvcc runs on --host x86_64 or --host aarch64");
    }
    *host = ctk_equal(ctk_json_string(kind, "name"), "x86_64") ? "x86_64" : "aarch64";
    return true;
}

/* A URL's login and query may hold commas and semicolons. */
static size_t item_length(const char *text, const char *separators)
{
    size_t size = strcspn(text, separators);
    const char *authority = strstr(text, "://");
    if (!authority || authority >= text + size)
        return size;
    const char *path = authority + strlen("://");
    path += strcspn(path, "/");
    size = (size_t)(path - text) + strcspn(path, separators);
    return memchr(text, '?', size) ? size + strcspn(text + size, " \t\n") : size;
}

static ctk_strings split_items(ctk_arena *arena, const char *text, const char *separators)
{
    ctk_strings items = {0};
    while (*(text += strspn(text, separators))) {
        const size_t size = item_length(text, separators);
        CTK_PUSH(arena, items, ctk_copy_n(arena, text, size));
        text += size;
    }
    return items;
}

ctk_strings ctk_request_items(ctk_arena *arena, ctk_strings typed, const char *separators)
{
    ctk_strings list = {0};
    CTK_EACH (text, typed) {
        /* The path of a package may have spaces in it. */
        bool is_file = ctk_is_package_file(*text) && ctk_is_file(*text);
        ctk_strings items =
            is_file ? CTK_ARGV(arena, *text) : split_items(arena, *text, separators);
        CTK_EACH (item, items)
            if (*ctk_trim(arena, *item))
                ctk_strings_add_once(arena, &list, ctk_trim(arena, *item));
    }
    return list;
}

static bool add_spec(ctk_arena *arena, const char *profile, const char *directory,
                     ctk_tree_specs *specs, ctk_error *err)
{
    ctk_tree_spec spec = {.directory = directory};
    if (!ctk_profile_load(arena, profile, &spec.profile, err))
        return false;
    CTK_PUSH(arena, *specs, spec);
    return true;
}

static bool add_targets(ctk_arena *arena, ctk_strings targets, ctk_tree_specs *specs,
                        ctk_error *err)
{
    size_t profile_count = specs->count;
    CTK_EACH (typed, targets) {
        const cJSON *kind = ctk_target_kind(arena, *typed, err);
        if (!kind)
            return false;
        const char *profile = ctk_json_string(kind, "profile");
        bool served = false;
        CTK_EACH (spec, *specs)
            served |= ctk_equal(spec->profile.kind, ctk_json_string(kind, "name"));
        if (served)
            continue;
        if (profile_count)
            ctk_note("no --profile is for --target %s, so that is one more tree, of %s", *typed,
                     profile);
        if (!add_spec(arena, profile, *typed, specs, err))
            return false;
    }
    return true;
}

bool ctk_request_specs(ctk_arena *arena, const ctk_request *request, ctk_tree_specs *specs,
                       ctk_error *err)
{
    const char *host;
    ctk_strings targets = ctk_request_items(arena, request->targets, ",");
    *specs = (ctk_tree_specs){0};
    if (!ctk_host_name(arena, request->host, &host, err))
        return false;
    if (request->targets.count && !targets.count)
        return ctk_fail(err, CTK_USAGE, "--target is empty: give aarch64, sbsa or x86_64");
    CTK_EACH (typed, request->profiles)
        if (!add_spec(arena, *typed, ctk_profile_name_of(arena, *typed), specs, err))
            return false;
    CTK_APPEND(arena, *specs, request->boards);
    if (!add_targets(arena, targets.count || specs->count ? targets : CTK_ARGV(arena, "aarch64"),
                     specs, err))
        return false;
    CTK_EACH (spec, *specs) {
        spec->host = host;
        spec->directory = specs->count > 1 ? spec->directory : NULL;
        spec->gpus_asked = ctk_json_get(request->overrides, "gpus") != NULL;
        if (!ctk_profile_override(arena, &spec->profile, request->overrides, err))
            return false;
    }
    return true;
}
