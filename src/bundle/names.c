/* The name and version of a package or an image, and the program that an image starts. */
#include "bundler.h"

#include "ctk/base/log.h"
#include "ctk/base/names.h"

#include <ctype.h>

/* The programs and scripts in bin/, without those that come with Python. */
static ctk_part_list programs_of(const ctk_bundler *self)
{
    ctk_part_list programs = {0};
    CTK_EACH (part, self->parts.list)
        if (ctk_equal(ctk_path_parent(self->arena, (*part)->path), "bin") &&
            !S_ISDIR((*part)->mode) && ((*part)->mode & S_IXUSR) &&
            !(self->python.sites.count &&
              (ctk_bundle_matches(self, "interpreters", (*part)->path) ||
               ctk_bundle_matches(self, "tools", (*part)->path))))
            CTK_PUSH(self->arena, programs, *part);
    return programs;
}

/* In a form that suits both dpkg and a registry. The output's name plays no part, so that the same
 * input gives the same bytes. */
static const char *default_name(const ctk_bundler *self)
{
    ctk_arena *arena = self->arena;
    const char *first = self->request->files.items[0];
    ctk_part_list programs = programs_of(self);
    if (ctk_is_directory(first))
        first = programs.count == 1 ? programs.items[0]->path : ctk_absolute_path(arena, first);
    char *name = ctk_lower(arena, ctk_path_name(first));
    char *suffix = strstr(name, ".so");
    if (suffix && (!suffix[3] || suffix[3] == '.'))
        *suffix = '\0';
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c))
            *c = ' ';
    return ctk_join(arena, ctk_split(arena, name, " "), "-");
}

/* [EPOCH:]UPSTREAM[-REVISION], as deb-version(7) has it. */
static bool is_debian_version(const char *version)
{
    size_t digits = strspn(version, "0123456789");
    const char *upstream =
        digits && digits < 10 && version[digits] == ':' ? version + digits + 1 : version;
    return isdigit((unsigned char)*upstream) && ctk_is_word(upstream, ".+~-") &&
           !ctk_ends_with(upstream, "-");
}

static bool check_package(const ctk_bundler *self, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const ctk_bundle *bundle = self->bundle;
    const char *name = bundle->name, *maintainer = self->request->maintainer;
    if (!ctk_is_word(name, ".+-") || !isalnum((unsigned char)*name) ||
        !ctk_equal(name, ctk_lower(arena, name))) {
        ctk_fail(err, CTK_USAGE, "'%s' cannot name a package", name);
        return ctk_remedy(err, "give --name lower-case letters, digits and . + -, such as my-app");
    }
    CTK_EACH (archive, self->audit->target->archives)
        if (ctk_equal(archive->role, "target") &&
            ctk_equal(ctk_bundle_package_of(self, archive), name)) {
            ctk_fail(err, CTK_USAGE, "a package named %s would replace the board's own", name);
            return ctk_remedy(err, "give another --name, such as my-%s", name);
        }
    if (!is_debian_version(bundle->version)) {
        ctk_fail(err, CTK_USAGE, "'%s' cannot be the version of a package", bundle->version);
        return ctk_remedy(err, "give --version a digit, and then letters, digits and . + ~ -, such "
                               "as 1.2.0");
    }
    if (maintainer && (!*ctk_trim(arena, maintainer) || strpbrk(maintainer, "\r\n") ||
                       !ctk_equal(maintainer, ctk_as_utf8(arena, maintainer)))) {
        ctk_fail(err, CTK_USAGE, "--maintainer is empty, has more than one line, or is not UTF-8");
        return ctk_remedy(err, "write it as 'NAME <ADDRESS>', in UTF-8");
    }
    return true;
}

/* So that one version serves a package and an image, what a tag cannot hold becomes _. */
static bool name_image(ctk_arena *arena, ctk_bundle *bundle, ctk_error *err)
{
    char *version = ctk_copy(arena, bundle->version);
    for (char *c = version; (c = strpbrk(c, "+~:"));)
        *c = '_';
    ctk_tag tag;
    if (!ctk_tag_parse(arena, ctk_format(arena, "%s:%s", bundle->name, version), &tag, err) ||
        (!ctk_equal(tag.tag, version) &&
         !ctk_fail(err, CTK_USAGE, "'%s' cannot be the version of an image", version)))
        return ctk_remedy(err, "give --name as [REGISTRY/]NAME in lower case, and the tag with "
                               "--version");
    bundle->image.tag = tag.familiar;
    return true;
}

/* The only program, the one with the image's name, or the first that was given. */
static const char *default_entrypoint(const ctk_bundler *self)
{
    ctk_part_list programs = programs_of(self);
    const char *given = NULL, *binary = NULL;
    size_t binaries = 0;
    CTK_EACH (each, programs) {
        const ctk_part *part = *each;
        if (ctk_same_name(ctk_path_name(part->path), ctk_path_name(self->bundle->name)))
            return part->path;
        if (!given && part->reason == CTK_PART_GIVEN)
            given = part->path;
        if (part->binary && !binaries++)
            binary = part->path;
    }
    return given                 ? given
           : programs.count == 1 ? programs.items[0]->path
           : binaries == 1       ? binary
                                 : NULL;
}

static bool is_program(const ctk_bundler *self, const char *path)
{
    const ctk_part *part = ctk_parts_follow(self->arena, &self->parts, path);
    return part && S_ISREG(part->mode) && (part->mode & S_IXUSR);
}

static bool choose_entrypoint(ctk_bundler *self, ctk_error *err)
{
    const char *typed = self->request->entrypoint;
    const char *path = !typed                    ? default_entrypoint(self)
                       : is_program(self, typed) ? ctk_path_normal(self->arena, typed, NULL)
                                                 : ctk_path_join(self->arena, "bin", typed);
    if (is_program(self, path))
        self->entrypoint = path;
    else if (!typed)
        ctk_note("the image has no entry point of its own; choose a program with --entrypoint");
    if (self->entrypoint || !typed)
        return true;
    ctk_fail(err, CTK_USAGE, "the bundle has no program or executable script %s", typed);
    return ctk_remedy(err, "give --entrypoint a path in the bundle, such as bin/app");
}

bool ctk_bundle_name(ctk_bundler *self, ctk_error *err)
{
    const ctk_bundle_request *request = self->request;
    ctk_bundle *bundle = self->bundle;
    bool package = request->format == CTK_BUNDLE_DEB;
    bundle->name = request->name;
    bundle->version = request->version;
    if (request->format == CTK_BUNDLE_DIRECTORY)
        return true;
    if (!bundle->name)
        bundle->name = default_name(self);
    if (!bundle->version)
        bundle->version = package ? "0.0.0" : "latest";
    bundle->location = ctk_path_join(self->arena, "/opt", ctk_path_name(bundle->name));
    return package ? check_package(self, err)
                   : name_image(self->arena, bundle, err) && choose_entrypoint(self, err);
}
