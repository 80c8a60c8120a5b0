#include "cli.h"
#include "ctk/image/tree_image.h"
#include "ctk/shell/enter.h"

static const ctk_option options[] = {
    {"output", 'o', "FILE", "output archive, or - for standard output", false},
    {"base", 0, "DIR|TAR[:NAME]", "use this local OCI image as the base image", false},
    {"tag", 't', "NAME[:TAG]", "image name and tag (default: ctk-sysroot:latest)", false},
    {.name = "shell", .help = "write the shell's root file system instead of the toolkit"},
    {.name = "layer", .help = "with --shell, include what was installed in the shell"},
    {0},
};

static bool is_standard_output(const char *path)
{
    struct stat named;
    struct stat standard;
    return ctk_equal(path, "-") ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

static void add_fields(cJSON *report, const char *file, const ctk_image *image)
{
    ctk_json_add_string(report, "file", file);
    ctk_json_add_u64(report, "size", image->size);
    ctk_json_add_string(report, "tag", image->tag);
    ctk_json_add_string(report, "architecture", image->architecture);
    ctk_json_add_string(report, "digest", image->manifest.digest);
    ctk_json_add_string(report, "id", image->config.digest);
    cJSON *layers = cJSON_AddArrayToObject(report, "layers");
    CTK_EACH (layer, image->layers) {
        cJSON *entry = ctk_json_append_object(layers);
        ctk_json_add_string(entry, "name", layer->name);
        ctk_json_add_string(entry, "digest", layer->digest);
        ctk_json_add_u64(entry, "size", layer->size);
    }
}

static void summarize(ctk_arena *arena, const ctk_tree *tree, const ctk_image *image)
{
    ctk_info("Wrote %s for linux/%s (%s), with the tree in " CTK_IMAGE_PREFIX, image->tag,
             image->architecture, ctk_human_size(arena, image->size));
    CTK_EACH (layer, image->layers)
        ctk_info("  %.12s %10s  %s", strchr(layer->digest, ':') + 1,
                 ctk_human_size(arena, layer->size), layer->name);
    ctk_note("NVIDIA's files in this image are under NVIDIA's terms, which restrict "
             "redistribution; read the licences in %s before you publish it",
             ctk_tree_path(arena, tree, "share/licenses"));
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_image_options wanted = {
        .output = ctk_cli_value(call, "output"),
        .base = ctk_cli_value(call, "base"),
        .tag = ctk_cli_value(call, "tag"),
    };
    bool streamed = is_standard_output(wanted.output);
    if (streamed && ctk_cli_flag(call, "json")) {
        ctk_fail(err, CTK_USAGE, "the image and --json cannot both go to standard output");
        return ctk_remedy(err, "give -o a file");
    }
    if (streamed)
        wanted.output = "-";
    bool shell = ctk_cli_flag(call, "shell");
    ctk_image image;
    if (!ctk_cli_excludes(call, "base", "shell", err) ||
        !ctk_cli_needs(call, "layer", "shell", err) ||
        (shell && !ctk_shell_require(&call->tree, err)) ||
        !ctk_tree_image_write(call->arena, &call->tree, shell, ctk_cli_flag(call, "layer"), &wanted,
                              &image, err))
        return false;
    summarize(call->arena, &call->tree, &image);
    add_fields(call->result, wanted.output, &image);
    if (!streamed)
        ctk_print("%s\n", image.manifest.digest);
    return true;
}

const ctk_command ctk_command_image = {
    .name = "image",
    .usage = "[TREE] -o FILE.tar",
    .summary = "write a tree as an OCI image, and print its digest",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON | CTK_NEEDS_OUTPUT,
    .options = options,
    .run = run,
};
