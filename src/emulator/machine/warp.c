/* Running a warp: paths, call frames and the instruction loop. */
#include "machine.h"

#include <stdlib.h>

/* A loop that has polled memory this often gives way to the other threads. */
enum {
    SPIN_LIMIT = 48,
    MINIMUM_FRAME = 32
};

void warp_continue(Warp *warp, Frame *frame, const Instruction *at, uint32_t mask)
{
    if (!mask)
        return;
    for (unsigned i = 0; i < warp->path_count; i++) {
        if (warp->paths[i].at == at && warp->paths[i].frame == frame) {
            warp->paths[i].mask |= mask;
            return;
        }
    }
    warp->paths[warp->path_count++] = (Path){frame, at, mask};
}

void frame_grow(Warp *warp, Frame *frame, uint64_t top, unsigned lane)
{
    uint64_t needed = top - STACK_START;
    if (needed > STACK_LIMIT)
        fail(warp, lane, OUTCOME_BAD_ADDRESS, "its stack has grown past %d bytes", STACK_LIMIT);
    frame->stack_top = top;
    if (needed <= warp->stack_size)
        return;
    uint64_t size = round_up(2 * needed, 256);
    uint8_t *stacks =
        memset(allocate(size * WARP_SIZE + READ_BYTES), UNWRITTEN_BYTE, size * WARP_SIZE);
    for (unsigned i = 0; warp->stacks && i < WARP_SIZE; i++)
        memcpy(stacks + i * size, warp->stacks + i * warp->stack_size, warp->stack_size);
    free(warp->stacks);
    warp->stacks = stacks;
    warp->stack_size = size;
}

Frame *frame_enter(Warp *warp, Function *function, Frame *caller, uint32_t mask)
{
    function_decode(function);
    Frame *frame =
        reallocate(NULL, sizeof *frame + function->register_count * sizeof frame->registers[0]);
    frame->function = function;
    frame->caller = caller;
    frame->depth = caller ? caller->depth + 1 : 0;
    frame->lanes = mask;
    frame->stack_base =
        round_up(caller ? caller->stack_top : STACK_START, function->frame_alignment);
    /* Every call takes some stack, so that endless recursion ends. */
    uint64_t bytes = function->frame_bytes;
    frame_grow(warp, frame,
               frame->stack_base + (caller && bytes < MINIMUM_FRAME ? MINIMUM_FRAME : bytes),
               first_lane(mask));
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        frame->registers[SLOT_FRAME][lane] = frame->stack_base;
    warp_continue(warp, frame, function->code, mask);
    return frame;
}

void frame_leave(Frame *frame, uint32_t mask)
{
    frame->lanes &= ~mask;
    if (!frame->lanes)
        free(frame);
}

void warp_start(Warp *warp, Function *kernel, uint32_t mask)
{
    warp->alive = mask;
    warp->barrier = -1;
    warp->spins = 0;
    frame_enter(warp, kernel, NULL, mask);
}

void warp_exit(Warp *warp, uint32_t mask)
{
    for (Frame *frame = warp->frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        frame_leave(frame, mask);
    }
    warp->alive &= ~mask;
    warp->block->live_warps -= !warp->alive;
    warp->block->grid->progress++;
    release_after_exit(warp);
}

static uint32_t guarded_mask(const Frame *frame, const Instruction *instruction, uint32_t lanes)
{
    const uint64_t *guard = frame->registers[instruction->guard];
    uint64_t mask = 0;
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++)
        mask |= (guard[lane] & 1) << lane;
    return lanes & (uint32_t)(instruction->guard_negated ? ~mask : mask);
}

/* Whether lanes that jump back have polled for long enough to let others run. */
static bool must_rest(Warp *warp)
{
    /* A block may loop for ever on what an earlier one, which has failed, did not write. */
    Grid *grid = warp->block->grid;
    if (warp->block->number >= __atomic_load_n(&grid->supply->end, __ATOMIC_RELAXED))
        longjmp(grid->abandon, 1);
    if (!warp->polled)
        return false;
    warp->polled = false;
    if (++warp->spins < SPIN_LIMIT)
        return false;
    warp->spins = 0;
    return true;
}

/* Runs a path until it splits, leaves, or catches up with the path at `join`. */
static void run_path(Warp *warp, Path path, const Instruction *join)
{
    const Instruction *at = path.at;
    warp->frame = path.frame;
    while (at < join) {
        const Instruction *instruction = at++;
        uint32_t mask =
            instruction->guard ? guarded_mask(path.frame, instruction, path.mask) : path.mask;
        if (!mask)
            continue;
        if (instruction->flow == FLOW_BRANCH) {
            bool rests = instruction->jump <= 0 && must_rest(warp);
            if (mask == path.mask && !rests) {
                at = instruction + instruction->jump;
                continue;
            }
            warp->resting |= rests ? mask : 0;
            warp_continue(warp, path.frame, instruction + instruction->jump, mask);
        } else {
            instruction->run(warp, instruction, mask);
            if (instruction->flow == FLOW_PLAIN)
                continue;
        }
        path.mask &= ~mask;
        break;
    }
    warp_continue(warp, path.frame, at, path.mask);
}

static bool is_behind(const Path *path, const Path *other)
{
    if (path->frame->depth != other->frame->depth)
        return path->frame->depth > other->frame->depth;
    return (uintptr_t)path->at < (uintptr_t)other->at;
}

void warp_run(Warp *warp)
{
    for (warp->resting = 0;;) {
        Path *chosen = NULL;
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            if ((path->mask & ~warp->resting) && (!chosen || is_behind(path, chosen)))
                chosen = path;
        if (!chosen)
            return;
        Path next = *chosen;
        *chosen = warp->paths[--warp->path_count];
        const Instruction *join = next.frame->function->code + next.frame->function->code_count;
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            if (path->frame == next.frame && path->at > next.at && path->at < join)
                join = path->at;
        run_path(warp, next, join);
    }
}
