#include "ctk/audit/audit.h"

#include "ctk/base/interrupt.h"
#include "ctk/catalog/cpus.h"
#include "ctk/catalog/data.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

ctk_audit_facts ctk_audit_facts_load(ctk_arena *arena)
{
    return (ctk_audit_facts){ctk_data(arena, "audit"), ctk_components_load(arena)};
}

const ctk_component *ctk_audit_any_component(const ctk_audit_facts *facts, const char *library)
{
    return ctk_json_matches(facts->data, "ambiguous_libraries", library)
               ? NULL
               : ctk_component_of_library(facts->components, library);
}

const ctk_component *ctk_audit_component(const ctk_audit_facts *facts, const char *library)
{
    const ctk_component *component = ctk_audit_any_component(facts, library);
    return component && component->kind != CTK_FROM_OS ? component : NULL;
}

bool ctk_audit_walk(ctk_arena *arena, const ctk_audit_facts *facts, const char *directory,
                    ctk_files *files, ctk_error *err)
{
    ctk_files all;
    if (!ctk_walk(arena, directory, &all, err))
        return false;
    *files = (ctk_files){0};
    const char *skipped = NULL;
    CTK_EACH (file, all) {
        if (!ctk_interrupt_check(err))
            return false;
        if (skipped && ctk_path_is_inside(file->path, skipped))
            continue;
        if (S_ISDIR(file->status.st_mode) &&
            (ctk_json_matches(facts->data, "skipped_directories",
                              ctk_format(arena, "/%s", file->path)) ||
             ctk_is_tree(ctk_path_join(arena, directory, file->path))))
            skipped = file->path;
        else
            CTK_PUSH(arena, *files, *file);
    }
    return true;
}

ctk_audit ctk_audit_open(ctk_arena *arena, const ctk_tree *tree, ctk_report *report)
{
    const ctk_target *target = tree->target;
    ctk_audit audit = {
        .arena = arena,
        .lasting = arena,
        .followed = CTK_NEW(arena, ctk_map),
        .tree = tree,
        .target = target,
        .facts = ctk_audit_facts_load(arena),
        .cuda_directory =
            ctk_tree_path(arena, tree, ctk_path_join(arena, target->target_dir, "lib")),
        .cpu_features = ctk_cpu_features(arena, target->cpu),
        .report = report,
    };
    if (target->os || target->rootfs) {
        audit.sysroot = ctk_tree_path(arena, tree, CTK_SYSROOT);
        audit.system_directories = ctk_tree_system_directories(arena, tree);
        CTK_EACH (directory, audit.system_directories)
            *directory = ctk_tree_path(arena, tree, *directory);
    }
    return audit;
}

ctk_audit_step ctk_audit_step_begin(ctk_audit *audit, ctk_arena *arena)
{
    const ctk_audit_step step = {audit, audit->arena, audit->subject, audit->subject_name,
                                 audit->only_warn};
    audit->arena = arena;
    return step;
}

void ctk_audit_step_end(const ctk_audit_step *step)
{
    step->audit->arena = step->outer;
    step->audit->subject = step->subject;
    step->audit->subject_name = step->subject_name;
    step->audit->only_warn = step->only_warn;
}

static ctk_binary read_binary(ctk_arena *arena, const char *path, unsigned parts)
{
    ctk_binary binary;
    ctk_error err;
    if (!ctk_binary_read(arena, path, parts, &binary, &err))
        binary = (ctk_binary){.type = CTK_BINARY_DAMAGED, .damage = ctk_copy(arena, err.cause)};
    return binary;
}

ctk_inspected *ctk_audit_inspect(ctk_audit *audit, const char *path)
{
    ctk_inspected *file = ctk_map_get(&audit->binaries, path);
    if (file)
        return file;
    file = CTK_NEW(audit->lasting, ctk_inspected);
    file->path = ctk_copy(audit->lasting, path);
    file->binary = read_binary(audit->lasting, path, 0);
    ctk_map_put(audit->lasting, &audit->binaries, file->path, file);
    return file;
}

const ctk_binary *ctk_audit_binary(ctk_audit *audit, const char *path)
{
    return &ctk_audit_inspect(audit, path)->binary;
}

const ctk_symbols *ctk_audit_symbols(ctk_audit *audit, ctk_inspected *file)
{
    if (!file->has_symbols) {
        const ctk_binary whole = read_binary(audit->lasting, file->path, CTK_READ_DYNAMIC_SYMBOLS);
        file->binary.symbols = whole.symbols;
        file->damage = whole.damage;
        file->has_symbols = true;
    }
    return &file->binary.symbols;
}

bool ctk_audit_defines(ctk_audit *audit, const char *path, const char *symbol)
{
    return ctk_symbols_find(ctk_audit_symbols(audit, ctk_audit_inspect(audit, path)),
                            &(ctk_reference){.name = symbol, .needs_code = true});
}

bool ctk_audit_imports(ctk_audit *audit, const char *path, const char *symbol)
{
    const ctk_symbols *symbols = ctk_audit_symbols(audit, ctk_audit_inspect(audit, path));
    CTK_EACH (reference, symbols->references)
        if (ctk_equal(reference->name, symbol))
            return true;
    return false;
}

bool ctk_audit_matches(const ctk_audit *audit, const char *list, const char *text)
{
    return ctk_json_matches(audit->facts.data, list, text);
}

const cJSON *ctk_audit_rule(const ctk_audit *audit, const char *list, const char *library)
{
    CTK_DATA_EACH (rule, audit->facts.data, list)
        if (ctk_glob(ctk_json_string(rule, "library"), library))
            return rule;
    return NULL;
}

bool ctk_audit_is_boards(const ctk_audit *audit, const char *path)
{
    return audit->target->rootfs && ctk_path_is_inside(path, audit->sysroot);
}

bool ctk_audit_is_driver(const ctk_audit *audit, const char *library)
{
    return ctk_audit_matches(audit, "driver_libraries", library) ||
           (ctk_equal(audit->target->kind, "aarch64") &&
            ctk_audit_matches(audit, "jetson_libraries", library));
}

bool ctk_audit_in_prefix(const ctk_audit *audit, const char *path)
{
    const char *on_board = ctk_audit_board_path(audit, path);
    return on_board && ctk_target_prefix_of(audit->target, on_board);
}

const char *ctk_audit_name(const ctk_audit *audit, const char *path)
{
    if (!audit->subject || !ctk_starts_with(path, audit->subject))
        return path;
    const char *rest = path + strlen(audit->subject);
    if (*rest == '/')
        return ctk_path_join(audit->arena, audit->subject_name, rest + 1);
    /* An archive's member follows it in brackets. */
    if (!*rest || *rest == '(')
        return ctk_format(audit->arena, "%s%s", audit->subject_name, rest);
    return path;
}

void ctk_audit_suspect(ctk_audit *audit, bool certain, ctk_finding_kind kind, const char *file,
                       const char *remedy, const char *format, ...)
{
    const ctk_severity severity =
        certain && !audit->only_warn ? ctk_finding_severity(kind) : CTK_SEVERITY_WARNING;
    if (audit->trial) {
        *audit->trial += severity == CTK_SEVERITY_ERROR;
        return;
    }
    char *cause = NULL;
    va_list args;
    va_start(args, format);
    if (vasprintf(&cause, format, args) < 0)
        cause = NULL;
    va_end(args);
    ctk_report_add(
        audit->lasting, audit->report,
        (ctk_finding){kind, severity, ctk_audit_name(audit, file), ctk_must(cause), remedy});
    free(cause);
}

void ctk_audit_corrupt(ctk_audit *audit, const char *file, const char *damage)
{
    ctk_audit_find(audit, CTK_FINDING_DAMAGED_FILE, file, "build or copy it again",
                   "is corrupt: %s", damage);
}

bool ctk_audit_machine(ctk_audit *audit, const char *path, const ctk_binary *binary,
                       const char *arch)
{
    if (binary->type == CTK_BINARY_DAMAGED) {
        ctk_audit_corrupt(audit, path, binary->damage);
        return false;
    }
    if (!binary->machine || binary->type == CTK_BINARY_NONE ||
        binary->type == CTK_BINARY_DEVICE_CODE || ctk_equal(binary->machine, arch))
        return true;
    ctk_audit_find(audit, CTK_FINDING_WRONG_MACHINE, path,
                   "build it with the tree's compilers (toolchain.cmake, or `ctk-sysroot exec`), "
                   "in a fresh build directory",
                   "is built for %s, not for %s", binary->machine, arch);
    return false;
}

void ctk_audit_note_limits(ctk_audit *audit)
{
    if (!audit->sysroot)
        ctk_audit_find(audit, CTK_FINDING_NOT_CHECKED, audit->tree->root,
                       "assemble the tree with --os or --rootfs",
                       "has no sysroot, so libraries other than CUDA's and the GLIBC, GLIBCXX and "
                       "CXXABI versions were not checked");
}
