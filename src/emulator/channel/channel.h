/* How the runtime, in the program, talks to the interpreter, which is a process of its own so that
 * it can be built for the host's CPU.
 *
 * The two take turns. A request is a message in shared memory, and the other side may make requests
 * of its own before it replies. A socket wakes a side that sleeps, carries descriptors, and tells
 * each side when the other has ended. */
#ifndef EMULATOR_CHANNEL_H
#define EMULATOR_CHANNEL_H

#include "../ptx/types.h"
#include "regions.h"

typedef struct {
    uint64_t address, size;
} Piece;

/* A variable, with its generic address, or a function. */
typedef struct {
    uint64_t address, size;
    struct Function *kernel; /* NULL for anything else */
    uint64_t static_shared, local_bytes, parameter_bytes;
    unsigned target;                         /* 87 for sm_87 */
    unsigned max_threads, required_block[3]; /* 0 where the kernel does not say */
    bool needs_cluster;
    bool signals_host; /* it has instructions through which a host may follow its progress */
    bool needs_order;  /* for it or a callee, results are repeatable only if blocks run in order */
    size_t parameter_count;
    Piece *parameters; /* for the runtime; their addresses are offsets */
} Description;

typedef struct {
    struct Function *kernel;
    const char *name; /* in the program */
    unsigned grid[3], block[3];
    uint64_t dynamic_shared;
    unsigned multiprocessors;
    unsigned resident_blocks; /* how many the GPU would hold at once */
    uint64_t heap_limit;
    bool cooperative, checks_races;
    bool independent; /* its blocks cannot wait for each other, for a stream or for the host */
    uint64_t size;    /* with the parameters and padding; another launch may follow */
    uint8_t parameters[];
} Launch;

/* Up to the last two, these are the numbers of CUDA's errors. */
typedef enum {
    OUTCOME_DONE,
    OUTCOME_BAD_ADDRESS = 700,
    OUTCOME_ASSERT = 710,
    OUTCOME_BAD_INSTRUCTION = 715,
    OUTCOME_MISALIGNED,
    OUTCOME_WRONG_SPACE,
    OUTCOME_BAD_JUMP,
    OUTCOME_FAILED,
    OUTCOME_TRAP,
    OUTCOME_UNCOVERED
} Outcome;

/* How a launch has ended, or that it waits for something outside it. */
typedef struct {
    struct Grid *waiting; /* to resume, or NULL */
    bool stalled;
    unsigned pause_microseconds;
    Outcome outcome;
    char problem[MESSAGE_BYTES], assertion[MESSAGE_BYTES]; /* the lines to print */
} Progress;

/* A texture or a surface. Layers lie along the third axis. */
typedef struct {
    uint64_t address, pitch; /* linear memory has no pitch */
    uint64_t size[3];
    Type type;
    uint32_t channels, texel, border[4]; /* `texel` is in bytes */
    unsigned modes[3];                   /* values of cudaTextureAddressMode */
    bool normalized, filters, gives_floats, is_surface;
} Texture;

/* With their arguments. Bulk data is in the window. */
typedef enum {
    REPLY,
    /* To the interpreter. Pointers are its own. */
    ASK_BUFFER,      /* size */
    ASK_COPY,        /* whether to the window, whether from it; a Rows in the message */
    ASK_CREATE,      /* kind, size, address of registered memory; gives the base */
    ASK_DESTROY,     /* base */
    ASK_ADD_MODULE,  /* program or 0, text or 0; gives the program */
    ASK_INITIALIZE,  /* program */
    ASK_DESCRIPTION, /* program; a name in the window; gives the size of a Description and its
                        parameters there */
    ASK_LAUNCH,      /* size of the Launches in the window; gives a Progress there */
    ASK_RESUME,      /* grid, whether to go on; gives the same */
    ASK_FORK,        /* the descriptor of a new channel */
    /* To the runtime. */
    ASK_HOST_MEMORY, /* size; gives its address, with SENDS_DESCRIPTOR if it can be shared */
    ASK_READ,        /* count of Pieces in the window, which their bytes follow */
    ASK_WRITE,
    ASK_SWAP,   /* address, size, old, new; gives what was there */
    ASK_OUTPUT, /* size of what kernels printed */
    ASK_REPORT,
    ASK_EXIT /* status */
} Question;

enum {
    WINDOW_BYTES = 1 << 19,
    SENDS_DESCRIPTOR = 1
};

typedef struct {
    Question question;
    uint64_t given[4];
    Rows rows;
} Message;

typedef struct {
    uint64_t turn; /* odd while it is the interpreter's */
    bool sleeps[2];
    Message message;
    _Alignas(64) char window[WINDOW_BYTES];
} Shared;

/* The table of regions follows it. */
#define SHARED_BYTES (sizeof(Shared) + sizeof(RegionTable) + MAX_REGIONS * sizeof(Region))
#define REGIONS_OF(shared) ((RegionTable *)((shared) + 1))

typedef struct {
    Shared *shared;
    int socket;
    bool is_interpreter;
} Channel;

extern Channel channel;

uint64_t ask(Question question, uint64_t a, uint64_t b, uint64_t c);
/* Answers requests until a reply comes. */
uint64_t await_reply(void);
void send_descriptor(int socket, int descriptor);
/* The caller closes it. */
int take_descriptor(void);

/* Each side has its own. */
uint64_t answer_message(const Message *message);
_Noreturn void end_without_peer(void);

#endif
