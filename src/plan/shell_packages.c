/* The shell: the target's packages with all their dependencies, and beside them the host's builds
 * of the programs that a build spends its time in. */
#include "planner.h"

#include "ctk/catalog/shell_rules.h"
#include "ctk/plan/host_builds.h"

/* No package declares its dependency on these. */
static ctk_strings essential_packages(ctk_arena *arena, const ctk_resolver *resolver)
{
    static const char mark[] = "\nEssential: yes";
    ctk_strings names = {0};
    CTK_EACH (index, resolver->indexes)
        CTK_EACH (name, (*index)->names) {
            const ctk_package *package = ctk_map_get(&(*index)->by_name, *name);
            if (memmem(package->stanza.data, package->stanza.size, mark, strlen(mark)))
                ctk_strings_add_once(arena, &names, *name);
        }
    return names;
}

static bool plan_target_packages(ctk_planner *p, ctk_error *err)
{
    const ctk_skip_policy skip = {.names = p->catalog->cuda_packages,
                                  .used_in_any_section = CTK_ARGV(p->arena, "*")};
    ctk_resolver system;
    if (!ctk_plan_resolver(p, &(ctk_closure){"target", .repositories = p->os.repositories}, &system,
                           err))
        return false;
    ctk_closure closure = p->sysroot;
    closure.skip = &skip;
    CTK_APPEND(p->arena, closure.wanted, p->shell_needs);
    ctk_plan_want(p, &closure.wanted, ctk_shell_list(p->arena, "packages"), "part of the shell",
                  NULL);
    ctk_plan_want(p, &closure.wanted, essential_packages(p->arena, &system), "essential", NULL);
    CTK_EACH (component, p->catalog->components)
        if (ctk_strings_have(p->target.components, component->name))
            ctk_plan_want(p, &closure.wanted, ctk_json_strings(p->arena, component->entry, "shell"),
                          ctk_format(p->arena, "needed by %s", component->name), NULL);
    return ctk_plan_add_closure(p, &closure, CTK_ROOT_LAYOUT, CTK_SHELL_COMPONENT, err);
}

/* `check` and `bundle` look in the sysroot for what the shell's compilers link. A sysroot that is a
 * board's own files stays as it is. */
static void add_runtimes_to_sysroot(ctk_planner *p)
{
    const ctk_strings runtimes = ctk_shell_list(p->arena, "compiler_runtimes");
    for (size_t i = 0, count = p->target.archives.count; i < count; i++) {
        ctk_archive archive = p->target.archives.items[i];
        if (!ctk_strings_match(runtimes, archive.name) ||
            !ctk_equal(archive.layout, CTK_ROOT_LAYOUT) ||
            ctk_archive_named(p->target.archives, archive.name, "sysroot") ||
            !ctk_archive_named(p->target.archives, "libc6", "sysroot"))
            continue;
        archive.layout = "sysroot";
        CTK_PUSH(p->arena, p->target.archives, archive);
    }
}

/* What the sysroot has from elsewhere than its repositories, such as a profile's archives. */
static bool add_rest_of_sysroot(ctk_planner *p, ctk_error *err)
{
    for (size_t i = 0, count = p->target.archives.count; i < count; i++) {
        ctk_archive archive = p->target.archives.items[i];
        if (!ctk_equal(archive.layout, "sysroot") ||
            ctk_archive_named(p->target.archives, archive.name, CTK_ROOT_LAYOUT))
            continue;
        /* Of what is no package, only the system's directories are taken. */
        archive.layout = ctk_is_package_file(archive.path) ? CTK_ROOT_LAYOUT : "shell-package";
        if (!ctk_plan_add_again(p, archive, err))
            return false;
    }
    return true;
}

static bool plan_host_packages(ctk_planner *p, ctk_error *err)
{
    const cJSON *names = ctk_json_get(ctk_data(p->arena, "shell"), "qemu");
    const char *qemu = ctk_json_string_or(ctk_json_get(names, "by_os"), p->os.name,
                                          ctk_json_string(names, "package"));
    const ctk_host_rules host = ctk_host_rules_load(p->arena);
    ctk_closure closure = {"host", ctk_plan_repositories(p, false), host.runtime, &host.skip};
    ctk_resolver resolver;
    ctk_resolution resolution;
    if (!ctk_plan_resolver(p, &closure, &resolver, err))
        return false;
    CTK_EACH (archive, p->target.archives)
        if (ctk_equal(archive->layout, CTK_ROOT_LAYOUT) && archive->version &&
            !ctk_ends_with(archive->path, "_all.deb"))
            ctk_host_build_want(p->arena, &host, &resolver, archive->name, archive->version,
                                &closure.wanted);
    CTK_PUSH(p->arena, closure.wanted,
             {qemu, "runs the target's programs in the shell", CTK_SHELL_COMPONENT});
    if (!ctk_resolve(p->arena, &resolver, closure.wanted, &resolution, err))
        return false;
    CTK_EACH (choice, resolution.choices) {
        const char *name = (*choice)->package->name;
        const ctk_archive *twin = ctk_archive_named(p->target.archives, name, CTK_ROOT_LAYOUT);
        const ctk_archive use = {.role = "host",
                                 .layout = ctk_equal(name, qemu) ? "shell-host-qemu" : "shell-host",
                                 .component = CTK_SHELL_COMPONENT};
        if (!(twin && ctk_ends_with(twin->path, "_all.deb")) &&
            !ctk_plan_add_package(p, &resolution, *choice, use, err))
            return false;
    }
    return true;
}

static void record_repositories(ctk_planner *p)
{
    p->target.repositories = ctk_plan_repositories(p, true);
    CTK_EACH (repository, p->target.repositories)
        repository->os = NULL;
    const ctk_strings used = ctk_target_source_names(p->arena, &p->target);
    CTK_EACH (source, p->profile->sources)
        if (ctk_strings_have(used, source->name))
            CTK_PUSH(p->arena, p->target.sources, ctk_apt_portable_source(p->arena, *source));
}

static bool plan_root(ctk_planner *p, ctk_error *err)
{
    if (!plan_target_packages(p, err) || !add_rest_of_sysroot(p, err))
        return false;
    add_runtimes_to_sysroot(p);
    record_repositories(p);
    return (ctk_equal(p->target.host, p->target.arch) || plan_host_packages(p, err)) &&
           ctk_plan_rootfs(p, "shell-board", CTK_SHELL_COMPONENT, err);
}

static bool is_of_shell(const ctk_planner *p, const char *name)
{
    const ctk_component *component = ctk_component_named(p->catalog->components, name);
    return component && component->kind == CTK_FROM_SHELL;
}

bool ctk_plan_shell(ctk_planner *p, ctk_error *err)
{
    const ctk_planner before = *p;
    if (!ctk_strings_have(p->target.components, CTK_SHELL_COMPONENT) || plan_root(p, err))
        return true;
    bool optional = true;
    CTK_EACH (name, p->profile->with)
        optional &= !is_of_shell(p, *name);
    if (!optional || !ctk_plan_go_on_without(p, &before, CTK_SHELL_COMPONENT, err))
        return ctk_context(err, "the shell");
    p->target.components = (ctk_strings){0};
    CTK_EACH (name, before.target.components)
        if (!is_of_shell(p, *name))
            CTK_PUSH(p->arena, p->target.components, *name);
    return true;
}
