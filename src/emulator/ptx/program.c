/* The top level of a module, and linking. Function bodies are skipped until they are needed. */
#include "../machine/machine.h"

#include <stdlib.h>

enum {
    RESERVED_SHARED_BYTES = 1024,
    FUNCTION_SPACING = 16
};

Program *program_create(void)
{
    Program *program = allocate(sizeof *program);
    program->dynamic_shared = (Symbol){.name = text_of("extern __shared__"), .space = SPACE_SHARED};
    program->reserved_shared =
        (Symbol){.name = text_of("reserved"), .space = SPACE_SHARED, .size = RESERVED_SHARED_BYTES};
    return program;
}

static Symbol *declare(Module *module, Symbol declared)
{
    Symbol *symbol = allocate(sizeof *symbol);
    *symbol = declared;
    symbol->module = module;
    const Symbol *earlier = table_get(&module->symbols, symbol->name);
    if (!earlier || earlier->external)
        table_put(&module->symbols, symbol->name, symbol);
    if (symbol->exported && !symbol->external) {
        const Symbol *rival = table_get(&module->program->exports, symbol->name);
        if (!rival || (rival->weak && !symbol->weak))
            table_put(&module->program->exports, symbol->name, symbol);
    }
    return symbol;
}

static void parse_variable(Lexer *lexer, Module *module, Symbol attributes)
{
    Program *program = module->program;
    Symbol *symbol = declare(module, parse_declarator(lexer, attributes));
    if (lexer_accept(lexer, '=')) {
        symbol->initializer = lexer->text.start;
        *lexer = lexer_at(symbol->initializer + strcspn(symbol->initializer, ";"));
    }
    lexer_expect(lexer, ';');
    if (symbol->external || symbol->space == SPACE_SHARED)
        return;
    RegionKind kind = symbol->space == SPACE_CONST ? REGION_CONSTANT
                      : symbol->managed            ? REGION_MANAGED_VARIABLE
                                                   : REGION_VARIABLE;
    const Region *region = storage_create(kind, symbol->size, 0);
    if (!region)
        stop("out of memory for the device variable %.*s", TEXT_ARGS(symbol->name));
    symbol->address = region->base - generic_offset(symbol->space);
    *APPEND(program->variables, program->variable_count) = symbol;
}

/* A kernel's parameters lie in the launch's buffer, and a function's at the start of its frame. */
static void parse_parameters(Lexer *lexer, Function *function, Symbol **list, size_t *count)
{
    if (!lexer_accept(lexer, '(') || lexer_accept(lexer, ')'))
        return;
    do {
        Lexer before = *lexer;
        Symbol parameter = parse_declarator(lexer, parse_attributes(lexer));
        if (parameter.space != SPACE_PARAM)
            lexer_fail(&before, "a .param parameter");
        parameter.space = function->about.kernel ? SPACE_PARAM : SPACE_LOCAL;
        parameter.address = round_up(function->about.parameter_bytes, parameter.alignment);
        function->about.parameter_bytes = parameter.address + parameter.size;
        function->frame_alignment = MAX(function->frame_alignment, parameter.alignment);
        *APPEND(*list, *count) = parameter;
    } while (lexer_accept(lexer, ','));
    lexer_expect(lexer, ')');
}

static void parse_tuning(Lexer *lexer, Function *function)
{
    Text word = lexer_next(lexer);
    unsigned numbers[3] = {1, 1, 1};
    if (text_is(word, "pragma"))
        lexer_skip_past(lexer, ';');
    for (size_t i = 0; i < COUNT(numbers) && lexer->kind == TOKEN_NUMBER; i++) {
        numbers[i] = (unsigned)lexer_literal(lexer).bits;
        lexer_accept(lexer, ',');
    }
    if (text_is(word, "maxntid"))
        function->about.max_threads = numbers[0] * numbers[1] * numbers[2];
    else if (text_is(word, "reqntid"))
        memcpy(function->about.required_block, numbers, sizeof numbers);
    else if (text_is(word, "reqnctapercluster"))
        function->about.needs_cluster |= numbers[0] * numbers[1] * numbers[2] > 1;
}

static void parse_function(Lexer *lexer, Module *module, Symbol symbol)
{
    Program *program = module->program;
    Function *function = allocate(sizeof *function);
    function->module = module;
    function->frame_alignment = 16;
    function->about.kernel = text_is(lexer_next(lexer), "entry") ? function : NULL;
    function->about.target = module->target;
    parse_parameters(lexer, function, &function->results, &function->result_count);
    symbol.name = lexer_name(lexer);
    function->name = text_copy(symbol.name);
    parse_parameters(lexer, function, &function->parameters, &function->about.parameter_count);
    while (lexer->kind == TOKEN_DOTTED)
        parse_tuning(lexer, function);
    if (lexer_at_mark(lexer, '{')) {
        function->body = lexer->text.start;
        lexer_skip_block(lexer);
    } else {
        lexer_expect(lexer, ';');
    }
    symbol.space = SPACE_CODE;
    symbol.function = function;
    symbol.external = !function->body;
    symbol.address = window_of(SPACE_CODE) + program->function_count * FUNCTION_SPACING;
    *APPEND(program->functions, program->function_count) = declare(module, symbol);
}

static void parse_alias(Lexer *lexer, Module *module)
{
    lexer_next(lexer);
    Symbol *alias = table_get(&module->symbols, lexer_name(lexer));
    lexer_expect(lexer, ',');
    const Symbol *target = table_get(&module->symbols, lexer_name(lexer));
    if (!alias || !target)
        lexer_fail(lexer, "an alias of a declared function");
    lexer_expect(lexer, ';');
    Symbol defined = *alias;
    defined.function = target->function;
    defined.address = target->address;
    defined.external = false;
    declare(module, defined);
}

static void parse_directive(Lexer *lexer, Module *module)
{
    if (text_is(lexer->text, "target")) {
        module->target = (unsigned)strtoul(lexer->rest + strcspn(lexer->rest, "0123456789"), 0, 10);
        lexer_skip_line(lexer);
    } else if (text_among(lexer->text, "version address_size file loc") >= 0) {
        lexer_skip_line(lexer);
    } else if (text_is(lexer->text, "pragma")) {
        lexer_skip_past(lexer, ';');
    } else if (text_is(lexer->text, "section")) {
        while (!lexer_at_mark(lexer, '{'))
            lexer_next(lexer);
        lexer_skip_block(lexer);
    } else if (text_is(lexer->text, "alias")) {
        parse_alias(lexer, module);
    } else {
        Symbol attributes = parse_attributes(lexer);
        if (lexer->kind == TOKEN_DOTTED)
            parse_function(lexer, module, attributes);
        else
            parse_variable(lexer, module, attributes);
    }
}

void program_add_module(Program *program, const char *text)
{
    Module *module = allocate(sizeof *module);
    module->program = program;
    *APPEND(program->modules, program->module_count) = module;
    for (Lexer lexer = lexer_at(text); lexer.kind != TOKEN_END;)
        parse_directive(&lexer, module);
}

void program_initialize(Program *program)
{
    for (size_t i = 0; i < program->variable_count; i++) {
        const Symbol *variable = program->variables[i];
        const Region *region = region_before(variable->address + generic_offset(variable->space));
        memset(region->data, 0, variable->size);
        if (variable->initializer)
            run_initializer(variable, region->data);
        if (region->remote)
            exchange_remote_bytes(region->base, region->data, region->size, true);
    }
}

Symbol *module_find(const Module *module, Text name)
{
    Symbol *symbol = table_get(&module->symbols, name);
    Symbol *shared = symbol && symbol->exported ? table_get(&module->program->exports, name) : NULL;
    return shared ? shared : symbol;
}

Symbol *program_find(const Program *program, const char *name)
{
    for (size_t i = 0; i < program->module_count; i++) {
        Symbol *symbol = module_find(program->modules[i], text_of(name));
        if (symbol && !symbol->external)
            return symbol;
    }
    return NULL;
}

Function *program_function_at(const Program *program, uint64_t address)
{
    uint64_t offset = address - window_of(SPACE_CODE);
    if (offset % FUNCTION_SPACING || offset / FUNCTION_SPACING >= program->function_count)
        return NULL;
    return program->functions[offset / FUNCTION_SPACING]->function;
}

uint64_t symbol_address(Program *program, Symbol *symbol)
{
    if (symbol->external && symbol->space == SPACE_SHARED && !symbol->size)
        symbol = &program->dynamic_shared;
    if (symbol->external && !symbol->function)
        stop_uncovered(
            "the device variable %.*s is defined in no PTX; build the file that defines it with "
            "PTX too",
            TEXT_ARGS(symbol->name));
    if (symbol->space == SPACE_SHARED && !symbol->address) {
        if (++program->shared_count == SHARED_SLOTS)
            stop_uncovered("more than %d __shared__ variables in one module are not covered",
                           SHARED_SLOTS - 1);
        /* An odd factor scatters the slots, so a wild index is unlikely to meet another. */
        unsigned slot = program->shared_count * 1237 % SHARED_SLOTS;
        program->shared_slots[slot] = symbol;
        symbol->address = (uint64_t)slot << SHARED_SLOT_SHIFT;
    }
    return symbol->address;
}

void survey_kernel(Function *kernel, Function *function)
{
    function_decode(function);
    kernel->about.needs_order |= function->about.needs_order;
    kernel->loops |= function->loops;
    for (size_t i = 0; i < function->use_count; i++) {
        Symbol *used = function->uses[i];
        Text key = {(const char *)&function->uses[i], sizeof(void *)};
        if (table_get(&kernel->reached, key))
            continue;
        table_put(&kernel->reached, key, used);
        if (used->space == SPACE_SHARED && used->size)
            kernel->about.static_shared =
                round_up(kernel->about.static_shared, used->alignment) + used->size;
        if (used->function && !used->function->about.kernel)
            survey_kernel(kernel, used->function);
    }
}
