/* Components that come as packages for the sysroot. One suite may hold several releases of them. */
#include "planner.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"

/* They follow the profile's L4T release, whichever component lists them. */
static bool is_l4t(const ctk_planner *p, const char *package)
{
    return ctk_strings_match(ctk_json_strings(p->arena, p->rules, "l4t"), package);
}

/* The best version that all the NAMES have, or NULL. */
static const char *shared_version(const ctk_planner *p, const ctk_resolver *resolver,
                                  ctk_strings names, const char *release)
{
    const char *best = NULL;
    const ctk_strings versions = ctk_resolver_versions(p->arena, resolver, names.items[0]);
    CTK_EACH (version, versions) {
        bool shared = true;
        CTK_EACH (name, names)
            shared &= ctk_strings_have(ctk_resolver_versions(p->arena, resolver, *name), *version);
        if (shared && ctk_equal(*version, ctk_map_get(&resolver->held, names.items[0])))
            return *version;
        if (shared && (!best || ctk_pin_prefers(release, *version, best)))
            best = *version;
    }
    return best;
}

/* A program built against an older release runs on the board; one built against a newer may not. */
static bool check_release(const ctk_planner *p, const ctk_resolver *resolver,
                          const ctk_component_source *source, ctk_strings names,
                          const char *version, ctk_error *err)
{
    const char *release = source->version;
    if (!release || (version && ctk_version_is_of(version, release)))
        return true;
    if (version && (ctk_version_compare(version, release) < 0 ||
                    ctk_version_is_of(version, ctk_version_series(p->arena, release)))) {
        ctk_warn("%s has %s %s, which the repository lacks, so the tree gets %s", p->profile->name,
                 source->name, release, version);
        return true;
    }
    const char *lacking = names.items[0];
    CTK_EACH (name, names) {
        const char *own = shared_version(p, resolver, CTK_ARGV(p->arena, *name), release);
        lacking = ctk_version_is_of(own, release) ? lacking : *name;
    }
    ctk_fail(err, CTK_USAGE,
             "%s has %s %s, but the repository lacks a complete set of its packages (%s is there "
             "as %s)",
             p->profile->name, source->name, release, lacking,
             ctk_join(p->arena, ctk_resolver_versions(p->arena, resolver, lacking), ", "));
    return ctk_remedy(err, "choose the JetPack release that the board runs (`ctk-sysroot list "
                           "profiles`), or use a --mirror that has this one");
}

static bool fail_no_download(const ctk_planner *p, const ctk_component_source *source,
                             ctk_error *err)
{
    const ctk_component *known = ctk_component_named(p->catalog->components, source->name);
    ctk_fail(err, CTK_USAGE, "NVIDIA's apt repository has no %s for %s", source->name,
             p->profile->name);
    return ctk_remedy(err,
                      "download %s from %s, and add --package ./%s. For a tarball, list {\"name\": "
                      "\"%s\", \"file\": \"FILE\"} under \"archives\" in a profile",
                      source->download,
                      ctk_json_string_or(known ? known->entry : NULL, "download", "its vendor"),
                      source->download, source->name);
}

bool ctk_plan_optional_packages(ctk_planner *p, ctk_strings names, const char *why,
                                const char *component, ctk_error *err)
{
    const ctk_closure closure = {"target", .repositories = ctk_plan_repositories(p, true)};
    ctk_resolver resolver;
    if (names.count && !ctk_plan_resolver(p, &closure, &resolver, err))
        return false;
    CTK_EACH (name, names)
        if (ctk_resolver_candidates(p->arena, &resolver, *name).count)
            CTK_PUSH(p->arena, p->os_needs, {*name, why, component});
    return true;
}

/* They join the sysroot's closure later; looking now lets an optional one fail on its own. */
bool ctk_plan_component_packages(ctk_planner *p, const ctk_component_source *source,
                                 const char *why, const char **release, ctk_error *err)
{
    const ctk_closure closure = {"target", .repositories = p->profile->repositories};
    ctk_resolver resolver;
    if (!ctk_plan_need_os(p, source->name, err) || !ctk_plan_resolver(p, &closure, &resolver, err))
        return false;
    ctk_requirements needs = {0};
    ctk_strings own = {0};
    CTK_EACH (name, source->packages) {
        CTK_PUSH(p->arena, needs, (ctk_requirement){*name, why, source->name});
        const bool is_listed = ctk_resolver_candidates(p->arena, &resolver, *name).count;
        if (!is_listed && source->download)
            return fail_no_download(p, source, err);
        if (is_listed && !is_l4t(p, *name))
            CTK_PUSH(p->arena, own, *name);
    }
    ctk_resolution resolution;
    if (!ctk_resolve(p->arena, &resolver, needs, &resolution, err))
        return false;
    const char *version = own.count ? shared_version(p, &resolver, own, source->version) : NULL;
    if (own.count && !check_release(p, &resolver, source, own, version, err))
        return false;
    *release =
        version || !resolution.choices.count ? version : resolution.choices.items[0]->version;
    CTK_EACH (need, needs) {
        if (version && ctk_strings_have(own, need->text))
            need->text = ctk_format(p->arena, "%s (= %s)", need->text, version);
        CTK_PUSH(p->arena, p->os_needs, *need);
    }
    return ctk_plan_optional_packages(p, source->optional_packages, why, source->name, err);
}

static bool belongs_to(const ctk_planner *p, const ctk_choice *choice,
                       const ctk_component_source *source)
{
    const char *name = choice->package->name;
    /* The OS's own OpenCV is not NVIDIA's. */
    CTK_EACH (repository, p->os.repositories)
        if (ctk_equal(repository->source, choice->package->index->source))
            return false;
    const ctk_component *known = ctk_component_named(p->catalog->components, source->name);
    if (known && known->sysroot_packages.count)
        return ctk_strings_match(known->sysroot_packages, name) ||
               (ctk_strings_have(source->packages, name) && !is_l4t(p, name));
    return ctk_strings_have(source->packages, name) && ctk_strings_have(p->target.packages, name);
}

/* A package of another release that the user chose, by name or by repository; or NULL. One that a
 * metapackage merely depends on gives way to the component's. */
static const ctk_choice *own_choice(const ctk_planner *p, const ctk_resolution *resolution,
                                    const ctk_component_source *source)
{
    CTK_EACH (choice, resolution->choices)
        if (belongs_to(p, *choice, source) && source->version &&
            !ctk_version_is_of((*choice)->version, source->version) && !(*choice)->component &&
            (ctk_strings_have(p->target.packages, (*choice)->package->name) ||
             !ctk_equal((*choice)->package->index->source, CTK_JETSON_SOURCE)))
            return *choice;
    return NULL;
}

void ctk_plan_warn_of_other_releases(const ctk_planner *p, const ctk_resolution *resolution)
{
    CTK_EACH (source, p->overrides) {
        const ctk_choice *choice = own_choice(p, resolution, source);
        if (choice)
            ctk_warn("the tree gets %s %s, but %s has %s %s, so the board needs that package too",
                     choice->package->name, choice->version, p->profile->name, source->name,
                     source->version);
    }
}

/* Where the profile says nothing of a component that the OS has, its package is all of it. */
static void add_components_of_os(const ctk_planner *p, ctk_requirements *implied)
{
    CTK_EACH (component, p->catalog->components)
        CTK_EACH (name, component->os_packages)
            if (ctk_strings_match(component->sysroot_packages, *name) &&
                ctk_strings_have(p->target.packages, *name) &&
                !ctk_strings_have(p->target.components, component->name) &&
                !ctk_component_source_named(p->overrides, component->name))
                CTK_PUSH(p->arena, *implied, {*name, "asked for", component->name});
}

ctk_requirements ctk_plan_components_implied(const ctk_planner *p, const ctk_resolution *resolution)
{
    ctk_requirements implied = {0};
    CTK_EACH (source, p->overrides) {
        if (!source->packages.items || ctk_strings_have(p->target.components, source->name) ||
            own_choice(p, resolution, source))
            continue;
        CTK_EACH (choice, resolution->choices)
            if (belongs_to(p, *choice, source))
                CTK_PUSH(p->arena, implied,
                         (ctk_requirement){(*choice)->package->name, (*choice)->why, source->name});
    }
    CTK_EACH (need, resolution->provided) {
        if (!need->component)
            continue;
        const ctk_component *user = ctk_component_named(p->catalog->components, need->component);
        const ctk_component *used = ctk_component_of_package(p->catalog->components, need->text);
        if (user && ctk_json_flag(user->entry, "follows_cuda_depends") && used &&
            !ctk_strings_have(p->target.components, used->name))
            CTK_PUSH(p->arena, implied, (ctk_requirement){need->text, need->why, used->name});
    }
    add_components_of_os(p, &implied);
    return implied;
}
