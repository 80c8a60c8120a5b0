#include "ctk/catalog/packages.h"

#include "ctk/base/path.h"
#include "ctk/base/version.h"

#include <ctype.h>

static const char blanks[] = " \t\r\n";

static const char *line_end(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    return newline ? newline + 1 : end;
}

/* The value of the field that begins at LINE, if it is called NAME; else no data. */
static ctk_bytes value_at(const char *line, const char *end, const char *name)
{
    size_t size = strlen(name);
    if ((size_t)(end - line) <= size || line[size] != ':' || strncasecmp(line, name, size) != 0)
        return (ctk_bytes){NULL, 0};
    const char *start = line + size + 1;
    const char *stop = line_end(start, end);
    while (stop < end && (*stop == ' ' || *stop == '\t'))
        stop = line_end(stop, end);
    while (start < stop && isspace((unsigned char)*start))
        start++;
    while (stop > start && isspace((unsigned char)stop[-1]))
        stop--;
    return (ctk_bytes){start, (size_t)(stop - start)};
}

const char *ctk_stanza_field(ctk_arena *arena, ctk_bytes stanza, const char *name)
{
    const char *end = stanza.data + stanza.size;
    for (const char *line = stanza.data; line < end; line = line_end(line, end)) {
        ctk_bytes value = value_at(line, end, name);
        if (value.data)
            return ctk_copy_n(arena, value.data, value.size);
    }
    return "";
}

static void add_package(ctk_arena *arena, ctk_package_index *index, ctk_bytes stanza,
                        ctk_bytes name, ctk_bytes provides)
{
    ctk_package *package = CTK_NEW(arena, ctk_package);
    package->name = ctk_copy_n(arena, name.data, name.size);
    package->version = ctk_stanza_field(arena, stanza, "Version");
    package->stanza = stanza;
    package->index = index;
    package->next = ctk_map_get(&index->by_name, package->name);
    if (!package->next)
        CTK_PUSH(arena, index->names, package->name);
    ctk_map_put(arena, &index->by_name, package->name, package);
    if (provides.data)
        CTK_PUSH(arena, index->providers, (ctk_provider){package, provides});
}

void ctk_package_index_read(ctk_arena *arena, ctk_bytes text, ctk_package_index *index)
{
    const char *end = text.data + text.size;
    for (const char *line = text.data; line < end; line = line_end(line, end)) {
        const char *start = line;
        ctk_bytes name = {0};
        ctk_bytes provides = {0};
        for (; line < end && *line != '\n' && *line != '\r'; line = line_end(line, end)) {
            if (*line != 'P' && *line != 'p')
                continue;
            name = name.data ? name : value_at(line, end, "Package");
            provides = provides.data ? provides : value_at(line, end, "Provides");
        }
        if (name.size)
            add_package(arena, index, (ctk_bytes){start, (size_t)(line - start)}, name, provides);
    }
}

ctk_package_index *ctk_package_index_new(ctk_arena *arena, ctk_bytes text, const char *source,
                                         const char *directory, const char *address)
{
    ctk_package_index *index = CTK_NEW(arena, ctk_package_index);
    *index = (ctk_package_index){.source = source, .directory = directory, .address = address};
    ctk_package_index_read(arena, text, index);
    return index;
}

ctk_packages ctk_packages_named(ctk_arena *arena, ctk_package_indexes indexes, const char *name)
{
    ctk_packages found = {0};
    CTK_EACH (index, indexes)
        for (const ctk_package *each = ctk_map_get(&(*index)->by_name, name); each;
             each = each->next)
            CTK_PUSH(arena, found, each);
    return found;
}

bool ctk_package_blob(ctk_arena *arena, const ctk_package *package, ctk_blob *blob, ctk_error *err)
{
    const char *file = ctk_stanza_field(arena, package->stanza, "Filename");
    const char *fault = NULL;
    *blob = (ctk_blob){.name = package->name, .source = package->index->source};
    if (!ctk_is_word(package->name, "._+-") || !isalnum((unsigned char)package->name[0]))
        fault = "a name that no package may have";
    else if (!ctk_path_is_confined(file))
        fault = "no Filename, or one that leaves the repository";
    else if (!ctk_digest_parse(ctk_stanza_field(arena, package->stanza, "SHA256"), &blob->sha256))
        fault = "no SHA256";
    else if (!ctk_parse_u64(ctk_stanza_field(arena, package->stanza, "Size"), &blob->size))
        fault = "no Size";
    if (fault) {
        ctk_fail(err, CTK_FAILED, "in %s, %s has %s", package->index->address, package->name,
                 fault);
        return ctk_remedy(err, "have the repository's index made again, or use another source");
    }
    blob->path =
        ctk_path_normal(arena, ctk_path_join(arena, package->index->directory, file), NULL);
    return true;
}

static ctk_relation parse_relation(ctk_arena *arena, const char *text)
{
    text += strspn(text, blanks);
    ctk_relation relation = {.name = ctk_copy_n(arena, text, strcspn(text, " \t\r\n(:[<="))};
    const char *rest = strchr(text, '(');
    if (!rest)
        return relation;
    rest += 1 + strspn(rest + 1, blanks);
    relation.comparison = ctk_copy_n(arena, rest, strspn(rest, "<=>"));
    rest += strlen(relation.comparison);
    rest += strspn(rest, blanks);
    relation.version = ctk_copy_n(arena, rest, strcspn(rest, " \t\r\n)"));
    return relation;
}

ctk_relations ctk_relations_parse(ctk_arena *arena, const char *text, const char *separators)
{
    ctk_relations relations = {0};
    ctk_strings pieces = ctk_split(arena, text, separators);
    CTK_EACH (piece, pieces) {
        ctk_relation relation = parse_relation(arena, *piece);
        if (*relation.name)
            CTK_PUSH(arena, relations, relation);
    }
    return relations;
}

ctk_relations ctk_package_relations(ctk_arena *arena, const ctk_package *package, const char *field)
{
    return ctk_relations_parse(arena, ctk_stanza_field(arena, package->stanza, field), ",");
}

ctk_strings ctk_package_depends(ctk_arena *arena, const ctk_package *package)
{
    const char *first = ctk_stanza_field(arena, package->stanza, "Pre-Depends");
    const char *others = ctk_stanza_field(arena, package->stanza, "Depends");
    return ctk_split(arena, ctk_format(arena, "%s,%s", first, others), ",");
}

bool ctk_relation_admits(const ctk_relation *relation, const char *version)
{
    if (!relation->version || !version)
        return !relation->version;
    int order = ctk_version_compare(version, relation->version);
    const char *comparison = relation->comparison;
    /* The obsolete "<" and ">" mean "<=" and ">=". */
    if (order == 0)
        return !ctk_equal(comparison, "<<") && !ctk_equal(comparison, ">>");
    return comparison[0] == (order < 0 ? '<' : '>');
}
