/* Special registers, such as %tid.x. `mode` is the register and `count` its axis. */
#include "instructions.h"

#include <time.h>

/* Every cluster is one block. */
#define SPECIAL_REGISTERS(ROW)                                                                     \
    ROW(THREAD, "%tid")                                                                            \
    ROW(BLOCK_SIZE, "%ntid")                                                                       \
    ROW(BLOCK, "%ctaid %clusterid")                                                                \
    ROW(GRID_SIZE, "%nctaid %nclusterid")                                                          \
    ROW(LANE, "%laneid")                                                                           \
    ROW(LANES_EQUAL, "%lanemask_eq")                                                               \
    ROW(LANES_BELOW, "%lanemask_lt")                                                               \
    ROW(LANES_UP_TO, "%lanemask_le")                                                               \
    ROW(LANES_ABOVE, "%lanemask_gt")                                                               \
    ROW(LANES_FROM, "%lanemask_ge")                                                                \
    ROW(WARP, "%warpid")                                                                           \
    ROW(WARP_LIMIT, "%nwarpid")                                                                    \
    ROW(MULTIPROCESSOR, "%smid")                                                                   \
    ROW(MULTIPROCESSORS, "%nsmid")                                                                 \
    ROW(TIME, "%clock %clock64 %globaltimer %globaltimer_lo")                                      \
    ROW(TIME_HIGH, "%clock_hi %globaltimer_hi")                                                    \
    ROW(DYNAMIC_SHARED, "%dynamic_smem_size")                                                      \
    ROW(TOTAL_SHARED, "%total_smem_size")                                                          \
    ROW(RESERVED_SHARED, "%reserved_smem_offset_1")                                                \
    ROW(WORKSPACE_HIGH, "%envreg1")                                                                \
    ROW(WORKSPACE_LOW, "%envreg2")                                                                 \
    ROW(ZERO, "%cluster_ctaid %cluster_ctarank %is_explicit_cluster")                              \
    ROW(ONE, "%cluster_nctaid %cluster_nctarank")

#define AS_CONSTANT(constant, names) constant,
#define AS_NAMES(constant, names) names,
typedef enum {
    SPECIAL_REGISTERS(AS_CONSTANT)
} Special;

/* A clock of 1 GHz. */
static uint64_t nanoseconds(Grid *grid)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    grid->progress++;
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t warp_value(const Warp *warp, Special special, unsigned axis)
{
    Grid *grid = warp->block->grid;
    const Launch *launch = grid->launch;
    if (special == TIME || special == TIME_HIGH)
        return nanoseconds(grid) >> (special == TIME ? 0 : 32);
    if (special == RESERVED_SHARED)
        return symbol_address(grid->program, &grid->program->reserved_shared);
    const uint64_t values[] = {
        [BLOCK_SIZE] = launch->block[axis],
        [BLOCK] = warp->block->position[axis],
        [GRID_SIZE] = launch->grid[axis],
        [WARP] = warp->number,
        [WARP_LIMIT] = 2 * MAX_WARPS,
        [MULTIPROCESSOR] = warp->block->position[0] % launch->multiprocessors,
        [MULTIPROCESSORS] = launch->multiprocessors,
        [DYNAMIC_SHARED] = launch->dynamic_shared,
        [TOTAL_SHARED] = launch->kernel->about.static_shared + launch->dynamic_shared,
        [WORKSPACE_HIGH] = grid->workspace >> 32,
        [WORKSPACE_LOW] = grid->workspace,
        [ONE] = 1,
    };
    return values[special];
}

static void run_warp_register(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *target = operand(warp, instruction, 0);
    uint64_t value = warp_value(warp, instruction->mode, instruction->count);
    QUICKLY_FOR_LANES(lanes, target[lane] = value)
}

static void run_lane_register(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *target = operand(warp, instruction, 0);
    FOR_LANES (lane, lanes) {
        uint64_t own = UINT64_C(1) << lane, below = own - 1;
        const uint64_t values[] = {lane, own, below, below | own, ~(below | own), ~below};
        target[lane] = values[instruction->mode - LANE];
    }
}

static void run_thread_position(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *target = operand(warp, instruction, 0);
    const unsigned *size = warp->block->grid->launch->block;
    const unsigned steps[] = {1, size[0], size[0] * size[1]};
    unsigned axis = instruction->count, first = warp->number * WARP_SIZE;
    /* This divides exactly for a block's 1024 threads, and vector instructions can do it. */
    const uint32_t by_step = (1u << 21) / steps[axis] + 1, by_size = (1u << 21) / size[axis] + 1;
    uint32_t row;
    QUICKLY_FOR_LANES(lanes, row = (first + (uint32_t)lane) * by_step >> 21,
                      target[lane] = row - (row * by_size >> 21) * size[axis])
}

bool decode_special_register(Text name, Instruction *instruction)
{
    static const char *const names[] = {SPECIAL_REGISTERS(AS_NAMES)};
    if (name.start[0] != '%')
        return false;
    if (name.length > 2 && name.start[name.length - 2] == '.') {
        instruction->count = (unsigned)(name.start[name.length - 1] - 'x');
        name.length -= 2;
    }
    for (unsigned special = 0; special < COUNT(names) && instruction->count < 3; special++) {
        if (text_among(name, names[special]) >= 0) {
            instruction->mode = special;
            instruction->run = special == THREAD                          ? run_thread_position
                               : special >= LANE && special <= LANES_FROM ? run_lane_register
                                                                          : run_warp_register;
            return true;
        }
    }
    return false;
}
