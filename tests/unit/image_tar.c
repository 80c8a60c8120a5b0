/* The headers of an image's archives, read back by libarchive. */
#include "../../src/image/internal.h"
#include "ctk/base/fs.h"

#include <archive.h>
#include <archive_entry.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void assert_reads_back(const ctk_tar_member *member, unsigned type)
{
    CTK_SCOPED_ARENA(arena);
    ctk_bytes header = ctk_tar_header(&arena, member);
    assert_int_equal(header.size % CTK_TAR_BLOCK, 0);
    struct archive *reader = archive_read_new();
    struct archive_entry *entry = NULL;
    archive_read_support_format_tar(reader);
    assert_int_equal(archive_read_open_memory(reader, header.data, header.size), ARCHIVE_OK);
    assert_int_equal(archive_read_next_header(reader, &entry), ARCHIVE_OK);
    assert_string_equal(archive_entry_pathname(entry), member->path);
    assert_int_equal(archive_entry_mode(entry), type | member->mode);
    assert_int_equal(archive_entry_size(entry), member->size);
    assert_int_equal(archive_entry_mtime(entry), CTK_FIXED_MTIME);
    if (member->link)
        assert_string_equal(archive_entry_symlink(entry), member->link);
    archive_read_free(reader);
}

/* These lengths cross the header's 100 bytes, and a pax record's step from 999 to 1000. */
static void names_of_any_length(void **state)
{
    (void)state;
    char name[1100] = {0};
    for (size_t length = 1; length < sizeof name - 1; length++) {
        memset(name, 'n', length);
        assert_reads_back(&(ctk_tar_member){name, NULL, 0644, 7}, AE_IFREG);
        assert_reads_back(&(ctk_tar_member){name, name, 0777, 0}, AE_IFLNK);
        name[length] = '/';
        assert_reads_back(&(ctk_tar_member){name, NULL, 0755, 0}, AE_IFDIR);
    }
}

static void sizes_beyond_octal_stay_one_block(void **state)
{
    (void)state;
    CTK_SCOPED_ARENA(arena);
    const uint64_t sizes[] = {(1ULL << 33) - 1, 1ULL << 33, (1ULL << 40) + 255};
    for (size_t i = 0; i < CTK_COUNT(sizes); i++) {
        ctk_tar_member member = {"blob", NULL, 0644, sizes[i]};
        assert_reads_back(&member, AE_IFREG);
        assert_int_equal(ctk_tar_header(&arena, &member).size, CTK_TAR_BLOCK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_of_any_length),
        cmocka_unit_test(sizes_beyond_octal_stay_one_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
