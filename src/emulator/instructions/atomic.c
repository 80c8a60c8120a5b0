/* atom and red. They are atomic for the CPU too, since host threads can share the memory. */
#include "formats.h"
#include "instructions.h"

static FORMULA(exchange, b);
static FORMULA(compare_and_swap, (a ^ b) & type->mask ? a : c);
static FORMULA(increment, (uint32_t)a >= (uint32_t)b ? 0 : a + 1);
static FORMULA(decrement, !(uint32_t)a || (uint32_t)a > (uint32_t)b ? b : a - 1);

/* In global memory, a GPU's atomic addition of floats flushes subnormal numbers. */
static COMPUTE(flushed_sum)
{
    const Type *type = instruction->type;
    return float_flushed(type,
                         float_sum(instruction, float_flushed(type, a), float_flushed(type, b), 0));
}

/* Remote memory is updated at its address in the program, which is 0 for all other memory. */
static uint64_t remote_address(const Warp *warp, const Instruction *instruction, unsigned lane)
{
    uint64_t address = generic_address(warp, &instruction->address, lane);
    return !(address >> WINDOW_SHIFT) && region_at(address)->remote ? address : 0;
}

static uint64_t update(Warp *warp, const Instruction *instruction, Compute compute, void *place,
                       uint64_t remote, uint64_t b, uint64_t c)
{
    const Type *type = instruction->type;
    unsigned size = type_size(type);
    uint64_t old, new;
    uint64_t found = size == 2   ? *(volatile uint16_t *)place
                     : size == 4 ? *(volatile uint32_t *)place
                                 : *(volatile uint64_t *)place;
    do {
        old = found;
        new = compute(instruction, old, b, c) & type->mask;
        if (type->elements == 2)
            new |= (compute(instruction, old >> 16, b >> 16, 0) & type->mask) << 16;
        if (remote)
            found = swap_remote(remote, size, old, new);
        else if (new != old)
            found = compare_and_exchange(place, size, old, new);
    } while (found != old);
    warp->block->grid->progress += new != old;
    return old;
}

/* Slots: `count` targets, then as many sources, then the new value of a compare-and-swap. */
static void run_atomic(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint8_t *places[WARP_SIZE];
    unsigned size = type_size(instruction->type), count = instruction->count;
    locate_lanes(warp, instruction, size * count, ACCESS_ATOMIC, lanes, places);
    warp->polled |= instruction->polls;
    FOR_LANES (lane, lanes) {
        Compute compute = instruction->compute;
        if (compute == flushed_sum &&
            space_of(generic_address(warp, &instruction->address, lane)) == SPACE_SHARED)
            compute = float_sum;
        uint64_t remote = remote_address(warp, instruction, lane);
        for (unsigned i = 0; i < count; i++)
            operand(warp, instruction, i)[lane] = update(
                warp, instruction, compute, places[lane] + i * size, remote ? remote + i * size : 0,
                operand(warp, instruction, count + i)[lane], operand(warp, instruction, 2)[lane]);
    }
}

/* The 128-bit exchange and compare-and-swap, which are atomic among a GPU's threads only. Slots
 * come in pairs: the target, the value to compare with, and the new value. */
static void run_wide_atomic(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint8_t *places[WARP_SIZE];
    locate_lanes(warp, instruction, 2 * sizeof(uint64_t), ACCESS_ATOMIC, lanes, places);
    warp->polled = true;
    FOR_LANES (lane, lanes) {
        uint64_t values[3][2];
        for (unsigned i = 2; i < 6; i++)
            values[i / 2][i % 2] = operand(warp, instruction, i)[lane];
        memcpy(values[0], places[lane], sizeof values[0]);
        if (instruction->compute == exchange || !memcmp(values[0], values[1], sizeof values[0])) {
            memcpy(places[lane], values[2], sizeof values[2]);
            uint64_t remote = remote_address(warp, instruction, lane);
            if (remote)
                exchange_remote_bytes(remote, places[lane], sizeof values[2], true);
            warp->block->grid->progress++;
        }
        operand(warp, instruction, 0)[lane] = values[0][0];
        operand(warp, instruction, 1)[lane] = values[0][1];
    }
}

static void bind_wide_operands(Statement *statement, Instruction *instruction)
{
    const unsigned positions[] = {0, 2, 2u + instruction->swaps};
    instruction->run = run_wide_atomic;
    for (unsigned i = 0; i < 6; i++)
        instruction->slots[i] = target_slot(
            statement, elements_of(statement, &statement->operands[positions[i / 2]], 2) + i % 2);
}

static Compute take_operation(Statement *statement, const Type *type)
{
    static const Compute others[] = {exchange, compare_and_swap, increment, decrement};
    static const Compute floats[] = {float_sum, float_minimum, float_maximum};
    if (type->kind == KIND_FLOAT) {
        Compute compute = floats[take_required(statement, "add min max")];
        return compute == float_sum && !take(statement, "noftz") && type->bits == 32 ? flushed_sum
                                                                                     : compute;
    }
    int found = take_one_of(statement, REDUCTION_NAMES);
    return found >= 0 ? integer_reductions[found]
                      : others[take_required(statement, "exch cas inc dec")];
}

static void decode_atomic(Statement *statement, Instruction *instruction)
{
    bool returns = instruction->polls = text_is(statement->opcode, "atom");
    take_ordering(statement);
    take_cache_hints(statement);
    Space space = take_space(statement);
    const Type *type = instruction->type = take_type(statement);
    unsigned count = instruction->count = 1u << (take_one_of(statement, "v2 v4") + 1);
    instruction->compute = take_operation(statement, type);
    take(statement, "noftz");
    bool swaps = instruction->swaps = instruction->compute == compare_and_swap;
    require(statement, statement->operand_count == 2u + returns + swaps);
    require(statement, type_size(type) >= 2);
    const Operand *rest = statement->operands + returns;
    instruction->address = address_operand(statement, &rest[0], space);
    if (type_size(type) > sizeof(uint64_t)) {
        bind_wide_operands(statement, instruction);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        if (returns)
            instruction->slots[i] =
                target_slot(statement, elements_of(statement, statement->operands, count) + i);
        instruction->slots[count + i] =
            source_slot(statement, elements_of(statement, &rest[1], count) + i, type);
    }
    if (swaps)
        instruction->slots[2] = source_slot(statement, &rest[2], type);
}

const Opcode atomic_opcodes[] = {
    {"atom red", decode_atomic, 0, run_atomic},
    {0},
};
