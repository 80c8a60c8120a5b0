/* A bundle as an image, in layers that a registry can keep from one version to the next. */
#include "bundler.h"

bool ctk_bundle_write_image(const ctk_bundler *self, const char *directory, const char *root,
                            ctk_error *err)
{
    ctk_arena *arena = self->arena;
    ctk_bundle *bundle = self->bundle;
    ctk_image_contents contents = {
        .arch = self->audit->target->arch,
        .program_directory = ctk_path_join(arena, bundle->location, "bin"),
        .environment = self->environment,
        .labels =
            CTK_ARGV(arena, ctk_format(arena, "org.opencontainers.image.title=%s", bundle->name),
                     ctk_format(arena, "org.opencontainers.image.version=%s", bundle->version)),
    };
    if (self->entrypoint)
        contents.entrypoint =
            CTK_ARGV(arena, ctk_path_join(arena, bundle->location, self->entrypoint));
    ctk_layer os = {"OS libraries", root, .prefix = "/"};
    ctk_layer libraries = {"libraries", directory, .prefix = bundle->location};
    ctk_layer own = {"your files", directory, .prefix = bundle->location};
    CTK_EACH (part, self->system.list)
        CTK_PUSH(arena, os.entries, (*part)->written);
    CTK_EACH (part, self->parts.list) {
        ctk_layer *layer = (*part)->owner ? &libraries : &own;
        CTK_PUSH(arena, layer->entries, (*part)->written);
    }
    CTK_PUSH(arena, contents.layers, os);
    CTK_PUSH(arena, contents.layers, libraries);
    CTK_PUSH(arena, contents.layers, own);
    ctk_image_options options = {self->request->output, self->request->base, bundle->image.tag};
    const bool written = ctk_image_write(arena, &contents, &options, &bundle->image, err);
    bundle->size = bundle->image.size;
    return written;
}
