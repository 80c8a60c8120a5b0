/* Finding a profile, and merging it over those that it extends. */
#include "ctk/catalog/profile.h"

#include "ctk/base/embedded.h"
#include "ctk/base/fs.h"
#include "ctk/base/names.h"
#include "ctk/catalog/cpus.h"
#include "ctk/catalog/releases.h"

enum {
    MAX_EXTENDS = 16
};

/* The own name of the built-in file in DIRECTORY that TYPED means, or NULL. */
static const char *built_in(ctk_arena *arena, const char *directory, const char *typed)
{
    ctk_strings names = ctk_data_names(arena, directory);
    CTK_EACH (name, names)
        if (ctk_same_name(*name, typed))
            return *name;
    CTK_EACH (name, names) {
        const cJSON *document = ctk_data(arena, ctk_path_join(arena, directory, *name));
        if (ctk_names_have(ctk_json_strings(arena, document, "aliases"), typed))
            return *name;
    }
    return NULL;
}

const cJSON *ctk_target_kind(ctk_arena *arena, const char *typed, ctk_error *err)
{
    ctk_strings known = {0};
    CTK_DATA_EACH (entry, ctk_data(arena, "targets"), "targets") {
        CTK_PUSH(arena, known, ctk_json_string(entry, "name"));
        if (ctk_names_have(known, typed) ||
            ctk_names_have(ctk_json_strings(arena, entry, "aliases"), typed))
            return entry;
    }
    ctk_fail_unknown(err, "target", typed, known);
    if (built_in(arena, "boards", typed))
        ctk_remedy(err, "that is a profile: write --profile %s", built_in(arena, "boards", typed));
    return NULL;
}

bool ctk_os_load(ctk_arena *arena, const char *typed, ctk_os *os, ctk_error *err)
{
    const char *name = built_in(arena, "os", typed);
    const cJSON *data = name ? ctk_data(arena, ctk_path_join(arena, "os", name)) : NULL;
    *os = (ctk_os){
        .name = name,
        .glibc = ctk_json_string(data, "glibc"),
        .python = ctk_json_string(data, "python"),
        .default_gcc = ctk_json_string(data, "default_gcc"),
        .gcc = ctk_json_strings(arena, data, "gcc"),
        .repositories = ctk_repositories_read(arena, data),
    };
    if (name || ctk_same_name(typed, "none"))
        return true;
    ctk_strings known = ctk_data_names(arena, "os");
    CTK_PUSH(arena, known, "none");
    return ctk_fail_unknown(err, "OS", typed, known);
}

static bool looks_like_file(ctk_arena *arena, const char *typed)
{
    return strchr(typed, '/') || ctk_ends_with(ctk_lower(arena, typed), ".json");
}

const char *ctk_profile_name_of(ctk_arena *arena, const char *file)
{
    const char *name = ctk_path_name(file);
    const size_t suffix = ctk_ends_with(ctk_lower(arena, name), ".json") ? strlen(".json") : 0;
    return ctk_copy_n(arena, name, strlen(name) - suffix);
}

static const char *anchored(ctk_arena *arena, const char *directory, const char *location)
{
    return location[0] == '/' || strstr(location, "://") || ctk_starts_with(location, "file:/")
               ? location
               : ctk_path_join(arena, directory, location);
}

static void set_text(cJSON *object, const char *key, const char *text)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    ctk_json_add_string(object, key, text);
}

static void anchor_field(ctk_arena *arena, cJSON *object, const char *key, const char *directory)
{
    const char *location = ctk_json_string(object, key);
    if (location && !ctk_starts_with(location, "apt:"))
        set_text(object, key, ctk_copy(arena, anchored(arena, directory, location)));
}

/* A profile's paths are relative to its own file. */
static void anchor_paths(ctk_arena *arena, cJSON *document, const char *directory)
{
    anchor_field(arena, document, "manifest", directory);
    anchor_field(arena, document, "rootfs", directory);
    anchor_field(arena, document, "setup", directory);
    const cJSON *sources = ctk_json_get(document, "sources");
    const cJSON *archives = ctk_json_get(document, "archives");
    cJSON *item;
    cJSON_ArrayForEach (item, sources) {
        anchor_field(arena, item, "url", directory);
        anchor_field(arena, item, "key_file", directory);
    }
    cJSON_ArrayForEach (item, archives)
        anchor_field(arena, item, "file", directory);
    const cJSON *packages = ctk_json_get(document, "packages");
    cJSON_ArrayForEach (item, packages)
        if (ctk_is_package_file(item->valuestring))
            ctk_must(cJSON_SetValuestring(
                item, ctk_copy(arena, anchored(arena, directory, item->valuestring))));
}

static void replace_member(cJSON *object, const cJSON *member)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, member->string);
    cJSON_AddItemToObject(object, member->string, ctk_must(cJSON_Duplicate(member, true)));
}

static void move_to_suite(cJSON *base, const char *suite)
{
    const cJSON *repositories = ctk_json_get(base, "repositories");
    cJSON *repository;
    cJSON_ArrayForEach (repository, repositories)
        if (suite && ctk_equal(ctk_json_string(repository, "source"), CTK_JETSON_SOURCE))
            set_text(repository, "suite", suite);
}

static void merge(ctk_arena *arena, cJSON *base, const cJSON *own)
{
    ctk_strings added_to = CTK_ARGV(arena, "with", "with_optional", "packages", "repositories",
                                    "archives", "sources", "components", "prefixes", "allow");
    cJSON_DeleteItemFromObjectCaseSensitive(base, "aliases");
    move_to_suite(base, ctk_json_string(own, "l4t_suite"));
    if (ctk_json_get(own, "cuda"))
        cJSON_DeleteItemFromObjectCaseSensitive(base, "manifest");
    if (ctk_json_get(own, "manifest"))
        cJSON_DeleteItemFromObjectCaseSensitive(base, "cuda");
    const cJSON *member;
    cJSON_ArrayForEach (member, own) {
        cJSON *old = cJSON_GetObjectItemCaseSensitive(base, member->string);
        if (!old || old->type != member->type || !ctk_strings_have(added_to, member->string)) {
            replace_member(base, member);
            continue;
        }
        for (const cJSON *item = member->child; item; item = item->next) {
            if (cJSON_IsArray(old))
                cJSON_AddItemToArray(old, ctk_must(cJSON_Duplicate(item, true)));
            else
                replace_member(old, item);
        }
    }
}

bool ctk_prefixes_add(ctk_arena *arena, ctk_strings typed, ctk_strings *prefixes, ctk_error *err)
{
    CTK_EACH (text, typed) {
        const char *prefix = ctk_path_join(arena, "/", ctk_path_normal(arena, *text, NULL));
        const char *problem = NULL;
        if (**text != '/' || strstr(*text, ".."))
            problem = "is not an absolute path without '..'";
        else if (!ctk_is_word(prefix, "/._+-")) /* it goes into scripts and run paths */
            problem = "has a character other than letters, digits and / . _ + -";
        else if (ctk_equal(prefix, "/") || ctk_equal(prefix, "/usr"))
            problem = "is the system's own, which is always searched";
        if (problem) {
            ctk_fail(err, CTK_USAGE, "the prefix '%s' %s", *text, problem);
            return ctk_remedy(err, "name a directory of the board, such as /opt/ros/humble");
        }
        ctk_strings_add_once(arena, prefixes, prefix);
    }
    return true;
}

/* The values that can be judged alone, so that their errors can name a line. */
static bool check_values(ctk_arena *arena, const cJSON *document, const char **key, ctk_error *err)
{
    ctk_os os;
    const char *text;
    if ((text = ctk_json_string(document, *key = "target")) && !ctk_target_kind(arena, text, err))
        return false;
    if ((text = ctk_json_string(document, *key = "platform")) && !ctk_target_kind(arena, text, err))
        return false;
    if ((text = ctk_json_string(document, *key = "os")) && !ctk_os_load(arena, text, &os, err))
        return false;
    if ((text = ctk_json_string(document, *key = "cpu")) && !ctk_cpu_name(arena, text, &text, err))
        return false;
    if (!ctk_prefixes_add(arena, ctk_json_strings(arena, document, *key = "prefixes"),
                          &(ctk_strings){0}, err))
        return false;
    if ((text = ctk_json_string(document, *key = "setup")) && (!*text || strstr(text, "://"))) {
        ctk_fail(err, CTK_USAGE, "\"setup\" must be the path of a script");
        return ctk_remedy(err, "name a file in the project, such as \"scripts/setup.sh\"");
    }
    ctk_strings gpus = ctk_json_strings(arena, document, *key = "gpus");
    ctk_strings names;
    CTK_EACH (gpu, gpus)
        if (!ctk_gpu_names(arena, *gpu, &names, err))
            return false;
    return true;
}

/* TEXT is left as it is if it has data. */
static bool read_text(ctk_arena *arena, const char *typed, bool is_file, const char **name,
                      ctk_bytes *text, ctk_error *err)
{
    if (!is_file) {
        *name = built_in(arena, "boards", typed);
        if (!*name)
            return ctk_fail_unknown(err, "profile", typed, ctk_data_names(arena, "boards"));
        *text = *ctk_embedded(ctk_format(arena, "profiles/boards/%s.json", *name));
        return true;
    }
    *name = ctk_profile_name_of(arena, typed);
    if (text->data || ctk_read_user_text(arena, typed, CTK_MAX_PROFILE_SIZE, text, err))
        return true;
    if (err->status == CTK_USAGE)
        return false;
    err->status = CTK_USAGE;
    return ctk_remedy(err, "name a profile file, or one of `ctk-sysroot list profiles`");
}

static bool load(ctk_arena *arena, const char *typed, bool is_file, ctk_bytes text,
                 const char *parent, unsigned depth, ctk_profile *profile, cJSON **document,
                 ctk_error *err)
{
    const char *name;
    const char *key;
    cJSON *own;
    if (!read_text(arena, typed, is_file, &name, &text, err) ||
        !ctk_profile_parse(arena, text, typed, &own, err))
        return false;
    if (is_file) {
        CTK_PUSH(arena, profile->files, typed);
        CTK_PUSH(arena, profile->documents, ctk_json_own(arena, cJSON_Duplicate(own, true)));
        profile->text = depth ? profile->text : text;
    }
    if (!check_values(arena, own, &key, err))
        return ctk_context(err, "%s:%u", typed, ctk_json_line_of(text, key));
    if (!ctk_json_get(own, "name"))
        set_text(own, "name", name);
    if (!is_file && ctk_json_get(own, "cpu"))
        cJSON_AddItemToObject(own, "board_cpu", cJSON_DetachItemFromObject(own, "cpu"));
    const char *directory = ctk_absolute_path(arena, ctk_path_parent(arena, typed));
    anchor_paths(arena, own, directory);
    *document = own;
    const ctk_strings parents = ctk_profile_parents(arena, own);
    if (!parents.count)
        return true;
    parent = parent ? parent : parents.items[0];
    key = ctk_equal(parent, ctk_json_string(own, "extends")) ? "extends" : "boards";
    if (depth == MAX_EXTENDS)
        return ctk_fail(err, CTK_USAGE, "profiles extend each other in a circle");
    bool parent_is_file = looks_like_file(arena, parent);
    if (!load(arena, parent_is_file ? anchored(arena, directory, parent) : parent, parent_is_file,
              (ctk_bytes){0}, NULL, depth + 1, profile, document, err))
        return depth ? false : ctk_context(err, "%s:%u", typed, ctk_json_line_of(text, key));
    merge(arena, *document, own);
    return true;
}

static bool read_profile(ctk_arena *arena, const char *typed, const cJSON *data,
                         ctk_profile *profile, ctk_error *err)
{
    ctk_fields_read(arena, ctk_profile_fields, data, profile);
    profile->board_cpu = ctk_json_string(data, "board_cpu");
    profile->data = data;
    if (!profile->kind) {
        ctk_fail(err, CTK_USAGE, "%s:1: the profile names no target", typed);
        return ctk_remedy(err, "add \"extends\": \"jetpack-6.2\" or the like, or \"target\"");
    }
    const cJSON *kind = ctk_target_kind(arena, profile->kind, err);
    const cJSON *platform =
        profile->platform ? ctk_target_kind(arena, profile->platform, err) : kind;
    if (!kind || !platform)
        return false;
    profile->kind = ctk_json_string(kind, "name");
    profile->platform = ctk_json_string(platform, "platform");
    if (platform == kind || ctk_json_matches(kind, "other_platforms", profile->platform))
        return true;
    ctk_fail(err, CTK_USAGE, "%s: the platform %s does not serve the target %s", typed,
             profile->platform, profile->kind);
    return ctk_remedy(err, "extend a profile of that target, or set \"platform\" too");
}

bool ctk_profile_load(ctk_arena *arena, const char *typed, ctk_profile *profile, ctk_error *err)
{
    return ctk_profile_load_text(arena, typed, (ctk_bytes){0}, NULL, profile, err);
}

bool ctk_profile_load_text(ctk_arena *arena, const char *typed, ctk_bytes text, const char *parent,
                           ctk_profile *profile, ctk_error *err)
{
    cJSON *data;
    const bool is_file =
        looks_like_file(arena, typed) || (!built_in(arena, "boards", typed) && ctk_is_file(typed));
    *profile = (ctk_profile){.file = is_file ? typed : NULL};
    if (!load(arena, typed, is_file, text, parent, 0, profile, &data, err))
        return false;
    profile->base_cuda = ctk_json_string(data, "cuda");
    return read_profile(arena, typed, data, profile, err);
}

bool ctk_profile_override(ctk_arena *arena, ctk_profile *profile, const cJSON *overrides,
                          ctk_error *err)
{
    cJSON *data = ctk_json_own(arena, cJSON_Duplicate(profile->data, true));
    merge(arena, data, overrides);
    return read_profile(arena, profile->name, data, profile, err);
}

ctk_profiles ctk_profiles_built_in(ctk_arena *arena)
{
    ctk_profiles profiles = {0};
    ctk_strings names = ctk_data_names(arena, "boards");
    CTK_EACH (name, names) {
        ctk_profile profile;
        ctk_error unused;
        if (!ctk_glob("jetpack-*.*.*", *name) && ctk_profile_load(arena, *name, &profile, &unused))
            CTK_PUSH(arena, profiles, profile);
    }
    return profiles;
}

bool ctk_profile_blame(const ctk_profile *profile, const char *key, const char *item,
                       ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (profile->file &&
        ctk_strings_have(ctk_json_strings(&arena, profile->documents.items[0], key), item))
        ctk_context(err, "%s:%u", profile->file, ctk_json_line_of(profile->text, key));
    return false;
}

bool ctk_is_package_file(const char *typed)
{
    const size_t size = strstr(typed, "://") ? strcspn(typed, "?#") : strlen(typed);
    const size_t suffix = strlen(".deb");
    return size >= suffix && strncasecmp(typed + size - suffix, ".deb", suffix) == 0;
}
