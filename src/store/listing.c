/* What a directory of a source holds. */
#include "internal.h"

enum {
    MAX_PAGE_SIZE = 16 << 20
};

static void sort_unique(ctk_strings *names)
{
    ctk_strings_sort(names);
    size_t kept = 0;
    CTK_EACH (name, *names)
        if (!kept || !ctk_equal(names->items[kept - 1], *name))
            names->items[kept++] = *name;
    names->count = kept;
}

ctk_strings ctk_linked_names(ctk_arena *arena, const char *page, const char *directory)
{
    ctk_strings names = {0};
    const char *lower = ctk_lower(arena, page);
    for (const char *at = lower; *at;) {
        if (!ctk_starts_with(at++, "href="))
            continue;
        at += strlen("ref=");
        at += *at == '"' || *at == '\'';
        size_t size = strcspn(at, "\"'>?# \t\r\n");
        const char *link = ctk_url_decode(arena, ctk_copy_n(arena, page + (at - lower), size));
        at += size;
        const char *path = ctk_path_normal(arena, link, NULL);
        const char *parent = ctk_path_parent(arena, path);
        bool inside = *parent ? *directory && ctk_ends_with(parent, directory) : *link != '/';
        if (inside && !ctk_starts_with(link, "..") && ctk_path_is_confined(path))
            CTK_PUSH(arena, names, ctk_path_name(path));
    }
    sort_unique(&names);
    return names;
}

/* A server's own listing, or else the page that `mirror` writes. */
static ctk_strings list_remote(ctk_store *store, const ctk_location *location,
                               const char *directory)
{
    static const char *const pages[] = {"", "index.html"};
    ctk_arena *arena = store->arena;
    ctk_strings names = {0};
    for (size_t i = 0; i < CTK_COUNT(pages) && !names.count; i++) {
        const char *path = ctk_format(arena, "%s%s%s", directory, *directory ? "/" : "", pages[i]);
        ctk_bounded_buffer page = {{.arena = arena}, MAX_PAGE_SIZE, "the listing"};
        ctk_error err;
        ctk_http_request request = {location, path, .decode = true, .sink = ctk_sink_bounded,
                                    .context = &page};
        if (ctk_http_get(store->http, &request, &err))
            names = ctk_linked_names(arena, ctk_buffer_string(&page.buffer), directory);
        else if (request.answer < 200 || request.answer >= 500 || request.answer == 407)
            break;
    }
    return names;
}

/* All the locations together, as any of them may be the one that serves a file. */
static ctk_strings list_locations(ctk_store *store, const char *source, const char *directory)
{
    ctk_arena *arena = store->arena;
    ctk_strings all = {0};
    ctk_locations locations;
    ctk_error ignored;
    ctk_store_locations(arena, store, source, directory, false, &locations, &ignored);
    CTK_EACH (location, locations) {
        ctk_strings names = {0};
        if (!location->remote)
            ctk_list_directory(arena, ctk_location_address(arena, location, directory), &names,
                               &ignored);
        else if (!store->offline && !ctk_http_is_given_up(store->http, locations, location))
            names = list_remote(store, location, directory);
        ctk_strings_append(arena, &all, names);
    }
    sort_unique(&all);
    return all;
}

ctk_strings ctk_store_list(ctk_store *store, const char *source, const char *directory)
{
    ctk_arena *arena = store->arena;
    directory = ctk_path_normal(arena, directory, NULL);
    CTK_EACH (known, store->listings)
        if (ctk_equal(known->source, source) && ctk_equal(known->path, directory))
            return ctk_split(arena, known->content.data, "/");
    ctk_bytes names = ctk_bytes_of(ctk_join(arena, list_locations(store, source, directory), "/"));
    const ctk_bytes kept =
        ctk_store_load(store, CTK_DOCUMENTS, ctk_document_key(store, "listing", source, directory));
    if (!names.size && store->offline && kept.data)
        names = kept;
    CTK_PUSH(arena, store->listings, (ctk_document){ctk_copy(arena, source), directory, names});
    return ctk_split(arena, names.data, "/");
}
