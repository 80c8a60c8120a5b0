/* One instruction as it was written, and what decoders use to read it.
 *
 * A decoder takes the modifiers that it understands. If any is left over, or an operand has a form
 * that it did not ask for, the instruction is "not covered" and stops the program when reached. */
#ifndef EMULATOR_STATEMENT_H
#define EMULATOR_STATEMENT_H

#include "../machine/machine.h"

typedef enum {
    OPERAND_REGISTER,
    OPERAND_LITERAL,
    OPERAND_ADDRESS, /* [slot + literal] */
    OPERAND_LIST,    /* {a, b}, (a, b) or a|b */
    OPERAND_NAME     /* of a label, or of something unknown */
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    Slot slot;
    bool is_predicate;
    Literal literal;
    Text name;
    const Symbol *symbol; /* the variable or function that it names, if any */
    struct Operand *elements;
    unsigned count;
} Operand;

enum {
    MAX_MODIFIERS = 16,
    MAX_OPERANDS = 8,
    MAX_ELEMENTS = 512
};

typedef struct {
    Symbol *symbol;
    Slot *registers; /* one for each name of a range, given out on first use */
} Binding;

typedef struct {
    Text name;
    size_t scope, position;
} Jump;

typedef struct {
    size_t parent, binding_count;
    uint64_t frame_used;
    Table labels; /* each one's position, plus one */
} Scope;

/* The state of decoding one function's body. */
typedef struct {
    Function *function;
    Lexer lexer;
    Binding *bindings; /* innermost last */
    size_t binding_count;
    Scope *scopes;
    size_t scope_count, scope;
    Jump *jumps;
    size_t jump_count;
    uint64_t frame_used;
} Builder;

typedef struct {
    Builder *builder;
    Function *function;
    Text opcode;
    Text modifiers[MAX_MODIFIERS]; /* those not yet taken */
    unsigned modifier_count;
    Operand operands[MAX_OPERANDS];
    unsigned operand_count;
    Operand elements[MAX_ELEMENTS];
    unsigned element_count;
    bool rejected;
} Statement;

/* Reads an instruction, from its opcode to its semicolon. */
void parse_statement(Builder *builder, Statement *statement);
Operand parse_operand(Statement *statement);

bool take(Statement *statement, const char *modifier);
/* Takes the first modifier that is one of the words, and gives the word's position, or -1. */
int take_one_of(Statement *statement, const char *words);
/* The same, where one of them must be there. */
unsigned take_required(Statement *statement, const char *words);
/* Takes every modifier that is one of the words. */
bool take_all(Statement *statement, const char *words);
const Type *take_type(Statement *statement);
Space take_space(Statement *statement);
void require(Statement *statement, bool condition);

/* A register or literal as a slot. */
Slot source_slot(Statement *statement, const Operand *operand, const Type *type);
Slot target_slot(Statement *statement, const Operand *operand);
/* The usual shape: a target in slot 0, then so many sources of one type. */
void bind_operands(Statement *statement, Instruction *instruction, unsigned sources,
                   const Type *type);
/* "d" or "d|p": d goes in slot 0, and p or the sink in `second`. */
void bind_targets(Statement *statement, Instruction *instruction, Slot *second);
/* An operand's elements, where a plain operand counts as a list of one. */
const Operand *elements_of(Statement *statement, const Operand *operand, unsigned count);
Address address_operand(Statement *statement, const Operand *operand, Space space);

Slot constant_slot(uint64_t value);
/* Adds an instruction that runs before the statement's own, and gives the register it sets. */
Slot emit_before(Statement *statement, Instruction instruction);
/* Makes the statement's instruction jump to the label. */
void refer_to_label(Statement *statement, const Operand *label);

#endif
