#include "cli.h"
#include "ctk/audit/host_files.h"
#include "ctk/base/fs.h"
#include "ctk/base/process.h"

/* As a shell has them. */
enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127
};

enum {
    FILES_SHOWN = 5
};

static const ctk_option options[] = {
    {"host-tools", 0, NULL, "the command is meant to build programs for this machine", false},
    {0},
};

/* This directory, and those that the command names, as in `make -C DIR` or `-o DIR/FILE`. */
static ctk_strings build_directories(ctk_arena *arena, ctk_strings command)
{
    ctk_strings directories = {0};
    for (size_t i = 1; i < command.count; i++) {
        const char *word = command.items[i];
        const char *path = strchr(word, '=')            ? strchr(word, '=') + 1
                           : ctk_glob("-[BCo]?*", word) ? word + 2
                                                        : word;
        if (ctk_equal(command.items[i - 1], "-f"))
            path = ctk_path_parent(arena, path);
        if (!ctk_equal(path, "/") && access(path, W_OK) == 0)
            ctk_strings_add_once(arena, &directories, path);
    }
    ctk_strings_add_once(arena, &directories, ".");
    return directories;
}

/* Otherwise the next build would take them to be up to date, write nothing, and pass. */
static void mark_out_of_date(ctk_strings files)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1}};
    CTK_EACH (file, files)
        utimensat(AT_FDCWD, *file, times, 0);
}

static bool check_results(const ctk_invocation *call, const ctk_target *target,
                          ctk_host_files files, ctk_error *err)
{
    if (files.too_new.count) {
        mark_out_of_date(files.too_new);
        if (!files.any_for_target && !ctk_cli_flag(call, "host-tools"))
            mark_out_of_date(files.for_host);
        ctk_fail(
            err, CTK_FAILED,
            "the build wrote binaries that need a newer C or C++ library than the target's: %s",
            ctk_first_few(call->arena, files.too_new, FILES_SHOWN));
        return ctk_remedy(err, "delete them. If a build file names a cross compiler with its "
                               "directory, remove the directory or build in the shell. "
                               "`ctk-sysroot check` gives the versions");
    }
    if (!files.for_host.count || ctk_cli_flag(call, "host-tools"))
        return true;
    const char *names = ctk_first_few(call->arena, files.for_host, FILES_SHOWN);
    if (files.any_for_target) {
        ctk_warn("the build also made host binaries: %s. Unless these are its own tools, build in "
                 "`ctk-sysroot shell`",
                 names);
        return true;
    }
    mark_out_of_date(files.for_host);
    ctk_fail(err, CTK_FAILED, "the build made only host binaries, for %s and not %s: %s",
             target->host, target->arch, names);
    return ctk_remedy(err,
                      "delete them, assemble with --with shell, and run `ctk-sysroot shell "
                      "TREE -- COMMAND`; or pass --host-tools if they are meant for this machine");
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    const ctk_target *target = call->tree.target;
    ctk_variables variables;
    if (!ctk_tree_environment(arena, &call->tree, &variables, err))
        return false;
    ctk_process process = {.argv = call->program};
    CTK_EACH (variable, variables)
        CTK_PUSH(arena, process.environment,
                 ctk_format(arena, "%s=%s", variable->name, variable->value));
    /* Files get their times from the coarse clock. */
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start);
    if (!ctk_equal(target->arch, target->host) && ctk_watch_child(&call->status)) {
        const ctk_host_files files =
            ctk_find_host_files(arena, &call->tree, build_directories(arena, call->program), start);
        const bool is_right = check_results(call, target, files, err);
        /* A command that failed keeps its own status. */
        if (!is_right && call->status)
            ctk_log_error(err);
        return is_right || call->status;
    }
    ctk_process_exec(&process, err);
    call->status = errno == ENOENT || errno == ENOTDIR ? NOT_FOUND : CANNOT_RUN;
    ctk_log_error(err);
    return true;
}

const ctk_command ctk_command_exec = {
    .name = "exec",
    .usage = "[TREE] [--host-tools] -- COMMAND [ARG...]",
    .summary = "run a host command in a tree's cross-compilation environment",
    .takes = CTK_TAKES_TREE | CTK_TAKES_PROGRAM,
    .options = options,
    .run = run,
};
