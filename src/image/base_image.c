/* Finding one image in an OCI layout. */
#include "internal.h"

#include "ctk/catalog/data.h"

#define DOCKER_TYPE(name) "application/vnd.docker." name
#define SAVE_AGAIN "save the image again, for linux/%s"

enum {
    MAX_DOCUMENT_SIZE = 4 * 1024 * 1024, /* what registries accept */
    MAX_DOCUMENTS = 1000,                /* which also limits how deep indexes nest */
};

/* Docker's media types, and OCI's names for the same things. */
static const char *const docker_types[][2] = {
    {DOCKER_TYPE("distribution.manifest.list.v2+json"), CTK_OCI_INDEX},
    {DOCKER_TYPE("distribution.manifest.v2+json"), CTK_OCI_MANIFEST},
    {DOCKER_TYPE("container.image.v1+json"), CTK_OCI_CONFIG},
    {DOCKER_TYPE("image.rootfs.diff.tar"), CTK_OCI_LAYER},
    {DOCKER_TYPE("image.rootfs.diff.tar.gzip"), CTK_OCI_LAYER "+gzip"},
    {DOCKER_TYPE("image.rootfs.diff.tar.zstd"), CTK_OCI_LAYER "+zstd"},
};

typedef struct {
    ctk_arena *arena;
    const char *layout;
    const char *architecture;
    ctk_strings other_platforms;
    unsigned documents_read;
} search;

static const char *media_type(const cJSON *descriptor)
{
    const char *type = ctk_json_string_or(descriptor, "mediaType", "");
    for (size_t i = 0; i < CTK_COUNT(docker_types); i++)
        if (ctk_equal(type, docker_types[i][0]))
            return docker_types[i][1];
    return type;
}

static bool parse_descriptor(const search *s, const cJSON *descriptor, ctk_image_blob *blob,
                             ctk_error *err)
{
    const char *digest = ctk_json_string_or(descriptor, "digest", "");
    const char *hex = ctk_after(digest, "sha256:");
    *blob = (ctk_image_blob){"base", media_type(descriptor), ctk_lower(s->arena, digest), 0};
    if (hex && ctk_digest_parse(hex, &(ctk_digest){0}) &&
        ctk_json_u64(descriptor, "size", &blob->size))
        return true;
    ctk_fail(err, CTK_USAGE, "%s names the blob '%s' without a SHA-256 digest and a size",
             s->layout, digest);
    return ctk_remedy(err, SAVE_AGAIN, s->architecture);
}

/* Without a DESCRIPTOR, it reads the layout's index. */
static bool read_document(search *s, const cJSON *descriptor, cJSON **document, ctk_error *err)
{
    ctk_image_blob blob = {.digest = "index.json"};
    if (descriptor && !parse_descriptor(s, descriptor, &blob, err))
        return false;
    if (++s->documents_read > MAX_DOCUMENTS)
        return ctk_fail(err, CTK_USAGE, "%s lists more than %d manifests", s->layout,
                        MAX_DOCUMENTS);
    const char *name = ctk_format(s->arena, "%s: %s", s->layout, blob.digest);
    ctk_bounded_buffer text = {{.arena = s->arena}, MAX_DOCUMENT_SIZE, name};
    return (descriptor
                ? ctk_oci_blob_read(s->layout, &blob, ctk_sink_bounded, &text, err)
                : ctk_oci_layout_read(s->layout, "index.json", ctk_sink_bounded, &text, err)) &&
           ctk_json_parse(s->arena, ctk_buffer_bytes(&text.buffer), name, CTK_USAGE, document, err);
}

/* A platform object and a configuration name these two alike. */
static bool suits(search *s, const cJSON *platform)
{
    const char *os = ctk_json_string_or(platform, "os", "unknown");
    const char *architecture = ctk_json_string_or(platform, "architecture", "unknown");
    if (ctk_equal(os, "linux") && ctk_equal(architecture, s->architecture))
        return true;
    if (!ctk_equal(os, "unknown"))
        ctk_strings_add_once(s->arena, &s->other_platforms,
                             ctk_format(s->arena, "%s/%s", os, architecture));
    return false;
}

static bool list_layers(search *s, const cJSON *manifest, ctk_base_image *base, ctk_error *err)
{
    CTK_DATA_EACH (descriptor, manifest, "layers") {
        ctk_image_blob layer;
        if (!parse_descriptor(s, descriptor, &layer, err))
            return false;
        if (!ctk_equal(layer.media_type, CTK_OCI_LAYER) &&
            !ctk_equal(layer.media_type, CTK_OCI_LAYER "+gzip") &&
            !ctk_equal(layer.media_type, CTK_OCI_LAYER "+zstd")) {
            ctk_fail(err, CTK_USAGE, "%s has a layer of the type '%s'", s->layout,
                     layer.media_type);
            return ctk_remedy(err, "use a base whose layers are plain, gzip or zstd tar archives");
        }
        CTK_PUSH(s->arena, base->layers, layer);
    }
    ctk_strings ids = ctk_json_strings(s->arena, ctk_json_get(base->config, "rootfs"), "diff_ids");
    if (ids.count == base->layers.count)
        return true;
    ctk_fail(err, CTK_CORRUPT,
             "%s is corrupt: its manifest has %zu layers and its configuration %zu", s->layout,
             base->layers.count, ids.count);
    return ctk_remedy(err, SAVE_AGAIN, s->architecture);
}

/* Finds the first image that suits, at or below DESCRIPTOR. Signatures and the like are passed. */
static bool follow(search *s, const cJSON *descriptor, ctk_base_image *found, ctk_error *err)
{
    const cJSON *platform = ctk_json_get(descriptor, "platform");
    const char *type = media_type(descriptor);
    if ((!ctk_equal(type, CTK_OCI_INDEX) && !ctk_equal(type, CTK_OCI_MANIFEST)) ||
        (platform && !suits(s, platform)))
        return true;
    cJSON *document = NULL;
    if (!read_document(s, descriptor, &document, err))
        return false;
    CTK_DATA_EACH (child, document, "manifests")
        if (!found->id && !follow(s, child, found, err))
            return false;
    const cJSON *config = ctk_json_get(document, "config");
    if (found->id || !ctk_equal(media_type(config), CTK_OCI_CONFIG))
        return true;
    if (!read_document(s, config, &found->config, err))
        return false;
    if (!suits(s, found->config))
        return true;
    found->layout = s->layout;
    found->id = ctk_json_string(config, "digest");
    return list_layers(s, document, found, err);
}

/* What an entry of index.json can be called, the fullest name first. */
static ctk_strings names_of(ctk_arena *arena, const cJSON *descriptor)
{
    const cJSON *annotations = ctk_json_get(descriptor, "annotations");
    const char *digest = ctk_json_string_or(descriptor, "digest", "");
    const char *tag = ctk_json_string_or(annotations, CTK_OCI_REF_NAME, digest);
    return CTK_ARGV(arena, ctk_json_string_or(annotations, CTK_CONTAINERD_NAME, tag), tag, digest);
}

static bool choose(search *s, const cJSON *index, const char *name, ctk_base_image *chosen,
                   ctk_error *err)
{
    ctk_strings all = {0}, suitable = {0}, ids = {0};
    bool named = !name;
    CTK_DATA_EACH (entry, index, "manifests") {
        const ctk_strings names = names_of(s->arena, entry);
        ctk_strings_add_once(s->arena, &all, names.items[0]);
        if (name && !ctk_strings_have(names, name))
            continue;
        named = true;
        ctk_base_image found = {0};
        if (!follow(s, entry, &found, err))
            return false;
        if (!found.id)
            continue;
        if (!ids.count)
            *chosen = found;
        ctk_strings_add_once(s->arena, &ids, found.id);
        CTK_PUSH(s->arena, suitable, names.items[0]);
    }
    if (ids.count == 1)
        return true;
    if (named && !ids.count) {
        ctk_fail(err, CTK_USAGE, "%s holds no image for linux/%s%s%s", s->layout, s->architecture,
                 s->other_platforms.count ? "; it has " : "",
                 ctk_join(s->arena, s->other_platforms, ", "));
        return ctk_remedy(err, SAVE_AGAIN ", or use a tree with another --host or --target",
                          s->architecture);
    }
    ctk_fail(err, CTK_USAGE, "%s holds %s", s->layout,
             named ? "several images" : ctk_format(s->arena, "no image called '%s'", name));
    return ctk_remedy(err, "write %s:NAME, with one of: %s", s->layout,
                      ctk_join(s->arena, named ? suitable : all, ", "));
}

/* Both halves may hold colons, so the path is the longest beginning that exists. */
static const char *split_name(ctk_arena *arena, const char *typed, const char **name)
{
    char *path = ctk_copy(arena, typed);
    while (!ctk_is_file(path) && !ctk_is_directory(path)) {
        char *colon = strrchr(path, ':');
        if (!colon)
            return NULL;
        *colon = '\0';
        *name = typed + (colon - path) + 1;
    }
    return path;
}

bool ctk_is_image(const char *typed)
{
    CTK_SCOPED_ARENA(arena);
    const char *name, *layout = split_name(&arena, typed, &name);
    ctk_error absent;
    ctk_bounded_buffer text = {{.arena = &arena}, MAX_DOCUMENT_SIZE, typed};
    return layout && ctk_oci_layout_read(layout, "oci-layout", ctk_sink_bounded, &text, &absent);
}

bool ctk_base_image_open(ctk_arena *arena, const char *typed, const char *architecture,
                         ctk_base_image *base, ctk_error *err)
{
    const char *name = NULL;
    search s = {.arena = arena, .architecture = architecture};
    s.layout = split_name(arena, typed, &name);
    if (!s.layout) {
        ctk_fail(err, CTK_USAGE, "the base %s is not a file or a directory", typed);
        return ctk_remedy(err, "no registry is asked: fetch the image first, as with "
                               "`skopeo copy docker://IMAGE oci-archive:base.tar`");
    }
    cJSON *index = NULL;
    if (!read_document(&s, NULL, &index, err))
        return err->absent &&
               ctk_remedy(err, "a base must be an OCI layout: write one with `podman save --format "
                               "oci-archive`, `skopeo copy`, or `docker save` from version 25");
    return choose(&s, index, name, base, err);
}

const char *ctk_base_image_variable(const ctk_base_image *image, const char *name)
{
    CTK_DATA_EACH (variable, ctk_json_get(image->config, "config"), "Env") {
        const char *value = ctk_after(ctk_after(variable->valuestring, name), "=");
        if (value)
            return value;
    }
    return "";
}
