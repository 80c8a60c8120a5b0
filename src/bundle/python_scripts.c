/* A Python script knows its modules only by where pip put them. In a bundle it gets the board's
 * interpreter, and a prologue that finds the modules from the script's own path. */
#include "bundler.h"

#include "ctk/audit/python.h"
#include "ctk/base/embedded.h"

#include <limits.h>

/* What pip writes where the interpreter's path is too long for #!, or has a space. */
#define SHELL_START "#!/bin/sh\n'''exec' "
#define SHELL_END "\n' '''\n"

enum {
    MAX_TEXT_SIZE = 1 << 20
};

typedef struct {
    const char *interpreter; /* a path, or the name that env looks up */
    const char *options;     /* NULL where only `env -S` can pass them */
    const char *body;
} script;

ctk_strings ctk_bundle_interpreter_of(ctk_arena *arena, const ctk_part *part)
{
    char start[PATH_MAX] = "";
    CTK_SCOPED_FD fd = part->text ? -1 : ctk_open(part->source, O_RDONLY, 0);
    const char *line = ctk_after(read(fd, start, sizeof start - 1) > 0 ? start : part->text, "#!");
    return ctk_split(arena, line ? ctk_copy_n(arena, line, strcspn(line, "\n")) : "", " \t\r");
}

bool ctk_bundle_matches(const ctk_bundler *self, const char *key, const char *path)
{
    CTK_SCOPED_ARENA(arena);
    return ctk_json_matches(ctk_json_get(self->data, "python"), key,
                            ctk_path_join(&arena, "/", path));
}

const char *ctk_bundle_holder(ctk_strings directories, const char *path)
{
    CTK_EACH (directory, directories)
        if (ctk_path_is_inside(path, *directory))
            return *directory;
    return NULL;
}

static bool parse(const ctk_bundler *self, ctk_strings words, const char *text, script *found)
{
    if (ctk_starts_with(text, SHELL_START) && strstr(text, SHELL_END)) {
        *found = (script){"python", "", strstr(text, SHELL_END) + strlen(SHELL_END)};
        return true;
    }
    const size_t size = strcspn(text, "\n");
    size_t at = 0;
    bool sets_variables = false;
    for (; at < words.count; at++)
        if (at && strchr(words.items[at], '='))
            sets_variables = true;
        else if (!ctk_ends_with(words.items[at], "/env") && !ctk_equal(words.items[at], "-S"))
            break;
    if (at == words.count)
        return false;
    *found = (script){words.items[at], "", text + size + (text[size] == '\n')};
    /* The kernel passes all the options as one word. */
    if (sets_variables || (at && words.count > at + 2))
        found->options = NULL;
    else
        for (size_t i = at + 1; i < words.count; i++)
            found->options = ctk_format(self->arena, "%s %s", found->options, words.items[i]);
    return ctk_bundle_matches(self, "interpreters",
                              ctk_path_join(self->arena, "bin", ctk_path_name(found->interpreter)));
}

/* Comments, the docstring and imports from __future__ must stay before the prologue. */
static const char *first_statement(ctk_arena *arena, const char *code)
{
    for (const char *rest = code; *rest; code = rest) {
        const char *line = ctk_python_line(arena, &rest);
        if (line[strspn(line, " \t\f\n()rRuU'")] && !ctk_starts_with(line, "from __future__"))
            break;
    }
    return code;
}

static const char *prologue(const ctk_bundler *self, const char *directory, const char *venv)
{
    ctk_arena *arena = self->arena;
    ctk_strings sites = {0};
    CTK_EACH (site, self->python.sites)
        if (!ctk_bundle_holder(self->python.venvs, *site))
            CTK_PUSH(arena, sites,
                     ctk_quote_json(arena, ctk_path_relative(arena, directory, *site)));
    const char *arguments =
        ctk_format(arena, "%s, [%s]",
                   ctk_quote_json(arena, venv ? ctk_path_relative(arena, directory, venv) : ""),
                   ctk_join(arena, sites, ", "));
    return ctk_replace(arena, ctk_embedded("src/bundle/templates/prologue.py.in")->data,
                       "@ARGUMENTS@", arguments);
}

/* The name in the board's /usr/bin that replaces TYPED; NULL for an interpreter that is somewhere
 * else on the board. With packages, one that the tree lacks is only the Python that ran pip. */
static const char *system_python(const ctk_bundler *self, const char *typed, const char *venv)
{
    const ctk_bundle_python *python = &self->python;
    const char *name = ctk_path_name(typed);
    if (venv)
        return python->exact;
    if (*typed == '/' && !ctk_starts_with(typed, "/usr/bin/") &&
        (!python->sites.count ||
         ctk_is_file(ctk_tree_path(self->arena, self->audit->tree,
                                   ctk_format(self->arena, CTK_SYSROOT "%s", typed)))))
        return NULL;
    return python->exact ? python->exact : strchr(name, '.') ? name : "python3";
}

static void adapt(ctk_bundler *self, ctk_part *part, const char *text, script found)
{
    ctk_arena *arena = self->arena;
    ctk_bundle_python *python = &self->python;
    const char *venv = ctk_bundle_holder(python->venvs, part->path);
    if (!venv && python->venvs.count)
        venv = python->venvs.items[0];
    const char *name = system_python(self, found.interpreter, venv);
    const char *first_line = ctk_copy_n(arena, text, (size_t)(found.body - text));
    /* env lets the user choose an environment on the board, but an image may have no env. */
    const bool keeps_env =
        !found.options || (!venv && ctk_starts_with(found.interpreter, "python3") &&
                           self->request->format != CTK_BUNDLE_OCI);
    if (name) {
        ctk_strings_add_once(arena, &python->needed, name);
        ctk_strings_add_once(arena, &python->interpreters, name);
        first_line =
            keeps_env ? first_line : ctk_format(arena, "#!/usr/bin/%s%s\n", name, found.options);
    }
    const char *code = first_statement(arena, found.body);
    const bool needs_prologue =
        python->sites.count && *code && !ctk_starts_with(code, "def _find_bundled_modules(");
    part->text = ctk_format(
        arena, "%s%.*s%s%s", first_line, (int)(code - found.body), found.body,
        needs_prologue ? prologue(self, ctk_path_parent(arena, part->path), venv) : "", code);
}

bool ctk_bundle_is_module(const ctk_bundler *self, const ctk_part *part)
{
    const char *site = ctk_bundle_holder(self->python.sites, part->path);
    return site && !ctk_path_is_inside(part->path, ctk_path_join(self->arena, site, "bin"));
}

bool ctk_bundle_adapt_scripts(ctk_bundler *self, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    for (size_t i = 0; i < self->parts.list.count; i++) {
        ctk_part *part = self->parts.list.items[i];
        if (!S_ISREG(part->mode) || !(part->mode & S_IXUSR) || part->binary || part->text ||
            ctk_bundle_is_module(self, part))
            continue;
        const ctk_strings words = ctk_bundle_interpreter_of(arena, part);
        ctk_bytes text;
        ctk_error left_to_the_copy;
        script found;
        if (!words.count ||
            !ctk_read_file(arena, part->source, MAX_TEXT_SIZE, &text, &left_to_the_copy) ||
            strlen(text.data) != text.size || !parse(self, words, text.data, &found))
            continue;
        adapt(self, part, text.data, found);
        /* Debian's pip puts commands in local/bin, whatever the prefix. */
        const ctk_part link = {.path = ctk_path_join(arena, "bin", ctk_path_name(part->path)),
                               .mode = S_IFLNK | 0777,
                               .text = ctk_path_relative(arena, "bin", part->path)};
        if (ctk_bundle_matches(self, "nested_commands", part->path) &&
            !ctk_map_get(&self->parts.by_path, link.path) &&
            !ctk_parts_add(arena, &self->parts, link, err))
            return false;
    }
    return true;
}
