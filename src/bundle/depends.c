/* A package's Depends: the packages that hold what the bundle leaves to the board. */
#include "bundler.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"

/* Without the distribution's revision, so that a board need not have every update. */
static const char *least_version(const ctk_bundler *self, const ctk_archive *archive)
{
    const char *version = archive->version, *revision = strrchr(version, '-');
    /* A newer patch release of these would bring another kernel with it. */
    if (!ctk_ends_with(archive->path, ".deb") ||
        ctk_json_matches(self->data, "versioned_by_series", archive->name))
        return ctk_version_series(self->arena, version);
    return revision ? ctk_copy_n(self->arena, version, (size_t)(revision - version)) : version;
}

static void depend_on(ctk_bundler *self, const char *package, const char *relation,
                      const char *version)
{
    ctk_strings_add_once(self->arena, &self->bundle->depends,
                         ctk_format(self->arena, "%s (%s %s)", package, relation, version));
}

static bool depend_on_owner(ctk_bundler *self, const char *path)
{
    const ctk_archive *archive = ctk_bundle_archive_of(self, ctk_audit_real(self->audit, path));
    const char *package = ctk_bundle_package_of(self, archive);
    if (package)
        depend_on(self, package, ">=", least_version(self, archive));
    return package;
}

/* Of a host's plugins, those that the tree was asked for are what the program was tested with. */
static void depend_on_plugins(ctk_bundler *self, const ctk_need *need)
{
    const ctk_audit *audit = self->audit;
    const ctk_plugin_host *host = ctk_bundle_plugin_host(self, need->name, need->provider->real);
    CTK_EACH (plugin, host->plugins) {
        const char *owner = ctk_bundle_record_of(self, *plugin)->owner;
        if (owner && !ctk_ends_with(owner, "-dev") &&
            (ctk_strings_have(audit->target->packages, owner) ||
             ctk_bundle_is_in_layer(self, ctk_audit_real(audit, *plugin))))
            depend_on_owner(self, *plugin);
    }
}

/* Only a sysroot that has the board's driver shows which package that is. */
static void depend_on_driver(ctk_bundler *self, const char *name)
{
    CTK_EACH (directory, self->audit->system_directories)
        if (depend_on_owner(self, ctk_path_join(self->arena, *directory, name)))
            return;
}

/* For a tree whose glibc came from no package. */
static void depend_on_glibc(ctk_bundler *self)
{
    const char *newest = "2.17";
    CTK_EACH (outside, self->outside)
        CTK_EACH (wanted, outside->user->binary->versions_needed) {
            const char *number = wanted->version + strlen("GLIBC_");
            if (ctk_glob("GLIBC_[0-9]*", wanted->version) && ctk_version_is_dotted(number) &&
                ctk_version_compare(number, newest) > 0)
                newest = number;
        }
    depend_on(self, "libc6", ">=", newest);
}

static void depend_on_python(ctk_bundler *self, const char *name)
{
    const char *usual = self->python.usual;
    const char *version = ctk_after(strchr(name, '.') ? name : usual, "python");
    if (!version || (usual && !ctk_equal(version, ctk_after(usual, "python")))) {
        ctk_strings_add_once(self->arena, &self->bundle->depends, name);
        return;
    }
    depend_on(self, "python3", ">=", version);
    if (strchr(name, '.'))
        depend_on(self, "python3", "<<",
                  ctk_format(self->arena, "3.%u", ctk_version_part(version, 1) + 1));
}

void ctk_bundle_find_depends(ctk_bundler *self)
{
    ctk_map done = {0};
    ctk_strings unknown = {0};
    CTK_EACH (outside, self->outside) {
        const ctk_need *need = &outside->need;
        if (!ctk_map_add(self->arena, &done, need->name))
            continue;
        if (need->outcome == CTK_NEED_DRIVER)
            depend_on_driver(self, need->name);
        else if (need->provider && depend_on_owner(self, need->provider->real))
            depend_on_plugins(self, need);
        else if (ctk_equal(need->name, "libc.so.6"))
            depend_on_glibc(self);
        else if (!ctk_json_matches(self->data, "glibc_libraries", need->name))
            CTK_PUSH(self->arena, unknown, need->name);
    }
    CTK_EACH (name, self->python.needed)
        depend_on_python(self, *name);
    ctk_strings_add_each_once(self->arena, &self->bundle->depends, self->python.packages);
    ctk_strings_sort(&self->bundle->depends);
    if (unknown.count)
        ctk_warn("the tree does not say which packages hold %s, so Depends does not name them",
                 ctk_join(self->arena, unknown, ", "));
}
