/* The keys of a profile, and of the built-in files that share its parts. */
#include "ctk/base/path.h"
#include "ctk/catalog/profile.h"

static const ctk_field driver_fields[] = {
    {"cuda", CTK_FIELD_DOTTED, CTK_REQUIRED, CTK_MEMBER(ctk_driver, cuda)},
    {"compat", CTK_FIELD_WORD, CTK_OPTIONAL, CTK_MEMBER(ctk_driver, compat)},
    {"compat_before", CTK_FIELD_DOTTED, CTK_OPTIONAL, CTK_MEMBER(ctk_driver, compat_before)},
    {"compat_gpus", CTK_FIELD_WORDS, CTK_OPTIONAL, CTK_MEMBER(ctk_driver, compat_gpus)},
    {0},
};

static const ctk_field source_fields[] = {
    {"url", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, url)},
    {"keys", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, keys)},
    {"key_file", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, key_file)},
    {"key_path", CTK_FIELD_PATH, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, key_path)},
    {"trusted", CTK_FIELD_FLAG, CTK_OPTIONAL, CTK_MEMBER(ctk_source_config, trusted)},
    {0},
};

const ctk_field ctk_repository_fields[] = {
    {"source", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_repository, source)},
    {"path", CTK_FIELD_PATH, CTK_OPTIONAL, CTK_MEMBER(ctk_repository, path), .fallback = ""},
    {"suite", CTK_FIELD_SUITE, CTK_REQUIRED, CTK_MEMBER(ctk_repository, suite)},
    {"components", CTK_FIELD_WORDS, CTK_WRITTEN, CTK_MEMBER(ctk_repository, components)},
    {"architectures", CTK_FIELD_WORDS, CTK_WRITTEN, CTK_MEMBER(ctk_repository, architectures)},
    {"on_demand", CTK_FIELD_FLAG, CTK_OPTIONAL, CTK_MEMBER(ctk_repository, on_demand)},
    {"os", CTK_FIELD_WORD, CTK_OPTIONAL, CTK_MEMBER(ctk_repository, os)},
    {0},
};

static const ctk_field component_fields[] = {
    {"release", CTK_FIELD_DOTTED, CTK_OPTIONAL, CTK_MEMBER(ctk_component_source, release)},
    {"packages", CTK_FIELD_WORDS, CTK_OPTIONAL, CTK_MEMBER(ctk_component_source, packages)},
    {"optional_packages", CTK_FIELD_WORDS, CTK_OPTIONAL,
     CTK_MEMBER(ctk_component_source, optional_packages)},
    {"version", CTK_FIELD_DOTTED, CTK_OPTIONAL, CTK_MEMBER(ctk_component_source, version)},
    {"download", CTK_FIELD_WORD, CTK_OPTIONAL, CTK_MEMBER(ctk_component_source, download)},
    {"needs", CTK_FIELD_WORDS, CTK_OPTIONAL, CTK_MEMBER(ctk_component_source, needs)},
    {"cuda", CTK_FIELD_DOTTED, CTK_OPTIONAL, CTK_MEMBER(ctk_component_source, cuda)},
    {0},
};

static const ctk_field archive_fields[] = {
    {"name", CTK_FIELD_WORD, CTK_REQUIRED, CTK_MEMBER(ctk_local_archive, name)},
    {"file", CTK_FIELD_TEXT, CTK_REQUIRED, CTK_MEMBER(ctk_local_archive, file)},
    {"layout", CTK_FIELD_WORD, CTK_OPTIONAL, CTK_MEMBER(ctk_local_archive, layout)},
    {"sha256", CTK_FIELD_DIGEST, CTK_OPTIONAL, CTK_MEMBER(ctk_local_archive, sha256)},
    {"size", CTK_FIELD_NUMBER, CTK_OPTIONAL, CTK_MEMBER(ctk_local_archive, size)},
    {"version", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_local_archive, version)},
    {"license", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_local_archive, license)},
    {0},
};

const ctk_field ctk_profile_fields[] = {
    {"format", CTK_FIELD_NUMBER, .use = CTK_OPTIONAL},
    {"extends", CTK_FIELD_TEXT, .use = CTK_OPTIONAL},
    {"boards", CTK_FIELD_TEXTS, .use = CTK_OPTIONAL},
    {"name", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, name)},
    {"description", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, description)},
    {"aliases", CTK_FIELD_TEXTS, .use = CTK_OPTIONAL},
    {"target", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, kind)},
    {"platform", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, platform)},
    {"cuda", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, cuda)},
    {"manifest", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, manifest)},
    {"os", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, os)},
    {"gcc", CTK_FIELD_DOTTED, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, gcc)},
    {"rootfs", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, rootfs)},
    {"cpu", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, cpu)},
    {"prefixes", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, prefixes)},
    {"gpus", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, gpus)},
    {"with", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, with)},
    {"with_optional", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, with_optional)},
    {"packages", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, packages)},
    {"static", CTK_FIELD_FLAG, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, keep_static)},
    {"l4t", CTK_FIELD_DOTTED, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, l4t)},
    {"l4t_releases", CTK_FIELD_TEXTS, .use = CTK_OPTIONAL},
    {"l4t_suite", CTK_FIELD_WORD, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, l4t_suite)},
    {"unsure", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, unsure)},
    {"driver", CTK_FIELD_OBJECT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, driver),
     .fields = driver_fields},
    {"sources", CTK_FIELD_NAMED, CTK_OPTIONAL, CTK_ITEMS(ctk_profile, sources, source_fields)},
    {"repositories", CTK_FIELD_OBJECTS, CTK_OPTIONAL,
     CTK_ITEMS(ctk_profile, repositories, ctk_repository_fields)},
    {"components", CTK_FIELD_NAMED, CTK_OPTIONAL,
     CTK_ITEMS(ctk_profile, components, component_fields)},
    {"archives", CTK_FIELD_OBJECTS, CTK_OPTIONAL, CTK_ITEMS(ctk_profile, archives, archive_fields)},
    {"setup", CTK_FIELD_TEXT, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, setup)},
    {"allow", CTK_FIELD_TEXTS, CTK_OPTIONAL, CTK_MEMBER(ctk_profile, allow)},
    {0},
};

bool ctk_profile_parse(ctk_arena *arena, ctk_bytes text, const char *name, cJSON **document,
                       ctk_error *err)
{
    static const ctk_schema schema = {"profile", CTK_PROFILE_FORMAT, ctk_profile_fields};
    return ctk_schema_read(arena, &schema, text, name, document, err);
}

cJSON *ctk_profile_tree_keys(ctk_arena *arena, const cJSON *document)
{
    cJSON *copy = ctk_json_own(arena, cJSON_Duplicate(document, true));
    cJSON_DeleteItemFromObjectCaseSensitive(copy, "setup");
    cJSON_DeleteItemFromObjectCaseSensitive(copy, "allow");
    return copy;
}

ctk_strings ctk_profile_parents(ctk_arena *arena, const cJSON *document)
{
    ctk_strings parents = {0};
    if (ctk_json_string(document, "extends"))
        CTK_PUSH(arena, parents, ctk_json_string(document, "extends"));
    ctk_strings_add_each_once(arena, &parents, ctk_json_strings(arena, document, "boards"));
    return parents;
}

ctk_source_configs ctk_built_in_sources(ctk_arena *arena)
{
    ctk_source_configs list = {0};
    for (const cJSON *entry = ctk_data(arena, "sources")->child; entry; entry = entry->next) {
        ctk_source_config source = {.name = entry->string,
                                    .key_source = ctk_json_string(entry, "key_source")};
        ctk_fields_read(arena, source_fields, entry, &source);
        CTK_PUSH(arena, list, source);
    }
    return list;
}

ctk_repositories ctk_repositories_read(ctk_arena *arena, const cJSON *document)
{
    ctk_repositories list = {0};
    CTK_DATA_EACH (entry, document, "repositories") {
        CTK_PUSH(arena, list, {0});
        ctk_fields_read(arena, ctk_repository_fields, entry, &list.items[list.count - 1]);
    }
    return list;
}

const cJSON *ctk_package_set(ctk_arena *arena, const char *cuda)
{
    return cuda ? ctk_data(arena, ctk_path_join(arena, "cuda", cuda)) : NULL;
}

const ctk_source_config *ctk_source_config_named(ctk_source_configs list, const char *name)
{
    CTK_EACH (entry, list)
        if (ctk_equal(entry->name, name))
            return entry;
    return NULL;
}

const ctk_component_source *ctk_component_source_named(ctk_component_sources list, const char *name)
{
    CTK_EACH (entry, list)
        if (ctk_equal(entry->name, name))
            return entry;
    return NULL;
}
