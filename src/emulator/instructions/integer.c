/* Integer arithmetic. */
#include "instructions.h"

enum {
    PART_LOW,
    PART_HIGH,
    PART_WIDE
};
enum {
    CARRY_IN = 256,
    CARRY_OUT = 512
};

LANEWISE(run_add, a + b);
static LANEWISE(run_subtract, a - b);
static LANEWISE(run_multiply_low, a * b + c);
static LANEWISE(run_multiply_wide, extend(type, a) * extend(type, b) + c);

uint64_t clamp_to(const Type *type, int64_t value)
{
    int64_t lowest = (int64_t)-type->sign;
    int64_t highest = (int64_t)(type->sign || type->bits == 64 ? type->mask >> 1 : type->mask);
    return (uint64_t)(value < lowest ? lowest : value > highest ? highest : value);
}

static uint64_t saturated(const Instruction *instruction, uint64_t value)
{
    return instruction->flags & FLAG_SATURATE ? clamp_to(instruction->type, (int64_t)value) : value;
}

static bool is_less(const Type *type, uint64_t a, uint64_t b)
{
    return ((a & type->mask) ^ type->sign) < ((b & type->mask) ^ type->sign);
}

static LANEWISE(run_minimum, is_less(type, a, b) ? a : b);
static LANEWISE(run_maximum, is_less(type, a, b) ? b : a);

static uint64_t rectified(const Instruction *instruction, uint64_t value)
{
    return instruction->flags & FLAG_RELU && value & instruction->type->sign ? 0 : value;
}

static uint64_t high_product(const Type *type, uint64_t a, uint64_t b)
{
    if (type->bits < 64)
        return (uint64_t)((int64_t)(extend(type, a) * extend(type, b)) >> type->bits);
    uint64_t high = __extension__(uint64_t)((unsigned __int128)a * b >> 64);
    return high - (a & type->sign ? b : 0) - (b & type->sign ? a : 0);
}

static FORMULA(sum, saturated(instruction, extend(type, a) + extend(type, b)));
static FORMULA(difference, saturated(instruction, extend(type, a) - extend(type, b)));
static FORMULA(multiply_high, sum(instruction, high_product(type, a, b), c, 0));

static COMPUTE(multiply_24)
{
    const Type narrow = {.mask = low_bits(24), .sign = instruction->type->sign >> 8};
    uint64_t product = extend(&narrow, a) * extend(&narrow, b);
    return sum(instruction, instruction->mode == PART_HIGH ? product >> 16 : product, c, 0);
}

/* PTX leaves division by zero open; a GPU gives all ones. */
static COMPUTE(quotient)
{
    a = extend(instruction->type, a);
    b = extend(instruction->type, b);
    if (!b)
        return UINT64_MAX;
    if (!instruction->type->sign)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static FORMULA(remainder_of, b & type->mask ? a - quotient(instruction, a, b, 0) * b : UINT64_MAX);
static FORMULA(negation, -a);
static FORMULA(absolute, a & type->sign ? -a : a);
FORMULA(integer_minimum, rectified(instruction, is_less(type, a, b) ? a : b));
FORMULA(integer_maximum, rectified(instruction, is_less(type, a, b) ? b : a));
static FORMULA(absolute_difference, c + (is_less(type, a, b) ? b - a : a - b));

/* dp4a multiplies four bytes by four bytes, and dp2a two halves by two of four bytes. */
static COMPUTE(dot_product)
{
    unsigned terms = instruction->count, width = 32 / terms;
    const Type left = {.mask = low_bits(width), .sign = instruction->type->sign >> (32 - width)};
    const Type right = {.mask = 0xff, .sign = instruction->source_type->sign >> 24};
    b >>= instruction->mode == PART_HIGH ? 16 : 0;
    for (unsigned i = 0; i < terms; i++)
        c += extend(&left, a >> i * width) * extend(&right, b >> i * 8);
    return c;
}

/* The terms of add.cc, sub.cc and mad.cc: `compute` gives the first, and the last source is the
 * second. As on a GPU, a subtraction adds the complement, so the flag means "no borrow". */
static void run_with_carry(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *target = operand(warp, instruction, 0), *carry = warp->frame->registers[SLOT_CARRY];
    const uint64_t *a = operand(warp, instruction, 1), *b = operand(warp, instruction, 2);
    const uint64_t *last = operand(warp, instruction, instruction->count);
    uint64_t mask = instruction->type->mask;
    bool subtracts = instruction->compute == difference;
    FOR_LANES (lane, lanes) {
        uint64_t left = instruction->count == 2 ? a[lane]
                        : instruction->mode == PART_HIGH
                            ? high_product(instruction->type, a[lane], b[lane])
                            : a[lane] * b[lane];
        uint64_t right = (subtracts ? ~last[lane] : last[lane]) & mask;
        uint64_t extra = instruction->flags & CARRY_IN ? carry[lane] & 1 : subtracts;
        uint64_t total = (left + right + extra) & mask;
        if (instruction->flags & CARRY_OUT)
            carry[lane] = total < right || (extra && total == right);
        target[lane] = total;
    }
}

static void take_carry(Statement *statement, Instruction *instruction)
{
    instruction->flags |= statement->opcode.length == strlen("addc") ? CARRY_IN : 0;
    instruction->flags |= take(statement, "cc") ? CARRY_OUT : 0;
    if (instruction->flags & (CARRY_IN | CARRY_OUT))
        instruction->run = run_with_carry;
}

static void decode_packable(Statement *statement, Instruction *instruction)
{
    instruction->type = instruction->source_type = take_type(statement);
    take_flags(statement, instruction, FLAG_RELU);
    bind_operands(statement, instruction, instruction->count, instruction->type);
    if (instruction->flags || instruction->type->elements > 1)
        instruction->run = run_compute;
}

static void decode_add(Statement *statement, Instruction *instruction)
{
    take_flags(statement, instruction, FLAG_SATURATE);
    decode_packable(statement, instruction);
    take_carry(statement, instruction);
}

/* A multiplication is a multiply-add of zero. */
static void decode_product(Statement *statement, Instruction *instruction)
{
    instruction->mode = take_required(statement, "lo hi wide");
    take_flags(statement, instruction, FLAG_SATURATE);
    instruction->slots[3] = constant_slot(0);
    decode_plain(statement, instruction);
}

static void decode_multiply(Statement *statement, Instruction *instruction)
{
    static const Handler handlers[] = {run_multiply_low, run_compute, run_multiply_wide};
    decode_product(statement, instruction);
    instruction->run = handlers[instruction->mode];
    take_carry(statement, instruction);
}

static void decode_dot_product(Statement *statement, Instruction *instruction)
{
    if (instruction->count == 2)
        instruction->mode = take_required(statement, "lo hi");
    instruction->type = take_type(statement);
    instruction->source_type = take_type(statement);
    bind_operands(statement, instruction, 3, instruction->type);
}

const Opcode integer_opcodes[] = {
    {"add", decode_add, 2, run_add, sum},
    {"sub", decode_add, 2, run_subtract, difference},
    {"mul", decode_multiply, 2, NULL, multiply_high},
    {"mad madc", decode_multiply, 3, NULL, multiply_high},
    {"addc", decode_add, 2, NULL, sum},
    {"subc", decode_add, 2, NULL, difference},
    {"mul24", decode_product, 2, NULL, multiply_24},
    {"mad24", decode_product, 3, NULL, multiply_24},
    {"div", decode_plain, 2, NULL, quotient},
    {"rem", decode_plain, 2, NULL, remainder_of},
    {"neg", decode_plain, 1, NULL, negation},
    {"abs", decode_plain, 1, NULL, absolute},
    {"min", decode_packable, 2, run_minimum, integer_minimum},
    {"max", decode_packable, 2, run_maximum, integer_maximum},
    {"sad", decode_plain, 3, NULL, absolute_difference},
    {"dp4a", decode_dot_product, 4, NULL, dot_product},
    {"dp2a", decode_dot_product, 2, NULL, dot_product},
    {0},
};

static FORMULA(both, a & b);
static FORMULA(either, a | b);
static FORMULA(just_one, a ^ b);

const Compute integer_reductions[] = {sum,  integer_minimum, integer_maximum,
                                      both, either,          just_one};
