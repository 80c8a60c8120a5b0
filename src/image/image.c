#include "internal.h"

#include "ctk/base/log.h"

#include <inttypes.h>

/* The documents are formatted directly, since all that goes into them was validated, and holds
 * nothing that JSON escapes. These are the members of a descriptor. */
static const char *describe(ctk_arena *arena, const ctk_image_blob *blob)
{
    return ctk_format(arena, "\"mediaType\":\"%s\",\"digest\":\"%s\",\"size\":%" PRIu64,
                      blob->media_type, blob->digest, blob->size);
}

static const char *make_manifest(ctk_arena *arena, const ctk_image *image)
{
    ctk_strings layers = {0};
    CTK_EACH (layer, image->layers)
        CTK_PUSH(arena, layers, ctk_format(arena, "{%s}", describe(arena, layer)));
    return ctk_format(arena,
                      "{\"schemaVersion\":2,\"mediaType\":\"" CTK_OCI_MANIFEST "\","
                      "\"config\":{%s},\"layers\":[%s]}",
                      describe(arena, &image->config), ctk_join(arena, layers, ","));
}

/* containerd and podman take the image's name from its annotation, other tools the tag. */
static const char *make_index(ctk_arena *arena, const ctk_image *image, const ctk_tag *tag)
{
    return ctk_format(
        arena,
        "{\"schemaVersion\":2,\"mediaType\":\"" CTK_OCI_INDEX "\",\"manifests\":[{%s,"
        "\"platform\":{\"architecture\":\"%s\",\"os\":\"linux\"},"
        "\"annotations\":{\"" CTK_CONTAINERD_NAME "\":\"%s\",\"" CTK_OCI_REF_NAME "\":\"%s\"}}]}",
        describe(arena, &image->manifest), image->architecture, tag->qualified, tag->tag);
}

/* Without containerd's image store, docker reads this and not the OCI index. */
static const char *make_docker_manifest(ctk_arena *arena, const ctk_image *image)
{
    ctk_strings layers = {0};
    CTK_EACH (layer, image->layers)
        CTK_PUSH(arena, layers, ctk_format(arena, "\"%s\"", ctk_image_blob_path(arena, layer)));
    return ctk_format(arena, "[{\"Config\":\"%s\",\"RepoTags\":[\"%s\"],\"Layers\":[%s]}]",
                      ctk_image_blob_path(arena, &image->config), image->tag,
                      ctk_join(arena, layers, ","));
}

static bool write_text(ctk_output *output, const char *name, const char *text, ctk_error *err)
{
    return ctk_output_add(output, ctk_bytes_of(text), err) && ctk_output_name(output, name, err);
}

static bool write_blob(ctk_output *output, const char *text, ctk_image_blob *blob, ctk_error *err)
{
    const ctk_digest digest = ctk_hash_bytes(ctk_bytes_of(text));
    blob->digest = ctk_format(output->arena, "sha256:%s", digest.hex);
    blob->size = strlen(text);
    return write_text(output, ctk_image_blob_path(output->arena, blob), text, err);
}

static bool write_documents(ctk_output *output, const cJSON *config, const ctk_tag *tag,
                            ctk_image *image, ctk_error *err)
{
    ctk_arena *arena = output->arena;
    char *text = ctk_must(cJSON_PrintUnformatted(config));
    ctk_arena_defer(arena, cJSON_free, text);
    return write_blob(output, text, &image->config, err) &&
           write_blob(output, make_manifest(arena, image), &image->manifest, err) &&
           write_text(output, "index.json", make_index(arena, image, tag), err) &&
           write_text(output, "manifest.json", make_docker_manifest(arena, image), err) &&
           write_text(output, "oci-layout", "{\"imageLayoutVersion\":\"1.0.0\"}", err);
}

static bool write_layers(ctk_output *output, const ctk_base_image *base, ctk_layers layers,
                         ctk_image *image, ctk_error *err)
{
    CTK_EACH (layer, base->layers) {
        if (!ctk_oci_blob_read(base->layout, layer, ctk_output_add, output, err) ||
            !ctk_output_name(output, ctk_image_blob_path(output->arena, layer), err))
            return false;
        CTK_PUSH(output->arena, image->layers, *layer);
    }
    CTK_EACH (layer, layers) {
        ctk_image_blob blob;
        if (!layer->entries.count)
            continue;
        ctk_debug("writing the layer of %s: %zu files", layer->name, layer->entries.count);
        if (!ctk_layer_write(*layer, output, &blob, err))
            return false;
        ctk_config_add_layer(base->config, &blob);
        CTK_PUSH(output->arena, image->layers, blob);
    }
    return true;
}

bool ctk_image_write(ctk_arena *arena, const ctk_image_contents *contents,
                     const ctk_image_options *options, ctk_image *image, ctk_error *err)
{
    ctk_tag tag;
    if (!ctk_tag_parse(arena, options->tag ? options->tag : "ctk-sysroot", &tag, err))
        return false;
    *image = (ctk_image){
        .tag = tag.familiar,
        .architecture = ctk_debian_architecture(contents->arch),
        .config.media_type = CTK_OCI_CONFIG,
        .manifest.media_type = CTK_OCI_MANIFEST,
    };
    ctk_base_image base = {.config = ctk_json_new_object(arena)};
    if (options->base &&
        !ctk_base_image_open(arena, options->base, image->architecture, &base, err))
        return false;
    if (!ctk_check_output(options->output, NULL, CTK_ARGV(arena, base.layout), err) ||
        (contents->layers.count && !ctk_config_prepare(&base, contents, err)))
        return false;
    ctk_output *output = NULL;
    return ctk_output_open(arena, options->output, &output, err) &&
           write_layers(output, &base, contents->layers, image, err) &&
           write_documents(output, base.config, &tag, image, err) &&
           ctk_output_publish(output, &image->size, err);
}
