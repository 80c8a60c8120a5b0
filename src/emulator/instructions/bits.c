/* Logic, shifts and bit fields. */
#include "instructions.h"

static inline uint64_t shifted_right(const Type *type, uint64_t value, uint32_t amount)
{
    uint64_t fill = value & type->sign ? UINT64_MAX : 0;
    return (amount < 64 ? (extend(type, value) ^ fill) >> amount : 0) ^ fill;
}

static LANEWISE(run_and, a & b);
static LANEWISE(run_or, a | b);
LANEWISE(run_xor, a ^ b);
static LANEWISE(run_not, ~a);
static LANEWISE(run_shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0);
static LANEWISE(run_shift_right, shifted_right(type, a, (uint32_t)b));

static FORMULA(is_zero, !(a & type->mask));
static FORMULA(count_ones, (uint64_t)__builtin_popcountll(a & type->mask));

static unsigned significant_bits(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static FORMULA(leading_zeros, type->bits - significant_bits(a & type->mask));

/* `mode` is set by .shiftamt. */
static COMPUTE(find_top_bit)
{
    const Type *type = instruction->type;
    unsigned length = significant_bits((a & type->sign ? ~a : a) & type->mask);
    return !length ? UINT32_MAX : instruction->mode ? type->bits - length : length - 1;
}

static COMPUTE(find_nth_one)
{
    int32_t offset = (int32_t)c;
    uint32_t position = (uint32_t)b, left = offset < 0 ? -(uint32_t)offset : (uint32_t)offset;
    if (!offset)
        return position < 32 && a >> position & 1 ? position : UINT32_MAX;
    for (uint32_t step = offset > 0 ? 1 : UINT32_MAX; position < 32; position += step)
        if (a >> position & 1 && !--left)
            return position;
    return UINT32_MAX;
}

static COMPUTE(reversed)
{
    a = (a & 0x5555555555555555) << 1 | (a >> 1 & 0x5555555555555555);
    a = (a & 0x3333333333333333) << 2 | (a >> 2 & 0x3333333333333333);
    a = (a & 0x0f0f0f0f0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(a) >> (64 - instruction->type->bits);
}

static uint64_t sign_extended(uint64_t value, unsigned length, bool is_signed)
{
    value &= low_bits(length);
    return is_signed && value & ~(low_bits(length) >> 1) ? value | ~low_bits(length) : value;
}

static FORMULA(field_of, sign_extended(shifted_right(type, a, b & 0xff), c & 0xff, type->sign));

static void run_insert_field(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *target = operand(warp, instruction, 0);
    const uint64_t *field = operand(warp, instruction, 1), *into = operand(warp, instruction, 2);
    const uint64_t *start = operand(warp, instruction, 3), *length = operand(warp, instruction, 4);
    FOR_LANES (lane, lanes) {
        unsigned position = start[lane] & 0xff;
        uint64_t mask = position < 64 ? low_bits(length[lane] & 0xff) << position : 0;
        target[lane] = (into[lane] & ~mask) | (field[lane] << position % 64 & mask);
    }
}

/* `mode` is 1 for .clamp. */
static unsigned amount_of(const Instruction *instruction, uint64_t amount)
{
    return instruction->mode == 1 && (uint32_t)amount > 31 ? 32 : amount & 31;
}

static FORMULA(extend_field, sign_extended(a, amount_of(instruction, b), type->sign));
static FORMULA(field_mask, low_bits(amount_of(instruction, b)) << amount_of(instruction, a));
static FORMULA(funnel_left, (b << 32 | (uint32_t)a) << amount_of(instruction, c) >> 32);
static FORMULA(funnel_right, (b << 32 | (uint32_t)a) >> amount_of(instruction, c));

/* `mode` is the truth table. */
static COMPUTE(look_up_logic)
{
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (instruction->mode >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static COMPUTE(permute_bytes)
{
    static const uint16_t selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
    uint64_t bytes = b << 32 | (uint32_t)a, result = 0;
    if (instruction->mode)
        c = selectors[instruction->mode - 1][c & 3];
    for (unsigned i = 0; i < 4; i++, c >>= 4) {
        uint64_t byte = bytes >> (c & 7) * 8 & 0xff;
        result |= (c & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
    }
    return result;
}

static void decode_funnel(Statement *statement, Instruction *instruction)
{
    instruction->compute = take_required(statement, "l r") ? funnel_right : funnel_left;
    decode_plain(statement, instruction);
}

static void decode_logic(Statement *statement, Instruction *instruction)
{
    decode_plain(statement, instruction);
    require(statement, statement->operands[4].kind == OPERAND_LITERAL);
    instruction->mode = (unsigned)statement->operands[4].literal.bits;
}

const Opcode bit_opcodes[] = {
    {"and", decode_plain, 2, run_and},
    {"or", decode_plain, 2, run_or},
    {"xor", decode_plain, 2, run_xor},
    {"not", decode_plain, 1, run_not},
    {"shl", decode_plain, 2, run_shift_left},
    {"shr", decode_plain, 2, run_shift_right},
    {"cnot", decode_plain, 1, NULL, is_zero},
    {"popc", decode_plain, 1, NULL, count_ones},
    {"clz", decode_plain, 1, NULL, leading_zeros},
    {"bfind", decode_plain, 1, NULL, find_top_bit, "shiftamt"},
    {"fns", decode_plain, 3, NULL, find_nth_one},
    {"brev", decode_plain, 1, NULL, reversed},
    {"bfe", decode_plain, 3, NULL, field_of},
    {"bfi", decode_plain, 4, run_insert_field},
    {"szext", decode_plain, 2, NULL, extend_field, "clamp wrap"},
    {"bmsk", decode_plain, 2, NULL, field_mask, "clamp wrap"},
    {"shf", decode_funnel, 3, NULL, NULL, "clamp wrap"},
    {"lop3", decode_logic, 4, NULL, look_up_logic},
    {"prmt", decode_plain, 3, NULL, permute_bytes, "f4e b4e rc8 ecl ecr rc16"},
    {0},
};
