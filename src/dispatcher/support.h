/* What the dispatcher and the shim share. Neither links a C library: the dispatcher starts for
 * every process, and the shim loads beside any distribution's. */
#ifndef CTK_DISPATCHER_SUPPORT_H
#define CTK_DISPATCHER_SUPPORT_H

#include "ctk/dispatcher/format.h"

#include <stdbool.h>
#include <sys/syscall.h>

#pragma GCC visibility push(hidden)

/* The dispatcher ends a host build's environment with these, and the shim takes them out. */
enum {
    PASSED_PRELOAD,
    PASSED_PATH,
    PASSED_NAME,
    PASSED_RELEASE,
    PASSED_PLUGINS,
    PASSED_CONSTANT,
    PASSED_REPLACEMENT,
    PASSED_CHARSETS,
    PASSED_COUNT
};
#define PASSED "CTK_SYSROOT_SHIM="
/* Started under one of these names, the dispatcher takes a program's path and whole argv. */
#define AS_EMULATED "ctk-sysroot:emulated"
#define AS_HOST "ctk-sysroot:host"

extern char runtime[CTK_RUNTIME_PATH_SIZE];

/* A failure gives minus the error number. */
long system_call(long number, long a, long b, long c, long d, long e, long f);
#define CALL(name, ...) CALL_PADDED(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define CALL_PADDED(number, a, b, c, d, e, f, ...)                                                 \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Zeroed, and never freed. */
void *allocate(size_t size);
void copy(void *to, const void *from, size_t size);
size_t length(const char *text);
/* What follows PREFIX; NULL if TEXT is NULL or does not start with it. */
const char *after(const char *text, const char *prefix);
bool equal(const char *a, const char *b);
#define JOIN(...) join((const char *const[]){__VA_ARGS__, NULL})
char *join(const char *const *parts);
const char *decimal(uint64_t number);
/* NULL if it cannot be read. The runtime directory takes the place of each {runtime}. */
char *read_text(const char *path);
/* The rest of the first line of TEXT that starts with NAME, or NULL. */
const char *field(const char *text, const char *name);

typedef struct {
    bool is_arm;
    bool is_dynamic;  /* it names a loader */
    const char *path; /* with symlinks resolved; "" if that is unknown */
    char key[CTK_KEY_SIZE];
} identity;

identity identify(const char *path);
/* NULL if no table has it; empty if it has no host build. */
char *find_entry(const identity *file);

#pragma GCC visibility pop

#endif
