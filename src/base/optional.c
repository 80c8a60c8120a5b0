#include "ctk/base/fs.h"

enum {
    MAX_TEXT_SIZE = 16 << 20,
    MAX_SIZE = 1 << 30
};

static ctk_bytes read_up_to(ctk_arena *arena, const char *path, size_t limit)
{
    ctk_bytes content;
    ctk_error ignored;
    return path && ctk_is_file(path) && ctk_read_file(arena, path, limit, &content, &ignored)
               ? content
               : ctk_bytes_of("");
}

const char *ctk_optional_text(ctk_arena *arena, const char *path)
{
    return read_up_to(arena, path, MAX_TEXT_SIZE).data;
}

ctk_bytes ctk_optional_bytes(ctk_arena *arena, const char *path)
{
    return read_up_to(arena, path, MAX_SIZE);
}

ctk_strings ctk_optional_names(ctk_arena *arena, const char *path)
{
    ctk_strings names;
    ctk_error ignored;
    return ctk_list_directory(arena, path, &names, &ignored) ? names : (ctk_strings){0};
}
