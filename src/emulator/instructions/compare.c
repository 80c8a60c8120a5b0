/* Comparison and selection. A relation is the set of outcomes for which it holds. */
#include "formats.h"
#include "instructions.h"

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8
};
enum {
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR
};
enum {
    SECOND_TARGET = 4
};

static inline unsigned integer_outcome(const Type *type, uint64_t a, uint64_t b)
{
    a = (a & type->mask) ^ type->sign;
    b = (b & type->mask) ^ type->sign;
    return LESS << ((a >= b) + (a > b));
}

static inline int64_t float_rank(const Type *type, uint64_t bits)
{
    int64_t magnitude = (int64_t)(bits & type->mask >> 1);
    return bits & float_sign(type) ? -magnitude : magnitude;
}

static inline unsigned float_outcome(const Type *type, uint64_t a, uint64_t b)
{
    int64_t x = float_rank(type, a), y = float_rank(type, b);
    return float_is_nan(type, a) || float_is_nan(type, b) ? UNORDERED
                                                          : LESS << ((x >= y) + (x > y));
}

static LANEWISE(run_compare_integers, (instruction->mode & integer_outcome(type, a, b)) != 0);
static LANEWISE(run_compare_floats, (instruction->mode & float_outcome(type, a, b)) != 0);
static LANEWISE(run_compare_flushed, (instruction->mode &
                float_outcome(type, float_flushed(type, a), float_flushed(type, b))) != 0);
static LANEWISE(run_select, b ^ ((a ^ b) & -(c & 1)));

static bool holds(const Instruction *instruction, uint64_t a, uint64_t b)
{
    const Type *type = instruction->source_type;
    if (type->kind != KIND_FLOAT)
        return instruction->mode & integer_outcome(type, a, b);
    if (instruction->flags & FLAG_FLUSH)
        return instruction->mode &
               float_outcome(type, float_flushed(type, a), float_flushed(type, b));
    return instruction->mode & float_outcome(type, a, b);
}

/* `count` says how the outcome is combined with a predicate. */
static bool combined(const Instruction *instruction, bool outcome, uint64_t predicate)
{
    bool other = predicate & 1;
    return instruction->count == COMBINE_AND  ? outcome && other
           : instruction->count == COMBINE_OR ? outcome || other
                                              : outcome != other;
}

/* setp gives two predicates, and set, which has a type, a value. */
static void run_set(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *p = operand(warp, instruction, 0), *q = operand(warp, instruction, SECOND_TARGET);
    const uint64_t *a = operand(warp, instruction, 1), *b = operand(warp, instruction, 2);
    const uint64_t *c = operand(warp, instruction, 3);
    const Type *type = instruction->type;
    bool packed = instruction->source_type->elements == 2;
    uint64_t truth = packed ? UINT16_MAX : UINT32_MAX;
    if (type && type->kind == KIND_FLOAT)
        truth = float_from_double(type, 1, ROUND_EVEN);
    FOR_LANES (lane, lanes) {
        bool first = holds(instruction, a[lane], b[lane]);
        bool second = packed ? holds(instruction, a[lane] >> 16, b[lane] >> 16) : !first;
        first = combined(instruction, first, c[lane]);
        q[lane] = second = combined(instruction, second, c[lane]);
        p[lane] = type ? first * truth | (packed && second) * truth << 16 : first;
    }
}

static FORMULA(select_by_sign, holds(instruction, c, 0) ? a : b);

/* Returns whether a predicate is combined with the outcome. */
static bool decode_relation(Statement *statement, Instruction *instruction)
{
    static const unsigned relations[] = {
        EQUAL,           LESS | GREATER,        LESS, LESS | EQUAL, GREATER,
        GREATER | EQUAL, LESS | EQUAL | GREATER};
    int found;
    if ((found = take_one_of(statement, "eq ne lt le gt ge num")) >= 0)
        instruction->mode = relations[found];
    else if ((found = take_one_of(statement, "lo ls hi hs")) >= 0)
        instruction->mode = relations[found + 2];
    else if (take(statement, "nan"))
        instruction->mode = UNORDERED;
    else
        instruction->mode =
            relations[take_required(statement, "equ neu ltu leu gtu geu")] | UNORDERED;
    int combination = take_one_of(statement, "and or xor");
    instruction->count = combination < 0 ? COMBINE_OR : (unsigned)combination;
    take_flags(statement, instruction, FLAG_FLUSH);
    instruction->source_type = take_type(statement);
    instruction->slots[3] = constant_slot(0);
    bind_operands(statement, instruction, combination < 0 ? 2 : 3, instruction->source_type);
    return combination >= 0;
}

static void decode_set_predicates(Statement *statement, Instruction *instruction)
{
    bind_targets(statement, instruction, &instruction->slots[SECOND_TARGET]);
    if (decode_relation(statement, instruction) || instruction->slots[SECOND_TARGET] != SLOT_SINK)
        return;
    bool floating = instruction->source_type->kind == KIND_FLOAT;
    instruction->run = instruction->flags ? run_compare_flushed
                       : floating         ? run_compare_floats
                                          : run_compare_integers;
}

static void decode_set_value(Statement *statement, Instruction *instruction)
{
    instruction->type = take_type(statement);
    decode_relation(statement, instruction);
}

static void decode_select_by_sign(Statement *statement, Instruction *instruction)
{
    decode_plain(statement, instruction);
    instruction->source_type = take_type(statement);
    instruction->slots[3] =
        source_slot(statement, &statement->operands[3], instruction->source_type);
    take_flags(statement, instruction, FLAG_FLUSH);
    instruction->mode = GREATER | EQUAL;
}

const Opcode compare_opcodes[] = {
    {"setp", decode_set_predicates, 0, run_set},
    {"selp", decode_plain, 3, run_select},
    {"set", decode_set_value, 0, run_set},
    {"slct", decode_select_by_sign, 3, NULL, select_by_sign},
    {0},
};
