/* Operands. Whatever is not a plain register or constant becomes a register that an extra
 * instruction sets, so that no handler has to know about it. */
#include "../instructions/instructions.h"

static Operand register_operand(Slot slot)
{
    return (Operand){.kind = OPERAND_REGISTER, .slot = slot};
}

static Operand *add_element(Statement *statement, Operand element)
{
    if (statement->element_count == MAX_ELEMENTS)
        lexer_fail(&statement->builder->lexer, "a shorter list");
    statement->elements[statement->element_count] = element;
    return &statement->elements[statement->element_count++];
}

static Operand pair_of(Statement *statement, Operand first, Operand second)
{
    Operand pair = {.kind = OPERAND_LIST, .elements = add_element(statement, first), .count = 2};
    add_element(statement, second);
    return pair;
}

/* Whether the binding declares the name, and which one of its range that is. */
static bool declares(const Symbol *symbol, Text name, unsigned *number)
{
    size_t length = symbol->name.length;
    if (symbol->range ? name.length <= length : name.length != length)
        return false;
    *number = 0;
    for (size_t i = length; i < name.length; i++) {
        unsigned digit = (unsigned)(name.start[i] - '0');
        *number = *number * 10 + digit;
        if (digit > 9 || *number >= symbol->range)
            return false;
    }
    return !memcmp(symbol->name.start, name.start, length);
}

static Operand named_register(Statement *statement, const Binding *binding, unsigned number)
{
    Function *function = statement->function;
    bool wide = type_size(binding->symbol->type) > sizeof(uint64_t);
    Slot *slot = &binding->registers[number];
    if (!*slot) {
        *slot = (Slot)function->register_count;
        function->register_count += wide ? 2 : 1;
    }
    Operand first = register_operand(*slot);
    first.is_predicate = binding->symbol->type->kind == KIND_PREDICATE;
    return wide ? pair_of(statement, first, register_operand(*slot + 1)) : first;
}

static Operand symbol_operand(Statement *statement, Symbol *symbol)
{
    Function *function = statement->function;
    if (symbol->space == SPACE_SHARED || symbol->space == SPACE_CODE)
        *APPEND(function->uses, function->use_count) = symbol;
    uint64_t address = symbol_address(function->module->program, symbol);
    address += lexer_offset(&statement->builder->lexer);
    return (Operand){.kind = OPERAND_LITERAL, .literal = {address, 0}, .symbol = symbol};
}

/* Local variables come back as offsets in the frame. */
static Operand parse_name(Statement *statement)
{
    Builder *builder = statement->builder;
    Text name = lexer_name(&builder->lexer);
    for (size_t i = builder->binding_count; i--;) {
        const Binding *binding = &builder->bindings[i];
        unsigned number;
        if (declares(binding->symbol, name, &number))
            return binding->registers ? named_register(statement, binding, number)
                                      : symbol_operand(statement, binding->symbol);
    }
    if (text_is(name, "_"))
        return register_operand(SLOT_SINK);
    if (text_is(name, "WARP_SZ"))
        return (Operand){.kind = OPERAND_LITERAL, .literal = {WARP_SIZE, 0}};
    Symbol *symbol = module_find(builder->function->module, name);
    if (symbol)
        return symbol_operand(statement, symbol);
    if (builder->lexer.kind == TOKEN_DOTTED) {
        name.length = (size_t)(builder->lexer.rest - name.start);
        lexer_next(&builder->lexer);
    }
    Instruction read = {0};
    if (decode_special_register(name, &read))
        return register_operand(emit_before(statement, read));
    return (Operand){.kind = OPERAND_NAME, .name = name};
}

static bool is_in_frame(const Operand *operand)
{
    return operand->symbol && operand->symbol->space == SPACE_LOCAL;
}

static Operand parse_term(Statement *statement)
{
    Lexer *lexer = &statement->builder->lexer;
    if (lexer->kind == TOKEN_NAME)
        return parse_name(statement);
    if (lexer->kind == TOKEN_NUMBER ||
        (lexer_at_mark(lexer, '-') && lexer_at(lexer->rest).kind == TOKEN_NUMBER))
        return (Operand){.kind = OPERAND_LITERAL, .literal = lexer_literal(lexer)};
    statement->rejected = true;
    return (Operand){.kind = OPERAND_NAME};
}

static Operand parse_address(Statement *statement)
{
    Lexer *lexer = &statement->builder->lexer;
    Operand address = parse_term(statement);
    if (address.kind == OPERAND_LITERAL)
        address.slot = is_in_frame(&address) ? SLOT_FRAME : constant_slot(0);
    else
        require(statement, address.kind == OPERAND_REGISTER);
    address.kind = OPERAND_ADDRESS;
    address.literal.bits += lexer_offset(lexer);
    /* In a texture's [object, {x, y}], the coordinates become an operand of their own. */
    require(statement,
            lexer_accept(lexer, ']') || text_among(statement->opcode, "tex suld sust") >= 0);
    return address;
}

static Operand parse_list(Statement *statement, char closing)
{
    Lexer *lexer = &statement->builder->lexer;
    Operand list = {.kind = OPERAND_LIST,
                    .elements = statement->elements + statement->element_count};
    if (lexer_accept(lexer, closing))
        return list;
    do {
        Operand element = parse_term(statement);
        /* Only a call, whose lists are in round brackets, can use an offset in the frame. */
        require(statement,
                element.kind != OPERAND_LIST && (closing == ')' || !is_in_frame(&element)));
        add_element(statement, element);
        list.count++;
    } while (lexer_accept(lexer, ','));
    require(statement, lexer_accept(lexer, closing));
    return list;
}

static Operand computed(Statement *statement, Handler run, Slot first, uint64_t second)
{
    Instruction instruction = {.run = run, .slots = {SLOT_SINK, first, constant_slot(second)}};
    return register_operand(emit_before(statement, instruction));
}

Operand parse_operand(Statement *statement)
{
    Lexer *lexer = &statement->builder->lexer;
    if (lexer_accept(lexer, '['))
        return parse_address(statement);
    if (lexer_accept(lexer, '{'))
        return parse_list(statement, '}');
    if (lexer_accept(lexer, '('))
        return parse_list(statement, ')');
    bool negated = lexer_accept(lexer, '!');
    Operand operand = parse_term(statement);
    if (negated)
        return computed(statement, run_xor, target_slot(statement, &operand), 1);
    if (is_in_frame(&operand))
        return computed(statement, run_add, SLOT_FRAME, operand.literal.bits);
    if (lexer_accept(lexer, '|'))
        return pair_of(statement, operand, parse_term(statement));
    return operand;
}

void parse_statement(Builder *builder, Statement *statement)
{
    Lexer *lexer = &builder->lexer;
    statement->opcode = lexer_name(lexer);
    while (lexer->kind == TOKEN_DOTTED && statement->modifier_count < MAX_MODIFIERS)
        statement->modifiers[statement->modifier_count++] = lexer_next(lexer);
    if (!lexer_at_mark(lexer, ';')) {
        do {
            statement->operands[statement->operand_count++] = parse_operand(statement);
            lexer_accept(lexer, ']');
        } while (statement->operand_count < MAX_OPERANDS && lexer_accept(lexer, ','));
    }
    require(statement, lexer_at_mark(lexer, ';'));
    lexer_skip_past(lexer, ';');
}
