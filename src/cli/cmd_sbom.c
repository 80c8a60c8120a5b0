#include "cli.h"
#include "ctk/base/output_file.h"
#include "ctk/image/tree_image.h"

static const ctk_option options[] = {
    {"output", 'o', "FILE", "output file (default: standard output)", false},
    {0},
};

static bool run(ctk_invocation *call, ctk_error *err)
{
    cJSON *document = NULL;
    if (!ctk_sbom(call->arena, &call->tree, &document, err))
        return false;
    const char *output = ctk_cli_value(call, "output");
    if (output && !ctk_equal(output, "-"))
        return ctk_check_output(output, &call->tree, (ctk_strings){0}, err) &&
               ctk_output_file_write(output, ctk_bytes_of(ctk_json_text(call->arena, document)),
                                     err);
    ctk_cli_print_json(document);
    return true;
}

const ctk_command ctk_command_sbom = {
    .name = "sbom",
    .usage = "[TREE]",
    .summary = "list a tree's archives, checksums and licences as SPDX 2.3 JSON",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON,
    .options = options,
    .run = run,
};
