/* Where packages come from, and how they join the plan. */
#include "planner.h"

#include "ctk/base/version.h"

ctk_repositories ctk_plan_repositories(const ctk_planner *p, bool on_demand)
{
    ctk_repositories list = {0};
    CTK_APPEND(p->arena, list, p->os.repositories);
    CTK_EACH (repository, p->profile->repositories)
        if ((!repository->os || ctk_equal(repository->os, p->os.name)) &&
            (on_demand || !repository->on_demand))
            CTK_PUSH(p->arena, list, *repository);
    return list;
}

void ctk_plan_choose_overrides(ctk_planner *p)
{
    /* What the OS has too, such as OpenCV, comes from there once --os has replaced the board's. */
    const bool os_is_replaced = p->profile->repositories.count &&
                                ctk_plan_repositories(p, true).count == p->os.repositories.count;
    if (p->profile->l4t)
        CTK_PUSH(p->arena, p->pins, {ctk_json_strings(p->arena, p->rules, "l4t"), p->profile->l4t});
    CTK_EACH (source, p->profile->components) {
        const ctk_component *known = ctk_component_named(p->catalog->components, source->name);
        if ((source->cuda &&
             ctk_version_part(source->cuda, 0) != ctk_version_part(p->target.cuda, 0)) ||
            (known && known->kind == CTK_FROM_OS && os_is_replaced))
            continue;
        CTK_PUSH(p->arena, p->overrides, *source);
        if (source->version)
            CTK_PUSH(p->arena, p->pins, {source->packages, source->version});
        if (source->version && known)
            CTK_PUSH(p->arena, p->pins, {known->sysroot_packages, source->version});
    }
}

bool ctk_plan_need_os(const ctk_planner *p, const char *what, ctk_error *err)
{
    if (p->os.name)
        return true;
    ctk_fail(err, CTK_USAGE, "%s needs an OS to take packages from, and --os is none", what);
    return ctk_remedy(err, "name the target's OS, such as --os ubuntu-22.04");
}

void ctk_plan_want(const ctk_planner *p, ctk_requirements *needs, ctk_strings names,
                   const char *why, const char *component)
{
    const char *triplet = ctk_replace(p->arena, p->target.triplet, "_", "-");
    CTK_EACH (name, names) {
        const char *text = ctk_replace(p->arena, *name, "{package_triplet}", triplet);
        CTK_PUSH(p->arena, *needs,
                 {ctk_replace(p->arena, text, "{gcc}", p->target.gcc), why, component});
    }
}

ctk_closure ctk_plan_sysroot_closure(const ctk_planner *p)
{
    ctk_skip_policy *skip = CTK_NEW(p->arena, ctk_skip_policy);
    skip->names = ctk_json_strings(p->arena, p->rules, "target_skips");
    skip->provided = p->catalog->cuda_packages;
    skip->unused_sections = ctk_json_strings(p->arena, p->rules, "unused_sections");
    skip->used_in_any_section = ctk_json_strings(p->arena, p->rules, "used_in_any_section");
    ctk_closure closure = {"target", ctk_plan_repositories(p, p->packages.count > 0), .skip = skip};
    ctk_plan_want(p, &closure.wanted, ctk_json_strings(p->arena, p->rules, "sysroot"),
                  "the target's C and C++ library", NULL);
    bool any_named = false;
    CTK_EACH (need, p->os_needs) {
        any_named |= need->component != NULL;
        CTK_PUSH(p->arena, closure.wanted, *need);
    }
    /* A component that the profile takes from packages may be in any of its repositories. */
    if (any_named) {
        closure.repositories.count = p->os.repositories.count;
        CTK_APPEND(p->arena, closure.repositories, p->profile->repositories);
    }
    return closure;
}

bool ctk_plan_resolver(const ctk_planner *p, const ctk_closure *closure, ctk_resolver *resolver,
                       ctk_error *err)
{
    const bool for_host = ctk_equal(closure->role, "host");
    const char *arch = for_host ? p->target.host : p->target.arch;
    const char *architecture = ctk_debian_architecture(arch);
    *resolver = (ctk_resolver){.skip = closure->skip, .pins = p->pins};
    if (!for_host)
        resolver->own = p->own_packages;
    CTK_EACH (repository, closure->repositories) {
        bool serves = repository->architectures.count
                          ? ctk_strings_have(repository->architectures, architecture)
                          : ctk_equal(arch, p->target.arch);
        if (serves && !ctk_apt_read(p->catalog, repository, p->profile->sources, architecture,
                                    &resolver->indexes, err))
            return false;
    }
    if (p->held)
        ctk_plan_hold_packages(p, closure->role, resolver);
    return true;
}

bool ctk_plan_resolve(const ctk_planner *p, const ctk_closure *closure, ctk_resolution *resolution,
                      ctk_error *err)
{
    ctk_resolver resolver;
    return ctk_plan_resolver(p, closure, &resolver, err) &&
           ctk_resolve(p->arena, &resolver, closure->wanted, resolution, err);
}

void ctk_plan_add_archive(ctk_planner *p, const ctk_blob *blob, ctk_archive use)
{
    CTK_EACH (other, p->target.archives)
        if (ctk_equal(other->name, blob->name) && ctk_equal(other->role, use.role) &&
            ctk_equal(other->layout, use.layout) && ctk_equal(other->sha256.hex, blob->sha256.hex))
            return;
    use.name = blob->name;
    use.source = blob->source;
    use.path = blob->path;
    use.sha256 = blob->sha256;
    use.size = blob->size;
    CTK_PUSH(p->arena, p->target.archives, use);
}

bool ctk_plan_add_package(ctk_planner *p, const ctk_resolution *resolution,
                          const ctk_choice *choice, ctk_archive use, ctk_error *err)
{
    ctk_blob blob;
    if (!ctk_package_blob(p->arena, choice->package, &blob, err))
        return false;
    ctk_relations replaced = ctk_package_relations(p->arena, choice->package, "Replaces");
    CTK_EACH (relation, replaced) {
        const ctk_choice *other = ctk_map_get(&resolution->by_name, relation->name);
        if (other && other != choice && ctk_relation_admits(relation, other->version))
            ctk_strings_add_once(p->arena, &use.replaces, relation->name);
    }
    CTK_EACH (own, p->own_packages)
        use.omit_private |= *own == choice->package->index;
    use.version = choice->version;
    use.why = choice->why;
    use.needed_by = choice->needed_by;
    use.component = choice->component ? choice->component : use.component;
    ctk_plan_add_archive(p, &blob, use);
    return true;
}

bool ctk_plan_add_closure(ctk_planner *p, const ctk_closure *closure, const char *layout,
                          const char *component, ctk_error *err)
{
    const ctk_archive use = {.role = closure->role, .layout = layout, .component = component};
    ctk_resolution resolution;
    if (!ctk_plan_resolve(p, closure, &resolution, err))
        return false;
    CTK_EACH (choice, resolution.choices)
        if (!ctk_plan_add_package(p, &resolution, *choice, use, err))
            return false;
    return true;
}
