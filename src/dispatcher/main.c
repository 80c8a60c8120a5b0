#include "dispatcher.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/sched.h>

enum {
    /* In AT_FLAGS: binfmt_misc has put the program's path before its own argv[0]. */
    FROM_BINFMT = 1,
    CANNOT_RUN = 126,
};

static _Noreturn void start(const call *c, const char *kind, list first, list environment)
{
    const char **argv = spliced(c->arguments, 0, 0, first).items;
    if (field(c->settings, "timings"))
        record_time(kind, c->path);
    const long error = -CALL(execve, argv[0], argv, environment.items);
    fail(
        JOIN("cannot start ", argv[0], " for ", c->path, " (error ", decimal((uint64_t)error), ")"),
        CANNOT_RUN);
}

static list with_option(list argv, const char *option, const char *value)
{
    return value ? spliced(argv, argv.count, 0, WORDS(option, value)) : argv;
}

/* board/arm.c takes the addition out again. */
static list with_addition(const call *c, list argv, const char *name, const char *paths)
{
    const char *theirs = variable(c, name);
    return with_option(argv, "-E", JOIN(name, "=", theirs ? JOIN(theirs, ":") : "", paths));
}

/* QEMU_CPU is meant for the machine's own QEMU where a stub has to start ours. */
static _Noreturn void emulate(const call *c, const char *file)
{
    list argv = WORDS(JOIN(runtime, "/qemu"));
    const char *cpu = field(c->settings, "cpu "), *asked = variable(c, "QEMU_CPU");
    if (cpu && (!asked || equal(asked, cpu) || c->is_behind_stub))
        argv = with_option(argv, "-cpu", JOIN(cpu, ",midr=", field(c->settings, "midr ")));
    const char *preload = field(c->settings, "preload ");
    /* ldd lists what the board would load: in this prefix, ld.so.preload is empty. */
    if (variable(c, "LD_TRACE_LOADED_OBJECTS")) {
        argv = with_option(argv, "-L", JOIN(runtime, "/no-preload"));
    } else if (preload && !c->is_set_id &&
               (identify(file).is_dynamic || matches("*/ld-*.so*", c->path))) {
        argv = with_addition(c, argv, "LD_PRELOAD", preload);
        argv = with_addition(c, argv, "LD_LIBRARY_PATH", JOIN(runtime, "/driver"));
        argv = with_option(argv, "-E", "CTK_EMULATOR_QUERIES_ONLY=1");
    }
    argv = with_option(argv, "-r", field(c->settings, "release "));
    argv = with_option(argv, "-0", c->name);
    start(c, "emulated", with_option(argv, "--", file), c->environment);
}

/* Loaders before glibc 2.33 have no --argv0 or --preload, so the shim gets all it needs from the
 * environment. The last LD_PRELOAD there is the one that counts. */
static _Noreturn void start_host_build(const call *c, const char *entry)
{
    const char *passed[PASSED_COUNT] = {
        [PASSED_PRELOAD] = JOIN("LD_PRELOAD=", runtime, "/shim.so libdl.so.2"),
        [PASSED_PATH] = JOIN(PASSED, c->path),
        [PASSED_NAME] = JOIN(PASSED, c->name),
        [PASSED_RELEASE] = JOIN(PASSED, field(c->settings, "release ")),
        [PASSED_PLUGINS] = JOIN(PASSED, c->loads_plugins ? "1" : ""),
        [PASSED_CONSTANT] = JOIN(PASSED, c->constant),
        [PASSED_REPLACEMENT] = JOIN(PASSED, c->replacement),
        [PASSED_CHARSETS] = JOIN(PASSED, c->charsets),
    };
    const list argv = WORDS(field(entry, "loader "), "--library-path", field(entry, "libraries "),
                            field(entry, "program "));
    start(c, "host", argv,
          spliced(c->environment, c->environment.count, 0, (list){passed, PASSED_COUNT}));
}

static _Noreturn void dispatch(call *c, const char *path, const char *mode)
{
    identity file = identify(path);
    c->path = *file.path ? file.path : path;
    c->is_behind_stub = *file.key && !file.is_arm;
    if (c->is_behind_stub) {
        path = JOIN(runtime, "/root", c->path);
        file = identify(path);
    }
    char *entry = equal(mode, AS_EMULATED) ? NULL : find_entry(&file);
    if (!entry && !equal(mode, AS_EMULATED) && file.is_arm) {
        ask_for_host_build(c, &file);
        entry = find_entry(&file);
    }
    if (entry && *entry && (equal(mode, AS_HOST) || follow_rule(c, JOIN(entry))))
        start_host_build(c, entry);
    emulate(c, path);
}

static void write_text(const char *path, const char *text)
{
    const long file = CALL(open, path, O_WRONLY);
    CALL(write, file, text, length(text));
    CALL(close, file);
}

/* `dispatcher --root PATH ARGUMENT...` is for sudo. QEMU has threads, and so cannot make a user
 * namespace. */
static _Noreturn void start_as_root(const char **argv, list environment)
{
    const char *user = decimal((uint64_t)CALL(getuid, 0));
    const char *group = decimal((uint64_t)CALL(getgid, 0));
    if (!equal(user, "0") && CALL(unshare, CLONE_NEWUSER) == 0) {
        write_text("/proc/self/uid_map", JOIN("0 ", user, " 1"));
        write_text("/proc/self/setgroups", "deny");
        write_text("/proc/self/gid_map", JOIN("0 ", group, " 1"));
    }
    CALL(execve, argv[0], argv, environment.items);
    fail(JOIN("cannot start ", argv[0]), CANNOT_RUN);
}

/* `dispatcher --setsockopt` is for board/arm.c, whose channel is in place of standard error. */
static _Noreturn void set_socket_option(void)
{
    int option[3] = {0};
    char value[1024];
    CALL(read, 2, option, sizeof option);
    const long size = CALL(read, 2, value, sizeof value);
    const int error = (int)-CALL(setsockopt, option[0], option[1], option[2], value, size);
    CALL(write, 2, &error, sizeof error);
    for (;;)
        CALL(exit, 0);
}

/* The kernel's stack holds argc, argv, the environment and the auxiliary vector. */
__attribute__((used)) static _Noreturn void begin(const char **stack)
{
    const size_t count = (size_t)*stack;
    const char **argv = stack + 1;
    call c = {.settings = read_text(JOIN(runtime, "/settings")), .environment = {argv + count + 1}};
    while (c.environment.items[c.environment.count])
        c.environment.count++;
    bool from_binfmt = false;
    const Elf64_auxv_t *value = (void *)(c.environment.items + c.environment.count + 1);
    for (; value->a_type != AT_NULL; value++) {
        from_binfmt |= value->a_type == AT_FLAGS && value->a_un.a_val & FROM_BINFMT;
        c.is_set_id |= value->a_type == AT_SECURE && value->a_un.a_val;
        if (value->a_type == AT_EXECFD)
            CALL(close, value->a_un.a_val);
    }
    const bool has_option =
        count > 1 && !from_binfmt && equal(argv[0], JOIN(runtime, "/dispatcher"));
    if (has_option && count > 2 && equal(argv[1], "--root"))
        start_as_root(argv + 2, c.environment);
    if (has_option && equal(argv[1], "--setsockopt"))
        set_socket_option();
    if (field(c.settings, "many-roots"))
        enter_runtime_of_root(&c);
    const bool is_stub =
        count < 3 || !(from_binfmt || equal(argv[0], AS_EMULATED) || equal(argv[0], AS_HOST));
    const size_t own = is_stub ? 0 : 2;
    c.name = count ? argv[own] : "";
    c.arguments = (list){argv + own + 1, count ? count - own - 1 : 0};
    dispatch(&c, is_stub ? "/proc/self/exe" : argv[1], is_stub ? NULL : argv[0]);
}

__asm__(".text\n.globl _start\n_start: mov %rsp, %rdi\n call begin");
