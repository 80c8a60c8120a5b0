/* What check, verify and bundle share: the tree, the facts of profiles/audit.json, the report.
 * Paths here are absolute paths of this machine, with the symlinks in their directories resolved.
 */
#ifndef CTK_AUDIT_AUDIT_H
#define CTK_AUDIT_AUDIT_H

#include "ctk/audit/findings.h"
#include "ctk/catalog/components.h"
#include "ctk/elf/binary.h"
#include "ctk/shell/layer_view.h"

typedef struct {
    const cJSON *data; /* profiles/audit.json */
    ctk_components components;
} ctk_audit_facts;

ctk_audit_facts ctk_audit_facts_load(ctk_arena *arena);
/* The component that has a library of this name; NULL also where other software uses the name. */
const ctk_component *ctk_audit_any_component(const ctk_audit_facts *facts, const char *library);
/* The same, if only NVIDIA builds it. A library of OpenCV may well be the user's own. */
const ctk_component *ctk_audit_component(const ctk_audit_facts *facts, const char *library);
/* As ctk_walk, but without trees, version control and the build systems' trial programs. */
bool ctk_audit_walk(ctk_arena *arena, const ctk_audit_facts *facts, const char *directory,
                    ctk_files *files, ctk_error *err);

/* The values of a field in the header of a control file or of Python's metadata. */
ctk_strings ctk_audit_fields(ctk_arena *arena, const char *path, const char *name);
bool ctk_audit_has_any(ctk_arena *arena, const char *directory, ctk_strings names);

/* What is known of one file. It lasts as long as the audit. */
typedef struct ctk_inspected {
    const char *path;
    ctk_binary binary;
    bool has_symbols;   /* ctk_audit_symbols has read them into the binary */
    const char *damage; /* what is wrong with those */
    bool stub_known;
    bool stub;
    const char *illegal; /* the instructions in it that the CPU lacks, or NULL */
    bool tests_cpu;      /* it can find out which CPU it runs on */
    size_t process;      /* the last one that was bound with this file in it */
    bool bound;          /* the suppliers define all that it needs */
    CTK_VECTOR(struct ctk_inspected *) suppliers;
} ctk_inspected;
typedef CTK_VECTOR(ctk_inspected *) ctk_inspected_files;

typedef struct {
    ctk_arena *arena;
    ctk_arena *lasting; /* the same, except within a CTK_AUDIT_STEP */
    const ctk_tree *tree;
    const ctk_target *target;
    ctk_audit_facts facts;
    const char *sysroot;         /* NULL where the tree has none */
    const ctk_layer_view *layer; /* NULL unless it lies over the sysroot */
    bool in_image;               /* the sysroot is an unpacked image, which is also the subject */
    bool lacks_cuda;             /* that image has only the CUDA that it brings */
    const char *cuda_directory;
    ctk_strings system_directories;
    ctk_strings cpu_features;
    ctk_map binaries;
    ctk_map *followed;          /* ctk_prefix_follow's answers for the tree's paths */
    ctk_strings tree_libraries; /* those that the linker finds, once a remedy has needed them */
    ctk_files *opt_files;       /* those of the sysroot's /opt, likewise */
    size_t processes;           /* how many were bound */
    size_t searches;            /* how many remedies have searched for a symbol */

    ctk_report *report;
    const char *subject;         /* the file or directory under inspection */
    const char *subject_name;    /* what findings call it */
    struct ctk_host *named_host; /* what the programs among the operands load, or NULL */
    bool only_warn; /* for this step: the faults are not the user's, or may not matter */
    size_t *trial;  /* if set, errors are only counted here */
} ctk_audit;

typedef struct {
    ctk_audit *audit;
    ctk_arena *outer;
    const char *subject, *subject_name;
    bool only_warn;
} ctk_audit_step;
ctk_audit_step ctk_audit_step_begin(ctk_audit *audit, ctk_arena *arena);
void ctk_audit_step_end(const ctk_audit_step *step);
/* Gives the audit an arena that is freed at the end of the scope, so that memory does not grow with
 * the work. Findings and what is known of files outlive it; a new subject or only_warn does not. */
#define CTK_AUDIT_STEP(audit)                                                                      \
    CTK_SCOPED_ARENA(step_arena_);                                                                 \
    __attribute__((cleanup(ctk_audit_step_end), unused)) const ctk_audit_step step_ =              \
        ctk_audit_step_begin(audit, &step_arena_)

ctk_audit ctk_audit_open(ctk_arena *arena, const ctk_tree *tree, ctk_report *report);
/* From here on, a path in the sysroot may lead to a file that was installed in the shell. */
void ctk_audit_add_layer(ctk_audit *audit);
/* What the board calls a PATH in the sysroot or the layer's view; NULL for any other. */
const char *ctk_audit_board_path(const ctk_audit *audit, const char *path);
/* As ctk_absolute_path, but through the layer. */
const char *ctk_audit_real(const ctk_audit *audit, const char *path);
/* Does the sysroot or the layer have a file at this PATH of the board? */
bool ctk_audit_board_has(const ctk_audit *audit, const char *path);
/* What the loader reads of a file. One that cannot be read counts as damaged. */
const ctk_binary *ctk_audit_binary(ctk_audit *audit, const char *path);
ctk_inspected *ctk_audit_inspect(ctk_audit *audit, const char *path);
/* Never NULL; empty where they cannot be read. */
const ctk_symbols *ctk_audit_symbols(ctk_audit *audit, ctk_inspected *file);
bool ctk_audit_defines(ctk_audit *audit, const char *path, const char *symbol);
/* Does the file have a relocation against a symbol of this name that it does not define? */
bool ctk_audit_imports(ctk_audit *audit, const char *path, const char *symbol);
/* Does a pattern of the LIST in profiles/audit.json match TEXT? */
bool ctk_audit_matches(const ctk_audit *audit, const char *list, const char *text);
/* The first entry of the LIST in profiles/audit.json whose "library" matches, or NULL. */
const cJSON *ctk_audit_rule(const ctk_audit *audit, const char *list, const char *library);
/* Did a build system leave its own files in DIRECTORY? */
bool ctk_audit_is_build(const ctk_audit *audit, const char *directory);
/* Is PATH in a copy of a board's root file system? Its faults are only warnings. */
bool ctk_audit_is_boards(const ctk_audit *audit, const char *path);
/* Does the GPU driver bring a library of this name? */
bool ctk_audit_is_driver(const ctk_audit *audit, const char *library);
/* Is PATH the sysroot's copy of a file in one of the board's prefixes? */
bool ctk_audit_in_prefix(const ctk_audit *audit, const char *path);
/* What findings call a path. */
const char *ctk_audit_name(const ctk_audit *audit, const char *path);
/* Reports a finding, and alone decides its severity: that of its kind if the fault is CERTAIN and
 * the step is not only_warn, else a warning. FILE is a path; FORMAT gives the cause. */
void ctk_audit_suspect(ctk_audit *audit, bool certain, ctk_finding_kind kind, const char *file,
                       const char *remedy, const char *format, ...) CTK_PRINTF(6);
/* The same, with the usual severity of its kind. */
#define ctk_audit_find(audit, ...) ctk_audit_suspect(audit, true, __VA_ARGS__)
void ctk_audit_corrupt(ctk_audit *audit, const char *file, const char *damage);

/* Warns of what this tree cannot tell about the target. */
void ctk_audit_note_limits(ctk_audit *audit);

/* The tree's stub for a library, or NULL. */
const char *ctk_audit_stub_for(const ctk_audit *audit, const char *library);
/* Is this file one of NVIDIA's stubs, wherever it has been copied? */
bool ctk_audit_is_stub(ctk_audit *audit, const char *path);

/* Reports a corrupt file or the wrong architecture, and then returns false. */
bool ctk_audit_machine(ctk_audit *audit, const char *path, const ctk_binary *binary,
                       const char *arch);
/* Reports the tree's GPUs that the binary has no device code for. */
void ctk_audit_device_code(ctk_audit *audit, const char *path, const ctk_binary *binary,
                           bool nvidia);
/* Reports those for which nvlink finds no machine code in the tree's libcudadevrt.a. */
void ctk_audit_device_runtime(ctk_audit *audit);

#endif
