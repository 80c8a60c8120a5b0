#include "internal.h"

#include "ctk/accel/board.h"
#include "ctk/accel/server.h"
#include "ctk/base/log.h"
#include "ctk/base/output_file.h"
#include "ctk/base/parallel.h"
#include "ctk/base/process.h"
#include "ctk/doctor/doctor.h"
#include "ctk/image/base_image.h"
#include "ctk/image/image.h"
#include "ctk/shell/namespace.h"
#include "ctk/shell/qemu.h"
#include "ctk/store/cache_prune.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/utsname.h>

/* Only buildah knows how it maps the user's subordinate IDs, which own the files of its storage. */
static bool start_again_as_root(ctk_arena *arena, ctk_error *err)
{
    const ctk_bytes line = ctk_optional_bytes(arena, "/proc/self/cmdline");
    ctk_process process = {.argv = CTK_ARGV(arena, "buildah", "unshare", "--",
                                            ctk_absolute_path(arena, "/proc/self/exe"))};
    for (size_t at = strlen(line.data) + 1; at < line.size; at += strlen(line.data + at) + 1)
        CTK_PUSH(arena, process.argv, line.data + at);
    return ctk_check_subordinate_ids(err) && ctk_process_exec(&process, err);
}

static bool install_dispatcher(ctk_build *build, ctk_error *err)
{
    ctk_arena *arena = build->arena;
    const ctk_target arm = {.arch = "aarch64"};
    const ctk_store_options *sources = &build->options->sources;
    ctk_qemu qemu = {.version = "0"};
    if (!ctk_make_user_namespace(arena, "build-image", err))
        return false;
    /* With C, sudo works. */
    if (!ctk_register_arm_interpreter(arena, CTK_BUILD_RUNTIME "/dispatcher", "PC")) {
        ctk_fail(err, CTK_FAILED, "build-image needs a private binfmt_misc, from Linux 6.7");
        return ctk_remedy(err, "use a newer kernel; or install qemu-user-static and run `buildah "
                               "build --platform linux/arm64`, at QEMU's speed");
    }
    if (!ctk_qemu_upgrade(arena, &arm, sources, &qemu, err))
        return ctk_remedy(err, "build-image uses no QEMU from PATH: run it once without --offline, "
                               "or name a Debian or Ubuntu archive with --mirror");
    if (mount("tmpfs", CTK_BUILD_RUNTIME, "tmpfs", 0, "mode=755") != 0)
        return ctk_fail_errno(err, "cannot mount a tmpfs at " CTK_BUILD_RUNTIME);
    build->why_stopped =
        mmap(NULL, sizeof *err, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (build->why_stopped == MAP_FAILED)
        return ctk_fail_errno(err, "cannot allocate shared memory");
    build->runtime.qemu_version = qemu.version;
    /* For the script that builds the driver's stand-in. */
    setenv("CTK_SYSROOT_CACHE", ctk_cache_directory(arena, sources->cache), true);
    /* A step may run as any user, and the host's umask is none of its business. */
    const mode_t mask = umask(022);
    ctk_server_options server = {.owner = ctk_absolute_path(arena, "."),
                                 .store = *sources,
                                 .runtime_for = ctk_build_runtime_for,
                                 .context = build};
    const char *fetched;
    int lifeline;
    const bool done = ctk_runtime_install(CTK_BUILD_RUNTIME, &build->runtime, err) &&
                      ctk_runtime_add_board(CTK_BUILD_RUNTIME, &arm, ctk_core_count(), err) &&
                      ctk_copy_file(qemu.path, CTK_BUILD_RUNTIME "/qemu", 0755, err) &&
                      ctk_server_start(arena, &server, &fetched, &lifeline, err) &&
                      ctk_make_directories(CTK_BUILD_RUNTIME "/fetched", err);
    umask(mask);
    return done && (mount(fetched, CTK_BUILD_RUNTIME "/fetched", NULL, MS_BIND, NULL) == 0 ||
                    ctk_fail_errno(err, "cannot mount %s", fetched));
}

/* buildah's own OCI layouts lose HEALTHCHECK and SHELL. Its plain directories keep them, and name
 * their files as a layout names its blobs. */
static bool export_layout(const ctk_build *build, const char *id, const char *layout,
                          ctk_error *err)
{
    ctk_arena *arena = build->arena;
    const char *blobs = ctk_path_join(arena, layout, "blobs/sha256"), *unused;
    const ctk_strings push = CTK_ARGV(arena, "push", "--quiet", "--disable-compression=false", id,
                                      ctk_format(arena, "dir:%s", blobs));
    if (!ctk_make_directories(blobs, err) || !ctk_buildah_ask(build, push, &unused, err))
        return false;
    const ctk_bytes text = ctk_optional_bytes(arena, ctk_path_join(arena, blobs, "manifest.json"));
    const ctk_digest digest = ctk_hash_bytes(text);
    const char *index = ctk_format(arena,
                                   "{\"manifests\": [{\"mediaType\": \"" CTK_OCI_MANIFEST
                                   "\", \"digest\": \"sha256:%s\", \"size\": %zu}]}",
                                   digest.hex, text.size);
    return ctk_write_file(ctk_path_join(arena, blobs, digest.hex), text, 0644, err) &&
           ctk_write_file(ctk_path_join(arena, layout, "index.json"), ctk_bytes_of(index), 0644,
                          err);
}

static bool write_archive(const ctk_build *build, const char *id, const char *scratch,
                          ctk_error *err)
{
    ctk_arena *arena = build->arena;
    const char *tag = ctk_buildah_option(build->options->arguments, "--tag", 't');
    const ctk_image_options options = {
        .output = build->options->output,
        .base = ctk_path_join(arena, scratch, "oci"),
        .tag = tag ? tag : ctk_format(arena, "%.12s", id),
    };
    ctk_image image;
    return export_layout(build, id, options.base, err) &&
           ctk_image_write(arena, &(ctk_image_contents){.arch = "aarch64"}, &options, &image, err);
}

static const char *platform_of(ctk_strings arguments)
{
    const char *platform = ctk_buildah_option(arguments, "--platform", 0);
    return platform ? platform : ctk_buildah_option(arguments, "--arch", 0);
}

static ctk_strings build_command(const ctk_build *build, const char *id_file, const char *images)
{
    ctk_arena *arena = build->arena;
    const ctk_strings arguments = build->options->arguments;
    ctk_strings argv = {0};
    ctk_strings_append(arena, &argv, build->command);
    ctk_strings_append(arena, &argv, CTK_ARGV(arena, "build", "--isolation=chroot"));
    /* With this option, buildah prints no IDs. */
    if (build->options->output)
        CTK_PUSH(arena, argv, ctk_format(arena, "--iidfile=%s", id_file));
    /* With its default format, buildah ignores SHELL and HEALTHCHECK. */
    if (!getenv("BUILDAH_FORMAT"))
        CTK_PUSH(arena, argv, "--format=docker");
    if (!platform_of(arguments))
        CTK_PUSH(arena, argv, "--platform=linux/arm64");
    bool caches = getenv("BUILDAH_LAYERS") != NULL;
    CTK_EACH (argument, arguments)
        caches |= ctk_starts_with(*argument, "--layers");
    if (caches)
        ctk_build_limit_cache(build, images, &argv);
    ctk_strings_append(arena, &argv, arguments);
    return argv;
}

static bool run_buildah(const ctk_build *build, int *status, ctk_error *err)
{
    ctk_arena *arena = build->arena;
    const ctk_strings arguments = build->options->arguments;
    const char *scratch, *their_id_file = ctk_buildah_option(arguments, "--iidfile", 0);
    const char *images = ctk_build_list_images(build);
    if (!ctk_temporary_directory(arena, &scratch, err))
        return false;
    const char *id_file = their_id_file ? their_id_file : ctk_path_join(arena, scratch, "id");
    const ctk_process process = {.argv = build_command(build, id_file, images),
                                 .passthrough = true,
                                 .must_end = ctk_build_must_end};
    ctk_outcome outcome;
    if (!ctk_process_run(arena, &process, &outcome, err))
        return false;
    *status = outcome.status;
    if (build->options->timings)
        ctk_runtime_print_timings(CTK_BUILD_RUNTIME "/timings");
    ctk_build_record_steps(build, images);
    if (build->why_stopped && !ctk_build_finish(build, err))
        return false;
    if (*status || !build->options->output)
        return true;
    const char *id = ctk_replace(arena, ctk_optional_text(arena, id_file), "sha256:", "");
    if (!their_id_file)
        ctk_print("%s\n", id);
    return write_archive(build, id, scratch, err);
}

/* The build may take hours, so the archive is tried first. */
static bool check_output(const ctk_build_options *options, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *output = options->output, *platform = platform_of(options->arguments);
    const char *name = ctk_buildah_option(options->arguments, "--tag", 't');
    ctk_strings inputs = CTK_ARGV(&arena, "Dockerfile", "Containerfile",
                                  ctk_buildah_option(options->arguments, "--file", 'f'));
    CTK_EACH (context, options->arguments)
        CTK_PUSH(&arena, inputs, ctk_path_join(&arena, *context, "Dockerfile"));
    /* docker and buildah take "type=local,dest=DIR". */
    if (ctk_equal(output, "-") || ctk_ends_with(output, "/") || ctk_is_directory(output) ||
        ctk_starts_with(output, "type=")) {
        ctk_fail(err, CTK_USAGE, "the archive cannot go to '%s'", output);
        return ctk_remedy(err, "give -o the name of a file");
    }
    if (platform && !strstr(platform, "arm64") && !strstr(platform, "aarch64")) {
        ctk_fail(err, CTK_USAGE, "-o writes an arm64 image, and the build is for %s", platform);
        return ctk_remedy(err, "leave out -o, or the platform");
    }
    const bool is_stream = access(output, F_OK) == 0 && !ctk_is_file(output);
    ctk_tag tag;
    ctk_tmpfile *unused;
    return (!name || ctk_tag_parse(&arena, name, &tag, err)) &&
           ctk_check_output(output, NULL, inputs, err) &&
           (is_stream || ctk_output_file_open(&arena, output, &unused, err));
}

static bool check_options(const ctk_build_options *options, ctk_error *err)
{
    const char *isolation = ctk_buildah_option(options->arguments, "--isolation", 0);
    if (isolation && !ctk_equal(isolation, "chroot")) {
        ctk_fail(err, CTK_USAGE, "build-image runs its steps with --isolation chroot only");
        return ctk_remedy(err, "leave --isolation out");
    }
    if (options->profile && options->no_board)
        return ctk_fail(err, CTK_USAGE, "give either --profile or --no-board");
    return !options->output || check_output(options, err);
}

bool ctk_build_image(ctk_arena *arena, const ctk_build_options *options, int *status,
                     ctk_error *err)
{
    ctk_build build = {
        .arena = arena,
        .options = options,
        .runtime = {.inside = CTK_BUILD_RUNTIME,
                    .no_host_builds = options->no_host_builds,
                    .timings = options->timings,
                    .has_many_roots = true},
    };
    struct utsname machine;
    const bool is_arm = uname(&machine) == 0 && ctk_equal(machine.machine, "aarch64");
    if (!check_options(options, err) || !ctk_buildah_check(&build, err))
        return false;
    if (is_arm && options->profile) {
        ctk_fail(err, CTK_USAGE,
                 "on an Arm machine, the steps see that machine and no other board");
        return ctk_remedy(err, "leave --profile out, or build on an x86_64 machine");
    }
    if (getuid() != 0)
        return start_again_as_root(arena, err);
    return ctk_store_open(arena, &options->sources, &build.store, err) &&
           ctk_build_choose_board(&build, err) && ctk_buildah_open(&build, err) &&
           (is_arm || install_dispatcher(&build, err)) && run_buildah(&build, status, err);
}
