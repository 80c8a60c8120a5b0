/* From a thread's address to the memory behind it, with every bound checked. */
#include "machine.h"

#include <inttypes.h>
#include <stdio.h>

/* A run of valid generic addresses. Local memory has a copy for each lane. */
typedef struct {
    uint64_t base, size;
    uint8_t *data;
    uint64_t lane_stride;
    bool read_only, remote;
    Text name;
} Span;

SharedMemory *shared_memory_at(Block *block, uint64_t address)
{
    uint64_t slot = address >> SHARED_SLOT_SHIFT;
    for (size_t i = 0; i < block->shared_count; i++)
        if (block->shared[i].address >> SHARED_SLOT_SHIFT == slot)
            return &block->shared[i];
    const Program *program = block->grid->program;
    const Symbol *symbol = slot < SHARED_SLOTS ? program->shared_slots[slot] : NULL;
    if (!symbol)
        return NULL;
    uint64_t size =
        symbol == &program->dynamic_shared ? block->grid->launch->dynamic_shared : symbol->size;
    SharedMemory *memory = APPEND(block->shared, block->shared_count);
    *memory = (SharedMemory){symbol->address, size, allocate(size + READ_BYTES), symbol, NULL};
    memset(memory->data, UNWRITTEN_BYTE, size);
    return memory;
}

/* The span that holds the address or ends shortly before it; an empty one if there is none. */
static inline Span span_near(Warp *warp, uint64_t address)
{
    Space space = space_of(address);
    uint64_t window = generic_offset(space);
    if (space == SPACE_SHARED) {
        const SharedMemory *memory = shared_memory_at(warp->block, address - window);
        if (!memory)
            return (Span){0};
        return (Span){window + memory->address, memory->size, memory->data,
                      .name = memory->symbol->name};
    }
    if (space == SPACE_LOCAL)
        return (Span){window + STACK_START, warp->frame->stack_top - STACK_START, warp->stacks,
                      .lane_stride = warp->stack_size};
    if (space == SPACE_PARAM) {
        Launch *launch = warp->block->grid->launch;
        return (Span){window, launch->kernel->about.parameter_bytes, launch->parameters,
                      .read_only = true};
    }
    const Region *region = region_before(address);
    if (!region)
        return (Span){0};
    return (Span){region->base, region->size, region->data,
                  .read_only = region->kind == REGION_CONSTANT, .remote = region->remote};
}

typedef struct {
    uint64_t size;
    unsigned alignment;
    Access access;
    Space space; /* as the instruction names it */
} Request;

static _Noreturn void fail_access(Warp *warp, unsigned lane, uint64_t address,
                                  const Request *request, Outcome outcome, const char *problem)
{
    static const char *const verbs[] = {"read", "write", "atomic update"};
    static const char *const spaces[] = {"",      "global",    "constant", "shared",
                                         "local", "parameter", "code"};
    Space space = space_of(address);
    Span span = span_near(warp, address);
    char place[900] = "";
    if (span.data && address - span.base < span.size + 65536) {
        Text name = span.name.length ? span.name : text_of("a block");
        snprintf(place, sizeof place, ", offset %" PRIu64 " in %.*s of %" PRIu64 " bytes",
                 address - span.base, TEXT_ARGS(name), span.size);
    } else if (space == SPACE_GLOBAL) {
        snprintf(place, sizeof place, "%s",
                 address >> WINDOW_SHIFT ? ", which is not allocated, or was freed"
                                         : ", which is not device, pinned or managed memory");
    }
    fail(warp, lane, outcome, "%s %s of %" PRIu64 " bytes at %s address 0x%" PRIx64 "%s", problem,
         verbs[request->access], request->size, spaces[space], address - generic_offset(space),
         place);
}

static inline Span checked_span(Warp *warp, unsigned lane, uint64_t address, const Request *request)
{
    Space space = space_of(address);
    Span span = span_near(warp, address);
    uint64_t offset = address - span.base;
    if (address & (request->alignment - 1))
        fail_access(warp, lane, address, request, OUTCOME_MISALIGNED, "misaligned");
    if (offset >= span.size || request->size > span.size - offset)
        fail_access(warp, lane, address, request, OUTCOME_BAD_ADDRESS, "out-of-bounds");
    if ((span.read_only && request->access != ACCESS_READ) ||
        (request->space == SPACE_GLOBAL && space > SPACE_CONST))
        fail_access(warp, lane, address, request, OUTCOME_BAD_ADDRESS, "forbidden");
    if (space == SPACE_LOCAL && request->access == ACCESS_ATOMIC)
        fail_access(warp, lane, address, request, OUTCOME_WRONG_SPACE, "forbidden");
    return span;
}

/* Addresses in the small state spaces have 32 bits, whatever register holds them. */
static uint64_t address_mask(Space space)
{
    return space <= SPACE_GLOBAL ? UINT64_MAX : UINT32_MAX;
}

uint64_t generic_address(const Warp *warp, const Address *address, unsigned lane)
{
    uint64_t own = lanes_in(warp->frame, address->base)[lane] + address->offset;
    return (own & address_mask(address->space)) + generic_offset(address->space);
}

void locate_lanes(Warp *warp, const Instruction *instruction, unsigned size, Access access,
                  uint32_t lanes, uint8_t *places[WARP_SIZE])
{
    const Address *address = &instruction->address;
    const Request request = {size, size, access, address->space};
    const uint64_t *bases = lanes_in(warp->frame, address->base);
    const uint64_t displacement = address->offset, mask = address_mask(address->space);
    /* Nearly always, all the lanes are inside the first one's span. That is checked without a
     * branch: an offset outside it, or its distance to the last good offset, is negative. */
    unsigned first = first_lane(lanes);
    Span span = checked_span(warp, first, generic_address(warp, address, first), &request);
    const uint64_t base = span.base - generic_offset(address->space), last = span.size - size;
    uint64_t own, outside = 0, bits = 0;
    QUICKLY_FOR_LANES(lanes, own = (bases[lane] + displacement) & mask, bits |= own, own -= base,
                      outside |= own | (last - own),
                      places[lane] = span.data + own + lane * span.lane_stride)
    if (!(outside >> 63) && !(bits & (size - 1)) && !warp->block->order && !span.remote)
        return;
    Remote *remote = &warp->block->grid->unwritten;
    remote->size = size;
    FOR_LANES (lane, lanes) {
        uint64_t generic = generic_address(warp, address, lane);
        span = checked_span(warp, lane, generic, &request);
        places[lane] = span.data + (generic - span.base) + lane * span.lane_stride;
        if (warp->block->order)
            check_race(warp, instruction, lane, generic, size, access);
        remote->addresses[remote->count] = generic;
        remote->places[remote->count] = places[lane];
        remote->count += span.remote;
    }
    if (remote->count && access != ACCESS_WRITE)
        exchange_remote(remote, false);
}

void finish_writes(Warp *warp)
{
    if (warp->block->grid->unwritten.count)
        exchange_remote(&warp->block->grid->unwritten, true);
}

uint8_t *locate(Warp *warp, unsigned lane, uint64_t address, uint64_t size, unsigned alignment,
                Access access)
{
    Span span =
        checked_span(warp, lane, address, &(Request){size, alignment, access, SPACE_GENERIC});
    if (warp->block->order)
        check_race(warp, NULL, lane, address, size, access);
    uint8_t *place = span.data + (address - span.base) + lane * span.lane_stride;
    if (span.remote && access == ACCESS_WRITE)
        warp->block->grid->unwritten = (Remote){1, (unsigned)size, {address}, {place}};
    else if (span.remote)
        exchange_remote_bytes(address, place, size, false);
    return place;
}

uint8_t *stack_at(const Warp *warp, unsigned lane, uint64_t address)
{
    return warp->stacks + lane * warp->stack_size + (address - STACK_START);
}
