/* The target's OS: its cross gcc for the host, and its C library and packages for the sysroot. */
#include "planner.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/catalog/ros.h"

#include <ctype.h>

static bool plan_gcc(ctk_planner *p, ctk_error *err)
{
    const char *key = ctk_equal(p->target.host, p->target.arch) ? "native_gcc" : "cross_gcc";
    const ctk_skip_policy skip = {.names = ctk_json_strings(p->arena, p->rules, "host_skips")};
    ctk_closure closure = {"host", ctk_plan_repositories(p, false), .skip = &skip};
    ctk_plan_want(p, &closure.wanted, ctk_json_strings(p->arena, p->rules, key),
                  "the C and C++ compiler", NULL);
    if (!ctk_plan_add_closure(p, &closure, "gcc", NULL, err))
        return false;
    CTK_EACH (archive, p->target.archives)
        if (ctk_equal(archive->layout, "gcc") &&
            ctk_equal(archive->name, ctk_json_string(p->rules, "host_libc")))
            archive->layout = "gcc-libc";
    return true;
}

bool ctk_plan_check_architectures(const ctk_planner *p, ctk_error *err)
{
    const char *own = ctk_debian_architecture(p->target.arch);
    ctk_strings accepted = CTK_ARGV(p->arena, own, p->target.arch, "any", "all", "native", "");
    CTK_EACH (typed, p->profile->packages) {
        /* A colon after the equals sign ends a version's epoch. */
        const char *colon = strchr(ctk_copy_n(p->arena, *typed, strcspn(*typed, "=")), ':');
        if (colon && !strchr(*typed, '/') && !ctk_is_package_file(*typed) &&
            !ctk_strings_have(accepted, ctk_lower(p->arena, colon + 1))) {
            ctk_fail(err, CTK_USAGE,
                     "the package '%s' is for the architecture %s, but the target is %s", *typed,
                     colon + 1, own);
            ctk_remedy(err, "remove '%s', or choose a --target of that architecture", colon);
            return ctk_profile_blame(p->profile, "packages", *typed, err);
        }
    }
    return true;
}

static bool add_asked_packages(ctk_planner *p, ctk_requirements *needs, ctk_error *err)
{
    ctk_strings_sort(&p->packages);
    CTK_EACH (typed, p->packages) {
        const char *name = ctk_lower(p->arena, ctk_copy_n(p->arena, *typed, strcspn(*typed, "=:")));
        const char *version = strchr(*typed, '=');
        if (!ctk_is_word(name, "._+-") || !isalnum((unsigned char)name[0]) ||
            (version && !ctk_is_word(version + 1, ".+~:-"))) {
            ctk_fail(err, CTK_USAGE, "'%s' cannot be a package", *typed);
            return ctk_remedy(err, "write NAME, NAME=VERSION or FILE.deb");
        }
        ctk_strings_add_once(p->arena, &p->target.packages, name);
        CTK_PUSH(
            p->arena, *needs,
            (ctk_requirement){version ? ctk_format(p->arena, "%s (= %s)", name, version + 1) : name,
                              "asked for", NULL});
    }
    return true;
}

/* A package brings the component that it belongs to, whose packages may bring others. */
static bool resolve_sysroot(ctk_planner *p, ctk_resolution *resolution, ctk_error *err)
{
    ctk_strings tried = {0};
    for (size_t before = SIZE_MAX; before != tried.count;) {
        before = tried.count;
        p->sysroot = ctk_plan_sysroot_closure(p);
        if (!add_asked_packages(p, &p->sysroot.wanted, err) ||
            !ctk_plan_resolve(p, &p->sysroot, resolution, err))
            return false;
        ctk_requirements implied = ctk_plan_components_implied(p, resolution);
        CTK_EACH (entry, implied) {
            if (ctk_strings_have(tried, entry->component))
                continue;
            CTK_PUSH(p->arena, tried, entry->component);
            ctk_note("%s (%s) brings the component %s", entry->text, entry->why, entry->component);
            if (!ctk_plan_implied_component(p, entry->component,
                                            ctk_format(p->arena, "goes with %s", entry->text), err))
                return false;
        }
    }
    return true;
}

static bool suggest_ros(const ctk_planner *p, ctk_error *err)
{
    ctk_ros ros;
    ctk_error none;
    if (!ctk_starts_with(err->unknown_package, "ros-") ||
        !ctk_ros_load(p->arena, &p->os, &ros, &none) || !ros.distribution ||
        ctk_strings_have(p->target.components, CTK_ROS_COMPONENT))
        return false;
    return ctk_remedy(err, "add --with ros2, which brings the repository of the ros-%s-* packages",
                      ros.distribution);
}

static void mention_provided(const ctk_planner *p, ctk_requirements provided)
{
    ctk_strings lacking = {0};
    CTK_EACH (need, provided) {
        const ctk_component *component =
            ctk_component_of_package(p->catalog->components, need->text);
        if (component && !need->component &&
            !ctk_strings_have(p->target.components, component->name))
            ctk_strings_add_once(p->arena, &lacking, component->name);
    }
    if (lacking.count)
        ctk_warn("the packages depend on parts of CUDA that were not asked for; if the link fails, "
                 "add --with %s",
                 ctk_join(p->arena, lacking, ","));
}

static void mention_compromises(const ctk_planner *p, const ctk_resolution *whole)
{
    mention_provided(p, whole->provided);
    ctk_plan_warn_of_other_releases(p, whole);
    CTK_EACH (choice, whole->choices)
        if (p->target.l4t && ctk_equal((*choice)->component, "l4t") &&
            !ctk_version_is_of((*choice)->version, p->target.l4t)) {
            ctk_note("%s has L4T %s, and the nearest %s in the repository is %s", p->profile->name,
                     p->target.l4t, (*choice)->package->name, (*choice)->version);
            return;
        }
}

/* Adds what the package's FIELD names and the plan lacks. A missing file is likely there. */
static void add_absent(const ctk_planner *p, const ctk_resolution *resolution,
                       const ctk_package *package, const char *field, ctk_strings *names)
{
    ctk_strings clauses =
        ctk_split(p->arena, ctk_stanza_field(p->arena, package->stanza, field), ",");
    CTK_EACH (clause, clauses) {
        ctk_relations alternatives = ctk_relations_parse(p->arena, *clause, "|");
        bool met = !alternatives.count;
        CTK_EACH (relation, alternatives)
            met |= ctk_map_get(&resolution->by_name, relation->name) ||
                   ctk_map_get(&resolution->offered, relation->name);
        const char *name = met ? "" : alternatives.items->name;
        if (ctk_is_word(name, "._+-") && !ctk_ends_with(name, "-doc") &&
            !ctk_glob("pkg*conf*", name) && !ctk_strings_match(p->catalog->cuda_packages, name))
            ctk_strings_add_once(p->arena, names, name);
    }
}

static bool plan_sysroot(ctk_planner *p, ctk_error *err)
{
    ctk_resolution base;
    ctk_resolution whole;
    p->sysroot = ctk_plan_sysroot_closure(p);
    if (p->target.rootfs && !p->os_needs.count && !p->packages.count)
        return true;
    if (!resolve_sysroot(p, &whole, err))
        return suggest_ros(p, err);
    ctk_closure base_system = p->sysroot;
    base_system.wanted.count = ctk_json_strings(p->arena, p->rules, "sysroot").count;
    if (!ctk_plan_resolve(p, &base_system, &base, err))
        return false;
    CTK_EACH (choice, whole.choices) {
        const ctk_package *package = (*choice)->package;
        ctk_archive use = {.role = "target",
                           .layout = "sysroot",
                           .extra = !ctk_map_get(&base.by_name, package->name)};
        if (use.extra) {
            add_absent(p, &whole, package, "Depends", &use.omitted);
            add_absent(p, &whole, package, "Recommends", &use.related);
            add_absent(p, &whole, package, "Suggests", &use.related);
        } else if (p->target.rootfs && !ctk_strings_have(p->target.packages, package->name)) {
            continue; /* a board's own root replaces the base system */
        }
        if (!ctk_plan_add_package(p, &whole, *choice, use, err))
            return false;
    }
    mention_compromises(p, &whole);
    return true;
}

bool ctk_plan_system(ctk_planner *p, ctk_error *err)
{
    if (p->os.name)
        return plan_gcc(p, err) && plan_sysroot(p, err);
    CTK_EACH (need, p->os_needs)
        ctk_note("with --os none, your own sysroot must have %s (%s)", need->text, need->why);
    return !p->packages.count || ctk_plan_need_os(p, "--package", err);
}
