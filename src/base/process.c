#include "ctk/base/process.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

enum {
    GRACE_MS = 3000,
    LONGEST_NAP_NS = 20 * 1000 * 1000
};

const char *ctk_find_program(ctk_arena *arena, const char *name)
{
    const char *path = getenv("PATH");
    ctk_strings directories = ctk_split(arena, path ? path : "/usr/bin:/bin", ":");
    CTK_EACH (directory, directories) {
        const char *file = ctk_path_join(arena, *directory, name);
        if (ctk_is_file(file) && access(file, X_OK) == 0)
            return file;
    }
    return NULL;
}

bool ctk_need_program(const char *name, const char *package, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (ctk_find_program(&arena, name))
        return true;
    ctk_fail(err, CTK_FAILED, "%s is needed, and is not on PATH", name);
    return ctk_remedy(err, "install the package %s (sudo apt-get install %s)", package, package);
}

static char **as_array(ctk_arena *arena, ctk_strings list)
{
    char **array = ctk_alloc(arena, list.count + 1, sizeof(char *));
    for (size_t i = 0; i < list.count; i++)
        array[i] = ctk_copy(arena, list.items[i]);
    return array;
}

static char **changed_environment(ctk_arena *arena, ctk_strings changes)
{
    ctk_strings result = {0};
    for (char **entry = environ; *entry; entry++) {
        size_t size = strcspn(*entry, "=");
        bool changed = false;
        CTK_EACH (change, changes)
            changed |= strcspn(*change, "=") == size && strncmp(*change, *entry, size) == 0;
        if (!changed)
            CTK_PUSH(arena, result, *entry);
    }
    CTK_EACH (change, changes)
        if (strchr(*change, '='))
            CTK_PUSH(arena, result, *change);
    return as_array(arena, result);
}

static bool spawn(const ctk_process *process, int output, int errors, pid_t *pid, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (process->input || !process->passthrough)
        posix_spawn_file_actions_addopen(
            &actions, STDIN_FILENO, process->input ? process->input : "/dev/null", O_RDONLY, 0);
    if (!process->passthrough) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    }
    if (process->directory)
        posix_spawn_file_actions_addchdir_np(&actions, process->directory);
    fflush(stdout);
    errno =
        posix_spawnp(pid, process->argv.items[0], &actions, NULL, as_array(&arena, process->argv),
                     changed_environment(&arena, process->environment));
    bool started = errno == 0 || ctk_fail_errno(err, "cannot run %s", process->argv.items[0]);
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

bool ctk_process_wait(pid_t pid, unsigned time_limit, bool (*must_end)(void), ctk_outcome *outcome)
{
    uint64_t start = ctk_now_ms();
    uint64_t stopped_at = 0;
    const bool may_kill = !must_end || must_end == ctk_interrupted;
    struct timespec nap = {0, 200000};
    int status = 0;
    pid_t ended;
    while ((ended = (pid_t)TEMP_FAILURE_RETRY(waitpid(pid, &status, WNOHANG))) == 0) {
        outcome->timed_out |= time_limit && ctk_now_ms() - start > time_limit * UINT64_C(1000);
        if (stopped_at == 0 && (outcome->timed_out || (must_end && must_end()))) {
            kill(pid, SIGTERM);
            stopped_at = ctk_now_ms();
        } else if (may_kill && stopped_at != 0 && ctk_now_ms() - stopped_at > GRACE_MS) {
            kill(pid, SIGKILL);
        }
        nanosleep(&nap, NULL);
        if (nap.tv_nsec < LONGEST_NAP_NS)
            nap.tv_nsec += nap.tv_nsec / 8;
    }
    outcome->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return ended == pid;
}

/* With pread, since a daemon that the child left behind shares the file offset. */
static ctk_bytes captured(ctk_arena *arena, int fd)
{
    struct stat status;
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    char *data = ctk_alloc(arena, size + 1, 1);
    ssize_t got = pread(fd, data, size, 0);
    return (ctk_bytes){data, got > 0 ? (size_t)got : 0};
}

bool ctk_process_run(ctk_arena *arena, const ctk_process *process, ctk_outcome *outcome,
                     ctk_error *err)
{
    /* Files, not pipes: a child that leaves a daemon behind (ssh's master) cannot hold us up. */
    CTK_SCOPED_FD output = memfd_create("output", MFD_CLOEXEC);
    CTK_SCOPED_FD errors = memfd_create("errors", MFD_CLOEXEC);
    if (output < 0 || errors < 0 || fcntl(output, F_SETFL, O_APPEND) != 0 ||
        fcntl(errors, F_SETFL, O_APPEND) != 0)
        return ctk_fail_errno(err, "cannot capture the output of %s", process->argv.items[0]);
    bool (*must_end)(void) = process->must_end;
    if (!must_end && !ctk_interrupted())
        must_end = ctk_interrupted;
    pid_t pid = 0;
    if (!spawn(process, output, errors, &pid, err))
        return false;
    *outcome = (ctk_outcome){0};
    if (!ctk_process_wait(pid, process->time_limit, must_end, outcome))
        return ctk_fail_errno(err, "cannot get the exit status of %s", process->argv.items[0]);
    outcome->output = captured(arena, output);
    outcome->errors = captured(arena, errors);
    return true;
}

bool ctk_process_exec(const ctk_process *process, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (process->directory && chdir(process->directory) != 0)
        return ctk_fail_errno(err, "cannot enter %s", process->directory);
    fflush(NULL);
    /* The changed PATH is the one that must be searched. */
    char **original = environ;
    environ = changed_environment(&arena, process->environment);
    execvp(process->argv.items[0], as_array(&arena, process->argv));
    environ = original;
    return ctk_fail_errno(err, "cannot run %s", process->argv.items[0]);
}

static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

/* Waits for CHILD, and passes on the SIGNALS that are sent to us alone. They must be blocked. */
static int await(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        /* The terminal sends its signals to the child too, except for a hang-up. */
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
            (info.si_code != SI_KERNEL || info.si_signo == SIGHUP))
            kill(child, info.si_signo);
    }
    return status;
}

bool ctk_watch_child(int *status)
{
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < CTK_COUNT(forwarded); i++)
        sigaddset(&signals, forwarded[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    const pid_t child = fork();
    if (child > 0)
        *status = await(child, &signals);
    else if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (child <= 0)
        return false;
    if (WIFSIGNALED(*status))
        ctk_die_of(WTERMSIG(*status));
    *status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
    return true;
}

int ctk_fork_detached(void)
{
    const pid_t middle = fork();
    if (middle < 0)
        return -1;
    if (middle > 0) {
        TEMP_FAILURE_RETRY(waitpid(middle, NULL, 0));
        return 1;
    }
    if (fork() != 0)
        _exit(0);
    setsid();
    return 0;
}

void ctk_close_all_but(const int *kept, size_t count)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_strings names = ctk_optional_names(&arena, "/proc/self/fd");
    CTK_EACH (name, names) {
        const int fd = (int)strtol(*name, NULL, 10);
        size_t i = 0;
        while (i < count && kept[i] != fd)
            i++;
        if (i == count)
            close(fd);
    }
}
