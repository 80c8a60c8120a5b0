/* Choosing the libraries that go in a bundle, and those that are left to the board. */
#include "bundler.h"

#include "ctk/base/interrupt.h"

typedef struct {
    ctk_bundler *bundler;
    ctk_audit *audit;
    const ctk_bundle_request *request;
    ctk_part_list loose; /* not from a prefix; until they are placed, a path is only a name */
    bool leave_os, leave_jetpack;      /* whose libraries stay out of the bundle */
    ctk_strings installed_directories; /* those that hold a needed library */
    ctk_strings given_directories;     /* those of -L, and of the files that were given */
    ctk_map on_board; /* libraries that software on the board loads, whose copies would hide them */
} choice;

static bool is_jetpack_component(const choice *self, const char *name)
{
    const ctk_component *component = ctk_audit_any_component(&self->audit->facts, name);
    return self->leave_jetpack && component &&
           ctk_strings_have(self->audit->target->board_components, component->name);
}

static bool is_packaged(const choice *self, const char *real)
{
    return ctk_bundle_package_of(self->bundler, ctk_bundle_archive_of(self->bundler, real));
}

static bool is_os_library(const choice *self, const char *name, const char *real)
{
    const ctk_archive *archive = ctk_bundle_archive_of(self->bundler, real);
    return ctk_audit_board_path(self->audit, real) && is_packaged(self, real) &&
           !(ctk_audit_any_component(&self->audit->facts, name) &&
             ctk_equal(archive->source, "jetson"));
}

static bool is_users(const choice *self, const char *real)
{
    return !ctk_path_is_inside(real, self->audit->tree->root) &&
           !ctk_bundle_archive_of(self->bundler, real);
}

static bool board_has(const choice *self, const char *name, const char *real)
{
    const ctk_audit *audit = self->audit;
    if (ctk_audit_matches(audit, "base_libraries", name))
        return true;
    if (is_users(self, real))
        return false;
    const ctk_archive *archive = ctk_bundle_archive_of(self->bundler, real);
    /* The graphics libraries must match the board's driver. */
    return ctk_audit_is_driver(audit, name) ||
           ctk_audit_matches(audit, "graphics_libraries", name) ||
           (archive && ctk_equal(archive->layout, "rootfs")) ||
           ctk_map_get(&self->on_board, real) ||
           (self->leave_os && is_os_library(self, name, real)) ||
           (is_jetpack_component(self, name) &&
            (self->request->format != CTK_BUNDLE_DEB || is_packaged(self, real)));
}

static bool is_program(const ctk_part *part)
{
    return part->reason == CTK_PART_GIVEN && part->binary->type == CTK_BINARY_PROGRAM;
}

/* Only the needs of the bundle's own files are kept. */
static void expect_needs(choice *self, const char *source)
{
    ctk_bundler *bundler = self->bundler;
    if (!ctk_map_get(&bundler->needs, source))
        ctk_map_put(bundler->arena, &bundler->needs, source, CTK_NEW(bundler->arena, ctk_needs));
}

static bool add(choice *self, const char *name, const char *real, ctk_part_reason reason,
                const char *why, ctk_error *err)
{
    ctk_arena *arena = self->audit->arena;
    ctk_part *part = CTK_NEW(arena, ctk_part);
    *part = ctk_part_of_file(self->bundler, name, real, reason, why);
    CTK_EACH (other, self->loose) {
        if (!ctk_equal((*other)->path, name) || is_program(*other) != is_program(part))
            continue;
        return ctk_same_content((*other)->source, real) || ctk_fail_clash(*other, part, err);
    }
    ctk_bundle_attribute(self->bundler, name, part);
    CTK_PUSH(arena, self->loose, part);
    expect_needs(self, real);
    return ctk_bundle_limit_mode(self->bundler, part, 0, err);
}

/* The loader asks for a library by its SONAME. */
static const char *loadable_name(const ctk_binary *binary, const char *path)
{
    const char *soname = binary->type == CTK_BINARY_LIBRARY ? binary->soname : NULL;
    return soname && ctk_is_word(soname, "._+-") && *soname != '.' ? soname : ctk_path_name(path);
}

static bool add_given(choice *self, const char *path, ctk_error *err)
{
    ctk_audit *audit = self->audit;
    ctk_binary binary;
    if (!ctk_binary_read(audit->arena, path, 0, &binary, err))
        return ctk_remedy(
            err, "name programs, shared libraries, or a directory that they are installed in");
    if (binary.type == CTK_BINARY_DAMAGED) {
        ctk_fail(err, CTK_FAILED, "%s is corrupt: %s", path, binary.damage);
        return ctk_remedy(err, "build or copy it again");
    }
    if (!ctk_binary_is_linked(&binary)) {
        ctk_fail(err, CTK_USAGE, "%s is not an ELF program or shared library", path);
        return ctk_remedy(err, "put it in a directory with your programs, and name that directory");
    }
    const char *name = loadable_name(&binary, path), *real = ctk_absolute_path(audit->arena, path);
    if (ctk_audit_matches(audit, "base_libraries", name) || ctk_audit_is_driver(audit, name) ||
        ctk_audit_is_stub(audit, real)) {
        ctk_fail(err, CTK_USAGE, "%s is a stub, or part of the target's own driver or OS", path);
        return ctk_remedy(err, "leave it out: it would hide the target's own");
    }
    ctk_strings_add_once(audit->arena, &self->given_directories,
                         ctk_path_parent(audit->arena, real));
    return add(self, name, real, CTK_PART_GIVEN, "given", err);
}

/* Adds the libraries in DIRECTORY whose names match. */
static bool add_matching(choice *self, const char *directory, ctk_strings patterns, const char *why,
                         ctk_error *err)
{
    ctk_audit *audit = self->audit;
    ctk_strings names;
    if (!patterns.count || !ctk_is_directory(directory))
        return true;
    if (!ctk_list_directory(audit->arena, directory, &names, err))
        return false;
    CTK_EACH (name, names) {
        if (!ctk_strings_match(patterns, *name) || ctk_map_get(&self->bundler->libraries, *name))
            continue;
        const char *real =
            ctk_absolute_path(audit->arena, ctk_path_join(audit->arena, directory, *name));
        const ctk_binary *binary = ctk_audit_binary(audit, real);
        if (binary->type == CTK_BINARY_LIBRARY &&
            !add(self, loadable_name(binary, real), real, CTK_PART_LOADED_BY_NAME, why, err))
            return false;
    }
    return true;
}

static bool add_loaded_by_name(choice *self, const ctk_part *part, ctk_error *err)
{
    ctk_audit *audit = self->audit;
    const char *name = ctk_path_name(part->path);
    const ctk_component *component = ctk_audit_component(&audit->facts, name);
    if (!component)
        return true;
    const char *why = ctk_format(audit->arena, "loaded by name by %s", name);
    /* An install step often copies the tree's library without those that it loads. */
    const char *home = part->prefix && part->owner ? audit->cuda_directory
                                                   : ctk_path_parent(audit->arena, part->source);
    if (!add_matching(self, home, component->loads, why, err))
        return false;
    /* Other components that it uses where they are installed, as cuDNN does NVRTC. */
    ctk_strings names = ctk_json_strings(
        audit->arena, ctk_json_get(audit->facts.data, "optional_loads"), component->name);
    CTK_EACH (pattern, names)
        if (!is_jetpack_component(self, *pattern) &&
            !add_matching(self, audit->cuda_directory, (ctk_strings){pattern, 1, 0}, why, err))
            return false;
    return true;
}

/* For a plugin host that is not left to the board. */
static bool add_plugins(choice *self, const ctk_part *part, ctk_error *err)
{
    ctk_arena *arena = self->audit->arena;
    if (part->reason == CTK_PART_PLUGIN)
        return true;
    const ctk_plugin_host *host = ctk_bundle_plugin_host(self->bundler, part->path, part->source);
    CTK_EACH (path, host->plugins) {
        const char *home = ctk_path_parent(arena, ctk_audit_board_path(self->audit, part->source));
        const char *name =
            ctk_after(ctk_after(ctk_audit_board_path(self->audit, *path), home), "/");
        if (name && ctk_bundle_plugin_loads(self->bundler, *path) &&
            !add(self, name, ctk_audit_real(self->audit, *path), CTK_PART_PLUGIN,
                 ctk_format(arena, "plugin of %s", part->path), err))
            return false;
    }
    return true;
}

/* Where a user's library may lie though no run path says so, as after `cmake --install`. */
static ctk_strings likely_directories(const choice *self, const char *file)
{
    ctk_arena *arena = self->audit->arena;
    const char *directory = ctk_path_parent(arena, file),
               *prefix = ctk_path_parent(arena, directory);
    ctk_strings directories = {0};
    ctk_strings_append(arena, &directories, self->installed_directories);
    ctk_strings_append(arena, &directories, self->given_directories);
    CTK_PUSH(arena, directories, directory);
    if (ctk_equal(ctk_path_name(directory), "bin")) {
        CTK_PUSH(arena, directories, ctk_path_join(arena, prefix, "lib"));
        CTK_PUSH(arena, directories, ctk_path_join(arena, prefix, "lib64"));
    }
    return directories;
}

static bool is_given_library(const choice *self, const char *name)
{
    CTK_EACH (part, self->loose)
        if (ctk_equal((*part)->path, name) && (*part)->reason == CTK_PART_GIVEN &&
            !is_program(*part))
            return true;
    return ctk_map_get(&self->bundler->libraries, name);
}

/* A plugin host and the libraries of the board's prefixes stay there, with the OS libraries that
 * they load. */
static void mark_board_software(choice *self, ctk_needs needs)
{
    for (bool grew = true; grew;) {
        grew = false;
        CTK_EACH (need, needs) {
            const char *real = need->outcome == CTK_NEED_FOUND ? need->provider->real : NULL;
            if (!real || ctk_map_get(&self->on_board, real) || is_given_library(self, need->name))
                continue;
            if ((ctk_audit_in_prefix(self->audit, real) && !is_users(self, real)) ||
                (is_os_library(self, need->name, real) &&
                 (ctk_map_get(&self->on_board, need->user->real) ||
                  ctk_bundle_plugin_host(self->bundler, need->name, real)->stays)))
                grew = ctk_map_add(self->audit->arena, &self->on_board, real);
        }
    }
}

static bool add_needs(choice *self, const ctk_part *part, ctk_error *err)
{
    ctk_audit *audit = self->audit;
    /* What another part needs was followed with that part, under the run paths that it inherits. */
    ctk_needs *own = ctk_map_get(&self->bundler->needs, part->source);
    if (own->count)
        return true;
    ctk_prefix prefix = ctk_prefix_of_file(audit, part->source);
    prefix.gathering = true;
    if (!ctk_path_is_inside(part->source, audit->tree->root))
        prefix.first = likely_directories(self, part->source);
    ctk_needs needs = ctk_load(audit, &prefix, part->source, true);
    mark_board_software(self, needs);
    CTK_EACH (need, needs) {
        if (!(own = ctk_map_get(&self->bundler->needs, need->user->real)))
            continue;
        /* They are kept from the first load that reaches the file. */
        if (!own->count || own->items[0].user == need->user)
            CTK_PUSH(audit->arena, *own, *need);
        if (need->outcome == CTK_NEED_FOUND && !strchr(need->name, '/') &&
            !is_given_library(self, need->name) &&
            !board_has(self, need->name, need->provider->real) &&
            !add(self, need->name, need->provider->real, CTK_PART_NEEDED,
                 ctk_format(audit->arena, "needed by %s", ctk_path_name(need->user->path)), err))
            return false;
    }
    return ctk_interrupt_check(err);
}

/* A prefix often has no run paths, and counts on a setup script to set LD_LIBRARY_PATH. */
static void index_prefixes(choice *self)
{
    ctk_arena *arena = self->audit->arena;
    const ctk_parts *parts = &self->bundler->parts;
    CTK_EACH (each, parts->list) {
        ctk_part *part = *each;
        const char *name = ctk_path_name(part->path);
        const ctk_part *file =
            S_ISLNK(part->mode) ? ctk_parts_follow(arena, parts, part->path) : part;
        const ctk_part *other = ctk_map_get(&self->bundler->libraries, name);
        if (file && file->binary && file->binary->type == CTK_BINARY_LIBRARY &&
            (!other || ctk_path_depth(part->path) < ctk_path_depth(other->path)))
            ctk_map_put(arena, &self->bundler->libraries, name, part);
        if (part->binary)
            expect_needs(self, part->source);
    }
    CTK_EACH (part, parts->list)
        for (size_t i = 0; (*part)->binary && i < (*part)->binary->needed.count; i++) {
            const ctk_part *library =
                ctk_map_get(&self->bundler->libraries, (*part)->binary->needed.items[i]);
            if (library)
                ctk_strings_add_once(arena, &self->installed_directories,
                                     ctk_path_parent(arena, library->source));
        }
}

static bool follow_parts(choice *self, ctk_error *err)
{
    const ctk_binary_type order[] = {CTK_BINARY_PROGRAM, CTK_BINARY_LIBRARY};
    for (size_t i = 0; i < CTK_COUNT(order); i++)
        CTK_EACH (part, self->bundler->parts.list)
            if ((*part)->binary && (*part)->binary->type == order[i] &&
                !(add_needs(self, *part, err) && add_loaded_by_name(self, *part, err)))
                return false;
    for (size_t i = 0; i < self->loose.count; i++) {
        const ctk_part *part = self->loose.items[i];
        if (part->binary && !(add_needs(self, part, err) && add_loaded_by_name(self, part, err) &&
                              add_plugins(self, part, err)))
            return false;
    }
    return true;
}

/* Would the run path lead out of the bundle from DIRECTORY? */
static bool leaves_bundle(ctk_arena *arena, const char *directory, const char *run_path)
{
    const ctk_strings entries = ctk_split(arena, run_path ? run_path : "", ":");
    bool leaves = false;
    CTK_EACH (entry, entries)
        if (**entry == '$' && !leaves)
            ctk_path_normal(arena, ctk_path_join(arena, directory, *entry + strcspn(*entry, "/")),
                            &leaves);
    return leaves;
}

/* NVIDIA's files stay as they are, so they must lie deep enough that their run paths stay in the
 * bundle. They must also lie together: a RUNPATH of $ORIGIN hides the program's RPATH. */
static const char *shared_directory_for(ctk_arena *arena, ctk_part_list parts)
{
    const char *directory = "lib";
    CTK_EACH (part, parts)
        while ((*part)->maker == CTK_PART_NVIDIA && (*part)->binary &&
               leaves_bundle(arena, directory, (*part)->binary->run_path))
            directory = ctk_path_join(arena, directory, "cuda");
    return directory;
}

static bool place_loose_parts(choice *self, ctk_error *err)
{
    ctk_bundler *bundler = self->bundler;
    ctk_arena *arena = bundler->arena;
    bundler->shared_directory = shared_directory_for(arena, self->loose);
    CTK_EACH (each, self->loose) {
        ctk_part part = **each;
        /* A later file may have shown that software on the board loads it. */
        if (part.reason == CTK_PART_NEEDED && ctk_map_get(&self->on_board, part.source))
            continue;
        const char *directory = is_program(&part)             ? "bin"
                                : part.maker == CTK_PART_USER ? "lib"
                                                              : bundler->shared_directory;
        part.path = ctk_path_join(arena, directory, part.path);
        if (!ctk_parts_add(arena, &bundler->parts, part, err))
            return false;
        if (!is_program(&part))
            ctk_map_put(arena, &bundler->libraries,
                        part.reason == CTK_PART_PLUGIN ? ctk_path_name(part.path) : (*each)->path,
                        ctk_parts_follow(arena, &bundler->parts, part.path));
    }
    return true;
}

static void list_outside_needs(ctk_bundler *self)
{
    CTK_EACH (part, self->parts.list) {
        if (!(*part)->binary)
            continue;
        const ctk_needs *needs = ctk_map_get(&self->needs, (*part)->source);
        CTK_EACH (need, *needs) {
            if (strchr(need->name, '/') || ctk_map_get(&self->libraries, need->name) ||
                (need->outcome == CTK_NEED_MISSING && self->audit->sysroot))
                continue;
            CTK_PUSH(self->arena, self->outside, {*part, *need});
            ctk_strings_add_once(self->arena, &self->bundle->left_to_board, need->name);
        }
    }
    ctk_strings_sort(&self->bundle->left_to_board);
}

bool ctk_bundle_choose(ctk_bundler *bundler, ctk_error *err)
{
    ctk_audit *audit = bundler->audit;
    const ctk_bundle_request *request = bundler->request;
    const bool package = request->format == CTK_BUNDLE_DEB;
    choice self = {bundler, audit, request, .leave_jetpack = request->use_board || package};
    self.leave_os = request->no_os_libraries || package ||
                    (request->format == CTK_BUNDLE_OCI && !request->base);
    CTK_EACH (directory, request->library_directories) {
        if (!ctk_is_directory(*directory))
            return ctk_fail(err, CTK_USAGE, "%s, given for libraries, is not a directory",
                            *directory);
        CTK_PUSH(audit->arena, self.given_directories, ctk_absolute_path(audit->arena, *directory));
    }
    CTK_EACH (path, request->files)
        if (!(ctk_is_directory(*path) ? ctk_bundle_add_prefix(bundler, *path, err)
                                      : add_given(&self, *path, err)))
            return false;
    index_prefixes(&self);
    if (!add_matching(&self, ctk_tree_path(audit->arena, audit->tree, "compat"),
                      CTK_ARGV(audit->arena, "*.so*"), "the newer driver that this CUDA needs",
                      err) ||
        !follow_parts(&self, err) || !place_loose_parts(&self, err))
        return false;
    list_outside_needs(bundler);
    return true;
}
