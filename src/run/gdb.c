/* gdb reaches QEMU through a private socket, and a board through ssh, so no port is ever open. */
#include "ctk/base/embedded.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/output_file.h"
#include "internal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define SCRIPT_HEADER "# Written by `ctk-sysroot run`, which replaces it.\n"

enum {
    MAX_SCRIPT_SIZE = 1 << 20,
    POLL_MS = 20,
    BOARD_POLL_MS = 200,
    LONGEST_SCRATCH_PREFIX = 80, /* a socket's name has 108 bytes */
};

static const char *find_gdb(ctk_arena *arena, const ctk_tree *tree)
{
    const char *chosen = getenv("CTK_SYSROOT_GDB");
    if (chosen && *chosen)
        return chosen;
    const ctk_strings names =
        CTK_ARGV(arena, "gdb-multiarch", ctk_format(arena, "%s-gdb", tree->target->triplet));
    CTK_EACH (name, names)
        if (ctk_find_program(arena, *name))
            return *name;
    /* Fedora's and Arch's gdb know every architecture. */
    const ctk_process probe = {
        .argv = CTK_ARGV(arena, "gdb", "-nx", "-batch", "-ex", "set architecture aarch64")};
    ctk_outcome outcome;
    ctk_error absent;
    return ctk_process_run(arena, &probe, &outcome, &absent) &&
                   (ctk_runs_natively(tree) || outcome.status == 0)
               ? "gdb"
               : NULL;
}

/* The option is easily taken for one that reads the user's commands. */
static bool may_replace_script(ctk_arena *arena, const char *path, ctk_error *err)
{
    ctk_bytes text;
    if (!ctk_is_file(path) || (ctk_read_file(arena, path, MAX_SCRIPT_SIZE, &text, err) &&
                               (!text.size || ctk_starts_with(text.data, SCRIPT_HEADER))))
        return true;
    ctk_fail(err, CTK_USAGE, "--gdb-script would replace %s, which it did not write", path);
    return ctk_remedy(err, "give it a new file; to run your own commands, use --gdb and `source` "
                           "them");
}

bool ctk_gdb_check(const ctk_tree *tree, const ctk_run_request *request, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *program = request->argv.items[0];
    if (!request->gdb_script)
        return find_gdb(&arena, tree) || ctk_need_program("gdb-multiarch", "gdb-multiarch", err);
    if (!request->destination && ctk_runs_natively(tree)) {
        ctk_fail(err, CTK_USAGE,
                 "--gdb-script is for QEMU or a board, and this machine runs '%s' itself", program);
        return ctk_remedy(err, "use --gdb, or start the program from your debugger");
    }
    return ctk_check_not_input(request->gdb_script, CTK_ARGV(&arena, program, tree->root), err) &&
           may_replace_script(&arena, request->gdb_script, err);
}

static const char *sysroot_of(const ctk_gdb *s)
{
    const char *prefix = getenv("QEMU_LD_PREFIX");
    if (s->tree->target->os)
        return ctk_tree_path(s->arena, s->tree, CTK_SYSROOT);
    return prefix ? prefix : ctk_format(s->arena, "/usr/%s", s->tree->target->triplet);
}

bool ctk_gdb_open(ctk_gdb *s, ctk_error *err)
{
    const char *prefix = ctk_temporary_prefix(s->arena);
    const char *tmpdir = getenv("TMPDIR");
    /* gdb's commands take a socket's name and a search path with no quoting. */
    const bool usable = strlen(prefix) <= LONGEST_SCRATCH_PREFIX && ctk_is_word(prefix, "/._-");
    s->script = (ctk_buffer){.arena = s->arena};
    ctk_buffer_text(&s->script, SCRIPT_HEADER "set breakpoint pending on\n");
    if (s->tree->target->os && (s->request->destination || !ctk_runs_natively(s->tree)))
        ctk_buffer_format(&s->script, "set debug-file-directory %s/usr/lib/debug\n", sysroot_of(s));
    tmpdir = tmpdir ? ctk_copy(s->arena, tmpdir) : NULL;
    if (!usable)
        setenv("TMPDIR", "/tmp", true);
    const bool made = ctk_run_scratch(s->arena, &s->scratch, err);
    if (tmpdir)
        setenv("TMPDIR", tmpdir, true);
    return made;
}

static void ignore_signal(int number)
{
    (void)number;
}

/* Runs gdb, with the script as FILE, up to where the libraries are loaded and none of the
 * program's own code has run. Ctrl-C is gdb's; a handler, unlike SIG_IGN, is not inherited. */
static bool run_gdb(ctk_gdb *s, ctk_process gdb, const char *file, bool is_remote, ctk_error *err)
{
    if (ctk_binary_at(s->arena, s->request->argv.items[0]).interpreter)
        ctk_buffer_format(&s->script, "tbreak __libc_start_main\n%s\n",
                          is_remote ? "continue" : "run");
    else if (!is_remote)
        ctk_buffer_text(&s->script, "starti\n");
    ctk_buffer_text(
        &s->script,
        "echo The program is stopped before main. Set breakpoints, then `continue`.\\n\n");
    struct sigaction before;
    gdb.passthrough = true;
    gdb.time_limit = s->request->time_limit;
    if (!ctk_write_file(file, ctk_buffer_bytes(&s->script), 0600, err))
        return false;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = ignore_signal}, &before);
    const bool ran = ctk_process_run(s->arena, &gdb, s->outcome, err);
    sigaction(SIGINT, &before, NULL);
    return ran && ctk_interrupt_check(err);
}

static void stop_qemu(void *object)
{
    const pid_t *pid = object;
    if (*pid > 0 && kill(*pid, SIGKILL) == 0)
        waitpid(*pid, NULL, 0);
}

bool ctk_gdb_fork(ctk_gdb *s, ctk_error *err)
{
    s->qemu = CTK_NEW(s->arena, pid_t);
    if ((*s->qemu = fork()) < 0)
        return ctk_fail_errno(err, "cannot start QEMU");
    ctk_arena_defer(s->arena, stop_qemu, s->qemu);
    if (*s->qemu)
        return true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!s->request->gdb_script && !freopen("/dev/null", "r", stdin))
        _exit(CTK_FAILED);
    return true;
}

bool ctk_gdb_await(const ctk_gdb *s, const char *socket, ctk_error *err)
{
    int status;
    while (!socket || access(socket, F_OK) != 0) {
        if (waitpid(*s->qemu, &status, WNOHANG) == *s->qemu) {
            *s->qemu = 0;
            s->outcome->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            return true;
        }
        if (!ctk_pause(POLL_MS, NULL, err))
            return false;
    }
    return true;
}

bool ctk_gdb_attach(ctk_gdb *s, const char *program, const char *sysroot, ctk_strings directories,
                    const char *target, ctk_error *err)
{
    ctk_arena *arena = s->arena;
    const char *file = s->request->gdb_script;
    ctk_buffer_format(
        &s->script, "set sysroot %s\nset solib-search-path %s\nfile %s\ntarget remote %s\n",
        sysroot, ctk_join(arena, directories, ":"), ctk_quote_json(arena, program), target);
    if (!file) {
        file = ctk_path_join(arena, s->scratch, "commands.gdb");
        const ctk_process gdb = {.argv =
                                     CTK_ARGV(arena, find_gdb(arena, s->tree), "-q", "-x", file)};
        return run_gdb(s, gdb, file, true, err);
    }
    if (!ctk_output_file_write(file, ctk_buffer_bytes(&s->script), err))
        return false;
    ctk_print("Waiting for gdb: source %s\n", ctk_absolute_path(arena, file));
    fflush(stdout);
    return !s->qemu || ctk_gdb_await(s, NULL, err);
}

/* The files as the program sees them: the loader in the sysroot's /lib, and the libraries at their
 * paths on this machine. */
static bool make_qemu_root(const ctk_gdb *s, const char *root, ctk_error *err)
{
    ctk_strings names = {0};
    if (!ctk_make_directories(root, err) || !ctk_list_directory(s->arena, "/", &names, err))
        return false;
    ctk_strings_add_once(s->arena, &names, "lib");
    CTK_EACH (name, names) {
        const char *target =
            ctk_format(s->arena, "%s/%s", ctk_equal(*name, "lib") ? sysroot_of(s) : "", *name);
        if (symlink(target, ctk_path_join(s->arena, root, *name)) != 0)
            return ctk_fail_errno(err, "cannot create a symlink in %s", root);
    }
    return true;
}

static bool debug_under_qemu(ctk_gdb *s, ctk_error *err)
{
    ctk_arena *arena = s->arena;
    const char *socket = ctk_path_join(arena, s->scratch, "gdb");
    const char *root = ctk_path_join(arena, s->scratch, "root");
    ctk_process qemu = ctk_local_process(arena, s->tree, s->request);
    ctk_strings_append(
        arena, &qemu.environment,
        CTK_ARGV(arena, ctk_format(arena, "QEMU_GDB=%s", socket), "QEMU_UNSET_ENV=QEMU_GDB"));
    if (!make_qemu_root(s, root, err) || !ctk_gdb_fork(s, err))
        return false;
    if (*s->qemu == 0) {
        ctk_process_exec(&qemu, err);
        ctk_log_error(err);
        _exit(CTK_FAILED);
    }
    if (!ctk_gdb_await(s, socket, err))
        return false;
    if (!*s->qemu)
        return ctk_fail(err, CTK_FAILED,
                        "QEMU ended before gdb could connect; debugging needs QEMU 6.0 or later");
    const ctk_strings directories = ctk_tree_system_directories(arena, s->tree);
    CTK_EACH (directory, directories)
        *directory = ctk_tree_path(arena, s->tree, *directory);
    return ctk_gdb_attach(s, ctk_absolute_path(arena, s->request->argv.items[0]), root, directories,
                          socket, err);
}

/* The tree's runner starts this script in the program's place, and it starts gdb. */
static bool debug_natively(ctk_gdb *s, ctk_error *err)
{
    ctk_arena *arena = s->arena;
    ctk_run_request request = *s->request;
    const char *starter = ctk_path_join(arena, s->scratch, "start-gdb");
    const char *file = ctk_path_join(arena, s->scratch, "commands.gdb");
    request.argv = CTK_ARGV(arena, starter, find_gdb(arena, s->tree), file);
    ctk_strings_append(arena, &request.argv, s->request->argv);
    return ctk_write_file(starter, *ctk_embedded("src/run/start-gdb.sh"), 0700, err) &&
           run_gdb(s, ctk_local_process(arena, s->tree, &request), file, false, err);
}

bool ctk_gdb_here(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
                  ctk_outcome *outcome, ctk_error *err)
{
    ctk_gdb s = {arena, tree, request, .outcome = outcome};
    return ctk_gdb_open(&s, err) &&
           (ctk_runs_natively(tree) ? debug_natively : debug_under_qemu)(&s, err);
}

/* The tree's C library gives the right symbols only if the board has that very build. Otherwise gdb
 * reads the libraries from the board. */
static bool choose_sysroot(const ctk_gdb *s, ctk_remote *board, const char **sysroot,
                           ctk_error *err)
{
    const char *libc = ctk_format(s->arena, "/lib/%s/libc.so.6", s->tree->target->triplet);
    const char *question =
        ctk_format(s->arena,
                   "! command -v gdbserver >/dev/null || echo 'ctk-board gdbserver yes'\n"
                   "echo \"ctk-board libc $(sha256sum 2>/dev/null <%s)\"",
                   libc);
    ctk_digest own = {""};
    ctk_error absent;
    if (!ctk_ssh_ask(board, question, err))
        return false;
    if (!ctk_board_fact(board, "gdbserver")) {
        ctk_fail(err, CTK_FAILED, "%s has no gdbserver", board->destination);
        return ctk_remedy(err, "on the board, run `sudo apt-get install gdbserver`");
    }
    const char *theirs = ctk_board_fact(board, "libc");
    *sysroot = sysroot_of(s);
    if (!ctk_hash_file(ctk_format(s->arena, "%s%s", *sysroot, libc), &own, NULL, &absent) ||
        (theirs && *theirs && !ctk_starts_with(theirs, own.hex)))
        *sysroot = "target:";
    return true;
}

bool ctk_gdb_on_board(ctk_remote *board, const ctk_tree *tree, ctk_outcome *outcome, ctk_error *err)
{
    ctk_arena *arena = board->arena;
    ctk_run_request *request = &board->request;
    ctk_gdb s = {arena, tree, request, .outcome = outcome};
    const char *sysroot;
    if (!ctk_gdb_open(&s, err) || !choose_sysroot(&s, board, &sysroot, err))
        return false;
    board->bundle = ctk_path_join(arena, s.scratch, "bundle");
    if (!ctk_board_send(board, tree, (ctk_board_jobs){&request->argv, 1, 0}, err))
        return false;
    /* The bundle's copies are the ones that run, and patching may have moved their contents. */
    const char *program = board->roots.count ? ctk_absolute_path(arena, request->argv.items[0])
                                             : ctk_format(arena, "%s/bin/%s", board->bundle,
                                                          ctk_path_name(request->argv.items[0]));
    ctk_strings directories = {0};
    CTK_EACH (file, board->files)
        if (file->kind == CTK_PUT_LIBRARY)
            ctk_strings_add_once(arena, &directories, ctk_path_parent(arena, file->source));
    CTK_EACH (path, board->binaries)
        ctk_strings_add_once(arena, &directories, ctk_path_parent(arena, *path));
    const ctk_strings command = ctk_board_command(board, 0);
    CTK_EACH (word, command)
        *word = ctk_quote_shell(arena, *word);
    const char *target = ctk_format(arena, "| exec %s", ctk_join(arena, command, " "));
    ctk_buffer_format(&s.script, "set remotetimeout %d\n", CTK_ANSWER_SECONDS);
    if (!ctk_gdb_attach(&s, program, sysroot, directories, target, err))
        return false;
    while (request->gdb_script && !ctk_board_fact(board, "status"))
        if (!ctk_pause(BOARD_POLL_MS, NULL, err) || !ctk_board_report(board, 0, err))
            return false;
    return true;
}
