#include "item_file.h"

#include "cache.h"

#include <inttypes.h>
#include <lzma.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
    SEAL_SIZE = 16,
    WRITE_BACK_STEP = 8 << 20
};

static void close_file(void *file)
{
    ctk_close(&((ctk_item_file *)file)->fd);
}

bool ctk_item_file_create(ctk_arena *arena, const char *item, const char *name,
                          ctk_item_file **file, ctk_error *err)
{
    ctk_item_file *f = *file = CTK_NEW(arena, ctk_item_file);
    f->path = ctk_path_join(arena, item, name);
    f->fd = ctk_open(f->path, O_RDWR | O_CREAT | O_EXCL, 0666);
    ctk_arena_defer(arena, close_file, f);
    return f->fd >= 0 || ctk_fail_file(err, "create", f->path);
}

void ctk_write_behind(int fd, uint64_t offset, size_t size)
{
    if (offset % WRITE_BACK_STEP + size >= WRITE_BACK_STEP)
        sync_file_range(fd, (off_t)(offset - offset % WRITE_BACK_STEP), WRITE_BACK_STEP,
                        SYNC_FILE_RANGE_WRITE);
}

bool ctk_item_file_append(void *file, ctk_bytes chunk, ctk_error *err)
{
    ctk_item_file *f = file;
    if (!ctk_write_all(f->fd, chunk.data, chunk.size, f->path, err))
        return false;
    ctk_write_behind(f->fd, f->size, chunk.size);
    f->checksum = lzma_crc64((const uint8_t *)chunk.data, chunk.size, f->checksum);
    f->size += chunk.size;
    return true;
}

bool ctk_item_file_seal(ctk_item_file *file, ctk_error *err)
{
    return dprintf(file->fd, "%016" PRIx64, file->checksum) == SEAL_SIZE ||
           ctk_fail_file(err, "write", file->path);
}

bool ctk_write_sealed(const char *item, ctk_bytes content, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_item_file *file;
    return ctk_item_file_create(&arena, item, CTK_ITEM_DATA, &file, err) &&
           ctk_item_file_append(file, content, err) && ctk_item_file_seal(file, err);
}

static void unmap(void *object)
{
    const struct iovec *map = object;
    munmap(map->iov_base, map->iov_len);
}

bool ctk_read_sealed(ctk_arena *arena, const char *item, ctk_bytes *content)
{
    CTK_SCOPED_FD fd = item ? ctk_open(ctk_path_join(arena, item, CTK_ITEM_DATA), O_RDONLY, 0) : -1;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_size < SEAL_SIZE)
        return false;
    const size_t size = (size_t)status.st_size - SEAL_SIZE;
    char *data = mmap(NULL, size + SEAL_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return false;
    struct iovec *map = CTK_NEW(arena, struct iovec);
    *map = (struct iovec){data, size + SEAL_SIZE};
    ctk_arena_defer(arena, unmap, map);
    const char *seal = ctk_format(arena, "%016" PRIx64, lzma_crc64((uint8_t *)data, size, 0));
    if (memcmp(seal, data + size, SEAL_SIZE) != 0)
        return false;
    data[size] = '\0';
    *content = (ctk_bytes){data, size};
    return true;
}
