/* Textures, as "Texture Fetching" in NVIDIA's programming guide defines them, and surfaces. Slots:
 * four values, the object, and three coordinates. A layer is the third coordinate. */
#include "formats.h"
#include "instructions.h"

#include <math.h>

enum {
    OBJECT_SLOT = 4,
    COORDINATE_SLOT,
    AXES = 3
};
/* In the order of cudaTextureAddressMode. */
enum {
    WRAP,
    CLAMP,
    MIRROR,
    BORDER
};
/* A surface instruction's flags. */
enum {
    SURFACE_TRAP,
    SURFACE_CLAMP,
    SURFACE_ZERO
};

/* The texel that an index leads to, or -1 for the border. */
static int64_t addressed(int64_t index, int64_t size, unsigned mode)
{
    if (index >= 0 && index < size)
        return index;
    int64_t turn = (index % (2 * size) + 2 * size) % (2 * size);
    const int64_t choices[] = {turn % size, index < 0 ? 0 : size - 1,
                               turn < size ? turn : 2 * size - 1 - turn, -1};
    return choices[mode];
}

static const Texture *object_of(Warp *warp, const Instruction *instruction, unsigned lane,
                                bool is_surface)
{
    const Region *region = region_at(operand(warp, instruction, OBJECT_SLOT)[lane]);
    if (!region || region->kind != REGION_TEXTURE ||
        ((Texture *)region->data)->is_surface != is_surface)
        fail(warp, lane, OUTCOME_BAD_ADDRESS, "its %s object was destroyed or never created",
             is_surface ? "surface" : "texture");
    return (const Texture *)region->data;
}

/* The first coordinate counts units of `size` bytes. NULL where any is negative. */
static uint8_t *bytes_at(Warp *warp, unsigned lane, const Texture *texture, const int64_t at[AXES],
                         unsigned size, Access access)
{
    if ((at[0] | at[1] | at[2]) < 0)
        return NULL;
    uint64_t row = (uint64_t)at[2] * texture->size[1] + (uint64_t)at[1];
    return locate(warp, lane, texture->address + row * texture->pitch + (uint64_t)at[0] * size,
                  size, 1, access);
}

static uint32_t channel_of(const Texture *texture, const uint8_t *texel, unsigned channel)
{
    const Type *type = &texture->type;
    uint64_t bits = 0;
    if (!texel)
        return texture->border[channel];
    memcpy(&bits, texel + channel * type_size(type), type_size(type));
    int64_t integer = (int64_t)extend(type, bits);
    if (type->bits == 32 || !texture->gives_floats)
        return (uint32_t)integer;
    float fraction = fmaxf((float)integer / (float)(type->mask ^ type->sign), -1);
    return (uint32_t)bits_of_f32(type->kind == KIND_FLOAT ? (float)float_value(type, bits)
                                                          : fraction);
}

/* In 256ths of a texel, since the hardware's weights have eight bits. */
static int64_t position_of(const Texture *texture, unsigned axis, float coordinate)
{
    float scaled = coordinate * (texture->normalized ? (float)texture->size[axis] : 1);
    double position = isnan(scaled) ? 0 : fmin(fmax(scaled, -0x1p40), 0x1p40);
    return (int64_t)(texture->filters ? floor((position - 0.5) * 256 + 0.5)
                                      : floor(position) * 256);
}

/* `count` is the number of coordinates before any layer. */
static void fetch(Warp *warp, const Instruction *instruction, unsigned lane, const Texture *texture)
{
    int64_t sides[AXES][2] = {{0}}, weights[AXES] = {0};
    for (unsigned axis = 0; axis < instruction->count; axis++) {
        uint64_t bits = operand(warp, instruction, COORDINATE_SLOT + axis)[lane];
        int64_t position = texture->pitch ? position_of(texture, axis, f32_of(bits))
                                          : (int64_t)(int32_t)bits * 256;
        weights[axis] = position & 255;
        for (int side = 0; side < 2; side++)
            sides[axis][side] = addressed((position >> 8) + side, (int64_t)texture->size[axis],
                                          texture->modes[axis]);
    }
    if (instruction->count < AXES)
        sides[2][0] = MIN((uint32_t)operand(warp, instruction, COORDINATE_SLOT + 2)[lane],
                          texture->size[2] - 1);
    uint32_t results[4] = {0};
    double sums[4] = {0};
    for (unsigned corner = 0; corner < (texture->filters ? 1u << instruction->count : 1);
         corner++) {
        int64_t at[AXES];
        double weight = 1;
        for (unsigned axis = 0; axis < AXES; axis++) {
            at[axis] = sides[axis][corner >> axis & 1];
            weight *= (double)(corner >> axis & 1 ? weights[axis] : 256 - weights[axis]) / 256;
        }
        const uint8_t *texel = bytes_at(warp, lane, texture, at, texture->texel, ACCESS_READ);
        for (unsigned i = 0; weight != 0 && i < texture->channels; i++) {
            results[i] = channel_of(texture, texel, i);
            if (texture->filters)
                results[i] = (uint32_t)bits_of_f32((float)(sums[i] += weight * f32_of(results[i])));
        }
    }
    for (unsigned i = 0; i < 4; i++)
        operand(warp, instruction, i)[lane] = results[i];
}

static void run_fetch(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    FOR_LANES (lane, lanes) {
        const Texture *texture = object_of(warp, instruction, lane, false);
        if (!texture->pitch == (instruction->source_type->kind == KIND_FLOAT))
            fail(warp, lane, OUTCOME_BAD_INSTRUCTION,
                 "use tex1Dfetch for linear memory, and only there");
        fetch(warp, instruction, lane, texture);
    }
}

/* NULL for an access that does nothing. `count` is the number of values. */
static uint8_t *surface_bytes(Warp *warp, const Instruction *instruction, unsigned lane,
                              Access access)
{
    const Texture *surface = object_of(warp, instruction, lane, true);
    int size = (int)(instruction->count * type_size(instruction->type));
    int32_t given[AXES];
    int64_t at[AXES];
    for (unsigned axis = 0; axis < AXES; axis++) {
        given[axis] = (int32_t)operand(warp, instruction, COORDINATE_SLOT + axis)[lane];
        at[axis] = addressed(axis ? given[axis] : given[0] / size,
                             (int64_t)(axis ? surface->size[axis] : MAX(surface->pitch / size, 1)),
                             instruction->flags == SURFACE_CLAMP ? CLAMP : BORDER);
    }
    if (given[0] % size)
        fail(warp, lane, OUTCOME_MISALIGNED,
             "misaligned access of %d bytes at byte %d of a surface's row", size, given[0]);
    uint8_t *bytes = bytes_at(warp, lane, surface, at, (unsigned)size, access);
    if (!bytes && instruction->flags == SURFACE_TRAP)
        fail(warp, lane, OUTCOME_BAD_ADDRESS,
             "out-of-bounds access at (%d,%d,%d) of a surface, where x is in bytes", given[0],
             given[1], given[2]);
    return bytes;
}

/* `mode` is the access. */
static void run_surface(Warp *warp, const Instruction *instruction, uint32_t lanes)
{
    unsigned size = type_size(instruction->type);
    FOR_LANES (lane, lanes) {
        uint8_t *bytes = surface_bytes(warp, instruction, lane, instruction->mode);
        for (unsigned i = 0; i < instruction->count; i++) {
            uint64_t *value = &operand(warp, instruction, i)[lane];
            if (instruction->mode == ACCESS_READ)
                *value = 0;
            if (bytes && instruction->mode == ACCESS_READ)
                memcpy(value, bytes + i * size, size);
            else if (bytes)
                memcpy(bytes + i * size, value, size);
        }
    }
}

/* Binds the object and its coordinates, and gives the number of those before any layer. */
static unsigned bind_place(Statement *statement, Instruction *instruction, const Operand *object)
{
    unsigned geometry = take_required(statement, "1d 2d 3d a1d a2d");
    unsigned count = geometry % AXES + 1, layered = geometry / AXES;
    const Operand *given =
        elements_of(statement, object + 1, count + layered == AXES ? 4 : count + layered);
    Slot *slots = instruction->slots + COORDINATE_SLOT;
    instruction->slots[OBJECT_SLOT] = object->slot;
    require(statement, !object->symbol);
    slots[1] = slots[2] = constant_slot(0);
    if (layered)
        slots[2] = source_slot(statement, given++, instruction->source_type);
    for (unsigned axis = 0; axis < count; axis++)
        slots[axis] = source_slot(statement, &given[axis], instruction->source_type);
    return count;
}

static void decode_fetch(Statement *statement, Instruction *instruction)
{
    /* There are no mipmaps for a level or gradients to choose from. */
    unsigned extra = (unsigned)(take_one_of(statement, "level grad") + 1);
    require(statement, take(statement, "v4") && take_type(statement)->bits == 32);
    require(statement, statement->operand_count == 3 + extra);
    instruction->source_type = take_type(statement);
    instruction->count = bind_place(statement, instruction, &statement->operands[1]);
    for (unsigned i = 0; i < 4; i++)
        instruction->slots[i] =
            target_slot(statement, elements_of(statement, statement->operands, 4) + i);
}

static void decode_surface(Statement *statement, Instruction *instruction)
{
    bool reads = text_is(statement->opcode, "suld");
    require(statement, take(statement, "b") && statement->operand_count == 3);
    take_cache_hints(statement);
    instruction->mode = reads ? ACCESS_READ : ACCESS_WRITE;
    instruction->flags = take_required(statement, "trap clamp zero");
    instruction->count = 1u << (take_one_of(statement, "v2 v4") + 1);
    const Type *type = instruction->type = instruction->source_type = take_type(statement);
    bind_place(statement, instruction, &statement->operands[reads]);
    const Operand *values =
        elements_of(statement, &statement->operands[reads ? 0 : 2], instruction->count);
    for (unsigned i = 0; i < instruction->count; i++)
        instruction->slots[i] =
            reads ? target_slot(statement, &values[i]) : source_slot(statement, &values[i], type);
}

const Opcode texture_opcodes[] = {
    {"tex", decode_fetch, 0, run_fetch},
    {"suld sust", decode_surface, 0, run_surface},
    {0},
};
