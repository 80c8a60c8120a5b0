/* Floating-point arithmetic.
 *
 * The general path works in double, which has over twice the digits of the narrower formats, so
 * rounding twice does no harm. The .approx instructions give the correctly rounded result. */
#include "formats.h"
#include "instructions.h"

#include <math.h>

/* Without a branch, so that loops become vector instructions. */
static inline uint64_t f32_result(float value)
{
    uint32_t bits = (uint32_t)bits_of_f32(value),
             nan = -(uint32_t)((bits & 0x7fffffff) > 0x7f800000);
    return (bits & ~nan) | nan >> 1;
}

/* CPUs differ in the NaN that they make. A GPU passes on a double's payload. */
static uint64_t f64_nan(const Type *type, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t nan = float_is_nan(type, b)   ? b
                   : float_is_nan(type, c) ? c
                   : float_is_nan(type, a) ? a
                                           : float_nan(type);
    return nan | UINT64_C(1) << 51;
}

static inline uint64_t f64_result(const Instruction *instruction, double value, uint64_t a,
                                  uint64_t b, uint64_t c)
{
    uint64_t bits = bits_of_f64(value);
    return bits << 1 > UINT64_C(0x7ff) << 53 ? f64_nan(instruction->type, a, b, c) : bits;
}

/* Without a branch: only an exponent of zero borrows, which gives a mask of the fraction. */
static inline float flushed(uint64_t bits)
{
    return f32_of(bits & ~(((bits & 0x7f800000) - 1) >> 41));
}
#define FLUSHING(name, value) LANEWISE(name, f32_result(flushed(bits_of_f32(value))))

static FLUSHING(run_add_ftz, flushed(a) + flushed(b));
static FLUSHING(run_subtract_ftz, flushed(a) - flushed(b));
static FLUSHING(run_multiply_ftz, flushed(a) * flushed(b));
static FLUSHING(run_fused_ftz, fmaf(flushed(a), flushed(b), flushed(c)));
static LANEWISE(run_add_f32, f32_result(f32_of(a) + f32_of(b)));
static LANEWISE(run_subtract_f32, f32_result(f32_of(a) - f32_of(b)));
static LANEWISE(run_multiply_f32, f32_result(f32_of(a) * f32_of(b)));
static LANEWISE(run_fused_f32, f32_result(fmaf(f32_of(a), f32_of(b), f32_of(c))));
static LANEWISE(run_divide_f32, f32_result(f32_of(a) / f32_of(b)));
static LANEWISE(run_root_f32, f32_result(sqrtf(f32_of(a))));
static LANEWISE(run_negate_f32, f32_result(-f32_of(a)));
static LANEWISE(run_absolute_f32, f32_result(fabsf(f32_of(a))));
static LANEWISE(run_add_f64, f64_result(instruction, f64_of(a) + f64_of(b), a, b, c));
static LANEWISE(run_subtract_f64, f64_result(instruction, f64_of(a) - f64_of(b), a, b, c));
static LANEWISE(run_multiply_f64, f64_result(instruction, f64_of(a) * f64_of(b), a, b, c));
static LANEWISE(run_fused_f64,
                f64_result(instruction, fma(f64_of(a), f64_of(b), f64_of(c)), a, b, c));

static uint64_t source_bits(const Instruction *instruction, uint64_t bits)
{
    bits &= instruction->type->mask;
    return instruction->flags & FLAG_FLUSH ? float_flushed(instruction->type, bits) : bits;
}

static double source(const Instruction *instruction, uint64_t bits)
{
    return float_value(instruction->type, source_bits(instruction, bits));
}

uint64_t float_finished(const Instruction *instruction, uint64_t bits)
{
    const Type *type = instruction->type;
    unsigned flags = instruction->flags;
    if (flags & FLAG_FLUSH)
        bits = float_flushed(type, bits);
    if (float_is_nan(type, bits))
        return flags & FLAG_SATURATE ? 0 : bits;
    if (flags & (FLAG_SATURATE | FLAG_RELU) && bits & float_sign(type))
        return 0;
    if (flags & FLAG_SATURATE && float_value(type, bits) > 1)
        return float_from_double(type, 1, ROUND_EVEN);
    return bits;
}

static uint64_t result(const Instruction *instruction, double value, uint64_t a, uint64_t b,
                       uint64_t c)
{
    const Type *type = instruction->type;
    return float_finished(instruction, type->bits == 64 ? f64_result(instruction, value, a, b, c)
                                       : type->bits == 32
                                           ? f32_result((float)value)
                                           : float_from_double(type, value, instruction->mode));
}

/* Rounded to odd, which a second rounding to a narrow format cannot spoil. */
static double narrow_fused(double x, double y, double z)
{
    double product = x * y, total = product + z, part = total - product;
    double error = (product - (total - part)) + (z - part);
    if (!isfinite(total) || error == 0 || bits_of_f64(total) & 1)
        return total;
    return nextafter(total, error > 0 ? INFINITY : -INFINITY);
}

static double fused(const Type *type, double x, double y, double z)
{
    return type->bits == 64   ? fma(x, y, z)
           : type->bits == 32 ? fmaf((float)x, (float)y, (float)z)
                              : narrow_fused(x, y, z);
}

#define ARITHMETIC(name, value) FORMULA(name, result(instruction, (value), a, b, c))
#define X source(instruction, a)
#define Y source(instruction, b)

ARITHMETIC(float_sum, X + Y);
static ARITHMETIC(difference, X - Y);
static ARITHMETIC(product, X * Y);
static ARITHMETIC(multiply_add, fused(instruction->type, X, Y, source(instruction, c)));
static ARITHMETIC(quotient, X / Y);
/* div.approx multiplies by a reciprocal, which is zero above 2^126. */
static ARITHMETIC(quick_quotient, fabs(Y) > 0x1p126 ? X * copysign(0, Y) : X / Y);
static ARITHMETIC(reciprocal, 1 / X);
static ARITHMETIC(square_root, sqrt(X));
static ARITHMETIC(reciprocal_root, 1 / sqrt(X));
static ARITHMETIC(sine, sin(X));
static ARITHMETIC(cosine, cos(X));
static ARITHMETIC(logarithm, log2(X));
static ARITHMETIC(exponential, exp2(X));
static ARITHMETIC(hyperbolic_tangent, tanh(X));

static uint64_t with_sign(const Instruction *instruction, uint64_t bits, uint64_t sign_from)
{
    const Type *type = instruction->type;
    if (float_is_nan(type, bits))
        return type->bits == 64 ? f64_nan(type, bits, 0, 0) : float_nan(type);
    return (source_bits(instruction, bits) & ~float_sign(type)) | (sign_from & float_sign(type));
}

static FORMULA(negation, with_sign(instruction, a, ~a));
static FORMULA(absolute, with_sign(instruction, a, 0));
static FORMULA(copy_sign, (a & float_sign(type)) | (b & ~float_sign(type)));

static uint64_t extreme(const Instruction *instruction, uint64_t a, uint64_t b, bool largest)
{
    const Type *type = instruction->type;
    uint64_t sign = float_sign(type);
    uint64_t result_sign = instruction->flags & FLAG_XOR_SIGN ? (a ^ b) & sign : 0;
    uint64_t kept = instruction->flags & FLAG_ABSOLUTE ? ~sign : UINT64_MAX;
    a = source_bits(instruction, a) & kept;
    b = source_bits(instruction, b) & kept;
    unsigned nans = float_is_nan(type, a) + float_is_nan(type, b);
    if (nans == 2 || (nans && instruction->flags & FLAG_KEEP_NAN))
        return type->bits == 64 ? f64_nan(type, a, b, 0) : float_nan(type);
    if (nans)
        return (float_is_nan(type, a) ? b : a) | result_sign;
    /* In this order -0 comes before +0. */
    bool less = (a & sign ? ~a & type->mask : a | sign) < (b & sign ? ~b & type->mask : b | sign);
    return (less == largest ? b : a) | result_sign;
}

COMPUTE(float_minimum)
{
    uint64_t least = extreme(instruction, a, b, false);
    return instruction->count == 3 ? extreme(instruction, least, c, false) : least;
}

COMPUTE(float_maximum)
{
    uint64_t most = extreme(instruction, a, b, true);
    return instruction->count == 3 ? extreme(instruction, most, c, true) : most;
}

#define CLASS_NAMES "finite infinite number notanumber normal subnormal"

static COMPUTE(is_of_class)
{
    const Type *type = instruction->type;
    uint64_t magnitude = a & type->mask >> 1, infinity = float_infinity(type);
    bool subnormal = magnitude && !(magnitude & infinity);
    bool finite = magnitude < infinity, nan = float_is_nan(type, a);
    const bool classes[] = {false,    finite, !finite && !nan, !nan, nan, finite && !subnormal,
                            subnormal};
    return classes[instruction->mode];
}

static void run_rounded(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    fesetround(modes[instruction->mode]);
    run_compute(warp, instruction, lanes);
    fesetround(FE_TONEAREST);
}

static void choose_fast_handler(Instruction *instruction)
{
    static const struct {
        Compute compute;
        Handler handlers[3]; /* for f32, f64 and f32 with .ftz */
    } fast[] = {{float_sum, {run_add_f32, run_add_f64, run_add_ftz}},
                {difference, {run_subtract_f32, run_subtract_f64, run_subtract_ftz}},
                {product, {run_multiply_f32, run_multiply_f64, run_multiply_ftz}},
                {multiply_add, {run_fused_f32, run_fused_f64, run_fused_ftz}},
                {quotient, {run_divide_f32}},
                {square_root, {run_root_f32}},
                {negation, {run_negate_f32}},
                {absolute, {run_absolute_f32}}};
    unsigned form = instruction->flags ? 2 : instruction->type->bits / 64;
    for (size_t i = 0; i < COUNT(fast); i++)
        if (instruction->compute == fast[i].compute && fast[i].handlers[form])
            instruction->run = fast[i].handlers[form];
}

static void decode_arithmetic(Statement *statement, Instruction *instruction)
{
    int rounding = take_one_of(statement, "rn rz rm rp");
    instruction->mode = rounding < 0 ? ROUND_EVEN : (unsigned)rounding;
    if (take_one_of(statement, "approx full") == 0 && instruction->compute == quotient)
        instruction->compute = quick_quotient;
    take_flags(statement, instruction, FLAG_FLUSH | FLAG_SATURATE | FLAG_RELU);
    instruction->type = instruction->source_type = take_type(statement);
    instruction->slots[2] = instruction->slots[3] = constant_slot(0);
    bind_operands(statement, instruction, instruction->count, instruction->type);
    if (instruction->mode != ROUND_EVEN)
        instruction->run = run_rounded;
    else if (!(instruction->flags & ~FLAG_FLUSH) && instruction->type->bits >= 32)
        choose_fast_handler(instruction);
}

static void decode_extreme(Statement *statement, Instruction *instruction)
{
    take_flags(statement, instruction, FLAG_KEEP_NAN | FLAG_XOR_SIGN | FLAG_ABSOLUTE);
    instruction->count += statement->operand_count == 4;
    decode_arithmetic(statement, instruction);
}

const Opcode float_opcodes[] = {
    {"add", decode_arithmetic, 2, NULL, float_sum},
    {"sub", decode_arithmetic, 2, NULL, difference},
    {"mul", decode_arithmetic, 2, NULL, product},
    {"fma mad", decode_arithmetic, 3, NULL, multiply_add},
    {"div", decode_arithmetic, 2, NULL, quotient},
    {"rcp", decode_arithmetic, 1, NULL, reciprocal},
    {"sqrt", decode_arithmetic, 1, NULL, square_root},
    {"rsqrt", decode_arithmetic, 1, NULL, reciprocal_root},
    {"sin", decode_arithmetic, 1, NULL, sine},
    {"cos", decode_arithmetic, 1, NULL, cosine},
    {"lg2", decode_arithmetic, 1, NULL, logarithm},
    {"ex2", decode_arithmetic, 1, NULL, exponential},
    {"tanh", decode_arithmetic, 1, NULL, hyperbolic_tangent},
    {"neg", decode_arithmetic, 1, NULL, negation},
    {"abs", decode_arithmetic, 1, NULL, absolute},
    {"copysign", decode_arithmetic, 2, NULL, copy_sign},
    {"min", decode_extreme, 2, NULL, float_minimum},
    {"max", decode_extreme, 2, NULL, float_maximum},
    {"testp", decode_plain, 1, NULL, is_of_class, CLASS_NAMES},
    {0},
};
