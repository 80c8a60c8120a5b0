/* An image's name, by the rules that docker and podman share. */
#include "ctk/image/image.h"

#include <regex.h>

#define LABEL "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?"
#define REGISTRY LABEL "(\\." LABEL ")*(:[0-9]+)?"
#define PART "[a-z0-9]+((\\.|_|__|-+)[a-z0-9]+)*"
#define QUALIFIED "^" REGISTRY "(/" PART ")+:[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$"

enum {
    MAX_NAME = 255
};

static bool is_qualified_name(const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, QUALIFIED, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

bool ctk_tag_parse(ctk_arena *arena, const char *text, ctk_tag *tag, ctk_error *err)
{
    const char *colon = strrchr(text, ':');
    bool tagged = colon && !strchr(colon, '/');
    const char *name = tagged ? ctk_copy_n(arena, text, (size_t)(colon - text)) : text;
    const char *first = ctk_copy_n(arena, name, strcspn(name, "/"));
    bool has_registry =
        strchr(name, '/') && (strpbrk(first, ".:") || ctk_equal(first, "localhost"));
    const char *registry = has_registry ? first : "docker.io";
    const char *repository = has_registry ? name + strlen(first) + 1 : name;
    tag->tag = tagged ? colon + 1 : "latest";
    bool official = ctk_equal(registry, "docker.io") && !strchr(repository, '/');
    tag->familiar = ctk_format(arena, "%s:%s", name, tag->tag);
    tag->qualified =
        ctk_format(arena, "%s/%s%s:%s", registry, official ? "library/" : "", repository, tag->tag);
    if (is_qualified_name(tag->qualified) && strlen(name) <= MAX_NAME)
        return true;
    ctk_fail(err, CTK_USAGE, "'%s' cannot name an image", text);
    return ctk_remedy(err, "write [REGISTRY/]NAME[:TAG] with NAME in lower case, such as "
                           "team/cross:jetpack-6.2");
}
