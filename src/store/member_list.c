#include "member_list.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/parallel.h"

#include <inttypes.h>
#include <lzma.h>

typedef struct {
    CTK_VECTOR(ctk_item_file) files;
    int64_t intact_ns;
} file_check;

void ctk_member_list_add_file(ctk_buffer *list, const ctk_item_file *file)
{
    ctk_buffer_format(list, "data\t%s\t%" PRIu64 "\t%" PRIu64 "\n", ctk_path_name(file->path),
                      file->size, file->checksum);
}

void ctk_member_list_add_member(ctk_buffer *list, const char *path, const ctk_member *member)
{
    if (member->symlink)
        ctk_buffer_format(list, "link\t%s\t%s\n", path, member->symlink);
    else
        ctk_buffer_format(list, "%s\t%s\t%" PRIu64 "\t%s\t%s\t%" PRIu64 "\n",
                          member->executable ? "program" : "file", path, member->size,
                          member->sha256.hex, ctk_path_name(member->file), member->offset);
}

static bool parse_line(ctk_arena *arena, const char *item, char *line, file_check *check,
                       ctk_members *members)
{
    const char *field[6];
    for (size_t i = 0; i < CTK_COUNT(field); i++)
        field[i] = line ? strsep(&line, "\t") : "";
    if (ctk_equal(field[0], "data")) {
        ctk_item_file file = {.path = ctk_format(arena, "%s/%zu", item, check->files.count)};
        const bool valid =
            ctk_parse_u64(field[2], &file.size) && ctk_parse_u64(field[3], &file.checksum);
        CTK_PUSH(arena, check->files, file);
        return valid;
    }
    ctk_member member = {ctk_copy(arena, field[1]), .executable = ctk_equal(field[0], "program")};
    uint64_t number = 0;
    if (ctk_equal(field[0], "link"))
        member.symlink = ctk_copy(arena, field[2]);
    else if (ctk_parse_u64(field[2], &member.size) && ctk_digest_parse(field[3], &member.sha256) &&
             ctk_parse_u64(field[4], &number) && number < check->files.count &&
             ctk_parse_u64(field[5], &member.offset))
        member.file = check->files.items[number].path;
    CTK_PUSH(arena, *members, member);
    return (member.symlink || member.file) && ctk_path_is_confined(member.path);
}

int64_t ctk_changed_ns(const struct stat *status)
{
    return (int64_t)status->st_ctim.tv_sec * 1000000000 + status->st_ctim.tv_nsec;
}

static bool add_to_checksum(void *context, ctk_bytes chunk, ctk_error *err)
{
    ctk_item_file *found = context;
    found->checksum = lzma_crc64((const uint8_t *)chunk.data, chunk.size, found->checksum);
    found->size += chunk.size;
    return ctk_interrupt_check(err);
}

/* A tree's hard link lets its owner change the bytes, and put back every time but the ctime. */
static bool check_file(size_t index, void *context, ctk_error *err)
{
    const file_check *check = context;
    const ctk_item_file *file = &check->files.items[index];
    struct stat status;
    if (check->intact_ns && lstat(file->path, &status) == 0 &&
        ctk_changed_ns(&status) < check->intact_ns)
        return true;
    CTK_SCOPED_FD fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    ctk_item_file found = {0};
    return (ctk_read_all(fd, file->path, add_to_checksum, &found, err) &&
            found.size == file->size && found.checksum == file->checksum) ||
           ctk_fail(err, CTK_FAILED, "%s is corrupt", file->path);
}

bool ctk_member_list_load(ctk_arena *arena, const char *item, int64_t intact_ns,
                          ctk_members *members)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_bytes list;
    if (!ctk_read_sealed(&scratch, item, &list))
        return false;
    file_check check = {.intact_ns = intact_ns};
    *members = (ctk_members){0};
    for (char *rest = ctk_copy(&scratch, list.data); rest && *rest;)
        if (!parse_line(arena, item, strsep(&rest, "\n"), &check, members))
            return false;
    ctk_error ignored;
    return check.files.count && ctk_parallel(check.files.count, 0, check_file, &check, &ignored);
}
