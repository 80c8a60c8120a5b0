/* Reading whole files into memory. */
#include "ctk/base/fs.h"

#include <iconv.h>

enum {
    MAX_TEXT_SIZE = 16 << 20,
    MAX_SIZE = 1 << 30
};

bool ctk_sink_buffer(void *buffer, ctk_bytes chunk, ctk_error *err)
{
    (void)err;
    ctk_buffer_add(buffer, chunk.data, chunk.size);
    return true;
}

bool ctk_sink_bounded(void *bounded, ctk_bytes chunk, ctk_error *err)
{
    ctk_bounded_buffer *b = bounded;
    if (chunk.size > b->limit - b->buffer.size)
        return ctk_fail(err, CTK_FAILED, "%s is larger than the limit of %s", b->name,
                        ctk_human_size(b->buffer.arena, b->limit));
    return ctk_sink_buffer(&b->buffer, chunk, err);
}

bool ctk_read_file(ctk_arena *arena, const char *path, size_t limit, ctk_bytes *content,
                   ctk_error *err)
{
    CTK_SCOPED_FD fd = ctk_open(path, O_RDONLY, 0);
    if (fd < 0) {
        ctk_fail_errno(err, "cannot read %s", path);
        err->absent = errno == ENOENT || errno == ENOTDIR;
        return false;
    }
    ctk_bounded_buffer text = {{.arena = arena}, limit, path};
    /* Growing to the size of a compiler would cost more than reading it. */
    struct stat status;
    if (fstat(fd, &status) == 0 && (uintmax_t)status.st_size <= limit) {
        text.buffer.capacity = (size_t)status.st_size + 1;
        text.buffer.data = ctk_alloc(arena, text.buffer.capacity, 1);
    }
    if (!ctk_read_all(fd, path, ctk_sink_bounded, &text, err))
        return false;
    *content = ctk_buffer_bytes(&text.buffer);
    return true;
}

static ctk_bytes read_up_to(ctk_arena *arena, const char *path, size_t limit)
{
    ctk_bytes content;
    ctk_error ignored;
    return path && ctk_is_file(path) && ctk_read_file(arena, path, limit, &content, &ignored)
               ? content
               : ctk_bytes_of("");
}

const char *ctk_optional_text(ctk_arena *arena, const char *path)
{
    return read_up_to(arena, path, MAX_TEXT_SIZE).data;
}

ctk_bytes ctk_optional_bytes(ctk_arena *arena, const char *path)
{
    return read_up_to(arena, path, MAX_SIZE);
}

static bool has_mark(ctk_bytes text, const char *mark)
{
    return text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0;
}

static bool from_utf16(ctk_arena *arena, ctk_bytes *text, const char *name, ctk_error *err)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return ctk_fail_errno(err, "cannot convert %s from UTF-16", name);
    char *input = ctk_copy_n(arena, text->data, text->size);
    size_t left = text->size;
    size_t room = text->size * 2;
    char *start = ctk_alloc(arena, room + 1, 1);
    char *output = start;
    bool converted = iconv(converter, &input, &left, &output, &room) != (size_t)-1;
    iconv_close(converter);
    if (!converted)
        return ctk_fail(err, CTK_USAGE,
                        "%s starts as UTF-16, but is invalid or truncated at byte %zu", name,
                        text->size - left);
    *text = (ctk_bytes){start, (size_t)(output - start)};
    return true;
}

bool ctk_decode_user_text(ctk_arena *arena, ctk_bytes *text, const char *name, ctk_error *err)
{
    if (has_mark(*text, "\xef\xbb\xbf"))
        *text = (ctk_bytes){text->data + 3, text->size - 3};
    else if ((has_mark(*text, "\xff\xfe") || has_mark(*text, "\xfe\xff")) &&
             !from_utf16(arena, text, name, err)) {
        err->status = CTK_USAGE;
        return ctk_remedy(err, "save the file as UTF-8");
    }
    return true;
}

bool ctk_read_user_text(ctk_arena *arena, const char *path, size_t limit, ctk_bytes *text,
                        ctk_error *err)
{
    return ctk_read_file(arena, path, limit, text, err) &&
           ctk_decode_user_text(arena, text, path, err);
}
