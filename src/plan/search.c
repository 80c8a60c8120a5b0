/* Looking packages up in the indexes that --package uses. */
#include "planner.h"

#include "ctk/base/log.h"
#include "ctk/base/names.h"
#include "ctk/catalog/ros.h"

static bool read_indexes(ctk_planner *p, ctk_repositories repositories, ctk_resolver *resolver,
                         ctk_error *err)
{
    /* Only its major number matters here, so no manifest is read. */
    const char *cuda = p->profile->cuda ? p->profile->cuda : "0";
    p->target.cuda = ctk_json_string_or(ctk_package_set(p->arena, cuda), "version", cuda);
    ctk_plan_choose_overrides(p);
    const ctk_closure closure = {"target", .repositories = repositories};
    return ctk_plan_need_os(p, "a list of packages", err) &&
           ctk_plan_resolver(p, &closure, resolver, err);
}

bool ctk_plan_indexes(ctk_catalog *catalog, const ctk_tree_spec *spec, ctk_repositories only,
                      ctk_resolver *resolver, ctk_error *err)
{
    ctk_planner p;
    return ctk_plan_begin(catalog, spec, &p, err) &&
           read_indexes(&p, only.count ? only : ctk_plan_repositories(&p, true), resolver, err);
}

static bool read_all_indexes(ctk_planner *p, ctk_resolver *resolver, ctk_error *err)
{
    ctk_repositories repositories = ctk_plan_repositories(p, true);
    ctk_ros ros = {0};
    CTK_EACH (name, p->profile->with) {
        const ctk_component *component = ctk_component_named(p->catalog->components, *name);
        if (component && ctk_equal(component->name, CTK_ROS_COMPONENT) &&
            !ctk_ros_load(p->arena, &p->os, &ros, err))
            return false;
    }
    if (ros.distribution)
        CTK_PUSH(p->arena, repositories, ros.repository);
    return read_indexes(p, repositories, resolver, err);
}

bool ctk_plan_search(ctk_catalog *catalog, const ctk_tree_spec *spec, const char *pattern,
                     ctk_packages *found, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    ctk_planner p;
    ctk_resolver resolver;
    if (!ctk_plan_begin(catalog, spec, &p, err) || !read_all_indexes(&p, &resolver, err))
        return false;
    const char *glob =
        ctk_lower(arena, strpbrk(pattern, "*?[") ? pattern : ctk_format(arena, "*%s*", pattern));
    ctk_strings names = {0};
    CTK_EACH (index, resolver.indexes)
        ctk_strings_append(arena, &names, (*index)->names);
    ctk_strings_sort(&names);
    *found = (ctk_packages){0};
    CTK_EACH (name, names)
        if (ctk_glob(glob, *name) && (name == names.items || !ctk_equal(*name, name[-1])))
            CTK_PUSH(arena, *found, ctk_resolver_candidates(arena, &resolver, *name).items[0]);
    if (found->count)
        return true;
    const ctk_strings near = ctk_near_names(arena, pattern, names);
    ctk_note("no package of %s matches '%s'%s%s%s", spec->profile.name, pattern,
             near.count ? "; did you mean " : "", ctk_join(arena, near, " or "),
             near.count ? "?" : "");
    return true;
}
