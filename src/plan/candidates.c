/* The versions that exist of a package, and which of them is best. */
#include "ctk/base/version.h"
#include "ctk/plan/resolve.h"

#include <sys/param.h>

static bool is_after(const char *release, const char *version)
{
    return release && !ctk_version_is_of(version, release) &&
           ctk_version_compare(version, release) > 0;
}

bool ctk_pin_prefers(const char *release, const char *a, const char *b)
{
    int order = ctk_version_compare(a, b);
    return is_after(release, a) || is_after(release, b) ? order < 0 : order > 0;
}

/* A pin chooses among NVIDIA's releases. It does not hold back the user's own newer build. */
static const char *pinned_release(const ctk_resolver *resolver, ctk_packages versions,
                                  const char *name)
{
    const char *release = NULL;
    CTK_EACH (pin, resolver->pins)
        if (!release && ctk_strings_match(pin->packages, name))
            release = pin->release;
    bool from_nvidia = false;
    bool newer_elsewhere = false;
    CTK_EACH (package, versions) {
        if (ctk_equal((*package)->index->source, CTK_JETSON_SOURCE))
            from_nvidia = true;
        else
            newer_elsewhere |= is_after(release, (*package)->version);
    }
    return from_nvidia && newer_elsewhere ? NULL : release;
}

int ctk_resolver_keeps(ctk_arena *arena, const ctk_resolver *resolver, const ctk_package *package)
{
    if (!resolver->held.count)
        return 1;
    if (ctk_equal(ctk_map_get(&resolver->held, package->name), package->version))
        return 2;
    const ctk_relations needs = ctk_package_relations(arena, package, "Depends");
    CTK_EACH (need, needs) {
        const char *held = ctk_map_get(&resolver->held, need->name);
        if (held && !ctk_relation_admits(need, held))
            return 0;
    }
    return 1;
}

static bool is_better(ctk_arena *arena, const ctk_resolver *resolver, const char *release,
                      const ctk_package *a, const ctk_package *b)
{
    /* A pin decides between the versions that are not held. */
    const int least = release ? 1 : 0;
    const int order = MAX(ctk_resolver_keeps(arena, resolver, a), least) -
                      MAX(ctk_resolver_keeps(arena, resolver, b), least);
    return order ? order > 0 : ctk_pin_prefers(release, a->version, b->version);
}

ctk_packages ctk_resolver_candidates(ctk_arena *arena, const ctk_resolver *resolver,
                                     const char *name)
{
    ctk_packages found = ctk_packages_named(arena, resolver->own, name);
    found = found.count ? found : ctk_packages_named(arena, resolver->indexes, name);
    const char *release = pinned_release(resolver, found, name);
    /* Not qsort, since the order of the repositories decides between equals. */
    CTK_EACH (place, found) {
        const ctk_package *package = *place;
        const ctk_package **at = place;
        for (; at > found.items && is_better(arena, resolver, release, package, at[-1]); at--)
            *at = at[-1];
        *at = package;
    }
    return found;
}

ctk_strings ctk_resolver_versions(ctk_arena *arena, const ctk_resolver *resolver, const char *name)
{
    ctk_strings versions = {0};
    const ctk_packages candidates = ctk_resolver_candidates(arena, resolver, name);
    CTK_EACH (package, candidates)
        ctk_strings_add_once(arena, &versions, (*package)->version);
    return versions;
}
