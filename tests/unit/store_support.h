/* Seeded random archives, and a way to unpack them, for the store's unit tests. */
#ifndef CTK_TESTS_STORE_SUPPORT_H
#define CTK_TESTS_STORE_SUPPORT_H

#include "../../src/store/member_list.h"
#include "random.h"

#include "ctk/archive/reader.h"
#include "ctk/base/fs.h"
#include "ctk/base/path.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct {
    const char *name;
    ctk_bytes content;
    const char *hard_link;
    const char *link;
    unsigned mode; /* 0 for a plain file */
} test_member;

static inline la_ssize_t append_to_buffer(struct archive *tar, void *buffer, const void *data,
                                          size_t size)
{
    (void)tar;
    ctk_buffer_add(buffer, data, size);
    return (la_ssize_t)size;
}

static inline ctk_bytes tar_of(ctk_arena *arena, const test_member *members, size_t count)
{
    ctk_buffer out = {.arena = arena};
    struct archive *tar = archive_write_new();
    archive_write_set_format_gnutar(tar);
    archive_write_set_bytes_per_block(tar, 0);
    assert_int_equal(archive_write_open(tar, &out, NULL, append_to_buffer, NULL), ARCHIVE_OK);
    for (const test_member *m = members; m < members + count; m++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_copy_pathname(entry, m->name);
        archive_entry_set_mode(entry, m->mode ? m->mode : m->link ? S_IFLNK : S_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)m->content.size);
        if (m->hard_link)
            archive_entry_copy_hardlink(entry, m->hard_link);
        if (m->link)
            archive_entry_copy_symlink(entry, m->link);
        assert_int_equal(archive_write_header(tar, entry), ARCHIVE_OK);
        if (m->content.size)
            archive_write_data(tar, m->content.data, m->content.size);
        archive_entry_free(entry);
    }
    archive_write_free(tar);
    return ctk_buffer_bytes(&out);
}

static inline bool is_not_skipped(const char *path, const void *context)
{
    (void)context;
    return strstr(path, "skip") == NULL;
}

typedef struct {
    ctk_bytes archive;
    unsigned cores; /* 0 for one */
    size_t drip;    /* the archive arrives in pieces of this size; 0 for all at once */
    ctk_spool spool;
    ctk_pool pool;
    ctk_members members;
    ctk_error err;
} trial;

static inline void *drip_into_spool(void *argument)
{
    trial *t = argument;
    size_t left = t->archive.size;
    for (; t->drip && left > t->drip; left -= t->drip) {
        ctk_spool_grow(&t->spool, t->drip);
        usleep(20);
    }
    ctk_spool_grow(&t->spool, left);
    ctk_spool_end(&t->spool, NULL);
    return NULL;
}

/* Keeps every member that has no "skip" in its path. */
static inline bool unpack(ctk_arena *arena, trial *t)
{
    const char *directory = NULL;
    CTK_SCOPED_ARENA(scratch);
    ctk_item_file *file;
    assert_true(ctk_temporary_directory(arena, &directory, &t->err));
    assert_true(ctk_item_file_create(&scratch, directory, "archive", &file, &t->err));
    assert_true(ctk_item_file_append(file, t->archive, &t->err));
    ctk_spool_init(&t->spool, file->fd, NULL);
    ctk_pool_init(&t->pool, t->cores ? t->cores : 1, directory);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, drip_into_spool, t), 0);
    const ctk_filter filter = {.wants = is_not_skipped, .key = ""};
    const ctk_input input = {{&t->spool, 0, UINT64_MAX}, &t->pool, 0};
    bool done = ctk_extract(input, &filter, directory, &t->err);
    pthread_join(thread, NULL);
    assert_int_equal(t->pool.cores_used, 0);
    assert_int_equal(t->pool.memory_used, 0);
    if (done)
        assert_true(ctk_member_list_load(arena, directory, true, &t->members));
    return done;
}

static inline void assert_member(const ctk_member *member, const char *path, ctk_bytes content)
{
    CTK_SCOPED_ARENA(arena);
    ctk_bytes kept = {0};
    ctk_error err;
    assert_string_equal(member->path, path);
    assert_true(ctk_store_member_content(&arena, member, &kept, &err));
    assert_int_equal(kept.size, content.size);
    assert_int_equal(memcmp(kept.data, content.data, content.size), 0);
    ctk_digest digest = ctk_hash_bytes(content);
    assert_string_equal(member->sha256.hex, digest.hex);
}

#endif
