/* Where one component comes from: CUDA's manifest or packages, a product's manifest, or the
 * packages that a profile names. */
#include "planner.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/catalog/ros.h"

/* How many of a source's releases are tried where it has none of the table's. */
enum {
    MAX_UNKNOWN_RELEASES = 8
};

static bool fail_absent(const ctk_planner *p, const ctk_component *component, ctk_error *err)
{
    ctk_fail(err, CTK_USAGE, "there is no %s for CUDA %s on %s%s", component->name, p->target.cuda,
             p->target.platform, p->package_set ? " among these packages" : "");
    ctk_strings profiles = {0};
    const ctk_profiles built_in = ctk_profiles_built_in(p->arena);
    CTK_EACH (profile, built_in)
        if (ctk_component_source_named(profile->components, component->name))
            CTK_PUSH(p->arena, profiles, profile->name);
    ctk_buffer remedy = {.arena = p->arena};
    if (component->exists)
        ctk_buffer_format(&remedy, "%s exists %s. ", component->name, component->exists);
    if (profiles.count)
        ctk_buffer_format(&remedy, "These profiles have it, with their own CUDA release: %s. ",
                          ctk_join(p->arena, profiles, ", "));
    return ctk_remedy(err, "%sChoose another --cuda or --profile%s", ctk_buffer_string(&remedy),
                      component->base ? "" : ", or use --with-optional to go on without it");
}

/* PART is one of the component's "redist" archives, or NULL for a key that the table lacks. */
static bool take_part(ctk_planner *p, const ctk_manifest *manifest, const ctk_component *component,
                      const cJSON *part, const char *why, ctk_error *err)
{
    const ctk_strings keys =
        part ? ctk_json_strings(p->arena, part, "keys") : CTK_ARGV(p->arena, component->name);
    const char *key = keys.items[0];
    CTK_EACH (other, keys)
        if (!ctk_manifest_lists(manifest, key) && ctk_manifest_lists(manifest, *other))
            key = *other;
    if (!ctk_manifest_lists(manifest, key) && ctk_json_flag(part, "if_listed"))
        return true;
    ctk_archive use = {.component = component->name, .why = why};
    use.role = ctk_json_string_or(part, "role", component->host ? "host" : "target");
    use.layout = ctk_json_string_or(part, "layout", ctk_format(p->arena, "redist-%s", use.role));
    const char *host = ctk_equal(p->target.host, "x86_64") ? "linux-x86_64" : "linux-sbsa";
    const char *platform = ctk_equal(use.role, "host") ? host : p->target.platform;
    ctk_manifest_entry entry;
    if (!ctk_manifest_find(p->arena, manifest, key, platform, p->target.cuda, &entry, err))
        return false;
    use.version = entry.version;
    use.license = entry.license;
    ctk_plan_add_archive(p, &entry.blob, use);
    return true;
}

/* Sets err->absent where the manifest has no such build. */
static bool take_from(ctk_planner *p, const ctk_manifest *manifest, const ctk_component *component,
                      const char *why, ctk_error *err)
{
    CTK_DATA_EACH (part, component->entry, "redist")
        if (!take_part(p, manifest, component, part, why, err))
            return false;
    return component->entry || take_part(p, manifest, component, NULL, why, err);
}

static ctk_strings product_labels(const ctk_planner *p, const ctk_component *component, bool all)
{
    ctk_strings labels = {0};
    CTK_DATA_EACH (release, component->entry, "releases")
        if (all || ctk_data_applies(release, p->target.cuda))
            CTK_PUSH(p->arena, labels, ctk_json_string(release, "label"));
    ctk_versions_sort(&labels);
    return labels;
}

static ctk_strings unknown_labels(const ctk_planner *p, const ctk_component *component)
{
    const ctk_strings known = product_labels(p, component, true);
    const ctk_strings listed = ctk_redist_labels(p->catalog, component->product);
    ctk_strings unknown = {0};
    for (size_t i = 0; i < listed.count; i++)
        if (i + MAX_UNKNOWN_RELEASES >= listed.count && !ctk_strings_have(known, listed.items[i]))
            CTK_PUSH(p->arena, unknown, listed.items[i]);
    return unknown;
}

/* The newest of the table's releases that has a build, or else of those that only the source knows.
 */
static bool take_newest(ctk_planner *p, const ctk_component *component, const char *why,
                        const char **release, ctk_error *err)
{
    const char *product = component->product;
    const ctk_strings known = product_labels(p, component, false);
    bool any_read = false;
    for (int round = 0; round < 2 && !any_read; round++) {
        const ctk_strings labels = round ? unknown_labels(p, component) : known;
        for (size_t i = labels.count; i-- > 0;) {
            ctk_manifest manifest;
            const bool read = ctk_redist_read(p->catalog, product, labels.items[i], &manifest, err);
            any_read |= read;
            *release = labels.items[i];
            if (read && take_from(p, &manifest, component, why, err))
                return true;
            if (!err->absent)
                return false;
        }
    }
    if (any_read || !known.count)
        return fail_absent(p, component, err);
    ctk_fail(err, CTK_USAGE, "%s has no %s release for CUDA %s (tried %s)",
             ctk_redist_address(p->catalog, product), product, p->target.cuda,
             ctk_join(p->arena, known, ", "));
    return ctk_remedy(
        err, "%s exists %s. Use a --mirror that has it, or --with-optional to go on without it",
        product, component->exists);
}

static bool take_product(ctk_planner *p, const ctk_component *component, const char *version,
                         const char *why, const char **release, ctk_error *err)
{
    ctk_manifest manifest;
    version = ctk_plan_held_release(p, component, version);
    if (!version)
        return take_newest(p, component, why, release, err);
    if (!ctk_redist_newest(p->catalog, component->product, version,
                           product_labels(p, component, true), &manifest, err))
        return err->status == CTK_USAGE && ctk_remedy(err, "%s; ask for one with --with %s=VERSION",
                                                      err->remedy, component->name);
    *release = manifest.label;
    return take_from(p, &manifest, component, why, err) ||
           (err->absent && fail_absent(p, component, err));
}

static bool take_from_set(ctk_planner *p, const ctk_component *component, const char *why,
                          ctk_error *err)
{
    const cJSON *set = p->package_set;
    const cJSON *source = ctk_json_get(ctk_json_get(set, "components"), component->name);
    if (!source)
        return fail_absent(p, component, err);
    ctk_closure closure = {component->host ? "host" : "target",
                           .repositories = ctk_repositories_read(p->arena, set)};
    CTK_EACH (repository, closure.repositories)
        if (p->profile->l4t_suite && ctk_equal(repository->source, CTK_JETSON_SOURCE))
            repository->suite = p->profile->l4t_suite;
    ctk_plan_want(p, &closure.wanted, ctk_json_strings(p->arena, source, "packages"), why,
                  component->name);
    const char *layout = ctk_json_string(set, component->host ? "host_layout" : "target_layout");
    return ctk_plan_add_closure(p, &closure, layout, NULL, err);
}

static bool take_from_cuda(ctk_planner *p, const ctk_component *component, const char *why,
                           ctk_error *err)
{
    if (p->package_set)
        return take_from_set(p, component, why, err);
    if (take_from(p, &p->manifest, component, why, err))
        return true;
    if (err->absent && component->base)
        return ctk_remedy(err, "every tree needs it: use a complete manifest, or another release");
    return err->absent && fail_absent(p, component, err);
}

/* A repository, a prefix and packages that depend on the target's OS. */
static bool take_ros(ctk_planner *p, ctk_error *err)
{
    static const char why[] = "needed by " CTK_ROS_COMPONENT;
    ctk_ros ros;
    if (!ctk_ros_load(p->arena, &p->os, &ros, err))
        return false;
    ctk_plan_want(p, &p->os_needs, ros.sysroot_packages, why, NULL);
    ctk_plan_want(p, &p->shell_needs, ros.shell_packages, why, NULL);
    if (!ros.distribution) {
        ctk_note("ROS has no repository for %s, so ros2 is that system's own colcon and ament, "
                 "without rclcpp",
                 p->os.name);
        return true;
    }
    /* Reading it now lets an optional ros2 fail on its own. */
    ctk_package_indexes indexes = {0};
    if (!ctk_apt_read(p->catalog, &ros.repository, p->profile->sources,
                      ctk_debian_architecture(p->target.arch), &indexes, err))
        return false;
    CTK_PUSH(p->arena, p->os.repositories, ros.repository);
    ctk_warn("ROS's repository removes a package's file when it publishes a newer one, so a "
             "lockfile with ros2 soon stops working; keep its files with `ctk-sysroot mirror`");
    return ctk_prefixes_add(
        p->arena, CTK_ARGV(p->arena, ctk_format(p->arena, "/opt/ros/%s", ros.distribution)),
        &p->target.prefixes, err);
}

static bool jetpack_has(const ctk_planner *p, const ctk_component *component, const char *version)
{
    if (!p->target.l4t || !p->target.driver || component->host || version)
        return false;
    if (component->kind != CTK_FROM_CUDA)
        return ctk_component_source_named(p->overrides, component->name) != NULL;
    return ctk_equal(ctk_version_series(p->arena, p->target.cuda), p->target.driver) &&
           !ctk_starts_with(component->name, "compat");
}

bool ctk_plan_provide(ctk_planner *p, const ctk_component *component, const char *version,
                      const char *why, const char **release, ctk_error *err)
{
    const ctk_component_source *override =
        version ? NULL : ctk_component_source_named(p->overrides, component->name);
    if (jetpack_has(p, component, version))
        CTK_PUSH(p->arena, p->target.board_components, component->name);
    if (override && override->packages.items)
        return ctk_plan_component_packages(p, override, why, release, err);
    switch (component->kind) {
    case CTK_FROM_CUDA:
        return take_from_cuda(p, component, why, err);
    case CTK_FROM_PRODUCT:
        return take_product(p, component, override ? override->release : version, why, release,
                            err);
    case CTK_FROM_SHELL: /* the shell is planned after the sysroot, from the same packages */
        return ctk_plan_need_os(p, component->name, err) &&
               (!ctk_equal(component->name, CTK_ROS_COMPONENT) || take_ros(p, err));
    case CTK_FROM_OS:
        return true; /* the caller adds every component's os_packages to the sysroot */
    case CTK_FROM_PROFILE:
        break;
    }
    return fail_absent(p, component, err);
}
