/* Lanes that wait for each other: block barriers, and a warp's shuffles, votes and the like. */
#include "machine.h"

static void park(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    const Path path = {warp->frame, instruction, lanes};
    QUICKLY_FOR_LANES(lanes, warp->parked[lane] = path)
}

/* A parked lane's mask is of the lanes that came with it and still wait. */
static void unpark(Warp *warp, uint32_t mask)
{
    for (uint32_t left = mask; left;) {
        const Path *parked = &warp->parked[first_lane(left)];
        warp_continue(warp, parked->frame, parked->at + 1, left & parked->mask);
        left &= ~parked->mask;
    }
    if (warp->at_collective & ~mask)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            warp->parked[lane].mask &= ~mask;
}

static uint32_t member_mask(const Warp *warp, unsigned lane)
{
    return (uint32_t)*parked_operand(warp, lane, MEMBER_MASK);
}

/* The members need not be at one instruction, only at the same operation with the same mask. */
static uint32_t lanes_in_step(const Warp *warp, unsigned leader)
{
    const Instruction *lead = warp->parked[leader].at;
    uint32_t mask = member_mask(warp, leader), in_step = 0;
    FOR_LANES (lane, mask & warp->at_collective) {
        const Instruction *own = warp->parked[lane].at;
        if (own->collective == lead->collective && own->mode == lead->mode &&
            member_mask(warp, lane) == mask)
            in_step |= 1u << lane;
    }
    return in_step;
}

static void release_collectives(Warp *warp)
{
    for (uint32_t waiting = warp->at_collective; waiting;) {
        unsigned leader = first_lane(waiting);
        uint32_t members = lanes_in_step(warp, leader);
        waiting &= ~members;
        if (members == (member_mask(warp, leader) & warp->alive)) {
            if (warp->parked[leader].at->collective)
                warp->parked[leader].at->collective(warp, members);
            /* Not only at a warp barrier: cooperative groups rely on shuffles for this. */
            order_lanes(warp, members);
            warp->at_collective &= ~members;
            unpark(warp, members);
        }
    }
}

void run_collective(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    const uint64_t *masks = operand(warp, instruction, MEMBER_MASK);
    FOR_LANES (lane, lanes)
        if (!(masks[lane] >> lane & 1))
            fail(warp, lane, OUTCOME_BAD_INSTRUCTION,
                 "%.*s with the mask 0x%08x, which leaves out the calling lane %u",
                 (int)strcspn(instruction->text, " \t"), instruction->text, (uint32_t)masks[lane],
                 lane);
    park(warp, instruction, lanes);
    warp->at_collective |= lanes;
    release_collectives(warp);
}

static void leave_barrier(Warp *warp, const Barrier *barrier)
{
    unsigned mode = warp->parked[first_lane(warp->at_barrier)].at->mode;
    if (mode >= BARRIER_COUNT_VOTES) {
        uint64_t result = mode == BARRIER_ALL   ? barrier->votes == barrier->threads
                          : mode == BARRIER_ANY ? barrier->votes != 0
                                                : barrier->votes;
        FOR_LANES (lane, warp->at_barrier)
            *parked_operand(warp, lane, 0) = result;
    }
    order_warp(warp, (unsigned)warp->barrier);
    unpark(warp, warp->at_barrier);
    warp->at_barrier = 0;
    warp->barrier = -1;
}

static void release_barrier(Block *block, int number)
{
    Barrier *barrier = &block->barriers[number];
    unsigned expected = barrier->expected ? barrier->expected / WARP_SIZE : block->live_warps;
    if (!barrier->warps || barrier->warps < expected)
        return;
    for (unsigned i = 0; i < block->warp_count; i++)
        if (block->warps[i].barrier == number)
            leave_barrier(&block->warps[i], barrier);
    *barrier = (Barrier){0};
}

/* A warp arrives as a whole, once all its lanes that have not exited are there. */
static void arrive_if_whole(Warp *warp)
{
    if (!warp->at_barrier || warp->at_barrier != warp->alive || warp->barrier >= 0)
        return;
    unsigned leader = first_lane(warp->alive), votes = 0;
    const Path *lead = &warp->parked[leader];
    uint32_t number = (uint32_t)*parked_operand(warp, leader, BARRIER_NUMBER);
    uint32_t expected = (uint32_t)*parked_operand(warp, leader, BARRIER_THREADS);
    if (number >= BARRIER_COUNT || expected % WARP_SIZE)
        fail(warp, leader, OUTCOME_BAD_INSTRUCTION, "there is no barrier %u for %u threads", number,
             expected);
    if (lead->mask != warp->alive || lead->at->slots[BARRIER_NUMBER] >= 0 ||
        lead->at->mode >= BARRIER_COUNT_VOTES) {
        FOR_LANES (lane, warp->alive) {
            if ((uint32_t)*parked_operand(warp, lane, BARRIER_NUMBER) != number)
                return;
            votes += *parked_operand(warp, lane, BARRIER_VOTE) & 1;
        }
    }
    Barrier *barrier = &warp->block->barriers[number];
    barrier->warps++;
    barrier->expected = expected;
    barrier->threads += (unsigned)__builtin_popcount(warp->alive);
    barrier->votes += votes;
    warp->barrier = (int)number;
    order_warp(warp, number);
    if (lead->at->mode == BARRIER_ARRIVE)
        leave_barrier(warp, barrier);
    release_barrier(warp->block, (int)number);
}

void run_barrier(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    park(warp, instruction, lanes);
    warp->at_barrier |= lanes;
    arrive_if_whole(warp);
}

void release_after_exit(Warp *warp)
{
    if (!warp->alive)
        order_warp(warp, 0);
    release_collectives(warp);
    arrive_if_whole(warp);
    for (int number = 0; !warp->alive && number < BARRIER_COUNT; number++)
        if (warp->block->barriers[number].warps)
            release_barrier(warp->block, number);
}

void fail_deadlock(Block *block)
{
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        if (warp->path_count)
            fail(warp, first_lane(warp->paths[0].mask), OUTCOME_FAILED,
                 "a wait can never complete: it polls memory that no thread will change, and that "
                 "the host has left alone for two seconds");
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        FOR_LANES (lane, warp->at_collective) {
            const char *text = warp->parked[lane].at->text;
            uint32_t mask = member_mask(warp, lane);
            fail(warp, lane, OUTCOME_FAILED,
                 "a warp barrier can never complete: %.*s with the mask 0x%08x waits for the lanes "
                 "0x%08x, which wait elsewhere",
                 (int)strcspn(text, " \t"), text, mask,
                 mask & warp->alive & ~lanes_in_step(warp, lane));
        }
    }
    Warp *warp = block->warps;
    while (!warp->at_barrier)
        warp++;
    unsigned lane = first_lane(warp->at_barrier);
    fail(warp, lane, OUTCOME_FAILED,
         "barrier %u can never complete: the other threads that it needs wait elsewhere or do not "
         "exist",
         (uint32_t)*parked_operand(warp, lane, BARRIER_NUMBER));
}
