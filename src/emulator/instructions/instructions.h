/* The instruction families. Each has a table of opcodes, whose decoders choose a handler. */
#ifndef EMULATOR_INSTRUCTIONS_H
#define EMULATOR_INSTRUCTIONS_H

#include "../ptx/statement.h"

typedef uint64_t (*Compute)(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t c);

/* `run`, `compute` and `count` are put in the instruction before the decoder is called. */
typedef struct {
    const char *names; /* divided by spaces */
    void (*decode)(Statement *statement, Instruction *instruction);
    unsigned count;
    Handler run;
    Compute compute;
    const char *modes; /* `mode` becomes the position, from 1, of such a modifier, or else 0 */
} Opcode;

/* Each ends with an empty row. */
extern const Opcode integer_opcodes[], bit_opcodes[], float_opcodes[], compare_opcodes[],
    convert_opcodes[], video_opcodes[], move_opcodes[], atomic_opcodes[], async_opcodes[],
    control_opcodes[], cooperation_opcodes[], texture_opcodes[];

void decode_instruction(Statement *statement, Instruction *instruction);
bool decode_special_register(Text name, Instruction *instruction);
/* A type and `count` sources of it, with no other modifier. */
void decode_plain(Statement *statement, Instruction *instruction);
/* Takes the modifiers that order memory, which threads that take turns have no need of. */
bool take_ordering(Statement *statement);
void take_cache_hints(Statement *statement);

/* Calls `compute` for each lane, and for each element of a packed type. */
void run_compute(Warp *warp, const Instruction *instruction, uint32_t lanes);
void run_nothing(Warp *warp, const Instruction *instruction, uint32_t lanes);
void run_add(Warp *warp, const Instruction *instruction, uint32_t lanes);
void run_xor(Warp *warp, const Instruction *instruction, uint32_t lanes);
void run_move(Warp *warp, const Instruction *instruction, uint32_t lanes);
void run_return(Warp *warp, const Instruction *instruction, uint32_t lanes);

/* Modifiers of arithmetic, in the order of FLAG_NAMES. */
#define FLAG_NAMES "ftz", "sat", "relu", "NaN", "xorsign", "satfinite", "abs"
enum {
    FLAG_FLUSH = 1,
    FLAG_SATURATE = 2,
    FLAG_RELU = 4,
    FLAG_KEEP_NAN = 8,
    FLAG_XOR_SIGN = 16,
    FLAG_FINITE = 32,
    FLAG_ABSOLUTE = 64
};
/* Takes those of the modifiers above that `allowed` has, into the instruction's flags. */
void take_flags(Statement *statement, Instruction *instruction, unsigned allowed);
/* Applies .ftz, .sat and .relu to a result of the instruction's type. */
uint64_t float_finished(const Instruction *instruction, uint64_t bits);
uint64_t float_sum(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t c);
uint64_t float_minimum(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t c);
uint64_t float_maximum(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t c);
uint64_t integer_minimum(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t c);
uint64_t integer_maximum(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t c);
/* "add min max and or xor" on integers, by position; shared by atomics and warp reductions. */
#define REDUCTION_NAMES "add min max and or xor"
extern const Compute integer_reductions[];
uint64_t clamp_to(const Type *type, int64_t value);

/* A function that the driver provides to kernels. Its arguments come as 64-bit values. */
enum {
    MAX_BUILTIN_ARGUMENTS = 5
};
typedef uint64_t (*Builtin)(Warp *warp, unsigned lane, const uint64_t arguments[]);
Builtin builtin_named(const char *name);

/* A handler for a common instruction, with the work inside its loop. The expression sees the
 * sources a, b and c, and `type`, a copy of the source type that stays in the CPU's registers. */
#define LANEWISE(name, expression)                                                                 \
    void name(Warp *warp, const Instruction *instruction, uint32_t lanes)                          \
    {                                                                                              \
        uint64_t *target = operand(warp, instruction, 0);                                          \
        const uint64_t *first = operand(warp, instruction, 1);                                     \
        const uint64_t *second = operand(warp, instruction, 2);                                    \
        const uint64_t *third = operand(warp, instruction, 3);                                     \
        const Type copy = *instruction->source_type;                                               \
        const Type *type = &copy;                                                                  \
        uint64_t a, b, c;                                                                          \
        QUICKLY_FOR_LANES(lanes, a = first[lane], b = second[lane], c = third[lane],               \
                          target[lane] = (expression))                                             \
        (void)type, (void)b, (void)c;                                                              \
    }                                                                                              \
    void name(Warp *, const Instruction *, uint32_t)

/* The body of a Compute function follows. */
#define COMPUTE(name)                                                                              \
    uint64_t name(const Instruction *instruction UNUSED, uint64_t a UNUSED, uint64_t b UNUSED,     \
                  uint64_t c UNUSED)
/* A Compute function that is one expression of a, b, c and the instruction's `type`. */
#define FORMULA(name, expression)                                                                  \
    COMPUTE(name)                                                                                  \
    {                                                                                              \
        const Type *type UNUSED = instruction->type;                                               \
        return (expression);                                                                       \
    }                                                                                              \
    COMPUTE(name)

#endif
