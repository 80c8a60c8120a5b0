/* Which archive and which package a file came from. */
#include "bundler.h"

#include "ctk/base/version.h"

bool ctk_bundle_is_in_layer(const ctk_bundler *self, const char *real)
{
    return real && self->audit->layer && ctk_path_is_inside(real, self->audit->layer->upper);
}

const ctk_record_entry *ctk_bundle_record_of(const ctk_bundler *self, const char *real)
{
    const char *root = self->audit->tree->root;
    if (ctk_bundle_is_in_layer(self, real))
        return ctk_record_find(&self->record, ctk_format(self->arena, CTK_SYSROOT "%s",
                                                         ctk_audit_board_path(self->audit, real)));
    return real && ctk_path_is_inside(real, root) && real[strlen(root)]
               ? ctk_record_find(&self->record, real + strlen(root) + 1)
               : NULL;
}

const ctk_archive *ctk_bundle_archive_of(const ctk_bundler *self, const char *real)
{
    const ctk_record_entry *entry = ctk_bundle_record_of(self, real);
    const ctk_archives archives =
        ctk_bundle_is_in_layer(self, real) ? self->layer_packages : self->audit->target->archives;
    const ctk_archive *of_shell = NULL;
    CTK_EACH (archive, archives) {
        if (!entry || !ctk_equal(archive->name, entry->owner) ||
            !ctk_equal(archive->role, "target"))
            continue;
        if (!ctk_starts_with(archive->layout, "shell-"))
            return archive;
        of_shell = archive;
    }
    return self->audit->layer ? of_shell : NULL;
}

/* A file from the profile's archives or from --package, rather than from a repository. The lock
 * makes a source of each such file's directory: NAME, and then NAME-2 and so on. */
static bool is_local(ctk_arena *arena, const ctk_archive *archive)
{
    const ctk_strings sources =
        CTK_ARGV(arena, archive->name, ctk_format(arena, "%s-[0-9]*", archive->name), "packages",
                 "packages-[0-9]*");
    return !strchr(archive->path, '/') && ctk_strings_match(sources, archive->source);
}

const char *ctk_bundle_package_of(const ctk_bundler *self, const ctk_archive *archive)
{
    ctk_arena *arena = self->arena;
    const ctk_target *target = self->audit->target;
    if (!archive || !archive->version || is_local(arena, archive))
        return NULL;
    if (ctk_ends_with(archive->path, ".deb"))
        return archive->name;
    if (!ctk_strings_have(target->board_components, archive->component))
        return NULL;
    /* JetPack installs as packages what the tree took from NVIDIA's redistributable archives. */
    const ctk_component *component =
        ctk_component_named(self->audit->facts.components, archive->component);
    const char *name = ctk_json_string(
        ctk_json_get(self->data, "jetpack_packages"),
        component && component->kind == CTK_FROM_CUDA
            ? "cuda"
            : ctk_format(arena, "%s %u", archive->name, ctk_version_part(archive->version, 0)));
    if (!name)
        return NULL;
    name = ctk_replace(arena, name, "{name}", ctk_replace(arena, archive->name, "_", "-"));
    name = ctk_replace(arena, name, "{major}",
                       ctk_format(arena, "%u", ctk_version_part(target->cuda, 0)));
    return ctk_replace(arena, name, "{minor}",
                       ctk_format(arena, "%u", ctk_version_part(target->cuda, 1)));
}

/* The sysroot's library of which SOURCE is a copy, or else SOURCE. */
static const char *original_of(const ctk_bundler *self, const char *name, const char *source)
{
    CTK_SCOPED_ARENA(arena);
    CTK_EACH (directory, self->audit->system_directories) {
        const char *path = ctk_audit_real(self->audit, ctk_path_join(&arena, *directory, name));
        if (!ctk_bundle_record_of(self, source) && ctk_is_file(path) &&
            ctk_same_content(path, source))
            return path;
    }
    return source;
}

void ctk_bundle_attribute(const ctk_bundler *self, const char *name, ctk_part *part)
{
    const ctk_audit *audit = self->audit;
    const char *original = original_of(self, name, part->source);
    const ctk_archive *archive = ctk_bundle_archive_of(self, original);
    bool in_sysroot = ctk_audit_board_path(self->audit, original);
    if (ctk_audit_component(&audit->facts, name) || ctk_audit_is_driver(audit, name) ||
        (archive && ((archive->component && !in_sysroot) || ctk_equal(archive->source, "jetson"))))
        part->maker = CTK_PART_NVIDIA;
    else
        part->maker = archive ? CTK_PART_SYSTEM : CTK_PART_USER;
    /* A copy from an earlier bundle or an install directory is under the tree's own terms. */
    if (part->maker == CTK_PART_NVIDIA && !archive)
        archive = ctk_bundle_archive_of(
            self, ctk_absolute_path(self->arena,
                                    ctk_path_join(self->arena, audit->cuda_directory, name)));
    part->owner = archive ? archive->name : NULL;
}
