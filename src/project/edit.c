/* Changing one list in the text of a project file, so that a diff shows only that change. */
#include "ctk/base/names.h"
#include "ctk/project/project.h"

static const char blanks[] = " \t\r\n";

/* Where a member of the top-level object is. START is just after the brace or comma before it. */
typedef struct {
    const char *start;
    const char *key;
    const char *value;
    const char *end;
} member;

static const char *skip_value(ctk_arena *arena, const char *at, const cJSON **value)
{
    const char *end = NULL;
    *value = ctk_json_own(arena, cJSON_ParseWithOpts(at, &end, false));
    return end;
}

/* Gives the last member if there is none of that name. A valid profile has at least one. */
static bool find_member(ctk_arena *arena, const char *text, const char *name, member *found)
{
    for (const char *at = strchr(text, '{');; at = found->end + strspn(found->end, blanks)) {
        const cJSON *key;
        const cJSON *value;
        if (*at == '}')
            return false;
        found->start = at + 1;
        found->key = found->start + strspn(found->start, blanks);
        at = skip_value(arena, found->key, &key);
        at += strcspn(at, ":") + 1;
        found->value = at + strspn(at, blanks);
        found->end = skip_value(arena, found->value, &value);
        if (ctk_same_name(key->valuestring, name))
            return true;
    }
}

/* OLD is the list that it replaces: one that has an item on each line stays that way. */
static const char *list_text(ctk_arena *arena, ctk_strings items, const char *old)
{
    ctk_strings quoted = {0};
    CTK_EACH (item, items)
        CTK_PUSH(arena, quoted, ctk_quote_json(arena, *item));
    const char *before = *old == '[' ? ctk_copy_n(arena, old + 1, strspn(old + 1, blanks)) : "";
    const char *last = strrchr(old, '"');
    if (!strchr(before, '\n') || !last)
        return ctk_format(arena, "[%s]", ctk_join(arena, quoted, ", "));
    return ctk_format(arena, "[%s%s%s", before,
                      ctk_join(arena, quoted, ctk_format(arena, ",%s", before)), last + 1);
}

static ctk_bytes splice(ctk_arena *arena, const char *text, const char *from, const char *to,
                        const char *inserted)
{
    return ctk_bytes_of(ctk_format(arena, "%.*s%s%s", (int)(from - text), text, inserted, to));
}

ctk_bytes ctk_project_set_list(ctk_arena *arena, ctk_bytes text, const char *key, ctk_strings items)
{
    member m = {0};
    if (!find_member(arena, text.data, key, &m)) {
        if (!items.count)
            return text;
        const char *indent = m.key > m.start ? ctk_copy_n(arena, m.start, m.key - m.start) : " ";
        return splice(arena, text.data, m.end, m.end,
                      ctk_format(arena, ",%s\"%s\": %s", indent, key, list_text(arena, items, "")));
    }
    if (items.count)
        return splice(arena, text.data, m.value, m.end,
                      list_text(arena, items, ctk_copy_n(arena, m.value, m.end - m.value)));
    if (m.start[-1] == ',')
        return splice(arena, text.data, m.start - 1, m.end, "");
    const char *next = m.end + strspn(m.end, blanks);
    return splice(arena, text.data, m.start, next + (*next == ','), "");
}
