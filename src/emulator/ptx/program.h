/* PTX modules that are linked to each other, with their variables and functions. */
#ifndef EMULATOR_PROGRAM_H
#define EMULATOR_PROGRAM_H

#include "../channel/channel.h"
#include "lexer.h"

/* Each shared variable has a range of shared addresses to itself, so that leaving it is seen. */
enum {
    SHARED_SLOT_SHIFT = 19,
    SHARED_SLOTS = 4096
};

typedef struct Function Function;
typedef struct Program Program;

typedef struct {
    Program *program;
    Table symbols;
    unsigned target; /* 87 for sm_87 */
} Module;

typedef struct {
    Text name;
    Space space;
    const Type *type;
    uint64_t size, alignment;
    uint64_t address; /* in its own space; an offset in the frame for local ones */
    unsigned range;   /* N in "%r<N>" */
    bool exported, external, weak, managed;
    const char *initializer;
    Module *module;
    Function *function;
} Symbol;

struct Function {
    char *name;
    Module *module;
    Description about;
    Symbol *parameters, *results;
    size_t result_count;
    const char *body; /* NULL where there is only a prototype */

    /* Filled in by function_decode(). */
    struct Instruction *code;
    size_t code_count;
    unsigned register_count;
    uint64_t frame_bytes, frame_alignment;
    Symbol **uses; /* the functions and shared variables that it names */
    size_t use_count;
    Table reached; /* the same with its callees, after survey_kernel() */
    bool loops;    /* it or a callee */
};

struct Program {
    Module **modules;
    size_t module_count;
    Table exports;
    Symbol **variables, **functions;
    size_t variable_count, function_count;
    const Symbol *shared_slots[SHARED_SLOTS];
    unsigned shared_count;
    Symbol dynamic_shared, reserved_shared;
};

Program *program_create(void);
/* The text must outlive the program. */
void program_add_module(Program *program, const char *text);
/* Gives every variable its first value. Call it after the last module, and on a reset. */
void program_initialize(Program *program);
/* A definition in any module, by the name that the host registers. */
Symbol *program_find(const Program *program, const char *name);
Function *program_function_at(const Program *program, uint64_t address);
/* What a name means in a module, following external names to their definitions. */
Symbol *module_find(const Module *module, Text name);
/* Its address in its own state space. Stops if nothing defines a variable. */
uint64_t symbol_address(Program *program, Symbol *symbol);

/* Reads a declaration's directives; `size` is then that of one element. */
Symbol parse_attributes(Lexer *lexer);
/* Reads one of its names, up to any initializer. */
Symbol parse_declarator(Lexer *lexer, Symbol like);
void run_initializer(const Symbol *variable, uint8_t *data);

/* Turns a function's text into instructions, once. */
void function_decode(Function *function);
/* Decodes a function and its callees, and adds what they use to the kernel's description. */
void survey_kernel(Function *kernel, Function *function);

#endif
