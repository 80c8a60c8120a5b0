/* The command line: getopt_long, without the abbreviations that a later option would break. */
#include "cli.h"
#include "ctk/base/names.h"

#include <getopt.h>

/* What getopt_long returns beside an option's letter, and -1 at the end. */
enum {
    LONG_OPTION = 0,
    OPERAND = 1,
    MISSING_VALUE = ':',
    REJECTED = '?'
};

typedef struct {
    int argc;
    char **argv;
    ctk_options options;
    const char *letters;
    struct option *names;
    const char *word; /* the one that the latest option came from */
} parser;

/* ORDER is "+" to stop at the first operand, or "-" to return operands where they stand. */
static parser start_parser(ctk_arena *arena, ctk_strings words, const ctk_command *command,
                           const char *order)
{
    parser p = {.argc = (int)words.count + 1, .options = ctk_cli_options(arena, command)};
    p.argv = ctk_alloc(arena, words.count + 2, sizeof *p.argv);
    p.argv[0] = ctk_copy(arena, PACKAGE_NAME);
    for (size_t i = 0; i < words.count; i++)
        p.argv[i + 1] = ctk_copy(arena, words.items[i]);
    ctk_buffer letters = {.arena = arena};
    ctk_buffer_format(&letters, "%s:", order);
    p.names = ctk_alloc(arena, p.options.count + 1, sizeof *p.names);
    for (size_t i = 0; i < p.options.count; i++) {
        const ctk_option *option = p.options.items[i];
        p.names[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                     NULL, LONG_OPTION};
        if (option->letter)
            ctk_buffer_format(&letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    p.letters = ctk_buffer_string(&letters);
    optind = 0;
    return p;
}

static int next_option(parser *p)
{
    p->word = p->argv[optind ? optind : 1];
    return getopt_long(p->argc, p->argv, p->letters, p->names, NULL);
}

static const ctk_option *find_option(ctk_options options, const char *spelling)
{
    CTK_EACH (option, options)
        if (spelling[1] == '-' ? ctk_equal((*option)->name, spelling + 2)
                               : (*option)->letter == spelling[1])
            return *option;
    return NULL;
}

static bool fail_unknown_option(const ctk_invocation *call, ctk_options options,
                                const char *spelling, ctk_error *err)
{
    ctk_strings known = {0};
    CTK_EACH (option, options)
        CTK_PUSH(call->arena, known, ctk_format(call->arena, "--%s", (*option)->name));
    ctk_fail_unknown(err, "option", spelling, known);
    return ctk_remedy(err, "%s (see `ctk-sysroot %s --help`)", err->remedy, call->command->name);
}

/* "-host" is a mistyped --host, and must not pass for "-h -o st". */
static bool lacks_a_dash(ctk_arena *arena, const parser *p)
{
    const ctk_option *first = find_option(p->options, p->word);
    const char *spelling = ctk_format(arena, "-%.*s", (int)strcspn(p->word, "="), p->word);
    return first && !first->value && find_option(p->options, spelling);
}

static bool add_argument(const ctk_option *option, const char *spelling, const char *value,
                         ctk_invocation *call, ctk_error *err)
{
    if (!option->value && value)
        return ctk_fail(err, CTK_USAGE, "%s takes no value, and was given '%s'", spelling, value);
    if (option->value && (!value || (!*value && !option->repeatable))) {
        ctk_fail(err, CTK_USAGE, "%s needs a value", spelling);
        return ctk_remedy(err, "write %s %s", spelling, option->value);
    }
    /* It would become a directory, with any login in its name. */
    if (value && ctk_glob("http*://*", value) &&
        (ctk_equal(option->name, "output") || ctk_equal(option->name, "cache"))) {
        ctk_fail(err, CTK_USAGE, "%s takes a path, not a URL", spelling);
        return ctk_remedy(err, "give a local path; to download from a server, use --mirror");
    }
    const char *earlier = ctk_cli_value(call, option->name);
    if (value && earlier && !option->repeatable && !ctk_equal(earlier, value)) {
        ctk_fail(err, CTK_USAGE, "%s was given twice: '%s' and '%s'", spelling, earlier, value);
        return ctk_remedy(err, "keep one of them");
    }
    CTK_PUSH(call->arena, call->arguments, (ctk_argument){option->name, value ? value : ""});
    return true;
}

static bool take_option(const parser *p, int code, ctk_invocation *call, ctk_error *err)
{
    bool is_long = p->word[1] == '-';
    bool failed = code == REJECTED || code == MISSING_VALUE;
    size_t size = strcspn(p->word, "=");
    const char *spelling = is_long ? ctk_copy_n(call->arena, p->word, size)
                                   : ctk_format(call->arena, "-%c", failed ? optopt : code);
    const ctk_option *option = find_option(p->options, spelling);
    if (!option || (!is_long && lacks_a_dash(call->arena, p)))
        return fail_unknown_option(call, p->options, is_long ? spelling : p->word, err);
    const char *value = option->value && !failed ? optarg : NULL;
    if (is_long && p->word[size])
        value = p->word + size + 1;
    else if (value == p->argv[optind - 1] && ctk_starts_with(value, "--"))
        value = NULL; /* the next option, which getopt_long took for a forgotten value */
    return add_argument(option, spelling, value, call, err);
}

/* Returns true once the program has begun: all that follows is the program's own. */
static bool take_operand(const char *word, bool after_dashes, ctk_invocation *call)
{
    bool is_first = !call->tree_path && !call->operands.count && !call->program.count;
    if ((call->command->takes & CTK_TAKES_TREE) && is_first &&
        ctk_cli_names_tree(call, word, after_dashes))
        call->tree_path = word;
    else if (call->command->takes & CTK_TAKES_PROGRAM)
        CTK_PUSH(call->arena, call->program, word);
    else
        CTK_PUSH(call->arena, call->operands, word);
    return call->program.count;
}

/* The command is the first word, or follows options that every command could take. */
static bool pick_command(ctk_strings *words, ctk_invocation *call, ctk_error *err)
{
    parser p = start_parser(call->arena, *words, ctk_commands[0], "+");
    while (next_option(&p) != -1)
        continue;
    size_t at = (size_t)optind - 1;
    call->command = ctk_commands[0];
    if (at >= words->count)
        return true;
    ctk_strings names = {0};
    for (const ctk_command *const *command = ctk_commands; *command; command++) {
        CTK_PUSH(call->arena, names, (*command)->name);
        if (ctk_equal((*command)->name, words->items[at])) {
            call->command = *command;
            memmove(words->items + at, words->items + at + 1,
                    (--words->count - at) * sizeof *words->items);
            return true;
        }
    }
    return at > 0 || ctk_fail_unknown(err, "command", words->items[0], names);
}

static bool check_operands(const ctk_invocation *call, ctk_error *err)
{
    const ctk_command *command = call->command;
    int count = (int)call->operands.count;
    if (command->max_operands != CTK_ANY_NUMBER && count > command->max_operands)
        ctk_fail(err, CTK_USAGE, "unexpected argument '%s'",
                 call->operands.items[command->max_operands]);
    else if (count < command->min_operands ||
             ((command->takes & CTK_TAKES_PROGRAM) && !(command->takes & CTK_PROGRAM_IS_OPTIONAL) &&
              !call->program.count))
        ctk_fail(err, CTK_USAGE, "`%s` needs more arguments", command->name);
    else if ((command->takes & CTK_NEEDS_OUTPUT) && !ctk_cli_flag(call, "output"))
        ctk_fail(err, CTK_USAGE, "`%s` needs -o, to say what to write", command->name);
    else
        return true;
    return ctk_cli_show_usage(call, err);
}

/* Gives the command's own options, and leaves the rest to its program. buildah has other meanings
 * for -v, -q and --jobs. */
static ctk_strings own_words(ctk_strings words, ctk_invocation *call)
{
    ctk_arena *arena = call->arena;
    const ctk_options options = ctk_cli_options(arena, call->command);
    const ctk_strings theirs = CTK_ARGV(arena, "-v", "-q", "--jobs");
    ctk_strings own = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *spelling = ctk_copy_n(
            arena, word, ctk_starts_with(word, "--") ? strcspn(word, "=") : strnlen(word, 2));
        const ctk_option *option = word[0] == '-' && word[1] && !ctk_strings_have(theirs, spelling)
                                       ? find_option(options, spelling)
                                       : NULL;
        if (!option || ctk_equal(option->name, "quiet"))
            CTK_PUSH(arena, call->program, word);
        if (option || ctk_equal(word, "-q"))
            CTK_PUSH(arena, own, word);
        if (option && option->value && ctk_equal(word, spelling) && i + 1 < words.count)
            CTK_PUSH(arena, own, words.items[++i]);
    }
    return own;
}

bool ctk_cli_parse(ctk_strings words, ctk_invocation *call, ctk_error *err)
{
    if (!pick_command(&words, call, err))
        return false;
    if (call->command->takes & CTK_PASSES_OPTIONS_ON)
        words = own_words(words, call);
    parser p = start_parser(call->arena, words, call->command, "-");
    for (int code; (code = next_option(&p)) != -1;) {
        if (code == OPERAND && take_operand(p.word, false, call))
            break;
        if (code != OPERAND && !take_option(&p, code, call, err))
            return false;
    }
    for (int i = optind; i < p.argc; i++)
        take_operand(p.argv[i], true, call);
    return ctk_cli_flag(call, "help") || check_operands(call, err);
}
