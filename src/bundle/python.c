/* The Python packages and virtual environments in a bundle, and what they need of the board. */
#include "bundler.h"

#include "ctk/audit/python.h"
#include "ctk/base/embedded.h"
#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/catalog/profile.h"

/* "python3.10" for a venv's lib/python3.10/site-packages, or for NAME.cpython-310-TRIPLET.so. */
static const char *python_after(ctk_arena *arena, const char *path, const char *start)
{
    const char *at = strstr(path, start);
    return at ? ctk_format(arena, "python3.%u", ctk_version_part(at + strlen(start), 0)) : NULL;
}

static bool is_metadata(const char *path)
{
    return ctk_ends_with(path, ".dist-info") || ctk_ends_with(path, ".egg-info");
}

static void find_directories(ctk_bundler *self)
{
    ctk_arena *arena = self->arena;
    ctk_bundle_python *python = &self->python;
    ctk_strings targets = {0}; /* of `pip install --target`, or packages that vendor others */
    ctk_parts_sort(&self->parts);
    CTK_EACH (part, self->parts.list) {
        const char *path = (*part)->path;
        if (ctk_equal(ctk_path_name(path), "pyvenv.cfg"))
            CTK_PUSH(arena, python->venvs, ctk_path_parent(arena, path));
        else if (is_metadata(path))
            ctk_strings_add_once(arena, &targets, ctk_path_parent(arena, path));
        else if (S_ISDIR((*part)->mode) && ctk_bundle_matches(self, "sites", path))
            CTK_PUSH(arena, python->sites, path);
    }
    ctk_strings_sort(&targets);
    CTK_EACH (target, targets)
        if (!ctk_bundle_holder(python->sites, *target))
            CTK_PUSH(arena, python->sites, *target);
}

/* A compiled module's name says which Python it is for. */
static void find_version(ctk_bundler *self, const ctk_part *part)
{
    ctk_bundle_python *python = &self->python;
    const char *name = python_after(self->arena, ctk_path_name(part->path), ".cpython-3");
    if (name)
        ctk_strings_add_once(self->arena, &python->needed, name);
    if (name && (!python->exact || ctk_equal(name, python->usual)))
        python->exact = name;
}

static bool add_template(ctk_bundler *self, const char *venv, const char *name,
                         const char *template, mode_t mode, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const ctk_bytes *text = ctk_embedded(ctk_format(arena, "src/bundle/templates/%s.in", template));
    const ctk_part part = {.path = ctk_path_join(arena, venv, ctk_path_join(arena, "bin", name)),
                           .mode = S_IFREG | mode,
                           .text = ctk_replace(arena, text->data, "@PYTHON@", self->python.exact),
                           .reason = CTK_PART_ADDED};
    return ctk_parts_add(arena, &self->parts, part, err);
}

/* A venv names the Python that made it and its own path. Both are replaced. */
static bool rebuild_venv(ctk_bundler *self, const char *venv, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    ctk_bundle_python *python = &self->python;
    ctk_part *config = ctk_map_get(&self->parts.by_path, ctk_path_join(arena, venv, "pyvenv.cfg"));
    const char *name = NULL;
    CTK_EACH (site, python->sites)
        if (!name && ctk_path_is_inside(*site, venv))
            name = python_after(arena, *site + strlen(venv), "lib/python3.");
    if (!name || (python->usual && !ctk_equal(name, python->usual) &&
                  !ctk_audit_board_has(self->audit, ctk_format(arena, "/usr/bin/%s", name)))) {
        ctk_fail(err, CTK_FAILED,
                 "%s is a virtual environment for %s, which the target does not have",
                 ctk_path_parent(arena, config->source), name ? name : "another Python");
        return ctk_remedy(
            err, "make it with `python3 -m venv` in the shell of a tree made --with python");
    }
    python->exact = name;
    const ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, config->source), "\r\n");
    config->text = "home = /usr/bin\n";
    CTK_EACH (line, lines)
        if (ctk_starts_with(*line, "include-system-site-packages") ||
            ctk_starts_with(*line, "version"))
            config->text = ctk_format(arena, "%s%s\n", config->text, *line);
    const ctk_strings names = CTK_ARGV(arena, "python", "python3", name);
    CTK_EACH (each, names)
        if (!add_template(self, venv, *each, "python", 0755, err))
            return false;
    ctk_strings_add_once(arena, &python->needed, name);
    ctk_strings_add_once(arena, &python->interpreters, name);
    return add_template(self, venv, "activate", "activate", 0644, err);
}

/* pip leaves out of a DESTDIR or a venv what it finds among the OS's modules. */
static const char *os_package_with(const ctk_bundler *self, const char *name)
{
    static const char site[] = "/usr/lib/python3/dist-packages/";
    CTK_EACH (entry, self->record.entries) {
        CTK_SCOPED_ARENA(arena);
        const char *rest = ctk_after(strstr(entry->path, site), site);
        const char *top = rest ? ctk_copy_n(&arena, rest, strcspn(rest, "/")) : "";
        if (entry->owner && is_metadata(top) &&
            ctk_equal(ctk_python_installed_name(&arena, top), name))
            return entry->owner;
    }
    return NULL;
}

static void find_requirements(ctk_bundler *self, const ctk_part *metadata, ctk_strings *known)
{
    ctk_arena *arena = self->arena;
    const ctk_strings required = ctk_audit_fields(arena, metadata->source, "Requires-Dist");
    CTK_EACH (each, required) {
        const char *name = ctk_python_required_name(arena, *each), *marker = strchr(*each, ';');
        if (ctk_strings_have(*known, name) || (marker && strstr(marker, "extra")))
            continue;
        const char *package = os_package_with(self, name);
        if (package) {
            ctk_strings_add_once(arena, &self->python.packages, package);
        } else if (!marker) { /* one with a marker may be for another platform */
            CTK_PUSH(arena, *known, name);
            ctk_warn("%s requires the Python package %s, which is neither in the bundle nor in the "
                     "tree; install it with the others, or on the board",
                     ctk_python_installed_name(arena, ctk_path_parent(arena, metadata->path)),
                     name);
        }
    }
}

/* A program that embeds Python needs the standard library as much as a script does. */
static void find_embedded(ctk_bundler *self, const ctk_part *part)
{
    CTK_EACH (library, part->binary->needed) {
        if (!ctk_glob("libpython3.[0-9]*", *library))
            continue;
        const ctk_symbols *symbols =
            ctk_audit_symbols(self->audit, ctk_audit_inspect(self->audit, part->source));
        CTK_EACH (reference, symbols->references)
            if (ctk_starts_with(reference->name, "Py_Initialize"))
                ctk_strings_add_once(self->arena, &self->python.interpreters,
                                     python_after(self->arena, *library, "libpython3."));
    }
}

static void check_distributions(ctk_bundler *self)
{
    ctk_arena *arena = self->arena;
    ctk_strings known = {0};
    ctk_part_list metadata = {0};
    CTK_EACH (each, self->parts.list) {
        ctk_part *part = *each;
        const char *parent = ctk_path_parent(arena, part->path);
        if (ctk_ends_with(part->path, ".egg-link") ||
            (ctk_ends_with(part->path, ".dist-info/direct_url.json") &&
             strstr(ctk_replace(arena, ctk_optional_text(arena, part->source), " ", ""),
                    "\"editable\":true")))
            ctk_audit_find(self->audit, CTK_FINDING_BUILD_MACHINE_PATH, part->source,
                           "install the package without -e or --symlink-install",
                           "is of an editable install, whose modules stay in the source directory");
        if (is_metadata(part->path))
            CTK_PUSH(arena, known, ctk_python_installed_name(arena, part->path));
        if (ctk_ends_with(part->path, ".dist-info/METADATA") &&
            ctk_strings_have(self->python.sites, ctk_path_parent(arena, parent)))
            CTK_PUSH(arena, metadata, part);
    }
    CTK_EACH (part, metadata)
        find_requirements(self, *part, &known);
}

bool ctk_bundle_prepare_python(ctk_bundler *self, ctk_error *err)
{
    ctk_os os = {0};
    CTK_EACH (part, self->parts.list)
        if ((*part)->binary && ctk_bundle_matches(self, "interpreters", (*part)->path))
            return true; /* it brings its own, as a conda environment does */
    if (self->audit->target->os && ctk_os_load(self->arena, self->audit->target->os, &os, err) &&
        os.python)
        self->python.usual = ctk_format(self->arena, "python%s", os.python);
    find_directories(self);
    CTK_EACH (part, self->parts.list)
        if ((*part)->binary) {
            find_version(self, *part);
            find_embedded(self, *part);
        }
    CTK_EACH (venv, self->python.venvs)
        if (!rebuild_venv(self, *venv, err))
            return false;
    if (self->python.sites.count)
        ctk_strings_add_once(self->arena, &self->python.needed, "python3");
    check_distributions(self);
    return ctk_bundle_adapt_scripts(self, err);
}
