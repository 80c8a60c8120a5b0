/* Conversions between types. `mode` is the rounding. */
#include "formats.h"
#include "instructions.h"

#include <math.h>

enum {
    TO_WHOLE_NUMBER = 256, /* a flag */
    TF32_DROPPED = 13      /* tf32 is a float without its last bits */
};

static const Type tf32 = {"tf32", KIND_FLOAT, 19, 1, 8, 0x7ffff, 0};
/* e4m3 has no infinity: its top exponent holds numbers too, up to 448, and one NaN. */
static const Type e4m3 = {"e4m3x2", KIND_FLOAT, 8, 2, 4, 0xff, 0};
static const Type e5m2 = {"e5m2x2", KIND_FLOAT, 8, 2, 5, 0xff, 0};
enum {
    E4M3_NAN = 0x7f,
    E4M3_LARGEST = 0x7e,
    E4M3_ONE_BINADE = 0x08,
    E4M3_128 = 0x70
};

static LANEWISE(run_resize, extend(instruction->type, extend(type, a)));
static LANEWISE(run_to_f32, bits_of_f32((float)(int64_t)extend(type, a)));

static COMPUTE(saturate_integer)
{
    const Type *type = instruction->type, *from = instruction->source_type;
    uint64_t value = extend(from, a);
    if (from->sign || value <= INT64_MAX)
        return clamp_to(type, (int64_t)value);
    return type->sign ? type->mask >> 1 : type->mask;
}

static double source_value(const Instruction *instruction, uint64_t bits)
{
    const Type *from = instruction->source_type;
    if (from == &e4m3 && (bits & E4M3_NAN) > E4M3_128)
        return (bits & E4M3_NAN) == E4M3_NAN ? NAN : 2 * float_value(from, bits - E4M3_ONE_BINADE);
    bool flushes = instruction->flags & FLAG_FLUSH && from->bits == 32;
    return float_value(from, flushes ? float_flushed(from, bits) : bits);
}

static double whole_number(double value, Rounding rounding)
{
    return rounding == ROUND_EVEN   ? nearbyint(value)
           : rounding == ROUND_ZERO ? trunc(value)
           : rounding == ROUND_DOWN ? floor(value)
                                    : ceil(value);
}

static COMPUTE(float_to_integer)
{
    const Type *type = instruction->type;
    double value = whole_number(source_value(instruction, a), instruction->mode);
    if (isnan(value)) {
        bool wide = type->bits == 64 || instruction->source_type->bits == 64;
        return wide ? extend(type, UINT64_C(1) << (type->bits - 1)) : 0;
    }
    if (type->bits == 64 && !type->sign)
        return value <= 0 ? 0 : value >= 0x1p64 ? UINT64_MAX : (uint64_t)value;
    return clamp_to(type, value <= -0x1p63  ? INT64_MIN
                          : value >= 0x1p63 ? INT64_MAX
                                            : (int64_t)value);
}

static COMPUTE(integer_to_float)
{
    uint64_t value = extend(instruction->source_type, a);
    bool negative = value & instruction->source_type->sign;
    return float_finished(instruction,
                          float_from_parts(instruction->type, negative, negative ? -value : value,
                                           0, instruction->mode));
}

static uint64_t to_e4m3(double value)
{
    uint64_t sign = signbit(value) ? float_sign(&e4m3) : 0;
    value = fabs(value);
    if (value >= 448)
        return sign | E4M3_LARGEST;
    if (value >= 128)
        return sign | (float_from_double(&e4m3, value / 4, ROUND_EVEN) + 2 * E4M3_ONE_BINADE);
    return sign | float_from_double(&e4m3, value, ROUND_EVEN);
}

/* To or from a double, a NaN keeps its sign and as much of its payload as fits. */
static uint64_t converted_nan(const Instruction *instruction, uint64_t bits)
{
    const Type *type = instruction->type, *from = instruction->source_type;
    if (type->bits == 32 && from->exponent_bits == 8 && from->bits == 16)
        return bits << 16;
    if (type->bits != 64 && from->bits != 64)
        return float_nan(type);
    if (instruction->flags & FLAG_FLUSH && from->bits == 32)
        bits = float_nan(from);
    uint64_t payload = bits << (64 - float_fraction_bits(from)) | UINT64_C(1) << 63;
    return (bits & float_sign(from) ? float_sign(type) : 0) | float_infinity(type) |
           payload >> (64 - float_fraction_bits(type));
}

static COMPUTE(float_to_float)
{
    const Type *type = instruction->type;
    double value = source_value(instruction, a);
    if (isnan(value))
        return float_finished(instruction, converted_nan(instruction, a));
    if (type == &e4m3)
        return instruction->flags & FLAG_RELU && signbit(value) ? 0 : to_e4m3(value);
    if (instruction->flags & TO_WHOLE_NUMBER)
        value = whole_number(value, instruction->mode);
    uint64_t bits = float_from_double(type, value, instruction->mode);
    if (instruction->flags & FLAG_FINITE && (bits & ~float_sign(type)) == float_infinity(type))
        bits--;
    /* .ftz concerns floats alone. */
    bool keeps_subnormals = type->bits != 32 && !(bits & float_infinity(type));
    return keeps_subnormals &&
                   !(bits & float_sign(type) && instruction->flags & (FLAG_SATURATE | FLAG_RELU))
               ? bits
               : float_finished(instruction, bits);
}

static COMPUTE(float_to_tf32)
{
    /* With .rna a GPU just cuts a NaN short, which can leave an infinity. */
    if (instruction->mode == ROUND_AWAY && float_is_nan(instruction->source_type, a))
        return a & ~low_bits(TF32_DROPPED);
    return float_to_float(instruction, a, 0, 0) << TF32_DROPPED;
}

/* The upper element comes from the first of two sources, or from the upper half of one. */
static void run_convert_pair(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *target = operand(warp, instruction, 0);
    const uint64_t *upper = operand(warp, instruction, 1);
    const uint64_t *lower = operand(warp, instruction, instruction->count);
    const Type *type = instruction->type;
    unsigned shift = instruction->count == 1 ? instruction->source_type->bits : 0;
    FOR_LANES (lane, lanes)
        target[lane] = float_to_float(instruction, upper[lane] >> shift, 0, 0) << type->bits |
                       float_to_float(instruction, lower[lane], 0, 0);
}

static COMPUTE(pack_saturated)
{
    const Type *type = instruction->type;
    uint64_t upper = clamp_to(type, (int32_t)a) & type->mask;
    return (c << type->bits | upper) << type->bits | (clamp_to(type, (int32_t)b) & type->mask);
}

static void decode_pack(Statement *statement, Instruction *instruction)
{
    instruction->type = take_type(statement);
    require(statement, take(statement, "sat") && take(statement, "s32"));
    instruction->compute = pack_saturated;
    bind_operands(statement, instruction, take(statement, "b32") ? 3 : 2, instruction->type);
}

/* Takes the first type, among them those that only conversions know. */
static const Type *take_format(Statement *statement)
{
    static const Type *const formats[] = {&tf32, &e4m3, &e5m2};
    for (size_t i = 0; statement->modifier_count && i < COUNT(formats); i++)
        if (text_is(statement->modifiers[0], formats[i]->name) && take(statement, formats[i]->name))
            return formats[i];
    return take_type(statement);
}

static void decode_convert(Statement *statement, Instruction *instruction)
{
    if (take(statement, "pack")) {
        decode_pack(statement, instruction);
        return;
    }
    int rounding = take_one_of(statement, "rni rzi rmi rpi");
    instruction->flags = rounding < 0 ? 0 : TO_WHOLE_NUMBER;
    if (rounding < 0)
        rounding = take_one_of(statement, "rn rz rm rp rna");
    instruction->mode = rounding < 0 ? ROUND_EVEN : (unsigned)rounding;
    take_flags(statement, instruction, FLAG_FLUSH | FLAG_SATURATE | FLAG_RELU | FLAG_FINITE);
    const Type *type = instruction->type = take_format(statement);
    const Type *from = instruction->source_type = take_format(statement);
    instruction->count = type->elements > from->elements ? 2 : 1;
    bind_operands(statement, instruction, instruction->count, from);
    if (type->kind != KIND_FLOAT)
        instruction->compute = from->kind == KIND_FLOAT ? float_to_integer : saturate_integer;
    else if (from->kind != KIND_FLOAT)
        instruction->compute = integer_to_float;
    else
        instruction->compute = type == &tf32 ? float_to_tf32 : float_to_float;
    if (type->elements == 2)
        instruction->run = run_convert_pair;
    else if (instruction->compute == saturate_integer && !instruction->flags)
        instruction->run = run_resize;
    else if (instruction->compute == integer_to_float && type->bits == 32 && from->bits <= 32 &&
             instruction->mode == ROUND_EVEN && !instruction->flags)
        instruction->run = run_to_f32;
}

const Opcode convert_opcodes[] = {{"cvt", decode_convert, 0}, {0}};
