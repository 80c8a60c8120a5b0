/* A shell on a board, through the user's own ssh and its configuration. */
#include "ctk/base/interrupt.h"
#include "internal.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum {
    CLOSING_SECONDS = 2,
    LONGEST_ANSWER = 1 << 20,
    /* A socket's name has 108 bytes, and ssh first adds 17 of its own. */
    LONGEST_SOCKET_PATH = 88,
};

#define END_MARK "ctk-board end of answer"

static bool check_destination(const char *destination, ctk_error *err)
{
    const char *name = destination + (ctk_starts_with(destination, "ssh://") ? 6 : 0);
    bool valid = *name && *name != '-' && !strstr(name, "@-") && !ctk_ends_with(name, "@");
    for (const char *at = name; *at; at++)
        valid &= (unsigned char)*at > ' ';
    if (valid)
        return true;
    ctk_fail(err, CTK_USAGE, "'%s' is not an SSH destination", destination);
    return ctk_remedy(err, "write HOST, USER@HOST or ssh://USER@HOST:PORT; ssh's options go under "
                           "a Host in ~/.ssh/config");
}

static void add_option(ctk_remote *board, const char *option)
{
    ctk_strings_append(board->arena, &board->options, CTK_ARGV(board->arena, "-o", option));
}

/* An option of ours would override the user's, so most are given only where the user has none. */
static bool choose_options(ctk_remote *board, ctk_error *err)
{
    ctk_arena *arena = board->arena;
    const ctk_process query = {.argv = CTK_ARGV(arena, "ssh", "-G", "--", board->destination)};
    ctk_outcome outcome;
    if (!ctk_process_run(arena, &query, &outcome, err))
        return false;
    const ctk_strings config = ctk_split(arena, outcome.output.data, "\n");
    const char *socket = ctk_path_join(arena, board->scratch, "ssh");
    /* These options are meant for interactive logins; scp overrides them too. */
    board->options = CTK_ARGV(arena, "-T", "-x", "-o", "RemoteCommand=none", "-o",
                              "ClearAllForwardings=yes", "-o", "PermitLocalCommand=no");
    if (ctk_strings_have(config, "connecttimeout none"))
        add_option(board, "ConnectTimeout=15");
    if (ctk_strings_have(config, "serveraliveinterval 0"))
        add_option(board, "ServerAliveInterval=10");
    board->has_socket = !strstr(outcome.output.data, "\ncontrolpath ") &&
                        strlen(socket) <= LONGEST_SOCKET_PATH && ctk_is_word(socket, "/._-");
    if (board->has_socket) {
        add_option(board, "ControlPersist=no");
        add_option(board, ctk_format(arena, "ControlPath=%s", socket));
    }
    /* Others would come to depend on a master that ends with this run. */
    if (board->has_socket || ctk_strings_have(config, "controlpersist no"))
        add_option(board, "ControlMaster=no");
    return true;
}

/* Of two values for an option, ssh takes the first. */
ctk_strings ctk_ssh_command(const ctk_remote *board, const char *command)
{
    ctk_arena *arena = board->arena;
    const bool is_master = board->has_socket && !board->pid;
    ctk_strings argv = CTK_ARGV(arena, "ssh", is_master ? "-oControlMaster=yes" : NULL);
    ctk_strings_append(arena, &argv, board->options);
    ctk_strings_append(arena, &argv, CTK_ARGV(arena, "--", board->destination, command));
    ctk_debug("%s", ctk_join(arena, argv, " "));
    return argv;
}

static void end_shell(ctk_remote *board)
{
    ctk_outcome outcome = {0};
    shutdown(board->shell, SHUT_WR);
    if (board->pid > 0)
        ctk_process_wait(board->pid, CLOSING_SECONDS, NULL, &outcome);
    board->pid = -1;
}

static void close_ssh(void *object)
{
    ctk_remote *board = object;
    end_shell(board);
    close(board->shell);
    close(board->errors);
}

static _Noreturn void become_ssh(const ctk_process *ssh, int streams, int errors, ctk_error *err)
{
    /* Ctrl-C goes to ssh too, which has to outlive it for the cleaning up. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    dup2(streams, STDIN_FILENO);
    dup2(streams, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    ctk_process_exec(ssh, err);
    ctk_log_error(err);
    _exit(CTK_FAILED);
}

bool ctk_ssh_open(ctk_remote *board, ctk_error *err)
{
    if (!check_destination(board->destination, err) ||
        !ctk_need_program("ssh", "openssh-client", err) || !choose_options(board, err))
        return false;
    const ctk_process ssh = {.argv = ctk_ssh_command(board, "sh")};
    const struct timeval limit = {.tv_sec = CTK_ANSWER_SECONDS};
    int ends[2];
    if ((board->errors = memfd_create("ssh", MFD_CLOEXEC)) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return ctk_fail_errno(err, "cannot run ssh");
    CTK_SCOPED_FD theirs = ends[1];
    board->shell = ends[0];
    setsockopt(board->shell, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    ctk_arena_defer(board->arena, close_ssh, board);
    if ((board->pid = fork()) == 0)
        become_ssh(&ssh, theirs, board->errors, err);
    return board->pid > 0 || ctk_fail_errno(err, "cannot run ssh");
}

static bool fail_unreachable(ctk_remote *board, ctk_error *err)
{
    char said[4096] = "";
    end_shell(board);
    const char *cause = pread(board->errors, said, sizeof said - 1, 0) > 0
                            ? ctk_trim(board->arena, ctk_replace(board->arena, said, "\r", ""))
                            : "its shell does not answer";
    ctk_fail(err, CTK_UNREACHABLE, "%s %s: %s",
             board->answer ? "lost the connection to" : "cannot reach", board->destination, cause);
    return ctk_remedy(err, "check that `ssh %s true` works",
                      ctk_quote_shell(board->arena, board->destination));
}

bool ctk_ssh_ask(ctk_remote *board, const char *script, ctk_error *err)
{
    const char *text = ctk_format(board->arena, "%s\necho; echo '" END_MARK "'\n", script);
    if (!ctk_write_all(board->shell, text, strlen(text), "ssh", err))
        return fail_unreachable(board, err);
    ctk_buffer answer = {.arena = board->arena};
    while (!strstr(ctk_buffer_string(&answer), "\n" END_MARK "\n")) {
        if (!board->answer && !ctk_interrupt_check(err))
            return false;
        char chunk[4096];
        const ssize_t got = read(board->shell, chunk, sizeof chunk);
        /* Typing a password takes any time. */
        if (got < 0 && (errno == EINTR || (errno == EAGAIN && !board->answer)))
            continue;
        if (got <= 0 || answer.size > LONGEST_ANSWER)
            return fail_unreachable(board, err);
        for (ssize_t i = 0; i < got; i++)
            ctk_buffer_add(&answer, chunk[i] ? &chunk[i] : " ", 1);
    }
    board->answer = answer.data;
    return true;
}
