/* Moves, loads, stores and address conversion. `count` is the number of vector elements. */
#include "instructions.h"

LANEWISE(run_move, a);
static LANEWISE(run_to_generic, (uint32_t)a + b);
static LANEWISE(run_from_generic, (uint32_t)a);
static LANEWISE(run_is_in_space, space_of(a) == b);

static void run_pack(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    unsigned width = instruction->type->bits / instruction->count;
    FOR_LANES (lane, lanes) {
        uint64_t whole = 0;
        for (unsigned i = 0; i < instruction->count; i++)
            whole |= (operand(warp, instruction, i + 1)[lane] & low_bits(width)) << i * width;
        operand(warp, instruction, 0)[lane] = whole;
    }
}

static void run_unpack(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    unsigned width = instruction->type->bits / instruction->count;
    FOR_LANES (lane, lanes) {
        uint64_t whole = operand(warp, instruction, 0)[lane];
        for (unsigned i = 0; i < instruction->count; i++)
            operand(warp, instruction, i + 1)[lane] = whole >> i * width;
    }
}

/* A 128-bit register is a pair of 64-bit ones. */
static void run_move_pair(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    FOR_LANES (lane, lanes)
        for (unsigned i = 0; i < 2; i++)
            operand(warp, instruction, i)[lane] = operand(warp, instruction, i + 2)[lane];
}

static void decode_move(Statement *statement, Instruction *instruction)
{
    const Type *type = instruction->type = instruction->source_type = take_type(statement);
    const Operand *target = &statement->operands[0], *source = &statement->operands[1];
    require(statement, statement->operand_count == 2);
    if (type_size(type) > sizeof(uint64_t)) {
        instruction->run = run_move_pair;
        for (unsigned i = 0; i < 2; i++) {
            instruction->slots[i] = target_slot(statement, elements_of(statement, target, 2) + i);
            instruction->slots[i + 2] =
                source_slot(statement, elements_of(statement, source, 2) + i, type);
        }
    } else if (target->kind == OPERAND_LIST || source->kind == OPERAND_LIST) {
        bool packs = source->kind == OPERAND_LIST;
        const Operand *parts = packs ? source : target;
        instruction->run = packs ? run_pack : run_unpack;
        instruction->count = parts->count;
        require(statement, parts->count == 2 || parts->count == 4);
        instruction->slots[0] = source_slot(statement, packs ? target : source, type);
        for (unsigned i = 0; i < parts->count && !statement->rejected; i++)
            instruction->slots[i + 1] =
                source_slot(statement, &parts->elements[i], type_named(text_of("b32")));
    } else {
        bind_operands(statement, instruction, 1, type);
    }
}

static void run_load(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint8_t *places[WARP_SIZE];
    unsigned size = instruction->type->bits / 8;
    const Type type = *instruction->type;
    /* A named parameter or constant is the same for all lanes. */
    if (instruction->address.base < 0 && instruction->count == 1 && !instruction->polls &&
        (instruction->address.space == SPACE_PARAM || instruction->address.space == SPACE_CONST)) {
        uint64_t value = 0, *target = operand(warp, instruction, 0);
        uint64_t address = generic_address(warp, &instruction->address, 0);
        memcpy(&value, locate(warp, first_lane(lanes), address, size, size, ACCESS_READ), size);
        QUICKLY_FOR_LANES(lanes, target[lane] = extend(&type, value))
        return;
    }
    locate_lanes(warp, instruction, size * instruction->count, ACCESS_READ, lanes, places);
    warp->polled |= instruction->polls;
    for (unsigned i = 0, offset = 0; i < instruction->count; i++, offset += size) {
        uint64_t *target = operand(warp, instruction, i);
        uint64_t value;
        QUICKLY_FOR_LANES(lanes, memcpy(&value, places[lane] + offset, READ_BYTES),
                          target[lane] = extend(&type, value))
    }
}

#define STORE_EACH(size)                                                                           \
    QUICKLY_FOR_LANES(lanes, memcpy(places[lane] + offset, &source[lane], size))

static void run_store(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint8_t *places[WARP_SIZE];
    unsigned size = instruction->type->bits / 8;
    locate_lanes(warp, instruction, size * instruction->count, ACCESS_WRITE, lanes, places);
    warp->block->grid->progress++;
    for (unsigned i = 0, offset = 0; i < instruction->count; i++, offset += size) {
        const uint64_t *source = operand(warp, instruction, i);
        if (size == 4) {
            STORE_EACH(4)
        } else if (size == 8) {
            STORE_EACH(8)
        } else if (size == 2) {
            STORE_EACH(2)
        } else {
            STORE_EACH(1)
        }
    }
    finish_writes(warp);
}

static void decode_transfer(Statement *statement, Instruction *instruction)
{
    bool loads = instruction->run == run_load;
    instruction->polls = take_ordering(statement);
    instruction->polls |= take_all(statement, "cg cv");
    take_cache_hints(statement);
    Space space = take_space(statement);
    const Type *type = instruction->type = take_type(statement);
    instruction->count = 1u << (take_one_of(statement, "v2 v4 v8") + 1);
    if (type_size(type) > sizeof(uint64_t))
        instruction->count = 2;
    else
        require(statement, type->elements == 1 && type->bits >= 8);
    require(statement, statement->operand_count == 2);
    instruction->address = address_operand(statement, &statement->operands[loads], space);
    const Operand *values =
        elements_of(statement, &statement->operands[!loads], instruction->count);
    for (unsigned i = 0; i < instruction->count; i++)
        instruction->slots[i] =
            loads ? target_slot(statement, &values[i]) : source_slot(statement, &values[i], type);
}

static void decode_address_conversion(Statement *statement, Instruction *instruction)
{
    bool from_generic = take(statement, "to");
    Space space = take_space(statement);
    decode_plain(statement, instruction);
    if (space > SPACE_GLOBAL)
        instruction->run = from_generic ? run_from_generic : run_to_generic;
    instruction->slots[2] = constant_slot(generic_offset(space));
}

static void decode_space_test(Statement *statement, Instruction *instruction)
{
    instruction->slots[2] = constant_slot(take_space(statement));
    instruction->source_type = type_named(text_of("u64"));
    bind_operands(statement, instruction, 1, instruction->source_type);
}

/* All lanes take as much as the one that asks for most. It lasts until the function returns. */
static void run_allocate(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    const uint64_t *sizes = operand(warp, instruction, 1);
    uint64_t start = round_up(warp->frame->stack_top, instruction->count), top = start;
    FOR_LANES (lane, lanes) {
        uint64_t size = sizes[lane] & instruction->type->mask;
        uint64_t end = start + (size < STACK_LIMIT ? size : STACK_LIMIT + 1);
        top = end > top ? end : top;
        operand(warp, instruction, 0)[lane] = start;
    }
    frame_grow(warp, warp->frame, top, first_lane(lanes));
}

static void decode_allocate(Statement *statement, Instruction *instruction)
{
    if (statement->operand_count == 3)
        instruction->count = (unsigned)statement->operands[--statement->operand_count].literal.bits;
    require(statement, instruction->count > 0);
    take(statement, "local");
    instruction->type = take_type(statement);
    bind_operands(statement, instruction, 1, instruction->type);
}

/* These steer caches or order memory, and change no value that a program can see. */
static void decode_hint(Statement *statement, Instruction *instruction)
{
    statement->modifier_count = 0;
    instruction->polls = instruction->count;
}

const Opcode move_opcodes[] = {
    {"mov", decode_move, 0, run_move},
    {"ld ldu", decode_transfer, 0, run_load},
    {"st", decode_transfer, 0, run_store},
    {"cvta", decode_address_conversion, 1, run_move},
    {"isspacep", decode_space_test, 0, run_is_in_space},
    {"alloca", decode_allocate, 8, run_allocate},
    {"membar fence nanosleep", decode_hint, true, run_nothing},
    {"stacksave stackrestore prefetch prefetchu", decode_hint, false, run_nothing},
    {"createpolicy applypriority discard griddepcontrol", decode_hint, false, run_nothing},
    {"setmaxnreg pmevent", decode_hint, false, run_nothing},
    {0},
};
