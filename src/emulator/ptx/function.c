/* A function's body: scopes, declarations, labels, and the list of instructions. */
#include "../instructions/instructions.h"

#include <stdlib.h>

static void emit(Builder *builder, Instruction instruction)
{
    Function *function = builder->function;
    *APPEND(function->code, function->code_count) = instruction;
}

Slot emit_before(Statement *statement, Instruction instruction)
{
    instruction.slots[0] = (Slot)statement->function->register_count++;
    instruction.source_type = type_named(text_of("b64"));
    emit(statement->builder, instruction);
    return instruction.slots[0];
}

static void add_jump(Builder *builder, Text label)
{
    Jump jump = {label, builder->scope, builder->function->code_count};
    *APPEND(builder->jumps, builder->jump_count) = jump;
}

void refer_to_label(Statement *statement, const Operand *label)
{
    require(statement, label->kind == OPERAND_NAME);
    if (!statement->rejected)
        add_jump(statement->builder, label->name);
}

static void bind_symbol(Builder *builder, Symbol *symbol)
{
    Binding binding = {symbol, NULL};
    if (symbol->space == SPACE_REGISTER)
        binding.registers = allocate((symbol->range + 1) * sizeof(Slot));
    *APPEND(builder->bindings, builder->binding_count) = binding;
}

static void place_in_frame(Builder *builder, Symbol *symbol)
{
    Function *function = builder->function;
    if (symbol->space == SPACE_LOCAL)
        function->about.local_bytes += symbol->size;
    symbol->space = SPACE_LOCAL;
    symbol->address = round_up(builder->frame_used, symbol->alignment);
    builder->frame_used = symbol->address + symbol->size;
    function->frame_bytes = MAX(function->frame_bytes, builder->frame_used);
    function->frame_alignment = MAX(function->frame_alignment, symbol->alignment);
}

static void parse_declaration(Builder *builder)
{
    Lexer *lexer = &builder->lexer, before = *lexer;
    Symbol attributes = parse_attributes(lexer);
    if (attributes.space == SPACE_GLOBAL || attributes.space == SPACE_CONST)
        lexer_fail(&before, "a register, or a local or shared variable");
    do {
        Symbol *symbol = allocate(sizeof *symbol);
        *symbol = parse_declarator(lexer, attributes);
        if (symbol->space == SPACE_LOCAL || symbol->space == SPACE_PARAM)
            place_in_frame(builder, symbol);
        bind_symbol(builder, symbol);
    } while (lexer_accept(lexer, ','));
    lexer_expect(lexer, ';');
}

/* A jump table is a branch for each target, behind one that steps over them all. */
static void parse_branch_targets(Builder *builder)
{
    Function *function = builder->function;
    size_t table = function->code_count;
    emit(builder, (Instruction){.flow = FLOW_BRANCH});
    lexer_next(&builder->lexer);
    do {
        add_jump(builder, lexer_name(&builder->lexer));
        emit(builder, (Instruction){.flow = FLOW_BRANCH});
    } while (lexer_accept(&builder->lexer, ','));
    lexer_expect(&builder->lexer, ';');
    function->code[table].jump = (ptrdiff_t)(function->code_count - table);
}

static void parse_directive(Builder *builder)
{
    Lexer *lexer = &builder->lexer;
    if (text_among(lexer->text, "loc file") >= 0)
        lexer_skip_line(lexer);
    else if (text_among(lexer->text, "pragma callprototype calltargets") >= 0)
        lexer_skip_past(lexer, ';');
    else if (text_is(lexer->text, "branchtargets"))
        parse_branch_targets(builder);
    else
        parse_declaration(builder);
}

static void parse_instruction(Builder *builder, Statement *statement)
{
    Lexer *lexer = &builder->lexer;
    Instruction instruction = {0};
    statement->modifier_count = statement->operand_count = statement->element_count = 0;
    statement->rejected = false;
    memset(statement->operands, 0, sizeof statement->operands);
    if (lexer_accept(lexer, '@')) {
        instruction.guard_negated = lexer_accept(lexer, '!');
        Operand guard = parse_operand(statement);
        if (guard.kind != OPERAND_REGISTER)
            lexer_fail(lexer, "a predicate before the instruction");
        instruction.guard = guard.slot;
    }
    instruction.text = lexer->text.start;
    parse_statement(builder, statement);
    decode_instruction(statement, &instruction);
    emit(builder, instruction);
}

static void open_scope(Builder *builder)
{
    Scope scope = {builder->scope, builder->binding_count, builder->frame_used, NULL};
    builder->scope = builder->scope_count;
    *APPEND(builder->scopes, builder->scope_count) = scope;
}

/* Returns false after the function's own closing brace. */
static bool close_scope(Builder *builder)
{
    const Scope *scope = &builder->scopes[builder->scope];
    builder->binding_count = scope->binding_count;
    bool inner = builder->scope != 0;
    builder->frame_used = scope->frame_used;
    builder->scope = scope->parent;
    return inner;
}

static void resolve_jump(const Builder *builder, Jump jump)
{
    const Scope *scope = &builder->scopes[jump.scope];
    while (scope != builder->scopes && !table_get(&scope->labels, jump.name))
        scope = &builder->scopes[scope->parent];
    size_t label = (size_t)table_get(&scope->labels, jump.name);
    if (!label)
        stop("%s has no label %.*s", builder->function->name, TEXT_ARGS(jump.name));
    builder->function->loops |= label - 1 <= jump.position;
    builder->function->code[jump.position].jump = (ptrdiff_t)(label - 1 - jump.position);
}

static void parse_body(Builder *builder)
{
    Lexer *lexer = &builder->lexer;
    Statement *statement = allocate(sizeof *statement);
    statement->builder = builder;
    statement->function = builder->function;
    lexer_expect(lexer, '{');
    open_scope(builder);
    for (bool inside = true; inside;) {
        if (lexer_accept(lexer, '{')) {
            open_scope(builder);
        } else if (lexer_accept(lexer, '}')) {
            inside = close_scope(builder);
        } else if (lexer->kind == TOKEN_DOTTED) {
            parse_directive(builder);
        } else if (lexer->kind == TOKEN_NAME && lexer->rest[strspn(lexer->rest, " \t")] == ':') {
            table_put(&builder->scopes[builder->scope].labels, lexer_next(lexer),
                      (void *)(builder->function->code_count + 1));
            lexer_next(lexer);
        } else if (!lexer_accept(lexer, ';')) {
            parse_instruction(builder, statement);
        }
    }
    free(statement);
}

void function_decode(Function *function)
{
    if (function->code || !function->body)
        return;
    Builder builder = {.function = function, .lexer = lexer_at(function->body)};
    function->register_count = FIRST_FREE_SLOT;
    function->frame_bytes = builder.frame_used =
        function->about.kernel ? 0 : function->about.parameter_bytes;
    for (size_t i = 0; i < function->result_count; i++)
        bind_symbol(&builder, &function->results[i]);
    for (size_t i = 0; i < function->about.parameter_count; i++)
        bind_symbol(&builder, &function->parameters[i]);
    parse_body(&builder);
    emit(&builder, (Instruction){.run = run_return, .flow = FLOW_LEAVES});
    for (size_t i = 0; i < builder.jump_count; i++)
        resolve_jump(&builder, builder.jumps[i]);
    free(builder.bindings);
    free(builder.scopes);
    free(builder.jumps);
}
