#include "ctk/base/json.h"

const char *ctk_quote_shell(ctk_arena *arena, const char *text)
{
    if (ctk_is_word(text, "_./:+,-"))
        return text;
    return ctk_format(arena, "'%s'", ctk_replace(arena, text, "'", "'\\''"));
}

const char *ctk_quote_cmake(ctk_arena *arena, const char *text)
{
    text = ctk_replace(arena, ctk_replace(arena, text, "\\", "\\\\"), "\"", "\\\"");
    text = ctk_replace(arena, ctk_replace(arena, text, "$", "\\$"), "@", "\\@");
    return ctk_format(arena, "\"%s\"", text);
}

const char *ctk_quote_json(ctk_arena *arena, const char *text)
{
    const cJSON string = {.type = cJSON_String, .valuestring = ctk_copy(arena, text)};
    char *quoted = ctk_must(cJSON_PrintUnformatted(&string));
    ctk_arena_defer(arena, cJSON_free, quoted);
    return quoted;
}
