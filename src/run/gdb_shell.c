/* Debugging in the shell. QEMU has no ptrace, so this machine's gdb stays outside, and reaches the
 * shell's files and QEMU's socket through /proc/PID/root. */
#include "ctk/base/embedded.h"
#include "internal.h"

/* These two are also in shell-gdb.sh. */
#define SOCKET "/run/ctk-sysroot/gdb"
#define PROGRAM "/run/ctk-sysroot/debugged"

/* gdb resolves the symlinks in a program's path, which leads from /proc back to this machine. So it
 * gets a copy, unless the file is in a shared directory. */
static bool find_program(const ctk_gdb *s, const char *root, const char **path, ctk_error *err)
{
    *path = ctk_read_link(s->arena, ctk_format(s->arena, "%s" PROGRAM, root));
    struct stat inside, here;
    const char *source = *path ? ctk_format(s->arena, "%s%s", root, *path) : root;
    if (!*path || stat(source, &inside) != 0)
        return ctk_fail_errno(err, "cannot read the program in the shell");
    if (stat(*path, &here) == 0 && here.st_dev == inside.st_dev && here.st_ino == inside.st_ino)
        return true;
    const char *directory = ctk_path_join(s->arena, s->scratch, "bin");
    *path = ctk_path_join(s->arena, directory, ctk_path_name(*path));
    return ctk_make_directories(directory, err) && ctk_copy_file(source, *path, 0700, err);
}

/* For the same reason, these are named outside the shell; by symlinks, as gdb splits at colons. */
static bool add_debug_files(ctk_gdb *s, ctk_error *err)
{
    ctk_arena *arena = s->arena;
    const char *root = ctk_tree_path(arena, s->tree, CTK_SHELL_ROOT);
    const char *upper = ctk_path_join(arena, ctk_shell_layer_directory(arena, s->tree), "upper");
    if (symlink(upper, ctk_path_join(arena, s->scratch, "layer")) != 0 ||
        symlink(root, ctk_path_join(arena, s->scratch, "root")) != 0)
        return ctk_fail_errno(err, "cannot create a symlink in %s", s->scratch);
    ctk_buffer_format(&s->script,
                      "set debug-file-directory %s/layer/usr/lib/debug:%s/root/usr/lib/debug\n"
                      "set substitute-path /usr/include %s/root/usr/include\n"
                      "set substitute-path /usr/local/cuda %s/root/usr/local/cuda\n",
                      s->scratch, s->scratch, s->scratch, s->scratch);
    return true;
}

static bool attach(ctk_gdb *s, const char *root, ctk_error *err)
{
    ctk_arena *arena = s->arena;
    const char **program = s->request->argv.items;
    /* These are for a library behind an absolute symlink, as alternatives are. */
    const char *links = ctk_path_join(arena, s->scratch, "lib");
    ctk_strings directories = CTK_ARGV(arena, links);
    const ctk_strings system = ctk_tree_system_directories(arena, s->tree);
    CTK_EACH (directory, system)
        CTK_PUSH(arena, directories, ctk_tree_path(arena, s->tree, *directory));
    return find_program(s, root, program, err) && ctk_make_directories(links, err) &&
           ctk_link_layer_libraries(s->tree, *program, links, err) && add_debug_files(s, err) &&
           ctk_gdb_attach(s, *program, root, directories, ctk_format(arena, "%s" SOCKET, root),
                          err);
}

static bool enter(ctk_arena *arena, const ctk_tree *tree, ctk_shell_options options,
                  ctk_strings starter, int *status, ctk_error *err)
{
    ctk_strings_append(arena, &starter, options.command);
    options.command = starter;
    return ctk_shell_enter(arena, tree, &options, status, err);
}

bool ctk_debug_in_shell(const ctk_tree *tree, ctk_shell_options options, const char *script,
                        int *status, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (!options.command.count || options.timings) {
        ctk_fail(err, CTK_USAGE, "--gdb needs a program to debug, and cannot time it");
        return ctk_remedy(err, "write --gdb -- PROGRAM [ARG...], without --timings");
    }
    if (ctk_runs_natively(tree) && !script)
        return enter(&arena, tree, options, CTK_ARGV(&arena, "gdb", "-q", "--args"), status, err);
    const ctk_run_request request = {.argv = CTK_ARGV(&arena, options.command.items[0]),
                                     .gdb_script = script};
    ctk_outcome outcome = {0};
    ctk_gdb s = {&arena, tree, &request, .outcome = &outcome};
    if (!ctk_shell_require(tree, err) || !ctk_gdb_check(tree, &request, err) ||
        !ctk_gdb_open(&s, err) || !ctk_gdb_fork(&s, err))
        return false;
    if (*s.qemu == 0) {
        enter(&arena, tree, options,
              CTK_ARGV(&arena, "bash", "-c", ctk_embedded("src/run/shell-gdb.sh")->data, "gdb"),
              status, err);
        ctk_log_error(err);
        _exit(*status ? *status : (int)err->status);
    }
    const char *root = ctk_format(&arena, "/proc/%d/root", (int)*s.qemu);
    /* A shell that ends early has said why. */
    if (!ctk_gdb_await(&s, ctk_format(&arena, "%s" SOCKET, root), err) ||
        (*s.qemu && !attach(&s, root, err)))
        return false;
    *status = outcome.status;
    return true;
}
