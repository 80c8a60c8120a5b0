/* The GPU's address space.
 *
 * Only pinned and managed memory has the same address on both sides. Everything else lives in a
 * window of addresses that the host never maps, so host code that reads a device pointer crashes
 * as it would beside a GPU. Addresses are spaced out and not reused, so an overrun or a use after
 * free finds nothing. */
#ifndef EMULATOR_REGIONS_H
#define EMULATOR_REGIONS_H

#include "../support/support.h"

typedef enum {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_CONST,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_PARAM,
    SPACE_CODE,
    SPACE_REGISTER
} Space;

enum {
    WINDOW_SHIFT = 48,
    MAX_REGIONS = 1 << 20
};

static inline uint64_t window_of(Space space)
{
    return (uint64_t)space << WINDOW_SHIFT;
}

/* The state space that a generic address points into. */
static inline Space space_of(uint64_t address)
{
    uint64_t window = address >> WINDOW_SHIFT;
    return window >= SPACE_CONST && window <= SPACE_CODE ? (Space)window : SPACE_GLOBAL;
}

/* What to add to an address in a state space to make it generic. */
static inline uint64_t generic_offset(Space space)
{
    return space <= SPACE_GLOBAL ? 0 : window_of(space);
}

typedef enum {
    REGION_DEVICE,     /* cudaMalloc */
    REGION_HEAP,       /* malloc in a kernel */
    REGION_TEXTURE,    /* a texture or surface object */
    REGION_VARIABLE,   /* __device__ */
    REGION_CONSTANT,   /* __constant__ */
    REGION_MANAGED,    /* cudaMallocManaged */
    REGION_PINNED,     /* cudaHostAlloc */
    REGION_REGISTERED, /* cudaHostRegister */
    REGION_MANAGED_VARIABLE
} RegionKind;

typedef struct {
    uint64_t base, size;
    uint8_t *data; /* in the interpreter */
    RegionKind kind;
    bool remote; /* `data` only mirrors memory that is private to the program */
    unsigned flags;
    unsigned attachment;     /* from cudaStreamAttachMemAsync, or 0 */
    void *stream;            /* that managed memory is attached to, or that frees device memory */
    const char *guarded_for; /* the kernel that keeps the host out of managed memory */
} Region;

static inline bool is_managed(RegionKind kind)
{
    return kind == REGION_MANAGED || kind == REGION_MANAGED_VARIABLE;
}

/* Whether the emulator maps such memory into the program. */
static inline bool is_mapped(RegionKind kind)
{
    return is_managed(kind) || kind == REGION_PINNED;
}

/* Both processes see it. A region's address is valid until the next one is added or removed. */
typedef struct {
    size_t count;
    uint64_t bytes[REGION_MANAGED_VARIABLE + 1]; /* the total of each kind */
    Region entries[];                            /* sorted by base */
} RegionTable;

extern RegionTable *region_table;

Region *region_at(uint64_t address);
/* The last region that starts at or before the address, and how many do. */
Region *region_before(uint64_t address);
size_t regions_up_to(uint64_t address);

/* There is a gap after every mapping, so that a small overrun does not reach the next. */
static inline uint64_t mapped_size(uint64_t size)
{
    return size + 512;
}

/* These give NULL when there is no memory. */
void *map_private(uint64_t size);
void *unwritten_pages(uint64_t size);

/* A copy within one process, or without a source a fill. */
typedef struct {
    uint8_t *to;
    const uint8_t *from;
    size_t to_pitch, from_pitch, width, height;
    uint32_t pattern;
} Rows;

void copy_rows(const Rows *rows);

#endif
