/* Barriers, and what a warp's lanes work out together. machine/waiting.c gathers the lanes. */
#include "instructions.h"

enum {
    PREDICATE_TARGET = MEMBER_MASK - 1
};
enum {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_BUTTERFLY,
    SHUFFLE_INDEX
};
enum {
    MATCH_ANY,
    MATCH_ALL
};

/* Every lane's value is read before any lane's result is written. Other lanes give zero. */
static void gather(const Warp *warp, uint32_t members, uint64_t mask, uint64_t values[WARP_SIZE])
{
    memset(values, 0, WARP_SIZE * sizeof *values);
    FOR_LANES (lane, members)
        values[lane] = *parked_operand(warp, lane, 1) & mask;
}

static const Instruction *leading(const Warp *warp, uint32_t members)
{
    return warp->parked[first_lane(members)].at;
}

static void give(Warp *warp, unsigned lane, uint64_t value, bool predicate)
{
    *parked_operand(warp, lane, 0) = value;
    *parked_operand(warp, lane, PREDICATE_TARGET) = predicate;
}

static void shuffle(Warp *warp, uint32_t members)
{
    uint64_t values[WARP_SIZE];
    unsigned mode = leading(warp, members)->mode;
    gather(warp, members, UINT32_MAX, values);
    FOR_LANES (lane, members) {
        int own = (int)lane, choice = (int)(*parked_operand(warp, lane, 2) & 31);
        int control = (int)(*parked_operand(warp, lane, 3) & 0xffff), segment = control >> 8 & 31;
        int bound = (own & segment) | (control & 31 & ~segment);
        int source = mode == SHUFFLE_UP          ? own - choice
                     : mode == SHUFFLE_DOWN      ? own + choice
                     : mode == SHUFFLE_BUTTERFLY ? own ^ choice
                                                 : (own & segment) | (choice & ~segment);
        bool in_range = mode == SHUFFLE_UP ? source >= bound : source <= bound;
        give(warp, lane, values[in_range ? source : own], in_range);
    }
}

static uint32_t lanes_holding(const uint64_t values[WARP_SIZE], uint32_t members, uint64_t value)
{
    uint32_t mask = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        mask |= (uint32_t)(values[lane] == value) << lane;
    return mask & members;
}

/* `mode` counts through all, any, uni and ballot. */
static void vote(Warp *warp, uint32_t members)
{
    uint64_t values[WARP_SIZE];
    gather(warp, members, 1, values);
    uint32_t ballot = lanes_holding(values, members, 1);
    const uint32_t results[] = {ballot == members, ballot != 0, !ballot || ballot == members,
                                ballot};
    FOR_LANES (lane, members)
        *parked_operand(warp, lane, 0) = results[warp->parked[lane].at->mode];
}

static void match(Warp *warp, uint32_t members)
{
    uint64_t values[WARP_SIZE];
    const Instruction *instruction = leading(warp, members);
    gather(warp, members, instruction->type->mask, values);
    FOR_LANES (lane, members) {
        uint32_t same = lanes_holding(values, members, values[lane]);
        give(warp, lane, instruction->mode == MATCH_ANY || same == members ? same : 0,
             same == members);
    }
}

static void reduce(Warp *warp, uint32_t members)
{
    const Instruction *instruction = leading(warp, members);
    uint64_t total = *parked_operand(warp, first_lane(members), 1);
    FOR_LANES (lane, members & (members - 1))
        total = integer_reductions[instruction->mode](instruction, total,
                                                      *parked_operand(warp, lane, 1), 0);
    FOR_LANES (lane, members)
        *parked_operand(warp, lane, 0) = total;
}

static void elect(Warp *warp, uint32_t members)
{
    FOR_LANES (lane, members)
        give(warp, lane, first_lane(members), lane == first_lane(members));
}

static LANEWISE(run_active_mask, lanes);

/* The old forms without .sync work on the lanes that happen to be together. */
static void take_members(Statement *statement, Instruction *instruction, Collective collective)
{
    Slot *members = &instruction->slots[MEMBER_MASK];
    instruction->run = run_collective;
    instruction->collective = collective;
    instruction->flow = FLOW_LEAVES;
    if (take(statement, "sync") && statement->operand_count)
        *members = source_slot(statement, &statement->operands[--statement->operand_count],
                               type_named(text_of("b32")));
    else
        *members =
            emit_before(statement, (Instruction){.run = run_active_mask,
                                                 .guard = instruction->guard,
                                                 .guard_negated = instruction->guard_negated});
}

static void decode_collective(Statement *statement, Instruction *instruction)
{
    static const struct {
        const char *modes;
        Collective collective;
    } kinds[] = {{"up down bfly idx", shuffle},
                 {"all any uni ballot", vote},
                 {"any all", match},
                 {REDUCTION_NAMES, reduce}};
    int kind = text_among(statement->opcode, "shfl vote match redux");
    instruction->mode = take_required(statement, kinds[kind].modes);
    take_members(statement, instruction, kinds[kind].collective);
    bind_targets(statement, instruction, &instruction->slots[PREDICATE_TARGET]);
    decode_plain(statement, instruction);
    require(statement, instruction->type->kind != KIND_FLOAT);
}

static void decode_elect(Statement *statement, Instruction *instruction)
{
    take_members(statement, instruction, elect);
    bind_targets(statement, instruction, &instruction->slots[PREDICATE_TARGET]);
}

static void decode_barrier(Statement *statement, Instruction *instruction)
{
    if (take(statement, "warp")) {
        take_members(statement, instruction, NULL);
        return;
    }
    const Type *u32 = type_named(text_of("u32"));
    const Operand *next = statement->operands, *end = next + statement->operand_count;
    take_all(statement, "cta aligned");
    instruction->flow = FLOW_LEAVES;
    instruction->mode = take_required(statement, "sync arrive red");
    if (instruction->mode == BARRIER_COUNT_VOTES && end - next > 2) {
        instruction->mode += take_required(statement, "popc and or");
        take_type(statement);
        instruction->slots[0] = target_slot(statement, next++);
        instruction->slots[BARRIER_VOTE] = source_slot(statement, --end, u32);
    }
    require(statement, end - next == 1 || end - next == 2);
    instruction->slots[BARRIER_NUMBER] = source_slot(statement, next, u32);
    instruction->slots[BARRIER_THREADS] =
        end - next == 2 ? source_slot(statement, next + 1, u32) : constant_slot(0);
}

const Opcode cooperation_opcodes[] = {
    {"bar barrier", decode_barrier, 0, run_barrier},  {"shfl", decode_collective, 3},
    {"vote match redux", decode_collective, 1},       {"elect", decode_elect, 0},
    {"activemask", decode_plain, 0, run_active_mask}, {0},
};
