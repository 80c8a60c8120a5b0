/* Branches, calls, and the end of a thread. */
#include "instructions.h"

/* A call's results and arguments are .param variables in the caller's frame. */
struct Call {
    Function *callee; /* NULL when slot 1 holds its address */
    bool leaves_program;
    size_t result_count, argument_count;
    Piece passed[]; /* results, then arguments */
};

static void decode_leave(Statement *statement, Instruction *instruction)
{
    take(statement, "uni");
    instruction->flow = FLOW_LEAVES;
}

static void decode_branch(Statement *statement, Instruction *instruction)
{
    take(statement, "uni");
    instruction->flow = FLOW_BRANCH;
    refer_to_label(statement, &statement->operands[0]);
}

static void run_indexed_branch(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    const Instruction *table = instruction + instruction->jump;
    FOR_LANES (lane, lanes) {
        uint32_t choice = (uint32_t)operand(warp, instruction, 1)[lane];
        if (choice >= table->jump - 1)
            fail(warp, lane, OUTCOME_BAD_JUMP, "a jump table has no entry %u", choice);
        const Instruction *entry = table + 1 + choice;
        warp_continue(warp, warp->frame, entry + entry->jump, 1u << lane);
    }
}

static void decode_indexed_branch(Statement *statement, Instruction *instruction)
{
    decode_leave(statement, instruction);
    require(statement, take(statement, "idx"));
    instruction->slots[1] =
        source_slot(statement, &statement->operands[0], type_named(text_of("u32")));
    refer_to_label(statement, &statement->operands[1]);
}

static void copy_on_stack(Warp *warp, uint32_t mask, uint64_t to, uint64_t from, uint64_t size)
{
    FOR_LANES (lane, mask)
        memcpy(stack_at(warp, lane, to), stack_at(warp, lane, from), size);
}

/* libcudadevrt has PTX for some of these, but all of them end up in the driver. */
static bool is_device_runtime(const Function *function)
{
    const char *name = function->name;
    return strstr(name, "__cudaCDP") == name || strstr(name, "cudaLaunchDevice") == name ||
           strstr(name, "cudaGetParameterBuffer") == name ||
           (!function->body && strstr(name, "cnp"));
}

static void call_builtin(Warp *warp, const Instruction *instruction, const Function *callee,
                         uint32_t mask)
{
    const struct Call *call = instruction->call;
    Builtin builtin = builtin_named(callee->name);
    if (!builtin || call->argument_count > MAX_BUILTIN_ARGUMENTS)
        stop_not_covered(
            warp, is_device_runtime(callee) ? "dynamic parallelism" : "a function that has no PTX",
            text_of(callee->name));
    uint64_t base = warp->frame->stack_base;
    FOR_LANES (lane, mask) {
        uint64_t arguments[MAX_BUILTIN_ARGUMENTS] = {0};
        for (size_t i = 0; i < call->argument_count; i++) {
            const Piece *argument = &call->passed[call->result_count + i];
            memcpy(&arguments[i], stack_at(warp, lane, base + argument->address),
                   MIN(argument->size, sizeof arguments[i]));
        }
        uint64_t result = builtin(warp, lane, arguments);
        if (call->result_count)
            memcpy(stack_at(warp, lane, base + call->passed[0].address), &result,
                   MIN(call->passed[0].size, sizeof result));
    }
    warp_continue(warp, warp->frame, instruction + 1, mask);
}

static void call_function(Warp *warp, const Instruction *instruction, Function *callee,
                          uint32_t mask)
{
    const struct Call *call = instruction->call;
    if (!callee->body || call->leaves_program) {
        call_builtin(warp, instruction, callee, mask);
        return;
    }
    if (callee->about.kernel || callee->about.parameter_count != call->argument_count ||
        callee->result_count < call->result_count)
        fail(warp, first_lane(mask), OUTCOME_BAD_JUMP, "a call does not fit the function %s",
             callee->name);
    Frame *frame = frame_enter(warp, callee, warp->frame, mask);
    frame->call = instruction;
    for (size_t i = 0; i < call->argument_count; i++) {
        const Piece *argument = &call->passed[call->result_count + i];
        const Symbol *parameter = &callee->parameters[i];
        copy_on_stack(warp, mask, frame->stack_base + parameter->address,
                      warp->frame->stack_base + argument->address,
                      MIN(argument->size, parameter->size));
    }
}

static void run_call(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    if (instruction->call->callee) {
        call_function(warp, instruction, instruction->call->callee, lanes);
        return;
    }
    const uint64_t *addresses = operand(warp, instruction, 1);
    for (uint32_t left = lanes; left;) {
        uint64_t address = addresses[first_lane(left)];
        Function *callee = program_function_at(warp->block->grid->program, address);
        if (!callee)
            fail(warp, first_lane(left), OUTCOME_BAD_JUMP,
                 "a call through the pointer 0x%llx, which is not a device function of this module",
                 (unsigned long long)address);
        uint32_t together = 0;
        FOR_LANES (lane, left)
            together |= (uint32_t)(addresses[lane] == address) << lane;
        call_function(warp, instruction, callee, together);
        left &= ~together;
    }
}

static size_t add_passed(Statement *statement, const Operand *list, Piece *passed)
{
    if (list->kind != OPERAND_LIST)
        return 0;
    for (unsigned i = 0; i < list->count; i++) {
        const Symbol *symbol = list->elements[i].symbol;
        require(statement, symbol && symbol->space == SPACE_LOCAL);
        if (symbol)
            passed[i] = (Piece){symbol->address, symbol->size};
    }
    return list->count;
}

static void decode_call(Statement *statement, Instruction *instruction)
{
    decode_leave(statement, instruction);
    const Operand *target = &statement->operands[statement->operands[0].kind == OPERAND_LIST];
    struct Call *call = allocate(sizeof *call + statement->element_count * sizeof(Piece));
    call->result_count = add_passed(statement, &statement->operands[0], call->passed);
    call->argument_count = add_passed(statement, target + 1, call->passed + call->result_count);
    call->callee = target->symbol ? target->symbol->function : NULL;
    if (call->callee)
        call->leaves_program = is_device_runtime(call->callee);
    else
        instruction->slots[1] = target_slot(statement, target);
    instruction->call = call;
    /* A pointer may lead anywhere, and printf, malloc and free all have state. */
    statement->function->about.needs_order |=
        !call->callee || (!call->callee->body && strcmp(call->callee->name, "__assertfail") != 0);
}

/* `count` is set for exit, which leaves every function. */
void run_return(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    Frame *frame = warp->frame, *caller = frame->caller;
    if (!caller || instruction->count) {
        warp_exit(warp, lanes);
        return;
    }
    const struct Call *call = frame->call->call;
    for (size_t i = 0; i < call->result_count; i++) {
        const Symbol *result = &frame->function->results[i];
        copy_on_stack(warp, lanes, caller->stack_base + call->passed[i].address,
                      frame->stack_base + result->address, MIN(call->passed[i].size, result->size));
    }
    warp_continue(warp, caller, frame->call + 1, lanes);
    frame_leave(frame, lanes);
}

static void run_trap(Warp *warp, const Instruction *instruction UNUSED, uint32_t lanes)
{
    fail(warp, first_lane(lanes), OUTCOME_TRAP, "it reached a trap");
}

const Opcode control_opcodes[] = {
    {"bra", decode_branch, 0},
    {"ret", decode_leave, 0, run_return},
    {"call", decode_call, 0, run_call},
    {"exit", decode_leave, 1, run_return},
    {"brx", decode_indexed_branch, 0, run_indexed_branch},
    {"trap brkpt", decode_leave, 0, run_trap},
    {0},
};
