/* The steps of a table entry, one on each line. */
#include "dispatcher.h"

#include <fcntl.h>
#include <sys/stat.h>

/* A response file may name itself. */
enum {
    RESPONSE_FILE_LIMIT = 100
};

list spliced(list from, size_t index, size_t removed, list words)
{
    const size_t rest = from.count - index - removed, count = index + words.count + rest;
    const size_t size = sizeof *from.items;
    const list result = {allocate((count + 1) * size), count};
    copy(result.items, from.items, index * size);
    copy(result.items + index, words.items, words.count * size);
    copy(result.items + count - rest, from.items + index + removed, rest * size);
    return result;
}

list appended(list to, const char *word)
{
    return spliced(to, to.count, 0, WORDS(word));
}

static size_t find_variable(const call *c, const char *name)
{
    size_t i = 0;
    while (i < c->environment.count && !after(after(c->environment.items[i], name), "="))
        i++;
    return i;
}

const char *variable(const call *c, const char *name)
{
    const char *value = after(after(c->environment.items[find_variable(c, name)], name), "=");
    return value && *value ? value : NULL;
}

static bool matches_first(const char *pattern, const char *text)
{
    for (; *pattern && *pattern != ' '; pattern++, text++) {
        while (*pattern == '*' && *text && !matches_first(pattern + 1, text))
            text++;
        if (*pattern == '*')
            return matches_first(pattern + 1, text);
        if (*pattern != *text)
            return false;
    }
    return !*text;
}

bool matches(const char *patterns, const char *text)
{
    for (const char *at = patterns; at && *at; at++)
        if ((at == patterns || at[-1] == ' ') && matches_first(at, text))
            return true;
    return false;
}

static bool has_word(list words, const char *patterns)
{
    for (size_t i = 0; i < words.count; i++)
        if (matches(patterns, words.items[i]))
            return true;
    return false;
}

/* With gcc's quoting. A pipe has none, since reading would empty it. */
static list words_of_file(const char *path)
{
    struct stat status = {0};
    if (!path || CALL(stat, path, &status) != 0 || !S_ISREG(status.st_mode))
        return (list){0};
    char *end = allocate((size_t)status.st_size + 1), quote = '\0';
    list words = {allocate(((size_t)status.st_size / 2 + 1) * sizeof end), 0};
    const long file = CALL(open, path, O_RDONLY);
    CALL(read, file, end, status.st_size);
    CALL(close, file);
    bool in_word = false;
    for (const char *at = end; *at; at++) {
        const bool is_space = !quote && (unsigned char)*at <= ' ';
        if (!in_word && !is_space)
            words.items[words.count++] = end;
        in_word = !is_space;
        if (*at == '\\' && at[1])
            *end++ = *++at;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote ^= *at;
        else
            *end++ = is_space ? '\0' : *at;
    }
    *end = '\0';
    return words;
}

/* Most response files stay, as their words may be too many for a command line. */
static void unfold(call *c, const char *patterns)
{
    for (size_t i = 0, files = 0; i < c->arguments.count && files < RESPONSE_FILE_LIMIT; i++) {
        const list words = words_of_file(after(c->arguments.items[i], "@"));
        if (has_word(words, patterns) || has_word(words, "@*")) {
            c->arguments = spliced(c->arguments, i--, 1, words);
            files++;
        }
    }
}

static const char *script_of(const call *c)
{
    for (size_t i = 0; i < c->arguments.count; i++)
        if (*c->arguments.items[i] != '-')
            return c->arguments.items[i];
    return "";
}

/* Ends TEXT at its first SEPARATOR, and gives what follows. */
static char *cut(char *text, char separator)
{
    while (*text && *text != separator)
        text++;
    if (*text)
        *text++ = '\0';
    return text;
}

/* A word may end with $NAME. */
static const char *expand(const call *c, char *word)
{
    const char *name = cut(word, '$');
    const char *value = equal(name, "0")     ? c->name
                        : equal(name, "EXE") ? c->path
                                             : variable(c, name);
    return JOIN(word, *name ? value : NULL);
}

static void set_variable(call *c, char *setting, bool appends)
{
    const char *value = expand(c, cut(setting, '='));
    const char *old = variable(c, setting);
    const size_t index = find_variable(c, setting);
    const bool exists = index < c->environment.count;
    if (appends || !exists)
        c->environment = spliced(c->environment, index, exists,
                                 WORDS(JOIN(setting, "=", old ? JOIN(old, ":") : "", value)));
}

_Noreturn void fail(const char *message, int status)
{
    const char *line = JOIN("ctk-sysroot: error: ", message, "\n");
    CALL(write, 2, line, length(line));
    for (;;)
        CALL(exit_group, status);
}

/* gcc's Arm driver would replace "native" before the specs file that defines "board" can. */
static void use_board_cpu(call *c)
{
    /* The shell falls back to this model under a QEMU that has none like the board's. */
    if (equal(variable(c, "QEMU_CPU"), "cortex-a57") && field(c->settings, "above-baseline") &&
        has_word(c->arguments, "-march=native* -mcpu=native*"))
        fail("code for the native CPU cannot run here, as QEMU emulates a Cortex-A57\n  remedy: "
             "use QEMU 7.1 or later; or, if the build runs none of its code, start it with 'env -u "
             "QEMU_CPU'",
             1);
    for (size_t i = 0; i < c->arguments.count; i++) {
        if (!matches("-march=native* -mcpu=native* -mtune=native", c->arguments.items[i]))
            continue;
        char *option = JOIN(c->arguments.items[i]);
        const char *features = after(cut(option, '='), "native");
        c->arguments = spliced(c->arguments, i, 1, WORDS(JOIN(option, "=board", features)));
    }
}

/* What is loaded into a program, or traces its loader, is meant for the Arm program. */
static bool may_use_host(const call *c)
{
    return !field(c->settings, "no-host-builds") && !c->is_set_id && !variable(c, "LD_PRELOAD") &&
           !variable(c, "LD_AUDIT") && !variable(c, "LD_DEBUG") &&
           !variable(c, "LD_TRACE_LOADED_OBJECTS");
}

static void change(call *c, const char *step, char *value)
{
    if (equal(step, "first")) {
        c->arguments = spliced(c->arguments, 0, 0, WORDS(expand(c, value)));
    } else if (equal(step, "last")) {
        c->arguments = appended(c->arguments, expand(c, value));
    } else if (equal(step, "default") || equal(step, "append")) {
        set_variable(c, value, equal(step, "append"));
    } else if (equal(step, "plugins")) {
        c->loads_plugins = true;
    } else if (equal(step, "replace")) {
        c->constant = value;
        c->replacement = cut(value, ' ');
    } else if (equal(step, "charsets")) {
        c->charsets = value;
    } else if (equal(step, "unfold")) {
        unfold(c, value);
    } else if (equal(step, "board-cpu")) {
        use_board_cpu(c);
    } else if (equal(step, "script")) {
        const list argv = spliced(c->arguments, 0, 0, WORDS("sh", value));
        CALL(execve, "/bin/sh", argv.items, c->environment.items);
    }
}

bool follow_rule(call *c, char *entry)
{
    call emulated = *c;
    bool holds = true;
    while (*entry) {
        char *step = entry;
        entry = cut(step, '\n');
        char *value = cut(step, ' ');
        if (equal(step, "if") || equal(step, "unless")) {
            holds &= has_word(c->arguments, value) == equal(step, "if");
        } else if (equal(step, "if-set") || equal(step, "unless-set")) {
            holds &= (variable(c, value) != NULL) == equal(step, "if-set");
        } else if (equal(step, "if-stub")) {
            holds &= c->is_behind_stub;
        } else if (equal(step, "unless-script")) {
            holds &= !matches(value, script_of(c));
        } else if (!holds) {
            holds = true;
        } else if (equal(step, "host")) {
            emulated = *c;
            if (!may_use_host(c))
                return false;
        } else if (equal(step, "emulate")) {
            *c = emulated;
            return false;
        } else if (equal(step, "start")) {
            break;
        } else {
            change(c, step, value);
        }
    }
    return true;
}
