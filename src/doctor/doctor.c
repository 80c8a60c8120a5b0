/* Each check runs in a process of its own, so that it can enter namespaces, and so that a server
 * that does not answer holds up no other check. */
#include "ctk/doctor/doctor.h"

#include "ctk/base/fs.h"
#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/catalog/catalog.h"
#include "ctk/catalog/signature.h"
#include "ctk/shell/diagnosis.h"
#include "ctk/shell/enter.h"
#include "ctk/shell/namespace.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#define BINFMT "/proc/sys/fs/binfmt_misc"
#define OK(...) (ctk_error_set(text, CTK_FAILED, __VA_ARGS__), CTK_HEALTH_OK)
#define FAULT(health, remedy, ...)                                                                 \
    (ctk_error_set(text, CTK_FAILED, __VA_ARGS__), ctk_error_set_remedy(text, "%s", remedy), health)

enum {
    CHECK_SECONDS = 10,
    MAX_PROBE_SIZE = 4 << 20
};
static const uint64_t ENOUGH_SPACE = 5000000000;

typedef struct check check;
struct check {
    const char *name;
    ctk_health (*run)(ctk_arena *arena, const check *self, ctk_error *text);
    const ctk_store_options *sources;
    const char *probe; /* a small file of the source NAME */
};

static ctk_health check_system(ctk_arena *arena, const check *self, ctk_error *text)
{
    (void)self;
    struct utsname host;
    uname(&host);
    if (strstr(host.release, "-Microsoft"))
        return FAULT(CTK_HEALTH_ERROR, "in Windows, run `wsl --set-version DISTRIBUTION 2`",
                     "this is WSL1, which has no Linux kernel");
    const bool is_wsl = strcasestr(host.release, "microsoft") != NULL;
    const bool is_container = ctk_is_file("/.dockerenv") || ctk_is_file("/run/.containerenv") ||
                              getenv("container") || getenv("KUBERNETES_SERVICE_HOST");
    const char *system =
        ctk_format(arena, "Linux %s on %s%s%s", host.release, host.machine,
                   is_wsl ? ", under WSL2" : "", is_container ? ", in a container" : "");
    if (is_wsl && ctk_glob("/mnt/?/*", ctk_format(arena, "%s/", ctk_absolute_path(arena, "."))))
        return FAULT(CTK_HEALTH_WARNING, "keep the project and the tree in your Linux home",
                     "%s; this directory is on a Windows drive, where builds are slow", system);
    /* An Arm machine needs no binfmt_misc. */
    const char *wanted = ctk_equal(host.machine, "aarch64") ? "5.11" : "6.7";
    if (ctk_version_within(ctk_version_series(arena, host.release), NULL, wanted))
        return FAULT(CTK_HEALTH_WARNING,
                     is_wsl ? "in Windows, run `wsl --update`"
                            : "install a later kernel, such as Ubuntu's HWE kernel",
                     "%s; the kernel is older than %s, which limits the shell", system, wanted);
    return OK("%s", system);
}

static ctk_health check_namespaces(ctk_arena *arena, const check *self, ctk_error *text)
{
    (void)self;
    return ctk_make_user_namespace(arena, "the shell", text) ? OK("they can be made")
                                                             : CTK_HEALTH_ERROR;
}

static ctk_health check_apparmor(ctk_arena *arena, const check *self, ctk_error *text)
{
    (void)self;
    if (geteuid() == 0 || !ctk_apparmor_restricts(arena))
        return OK("it does not restrict this binary's user namespaces");
    return FAULT(CTK_HEALTH_WARNING, ctk_apparmor_remedy(arena),
                 "AppArmor restricts user namespaces, and this binary has no profile");
}

static ctk_health check_binfmt(ctk_arena *arena, const check *self, ctk_error *text)
{
    (void)self;
    struct utsname host;
    if (uname(&host) == 0 && ctk_equal(host.machine, "aarch64"))
        return OK("Arm programs run natively");
    if (!ctk_make_user_namespace(arena, "the shell", text))
        return FAULT(CTK_HEALTH_WARNING, "", "not checked, for lack of a user namespace");
    if (ctk_register_arm_interpreter(arena, "/bin/false", "P"))
        return OK("the shell has a private one, and starts its own QEMU");
    if (ctk_glob("enabled*flags: *F*offset*", ctk_optional_text(arena, BINFMT "/qemu-aarch64")))
        return FAULT(CTK_HEALTH_WARNING, "",
                     "a private one needs Linux 6.7, so the shell uses the machine's QEMU, and "
                     "the build tools that you install inside it are emulated and slow");
    /* A container does not see its host's registrations, although they apply. */
    return FAULT(ctk_is_file(BINFMT "/status") ? CTK_HEALTH_ERROR : CTK_HEALTH_WARNING,
                 CTK_BINFMT_REMEDY, CTK_BINFMT_LACK);
}

/* Mounts one where the shell's layers lie. */
static bool try_overlay(ctk_arena *arena, const char *layers)
{
    ctk_error unused;
    const char *directory;
    if (!ctk_make_directories(layers, &unused) || setenv("TMPDIR", layers, true) != 0 ||
        !ctk_temporary_directory(arena, &directory, &unused) || chdir(directory) != 0 ||
        mkdir("lower", 0700) != 0 || mkdir("upper", 0700) != 0 || mkdir("work", 0700) != 0)
        return false;
    const char *options = "lowerdir=lower,upperdir=upper,workdir=work";
    return (mount("overlay", "lower", "overlay", 0,
                  ctk_format(arena, "%s,userxattr,volatile", options)) == 0 ||
            mount("overlay", "lower", "overlay", 0, options) == 0) &&
           umount("lower") == 0;
}

static ctk_health check_overlay(ctk_arena *arena, const check *self, ctk_error *text)
{
    (void)self;
    const char *layers = ctk_shell_layers_directory(arena);
    if (!ctk_make_user_namespace(arena, "the shell", text))
        return FAULT(CTK_HEALTH_WARNING, "", "not checked, for lack of a user namespace");
    if (try_overlay(arena, layers))
        return OK("the shell's root is writable, so apt works in it");
    return FAULT(CTK_HEALTH_WARNING, CTK_OVERLAY_NEEDS,
                 "overlayfs cannot use %s (%s), so in the shell apt installs nothing, and "
                 "only /usr/local is writable",
                 layers, strerror(errno));
}

static ctk_health check_ids(ctk_arena *arena, const check *self, ctk_error *text)
{
    (void)arena, (void)self;
    if (ctk_check_subordinate_ids(text))
        return OK("there are enough for build-image");
    ctk_error_prefix(text, "build-image cannot run");
    return CTK_HEALTH_WARNING;
}

static ctk_health check_signatures(ctk_arena *arena, const check *self, ctk_error *text)
{
    (void)self;
    const char *program = ctk_signature_program(arena, text);
    return program ? OK("%s checks them", program) : CTK_HEALTH_ERROR;
}

static ctk_health check_cache(ctk_arena *arena, const check *self, ctk_error *text)
{
    static const char remedy[] = "run `ctk-sysroot cache prune`, or set CTK_SYSROOT_CACHE to a "
                                 "writable directory with more space";
    const char *cache = ctk_absolute_path(arena, ctk_cache_directory(arena, self->sources->cache));
    const char *existing = cache;
    struct statvfs disk;
    while (statvfs(existing, &disk) != 0 && existing[1])
        existing = ctk_path_parent(arena, existing);
    if (!ctk_is_directory(existing) || access(existing, W_OK) != 0)
        return FAULT(CTK_HEALTH_WARNING, "set CTK_SYSROOT_CACHE to a writable directory",
                     "%s is not writable, so each run downloads again", cache);
    const uint64_t space = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (space < ENOUGH_SPACE)
        return FAULT(CTK_HEALTH_WARNING, remedy, "%s has only %s free; a large tree needs %s",
                     cache, ctk_human_size(arena, space), ctk_human_size(arena, ENOUGH_SPACE));
    struct stat here, there;
    const bool is_apart =
        stat(".", &here) == 0 && stat(existing, &there) == 0 && here.st_dev != there.st_dev;
    return OK("%s has %s free%s", cache, ctk_human_size(arena, space),
              is_apart ? "; a tree in this directory is slower to assemble, as its files are "
                         "copied from another file system"
                       : "");
}

static ctk_health check_source(ctk_arena *arena, const check *self, ctk_error *text)
{
    const char *source = ctk_after(self->name, "source-");
    ctk_catalog catalog;
    ctk_bytes content;
    if (!ctk_catalog_open(arena, self->sources, &catalog, text))
        return CTK_HEALTH_ERROR;
    ctk_store *store = catalog.store;
    const char *address = ctk_store_address(store, source, "");
    ctk_error_set(text, CTK_FAILED, "%s did not answer in %d seconds", address, CHECK_SECONDS);
    ctk_error_set_remedy(text, "check the network and the proxy settings, or use --mirror");
    ctk_error err;
    if (ctk_store_read(store, source, self->probe, MAX_PROBE_SIZE, &content, &err))
        return OK("%s answers", address);
    /* A mirror holds only what its requests need. */
    if (err.absent)
        return OK("%s answers, but lacks %s", address, self->probe);
    *text = err;
    return CTK_HEALTH_WARNING;
}

static void start(const check *self, ctk_diagnosis *result)
{
    *result =
        (ctk_diagnosis){self->name, CTK_HEALTH_WARNING, {.cause = "the check did not finish"}};
    if (fork() != 0)
        return;
    ctk_log_set_level(CTK_LOG_QUIET);
    alarm(CHECK_SECONDS);
    {
        CTK_SCOPED_ARENA(arena);
        result->health = self->run(&arena, self, &result->text);
    }
    _exit(0);
}

bool ctk_doctor(ctk_arena *arena, const ctk_store_options *sources, ctk_diagnoses *results,
                ctk_error *err)
{
    const check of_machine[] = {
        {.name = "system", .run = check_system},
        {.name = "user-namespaces", .run = check_namespaces},
        {.name = "apparmor", .run = check_apparmor},
        {.name = "binfmt_misc", .run = check_binfmt},
        {.name = "overlayfs", .run = check_overlay},
        {.name = "subordinate-ids", .run = check_ids},
        {.name = "signatures", .run = check_signatures},
        {.name = "cache", .run = check_cache, .sources = sources},
    };
    CTK_VECTOR(check) checks = {0};
    for (size_t i = 0; i < CTK_COUNT(of_machine); i++)
        CTK_PUSH(arena, checks, of_machine[i]);
    CTK_DATA_EACH (probe, ctk_data(arena, "doctor"), "probes") {
        const char *name = ctk_format(arena, "source-%s", probe->string);
        CTK_PUSH(arena, checks, ((check){name, check_source, sources, probe->valuestring}));
    }
    const size_t size = checks.count * sizeof(ctk_diagnosis);
    ctk_diagnosis *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return ctk_fail_errno(err, "cannot start the checks");
    for (size_t i = 0; i < checks.count; i++)
        start(&checks.items[i], &shared[i]);
    while (TEMP_FAILURE_RETRY(wait(NULL)) > 0)
        continue;
    for (size_t i = 0; i < checks.count; i++)
        CTK_PUSH(arena, *results, shared[i]);
    munmap(shared, size);
    return true;
}
