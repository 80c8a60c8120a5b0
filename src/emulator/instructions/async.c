/* Asynchronous copies, which end at once here, and the mbarriers that count them. */
#include "instructions.h"

/* An mbarrier's 64 bits are opaque to programs. Arriving returns them as they were before. */
typedef struct {
    uint64_t phase : 1, expected : 20, pending : 20;
    int64_t bytes : 23;
} __attribute__((may_alias)) Mbarrier;

enum {
    MBARRIER_INIT,
    MBARRIER_INVALIDATE,
    MBARRIER_EXPECT,
    MBARRIER_COMPLETE,
    MBARRIER_ARRIVE,
    MBARRIER_DROP,
    MBARRIER_TEST,
    MBARRIER_TRY
};
#define MBARRIER_NAMES "init inval expect_tx complete_tx arrive arrive_drop test_wait try_wait"
enum {
    VALUE_IS_BYTES = 1,
    IGNORES_SOURCE = 2,
    SIGNALS = 4
};

static Mbarrier *mbarrier_at(Warp *warp, const Address *address, unsigned lane)
{
    uint64_t generic = generic_address(warp, address, lane);
    return (Mbarrier *)locate(warp, lane, generic, sizeof(Mbarrier), sizeof(Mbarrier),
                              ACCESS_ATOMIC);
}

static void settle(Warp *warp, Mbarrier *barrier, uint32_t arrivals, int64_t bytes)
{
    barrier->pending -= arrivals;
    barrier->bytes += bytes;
    if (!barrier->pending && !barrier->bytes) {
        barrier->phase ^= 1;
        barrier->pending = barrier->expected;
    }
    warp->block->grid->progress++;
}

static uint64_t operate(Warp *warp, const Instruction *instruction, unsigned lane, uint64_t value)
{
    Mbarrier *barrier = mbarrier_at(warp, &instruction->address, lane);
    uint32_t number = (uint32_t)value;
    uint64_t before;
    memcpy(&before, barrier, sizeof before);
    switch (instruction->mode) {
    case MBARRIER_INIT:
        *barrier = (Mbarrier){0, number, number, 0};
        break;
    case MBARRIER_EXPECT:
    case MBARRIER_COMPLETE:
        settle(warp, barrier, 0, instruction->mode == MBARRIER_EXPECT ? number : -(int64_t)number);
        break;
    case MBARRIER_ARRIVE:
    case MBARRIER_DROP: {
        uint32_t arrivals = instruction->flags & VALUE_IS_BYTES ? 1 : number;
        barrier->expected -= instruction->mode == MBARRIER_DROP ? arrivals : 0;
        settle(warp, barrier, arrivals, instruction->flags & VALUE_IS_BYTES ? number : 0);
        break;
    }
    case MBARRIER_TEST:
    case MBARRIER_TRY:
        /* A state's lowest bit is its phase, just as a parity is. */
        warp->polled = true;
        return barrier->phase != (value & 1);
    }
    return before;
}

static void run_mbarrier(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    FOR_LANES (lane, lanes)
        operand(warp, instruction, 0)[lane] =
            operate(warp, instruction, lane, operand(warp, instruction, 1)[lane]);
}

static COMPUTE(pending_count)
{
    Mbarrier state;
    memcpy(&state, &a, sizeof state);
    return state.pending;
}

static void decode_mbarrier(Statement *statement, Instruction *instruction)
{
    if (take(statement, "pending_count")) {
        instruction->run = run_compute;
        instruction->compute = pending_count;
        decode_plain(statement, instruction);
        return;
    }
    instruction->mode = take_required(statement, MBARRIER_NAMES);
    instruction->flags = take(statement, "expect_tx") ? VALUE_IS_BYTES : 0;
    take_all(statement, "parity noComplete");
    take_ordering(statement);
    Space space = take_space(statement);
    const Type *type = take_type(statement);
    bool returns = instruction->mode >= MBARRIER_ARRIVE;
    const Operand *rest = statement->operands + returns;
    if (returns)
        instruction->slots[0] = target_slot(statement, &statement->operands[0]);
    instruction->address = address_operand(statement, &rest[0], space);
    bool has_value = statement->operand_count > 1u + returns;
    instruction->slots[1] = has_value ? source_slot(statement, &rest[1], type) : constant_slot(1);
}

/* Slots: 1 is the size; 2 is how much of it to read, or whether to read nothing; 3 is the base of
 * the mbarrier to signal, whose offset is in 4. `count` is the alignment. */
static void run_copy(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    FOR_LANES (lane, lanes) {
        uint32_t size = (uint32_t)operand(warp, instruction, 1)[lane];
        uint32_t read = (uint32_t)operand(warp, instruction, 2)[lane];
        if (instruction->flags & IGNORES_SOURCE)
            read = read & 1 ? 0 : size;
        if (read > size || size % instruction->count)
            fail(warp, lane, OUTCOME_BAD_INSTRUCTION, "cp.async of %u bytes reads %u", size, read);
        if (!size)
            continue;
        uint8_t *target = locate(warp, lane, generic_address(warp, &instruction->address, lane),
                                 size, instruction->count, ACCESS_WRITE);
        if (read)
            memmove(target,
                    locate(warp, lane, generic_address(warp, &instruction->from, lane), read,
                           instruction->count, ACCESS_READ),
                    read);
        memset(target + read, 0, size - read);
        finish_writes(warp);
        if (instruction->flags & SIGNALS) {
            Address barrier = {instruction->slots[3], SPACE_SHARED,
                               operand(warp, instruction, 4)[lane]};
            settle(warp, mbarrier_at(warp, &barrier, lane), 0, -(int64_t)size);
        }
    }
    warp->block->grid->progress++;
}

/* Without .noinc, the count goes up now and down when the copies end, which is also now. */
static void decode_copy_arrival(Statement *statement, Instruction *instruction)
{
    instruction->run = take(statement, "noinc") ? run_mbarrier : run_nothing;
    instruction->mode = MBARRIER_ARRIVE;
    require(statement, take(statement, "arrive") && take(statement, "b64"));
    instruction->address =
        address_operand(statement, &statement->operands[0], take_space(statement));
    instruction->slots[1] = constant_slot(1);
}

static void decode_copy(Statement *statement, Instruction *instruction)
{
    const Operand *operands = statement->operands;
    const Type *u32 = type_named(text_of("u32"));
    require(statement, take(statement, "async"));
    bool bulk = take(statement, "bulk");
    if (take_one_of(statement, "commit_group wait_group wait_all prefetch") >= 0) {
        instruction->run = run_nothing;
        statement->modifier_count = 0;
        return;
    }
    if (take(statement, "mbarrier") && !bulk) {
        decode_copy_arrival(statement, instruction);
        return;
    }
    take_cache_hints(statement);
    instruction->address = address_operand(statement, &operands[0], take_space(statement));
    instruction->from = address_operand(statement, &operands[1], take_space(statement));
    instruction->slots[1] = instruction->slots[2] = source_slot(statement, &operands[2], u32);
    instruction->count = bulk ? 16 : (unsigned)operands[2].literal.bits;
    require(statement, instruction->count && statement->operand_count <= 4);
    if (bulk && !take(statement, "bulk_group")) {
        require(statement, take(statement, "mbarrier::complete_tx::bytes"));
        Address barrier = address_operand(statement, &operands[3], SPACE_SHARED);
        instruction->flags = SIGNALS;
        instruction->slots[3] = barrier.base;
        instruction->slots[4] = constant_slot(barrier.offset);
    } else if (statement->operand_count == 4) {
        instruction->slots[2] = source_slot(statement, &operands[3], u32);
        instruction->flags = operands[3].is_predicate ? IGNORES_SOURCE : 0;
    }
}

const Opcode async_opcodes[] = {
    {"mbarrier", decode_mbarrier, 1, run_mbarrier},
    {"cp", decode_copy, 0, run_copy},
    {0},
};
