#include "ctk/base/version.h"

#include <ctype.h>
#include <stdlib.h>

static const char decimal[] = "0123456789";

/* A tilde sorts before the end of the text, and letters before other characters. */
static int weight(const char *at)
{
    const unsigned char c = (unsigned char)*at;
    if (!c || isdigit(c))
        return 0;
    return c == '~' ? -1 : isalpha(c) ? c : c + 256;
}

static int compare_parts(const char *a, const char *b)
{
    while (*a || *b) {
        for (; weight(a) || weight(b); a++, b++)
            if (weight(a) != weight(b))
                return weight(a) - weight(b);
        a += strspn(a, "0");
        b += strspn(b, "0");
        const size_t x = strspn(a, decimal), y = strspn(b, decimal);
        if (x != y)
            return x < y ? -1 : 1;
        const int order = memcmp(a, b, x);
        if (order)
            return order;
        a += x;
        b += y;
    }
    return 0;
}

/* Into the epoch, the upstream version and the revision. */
static void split(ctk_arena *arena, const char *version, const char *parts[3])
{
    const char *colon = strchr(version, ':');
    const char *upstream = colon ? colon + 1 : version;
    const char *hyphen = strrchr(upstream, '-');
    parts[0] = colon ? ctk_copy_n(arena, version, (size_t)(colon - version)) : "";
    parts[1] = hyphen ? ctk_copy_n(arena, upstream, (size_t)(hyphen - upstream)) : upstream;
    parts[2] = hyphen ? hyphen + 1 : "";
}

int ctk_version_compare(const char *a, const char *b)
{
    CTK_SCOPED_ARENA(arena);
    const char *x[3], *y[3];
    split(&arena, a, x);
    split(&arena, b, y);
    int order = 0;
    for (size_t i = 0; i < 3 && !order; i++)
        order = compare_parts(x[i], y[i]);
    return order;
}

bool ctk_version_is_dotted(const char *text)
{
    size_t digits = strspn(text, decimal);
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
