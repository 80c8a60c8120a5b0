#include "xz.h"

enum {
    BUFFER_SIZE = 128 * 1024,
    MAX_DEB_PARTS = 16,
    /* What may follow a tar's last member before the rest is left unread. */
    MAX_TAIL = 16 << 20,
    TAR_HEADER_ROOM = 1024,
};

typedef struct {
    ctk_span span;
    ctk_xz *xz;        /* NULL for any other compression */
    uint64_t position; /* in what libarchive is given */
    uint64_t expected; /* the end of the member that is being read */
    ctk_error failure; /* what went wrong beneath libarchive */
    char buffer[BUFFER_SIZE];
} reader;

typedef struct {
    char name[16];
    char numbers[32]; /* time, owner, group and mode */
    char size[10];
    char end[2];
} ar_header;

static bool parse_part_size(const ar_header *header, uint64_t *size)
{
    char text[sizeof header->numbers + 1] = "";
    memcpy(text, header->numbers, sizeof header->numbers);
    if (strspn(text, "0123456789 ") != sizeof header->numbers || memcmp(header->end, "`\n", 2))
        return false;
    memcpy(text, header->size, sizeof header->size);
    text[sizeof header->size] = '\0';
    text[strcspn(text, " ")] = '\0';
    return ctk_parse_u64(text, size);
}

/* Narrows SPAN to the tar that is to be read. libarchive reads ar too, but cannot say where a part
 * lies, which the xz reader must know. */
static bool find_part(ctk_span *span, ctk_read_as format, ctk_error *err)
{
    static const char magic[] = "!<arch>\n";
    const char *part = format == CTK_READ_CONTROL ? "control.tar" : "data.tar";
    ar_header header;
    size_t got = 0;
    if (!ctk_span_read(*span, &header, strlen(magic), &got, err))
        return false;
    if (got < strlen(magic) || memcmp(&header, magic, got) != 0) {
        span->end = format == CTK_READ_CONTROL ? 0 : span->end;
        return true;
    }
    span->start = got;
    for (int i = 0; i < MAX_DEB_PARTS; i++) {
        uint64_t size = 0;
        if (!ctk_span_read(*span, &header, sizeof header, &got, err))
            return false;
        if (got < sizeof header || !parse_part_size(&header, &size))
            break;
        span->start += sizeof header;
        if (strncmp(header.name, part, strlen(part)) == 0) {
            span->end = span->start + size;
            return true;
        }
        span->start += size + size % 2;
    }
    return ctk_fail(err, CTK_FAILED, "the package has no %s", part);
}

static la_ssize_t read_input(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    reader *r = context;
    ctk_bytes chunk = {r->buffer, 0};
    const ctk_span rest = {r->span.spool, r->span.start + r->position, r->span.end};
    if (r->failure.status ||
        !(r->xz ? ctk_xz_read(r->xz, r->position, r->expected, &chunk, &r->failure)
                : ctk_span_read(rest, r->buffer, BUFFER_SIZE, &chunk.size, &r->failure)))
        return ARCHIVE_FATAL;
    r->position += chunk.size;
    *data = chunk.data;
    return (la_ssize_t)chunk.size;
}

/* Leaves one byte to be read, so that libarchive notices an archive that ends too soon. */
static la_int64_t skip_input(struct archive *archive, void *context, la_int64_t size)
{
    (void)archive;
    reader *r = context;
    size = size > 1 ? size - 1 : 0;
    r->position += (uint64_t)size;
    return size;
}

static bool visit_all(reader *r, ctk_visit *at, ctk_visitor *visit, void *context, ctk_error *err)
{
    if (archive_read_open2(at->archive, r, NULL, read_input, skip_input, NULL) != ARCHIVE_OK)
        return ctk_archive_fail(at->archive, err);
    for (; !at->enough; at->ordinal++) {
        r->expected = 0;
        if (!ctk_archive_next(at->archive, &at->entry, err))
            return false;
        if (!at->entry)
            break;
        r->expected = (uint64_t)archive_filter_bytes(at->archive, 0) +
                      (uint64_t)archive_entry_size(at->entry) + TAR_HEADER_ROOM;
        if (!visit(at, context, err))
            return false;
    }
    /* The last block's checksum, and the index, come after the tar's end. */
    const void *tail;
    for (const uint64_t end = r->position + MAX_TAIL; r->xz && !at->enough && r->position < end;)
        if (read_input(at->archive, r, &tail) <= 0)
            break;
    return true;
}

static bool is_xz(ctk_span span)
{
    static const char magic[6] = {'\xfd', '7', 'z', 'X', 'Z', '\0'};
    char start[sizeof magic];
    size_t got = 0;
    ctk_error found_again;
    return ctk_span_read(span, start, sizeof start, &got, &found_again) && got == sizeof magic &&
           memcmp(start, magic, got) == 0;
}

bool ctk_read_members(ctk_input input, ctk_read_as format, ctk_visitor *visit, void *context,
                      ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (format != CTK_READ_PLAIN && !find_part(&input.span, format, err))
        return false;
    reader *r = CTK_NEW(&arena, reader);
    r->span = input.span;
    r->xz = is_xz(input.span) ? ctk_xz_open(&arena, input) : NULL;
    ctk_visit at = {.archive = ctk_archive_new(&arena)};
    if (!r->xz) {
        archive_read_support_filter_gzip(at.archive);
        archive_read_support_filter_zstd(at.archive);
        archive_read_support_filter_bzip2(at.archive);
    }
    if (format != CTK_READ_TAR)
        archive_read_support_format_empty(at.archive);
    if (format == CTK_READ_PLAIN)
        archive_read_support_format_raw(at.archive);
    else
        archive_read_support_format_tar(at.archive);
    const bool done = visit_all(r, &at, visit, context, err);
    if (r->failure.status)
        *err = r->failure;
    else if (!done && err->status == CTK_CORRUPT)
        ctk_fail(err, CTK_FAILED, "it is not a valid archive (%s)", err->cause);
    return done && !r->failure.status;
}

static bool discard(void *context, ctk_bytes chunk, ctk_error *err)
{
    (void)context, (void)chunk, (void)err;
    return true;
}

static bool read_through(ctk_visit *at, void *is_compressed, ctk_error *err)
{
    *(bool *)is_compressed |= archive_filter_code(at->archive, 0) != ARCHIVE_FILTER_NONE;
    return ctk_archive_read(at->archive, discard, NULL, err);
}

/* Data that is not compressed can be cut without a trace; libarchive skips gzip's checksum. */
static bool is_valid_part(ctk_input input, ctk_read_as format, bool strict, uint64_t size)
{
    ctk_error err;
    ctk_span part = input.span;
    if (!find_part(&part, format, &err))
        return false;
    if (!part.start && format == CTK_READ_CONTROL)
        return true;
    if (part.start && format == CTK_READ_TAR && part.end + part.end % 2 != size)
        return false;
    bool is_compressed = is_xz(part);
    return (is_compressed || !strict) &&
           ctk_read_members(input, format, read_through, &is_compressed, &err) && is_compressed;
}

bool ctk_is_other_archive(const char *path, ctk_read_as format, uint64_t size, ctk_pool *pool)
{
    CTK_SCOPED_FD fd = ctk_open(path, O_RDONLY, 0);
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    ctk_spool spool;
    ctk_spool_init(&spool, fd, NULL);
    ctk_spool_grow(&spool, (uint64_t)status.st_size);
    ctk_spool_end(&spool, NULL);
    const ctk_input input = {{&spool, 0, UINT64_MAX}, pool, 0};
    /* A flipped byte leaves the size as it was, so then only checksums can rule it out. */
    const bool strict = spool.available == size;
    return (!strict || is_valid_part(input, CTK_READ_CONTROL, strict, size)) &&
           is_valid_part(input, format, strict, spool.available);
}
