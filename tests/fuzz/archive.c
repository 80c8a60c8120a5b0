/* A tar, an xz file or a .deb, through the xz reader and on to the member list. */
#include "../../src/store/member_list.h"

#include "ctk/base/fs.h"
#include "ctk/base/path.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool has_no_x(const char *path, const void *context)
{
    (void)context;
    return !strchr(path, 'x');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A sparse member of a few bytes can rightly fill the disk with zeros. */
    if (memmem(data, size, "sparse", strlen("sparse")))
        return 0;
    for (size_t type = 156; type < size; type += 512)
        if (data[type] == 'S')
            return 0;
    CTK_SCOPED_ARENA(arena);
    ctk_item_file *file;
    const char *directory = NULL;
    ctk_error err;
    if (!ctk_temporary_directory(&arena, &directory, &err) ||
        !ctk_item_file_create(&arena, directory, "archive", &file, &err) ||
        !ctk_item_file_append(file, (ctk_bytes){(const char *)data, size}, &err))
        abort();
    ctk_spool spool;
    ctk_pool pool;
    ctk_spool_init(&spool, file->fd, NULL);
    ctk_spool_grow(&spool, size);
    ctk_spool_end(&spool, NULL);
    ctk_pool_init(&pool, 1 + size / 4 % 2, directory);
    const ctk_filter filter = {.wants = has_no_x, .key = ""};
    ctk_members members = {0};
    if (ctk_extract((ctk_input){{&spool, 0, UINT64_MAX}, &pool, 0}, &filter, directory, &err) &&
        !ctk_member_list_load(&arena, directory, 0, &members))
        abort();
    CTK_EACH (member, members)
        if (!ctk_path_is_confined(member->path) || !has_no_x(member->path, NULL))
            abort();
    if (pool.cores_used || pool.memory_used)
        abort();
    return 0;
}
