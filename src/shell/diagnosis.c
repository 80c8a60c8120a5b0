#include "ctk/shell/diagnosis.h"

#include "ctk/base/fs.h"

static bool proc_has(ctk_arena *arena, const char *file, const char *text)
{
    return strstr(ctk_optional_text(arena, ctk_path_join(arena, "/proc", file)), text) != NULL;
}

/* A profile such as ours gives the label "NAME (unconfined)". */
bool ctk_apparmor_restricts(ctk_arena *arena)
{
    return proc_has(arena, "sys/kernel/apparmor_restrict_unprivileged_userns", "1") &&
           !proc_has(arena, "self/attr/current", "(unconfined)");
}

const char *ctk_apparmor_remedy(ctk_arena *arena)
{
    return ctk_format(arena, "run `sudo %s doctor --apparmor` once",
                      ctk_quote_shell(arena, ctk_absolute_path(arena, "/proc/self/exe")));
}

bool ctk_fail_user_namespace(ctk_arena *arena, const char *what, ctk_error *err)
{
    const int number = errno;
    const char *cause = "the kernel refuses them";
    const char *remedy = "leave any chroot, or ask the administrator to allow unprivileged user "
                         "namespaces";
    /* AppArmor lets the namespace be made, under this label; a filter would have come first. */
    const bool is_filtered = proc_has(arena, "self/status", "Seccomp:\t2") &&
                             !proc_has(arena, "self/attr/current", "unprivileged_userns");
    if (number == ENOSPC) {
        cause = "user.max_user_namespaces allows no more of them";
        remedy = "run `sudo sysctl -w user.max_user_namespaces=15000`";
    } else if (proc_has(arena, "sys/kernel/unprivileged_userns_clone", "0")) {
        cause = "kernel.unprivileged_userns_clone forbids them";
        remedy = "run `sudo sysctl -w kernel.unprivileged_userns_clone=1`";
    } else if (is_filtered) {
        cause = "a seccomp filter, such as Docker's default profile, blocks them";
        remedy = CTK_CONTAINER_REMEDY;
    } else if (ctk_apparmor_restricts(arena)) {
        cause = "AppArmor blocks them";
        remedy = ctk_apparmor_remedy(arena);
    } else if (access("/proc/self/ns/user", F_OK) != 0) {
        cause = "this kernel has none";
        remedy = "mount /proc, and use a kernel with CONFIG_USER_NS; on Windows, use WSL2";
    }
    ctk_fail(err, CTK_FAILED, "%s needs a user namespace, and %s (%s)", what, cause,
             strerror(number));
    return ctk_remedy(err, "%s", remedy);
}
