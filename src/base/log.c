#include "ctk/base/log.h"

#include "ctk/base/text.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ctk_log_level current_level = CTK_LOG_NORMAL;
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;
static bool status_shown;
static bool print_muted;

void ctk_log_set_level(ctk_log_level level)
{
    current_level = level;
}

ctk_log_level ctk_log_get_level(void)
{
    return current_level;
}

void ctk_mute_print(void)
{
    print_muted = true;
}

/* The length of the printable character at TEXT, or 0 for a control or a stray byte. */
static size_t printable_length(const unsigned char *text)
{
    if (text[0] < 0x80)
        return (text[0] >= ' ' && text[0] != 0x7f) || text[0] == '\n' || text[0] == '\t';
    return text[0] == 0xc2 && text[1] < 0xa0 ? 0 : ctk_utf8_length((const char *)text);
}

static void add_printable(ctk_buffer *out, const char *text)
{
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (length)
            ctk_buffer_add(out, text, length);
        else
            ctk_buffer_format(out, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
}

/* The part of WORD that is a URL's login. With ssh or no scheme, only a password counts. */
static const char *login_start(const char *word, const char *at)
{
    const char *scheme_end = strstr(word, ":/");
    if (scheme_end && scheme_end < at && !strstr(word, "ssh://") &&
        (scheme_end[2] == '/' || strcasestr(word, "http")))
        return scheme_end + strspn(scheme_end, ":/");
    const char *slash = memrchr(word, '/', (size_t)(at - word));
    const char *colon = strchr(slash ? slash : word, ':');
    /* A C++ symbol with its version and an image with its digest look similar. */
    return colon && colon < at && colon[1] != ':' && !ctk_starts_with(at, "@sha256:") ? colon + 1
                                                                                      : NULL;
}

/* A word ends at a space, unless that is in a URL's login. A slash ends the search for the login's
 * end, unless what follows the first colon cannot be a port. */
static size_t word_size(const char *text)
{
    const size_t size = strcspn(text, " \n");
    const char *scheme_end = memmem(text, size, ":/", 2);
    if (!scheme_end || (scheme_end[2] != '/' && !memmem(text, size, "http", 4)))
        return size;
    const char *host = scheme_end + strspn(scheme_end, ":/");
    const char *colon = host + strcspn(host, ":/[ \n");
    const bool has_password = *colon == ':' && !strchr(" 0123456789", colon[1]);
    const char *at = memrchr(host, '@', strcspn(host, has_password ? "\n" : "/\n"));
    return at && at > text + size ? (size_t)(at - text) + strcspn(at, " \n") : size;
}

/* A URL that was given where none is expected is echoed as typed. */
static const char *without_credentials(ctk_arena *arena, const char *text)
{
    ctk_buffer clean = {.arena = arena};
    while (*text) {
        size_t size = word_size(text);
        char *word = ctk_copy_n(arena, text, size);
        char *query = strchr(word, '?');
        if (query && query[1] && (strstr(word, "://") || strchr(query, '='))) {
            while (strchr("':,;)", text[size - 1]))
                size--;
            /* The ? may be in a password, so what comes before it is hidden too. */
            char *authority = strstr(word, "://");
            if (authority && authority < query && strchr(query, '@'))
                query = authority + strlen("://");
            word = ctk_format(arena, "%.*s?***", (int)(query - word), word);
        }
        const char *at = strrchr(word, '@');
        const char *login = at ? login_start(word, at) : NULL;
        ctk_buffer_text(
            &clean, login ? ctk_format(arena, "%.*s***%s", (int)(login - word), word, at) : word);
        text += size;
        size = strspn(text, "':,;) \n");
        ctk_buffer_add(&clean, text, size);
        text += size;
    }
    return ctk_buffer_string(&clean);
}

static void emit(FILE *stream, const char *prefix, const char *text, const char *ending,
                 bool is_status)
{
    CTK_SCOPED_ARENA(arena);
    ctk_buffer line = {.arena = &arena};
    ctk_buffer_text(&line, prefix);
    add_printable(&line, stream == stderr ? without_credentials(&arena, text) : text);
    ctk_buffer_text(&line, ending);
    pthread_mutex_lock(&output_lock);
    if (status_shown)
        fputs("\r\033[K", stderr);
    if (stream == stderr)
        fflush(stdout);
    fputs(line.data, stream);
    status_shown = is_status;
    pthread_mutex_unlock(&output_lock);
}

static void emit_format(FILE *stream, const char *prefix, const char *format, va_list args)
{
    char *text = NULL;
    if (stream == stdout && print_muted)
        return;
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    emit(stream, prefix, ctk_must(text), stream == stderr ? "\n" : "", false);
    free(text);
}

#define DEFINE_WRITER(name, level, stream, prefix)                                                 \
    void name(const char *format, ...)                                                             \
    {                                                                                              \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        if ((int)current_level >= (int)(level))                                                    \
            emit_format(stream, prefix, format, args);                                             \
        va_end(args);                                                                              \
    }

DEFINE_WRITER(ctk_warn, CTK_LOG_QUIET, stderr, "ctk-sysroot: warning: ")
DEFINE_WRITER(ctk_note, CTK_LOG_NORMAL, stderr, "ctk-sysroot: note: ")
DEFINE_WRITER(ctk_info, CTK_LOG_NORMAL, stderr, "")
DEFINE_WRITER(ctk_debug, CTK_LOG_VERBOSE, stderr, "")
DEFINE_WRITER(ctk_print, CTK_LOG_QUIET, stdout, "")

void ctk_log_error(const ctk_error *err)
{
    emit(stderr, "ctk-sysroot: error: ", err->cause, "\n", false);
    if (err->remedy[0])
        emit(stderr, "  remedy: ", err->remedy, "\n", false);
}

bool ctk_log_is_interactive(void)
{
    return current_level > CTK_LOG_QUIET && isatty(STDERR_FILENO) &&
           !ctk_equal(getenv("TERM"), "dumb");
}

void ctk_log_status(const char *line)
{
    if (ctk_log_is_interactive())
        emit(stderr, "", line ? line : "", "", line != NULL);
}
