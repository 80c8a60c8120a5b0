/* Queries are answered one at a time, so the jobs of a parallel build share one download. */
#include "query.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/process.h"
#include "ctk/catalog/profile.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

enum {
    PATIENCE_SECONDS = 600 /* with an asker that was stopped */
};

static const char *release_field(const ctk_query *query, const char *label)
{
    const char *text = ctk_query_text(query, "/etc/os-release");
    const ctk_strings lines = ctk_split(query->arena, text, "\n");
    CTK_EACH (line, lines)
        if (ctk_starts_with(*line, label))
            return ctk_replace(query->arena, *line + strlen(label), "\"", "");
    return "";
}

static bool find_distribution(ctk_query *query, ctk_error *err)
{
    const char *name = ctk_format(query->arena, "%s-%s", release_field(query, "ID="),
                                  release_field(query, "VERSION_ID="));
    return ctk_os_load(query->arena, name, &query->os, err) ||
           ctk_fail(err, CTK_FAILED, "no host builds are known for the distribution '%s'", name);
}

/* The query's path is a name for the state of the root that asks. */
static void describe_root(ctk_query *query)
{
    const ctk_server_options *options = query->options;
    ctk_error err;
    if (!options->runtime_for || !ctk_is_word(query->path, "-"))
        return;
    const char *os = find_distribution(query, &err) ? query->os.name : NULL;
    const char *runtime = options->runtime_for(query->root, os, options->context);
    if (runtime && !ctk_write_file(ctk_path_join(query->arena, query->fetched, query->path),
                                   ctk_bytes_of(runtime), 0644, &err))
        ctk_warn("%s", err.cause);
}

static void answer(ctk_query query, int listener, ctk_map *reported)
{
    CTK_SCOPED_ARENA(arena);
    CTK_SCOPED_FD connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    const struct timeval patience = {PATIENCE_SECONDS, 0};
    struct ucred asker;
    char path[PATH_MAX + 1] = "";
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &asker, &(socklen_t){sizeof asker}) != 0 ||
        setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        read(connection, path, PATH_MAX) <= 0)
        return;
    CTK_SCOPED_FD root = ctk_open(ctk_format(&arena, "/proc/%d/root", asker.pid), O_PATH, 0);
    ctk_arena *lasting = query.arena;
    query.arena = &arena;
    query.connection = connection;
    query.root = ctk_format(&arena, "/proc/self/fd/%d", root);
    query.path = path;
    ctk_error err;
    if (*path != '/') {
        describe_root(&query);
        return;
    }
    const bool served = !ctk_query_file(&query, path) ||
                        (find_distribution(&query, &err) && ctk_serve_package(&query, &err) &&
                         ctk_serve_cmake(&query, &err) && ctk_serve_cuda(&query, &err));
    /* The same cause would otherwise be repeated for every program. */
    if (!served && !ctk_interrupted() &&
        ctk_map_add(lasting, reported, ctk_copy(lasting, err.cause)))
        ctk_note("%s runs under QEMU, which is much slower: %s", ctk_path_name(path), err.cause);
}

/* The server must hold neither the caller's locks, nor a pipe that someone reads to its end. */
static void detach(int lifeline, int caller)
{
    const int kept[] = {STDERR_FILENO, lifeline, caller};
    ctk_close_all_but(kept, CTK_COUNT(kept));
    open("/dev/null", O_RDONLY);
    open("/dev/null", O_WRONLY);
    /* A program is waiting, and can do without. */
    setenv("CTK_SYSROOT_RETRIES", "1", false);
    setenv("CTK_SYSROOT_STALL_MS", "10000", false);
}

static bool open_socket(ctk_query *blank, int listener, ctk_error *err)
{
    if (!ctk_store_open(blank->arena, &blank->options->store, &blank->notes, err) ||
        !ctk_store_temporary_directory(blank->notes, &blank->fetched, err))
        return false;
    /* Any user of the root may ask. The private directory above keeps this machine's users out. */
    blank->fetched = ctk_path_join(blank->arena, blank->fetched, "fetched");
    if (!ctk_make_directories(blank->fetched, err))
        return false;
    blank->table = ctk_path_join(blank->arena, blank->fetched, "table");
    /* A socket's name is limited to 107 bytes. */
    CTK_SCOPED_FD directory = ctk_open(blank->fetched, O_PATH, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", directory);
    return (bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 &&
            chmod(address.sun_path, 0666) == 0 && listen(listener, SOMAXCONN) == 0) ||
           ctk_fail_errno(err, "cannot make a socket in %s", blank->fetched);
}

/* Its first word over the lifeline is the path of fetched/, or else the cause of a failure. */
static void serve(const ctk_server_options *options, int lifeline, int caller)
{
    CTK_SCOPED_ARENA(arena);
    ctk_query blank = {.arena = &arena, .options = options};
    ctk_map reported = {0};
    ctk_error err;
    detach(lifeline, caller);
    const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    /* Most entries fetch nothing, and need not hear of a read-only cache. */
    const ctk_log_level level = ctk_log_get_level();
    ctk_log_set_level(CTK_LOG_QUIET);
    const bool ready = open_socket(&blank, listener, &err);
    ctk_log_set_level(level);
    if (dprintf(lifeline, "%s", ready ? blank.fetched : err.cause) < 0 || !ready)
        return;
    /* The lifeline's end then interrupts a download that nobody waits for. */
    fcntl(lifeline, F_SETOWN, getpid());
    fcntl(lifeline, F_SETSIG, SIGTERM);
    fcntl(lifeline, F_SETFL, O_ASYNC);
    const ctk_host_rules rules = ctk_host_rules_load(&arena);
    blank.rules = &rules;
    struct pollfd watched[] = {{lifeline, POLLIN, 0}, {caller, POLLIN, 0}, {listener, POLLIN, 0}};
    while (!ctk_interrupted() && poll(watched, CTK_COUNT(watched), -1) > 0 && !watched[0].revents) {
        if (watched[1].revents) {
            dup2(STDOUT_FILENO, STDERR_FILENO);
            ctk_close(&watched[1].fd);
        } else {
            answer(blank, listener, &reported);
        }
    }
}

bool ctk_server_start(ctk_arena *arena, const ctk_server_options *options, const char **fetched,
                      int *lifeline, ctk_error *err)
{
    int ends[2];
    CTK_SCOPED_FD caller = (int)syscall(SYS_pidfd_open, getpid(), 0);
    const int side =
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? ctk_fork_detached() : -1;
    if (side < 0)
        return ctk_fail_errno(err, "cannot start a process");
    if (side == 0) {
        serve(options, ends[1], caller);
        _exit(0);
    }
    close(ends[1]);
    char word[PATH_MAX + 1] = "";
    TEMP_FAILURE_RETRY(read(ends[0], word, PATH_MAX));
    *fetched = ctk_copy(arena, word);
    *lifeline = ends[0];
    return ctk_is_directory(word) ||
           ctk_fail(err, CTK_FAILED, "%s", *word ? word : "cannot start a process");
}
