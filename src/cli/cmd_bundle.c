#include "cli.h"
#include "ctk/base/names.h"
#include "ctk/bundle/bundle.h"

static const char *const format_names[] = {
    [CTK_BUNDLE_DIRECTORY] = "dir", [CTK_BUNDLE_DEB] = "deb", [CTK_BUNDLE_OCI] = "oci", NULL};

static void add_fields(cJSON *document, const ctk_bundle *bundle, const ctk_bundle_request *request)
{
    ctk_json_add_string(document, "folder", request->output);
    ctk_json_add_string(document, "format", format_names[request->format]);
    cJSON_AddBoolToObject(document, "written", bundle->written);
    cJSON *files = ctk_must(cJSON_AddArrayToObject(document, "files"));
    CTK_EACH (item, bundle->items) {
        cJSON *file = ctk_json_append_object(files);
        ctk_json_add_string(file, "path", item->path);
        ctk_json_add_string(file, "origin", item->origin);
        ctk_json_add_string(file, "why", item->why);
        ctk_json_add_u64(file, "size", item->size);
    }
    ctk_json_add_strings(document, "left_to_board", bundle->left_to_board);
    if (request->format == CTK_BUNDLE_DIRECTORY)
        return;
    ctk_json_add_string(document, "name", bundle->name);
    ctk_json_add_string(document, "version", bundle->version);
    ctk_json_add_string(document, "location", bundle->location);
    ctk_json_add_u64(document, "size", bundle->size);
    if (request->format == CTK_BUNDLE_DEB) {
        ctk_json_add_strings(document, "depends", bundle->depends);
    } else if (bundle->written) {
        ctk_json_add_string(document, "tag", bundle->image.tag);
        ctk_json_add_string(document, "digest", bundle->image.manifest.digest);
    }
}

/* Those that come in bulk, and are only counted. */
static void print_counts(ctk_arena *arena, const ctk_bundle *bundle, const char *why)
{
    size_t count = 0;
    uint64_t size = 0;
    CTK_EACH (item, bundle->items)
        if (item->in_bulk && ctk_equal(item->why, why)) {
            count++;
            size += item->size;
        }
    ctk_print("%10s  %zu installed file%s  (%s; -v lists them)\n", ctk_human_size(arena, size),
              count, count == 1 ? "" : "s", why);
}

static void print_contents(ctk_arena *arena, const ctk_bundle *bundle)
{
    ctk_strings counted = {0};
    CTK_EACH (item, bundle->items) {
        if (item->in_bulk && ctk_log_get_level() != CTK_LOG_VERBOSE)
            ctk_strings_add_once(arena, &counted, item->why);
        else
            ctk_print("%10s  %s  (%s)\n", ctk_human_size(arena, item->size), item->path, item->why);
    }
    CTK_EACH (why, counted)
        print_counts(arena, bundle, *why);
    if (bundle->left_to_board.count)
        ctk_print("left to the target: %s\n", ctk_join(arena, bundle->left_to_board, " "));
    if (bundle->depends.count)
        ctk_print("Depends: %s\n", ctk_join(arena, bundle->depends, ", "));
}

static const char *verdict(ctk_arena *arena, const ctk_bundle *bundle, const char *output)
{
    uint64_t size = 0;
    CTK_EACH (item, bundle->items)
        size += item->size;
    if (!bundle->location)
        return ctk_format(arena, "wrote %s, %s", output, ctk_human_size(arena, size));
    return ctk_format(arena, "wrote %s, %s: %s, in %s", output, ctk_human_size(arena, bundle->size),
                      bundle->image.tag ? bundle->image.tag
                                        : ctk_format(arena, "%s %s", bundle->name, bundle->version),
                      bundle->location);
}

static void print_result(ctk_invocation *call, const ctk_bundle_request *request,
                         const ctk_bundle *bundle)
{
    ctk_arena *arena = call->arena;
    if (request->format == CTK_BUNDLE_OCI && ctk_equal(request->output, "-")) {
        if (bundle->report.findings.count)
            ctk_warn("the check of the image found:\n%s",
                     ctk_trim(arena, ctk_report_text(arena, &bundle->report)));
        if (bundle->written)
            ctk_info("%s", verdict(arena, bundle, "the image"));
        call->status = ctk_report_count(&bundle->report, CTK_SEVERITY_ERROR) ? CTK_FAILED : CTK_OK;
        return;
    }
    if (bundle->written && ctk_log_get_level() != CTK_LOG_QUIET)
        print_contents(arena, bundle);
    add_fields(call->result, bundle, request);
    ctk_cli_print_report(call, &bundle->report, verdict(arena, bundle, request->output));
}

static bool read_format(ctk_invocation *call, ctk_bundle_request *request, ctk_error *err)
{
    const char *typed = ctk_cli_value(call, "format");
    if (!typed &&
        (ctk_ends_with(request->output, ".deb") || ctk_ends_with(request->output, ".tar"))) {
        ctk_fail(err, CTK_USAGE, "%s is named like a file, but the default format is a directory",
                 request->output);
        return ctk_remedy(err, "add --format deb or --format oci, or else --format dir");
    }
    for (size_t i = 0; format_names[i]; i++)
        if (ctk_same_name(typed ? typed : "dir", format_names[i])) {
            request->format = (ctk_bundle_format)i;
            return true;
        }
    return ctk_fail_unknown(err, "format", typed, ctk_argv(call->arena, format_names));
}

static bool check_options(const ctk_invocation *call, const ctk_bundle_request *request,
                          ctk_error *err)
{
    bool image = request->format == CTK_BUNDLE_OCI, streamed = ctk_equal(request->output, "-");
    if (!image && (request->base || request->entrypoint)) {
        ctk_fail(err, CTK_USAGE, "--%s is for an image", request->base ? "base" : "entrypoint");
        return ctk_remedy(err, "add --format oci");
    }
    if (request->maintainer && request->format != CTK_BUNDLE_DEB) {
        ctk_fail(err, CTK_USAGE, "--maintainer is for a package");
        return ctk_remedy(err, "add --format deb");
    }
    if (image && !request->base && (request->no_os_libraries || request->use_board)) {
        ctk_fail(err, CTK_USAGE,
                 "a container does not see the board's libraries, so --%s needs a base",
                 request->use_board ? "use-board" : "no-os-libraries");
        return ctk_remedy(err, "add a --base that has them, or leave out that option");
    }
    if (streamed && (request->format == CTK_BUNDLE_DEB || (image && ctk_cli_flag(call, "json")))) {
        ctk_fail(err, CTK_USAGE, "only an image can go to standard output, and not with --json");
        return ctk_remedy(err, "give -o a file");
    }
    return true;
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_bundle_request request = {
        .files = call->operands,
        .output = ctk_cli_value(call, "output"),
        .library_directories = ctk_cli_values(call, "library-path"),
        .use_board = ctk_cli_flag(call, "use-board"),
        .no_os_libraries = ctk_cli_flag(call, "no-os-libraries"),
        .despite_faults = ctk_cli_flag(call, "despite-errors"),
        .name = ctk_cli_value(call, "name"),
        .version = ctk_cli_value(call, "version"),
        .maintainer = ctk_cli_value(call, "maintainer"),
        .base = ctk_cli_value(call, "base"),
        .entrypoint = ctk_cli_value(call, "entrypoint"),
        .sources = call->sources,
    };
    ctk_bundle bundle = {0};
    if (!read_format(call, &request, err) || !check_options(call, &request, err) ||
        !ctk_check_output(request.output, &call->tree, call->operands, err) ||
        !ctk_cli_allow_findings(call, &bundle.report, err) ||
        !ctk_bundle_make(call->arena, &call->tree, &request, &bundle, err))
        return false;
    if (request.use_board && !call->tree.target->board_components.count)
        ctk_warn("--use-board left nothing out: no JetPack has this tree's CUDA %s installed",
                 call->tree.target->cuda);
    print_result(call, &request, &bundle);
    if (bundle.written)
        return true;
    ctk_fail(err, CTK_FAILED, "%s was not written, since it would not run on the target",
             request.output);
    return ctk_remedy(err, "fix the errors; -L DIR says where your own libraries are");
}

static const ctk_option options[] = {
    {.name = "output", .letter = 'o', .value = "OUT", .help = "output directory or file"},
    {.name = "format", .value = "dir|deb|oci", .help = "what to write (default: dir)"},
    {.name = "name", .value = "NAME", .help = "name of the package or image, and of /opt/NAME"},
    {.name = "version", .value = "VERSION", .help = "version of the package, or tag of the image"},
    {.name = "maintainer", .value = "TEXT", .help = "the package's Maintainer field"},
    {.name = "base",
     .value = "DIR|TAR[:NAME]",
     .help = "use this local OCI image as the base image"},
    {.name = "entrypoint", .value = "PATH", .help = "the program that the image starts"},
    {.name = "library-path",
     .letter = 'L',
     .value = "DIR",
     .help = "also search DIR for your own libraries",
     .repeatable = true},
    {.name = "no-os-libraries", .help = "leave out the libraries that the target's OS provides"},
    {.name = "use-board", .help = "leave out the libraries that JetPack has installed"},
    {"allow", 0, "KIND[:GLOB]", "accept findings of this kind, in files that match", true},
    {.name = "despite-errors", .help = "write the bundle even if it does not pass check"},
    {0},
};

const ctk_command ctk_command_bundle = {
    .name = "bundle",
    .usage = "[TREE] FILE|DIR... -o OUT",
    .summary = "ship your files and their libraries as a directory, .deb or image",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON | CTK_TAKES_SOURCES | CTK_NEEDS_OUTPUT,
    .options = options,
    .min_operands = 1,
    .max_operands = CTK_ANY_NUMBER,
    .run = run,
};
