#include "statement.h"

uint64_t (*constant_lanes)[WARP_SIZE];

Slot constant_slot(uint64_t value)
{
    static Table known;
    static size_t count;
    size_t number = (size_t)table_get(&known, (Text){(const char *)&value, sizeof value});
    if (number)
        return -(Slot)number;
    uint64_t *lanes = *APPEND(constant_lanes, count);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        lanes[lane] = value;
    table_put(&known, (Text){COPY_OF(value), sizeof value}, (void *)count);
    return -(Slot)count;
}

void require(Statement *statement, bool condition)
{
    statement->rejected |= !condition;
}

static void drop_modifier(Statement *statement, unsigned position)
{
    statement->modifier_count--;
    for (unsigned i = position; i < statement->modifier_count; i++)
        statement->modifiers[i] = statement->modifiers[i + 1];
}

int take_one_of(Statement *statement, const char *words)
{
    for (unsigned i = 0; i < statement->modifier_count; i++) {
        int position = text_among(statement->modifiers[i], words);
        if (position >= 0) {
            drop_modifier(statement, i);
            return position;
        }
    }
    return -1;
}

bool take(Statement *statement, const char *modifier)
{
    return take_one_of(statement, modifier) >= 0;
}

unsigned take_required(Statement *statement, const char *words)
{
    int position = take_one_of(statement, words);
    require(statement, position >= 0);
    return position < 0 ? 0 : (unsigned)position;
}

bool take_all(Statement *statement, const char *words)
{
    bool any = false;
    while (take(statement, words))
        any = true;
    return any;
}

const Type *take_type(Statement *statement)
{
    for (unsigned i = 0; i < statement->modifier_count; i++) {
        const Type *type = type_named(statement->modifiers[i]);
        if (type) {
            drop_modifier(statement, i);
            return type;
        }
    }
    statement->rejected = true;
    return type_named(text_of("b32"));
}

Space take_space(Statement *statement)
{
    /* Every cluster is one block, so a cluster's shared memory is the block's. */
    static const Space spaces[] = {SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL,
                                   SPACE_CONST,  SPACE_SHARED, SPACE_SHARED,
                                   SPACE_PARAM,  SPACE_LOCAL,  SPACE_PARAM};
    int found = take_one_of(statement, "global shared local const shared::cta shared::cluster "
                                       "param::entry param::func param");
    if (found == (int)COUNT(spaces) - 1 && !statement->function->about.kernel)
        return SPACE_LOCAL;
    return found < 0 ? SPACE_GENERIC : spaces[found];
}

Slot source_slot(Statement *statement, const Operand *operand, const Type *type)
{
    if (operand->kind == OPERAND_LITERAL)
        return constant_slot(literal_as(operand->literal, type));
    return target_slot(statement, operand);
}

Slot target_slot(Statement *statement, const Operand *operand)
{
    require(statement, operand->kind == OPERAND_REGISTER);
    return operand->slot;
}

void bind_operands(Statement *statement, Instruction *instruction, unsigned sources,
                   const Type *type)
{
    require(statement, statement->operand_count == sources + 1);
    instruction->slots[0] = target_slot(statement, &statement->operands[0]);
    for (unsigned i = 1; i <= sources; i++)
        instruction->slots[i] = source_slot(statement, &statement->operands[i], type);
}

void bind_targets(Statement *statement, Instruction *instruction, Slot *second)
{
    Operand *targets = &statement->operands[0];
    *second = SLOT_SINK;
    if (targets->kind == OPERAND_LIST && targets->count == 2) {
        *second = target_slot(statement, &targets->elements[1]);
        *targets = targets->elements[0];
    }
    instruction->slots[0] = target_slot(statement, targets);
}

const Operand *elements_of(Statement *statement, const Operand *operand, unsigned count)
{
    if (operand->kind == OPERAND_LIST && operand->count == count)
        return operand->elements;
    if (count == 1)
        return operand;
    statement->rejected = true;
    return statement->elements;
}

Address address_operand(Statement *statement, const Operand *operand, Space space)
{
    require(statement, operand->kind == OPERAND_ADDRESS);
    /* A named variable is wherever it was declared: call arguments, for one, are in the frame. */
    return (Address){operand->slot, operand->symbol ? operand->symbol->space : space,
                     operand->literal.bits};
}
