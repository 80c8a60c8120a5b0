/* Commands and their arguments. A command is one file, and one row in src/cli/commands.c. */
#ifndef CTK_CLI_CLI_H
#define CTK_CLI_CLI_H

#include "ctk/audit/findings.h"
#include "ctk/base/log.h"
#include "ctk/project/task.h"
#include "ctk/tree/tree.h"

/* Lists of options end with {0}. */
typedef struct {
    const char *name;  /* without the dashes */
    char letter;       /* 0 for none */
    const char *value; /* what --help calls its value; NULL for a flag */
    const char *help;
    bool repeatable;
} ctk_option;

/* The shared options that a command takes, beside -q, -v and --help. */
enum {
    CTK_TAKES_JSON = 1,    /* --json */
    CTK_TAKES_CACHE = 2,   /* --cache */
    CTK_TAKES_REQUEST = 4, /* a REQUEST, with --mirror, --offline and -j */
    CTK_TAKES_PROGRAM = 8, /* a program and its arguments, after the operands or `--` */
    CTK_PROGRAM_IS_OPTIONAL = 16,
    CTK_TAKES_SOURCES = 32,     /* --mirror, --offline, -j and --cache, without a REQUEST */
    CTK_PASSES_OPTIONS_ON = 64, /* what is not its own option is the program's, in any order */
    CTK_TAKES_TREE = 128,       /* TREE may come before the operands, and does not count as one */
    CTK_NEEDS_OUTPUT = 256,     /* -o must be given */
    CTK_ONLY_REPORTS = 512,     /* its text is no result, so -q hides it */
};

enum {
    CTK_ANY_NUMBER = -1
};

typedef struct {
    const char *name;
    const char *value;
} ctk_argument;

typedef struct {
    ctk_arena *arena; /* lasts as long as the command */
    const struct ctk_command *command;
    const char *tree_path; /* the TREE operand, or the project's tree */
    ctk_tree tree;
    ctk_strings operands; /* without TREE */
    ctk_strings program;
    CTK_VECTOR(ctk_argument) arguments;
    ctk_store_options sources;
    /* A command fills this and prints its text with ctk_print. --json shows this instead of that.
     */
    cJSON *result;
    int status; /* the exit status if the command returns true: set 1 for a fault found */
} ctk_invocation;

typedef struct ctk_command {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    unsigned takes;
    const ctk_option *options; /* its own, or NULL */
    int min_operands;
    int max_operands;
    bool (*run)(ctk_invocation *call, ctk_error *err);
} ctk_command;

/* Ends with NULL. The first is the default. */
extern const ctk_command *const ctk_commands[];

/* The options of a REQUEST that set a key of the profile. */
extern const ctk_option ctk_profile_options[];

/* Each by an option's name. The value is NULL where the option was not given. */
bool ctk_cli_flag(const ctk_invocation *call, const char *name);
const char *ctk_cli_value(const ctk_invocation *call, const char *name);
ctk_strings ctk_cli_values(const ctk_invocation *call, const char *name);
/* Leaves NUMBER as it is where the option was not given. */
bool ctk_cli_number(const ctk_invocation *call, const char *name, unsigned min, unsigned max,
                    unsigned *number, ctk_error *err);
/* Where the option NAME is given, these fail unless OTHER is, and if OTHER is. */
bool ctk_cli_needs(const ctk_invocation *call, const char *name, const char *other, ctk_error *err);
bool ctk_cli_excludes(const ctk_invocation *call, const char *name, const char *other,
                      ctk_error *err);
/* Gives the command's usage as the remedy, and returns false. */
bool ctk_cli_show_usage(const ctk_invocation *call, ctk_error *err);

typedef CTK_VECTOR(const ctk_option *) ctk_options;
/* Its own options, then the shared ones. */
ctk_options ctk_cli_options(ctk_arena *arena, const ctk_command *command);
/* Picks the command from the WORDS after the program's name, and fills in the call. */
bool ctk_cli_parse(ctk_strings words, ctk_invocation *call, ctk_error *err);
/* tree_operand.c. Is WORD, the first operand, TREE? Otherwise it is a file or the program. */
bool ctk_cli_names_tree(const ctk_invocation *call, const char *word, bool after_dashes);
/* The tree is the project's if TREE was left out or is a project's directory. */
bool ctk_cli_open_tree(ctk_invocation *call, ctk_error *err);
void ctk_cli_print_overview(void);
void ctk_cli_print_help(const ctk_command *command);

/* request.c. The options that describe a tree (--cuda, --with and so on) as a profile document
 * without "extends". Lists are split into items; other values, paths too, stay as typed. */
cJSON *ctk_cli_profile_document(const ctk_invocation *call);
ctk_task_options ctk_cli_task_options(const ctk_invocation *call);
/* Where --lock is given, the options that would change it are refused. */
bool ctk_cli_open_task(const ctk_invocation *call, ctk_task *task, ctk_error *err);
/* For a command that reads the indexes of one profile. */
bool ctk_cli_open_profile(const ctk_invocation *call, ctk_task *task, ctk_error *err);
/* "jetpack-6.2: CUDA 12.6.1 for linux-aarch64, ..." */
const char *ctk_cli_describe_target(ctk_arena *arena, const ctk_target *target);

/* report.c. Prints the document on standard output, with or without --json. */
void ctk_cli_print_json(const cJSON *document);
/* A line of text, unless VALUE is NULL, and a field of the result, named LABEL in lower case. */
void ctk_cli_field(const ctk_invocation *call, const char *label, const char *value);
void ctk_cli_list_field(const ctk_invocation *call, const char *label, ctk_strings values);
/* Has REPORT accept the findings that --allow and the project file name. */
bool ctk_cli_allow_findings(const ctk_invocation *call, ctk_report *report, ctk_error *err);
/* Gives the findings, then VERDICT where there is no error, and sets the exit status. */
void ctk_cli_print_report(ctk_invocation *call, const ctk_report *report, const char *verdict);

#endif
