#include "smoke_build.h"

#include "ctk/base/embedded.h"
#include "ctk/base/fs.h"
#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/catalog/components.h"
#include "ctk/catalog/data.h"
#include "ctk/tree/root.h"

#include <stdio.h>

#define SOURCES "src/smoke/programs"

enum {
    LINES_SHOWN = 6,
    LONGEST_LINE = 400
};

const char *ctk_describe_failure(ctk_arena *arena, const char *what, const ctk_outcome *outcome)
{
    ctk_buffer text = {.arena = arena};
    if (outcome->timed_out)
        ctk_buffer_format(&text, "%s was stopped at the time limit (--timeout)", what);
    else
        ctk_buffer_format(&text, "%s ended with status %d", what, outcome->status);
    ctk_strings lines = ctk_split(arena, outcome->errors.data, "\r\n");
    /* Warnings and "In file included from" may come first. */
    size_t first = 0;
    while (first + LINES_SHOWN < lines.count && !strcasestr(lines.items[first], "error") &&
           !strstr(lines.items[first], "undefined"))
        first++;
    for (size_t i = first; i < lines.count && i < first + LINES_SHOWN; i++)
        ctk_buffer_format(&text, "%s\n%.*s", i == first ? ":" : "", LONGEST_LINE, lines.items[i]);
    return text.data;
}

ctk_outcome ctk_smoke_run(ctk_arena *arena, const ctk_process *process)
{
    ctk_outcome outcome;
    ctk_error err;
    if (ctk_process_run(arena, process, &outcome, &err))
        return outcome;
    return (ctk_outcome){127, false, ctk_bytes_of(""), ctk_bytes_of(ctk_copy(arena, err.cause))};
}

static bool write_sources(ctk_arena *arena, const char *directory, ctk_error *err)
{
    ctk_strings names = ctk_embedded_list(arena, SOURCES);
    CTK_EACH (name, names) {
        const char *path = ctk_path_join(arena, directory, *name);
        if (!ctk_make_directories(ctk_path_parent(arena, path), err) ||
            !ctk_write_file(path, *ctk_embedded(ctk_path_join(arena, SOURCES, *name)), 0600, err))
            return false;
    }
    return true;
}

/* The test is of the tree, not of the user's settings. */
static ctk_strings clean_environment(ctk_arena *arena, const cJSON *table)
{
    /* nvcc gives its temporary files' names to a shell, so they must be plain. */
    ctk_strings changes = CTK_ARGV(arena, "LC_ALL=C", "TMPDIR=.");
    for (char **entry = environ; *entry; entry++) {
        const char *name = ctk_copy_n(arena, *entry, strcspn(*entry, "="));
        if (ctk_json_matches(table, "ignored_variables", name))
            CTK_PUSH(arena, changes, name);
    }
    return changes;
}

static ctk_strings shared_arguments(ctk_arena *arena, const ctk_tree *tree)
{
    const ctk_strings gpus = tree->target->gpus;
    const char *cuda = tree->target->cuda;
    const unsigned version = ctk_version_part(cuda, 0) * 1000 + ctk_version_part(cuda, 1) * 10;
    ctk_strings argv =
        CTK_ARGV(arena, ctk_tree_path(arena, tree, "bin/nvcc"), "-w",
                 ctk_format(arena, "-DLOCK_VERSION=%u", version),
                 ctk_format(arena, "-DTREE_SM_NUMBER=%s", ctk_after(gpus.items[0], "sm_")));
    CTK_EACH (gpu, gpus) {
        const char *sm = ctk_after(*gpu, "sm_");
        CTK_PUSH(arena, argv,
                 ctk_format(arena, "-gencode=arch=compute_%s,code=[sm_%s,compute_%s]", sm, sm, sm));
    }
    return argv;
}

/* To gcc and ld, a path that begins with = is in the sysroot. */
static void add_sysroot_paths(ctk_arena *arena, const ctk_tree *tree, ctk_strings includes,
                              ctk_strings *arguments)
{
    const ctk_strings directories = ctk_tree_system_directories(arena, tree);
    CTK_EACH (directory, includes)
        CTK_PUSH(arena, *arguments,
                 ctk_format(arena, "-Xcompiler=-I=%s",
                            ctk_replace(arena, *directory, "{triplet}", tree->target->triplet)));
    CTK_EACH (directory, directories)
        CTK_PUSH(arena, *arguments,
                 ctk_format(arena, "-Xlinker=-L=%s", *directory + strlen(CTK_SYSROOT)));
}

/* A profile's own archive may stand in for a component, with its files anywhere. */
static bool is_in_sysroot(const ctk_target *target, const char *name)
{
    CTK_EACH (archive, target->archives)
        if (ctk_equal(archive->name, name) && !ctk_equal(archive->layout, "sysroot"))
            return false;
    return true;
}

static void add_program(ctk_arena *arena, ctk_smoke_build *build, const cJSON *entry,
                        const char *name, ctk_strings arguments, ctk_strings checks)
{
    const ctk_smoke_program program = {
        .name = name,
        .path = ctk_path_join(arena, build->nvcc.directory, name),
        .arguments = arguments,
        .checks = checks,
        .has_kernels = ctk_json_flag(entry, "has_kernels"),
        .needs_gpu = ctk_json_flag(entry, "needs_gpu"),
        .link_only = ctk_json_flag(entry, "link_only"),
    };
    CTK_PUSH(arena, build->programs, program);
}

static void plan_library(ctk_arena *arena, ctk_smoke_build *build, const cJSON *table,
                         const char *name, const ctk_tree *tree)
{
    CTK_DATA_EACH (entry, table, "libraries") {
        const ctk_strings includes = ctk_json_strings(arena, entry, "sysroot_includes");
        if (!ctk_equal(ctk_json_string(entry, "component"), name) ||
            !ctk_data_applies(entry, tree->target->cuda) ||
            (includes.count && !is_in_sysroot(tree->target, name)))
            continue;
        ctk_strings arguments = CTK_ARGV(arena, ctk_format(arena, "libraries/%s.cpp", name),
                                         "-nodlink", "-cudart", "shared");
        ctk_strings_append(arena, &arguments, ctk_json_strings(arena, entry, "link"));
        if (includes.count)
            add_sysroot_paths(arena, tree, includes, &arguments);
        add_program(arena, build, entry, name, arguments, CTK_ARGV(arena, name));
        return;
    }
    CTK_PUSH(arena, build->unchecked, name);
}

bool ctk_smoke_build_plan(ctk_arena *arena, const ctk_tree *tree, bool may_be_gpu,
                          ctk_smoke_build *build, ctk_error *err)
{
    const char *directory;
    if (!ctk_temporary_directory(arena, &directory, err))
        return false;
    const cJSON *table = ctk_data(arena, "smoke");
    build->nvcc = (ctk_process){.argv = shared_arguments(arena, tree),
                                .environment = clean_environment(arena, table),
                                .directory = ctk_absolute_path(arena, directory)};
    CTK_DATA_EACH (entry, table, "programs")
        if (may_be_gpu || !ctk_json_flag(entry, "needs_gpu"))
            add_program(arena, build, entry, ctk_json_string(entry, "name"),
                        ctk_json_strings(arena, entry, "arguments"),
                        ctk_json_strings(arena, entry, "checks"));
    ctk_components known = ctk_components_load(arena);
    CTK_EACH (name, tree->target->components) {
        const ctk_component *component = ctk_component_named(known, *name);
        if (component && !component->base && component->libraries.count)
            plan_library(arena, build, table, component->name, tree);
    }
    return write_sources(arena, directory, err);
}

void ctk_smoke_build_program(const ctk_smoke_build *build, ctk_smoke_program *program)
{
    CTK_SCOPED_ARENA(arena);
    ctk_process nvcc = build->nvcc;
    nvcc.argv = (ctk_strings){0};
    ctk_strings_append(&arena, &nvcc.argv, build->nvcc.argv);
    ctk_strings_append(&arena, &nvcc.argv, CTK_ARGV(&arena, "-o", program->name));
    ctk_strings_append(&arena, &nvcc.argv, program->arguments);
    ctk_debug("%s", ctk_join(&arena, nvcc.argv, " "));
    const ctk_outcome outcome = ctk_smoke_run(&arena, &nvcc);
    if (outcome.status || !ctk_is_file(program->path))
        snprintf(program->failure, sizeof program->failure, "%s",
                 outcome.status ? ctk_describe_failure(&arena, "nvcc", &outcome)
                                : "nvcc reported success, and made no program");
}
