/* In an image there is no board. What the bundle leaves out comes from the base, or else from the
 * tree, at the path that it has on the board. Only the driver is left to the container runtime. */
#include "bundler.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/version.h"
#include "ctk/image/base_image.h"

enum {
    MAX_BASE_LIBRARY_SIZE = 32 << 20,
    MAX_SEARCHED_SIZE = 256 << 20
};

typedef struct {
    ctk_bundler *bundler;
    ctk_arena *arena;
    ctk_audit *audit;
    ctk_parts *parts;
    const cJSON *data;
    ctk_base_image base;
    const char *base_root;           /* where it is unpacked, or NULL */
    ctk_strings default_directories; /* those that the loader searches without being told */
    ctk_strings base_directories;    /* those in which the base's loader finds a library */
    ctk_strings library_path;        /* those that it must be told of */
    ctk_strings prefixes;            /* the board's prefixes that the image has taken in */
    size_t followed;                 /* the parts whose needs have been supplied */
} builder;

static ctk_strings directories_of(const builder *self, const char *key)
{
    const ctk_target *target = self->audit->target;
    ctk_strings directories = ctk_json_strings(self->arena, self->data, key);
    CTK_EACH (directory, directories) {
        *directory = ctk_replace(self->arena, *directory, "{triplet}", target->triplet);
        *directory = ctk_replace(self->arena, *directory, "{target}", target->target_dir);
    }
    return directories;
}

static ctk_strings base_variable(const builder *self, const char *name)
{
    return ctk_split(self->arena, ctk_base_image_variable(&self->base, name), ":");
}

/* The file of the unpacked base that PATH leads to, or NULL. */
static const char *in_base(const builder *self, const char *path)
{
    const char *real = ctk_follow_in(self->arena, self->base_root, path);
    return real && access(real, F_OK) == 0 ? real : NULL;
}

static bool image_has(const builder *self, const char *path)
{
    return ctk_map_get(&self->parts->by_path, path + (*path == '/')) || in_base(self, path);
}

/* NULL if the base lacks the library. PATH is the tree's copy, or NULL. */
static const ctk_binary *base_library(const builder *self, const char *name, const char *path)
{
    ctk_strings candidates =
        CTK_ARGV(self->arena, path ? ctk_audit_board_path(self->audit, path) : NULL);
    CTK_EACH (directory, self->base_directories)
        CTK_PUSH(self->arena, candidates, ctk_path_join(self->arena, *directory, name));
    CTK_EACH (candidate, candidates) {
        const char *file = in_base(self, *candidate);
        const ctk_binary *binary =
            file && ctk_is_file(file) ? ctk_audit_binary(self->audit, file) : NULL;
        if (binary && (binary->type != CTK_BINARY_LIBRARY ||
                       ctk_equal(binary->machine, self->audit->target->arch)))
            return binary;
    }
    return NULL;
}

/* A base may have many gigabytes, of which only the symbol versions of its libraries matter. */
static bool is_small_library(struct archive_entry *entry)
{
    return archive_entry_size(entry) <= MAX_BASE_LIBRARY_SIZE &&
           ctk_glob("*.so*", ctk_path_name(archive_entry_pathname(entry)));
}

static bool read_base(builder *self, const char *typed, const char *work, ctk_error *err)
{
    const char *location = self->bundler->bundle->location;
    self->base_root = ctk_path_join(self->arena, work, "base");
    if (!ctk_base_image_open(self->arena, typed, ctk_debian_architecture(self->audit->target->arch),
                             &self->base, err) ||
        !ctk_base_image_unpack(&self->base, self->base_root, is_small_library, err))
        return false;
    self->base_directories = base_variable(self, "LD_LIBRARY_PATH");
    ctk_strings_append(self->arena, &self->base_directories, self->default_directories);
    if (in_base(self, "etc/ld.so.cache"))
        ctk_strings_append(self->arena, &self->base_directories,
                           directories_of(self, "cached_directories"));
    /* The libraries of a base without glibc, such as Alpine, are for another C library. */
    if (!base_library(self, "libc.so.6", NULL))
        self->base_directories.count = 0;
    if (!in_base(self, location))
        return true;
    ctk_fail(err, CTK_USAGE, "the base already has %s", location);
    return ctk_remedy(err, "give another --name, or the image that it was stacked on");
}

static bool add_generated(const builder *self, const char *path, mode_t mode, const char *text,
                          ctk_error *err)
{
    const ctk_part part = {path, mode, .text = text, .reason = CTK_PART_ADDED};
    return in_base(self, path) || ctk_parts_add(self->arena, self->parts, part, err);
}

/* The tree's file at PATH joins the parts, whose own needs are then followed in turn. */
static bool add_file(builder *self, const char *path, const char *place, ctk_part_reason reason,
                     const char *why, ctk_error *err)
{
    if (image_has(self, place))
        return true;
    ctk_part part =
        ctk_part_of_file(self->bundler, place, ctk_audit_real(self->audit, path), reason, why);
    const ctk_record_entry *entry = ctk_bundle_record_of(self->bundler, part.source);
    part.owner = entry ? entry->owner : NULL;
    if (entry && (entry->mode & S_IXUSR))
        part.mode |= 0755;
    return ctk_parts_add(self->arena, self->parts, part, err);
}

static bool add_plugins(builder *self, ctk_strings paths, const char *why, ctk_error *err)
{
    CTK_EACH (path, paths) {
        const char *place = ctk_audit_board_path(self->audit, *path) + 1;
        if (!image_has(self, place) && ctk_bundle_plugin_loads(self->bundler, *path) &&
            !add_file(self, *path, place, CTK_PART_PLUGIN, why, err))
            return false;
    }
    return true;
}

static bool add_library(builder *self, const char *path, const char *why, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const char *name = ctk_path_name(path), *home = ctk_path_parent(arena, path);
    const char *directory = ctk_audit_board_path(self->audit, home);
    if (!directory)
        directory = self->default_directories.items[0];
    if (!ctk_strings_have(self->default_directories, directory) &&
        ctk_strings_have(self->audit->system_directories, home))
        ctk_strings_add_once(arena, &self->library_path, directory);
    const char *place = ctk_path_normal(arena, ctk_path_join(arena, directory, name), NULL);
    if (ctk_map_get(&self->parts->by_path, place))
        return true;
    const ctk_plugin_host *host =
        ctk_bundle_plugin_host(self->bundler, name, ctk_audit_real(self->audit, path));
    if (!add_file(self, path, place, CTK_PART_NEEDED, why, err) ||
        !add_plugins(self, host->plugins, ctk_format(arena, "plugin of %s", name), err))
        return false;
    /* Software such as ROS loads much of its prefix by name. */
    const char *prefix = ctk_target_prefix_of(self->audit->target, directory);
    if (!prefix || ctk_strings_have(self->prefixes, prefix))
        return true;
    CTK_PUSH(arena, self->prefixes, prefix);
    const ctk_strings everything = CTK_ARGV(arena, ctk_path_join(arena, prefix, "*"));
    return add_plugins(self, ctk_bundle_board_files(self->bundler, CTK_SYSROOT, everything),
                       ctk_format(arena, "part of %s", prefix), err);
}

/* /lib is a symlink into /usr, unless the base has a directory there. */
static bool add_loader(builder *self, const char *user, const char *loader, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const char *source = ctk_follow_in(arena, self->audit->sysroot, loader);
    if (in_base(self, loader))
        return true;
    if (!source || !ctk_is_file(source)) {
        ctk_audit_find(self->audit, CTK_FINDING_WRONG_INTERPRETER, user,
                       "assemble the tree with --os, or give a --base that has it",
                       "asks for the interpreter %s, which the image would not have", loader);
        return true;
    }
    const char *directory = ctk_path_normal(arena, ctk_path_parent(arena, loader), NULL);
    const char *home = in_base(self, directory)
                           ? ctk_resolve_in(arena, self->base_root, directory, NULL)
                       : strchr(directory, '/') ? directory
                                                : ctk_path_join(arena, "usr", directory);
    /* Under the name by which libraries need it, so that the image has it once. */
    const char *name = ctk_path_name(loader), *asked = ctk_path_join(arena, home, name);
    const char *place = ctk_path_join(
        arena, ctk_path_parent(arena, ctk_audit_board_path(self->audit, source) + 1), name);
    return (ctk_equal(home, directory) ||
            add_generated(self, directory, S_IFLNK | 0777, home, err)) &&
           add_file(self, source, place, CTK_PART_NEEDED, "the dynamic loader", err) &&
           (ctk_equal(place, asked) ||
            add_generated(self, asked, S_IFLNK | 0777, ctk_path_relative(arena, home, place), err));
}

/* The file at a path of the board in the shell, or NULL. */
static const char *shell_file(const builder *self, const char *path)
{
    const ctk_layer_view *layer = self->audit->layer;
    const char *real = layer ? ctk_layer_view_file(self->arena, layer, path) : NULL;
    if (!real)
        real = ctk_follow_in(self->arena,
                             ctk_tree_path(self->arena, self->audit->tree, CTK_SHELL_ROOT), path);
    return real && ctk_is_file(real) ? real : NULL;
}

static bool add_python_files(builder *self, const char *exact, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    ctk_strings patterns = CTK_ARGV(arena, ctk_path_join(arena, "/usr/bin", exact),
                                    ctk_format(arena, "/usr/lib/%s/*", exact));
    if (self->bundler->python.packages.count)
        CTK_PUSH(arena, patterns, "/usr/lib/python3/dist-packages/*");
    ctk_strings files = ctk_bundle_board_files(self->bundler, CTK_SHELL_ROOT, patterns);
    if (self->audit->layer)
        ctk_strings_append(arena, &files,
                           ctk_bundle_board_files(self->bundler, CTK_SYSROOT, patterns));
    CTK_EACH (file, files) {
        const char *path = strchr(*file + strlen(self->audit->tree->root) + 1, '/');
        const char *source = shell_file(self, path);
        /* The root may also hold the modules of the host's build of Python. */
        const char *machine = source ? ctk_audit_binary(self->audit, source)->machine : NULL;
        if (source && !ctk_bundle_matches(self->bundler, "not_in_images", path + 1) &&
            (!machine || ctk_equal(machine, self->audit->target->arch)) &&
            !add_file(self, source, path + 1, CTK_PART_INSTALLED,
                      ctk_format(arena, "part of %s", exact), err))
            return false;
    }
    return true;
}

/* Only the shell's root has the interpreter and the whole standard library. Without it, the scripts
 * are reported. */
static bool add_python(builder *self, const char *name, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const char *asked = ctk_path_join(arena, "/usr/bin", name), *real = shell_file(self, asked);
    const char *landmark = ctk_format(arena, "/usr/lib/%s/os.py", name);
    /* Where no script needs it, a binary embeds it. */
    if (!real && !ctk_strings_have(self->bundler->python.needed, name) &&
        !in_base(self, landmark) && !ctk_audit_board_has(self->audit, landmark))
        ctk_audit_find(self->audit, CTK_FINDING_MISSING_FILE, landmark,
                       "make the tree --with python, or give a --base that has it",
                       "would not be in the image, but a binary embeds %s", name);
    if (!real || in_base(self, asked))
        return true;
    const char *exact = ctk_path_name(real);
    return add_python_files(self, exact, err) &&
           add_loader(self, asked, ctk_audit_binary(self->audit, real)->interpreter, err) &&
           (ctk_equal(name, exact) || add_generated(self, asked + 1, S_IFLNK | 0777, exact, err));
}

/* The program that runs a script, where the image lacks it; else NULL. */
static const char *missing_interpreter(const builder *self, const ctk_part *script)
{
    const ctk_strings words = ctk_bundle_interpreter_of(self->arena, script);
    if (!words.count || ctk_path_is_inside(words.items[0], self->bundler->bundle->location))
        return NULL;
    if (!image_has(self, words.items[0]))
        return words.items[0];
    if (!ctk_ends_with(words.items[0], "/env") || words.count != 2)
        return NULL;
    ctk_strings path = CTK_ARGV(self->arena, "/usr/local/bin", "/usr/bin", "/bin");
    ctk_strings_append(self->arena, &path, base_variable(self, "PATH"));
    CTK_EACH (directory, path)
        if (image_has(self, ctk_path_join(self->arena, *directory, words.items[1])))
            return NULL;
    return words.items[1];
}

/* A program's is added, and a script's is checked. */
static bool supply_interpreter(builder *self, const ctk_part *part, ctk_error *err)
{
    ctk_bundler *bundler = self->bundler;
    const char *path = ctk_path_join(self->arena, bundler->bundle->location, part->path);
    if (part->binary)
        return part->binary->type != CTK_BINARY_PROGRAM || !part->binary->interpreter ||
               add_loader(self, path, part->binary->interpreter, err);
    const bool is_command =
        S_ISREG(part->mode) && (part->mode & S_IXUSR) && !ctk_bundle_is_module(bundler, part);
    const char *missing = is_command ? missing_interpreter(self, part) : NULL;
    if (missing)
        ctk_audit_suspect(
            self->audit,
            part == ctk_parts_follow(self->arena, &bundler->parts, bundler->entrypoint),
            CTK_FINDING_WRONG_INTERPRETER, path,
            strstr(missing, "python3") ? "make the tree --with python, or give a --base that has it"
                                       : "give a --base that has it, such as the board's OS",
            "is a script for %s, which the image does not have", missing);
    return true;
}

/* PART has the need, and belongs to the bundle or else to the system. */
static bool supply(builder *self, const ctk_part *part, bool of_bundle, const ctk_need *need,
                   ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const char *user =
        ctk_path_join(arena, of_bundle ? self->bundler->bundle->location : "/", part->path);
    const char *path = need->outcome == CTK_NEED_FOUND ? need->provider->path : NULL;
    if (need->outcome == CTK_NEED_DRIVER)
        return true;
    const ctk_binary *held = base_library(self, need->name, path);
    if (held) {
        const ctk_strings lacking = ctk_lacking_versions(arena, part->binary, need->name, held);
        if (lacking.count)
            ctk_audit_find(self->audit, CTK_FINDING_MISSING_VERSION, user,
                           "use a base with the tree's OS release, or a tree for the base's",
                           "needs %s from %s, which the base image lacks",
                           ctk_join(arena, lacking, ", "), need->name);
        return true;
    }
    const char *why = ctk_format(arena, "needed by %s", ctk_path_name(user));
    /* The sysroot lacks some of the libraries that Python's own modules need. */
    const char *place = ctk_path_join(arena, self->default_directories.items[0], need->name);
    if (!path && !of_bundle && shell_file(self, place))
        return add_file(self, shell_file(self, place), place + 1, CTK_PART_NEEDED, why, err);
    /* CUDA's libraries were left out only because --use-board says that the base has them. */
    const bool is_cuda = ctk_audit_component(&self->audit->facts, need->name);
    if (path && !(of_bundle && is_cuda && self->bundler->request->use_board))
        return add_library(self, path, why, err);
    ctk_audit_find(self->audit, CTK_FINDING_MISSING_LIBRARY, user,
                   path ? "leave out --use-board, or give a --base that has it"
                        : "add its package to the tree, or give a --base that has it",
                   "needs %s, which the image would not have", need->name);
    return true;
}

static bool follow_needs(builder *self, ctk_error *err)
{
    while (self->followed < self->parts->list.count) {
        const ctk_part *part = self->parts->list.items[self->followed++];
        if (!part->binary)
            continue;
        /* $ORIGIN is that of the name that it is loaded by. */
        const char *path = ctk_path_join(self->arena, self->audit->sysroot, part->path);
        if (!ctk_is_file(ctk_audit_real(self->audit, path)))
            path = part->source;
        ctk_prefix prefix = ctk_prefix_of_file(self->audit, path);
        ctk_needs needs = ctk_load(self->audit, &prefix, path, false);
        CTK_EACH (need, needs)
            if (!supply(self, part, false, need, err))
                return false;
    }
    return ctk_interrupt_check(err);
}

static bool mentions_any(const ctk_parts *parts, const cJSON *rule)
{
    CTK_EACH (each, parts->list) {
        CTK_SCOPED_ARENA(arena);
        const ctk_part *part = *each;
        ctk_bytes content;
        ctk_error too_large;
        /* glibc itself defines these names, and NVIDIA's libraries all use the driver. */
        if (!part->binary || !part->binary->needed.count || ctk_glob("*/libc.so.*", part->path) ||
            ctk_glob("*/libpthread.so.*", part->path))
            continue;
        if (part->maker == CTK_PART_NVIDIA ||
            !ctk_read_file(&arena, part->source, MAX_SEARCHED_SIZE, &content, &too_large))
            return true;
        CTK_DATA_EACH (word, rule, "words")
            if (ctk_bytes_hold(content, word->valuestring))
                return true;
    }
    return false;
}

static bool add_by_name(builder *self, const char *name, const char *why, ctk_error *err)
{
    CTK_EACH (directory, self->audit->system_directories) {
        const char *path = ctk_path_join(self->arena, *directory, name);
        if (ctk_is_file(ctk_audit_real(self->audit, path)))
            return base_library(self, name, path) || add_library(self, path, why, err);
    }
    return true;
}

/* What no file lists as needed, but the driver or glibc loads. */
static bool add_loaded_on_demand(builder *self, ctk_error *err)
{
    const char *glibc = self->audit->target->glibc;
    CTK_DATA_EACH (rule, self->data, "loaded_on_demand") {
        if ((glibc && !ctk_version_within(glibc, NULL, ctk_json_string(rule, "glibc_before"))) ||
            !(mentions_any(&self->bundler->parts, rule) || mentions_any(self->parts, rule)))
            continue;
        CTK_DATA_EACH (name, rule, "libraries")
            if (!add_by_name(self, name->valuestring, ctk_json_string(rule, "why"), err))
                return false;
    }
    return true;
}

static bool supply_bundle(builder *self, ctk_error *err)
{
    CTK_EACH (name, self->bundler->python.interpreters)
        if (!add_python(self, *name, err))
            return false;
    CTK_EACH (part, self->bundler->parts.list)
        if (!supply_interpreter(self, *part, err))
            return false;
    CTK_EACH (outside, self->bundler->outside)
        if (!supply(self, outside->user, true, &outside->need, err))
            return false;
    return follow_needs(self, err) && add_loaded_on_demand(self, err) && follow_needs(self, err);
}

/* NVIDIA's runtime adds the driver to ld.so.cache, and some of its versions only to one that
 * exists. */
static bool add_skeleton(const builder *self, ctk_error *err)
{
    CTK_DATA_EACH (file, self->data, "files")
        if (!add_generated(self, file->string, S_IFREG | 0644, file->valuestring, err))
            return false;
    CTK_DATA_EACH (directory, self->data, "directories") {
        const mode_t mode = ctk_equal(ctk_path_name(directory->valuestring), "tmp") ? 01777 : 0755;
        if (!add_generated(self, directory->valuestring, S_IFDIR | mode, NULL, err))
            return false;
    }
    return true;
}

static void append_to_variable(const builder *self, const char *name, ctk_strings more)
{
    ctk_strings all = base_variable(self, name);
    ctk_strings_add_each_once(self->arena, &all, more);
    if (more.count)
        CTK_PUSH(self->arena, self->bundler->environment,
                 ctk_format(self->arena, "%s=%s", name, ctk_join(self->arena, all, ":")));
}

static void set_environment(builder *self)
{
    ctk_arena *arena = self->arena;
    CTK_DATA_EACH (variable, self->data, "environment")
        if (!base_variable(self, variable->string).count)
            append_to_variable(self, variable->string, CTK_ARGV(arena, variable->valuestring));
    if (!in_base(self, "etc/ld.so.cache") && ctk_equal(self->audit->target->kind, "aarch64"))
        ctk_strings_append(arena, &self->library_path, directories_of(self, "driver_directories"));
    append_to_variable(self, "LD_LIBRARY_PATH", self->library_path);
    /* ROS finds its packages by this, and the image may have no shell for a setup script. */
    ctk_strings ament = {0};
    CTK_EACH (part, self->bundler->parts.list) {
        const char *path = ctk_path_join(arena, self->bundler->bundle->location, (*part)->path);
        if (ctk_ends_with(path, "/share/ament_index"))
            CTK_PUSH(arena, ament, ctk_path_parent(arena, ctk_path_parent(arena, path)));
    }
    CTK_EACH (prefix, self->audit->target->prefixes)
        if (image_has(self, ctk_path_join(arena, *prefix, "share/ament_index")))
            CTK_PUSH(arena, ament, *prefix);
    append_to_variable(self, "AMENT_PREFIX_PATH", ament);
}

bool ctk_bundle_choose_system(ctk_bundler *bundler, const char *work, ctk_error *err)
{
    builder self = {bundler, bundler->arena, bundler->audit, &bundler->system,
                    .data = ctk_json_get(bundler->data, "image")};
    self.default_directories = directories_of(&self, "default_directories");
    if ((bundler->request->base && !read_base(&self, bundler->request->base, work, err)) ||
        !supply_bundle(&self, err) || !add_skeleton(&self, err) ||
        !ctk_parts_add_licenses(bundler, self.parts, "usr/share/licenses", err))
        return false;
    set_environment(&self);
    ctk_strings supplied = {0}, left = {0};
    CTK_EACH (part, self.parts->list)
        CTK_PUSH(self.arena, supplied, ctk_path_name((*part)->path));
    CTK_EACH (name, bundler->bundle->left_to_board)
        if (!ctk_strings_have(supplied, *name))
            CTK_PUSH(self.arena, left, *name);
    bundler->bundle->left_to_board = left;
    return true;
}
