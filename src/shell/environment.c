/* What the shell takes from this machine: the user, and a few variables and files. */
#include "internal.h"

#include <pwd.h>
#include <stdlib.h>

static void read_user(ctk_entry *entry)
{
    ctk_arena *arena = entry->arena;
    const char *home = ctk_path_normal(arena, ctk_shell_home(), NULL);
    const struct passwd *user = getpwuid(getuid());
    entry->user =
        user && ctk_is_word(user->pw_name, "._@-") ? ctk_copy(arena, user->pw_name) : "user";
    entry->home = ctk_format(arena, "/%s", home);
    /* A service account may have / or /usr/sbin for its home. */
    if (ctk_entry_would_hide(entry, entry->home))
        entry->home = ctk_format(arena, "/home/%s", entry->user);
}

/* A setting such as PIP_CERT or PIP_FIND_LINKS is of no use without the file that it names. */
static void pass_on(ctk_entry *entry, const char *variable)
{
    CTK_PUSH(entry->arena, entry->environment, variable);
    ctk_entry_lend_paths(entry, strchr(variable, '=') + 1);
}

static bool add_asked_variables(ctk_entry *entry, ctk_error *err)
{
    CTK_EACH (typed, entry->options->variables) {
        const char *name = ctk_copy_n(entry->arena, *typed, strcspn(*typed, "="));
        const char *value = getenv(name);
        if (!ctk_is_word(name, "_")) {
            ctk_fail(err, CTK_USAGE, "--env: '%s' is not the name of a variable", name);
            return ctk_remedy(err, "write --env NAME=VALUE, or --env NAME to pass one on");
        }
        if (strchr(*typed, '='))
            CTK_PUSH(entry->arena, entry->environment, *typed);
        else if (value)
            CTK_PUSH(entry->arena, entry->environment,
                     ctk_format(entry->arena, "%s=%s", name, value));
    }
    return true;
}

bool ctk_entry_read_host(ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    read_user(entry);
    ctk_entry_read_host_settings(entry);
    if (!ctk_entry_share_directories(entry, err) || !ctk_entry_find_apt_sources(entry, err))
        return false;
    entry->shell_home = entry->home_is_shared ? entry->home : CTK_SHELL_HOME;
    entry->environment = ctk_shell_variables(arena, entry->tree->target);
    /* A shared ~/.local has the host's Python packages, which pip must not read or replace. */
    ctk_strings_add_each_once(arena, &entry->environment,
                              CTK_ARGV(arena, ctk_format(arena, "HOME=%s", entry->shell_home),
                                       ctk_format(arena, "PWD=%s", entry->directory),
                                       ctk_format(arena, "USER=%s", entry->user),
                                       ctk_format(arena, "LOGNAME=%s", entry->user),
                                       /* A board has answered tzdata and the like already. */
                                       "DEBIAN_FRONTEND=noninteractive",
                                       entry->home_is_shared ? "PYTHONUSERBASE=/usr/local" : NULL));
    const ctk_strings files = ctk_shell_list(entry->arena, "host_files");
    CTK_EACH (file, files)
        ctk_entry_lend(entry,
                       **file == '~' ? ctk_format(arena, "%s%s", entry->home, *file + 1) : *file);
    for (char **variable = environ; *variable; variable++)
        if (strchr(*variable, '=') &&
            ctk_strings_match(ctk_shell_list(entry->arena, "environment"),
                              ctk_copy_n(arena, *variable, strcspn(*variable, "="))))
            pass_on(entry, *variable);
    ctk_entry_add_pip_settings(entry);
    return add_asked_variables(entry, err);
}
