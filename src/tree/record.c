#include "ctk/tree/record.h"

#include "ctk/base/embedded.h"
#include "ctk/base/json.h"
#include "ctk/tree/tree.h"

#include <stdlib.h>

enum {
    MAX_RECORD_SIZE = 1000 * 1000 * 1000
};

const char *ctk_tool_identity(ctk_arena *arena)
{
    return ctk_format(arena, "%s+%s", PACKAGE_VERSION, ctk_embedded_checksum);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const ctk_record_entry *)a)->path, ((const ctk_record_entry *)b)->path);
}

static bool read_entry(const cJSON *object, ctk_record_entry *entry)
{
    uint64_t mode = 0;
    *entry = (ctk_record_entry){
        .path = ctk_json_string_or(object, "path", ""),
        .link = ctk_json_string(object, "link"),
        .owner = ctk_json_string(object, "owner"),
    };
    bool is_file = ctk_json_u64(object, "mode", &mode) &&
                   ctk_json_u64(object, "size", &entry->size) &&
                   ctk_digest_parse(ctk_json_string_or(object, "sha256", ""), &entry->sha256);
    entry->mode = (unsigned)(mode & ACCESSPERMS);
    return ctk_path_is_confined(entry->path) && (entry->link || is_file);
}

static bool read_record(ctk_arena *arena, const char *path, ctk_record *record, ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_bytes text;
    cJSON *document;
    uint64_t format = 0;
    if (!ctk_read_file(&scratch, path, MAX_RECORD_SIZE, &text, err) ||
        !ctk_json_parse(arena, text, path, CTK_FAILED, &document, err))
        return false;
    const cJSON *files = ctk_json_get(document, "files");
    if (!ctk_json_u64(document, "format", &format) || format != CTK_RECORD_FORMAT || !files)
        return ctk_fail(err, CTK_FAILED, "%s is corrupt, or from a newer ctk-sysroot", path);
    *record = (ctk_record){.tool = ctk_json_string_or(document, "tool", "")};
    const cJSON *object;
    cJSON_ArrayForEach (object, files) {
        ctk_record_entry entry;
        if (!read_entry(object, &entry))
            return ctk_fail(err, CTK_FAILED, "%s is corrupt at '%s'", path, entry.path);
        CTK_PUSH(arena, record->entries, entry);
    }
    const cJSON *dropped = ctk_json_get(document, "dropped");
    cJSON_ArrayForEach (object, dropped) {
        ctk_record_entry entry;
        if (read_entry(object, &entry) && entry.link)
            CTK_PUSH(arena, record->dropped, entry);
    }
    CTK_SORT(record->entries, by_path);
    return true;
}

bool ctk_record_load(ctk_arena *arena, const char *root, ctk_record *record, ctk_error *err)
{
    return read_record(arena, ctk_path_join(arena, root, CTK_RECORD_FILE), record, err) ||
           ctk_remedy(err, "make the tree again: ctk-sysroot --lock TREE/" CTK_LOCK_FILE
                           " -o TREE --force");
}

static void add_entry(ctk_buffer *text, const ctk_record_entry *entry)
{
    CTK_SCOPED_ARENA(arena);
    const char *content =
        entry->link ? ctk_format(&arena, "\"link\":%s", ctk_quote_json(&arena, entry->link))
                    : ctk_format(&arena, "\"mode\":%u,\"size\":%ju,\"sha256\":\"%s\"", entry->mode,
                                 (uintmax_t)entry->size, entry->sha256.hex);
    ctk_buffer_text(text,
                    ctk_format(&arena, "{\"path\":%s,%s%s%s}", ctk_quote_json(&arena, entry->path),
                               content, entry->owner ? ",\"owner\":" : "",
                               entry->owner ? ctk_quote_json(&arena, entry->owner) : ""));
}

/* One file a line, so that grep and diff work on it. */
const char *ctk_record_text(ctk_arena *arena, const ctk_record *record)
{
    ctk_buffer text = {.arena = arena};
    ctk_buffer_format(&text, "{\"format\": %d, \"tool\": \"%s\", \"files\": [\n", CTK_RECORD_FORMAT,
                      record->tool);
    CTK_EACH (entry, record->entries) {
        ctk_buffer_text(&text, entry == record->entries.items ? "" : ",\n");
        add_entry(&text, entry);
    }
    CTK_EACH (entry, record->dropped) {
        ctk_buffer_text(&text, entry == record->dropped.items ? "\n], \"dropped\": [\n" : ",\n");
        add_entry(&text, entry);
    }
    ctk_buffer_text(&text, "\n]}\n");
    return text.data;
}

const ctk_record_entry *ctk_record_find(const ctk_record *record, const char *path)
{
    const ctk_record_entry key = {.path = path};
    if (!record->entries.count)
        return NULL;
    return bsearch(&key, record->entries.items, record->entries.count, sizeof key, by_path);
}

uint64_t ctk_record_size(const ctk_record *record)
{
    CTK_SCOPED_ARENA(arena);
    ctk_map outside = {0};
    uint64_t size = 0;
    CTK_EACH (entry, record->entries)
        if (!entry->link && !ctk_root_of(entry->path)->is_entered)
            ctk_map_put(&arena, &outside, entry->sha256.hex, entry);
    CTK_EACH (entry, record->entries)
        if (!ctk_root_of(entry->path)->is_entered || !ctk_map_get(&outside, entry->sha256.hex))
            size += entry->size;
    return size;
}
