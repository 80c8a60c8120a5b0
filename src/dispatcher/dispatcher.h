/* The dispatcher: the kernel starts it for every Arm program, and it becomes the program's host
 * build, or else QEMU. docs/host-builds.md describes its rules. */
#ifndef CTK_DISPATCHER_DISPATCHER_H
#define CTK_DISPATCHER_DISPATCHER_H

#include "support.h"

/* It ends with a NULL. */
typedef struct {
    const char **items;
    size_t count;
} list;
#define WORDS(...)                                                                                 \
    ((list){(const char *[]){__VA_ARGS__, NULL},                                                   \
            sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)})

typedef struct {
    const char *settings;
    const char *path; /* in the root, with symlinks resolved */
    const char *name; /* argv[0] */
    list arguments;   /* those after it */
    list environment;
    bool is_behind_stub;
    bool is_set_id; /* so its loader preloads nothing */
    bool loads_plugins;
    const char *constant, *replacement; /* in the host build; the second is not longer */
    const char *charsets; /* the directory of iconv's modules, if the program needs them */
} call;

/* rules.c. Lists are never changed in place, so a copy of a call keeps its values. */
list spliced(list from, size_t index, size_t removed, list words);
list appended(list to, const char *word);
/* NULL if it is unset or empty. */
const char *variable(const call *c, const char *name);
/* Does TEXT match one of the PATTERNS, which spaces separate and in which * is any text? */
bool matches(const char *patterns, const char *text);
/* Changes the call as the steps of ENTRY say. False if it must run under QEMU. */
bool follow_rule(call *c, char *entry);
_Noreturn void fail(const char *message, int status);

/* ask.c. Has the tool fetch a host build for the FILE, if it may have one. */
void ask_for_host_build(const call *c, const identity *file);
/* Changes to the runtime directory that the tool has for this root's board. */
void enter_runtime_of_root(call *c);

/* timings.c. Returns in a child, whose CPU time this process records before it ends alike. */
void record_time(const char *kind, const char *path);

#endif
