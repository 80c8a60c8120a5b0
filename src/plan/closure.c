/* The components that were asked for, and all that they need. */
#include "planner.h"

#include "ctk/base/log.h"
#include "ctk/base/names.h"
#include "ctk/base/version.h"

typedef struct {
    ctk_component component;
    const char *version; /* from NAME=VERSION, or NULL */
    bool optional;
} component_request;
typedef CTK_VECTOR(component_request) component_requests;

static bool is_called(const ctk_planner *p, const char *name, const char *typed)
{
    return ctk_names_have(CTK_ARGV(p->arena, typed, ctk_format(p->arena, "lib%s", typed),
                                   ctk_format(p->arena, "cuda%s", typed)),
                          name);
}

/* Beyond the table, it may be one of the profile's own or any key of the manifest. */
static bool find_component(const ctk_planner *p, const char *typed, ctk_component *component,
                           ctk_error *err)
{
    const ctk_component *listed = ctk_component_named(p->catalog->components, typed);
    if (listed) {
        *component = *listed;
        return true;
    }
    ctk_strings own = ctk_json_keys(p->arena, ctk_json_get(p->profile->data, "components"));
    ctk_strings_append(p->arena, &own, p->target.components);
    CTK_EACH (name, own)
        if (is_called(p, *name, typed)) {
            *component = (ctk_component){.name = *name, .kind = CTK_FROM_PROFILE};
            return true;
        }
    const ctk_strings keys = ctk_json_keys(p->arena, p->manifest.document);
    CTK_EACH (key, keys)
        if (ctk_manifest_lists(&p->manifest, *key) && is_called(p, *key, typed)) {
            ctk_note("%s is not in the component table: its headers and libraries are taken, "
                     "and what it needs is not known",
                     *key);
            *component = (ctk_component){.name = *key, .kind = CTK_FROM_CUDA};
            return true;
        }
    ctk_strings known = ctk_component_names(p->arena, p->catalog->components);
    ctk_strings_add_each_once(p->arena, &known, own);
    return ctk_fail_unknown(err, "component", typed, known);
}

static component_request *request_for(component_requests list, const char *name)
{
    CTK_EACH (entry, list)
        if (ctk_equal(entry->component.name, name))
            return entry;
    return NULL;
}

static bool need_applies(const ctk_planner *p, const cJSON *need, const char *release)
{
    const char *before = ctk_json_string(need, "release_before"); /* of the product that needs it */
    return ctk_data_applies(need, p->target.cuda) &&
           (!ctk_json_flag(need, "if_static") || p->target.keep_static) &&
           (!ctk_json_flag(need, "if_provided") ||
            ctk_component_source_named(p->overrides, ctk_json_string(need, "name"))) &&
           (!before || (release && ctk_version_within(release, NULL, before)));
}

static ctk_strings needs_of(const ctk_planner *p, const ctk_component *component,
                            const char *release)
{
    const ctk_component_source *override =
        ctk_component_source_named(p->overrides, component->name);
    ctk_strings names = {0};
    if (override)
        ctk_strings_add_each_once(p->arena, &names, override->needs);
    CTK_DATA_EACH (need, component->entry, "needs")
        if (need_applies(p, need, release))
            ctk_strings_add_once(p->arena, &names, ctk_json_string(need, "name"));
    return names;
}

static bool add_component(ctk_planner *p, component_requests asked, const ctk_component *component,
                          const char *why, ctk_error *err)
{
    if (ctk_strings_have(p->target.components, component->name))
        return true;
    CTK_PUSH(p->arena, p->target.components, component->name);
    const component_request *own = request_for(asked, component->name);
    const char *release = NULL;
    why = own && !component->base ? "asked for" : why;
    if (!ctk_plan_provide(p, component, own ? own->version : NULL, why, &release, err))
        return false;
    const char *because = ctk_format(p->arena, "needed by %s", component->name);
    ctk_plan_want(p, &p->os_needs, component->os_packages, because, NULL);
    CTK_DATA_EACH (list, component->entry, "optional_packages")
        if (p->target.glibc &&
            ctk_version_within(p->target.glibc, ctk_json_string(list, "glibc_from"),
                               ctk_json_string(list, "glibc_before")) &&
            !ctk_plan_optional_packages(p, ctk_json_strings(p->arena, list, "names"), because, NULL,
                                        err))
            return false;
    ctk_strings needs = needs_of(p, component, release);
    CTK_EACH (name, needs) {
        ctk_component needed;
        if (!find_component(p, *name, &needed, err) ||
            !add_component(p, asked, &needed, because, err))
            return ctk_context(err, "%s needs %s", component->name, *name);
    }
    return true;
}

bool ctk_plan_go_on_without(ctk_planner *p, const ctk_planner *before, const char *name,
                            const ctk_error *err)
{
    if (err->status != CTK_USAGE && err->status != CTK_UNREACHABLE)
        return false;
    ctk_warn("going on without the optional %s: %s", name, err->cause);
    *p = *before;
    p->incomplete |= err->status == CTK_UNREACHABLE;
    return true;
}

static bool add_optional(ctk_planner *p, component_requests asked, const ctk_component *component,
                         ctk_error *err)
{
    const ctk_planner before = *p;
    bool added = add_component(p, asked, component, NULL, err);
    /* Its packages' dependencies are part of it. */
    if (added && p->os.name && p->os_needs.count > before.os_needs.count) {
        const ctk_closure closure = ctk_plan_sysroot_closure(p);
        added = ctk_plan_resolve(p, &closure, &(ctk_resolution){0}, err);
    }
    return added || ctk_plan_go_on_without(p, &before, component->name, err);
}

/* Nobody called it optional, so a source that is down must not change the tree. */
bool ctk_plan_implied_component(ctk_planner *p, const char *name, const char *why, ctk_error *err)
{
    const ctk_planner before = *p;
    ctk_component component;
    return find_component(p, name, &component, err) &&
           (add_component(p, (component_requests){0}, &component, why, err) ||
            (err->status == CTK_USAGE && ctk_plan_go_on_without(p, &before, component.name, err)));
}

/* A tarball that stands for a package has no Depends, so the profile's word on its needs holds. */
static bool add_needs_of_archives(ctk_planner *p, ctk_error *err)
{
    CTK_EACH (archive, p->profile->archives) {
        const ctk_component_source *source =
            ctk_component_source_named(p->overrides, archive->name);
        const char *why = ctk_format(p->arena, "needed by %s", archive->name);
        if (!source || !source->download || !p->os.name)
            continue;
        if (!ctk_plan_optional_packages(p, source->optional_packages, why, source->name, err))
            return false;
        CTK_EACH (name, source->needs)
            if (!ctk_plan_implied_component(p, *name, why, err))
                return false;
    }
    return true;
}

static bool read_requests(const ctk_planner *p, ctk_strings typed, bool optional,
                          component_requests *list, ctk_error *err)
{
    CTK_EACH (text, typed) {
        const char *sign = strchr(*text, '=');
        component_request entry = {.version = sign ? sign + 1 : NULL, .optional = optional};
        if (!find_component(p, ctk_copy_n(p->arena, *text, strcspn(*text, "=")), &entry.component,
                            err))
            return ctk_profile_blame(p->profile, optional ? "with_optional" : "with", *text, err);
        if (sign &&
            (entry.component.kind != CTK_FROM_PRODUCT || !ctk_version_is_dotted(sign + 1))) {
            ctk_fail(err, CTK_USAGE, "cannot take '%s'", *text);
            return ctk_remedy(err, "only a product with releases of its own takes a version, as in "
                                   "cudnn=9.3.0; the rest follows --cuda");
        }
        component_request *earlier = request_for(*list, entry.component.name);
        if (!earlier)
            CTK_PUSH(p->arena, *list, entry);
        else if (entry.version)
            earlier->version = entry.version;
    }
    return true;
}

void ctk_plan_check_names(const ctk_planner *p, ctk_error *err)
{
    component_requests unused = {0};
    if (!p->profile->archives.count && read_requests(p, p->profile->with, false, &unused, err))
        read_requests(p, p->profile->with_optional, true, &unused, err);
}

/* CUDA's own packages become components, so that the sysroot never gets a second CUDA. */
static ctk_strings sort_out_packages(ctk_planner *p)
{
    ctk_strings components = {0};
    CTK_EACH (typed, p->profile->packages) {
        if (ctk_is_package_file(*typed))
            continue;
        const char *name = ctk_lower(p->arena, ctk_copy_n(p->arena, *typed, strcspn(*typed, "=:")));
        const ctk_component *component = ctk_component_of_package(p->catalog->components, name);
        if (component) {
            ctk_note("%s is taken as the component %s, outside the sysroot", name, component->name);
            CTK_PUSH(p->arena, components, component->name);
        } else if (ctk_strings_match(p->catalog->cuda_packages, name)) {
            ctk_warn("%s is left out: the tree has its own CUDA, to which --with adds", name);
        } else {
            CTK_PUSH(p->arena, p->packages, *typed);
        }
    }
    return components;
}

static int required_first(const void *left, const void *right)
{
    const component_request *a = left;
    const component_request *b = right;
    return a->optional != b->optional ? a->optional - b->optional
                                      : strcmp(a->component.name, b->component.name);
}

static bool add_compat(ctk_planner *p, component_requests asked, ctk_error *err)
{
    const char *name = ctk_plan_compat_component(p, p->target.cuda);
    ctk_component component;
    if (!name)
        return true;
    const char *why =
        ctk_format(p->arena, "the board's driver runs only CUDA %s", p->target.driver);
    if (!find_component(p, name, &component, err) || !add_component(p, asked, &component, why, err))
        return ctk_context(err, "%s, so CUDA %s needs cuda_%s", why, p->target.cuda, name);
    ctk_strings served = p->profile->driver.compat_gpus;
    CTK_EACH (gpu, p->target.gpus)
        if (served.count && !ctk_strings_have(served, *gpu)) {
            const char *list = ctk_join(p->arena, served, ",");
            ctk_fail(err, CTK_USAGE, "%s, and cuda_%s runs CUDA %s only on %s, not on %s", why,
                     name, p->target.cuda, list, *gpu);
            return ctk_remedy(err, "add --gpu %s, or use --cuda %s", list, p->target.driver);
        }
    return true;
}

static void mention_suggestions(const ctk_planner *p)
{
    CTK_EACH (component, p->catalog->components) {
        ctk_strings lacking = {0};
        CTK_DATA_EACH (name, component->entry, "suggests")
            if (!ctk_strings_have(p->target.components, name->valuestring))
                CTK_PUSH(p->arena, lacking, name->valuestring);
        if (lacking.count && ctk_strings_have(p->target.components, component->name))
            ctk_note("%s may load more at run time; to have that in a bundle, add --with %s",
                     component->name, ctk_join(p->arena, lacking, ","));
    }
}

bool ctk_plan_components(ctk_planner *p, ctk_error *err)
{
    component_requests asked = {0};
    if (!read_requests(p, p->profile->with, false, &asked, err) ||
        !read_requests(p, sort_out_packages(p), false, &asked, err) ||
        !read_requests(p, p->profile->with_optional, true, &asked, err))
        return false;
    CTK_SORT(asked, required_first);
    CTK_EACH (component, p->catalog->components)
        if (component->base && !add_component(p, asked, component, component->summary, err))
            return false;
    if (!add_compat(p, asked, err))
        return false;
    CTK_EACH (entry, asked)
        if (entry->optional ? !add_optional(p, asked, &entry->component, err)
                            : !add_component(p, asked, &entry->component, NULL, err))
            return false;
    if (!add_needs_of_archives(p, err))
        return false;
    mention_suggestions(p);
    return true;
}
