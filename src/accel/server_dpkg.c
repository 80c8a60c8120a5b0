/* Programs that dpkg installed. Its checksums say whether a file is still the package's own. */
#include "query.h"

#define DATABASE "/var/lib/dpkg"

enum {
    PATH_COLUMN = 34 /* in a line of md5sums */
};

typedef CTK_VECTOR(ctk_table_program) programs;

static bool has_md5(const char *file, const char *line)
{
    CTK_SCOPED_ARENA(arena);
    return ctk_starts_with(line, ctk_md5_hex(&arena, ctk_optional_bytes(&arena, file)));
}

/* Those of a package's files that have a rule and are unchanged. */
static programs programs_in(const ctk_query *query, const ctk_host_build *build,
                            const char *md5sums)
{
    ctk_arena *arena = query->arena;
    programs found = {0};
    const ctk_strings lines = ctk_split(arena, md5sums, "\n");
    CTK_EACH (line, lines) {
        const char *path = *line + strnlen(*line, PATH_COLUMN);
        const char *file =
            ctk_host_build_rule(arena, build, path) ? ctk_query_file(query, path) : NULL;
        if (file && has_md5(file, *line))
            CTK_PUSH(arena, found,
                     {.arm_file = file, .path = file + strlen(query->root), .build = build});
    }
    return found;
}

/* NULL unless it is unpacked. While dpkg is at work, the latest facts are in its journal. */
static const char *version_of(const ctk_query *query, const char *package)
{
    ctk_arena *arena = query->arena;
    ctk_buffer text = {.arena = arena};
    ctk_buffer_text(&text, ctk_query_text(query, DATABASE "/status"));
    const ctk_strings journal = ctk_query_names(query, DATABASE "/updates");
    CTK_EACH (name, journal)
        if (ctk_glob("[0-9]*", *name))
            ctk_buffer_format(
                &text, "\n%s",
                ctk_query_text(query, ctk_path_join(arena, DATABASE "/updates", *name)));
    ctk_package_index index = {0};
    ctk_package_index_read(arena, ctk_buffer_bytes(&text), &index);
    const ctk_package *latest = ctk_map_get(&index.by_name, package);
    while (latest && !ctk_equal(ctk_stanza_field(arena, latest->stanza, "Architecture"), "arm64"))
        latest = latest->next;
    return latest && !ctk_glob("*-installed", ctk_stanza_field(arena, latest->stanza, "Status"))
               ? ctk_stanza_field(arena, latest->stanza, "Version")
               : NULL;
}

/* All get their entries at once, since nobody asks about a library such as the LTO plugin. */
static bool add_entries(const ctk_query *query, const char *package, programs all, ctk_error *err)
{
    const char *version = version_of(query, package);
    ctk_host_prefix prefix;
    if (!version)
        return true;
    if (!ctk_query_fetch_package(query, package, version, &prefix, err)) {
        CTK_EACH (program, all)
            ctk_table_refuse(query->table, program->arm_file, &(ctk_error){0});
        return false;
    }
    CTK_EACH (program, all) {
        program->prefix = prefix;
        program->version = version;
        if (!ctk_table_add(query->rules->table, query->table, program, NULL, err))
            return false;
    }
    return true;
}

bool ctk_serve_package(const ctk_query *query, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *ending = ctk_format(arena, "/%s\n", ctk_path_name(query->path));
    const ctk_strings names = ctk_query_names(query, DATABASE "/info");
    CTK_EACH (name, names) {
        if (!ctk_ends_with(*name, ".md5sums"))
            continue;
        char *package = ctk_replace(arena, *name, ".md5sums", "");
        *strchrnul(package, ':') = '\0';
        ctk_host_build build;
        if (!ctk_host_build_find(arena, query->rules->table, package, &build) ||
            !ctk_host_build_rule(arena, &build, query->path))
            continue;
        const char *sums = ctk_query_text(query, ctk_path_join(arena, DATABASE "/info", *name));
        const programs all = programs_in(query, &build, strstr(sums, ending) ? sums : "");
        CTK_EACH (program, all)
            if (ctk_equal(program->path, query->path))
                return add_entries(query, package, all, err);
    }
    return true;
}
