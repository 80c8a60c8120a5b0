#include "ctk/catalog/catalog.h"

#include "ctk/base/path.h"

bool ctk_catalog_open(ctk_arena *arena, const ctk_store_options *options, ctk_catalog *catalog,
                      ctk_error *err)
{
    *catalog = (ctk_catalog){
        .arena = arena,
        .components = ctk_components_load(arena),
        .releases = ctk_releases_load(arena),
        .built_in_sources = ctk_built_in_sources(arena),
    };
    catalog->cuda_packages = ctk_cuda_packages_load(arena, catalog->components);
    if (!ctk_store_open(arena, options, &catalog->store, err))
        return false;
    CTK_EACH (source, catalog->built_in_sources)
        ctk_store_add_source(catalog->store, source->name, source->url, false);
    return true;
}

static const char *location_of(const ctk_catalog *catalog, const char *name)
{
    CTK_EACH (source, catalog->own_sources)
        if (ctk_equal(source->name, name))
            return source->location;
    return NULL;
}

bool ctk_catalog_add_source(ctk_catalog *catalog, const char *name, const char *location,
                            ctk_error *err)
{
    const char *earlier = location_of(catalog, name);
    if (earlier && !ctk_equal(earlier, location)) {
        ctk_fail(err, CTK_USAGE, "the source '%s' is both %s and %s", name, earlier, location);
        return ctk_remedy(err, "give the two different names in their profiles");
    }
    if (!earlier) {
        CTK_PUSH(catalog->arena, catalog->own_sources, (ctk_source){name, location});
        ctk_store_add_source(catalog->store, name, location, true);
    }
    return true;
}

bool ctk_catalog_add_file(ctk_catalog *catalog, const char *name, const char *typed, ctk_blob *blob,
                          ctk_error *err)
{
    const char *location;
    if (!ctk_store_locate(catalog->store, typed, &location, &blob->path, err))
        return false;
    if (!ctk_path_is_confined(blob->path)) {
        ctk_fail(err, CTK_USAGE, "the %s is given as a location with no usable name: %s", name,
                 location);
        return ctk_remedy(err, "name a file or directory below it");
    }
    blob->source = name;
    for (unsigned number = 2;; number++) {
        const char *taken = location_of(catalog, blob->source);
        if (taken ? ctk_equal(taken, location)
                  : !ctk_source_config_named(catalog->built_in_sources, blob->source))
            return ctk_catalog_add_source(catalog, blob->source, location, err);
        blob->source = ctk_format(catalog->arena, "%s-%u", name, number);
    }
}

static const char *release_file_in(ctk_arena *arena, const char *location)
{
    const size_t size = strstr(location, "://") ? strcspn(location, "?") : strlen(location);
    return ctk_format(arena, "%s%s",
                      ctk_path_join(arena, ctk_copy_n(arena, location, size), "InRelease"),
                      location + size);
}

bool ctk_catalog_add_profile_sources(ctk_catalog *catalog, ctk_source_configs sources,
                                     ctk_error *err)
{
    CTK_EACH (source, sources) {
        const char *location = source->url;
        const char *name;
        if (!location)
            continue;
        /* Locating a file in it is what takes the credentials out. */
        if (!ctk_starts_with(location, "apt:") &&
            !ctk_store_locate(catalog->store, release_file_in(catalog->arena, location), &location,
                              &name, err))
            return false;
        if (!ctk_catalog_add_source(catalog, source->name, location, err))
            return false;
    }
    return true;
}

ctk_strings ctk_catalog_source_names(const ctk_catalog *catalog)
{
    ctk_strings names = {0};
    CTK_EACH (source, catalog->built_in_sources)
        CTK_PUSH(catalog->arena, names, source->name);
    CTK_EACH (source, catalog->own_sources)
        ctk_strings_add_once(catalog->arena, &names, source->name);
    return names;
}
