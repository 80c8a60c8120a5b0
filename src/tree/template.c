#include "ctk/tree/template.h"

typedef struct scope {
    const cJSON *values;
    const struct scope *outer;
} scope;

typedef struct {
    const char *text;
    ctk_buffer output;
    ctk_error *err;
} renderer;

typedef struct {
    const char *start;
    const char *end;
    const char *body;
} tag;

static const cJSON *look_up(const scope *s, const char *name)
{
    if (ctk_equal(name, "."))
        return s->values;
    for (; s; s = s->outer)
        if (cJSON_IsObject(s->values) && cJSON_GetObjectItemCaseSensitive(s->values, name))
            return cJSON_GetObjectItemCaseSensitive(s->values, name);
    return NULL;
}

static bool next_tag(const renderer *r, const char *at, tag *found)
{
    const char *start = strstr(at, "{{");
    /* In ${{{name}}}, the first brace is the file's own. */
    while (start && start[2] == '{')
        start++;
    const char *close = start ? strstr(start, "}}") : NULL;
    if (!close)
        return false;
    *found = (tag){start, close + 2,
                   ctk_copy_n(r->output.arena, start + 2, (size_t)(close - start - 2))};
    while (start > at && start[-1] == ' ')
        start--;
    if (*found->body && strchr("#^/", *found->body) && (start == r->text || start[-1] == '\n') &&
        *found->end == '\n') {
        found->start = start;
        found->end++;
    }
    return true;
}

static bool insert(renderer *r, const char *body, const scope *s)
{
    ctk_arena *arena = r->output.arena;
    const char *style = body + strcspn(body, ":");
    const cJSON *value = look_up(s, ctk_copy_n(arena, body, (size_t)(style - body)));
    if (!cJSON_IsString(value) && !cJSON_IsNull(value))
        return ctk_fail(r->err, CTK_FAILED, "{{%s}} has no text", body);
    const char *text = cJSON_IsString(value) ? cJSON_GetStringValue(value) : "";
    if (ctk_equal(style, ":shell"))
        text = ctk_quote_shell(arena, text);
    else if (ctk_equal(style, ":cmake"))
        text = ctk_quote_cmake(arena, text);
    else if (ctk_equal(style, ":json"))
        text = ctk_quote_json(arena, text);
    else if (*style || (*text && !ctk_is_word(text, "._+~/-")))
        return ctk_fail(r->err, CTK_FAILED, "{{%s}} cannot safely hold '%s'", body, text);
    ctk_buffer_text(&r->output, text);
    return true;
}

static bool render(renderer *r, const char **at, const char *section, const scope *s);

static bool render_section(renderer *r, const char **at, const char *body, const scope *s)
{
    const char *start = *at;
    const cJSON *value = s ? look_up(s, body + 1) : NULL;
    if (s && !value)
        return ctk_fail(r->err, CTK_FAILED, "{{%s}} names no value", body);
    bool set = value && (cJSON_IsArray(value) ? value->child != NULL
                                              : !cJSON_IsFalse(value) && !cJSON_IsNull(value));
    if (!set || body[0] == '^')
        return render(r, at, body + 1, !set && body[0] == '^' ? s : NULL);
    if (!cJSON_IsArray(value))
        return render(r, at, body + 1, cJSON_IsObject(value) ? &(scope){value, s} : s);
    for (const cJSON *item = value->child; item; item = item->next) {
        *at = start;
        if (!render(r, at, body + 1, &(scope){item, s}))
            return false;
    }
    return true;
}

/* Up to the end of SECTION, or of the text for NULL. With no scope, it only finds that end. */
static bool render(renderer *r, const char **at, const char *section, const scope *s)
{
    for (tag next; next_tag(r, *at, &next);) {
        if (s)
            ctk_buffer_add(&r->output, *at, (size_t)(next.start - *at));
        *at = next.end;
        if (next.body[0] == '/')
            return ctk_equal(next.body + 1, section) ||
                   ctk_fail(r->err, CTK_FAILED, "{{%s}} closes nothing", next.body);
        bool opens = next.body[0] == '#' || next.body[0] == '^';
        if (opens ? !render_section(r, at, next.body, s) : s && !insert(r, next.body, s))
            return false;
    }
    ctk_buffer_text(&r->output, *at);
    return !section || ctk_fail(r->err, CTK_FAILED, "{{#%s}} is not closed", section);
}

bool ctk_template_render(ctk_arena *arena, const char *text, const cJSON *values, ctk_bytes *result,
                         ctk_error *err)
{
    renderer r = {text, {.arena = arena}, err};
    if (!render(&r, &text, NULL, &(scope){values, NULL}))
        return false;
    *result = ctk_buffer_bytes(&r.output);
    return true;
}
