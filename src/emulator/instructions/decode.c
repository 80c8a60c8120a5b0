/* Choosing a statement's decoder, and what the families share. */
#include "instructions.h"

static void run_not_covered(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    static const struct {
        const char *opcodes, *feature;
    } features[] = {
        {"tex tld4 txq istypep", "a kind of texture access"},
        {"suld sust sured suq", "a kind of surface access"},
        {"wmma mma wgmma ldmatrix stmatrix movmatrix tcgen05 tensormap", "tensor cores"},
        {"mapa getctarank clusterlaunchcontrol", "thread block clusters"},
    };
    (void)lanes;
    const char *text = instruction->text, *feature = "a PTX instruction";
    for (size_t i = 0; i < COUNT(features); i++)
        if (text_among((Text){text, strcspn(text, ". \t")}, features[i].opcodes) >= 0)
            feature = features[i].feature;
    if (!strncmp(text, "barrier.cluster", strlen("barrier.cluster")))
        feature = "thread block clusters";
    stop_not_covered(warp, feature, (Text){text, strcspn(text, ";\n")});
}

static const Opcode *opcode_in(const Opcode *table, Text name)
{
    for (; table->names; table++)
        if (text_among(name, table->names) >= 0)
            return table;
    return NULL;
}

static const Opcode *opcode_of(const Statement *statement)
{
    static const Opcode *const tables[] = {move_opcodes,    integer_opcodes, bit_opcodes,
                                           compare_opcodes, control_opcodes, cooperation_opcodes,
                                           convert_opcodes, atomic_opcodes,  async_opcodes,
                                           video_opcodes,   texture_opcodes};
    const Opcode *opcode = NULL;
    /* Some opcodes are both integer and floating-point ones. */
    for (unsigned i = 0; i < statement->modifier_count && !opcode; i++) {
        const Type *type = type_named(statement->modifiers[i]);
        if (type && type->kind == KIND_FLOAT)
            opcode = opcode_in(float_opcodes, statement->opcode);
    }
    for (size_t i = 0; i < COUNT(tables) && !opcode; i++)
        opcode = opcode_in(tables[i], statement->opcode);
    return opcode;
}

static bool has(const Statement *statement, const char *words)
{
    for (unsigned i = 0; i < statement->modifier_count; i++)
        if (text_among(statement->modifiers[i], words) >= 0)
            return true;
    return false;
}

void decode_instruction(Statement *statement, Instruction *instruction)
{
    bool in_block = has(statement, "shared shared::cta local");
    statement->function->about.signals_host |= has(statement, "sys volatile") && !in_block;
    instruction->fences = has(statement, "acquire release acq_rel cas exch") ||
                          text_among(statement->opcode, "membar fence") >= 0;
    const Opcode *opcode = statement->rejected ? NULL : opcode_of(statement);
    if (opcode) {
        instruction->run = opcode->run ? opcode->run : run_compute;
        instruction->compute = opcode->compute;
        instruction->count = opcode->count;
        instruction->mode =
            opcode->modes ? (unsigned)(take_one_of(statement, opcode->modes) + 1) : 0;
        opcode->decode(statement, instruction);
    }
    /* Blocks may be talking to each other. */
    bool updates = text_among(statement->opcode, "atom red") >= 0;
    statement->function->about.needs_order |=
        (updates || instruction->polls || instruction->fences) && !in_block;
    if (!opcode || statement->rejected || statement->modifier_count) {
        instruction->run = run_not_covered;
        instruction->flow = FLOW_PLAIN;
    }
}

void decode_plain(Statement *statement, Instruction *instruction)
{
    instruction->type = instruction->source_type = take_type(statement);
    require(statement, instruction->type->elements == 1);
    bind_operands(statement, instruction, instruction->count, instruction->type);
}

void take_flags(Statement *statement, Instruction *instruction, unsigned allowed)
{
    static const char *const names[] = {FLAG_NAMES};
    for (unsigned i = 0; i < COUNT(names); i++)
        if (allowed >> i & 1 && take(statement, names[i]))
            instruction->flags |= 1u << i;
}

bool take_ordering(Statement *statement)
{
    return take_all(statement,
                    "volatile relaxed acquire release acq_rel sc mmio cta cluster gpu sys");
}

void take_cache_hints(Statement *statement)
{
    take_all(statement, "weak nc ca cg cs lu cv wb wt L1::evict_normal L1::evict_unchanged "
                        "L1::evict_first L1::evict_last L1::no_allocate L2::evict_normal "
                        "L2::evict_first L2::evict_last L2::64B L2::128B L2::256B");
    if (take(statement, "L2::cache_hint") && statement->operand_count)
        statement->operand_count--;
}

void run_compute(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    uint64_t *target = operand(warp, instruction, 0);
    const uint64_t *a = operand(warp, instruction, 1), *b = operand(warp, instruction, 2);
    const uint64_t *c = operand(warp, instruction, 3);
    const Type *type = instruction->type;
    FOR_LANES (lane, lanes) {
        uint64_t result = instruction->compute(instruction, a[lane], b[lane], c[lane]);
        if (type->elements == 2) {
            unsigned shift = type->bits;
            uint64_t upper = instruction->compute(instruction, a[lane] >> shift, b[lane] >> shift,
                                                  c[lane] >> shift);
            result = (result & type->mask) | upper << shift;
        }
        target[lane] = result;
    }
}

void run_nothing(Warp *warp, const Instruction *instruction, uint32_t lanes UNUSED)
{
    warp->polled |= instruction->polls;
    warp->block->has_fenced |= instruction->fences;
}
