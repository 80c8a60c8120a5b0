/* Skipping and threads must give just what plain decoding would: the bytes that went in. */
#include "store_support.h"

#include "ctk/archive/pool.h"

#include <lzma.h>
#include <sched.h>

enum {
    KIB = 1024,
    ROUNDS = 60,
    MAX_MEMBERS = 12
};

static ctk_bytes random_content(ctk_arena *arena, uint64_t *seed, size_t size)
{
    char *data = ctk_alloc(arena, size + 1, 1);
    for (size_t at = 0; at < size; at += 1 + random_below(seed, 400))
        data[at] = (char)random_below(seed, 256);
    return (ctk_bytes){data, size};
}

/* One stream. Only the threaded encoder writes the sizes into the blocks' headers. */
static void add_xz(ctk_buffer *out, ctk_bytes data, size_t block_size, bool sized)
{
    lzma_stream xz = LZMA_STREAM_INIT;
    const lzma_mt options = {.threads = 1, .block_size = block_size, .check = LZMA_CHECK_CRC64};
    assert_int_equal(sized ? lzma_stream_encoder_mt(&xz, &options)
                           : lzma_easy_encoder(&xz, 0, LZMA_CHECK_CRC32),
                     LZMA_OK);
    xz.next_in = (const uint8_t *)data.data;
    for (bool last = false; !last;) {
        last = data.size - xz.total_in <= block_size;
        xz.avail_in = last ? data.size - xz.total_in : block_size;
        lzma_ret result = LZMA_OK;
        while (result == LZMA_OK) {
            uint8_t chunk[4 * KIB];
            xz.next_out = chunk;
            xz.avail_out = sizeof chunk;
            result = lzma_code(&xz, last ? LZMA_FINISH : LZMA_FULL_FLUSH);
            ctk_buffer_add(out, chunk, sizeof chunk - xz.avail_out);
        }
        assert_int_equal(result, LZMA_STREAM_END);
    }
    lzma_end(&xz);
}

static ctk_bytes xz_of(ctk_arena *arena, ctk_bytes data, size_t block_size, bool sized)
{
    ctk_buffer out = {.arena = arena};
    add_xz(&out, data, block_size, sized);
    return ctk_buffer_bytes(&out);
}

/* Up to three streams, each with its own kind and size of block, and padding between them. */
static ctk_bytes random_xz(ctk_arena *arena, uint64_t *seed, ctk_bytes data)
{
    static const size_t block_sizes[] = {20 * KIB, 64 * KIB, 70001, 128 * KIB, 600 * KIB};
    ctk_buffer out = {.arena = arena};
    for (size_t streams = 1 + random_below(seed, 3); streams--;) {
        size_t size = streams ? random_below(seed, data.size + 1) : data.size;
        add_xz(&out, (ctk_bytes){data.data, size},
               block_sizes[random_below(seed, CTK_COUNT(block_sizes))], random_below(seed, 4));
        ctk_buffer_add(&out, (char[8]){0}, 4 * random_below(seed, 3));
        data = (ctk_bytes){data.data + size, data.size - size};
    }
    return ctk_buffer_bytes(&out);
}

static ctk_bytes deb_of(ctk_arena *arena, ctk_bytes data)
{
    ctk_buffer deb = {.arena = arena};
    ctk_buffer_format(&deb, "!<arch>\n%-48s%-10d`\n2.0\n", "debian-binary   0", 4);
    ctk_buffer_format(&deb, "%-48s%-10d`\nodd\n", "control.tar     0", 3);
    ctk_buffer_format(&deb, "%-48s%-10zu`\n", "data.tar.xz     0", data.size);
    ctk_buffer_add(&deb, data.data, data.size);
    ctk_buffer_format(&deb, "%-48s%-10d`\nsign", "_gpgorigin      0", 4);
    return ctk_buffer_bytes(&deb);
}

static void random_archives_give_their_members(void **state)
{
    (void)state;
    static const size_t scales[] = {1, 2 * KIB, 100 * KIB, 400 * KIB, 1200 * KIB};
    for (uint64_t round = 0; round < ROUNDS; round++) {
        CTK_SCOPED_ARENA(arena);
        uint64_t seed = round;
        test_member members[MAX_MEMBERS];
        size_t count = 1 + random_below(&seed, MAX_MEMBERS);
        for (size_t i = 0; i < count; i++) {
            size_t size = random_below(&seed, scales[random_below(&seed, CTK_COUNT(scales))]);
            members[i] = (test_member){
                .name = ctk_format(&arena, "%s%zu", random_below(&seed, 2) ? "skip" : "keep", i),
                .content = random_content(&arena, &seed, size),
            };
        }
        trial t = {.archive = random_xz(&arena, &seed, tar_of(&arena, members, count))};
        t.archive = round % 3 ? t.archive : deb_of(&arena, t.archive);
        t.cores = 1 + (unsigned)random_below(&seed, 4);
        t.drip = random_below(&seed, 2) * (100 + random_below(&seed, 900));
        if (!unpack(&arena, &t))
            fail_msg("round %d: %s", (int)round, t.err.cause);
        size_t kept = 0;
        for (const test_member *m = members; m < members + count; m++)
            if (is_not_skipped(m->name, NULL)) {
                assert_true(kept < t.members.count);
                assert_member(&t.members.items[kept++], m->name, m->content);
            }
        assert_int_equal(t.members.count, kept);
    }
}

static ctk_bytes sandwich(ctk_arena *arena, test_member members[3], size_t filling)
{
    uint64_t seed = 1;
    members[0] = (test_member){"first", .content = random_content(arena, &seed, 3 * KIB)};
    members[1] = (test_member){"skip", .content = random_content(arena, &seed, filling)};
    members[2] = (test_member){"last", .content = random_content(arena, &seed, 3 * KIB)};
    return tar_of(arena, members, 3);
}

static void blocks_inside_unwanted_members_are_not_decoded(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    test_member members[3];
    ctk_bytes archive = xz_of(&arena, sandwich(&arena, members, 40 * 64 * KIB), 64 * KIB, true);
    for (unsigned cores = 1; cores <= 2; cores++) {
        trial t = {.archive = archive, .cores = cores};
        assert_true(unpack(&arena, &t));
        assert_member(&t.members.items[1], "last", members[2].content);
        assert_int_equal(t.pool.blocks_seen, 41);
        /* The first and the last; spare cores may have tried the two after the first. */
        assert_in_range(t.pool.blocks_begun, 2, cores == 1 ? 2 : 4);
    }
}

static void a_cut_archive_is_refused_wherever_it_ends(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    test_member members[3];
    ctk_bytes tar = sandwich(&arena, members, 200 * KIB);
    for (int sized = 0; sized < 2; sized++) {
        ctk_bytes whole = xz_of(&arena, tar, 64 * KIB, sized);
        for (size_t size = 1; size < whole.size; size += size + 80 < whole.size ? 41 : 3) {
            CTK_SCOPED_ARENA(scratch);
            trial t = {.archive = {whole.data, size}, .cores = 2};
            if (unpack(&scratch, &t))
                fail_msg("%zu of %zu bytes passed", size, whole.size);
        }
    }
}

static void a_flipped_byte_is_never_taken_for_another_archive(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    test_member members[3];
    ctk_bytes whole = xz_of(&arena, sandwich(&arena, members, 100 * KIB), 64 * KIB, true);
    const char *directory = NULL;
    ctk_item_file *file;
    ctk_error err;
    ctk_pool pool;
    assert_true(ctk_temporary_directory(&arena, &directory, &err));
    assert_true(ctk_item_file_create(&arena, directory, "archive", &file, &err));
    assert_true(ctk_item_file_append(file, whole, &err));
    ctk_pool_init(&pool, 2, directory);
    assert_true(ctk_is_other_archive(file->path, CTK_READ_TAR, whole.size, &pool));
    for (size_t at = 0; at < whole.size; at += at < 40 || at + 60 > whole.size ? 1 : 17) {
        assert_int_equal(pwrite(file->fd, &(char){(char)(whole.data[at] ^ 0x55)}, 1, (off_t)at), 1);
        if (ctk_is_other_archive(file->path, CTK_READ_TAR, whole.size, &pool))
            fail_msg("a flip at byte %zu of %zu passed", at, whole.size);
        assert_int_equal(pwrite(file->fd, whole.data + at, 1, (off_t)at), 1);
    }
}

typedef struct {
    ctk_pool *pool;
    ctk_ticket ticket;
    pthread_t thread;
} decoder;

static void *decode_once(void *argument)
{
    decoder *d = argument;
    ctk_pool_acquire(d->pool, &d->ticket);
    ctk_pool_release(d->pool, &d->ticket, true);
    return NULL;
}

static void start_waiting(decoder *d)
{
    assert_int_equal(pthread_create(&d->thread, NULL, decode_once, d), 0);
    for (bool waits = false; !waits; sched_yield()) {
        pthread_mutex_lock(&d->pool->lock);
        waits = d->pool->waiting == &d->ticket;
        pthread_mutex_unlock(&d->pool->lock);
    }
}

/* The small one would fit, but stands behind a large one that needs the running one's memory. */
static void a_decoder_does_not_give_way_to_one_that_cannot_start(void **state)
{
    (void)state;
    ctk_pool pool;
    ctk_pool_init(&pool, 2, NULL);
    ctk_ticket running = {.memory = 65 << 20, .rank = 3};
    decoder large = {&pool, .ticket = {.memory = 65 << 20, .rank = 1}};
    decoder small = {&pool, .ticket = {.memory = 1 << 20, .rank = 2}};
    assert_true(ctk_pool_acquire(&pool, &running));
    start_waiting(&large);
    start_waiting(&small);
    assert_true(ctk_pool_acquire(&pool, &running));
    ctk_pool_release(&pool, &running, true);
    pthread_join(large.thread, NULL);
    pthread_join(small.thread, NULL);
    assert_int_equal(pool.memory_used, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_archives_give_their_members),
        cmocka_unit_test(blocks_inside_unwanted_members_are_not_decoded),
        cmocka_unit_test(a_cut_archive_is_refused_wherever_it_ends),
        cmocka_unit_test(a_flipped_byte_is_never_taken_for_another_archive),
        cmocka_unit_test(a_decoder_does_not_give_way_to_one_that_cannot_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
