/* The memory behind regions. */
#include "machine.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE_BYTES = 1 << 26,
    DEVICE_GAP = 1 << 24,
    CONSTANT_GAP = 1 << 16
};

static uint64_t fresh_address(RegionKind kind, uint64_t size)
{
    static uint64_t device_used = UINT64_C(1) << 40, constant_used = CONSTANT_GAP;
    if (kind == REGION_CONSTANT) {
        uint64_t address = window_of(SPACE_CONST) + constant_used;
        constant_used += round_up(size, CONSTANT_GAP) + CONSTANT_GAP;
        return address;
    }
    uint64_t address = window_of(SPACE_GLOBAL) + device_used;
    /* The odd step keeps a stray index that is a power of two from meeting a neighbour. */
    device_used += round_up(size, DEVICE_GAP) + 37 * (uint64_t)CONSTANT_GAP;
    if (device_used >> WINDOW_SHIFT)
        stop_uncovered("the program has made more allocations than the emulator has addresses for");
    return address;
}

static bool has_own_pages(const Region *region)
{
    return region->kind >= REGION_MANAGED || region->size >= LARGE_BYTES;
}

static void share_with_program(Region *region)
{
    uint64_t address = ask(ASK_HOST_MEMORY, region->size, 0, 0);
    region->base = address & ~(uint64_t)SENDS_DESCRIPTOR;
    region->remote = address == region->base;
    if (region->remote) {
        region->data = address ? map_private(region->size) : NULL;
        return;
    }
    int file = take_descriptor();
    void *pages = mmap(NULL, mapped_size(region->size), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_POPULATE, file, 0);
    close(file);
    region->data = pages == MAP_FAILED ? NULL : memset(pages, UNWRITTEN_BYTE, region->size);
}

Region *storage_create(RegionKind kind, uint64_t size, uint64_t registered)
{
    Region region = {registered, size, .kind = kind, .remote = kind == REGION_REGISTERED};
    if (size >> 40 || region_table->count == MAX_REGIONS)
        return NULL;
    if (is_mapped(kind))
        share_with_program(&region);
    else if (has_own_pages(&region))
        region.data = region.remote ? map_private(size) : unwritten_pages(size);
    else if ((region.data = malloc(size + READ_BYTES)))
        memset(region.data, UNWRITTEN_BYTE, size);
    if (!region.data)
        return NULL;
    if (kind < REGION_MANAGED)
        region.base = fresh_address(kind, size);
    size_t position = regions_up_to(region.base);
    Region *place = region_table->entries + position;
    memmove(place + 1, place, (region_table->count++ - position) * sizeof region);
    region_table->bytes[kind] += size;
    *place = region;
    return place;
}

void storage_destroy(Region *region)
{
    region_table->bytes[region->kind] -= region->size;
    if (has_own_pages(region))
        munmap(region->data, mapped_size(region->size));
    else
        free(region->data);
    const Region *last = region_table->entries + --region_table->count;
    memmove(region, region + 1, (size_t)(last - region) * sizeof *region);
}

void storage_leave_parent(void)
{
    for (size_t i = 0; i < region_table->count; i++) {
        const Region *region = &region_table->entries[i];
        if (is_mapped(region->kind) &&
            mmap(region->data, mapped_size(region->size), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_NORESERVE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
            _exit(1);
    }
}
