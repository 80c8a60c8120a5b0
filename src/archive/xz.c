/* The reader walks the headers ahead of its position, and queues the blocks that it finds. Those
 * behind the first get a thread, which decodes them into a spill file. It decodes the others
 * itself. */
#include "xz.h"

#include "ctk/base/interrupt.h"

#include <lzma.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    INPUT_SIZE = 128 * 1024,
    CHUNK_SIZE = 256 * 1024,
    MAX_QUEUED = 17,
    /* Below this a thread costs more than it gives. */
    LEAST_THREADED_SIZE = 64 * 1024,
    /* Of disk, for one archive's spill files. */
    MAX_SPILL = 800 << 20,
    /* A dictionary of 1 GiB, and the decoder's own state. The next size is 1.5 GiB. */
    MAX_DECODER_MEMORY = (1 << 30) + (16 << 20),
};

typedef struct {
    ctk_pool *pool;
    ctk_ticket ticket;
    lzma_block header;
    lzma_filter filters[LZMA_FILTERS_MAX + 1];
    uint64_t start; /* in the decoded data */
    uint64_t end;   /* UINT64_MAX if the header lacks the sizes */

    /* The decoding thread's own. */
    ctk_span input;
    lzma_stream decoder;
    bool decoded;
    uint8_t buffer[INPUT_SIZE];

    bool threaded;
    pthread_t thread;
    ctk_spool spill;
    ctk_error failure;
} block;

struct ctk_xz {
    ctk_input input; /* its span starts where the walk is */
    enum {
        AT_STREAM,
        AT_BLOCK,
        IN_INDEX,
        AT_FOOTER,
        AT_END
    } place;
    uint64_t next_start; /* in the decoded data */
    lzma_stream_flags flags;
    lzma_index_hash *index;

    /* A ring. Each slot keeps its spill file, or -1, for the next block. */
    block *blocks[MAX_QUEUED];
    int spills[MAX_QUEUED];
    size_t slots, first, queued;
    uint8_t chunk[CHUNK_SIZE];
};

static bool check(lzma_ret result, ctk_error *err)
{
    switch (result) {
    case LZMA_OK:
    case LZMA_STREAM_END:
        return true;
    case LZMA_MEM_ERROR:
        errno = ENOMEM;
        return ctk_fail_errno(err, "cannot decode the xz data");
    case LZMA_BUF_ERROR:
        return ctk_fail(err, CTK_FAILED, "the xz data is truncated");
    case LZMA_MEMLIMIT_ERROR:
        return ctk_fail(err, CTK_FAILED, "the xz data needs more than the limit of 1 GiB");
    default:
        return ctk_fail(err, CTK_FAILED, "the xz data is corrupt, or has unknown options");
    }
}

static bool refill(block *b, ctk_error *err)
{
    if (!ctk_span_ready(b->input, INPUT_SIZE))
        ctk_pool_release(b->pool, &b->ticket, false);
    b->decoder.next_in = b->buffer;
    const bool read = ctk_span_read(b->input, b->buffer, INPUT_SIZE, &b->decoder.avail_in, err);
    b->input.start += b->decoder.avail_in;
    return read;
}

/* Decodes up to CHUNK_SIZE more bytes, and perhaps none. */
static bool decode(block *b, uint8_t *data, size_t *got, ctk_error *err)
{
    const bool is_first = !b->decoder.next_in;
    if (!ctk_keep_going(b->input.spool->stop, err) || (!b->decoder.avail_in && !refill(b, err)))
        return false;
    if (!ctk_pool_acquire(b->pool, &b->ticket))
        return ctk_fail(err, CTK_FAILED, "stopped");
    b->pool->blocks_begun += is_first;
    if (is_first && !check(lzma_block_decoder(&b->decoder, &b->header), err))
        return false;
    b->decoder.next_out = data;
    b->decoder.avail_out = CHUNK_SIZE;
    const lzma_ret result = lzma_code(&b->decoder, LZMA_RUN);
    b->decoded = result == LZMA_STREAM_END;
    *got = CHUNK_SIZE - b->decoder.avail_out;
    return check(result, err);
}

static void end_decoder(block *b)
{
    lzma_end(&b->decoder);
    ctk_pool_release(b->pool, &b->ticket, true);
}

static void *fill_spill(void *argument)
{
    block *b = argument;
    uint8_t data[CHUNK_SIZE];
    size_t got = 0;
    lseek(b->spill.fd, 0, SEEK_SET);
    while (!b->decoded && decode(b, data, &got, &b->failure) &&
           ctk_write_all(b->spill.fd, data, got, b->pool->scratch, &b->failure))
        ctk_spool_grow(&b->spill, got);
    end_decoder(b);
    ctk_spool_end(&b->spill, b->failure.status ? &b->failure : NULL);
    return NULL;
}

/* Where there is no file or thread to be had, the reader decodes the block. */
static void start_thread(block *b, int *spill)
{
    CTK_SCOPED_ARENA(arena);
    char *path = ctk_format(&arena, "%s/spill.XXXXXX", b->pool->scratch);
    if (*spill < 0 && (*spill = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    ctk_spool_init(&b->spill, *spill, NULL);
    b->threaded = *spill >= 0 && pthread_create(&b->thread, NULL, fill_spill, b) == 0;
}

/* CHUNK stays empty once the block has ended before POSITION and has passed its check. */
static bool read_block(block *b, uint64_t position, uint8_t *data, ctk_bytes *chunk, ctk_error *err)
{
    const uint64_t offset = position - b->start;
    *chunk = (ctk_bytes){(const char *)data, 0};
    if (b->threaded)
        return ctk_span_read((ctk_span){&b->spill, offset, UINT64_MAX}, data, CHUNK_SIZE,
                             &chunk->size, err);
    size_t got = 0;
    while (!b->decoded && b->decoder.total_out <= offset)
        if (!decode(b, data, &got, err))
            return false;
    chunk->size = b->decoder.total_out > offset ? b->decoder.total_out - offset : 0;
    chunk->data += got - chunk->size;
    return true;
}

static block *queued_block(const ctk_xz *xz, size_t index)
{
    return xz->blocks[(xz->first + index) % xz->slots];
}

static void drop_first(ctk_xz *xz)
{
    block *b = queued_block(xz, 0);
    ctk_pool_rank(b->pool, &b->ticket, CTK_CANCELLED);
    if (b->threaded)
        pthread_join(b->thread, NULL);
    end_decoder(b);
    for (const lzma_filter *filter = b->filters; filter->id != LZMA_VLI_UNKNOWN; filter++)
        free(filter->options);
    free(b);
    xz->first++;
    xz->queued--;
}

/* Streams may follow one another, with zeros between them. */
static lzma_ret walk_stream_header(ctk_xz *xz, const uint8_t *bytes, size_t size)
{
    if (!size || (size >= 4 && memcmp(bytes, "\0\0\0", 4) == 0)) {
        xz->input.span.start += 4;
        xz->place = size ? AT_STREAM : AT_END;
        return LZMA_OK;
    }
    xz->input.span.start += LZMA_STREAM_HEADER_SIZE;
    xz->place = AT_BLOCK;
    xz->index = ctk_must(lzma_index_hash_init(xz->index, NULL));
    return size < LZMA_STREAM_HEADER_SIZE ? LZMA_BUF_ERROR
                                          : lzma_stream_header_decode(&xz->flags, bytes);
}

/* Moves the walk past a block whose sizes are known by now. */
static lzma_ret pass_block(ctk_xz *xz, block *b)
{
    const lzma_vli size = b->header.uncompressed_size;
    if (lzma_index_hash_append(xz->index, lzma_block_unpadded_size(&b->header), size) != LZMA_OK ||
        size > LZMA_VLI_MAX - b->start)
        return LZMA_DATA_ERROR;
    b->input.end = MIN(b->input.end, xz->input.span.start + lzma_block_total_size(&b->header));
    xz->input.span.start += lzma_block_total_size(&b->header);
    b->end = xz->next_start = b->start + size;
    return LZMA_OK;
}

static lzma_ret walk_block_header(ctk_xz *xz, const uint8_t *bytes, size_t size)
{
    block *b = xz->blocks[(xz->first + xz->queued++) % xz->slots] = ctk_must(calloc(1, sizeof *b));
    b->pool = xz->input.pool;
    b->pool->blocks_seen++;
    b->filters[0].id = LZMA_VLI_UNKNOWN;
    b->header = (lzma_block){.version = 1, .check = xz->flags.check, .filters = b->filters};
    b->header.header_size = lzma_block_header_size_decode(bytes[0]);
    b->input = xz->input.span;
    b->input.start += b->header.header_size;
    b->start = xz->next_start;
    b->end = UINT64_MAX;
    if (size < b->header.header_size)
        return LZMA_BUF_ERROR;
    const lzma_ret result = lzma_block_header_decode(&b->header, NULL, bytes);
    if (result != LZMA_OK)
        return result;
    const uint64_t memory = lzma_raw_decoder_memusage(b->filters);
    if (memory > MAX_DECODER_MEMORY)
        return memory == UINT64_MAX ? LZMA_OPTIONS_ERROR : LZMA_MEMLIMIT_ERROR;
    /* A dictionary's pages are touched only as far as the block goes. */
    b->ticket.memory = MIN(memory, b->header.uncompressed_size);
    const bool is_sized = b->header.compressed_size != LZMA_VLI_UNKNOWN &&
                          b->header.uncompressed_size != LZMA_VLI_UNKNOWN;
    return is_sized ? pass_block(xz, b) : LZMA_OK;
}

/* The index must agree with the blocks' headers, also with those of the skipped blocks. */
static lzma_ret walk_index(ctk_xz *xz, const uint8_t *bytes, size_t size)
{
    size_t used = 0;
    const lzma_ret result = lzma_index_hash_decode(xz->index, bytes, &used, size);
    xz->input.span.start += used;
    xz->place = result == LZMA_STREAM_END ? AT_FOOTER : IN_INDEX;
    return result;
}

static lzma_ret walk_footer(ctk_xz *xz, const uint8_t *bytes, size_t size)
{
    lzma_stream_flags footer;
    xz->input.span.start += LZMA_STREAM_HEADER_SIZE;
    xz->place = AT_STREAM;
    if (size < LZMA_STREAM_HEADER_SIZE)
        return LZMA_BUF_ERROR;
    xz->flags.backward_size = lzma_index_hash_size(xz->index);
    const lzma_ret result = lzma_stream_footer_decode(&footer, bytes);
    return result == LZMA_OK ? lzma_stream_flags_compare(&xz->flags, &footer) : result;
}

static bool walk(ctk_xz *xz, ctk_error *err)
{
    uint8_t bytes[LZMA_BLOCK_HEADER_SIZE_MAX];
    size_t size = 0;
    if (!ctk_span_read(xz->input.span, bytes, sizeof bytes, &size, err))
        return false;
    if (xz->place == AT_STREAM)
        return check(walk_stream_header(xz, bytes, size), err);
    if (!size)
        return check(LZMA_BUF_ERROR, err);
    if (xz->place == AT_BLOCK && bytes[0])
        return check(walk_block_header(xz, bytes, size), err);
    return check(
        xz->place == AT_FOOTER ? walk_footer(xz, bytes, size) : walk_index(xz, bytes, size), err);
}

/* With a block to work on, the walk does not wait for input. */
static bool may_walk(const ctk_xz *xz)
{
    if (xz->place == AT_END || xz->queued == xz->slots)
        return false;
    return !xz->queued || (queued_block(xz, xz->queued - 1)->end != UINT64_MAX &&
                           ctk_span_ready(xz->input.span, LZMA_BLOCK_HEADER_SIZE_MAX));
}

/* The block that is being read goes first, then those that will be read, and then those that may be
 * skipped. A thread starts only once all its input is there, so that it can always be stopped. */
static void schedule(ctk_xz *xz, uint64_t position, uint64_t expected)
{
    for (size_t i = 0; i < xz->queued; i++) {
        block *b = queued_block(xz, i);
        const uint64_t delay = i == 0 ? 0 : 1 + (b->start >= expected);
        ctk_pool_rank(b->pool, &b->ticket, delay << 48 | (uint64_t)xz->input.rank << 8 | i);
        if (i > 0 && !b->threaded && b->end - b->start >= LEAST_THREADED_SIZE &&
            b->end - position <= MAX_SPILL &&
            ctk_span_ready(b->input, b->input.end - b->input.start))
            start_thread(b, &xz->spills[(xz->first + i) % xz->slots]);
    }
}

bool ctk_xz_read(ctk_xz *xz, uint64_t position, uint64_t expected, ctk_bytes *chunk, ctk_error *err)
{
    for (*chunk = (ctk_bytes){0}; !chunk->size;) {
        while (xz->queued && queued_block(xz, 0)->end < position)
            drop_first(xz);
        if (may_walk(xz)) {
            if (!walk(xz, err))
                return false;
            continue;
        }
        if (!xz->queued)
            return position <= xz->next_start || check(LZMA_BUF_ERROR, err);
        schedule(xz, position, expected);
        block *b = queued_block(xz, 0);
        if (!read_block(b, position, xz->chunk, chunk, err))
            return false;
        if (!chunk->size && b->end == UINT64_MAX && !check(pass_block(xz, b), err))
            return false;
        if (!chunk->size)
            drop_first(xz);
    }
    return true;
}

static void close_reader(void *object)
{
    ctk_xz *xz = object;
    while (xz->queued)
        drop_first(xz);
    for (size_t i = 0; i < xz->slots; i++)
        ctk_close(&xz->spills[i]);
    lzma_index_hash_end(xz->index, NULL);
}

ctk_xz *ctk_xz_open(ctk_arena *arena, ctk_input input)
{
    ctk_xz *xz = CTK_NEW(arena, ctk_xz);
    xz->input = input;
    memset(xz->spills, -1, sizeof xz->spills);
    xz->slots = input.pool->cores < 2 ? 1 : MIN(input.pool->cores + 1, MAX_QUEUED);
    ctk_arena_defer(arena, close_reader, xz);
    return xz;
}
