/* A tree as an image: its files in layers, divided by how often they change. */
#include "ctk/image/tree_image.h"

#include "ctk/catalog/components.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/plan/layout.h"
#include "internal.h"

#define SYSTEM_LAYER "gcc and sysroot"
#define CUDA_LAYER "CUDA"
#define PACKAGES_LAYER "OS packages"
#define GENERATED_LAYER "generated files"

typedef struct {
    ctk_arena *arena;
    const ctk_target *target;
    const char *root;
    ctk_components table;
    ctk_layers layers;
    ctk_map layer_by_owner;
    ctk_map combined; /* the archives that hold parts of several components, by name */
} division;

static ctk_layer *layer_named(const division *d, const char *name)
{
    CTK_EACH (layer, d->layers)
        if (ctk_equal(layer->name, name))
            return layer;
    return NULL;
}

static void add_layer(division *d, const char *name)
{
    if (!layer_named(d, name))
        CTK_PUSH(d->arena, d->layers, {name, d->root, .prefix = CTK_IMAGE_PREFIX});
}

static const char *layer_of_archive(const division *d, const ctk_archive *archive)
{
    if (!archive->component)
        return archive->extra ? PACKAGES_LAYER : SYSTEM_LAYER;
    const ctk_component *component = ctk_component_named(d->table, archive->component);
    return component && component->base ? CUDA_LAYER : archive->component;
}

/* Each library has a layer of its own, so that images share it whatever else they hold. */
static void plan_layers(division *d)
{
    add_layer(d, SYSTEM_LAYER);
    add_layer(d, CUDA_LAYER);
    CTK_EACH (component, d->target->components)
        add_layer(d, *component);
    add_layer(d, PACKAGES_LAYER);
    CTK_EACH (archive, d->target->archives)
        add_layer(d, layer_of_archive(d, archive));
    add_layer(d, CTK_SHELL_COMPONENT);
    add_layer(d, GENERATED_LAYER);
    /* An archive that is taken twice goes into the lower of its layers. */
    CTK_EACH (archive, d->target->archives) {
        ctk_layer *layer = layer_named(d, layer_of_archive(d, archive));
        const ctk_layer *earlier = ctk_map_get(&d->layer_by_owner, archive->name);
        if (!earlier || (layer < earlier && !ctk_is_shell_layout(archive->layout)) ||
            ctk_equal(earlier->name, CTK_SHELL_COMPONENT))
            ctk_map_put(d->arena, &d->layer_by_owner, archive->name, layer);
        if (ctk_layout_is_combined(d->arena, archive->layout))
            ctk_map_put(d->arena, &d->combined, archive->name, layer);
    }
}

static ctk_layer *layer_of_entry(const division *d, const ctk_record_entry *entry)
{
    if (ctk_root_of(entry->path)->is_entered)
        return layer_named(d, CTK_SHELL_COMPONENT);
    ctk_layer *layer = entry->owner ? ctk_map_get(&d->layer_by_owner, entry->owner) : NULL;
    if (!layer)
        return layer_named(d, GENERATED_LAYER);
    const ctk_component *owner =
        ctk_map_get(&d->combined, entry->owner)
            ? ctk_component_of_path(d->table, d->target->target_dir, entry->path)
            : NULL;
    ctk_layer *own = owner && !owner->base ? layer_named(d, owner->name) : NULL;
    return own ? own : layer;
}

static bool check_destination(ctk_arena *arena, const ctk_tree *tree, const char *path,
                              ctk_error *err)
{
    if (ctk_equal(path, "-") || !ctk_path_is_inside(ctk_absolute_path(arena, path), tree->root))
        return ctk_check_output(path, tree, (ctk_strings){0}, err);
    ctk_fail(err, CTK_USAGE, "%s is inside the tree", path);
    return ctk_remedy(err, "write the image somewhere else");
}

static ctk_strings labels_of(ctk_arena *arena, const ctk_target *target)
{
    return CTK_ARGV(
        arena, ctk_format(arena, "ctk-sysroot.profile=%s", target->name),
        ctk_format(arena, "ctk-sysroot.target=%s", target->kind),
        ctk_format(arena, "ctk-sysroot.cuda=%s", target->cuda),
        ctk_format(arena, "ctk-sysroot.os=%s", target->os ? target->os : "none"),
        ctk_format(arena, "ctk-sysroot.components=%s", ctk_join(arena, target->components, ",")));
}

static bool toolkit_contents(ctk_arena *arena, const ctk_tree *tree, const ctk_record *record,
                             ctk_image_contents *contents, ctk_error *err)
{
    division d = {arena, tree->target, tree->root, .table = ctk_components_load(arena)};
    plan_layers(&d);
    CTK_EACH (entry, record->entries) {
        ctk_layer *layer = layer_of_entry(&d, entry);
        CTK_PUSH(arena, layer->entries, *entry);
    }
    *contents = (ctk_image_contents){
        .layers = d.layers,
        .program_directory = CTK_IMAGE_PREFIX "/bin",
        .environment = CTK_ARGV(arena, "CMAKE_TOOLCHAIN_FILE=" CTK_IMAGE_PREFIX "/toolchain.cmake",
                                "CUDA_HOME=" CTK_IMAGE_PREFIX),
    };
    return ctk_layer_add_file(arena, layer_named(&d, GENERATED_LAYER), CTK_RECORD_FILE,
                              S_IFREG | 0644, err);
}

bool ctk_tree_image_write(ctk_arena *arena, const ctk_tree *tree, bool shell, bool with_layer,
                          const ctk_image_options *options, ctk_image *image, ctk_error *err)
{
    ctk_record record;
    if (!check_destination(arena, tree, options->output, err) ||
        !ctk_contents_list(arena, tree, &record, err))
        return false;
    ctk_image_contents contents;
    if (!(shell ? ctk_shell_image_contents(arena, tree, &record, &contents, err)
                : toolkit_contents(arena, tree, &record, &contents, err)) ||
        (with_layer && !ctk_image_add_installed(arena, tree, &contents, err)))
        return false;
    contents.arch = tree->target->host;
    contents.labels = labels_of(arena, tree->target);
    return ctk_image_write(arena, &contents, options, image, err);
}
