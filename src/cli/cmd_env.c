#include "cli.h"
#include "ctk/base/path.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *names;
    const char *command;
    const char *separator;
    const char *(*quote)(ctk_arena *arena, const char *text);
    const char *rest_of_path;
} shell;

static const char *quote_fish(ctk_arena *arena, const char *text)
{
    return ctk_format(arena, "'%s'",
                      ctk_replace(arena, ctk_replace(arena, text, "\\", "\\\\"), "'", "\\'"));
}

/* csh expands history even between single quotes. */
static const char *quote_csh(ctk_arena *arena, const char *text)
{
    return ctk_replace(arena, ctk_quote_shell(arena, text), "!", "'\\!'");
}

static const shell shells[] = {
    {"sh bash zsh dash ksh", "export", "=", ctk_quote_shell, ":\"$PATH\""},
    {"fish", "set -gx", " ", quote_fish, " $PATH"},
    {"csh tcsh", "setenv", " ", quote_csh, ":\"${PATH}\""},
};

static const ctk_option options[] = {
    {"shell", 0, "NAME", "sh, bash, zsh, dash, ksh, fish, csh or tcsh (default: $SHELL)", false},
    {0},
};

static bool choose_shell(const ctk_invocation *call, const shell **chosen, ctk_error *err)
{
    const char *given = ctk_cli_value(call, "shell");
    const char *name = given ? given : getenv("SHELL");
    *chosen = shells;
    for (size_t i = 0; name && i < CTK_COUNT(shells); i++) {
        if (ctk_strings_have(ctk_split(call->arena, shells[i].names, " "), ctk_path_name(name))) {
            *chosen = &shells[i];
            return true;
        }
    }
    if (!given)
        return true;
    ctk_fail(err, CTK_USAGE, "there is no syntax for the shell '%s'", given);
    return ctk_remedy(err, "give --shell sh, fish or csh, or use --json or `ctk-sysroot exec`");
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    const shell *syntax;
    ctk_variables variables;
    if (!choose_shell(call, &syntax, err) ||
        !ctk_tree_environment(call->arena, &call->tree, &variables, err))
        return false;
    /* Not ctk_print, which would rewrite odd bytes of the path. csh's eval joins the lines. */
    CTK_EACH (variable, variables)
        if (ctk_cli_flag(call, "json"))
            ctk_json_add_string(call->result, variable->name, variable->value);
        else
            printf("%s %s%s%s%s;\n", syntax->command, variable->name, syntax->separator,
                   syntax->quote(call->arena,
                                 variable->prepended ? variable->prepended : variable->value),
                   variable->prepended ? syntax->rest_of_path : "");
    return true;
}

const ctk_command ctk_command_env = {
    .name = "env",
    .usage = "[TREE] [--shell NAME]",
    .summary = "print a tree's environment variables, for eval",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON,
    .options = options,
    .run = run,
};
