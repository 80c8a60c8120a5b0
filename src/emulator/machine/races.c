/* Races in shared memory. Each byte remembers its last write and two of its reads, with their
 * times. Each warp and each lane knows up to what time it is ordered after the others. Where that
 * is too coarse to tell, accesses count as ordered. */
#include "machine.h"

#include <inttypes.h>
#include <stdlib.h>

/* Two accesses may meet if their strengths add up to SAFE. A plain read may meet a
 * compare-and-swap, whose loop starts with one. */
enum {
    PLAIN_WRITE,
    PLAIN_READ,
    VOLATILE,
    ATOMIC,
    SWAP,
    SAFE
};

typedef struct {
    uint32_t time;
    uint16_t thread;
    uint8_t strength, value;
} Visit;

struct History {
    Visit write, reads[2]; /* the first and the last of the reads that are not ordered */
};

struct Order {
    uint32_t time, block_start;
    uint32_t warps[MAX_WARPS][MAX_WARPS], barriers[BARRIER_COUNT + 1][MAX_WARPS];
    uint32_t lanes[MAX_WARPS][WARP_SIZE][WARP_SIZE];
};

void start_race_check(Block *block)
{
    if (!block->order && block->grid->launch->checks_races)
        block->order = allocate(sizeof *block->order);
    if (block->order)
        block->order->block_start = block->order->time++;
}

void order_warp(Warp *warp, unsigned barrier)
{
    struct Order *order = warp->block->order;
    if (!order)
        return;
    uint32_t *own = order->warps[warp->number], *theirs = order->barriers[barrier];
    own[warp->number] = order->time++;
    for (unsigned i = 0; i < warp->block->warp_count; i++)
        own[i] = theirs[i] = own[i] > theirs[i] ? own[i] : theirs[i];
}

void order_lanes(Warp *warp, uint32_t members)
{
    struct Order *order = warp->block->order;
    if (!order)
        return;
    uint32_t(*known)[WARP_SIZE] = order->lanes[warp->number], now = order->time++;
    for (unsigned other = 0; other < WARP_SIZE; other++) {
        uint32_t time = (members | ~warp->alive) >> other & 1 ? now : 0;
        FOR_LANES (lane, time ? 0 : members)
            time = known[lane][other] > time ? known[lane][other] : time;
        FOR_LANES (lane, members)
            known[lane][other] = time;
    }
}

static bool is_ordered(const struct Order *order, Visit earlier, Visit later)
{
    unsigned warp = later.thread / WARP_SIZE, other = earlier.thread / WARP_SIZE;
    const uint32_t *lanes = order->lanes[warp][later.thread % WARP_SIZE];
    return earlier.time <= order->block_start || earlier.thread == later.thread ||
           earlier.time <= order->warps[warp][other] ||
           (warp == other && earlier.time <= lanes[earlier.thread % WARP_SIZE]);
}

static void check_byte(Warp *warp, const SharedMemory *memory, uint64_t at, Visit own, bool writes)
{
    const struct Order *order = warp->block->order;
    struct History *history = &memory->history[at];
    for (unsigned i = 0; i < (writes ? 3 : 1); i++) {
        Visit other = i ? history->reads[i - 1] : history->write;
        /* Threads may store the same value at once, as when they all raise a flag. */
        bool agrees = writes && !i && other.value == own.value && other.strength < ATOMIC &&
                      own.strength < ATOMIC;
        if (agrees || other.strength + own.strength >= SAFE || is_ordered(order, other, own))
            continue;
        unsigned position[3];
        thread_position(warp->block->warps, other.thread, position);
        fail(warp, own.thread % WARP_SIZE, OUTCOME_FAILED,
             "race at shared address 0x%" PRIx64 ", offset %" PRIu64
             " in %.*s: no barrier separates "
             "its %s from a %s by thread (%u,%u,%u)",
             memory->address + at, at, TEXT_ARGS(memory->symbol->name), writes ? "write" : "read",
             i ? "read" : "write", position[0], position[1], position[2]);
    }
    *(writes ? &history->write : &history->reads[!is_ordered(order, history->reads[0], own)]) = own;
}

void check_race(Warp *warp, const Instruction *instruction, unsigned lane, uint64_t address,
                uint64_t size, Access access)
{
    Block *block = warp->block;
    Visit own = {block->order->time, (uint16_t)(warp->number * WARP_SIZE + lane),
                 access == ACCESS_READ ? PLAIN_READ : PLAIN_WRITE, 0};
    /* Of the accesses that come without an instruction, only those to an mbarrier are atomic. */
    block->has_fenced |= instruction ? instruction->fences : access == ACCESS_ATOMIC;
    if (instruction && instruction->swaps)
        own.strength = SWAP;
    else if (access == ACCESS_ATOMIC || (instruction && instruction->polls))
        own.strength =
            block->has_fenced || strncmp(instruction->text + 2, ".volatile", 9) ? ATOMIC : VOLATILE;
    if (space_of(address) == SPACE_SHARED) {
        address -= window_of(SPACE_SHARED);
        SharedMemory *memory = shared_memory_at(block, address);
        if (!memory->history)
            memory->history = allocate(memory->size * sizeof *memory->history);
        unsigned width = instruction && access == ACCESS_WRITE ? instruction->type->bits / 8 : 0;
        for (unsigned i = 0; i < size; i++) {
            own.value =
                (uint8_t)(width ? operand(warp, instruction, i / width)[lane] >> i % width * 8 : 0);
            check_byte(warp, memory, address - memory->address + i, own, access != ACCESS_READ);
        }
    }
    /* With fences, threads can build locks and flags of their own. */
    if (own.strength >= ATOMIC && block->has_fenced)
        order_warp(warp, BARRIER_COUNT);
}
