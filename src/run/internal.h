/* A run on a board. One shell stays open there for the whole run: it owns the run's directory, and
 * removes it however the connection ends. Files and programs use other ssh commands beside it. */
#ifndef CTK_RUN_INTERNAL_H
#define CTK_RUN_INTERNAL_H

#include "ctk/base/fs.h"
#include "ctk/base/log.h"
#include "ctk/elf/binary.h"
#include "ctk/run/board.h"

#define CTK_ANSWER_SECONDS 30
/* In the directory on the board, this machine's /PATH is CTK_MIRROR/PATH. */
#define CTK_MIRROR "host"
/* For find -printf: the type, the time, and all that shows a change, then the name. */
#define CTK_LISTING_FORMAT "%y %T@ %C@ %i %s %m|%p\\0"
/* Login scripts print what they like, so a command's answer follows this and a NUL. */
#define CTK_ANSWER_MARK "ctk-board answer"

typedef struct {
    const char *path; /* relative to the directory on the board */
    enum {
        CTK_PUT_DIRECTORY,
        CTK_PUT_SYMLINK, /* to SOURCE */
        CTK_PUT_TEXT,    /* SOURCE is the content, which is never cached */
        CTK_PUT_FIFO,
        CTK_PUT_FILE,    /* these two go through the board's cache */
        CTK_PUT_LIBRARY, /* the bundle's are large, so they are used where they lie */
    } kind;
    const char *source;
    struct stat status; /* the source's */
    const char *sha256; /* NULL until it is known */
    const char *origin; /* the user's file, resolved; NULL for what is made for the run */
    bool shared;        /* parallel tests may change or remove it */
} ctk_board_file;

struct ctk_remote {
    ctk_arena *arena;
    ctk_run_request request;
    const char *destination;
    const char *scratch; /* on this machine */
    const char *bundle;  /* where to leave the bundle on this machine; or NULL */
    /* ssh.c */
    ctk_strings options;
    bool has_socket; /* the shell shares its connection */
    pid_t pid;
    int shell;
    int errors;
    const char *answer; /* the shell's latest; NULL before the first */
    /* workspace.c. The lists are empty unless something is shared. */
    const char *work;                 /* the programs' working directory, relative to the run's */
    ctk_strings roots;                /* the shared paths: absolute, also as they were typed */
    ctk_strings trees;                /* these are not sent */
    ctk_strings leaving;              /* the symlinks, as in FILES, whose targets are not sent */
    ctk_strings binaries;             /* the shared programs and libraries for the target */
    CTK_VECTOR(ctk_board_file) files; /* of two with one path, the later counts */
    /* These are unset until something is sent. The paths are on the board. */
    const char *directory;
    const char *home;
    int64_t time_shift; /* added to the files' times, so that none is in the board's future */
};

/* ssh.c. The shell's input ends when the board's arena is freed, or when this process dies. */
bool ctk_ssh_open(ctk_remote *board, ctk_error *err);
/* Has the shell run SCRIPT. An interrupt ends only the first wait, so that cleaning up works. */
bool ctk_ssh_ask(ctk_remote *board, const char *script, ctk_error *err);
/* The arguments that run COMMAND beside that shell, where possible over the same connection. */
ctk_strings ctk_ssh_command(const ctk_remote *board, const char *command);

/* machine.c. OUTPUT is that of facts.sh. */
ctk_machine ctk_machine_parse(ctk_arena *arena, const char *output);

/* board.c. The value on the line "ctk-board KEY VALUE" of the shell's latest answer, or NULL. */
const char *ctk_board_fact(const ctk_remote *board, const char *key);
/* The arguments that start the job of that index. */
ctk_strings ctk_board_command(const ctk_remote *board, size_t job);
/* Sets the fact "status" once the job has ended, and "view" if it had a mount namespace. */
bool ctk_board_report(ctk_remote *board, size_t job, ctk_error *err);
/* Runs a command that reads the file INPUT. Its output goes to the file OUTPUT, or is captured if
 * that is NULL. Fails if the connection does. */
bool ctk_board_pipe(const ctk_remote *board, const char *command, const char *input,
                    const char *output, ctk_outcome *outcome, ctk_error *err);
/* Runs a shell script of any size in the run's directory. Its RECORDS each end with a NUL. */
bool ctk_board_list(const ctk_remote *board, const char *script, ctk_strings *records,
                    ctk_error *err);
/* Times in nanoseconds. The text is SECONDS.FRACTION, with nine digits or more after the point. */
int64_t ctk_board_parse_time(const char *text);
int64_t ctk_nanoseconds(struct timespec time);
struct timespec ctk_timespec(int64_t nanoseconds);

/* workspace.c. Lists the program and all that is shared, except hidden files, trees and objects. */
bool ctk_workspace_read(ctk_remote *board, const ctk_tree *tree, ctk_error *err);
bool ctk_is_shared(const ctk_remote *board, const char *absolute_path);
const char *ctk_mirrored(const ctk_remote *board, const char *absolute_path);
/* What cannot be read is of the type CTK_BINARY_NONE, as a script is. */
ctk_binary ctk_binary_at(ctk_arena *arena, const char *path);
/* Is PATH a program or a shared library for the tree's target? */
bool ctk_is_target_binary(const ctk_tree *tree, const char *path);

/* environment.c. Puts the test's own variables before the request's; a bare NAME unsets it. */
bool ctk_add_test_environment(ctk_remote *board, ctk_error *err);
/* Does this variable go before the board's own value, instead of replacing it? */
bool ctk_is_search_path(const char *name);

/* payload.c. The name under which --copy puts PATH there, and --copy-back puts it here. */
const char *ctk_copy_name(ctk_arena *arena, const char *path);
/* job.c. LIBRARIES are the bundle's directories, relative to the directory on the board. */
const char *ctk_job_script(const ctk_remote *board, const ctk_tree *tree, ctk_strings argv,
                           ctk_strings libraries);
/* transfer.c. Makes the run's directory, and sends the files that the board's cache lacks. */
bool ctk_board_transfer(ctk_remote *board, const char *scratch, ctk_error *err);

/* Names on the board are absolute, or relative to the run's directory. */
typedef struct {
    const char *name;
    mode_t mode;        /* with the file type; 0 until it is fetched */
    int64_t time;       /* in nanoseconds, by this machine's clock */
    const char *source; /* a file here with the content, or the target of a symlink */
    ctk_digest digest;
} ctk_file_change;

typedef struct {
    CTK_VECTOR(ctk_file_change) changed; /* each directory before its contents */
    ctk_map present;      /* by name: text that begins with find's letter for its type */
    ctk_strings followed; /* the leaving symlinks that the program used */
} ctk_file_changes;

/* changes.c. Lists what is shared and the PATHS, and what was written where an argument points. */
bool ctk_changes_list(const ctk_remote *board, ctk_strings paths, ctk_file_changes *changes,
                      ctk_error *err);
/* After a failure, those that did arrive are still usable. */
bool ctk_changes_fetch(const ctk_remote *board, ctk_file_changes *changes, ctk_error *err);

typedef struct ctk_results ctk_results;
/* results.c. Records what --copy-back will replace. Call it before anything is sent. */
ctk_results *ctk_results_prepare(const ctk_remote *board);
/* Makes the program's changes here. If one would lose something, it fails and keeps both. */
bool ctk_results_fetch(ctk_results *results, ctk_error *err);

typedef struct {
    ctk_arena *arena;
    const ctk_tree *tree;
    const ctk_run_request *request;
    ctk_outcome *outcome;
    const char *scratch;
    ctk_buffer script;
    pid_t *qemu; /* 0 once it has ended */
} ctk_gdb;

/* gdb.c. Finds the debugger, before anything is started or sent. */
bool ctk_gdb_check(const ctk_tree *tree, const ctk_run_request *request, ctk_error *err);
/* These return when gdb has ended; with a gdb_script, when the program has. */
bool ctk_gdb_here(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
                  ctk_outcome *outcome, ctk_error *err);
bool ctk_gdb_on_board(ctk_remote *board, const ctk_tree *tree, ctk_outcome *outcome,
                      ctk_error *err);

/* The steps that gdb_shell.c shares. */
bool ctk_gdb_open(ctk_gdb *s, ctk_error *err);
/* Forks the process that becomes QEMU, and kills it with the arena. It stays in our process group,
 * since Ctrl-C stops the program only by reaching QEMU. */
bool ctk_gdb_fork(ctk_gdb *s, ctk_error *err);
/* Waits until QEMU has made SOCKET, which may be NULL, or has ended. */
bool ctk_gdb_await(const ctk_gdb *s, const char *socket, ctk_error *err);
/* gdb tries a library's path below the SYSROOT, and then its bare name in DIRECTORIES. */
bool ctk_gdb_attach(ctk_gdb *s, const char *program, const char *sysroot, ctk_strings directories,
                    const char *target, ctk_error *err);

/* layer.c. Fills DIRECTORY with symlinks to the libraries that the layer adds for PROGRAM. */
bool ctk_link_layer_libraries(const ctk_tree *tree, const char *program, const char *directory,
                              ctk_error *err);
/* scratch.c. As ctk_temporary_directory, but it is removed even if this process is killed. */
bool ctk_run_scratch(ctk_arena *arena, const char **path, ctk_error *err);

#endif
