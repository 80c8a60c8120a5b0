#include "ctk/base/version.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    const char *at;
    const char *end;
} span;

static bool at_digit(span s)
{
    return s.at < s.end && isdigit((unsigned char)*s.at);
}

/* A tilde sorts before the end of the text, and letters before other characters. */
static int weight(span s)
{
    if (s.at == s.end || at_digit(s))
        return 0;
    unsigned char c = (unsigned char)*s.at;
    return c == '~' ? -1 : isalpha(c) ? c : c + 256;
}

static span take_number(span *s)
{
    while (s->at < s->end && *s->at == '0')
        s->at++;
    span number = {s->at, s->at};
    while (at_digit(*s))
        number.end = ++s->at;
    return number;
}

static int compare_spans(span a, span b)
{
    while (a.at < a.end || b.at < b.end) {
        for (; weight(a) || weight(b); a.at++, b.at++)
            if (weight(a) != weight(b))
                return weight(a) - weight(b);
        span x = take_number(&a);
        span y = take_number(&b);
        if (x.end - x.at != y.end - y.at)
            return x.end - x.at < y.end - y.at ? -1 : 1;
        int order = memcmp(x.at, y.at, (size_t)(x.end - x.at));
        if (order)
            return order;
    }
    return 0;
}

static void split(const char *version, span parts[3])
{
    const char *end = version + strlen(version);
    const char *colon = strchr(version, ':');
    const char *upstream = colon ? colon + 1 : version;
    const char *hyphen = strrchr(upstream, '-');
    parts[0] = (span){version, colon ? colon : version};
    parts[1] = (span){upstream, hyphen ? hyphen : end};
    parts[2] = (span){hyphen ? hyphen + 1 : end, end};
}

int ctk_version_compare(const char *a, const char *b)
{
    span x[3];
    span y[3];
    split(a, x);
    split(b, y);
    int order = 0;
    for (size_t i = 0; i < 3 && !order; i++)
        order = compare_spans(x[i], y[i]);
    return order;
}

bool ctk_version_is_dotted(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits < 10 &&
           (!text[digits] || (text[digits] == '.' && ctk_version_is_dotted(text + digits + 1)));
}

unsigned ctk_version_part(const char *version, unsigned index)
{
    for (; index; index--) {
        version = strchr(version, '.');
        if (!version)
            return 0;
        version++;
    }
    return (unsigned)strtoul(version, NULL, 10);
}

char *ctk_version_series(ctk_arena *arena, const char *version)
{
    return ctk_format(arena, "%u.%u", ctk_version_part(version, 0), ctk_version_part(version, 1));
}

bool ctk_version_is_of(const char *version, const char *release)
{
    return ctk_starts_with(version, release) && !isdigit((unsigned char)version[strlen(release)]);
}

bool ctk_version_within(const char *version, const char *from, const char *before)
{
    return (!from || ctk_version_compare(version, from) >= 0) &&
           (!before || ctk_version_compare(version, before) < 0);
}

static int by_version(const void *a, const void *b)
{
    return ctk_version_compare(*(const char *const *)a, *(const char *const *)b);
}

void ctk_versions_sort(ctk_strings *versions)
{
    CTK_SORT(*versions, by_version);
}
