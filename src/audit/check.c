#include "ctk/audit/check.h"

#include "check_steps.h"

#include "ctk/base/interrupt.h"
#include "ctk/image/base_image.h"

enum {
    /* PREFIX/lib/TRIPLET/NAME/plugins is as deep as plugins usually lie. */
    MAX_PLUGIN_DEPTH = 4
};

typedef struct {
    ctk_audit *audit;
    ctk_prefix named;   /* the files among the operands */
    ctk_map neighbours; /* from a directory to its ctk_host */
    ctk_map inspected;  /* the libraries whose content has been checked, by path */
} checker;

static bool is_target_program(ctk_audit *audit, const char *real)
{
    const ctk_binary *binary = ctk_audit_binary(audit, real);
    return binary->type == CTK_BINARY_PROGRAM && ctk_equal(binary->machine, audit->target->arch);
}

static void add_programs(ctk_audit *audit, const char *directory, ctk_strings *programs)
{
    ctk_strings names = ctk_optional_names(audit->arena, directory);
    CTK_EACH (name, names) {
        const char *real =
            ctk_absolute_path(audit->arena, ctk_path_join(audit->arena, directory, *name));
        if (!ctk_interrupted() && ctk_is_file(real) && is_target_program(audit, real))
            CTK_PUSH(audit->arena, *programs, real);
    }
}

/* The programs that call dlopen, in the library's DIRECTORY and in the bin of its prefix. */
static ctk_host *neighbours_of(checker *self, const char *directory)
{
    ctk_audit *audit = self->audit;
    ctk_host *host = ctk_map_get(&self->neighbours, directory);
    if (host)
        return host;
    ctk_strings programs = {0};
    add_programs(audit, directory, &programs);
    const char *above = directory;
    for (int i = 0; i < MAX_PLUGIN_DEPTH; i++) {
        const bool ends = ctk_audit_matches(audit, "install_directories", ctk_path_name(above));
        above = ctk_path_parent(audit->arena, above);
        if (ends) {
            add_programs(audit, ctk_path_join(audit->arena, above, "bin"), &programs);
            break;
        }
    }
    host = ctk_host_of(audit, &self->named, programs, true);
    ctk_map_put(audit->lasting, &self->neighbours, ctk_copy(audit->lasting, directory), host);
    return host;
}

static ctk_host *host_for(checker *self, ctk_prefix *prefix, const char *path)
{
    ctk_audit *audit = self->audit;
    if (audit->named_host && (ctk_host_claims(audit, audit->named_host, path) ||
                              ctk_loads_under(audit, prefix, path, audit->named_host)))
        return audit->named_host;
    if (ctk_loads_under(audit, prefix, path, NULL))
        return NULL;
    ctk_host *near = neighbours_of(self, ctk_path_parent(audit->arena, path));
    return ctk_loads_under(audit, prefix, path, near) ? near : audit->named_host;
}

static void check_loading(checker *self, const char *path, const char *real)
{
    ctk_audit *audit = self->audit;
    const ctk_binary *binary = ctk_audit_binary(audit, real);
    const bool is_program = binary->type == CTK_BINARY_PROGRAM;
    ctk_prefix prefix = ctk_prefix_of_file(audit, is_program ? real : path);
    prefix.files = self->named.files;
    prefix.shipped = self->named.shipped;
    ctk_audit_run_paths(audit, &prefix, path, binary);
    const ctk_link_map map =
        ctk_check_process(audit, &prefix, path, is_program ? NULL : host_for(self, &prefix, path));
    CTK_EACH (each, map.objects) {
        const ctk_loaded *library = *each;
        if (library == map.first || library->of_host ||
            ctk_path_is_inside(library->path, audit->tree->root))
            continue;
        if (ctk_map_add(audit->lasting, &self->inspected, library->real))
            ctk_check_content(audit, library->path, library->real);
        ctk_audit_run_paths(audit, &prefix, library->path, library->binary);
    }
    ctk_check_cpu_features(&map);
}

static bool check_file(checker *self, const char *name, const char *real, ctk_error *err)
{
    ctk_audit *audit = self->audit;
    CTK_AUDIT_STEP(audit);
    const char *path = ctk_audit_locate(audit->arena, name);
    ctk_binary binary;
    if (!ctk_binary_read(audit->arena, name, 0, &binary, err))
        return false;
    if (!binary.machine && ctk_is_package(real))
        return ctk_check_package(audit, real, name, err);
    if (binary.type == CTK_BINARY_NONE) {
        ctk_fail(err, CTK_FAILED,
                 "%s is not an ELF program, library or object, nor an archive or package", name);
        return ctk_remedy(
            err, "name a binary, or the directory, .deb, wheel or tar that holds your binaries");
    }
    audit->subject = path;
    audit->subject_name = name;
    ctk_check_module_suffix(audit, &self->named, path);
    if (ctk_check_content(audit, path, real))
        check_loading(self, path, real);
    return true;
}

static bool check_operand(checker *self, const char *name, ctk_error *err)
{
    ctk_audit *audit = self->audit;
    if (ctk_is_image(name))
        return ctk_check_image(audit, name, err);
    const char *real = ctk_absolute_path(audit->arena, name);
    if (ctk_is_tree(real)) {
        ctk_fail(err, CTK_USAGE, "%s is a tree, not a directory of your binaries", name);
        return ctk_remedy(err, "use `ctk-sysroot verify` for a tree");
    }
    const ctk_report before = *audit->report;
    if (ctk_is_directory(name) ? !ctk_audit_directory(audit, real, name, err)
                               : !check_file(self, name, real, err))
        return false;
    /* A package may well hold only scripts or data. */
    if (audit->report->binaries > before.binaries || ctk_ends_with(name, ".whl") ||
        ctk_is_deb(real) ||
        ctk_report_count(audit->report, CTK_SEVERITY_ERROR) >
            ctk_report_count(&before, CTK_SEVERITY_ERROR))
        return true;
    ctk_fail(err, CTK_FAILED, "%s holds no program, library, object or archive", name);
    return ctk_remedy(err, "name the directory that the build wrote to, a tar of the installed "
                           "files, or an OCI archive");
}

static void note_operands(checker *self, ctk_strings paths)
{
    ctk_audit *audit = self->audit;
    ctk_strings programs = {0};
    CTK_EACH (path, paths) {
        if (ctk_interrupted() || !ctk_is_file(*path))
            continue;
        const char *real = ctk_absolute_path(audit->arena, *path);
        ctk_prefix_add_file(audit->arena, &self->named, *path);
        if (is_target_program(audit, real))
            CTK_PUSH(audit->arena, programs, real);
        else
            CTK_PUSH(audit->arena, self->named.shipped, real);
    }
    if (programs.count && programs.count < paths.count)
        audit->named_host = ctk_host_of(audit, &self->named, programs, false);
}

bool ctk_check(ctk_arena *arena, const ctk_tree *tree, ctk_strings paths, ctk_report *report,
               ctk_error *err)
{
    ctk_audit audit = ctk_audit_open(arena, tree, report);
    ctk_audit_add_layer(&audit);
    checker self = {&audit, .named = {.root = "/", .guessed = true}};
    note_operands(&self, paths);
    CTK_EACH (path, paths)
        if (!ctk_interrupt_check(err) || !check_operand(&self, *path, err))
            return false;
    ctk_audit_note_limits(&audit);
    ctk_report_sort(arena, report);
    return ctk_interrupt_check(err);
}
