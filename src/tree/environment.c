/* The cross environment of `env` and `exec`: whatever the tree's own env.sh exports. */
#include "ctk/base/fs.h"
#include "ctk/base/log.h"
#include "ctk/base/process.h"
#include "ctk/tree/tree.h"

#include <stdlib.h>

/* PATH is not among them, as env.sh changes it only on a condition. */
static ctk_strings exported_names(ctk_arena *arena, const char *file)
{
    ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, file), "\n"), names = {0};
    CTK_EACH (line, lines) {
        const char *setting = ctk_after(*line, "export ");
        const char *name = setting ? ctk_copy_n(arena, setting, strcspn(setting, "=")) : "";
        if (ctk_is_word(name, "_") && !ctk_equal(name, "PATH"))
            CTK_PUSH(arena, names, name);
    }
    return names;
}

bool ctk_tree_environment(ctk_arena *arena, const ctk_tree *tree, ctk_variables *variables,
                          ctk_error *err)
{
    if (strchr(tree->root, ':')) {
        ctk_fail(err, CTK_USAGE, "%s cannot go on PATH, as its path holds a colon", tree->root);
        return ctk_remedy(err, "move the tree");
    }
    const char *file = ctk_tree_path(arena, tree, "env.sh");
    const ctk_strings names = exported_names(arena, file);
    const char *script = ctk_format(arena, ". \"$0\" >&2 && printf '%%s\\0' \"$%s\"",
                                    ctk_join(arena, names, "\" \"$"));
    const ctk_process process = {.argv = CTK_ARGV(arena, "/bin/sh", "-c", script, file),
                                 .environment = CTK_ARGV(arena, "ctk_self", "BASH_SOURCE")};
    ctk_outcome outcome;
    if (!ctk_process_run(arena, &process, &outcome, err))
        return false;
    ctk_strings messages = ctk_split(arena, outcome.errors.data, "\n");
    CTK_EACH (message, messages)
        ctk_warn("%s", ctk_replace(arena, *message, "env.sh: warning: ", ""));

    *variables = (ctk_variables){0};
    const char *bin = ctk_tree_path(arena, tree, "bin"), *path = getenv("PATH");
    path = ctk_format(arena, "%s:%s", bin, path && *path ? path : "/usr/bin:/bin");
    CTK_PUSH(arena, *variables, {"PATH", path, bin});
    const char *value = outcome.output.data, *end = value + outcome.output.size;
    for (size_t i = 0; i < names.count && value < end; i++, value += strlen(value) + 1)
        CTK_PUSH(arena, *variables, {names.items[i], value, NULL});
    if (names.count && variables->count > names.count)
        return true;
    ctk_fail(err, CTK_FAILED, "%s is missing or damaged", file);
    return ctk_remedy(err, "assemble the tree again");
}
