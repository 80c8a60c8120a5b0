/* Messages, and a failing exit status after a fault, however the program ends. The C library's
 * functions are redirected and not interposed, which also catches its own calls: from exit, for
 * one. */
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Process numbers, since a child is not to blame. */
static pid_t watched, faulted;

static void print_demangled(const char *text)
{
    char *(*demangle)(const char *, char *, size_t *, int *);
    void *library = strstr(text, "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    *(void **)&demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
    for (const char *start; demangle && (start = strstr(text, "_Z"));) {
        char *name = text_copy((Text){start, strcspn(start, " ,:;)]")});
        char *plain = demangle(name, NULL, NULL, NULL);
        fprintf(stderr, "%.*s%s", (int)(start - text), text, plain ? plain : name);
        text = start + strlen(name);
        free(plain);
        free(name);
    }
    fprintf(stderr, "%s\n", text);
}

void report(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fputs("ctk-sysroot: GPU emulation: ", stderr);
    print_demangled(text);
}

void exit_failing(int status)
{
    /* The program's exit handlers would call back into a runtime that is in mid-call. */
    fflush(NULL);
    _exit(faulted == getpid() ? 1 : status);
}

static long checked_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    bool succeeds = number == SYS_exit_group && !(a & 0xff);
    if (succeeds && watched == getpid())
        finish_at_exit();
    if ((succeeds || number == SYS_execve) && faulted == getpid())
        stop("the program would have %s in spite of the fault above",
             succeeds ? "exited with status 0" : "become another program");
#ifdef __aarch64__
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    long result = x0;
#else
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    long result = number;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#endif
    if (result >= 0 || result < -4095)
        return result;
    errno = (int)-result;
    return -1;
}

static void checked_exit(int status)
{
    checked_syscall(SYS_exit_group, status, 0, 0, 0, 0, 0);
}

static int checked_execve(long path, long arguments, long environment)
{
    return (int)checked_syscall(SYS_execve, path, arguments, environment, 0, 0, 0);
}

void watch_exit(void)
{
    if (!watched)
        redirect((uintptr_t)_exit, (uintptr_t)checked_exit);
    watched = getpid();
}

void forbid_success(void)
{
    if (!faulted) {
        redirect((uintptr_t)_exit, (uintptr_t)checked_exit);
        redirect((uintptr_t)execve, (uintptr_t)checked_execve);
        redirect((uintptr_t)syscall, (uintptr_t)checked_syscall);
    }
    faulted = getpid();
}
