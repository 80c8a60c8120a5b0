/* The machine that runs decoded instructions.
 *
 * It runs one instruction for all of a warp's lanes that have reached it, which spreads the cost
 * of interpreting over 32 threads. Lanes that branch apart form paths. The path that is furthest
 * behind runs first, so paths meet again where their branches do. */
#ifndef EMULATOR_MACHINE_H
#define EMULATOR_MACHINE_H

#include "../ptx/program.h"

#include <setjmp.h>

enum {
    WARP_SIZE = 32,
    MAX_WARPS = 32,
    BARRIER_COUNT = 16,
    MAX_SLOTS = 8,
    READ_BYTES = 8 /* every load reads this many, so all memory has as many to spare */
};

/* A register's number, or the complement of a constant's. */
typedef int32_t Slot;
enum {
    SLOT_SINK,
    SLOT_CARRY,
    SLOT_FRAME,
    FIRST_FREE_SLOT
};

/* A set of lanes is a mask. */
#define FOR_LANES(lane, lanes)                                                                     \
    for (uint32_t left_ = (lanes), lane; left_ && (lane = first_lane(left_), true);                \
         left_ &= left_ - 1)
/* Runs statements that use `lane` for each lane. The hottest loops have a form for a whole warp,
 * which the compiler turns into vector instructions: no lane reads what another one writes. */
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 8")
#define QUICKLY_FOR_LANES(lanes, ...)                                                              \
    if ((lanes) == UINT32_MAX) {                                                                   \
        INDEPENDENT for (size_t lane = 0; lane < WARP_SIZE; lane++)                                \
        {                                                                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } else {                                                                                       \
        FOR_LANES (lane, lanes) {                                                                  \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }

typedef struct Instruction Instruction;
typedef struct Warp Warp;
typedef struct Block Block;
typedef struct Grid Grid;

typedef void (*Handler)(Warp *warp, const Instruction *instruction, uint32_t lanes);
/* Works on the members' own instructions and registers, which are in warp->parked. */
typedef void (*Collective)(Warp *warp, uint32_t members);

typedef enum {
    FLOW_PLAIN,
    FLOW_BRANCH,
    FLOW_LEAVES /* the handler takes its lanes off the path, and says where they go on */
} Flow;

typedef struct {
    Slot base;
    Space space;
    uint64_t offset;
} Address;

struct Instruction {
    Handler run;
    Flow flow;
    Slot guard; /* SLOT_SINK if there is none */
    bool guard_negated;
    bool polls;  /* reads memory in a way that lets a loop wait for another thread */
    bool fences; /* orders the thread's other accesses, or may take a lock */
    bool swaps;  /* is a compare-and-swap */
    Slot slots[MAX_SLOTS];
    const Type *type, *source_type;
    Address address;
    unsigned mode, flags, count; /* each family gives these its own meaning */
    union {
        ptrdiff_t jump;
        Collective collective;
        const struct Call *call;
        uint64_t (*compute)(const Instruction *instruction, uint64_t a, uint64_t b, uint64_t c);
        Address from;
    };
    const char *text;
};

/* One call of a function by some of a warp's lanes. */
typedef struct Frame {
    Function *function;
    struct Frame *caller;
    const Instruction *call;
    unsigned depth;
    uint32_t lanes;
    uint64_t stack_base, stack_top;
    uint64_t registers[][WARP_SIZE];
} Frame;

typedef struct {
    Frame *frame;
    const Instruction *at;
    uint32_t mask;
} Path;

struct Warp {
    Block *block;
    unsigned number;
    Frame *frame; /* of the path that is running */
    Path paths[WARP_SIZE];
    unsigned path_count;
    uint32_t alive;
    uint32_t resting; /* lanes that seem to wait for others, until the warp's next turn */
    bool polled;
    unsigned spins;

    uint32_t at_collective, at_barrier;
    Path parked[WARP_SIZE]; /* where each of those lanes waits */
    int barrier;            /* the barrier that the whole warp has reached, or -1 */

    uint8_t *stacks; /* local memory: stack_size bytes for each lane */
    uint64_t stack_size;
};

typedef struct {
    unsigned warps, expected; /* expected is 0 for "all that have not exited" */
    unsigned threads, votes;
} Barrier;

/* One shared variable of one block, made when it is first touched. */
typedef struct {
    uint64_t address, size;
    uint8_t *data;
    const Symbol *symbol;
    struct History *history; /* of each byte, for the race check */
} SharedMemory;

struct Block {
    Grid *grid;
    uint64_t number;
    unsigned position[3];
    unsigned warp_count, live_warps;
    Barrier barriers[BARRIER_COUNT];
    SharedMemory *shared;
    size_t shared_count;
    struct Order *order; /* NULL without the race check */
    bool has_fenced;
    Warp warps[];
};

enum {
    STACK_START = 1 << 16,
    STACK_LIMIT = 512 * 1024
};

/* The blocks that have yet to start. A fault lowers the end to its own block. */
typedef struct {
    uint64_t next;
    char padding[64]; /* every loop reads the end */
    uint64_t end;
} Supply;

/* A warp's accesses to remote memory. */
typedef struct {
    unsigned count, size;
    uint64_t addresses[WARP_SIZE];
    uint8_t *places[WARP_SIZE];
} Remote;

struct Grid {
    Launch *launch;
    Supply *supply;
    Program *program;
    Block **blocks; /* the running ones, then spare ones */
    size_t running, block_count;
    uint64_t round, last_hash, failed_block;
    unsigned pauses;
    Remote unwritten;
    uint64_t progress;  /* counts what could end another thread's wait */
    uint64_t workspace; /* where cooperative groups keep a grid's barrier */
    Progress result;
    jmp_buf abandon;
};

extern uint64_t (*constant_lanes)[WARP_SIZE];

static inline uint64_t *lanes_in(Frame *frame, Slot slot)
{
    return slot >= 0 ? frame->registers[slot] : constant_lanes[~slot];
}

static inline uint64_t *operand(const Warp *warp, const Instruction *instruction, unsigned number)
{
    return lanes_in(warp->frame, instruction->slots[number]);
}

static inline unsigned first_lane(uint32_t mask)
{
    return (unsigned)__builtin_ctz(mask);
}

/* warp.c */
void warp_start(Warp *warp, Function *kernel, uint32_t mask);
/* Runs until every lane has exited, waits or rests. */
void warp_run(Warp *warp);
void warp_continue(Warp *warp, Frame *frame, const Instruction *at, uint32_t mask);
Frame *frame_enter(Warp *warp, Function *function, Frame *caller, uint32_t mask);
void frame_leave(Frame *frame, uint32_t mask);
void frame_grow(Warp *warp, Frame *frame, uint64_t top, unsigned lane);
void warp_exit(Warp *warp, uint32_t mask);

/* waiting.c */
enum {
    BARRIER_WAIT,
    BARRIER_ARRIVE,
    BARRIER_COUNT_VOTES,
    BARRIER_ALL,
    BARRIER_ANY
};
/* Where a barrier's and a collective's operands go; slot 0 is the result. */
enum {
    BARRIER_NUMBER = 1,
    BARRIER_THREADS,
    BARRIER_VOTE,
    MEMBER_MASK = MAX_SLOTS - 1
};
void run_barrier(Warp *warp, const Instruction *instruction, uint32_t lanes);
void run_collective(Warp *warp, const Instruction *instruction, uint32_t lanes);
/* Lets go whatever waited only for lanes that have now exited. */
void release_after_exit(Warp *warp);
_Noreturn void fail_deadlock(Block *block);

static inline uint64_t *parked_operand(const Warp *warp, unsigned lane, unsigned number)
{
    const Path *parked = &warp->parked[lane];
    return &lanes_in(parked->frame, parked->at->slots[number])[lane];
}

/* access.c */
typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC
} Access;
/* Checks each lane's access of `size` aligned bytes, and finds its memory. */
void locate_lanes(Warp *warp, const Instruction *instruction, unsigned size, Access access,
                  uint32_t lanes, uint8_t *places[WARP_SIZE]);
/* The same for one lane and a generic address. */
uint8_t *locate(Warp *warp, unsigned lane, uint64_t address, uint64_t size, unsigned alignment,
                Access access);
/* Whatever writes to the places that these found calls this next. */
void finish_writes(Warp *warp);
uint64_t generic_address(const Warp *warp, const Address *address, unsigned lane);
uint8_t *stack_at(const Warp *warp, unsigned lane, uint64_t address);
SharedMemory *shared_memory_at(Block *block, uint64_t address);

/* races.c */
void start_race_check(Block *block);
/* Orders the warp after the warps that came to the barrier earlier. */
void order_warp(Warp *warp, unsigned barrier);
void order_lanes(Warp *warp, uint32_t members);
void check_race(Warp *warp, const Instruction *instruction, unsigned lane, uint64_t address,
                uint64_t size, Access access);

/* storage.c. New memory is full of UNWRITTEN_BYTE; NULL when there is none. */
Region *storage_create(RegionKind kind, uint64_t size, uint64_t registered);
void storage_destroy(Region *region);
/* After a fork, what the parent shares with its program gives way to mirrors. */
void storage_leave_parent(void);

/* requests.c */
void exchange_remote(Remote *remote, bool writes);
void exchange_remote_bytes(uint64_t address, uint8_t *place, uint64_t size, bool writes);
uint64_t swap_remote(uint64_t address, unsigned size, uint64_t old, uint64_t new);
ssize_t send_output(void *cookie, const char *text, size_t size);

/* grid.c */
/* Stops at a fault. Only a launch that is alone can wait. */
void launch_all(const Launch *launches, size_t size, Progress *progress);
/* Frees the grid, unless it waits. */
void launch_resume(Grid *grid, bool goes_on, Progress *progress);
void thread_position(const Warp *warp, unsigned lane, unsigned position[3]);
/* Ends the launch, naming the kernel and the thread. */
_Noreturn void fail(Warp *warp, unsigned lane, Outcome outcome, const char *format, ...)
    PRINTF_LIKE(4);
/* Ends the program. */
_Noreturn void stop_not_covered(Warp *warp, const char *what, Text name);

#endif
