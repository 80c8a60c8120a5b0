#include "ctk/base/interrupt.h"

#include "ctk/base/text.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum {
    POLL_MS = 50
};

static atomic_int caught;

static void remember(int number)
{
    caught = number;
}

/* A handler, as SIG_IGN would be inherited by the programs that we run. */
static void carry_on(int number)
{
    (void)number;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction old;
    const struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    /* nohup's choice stands. */
    if (number != SIGHUP || (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN))
        sigaction(number, &action, NULL);
}

void ctk_interrupt_catch(void)
{
    handle(SIGINT, remember, (int)SA_RESETHAND);
    handle(SIGTERM, remember, (int)SA_RESETHAND);
    handle(SIGHUP, remember, (int)SA_RESETHAND);
    handle(SIGXFSZ, carry_on, SA_RESTART);
    handle(SIGPIPE, carry_on, SA_RESTART);
    /* An inherited SIG_IGN would make the kernel discard the exit status of every child. */
    handle(SIGCHLD, SIG_DFL, 0);
}

bool ctk_interrupted(void)
{
    return caught != 0;
}

bool ctk_interrupt_check(ctk_error *err)
{
    return !caught || ctk_fail(err, CTK_FAILED, "interrupted");
}

uint64_t ctk_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

bool ctk_keep_going(const atomic_bool *stop, ctk_error *err)
{
    return ctk_interrupt_check(err) && (!stop || !*stop || ctk_fail(err, CTK_FAILED, "stopped"));
}

bool ctk_pause(uint64_t ms, const atomic_bool *stop, ctk_error *err)
{
    for (uint64_t end = ctk_now_ms() + ms, now; (now = ctk_now_ms()) < end;) {
        if (!ctk_keep_going(stop, err))
            return false;
        poll(NULL, 0, end - now < POLL_MS ? (int)(end - now) : POLL_MS);
    }
    return true;
}

void ctk_interrupt_raise(void)
{
    if (caught)
        raise(caught);
}

void ctk_kill_point(const char *name)
{
    if (ctk_equal(getenv("CTK_SYSROOT_KILL_AT"), name))
        raise(SIGKILL);
}

void ctk_die_of(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    raise(number);
}
