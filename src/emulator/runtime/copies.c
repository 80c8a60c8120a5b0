/* Copying and filling memory. Every shape is a box of rows. The names without Async are aliases. */
#include "runtime.h"

typedef struct {
    const void *start;
    size_t pitch, slice_pitch;
    bool in_array;
    cudaError_t error; /* why it is not there */
} Box;

static bool is_in_interpreter(Box box)
{
    return (uintptr_t)box.start >> WINDOW_SHIFT;
}

/* Finds the memory behind a box, or NULL if the box leaves it or it is not where it must be. */
static uint8_t *memory_of(Box box, struct cudaExtent extent, bool on_device)
{
    uint64_t address = (uintptr_t)box.start;
    const Region *region = region_at(address);
    if (!region)
        return on_device || is_in_interpreter(box) ? NULL : (uint8_t *)box.start;
    __extension__ typedef unsigned __int128 Wide;
    Wide end = (Wide)(extent.depth - 1) * box.slice_pitch + (Wide)(extent.height - 1) * box.pitch +
               extent.width + (address - region->base);
    if (end > region->size)
        return NULL;
    return is_in_interpreter(box) ? region->data + (address - region->base) : (uint8_t *)box.start;
}

/* A copy, or without a source a fill. */
typedef struct {
    Box to, from;
    struct cudaExtent extent;
    uint32_t pattern;
} Transfer;

static void run_transfer(void *data, size_t size UNUSED)
{
    const Transfer *transfer = data;
    Box to = transfer->to, from = transfer->from;
    struct cudaExtent extent = transfer->extent;
    uint8_t *target = memory_of(to, extent, false);
    const uint8_t *source = from.start ? memory_of(from, extent, false) : target;
    if (!target || !source) {
        report("an asynchronous copy or fill uses memory that another stream has freed");
        forbid_success();
        device_fault = cudaErrorIllegalAddress;
        return;
    }
    for (size_t z = 0; z < extent.depth && !device_fault; z++)
        move_rows((Rows){target + z * to.slice_pitch,
                         from.start ? source + z * from.slice_pitch : NULL, to.pitch, from.pitch,
                         extent.width, extent.height, transfer->pattern},
                  is_in_interpreter(to), is_in_interpreter(from));
}

/* Follows "API synchronization behavior" in NVIDIA's reference. */
static cudaError_t issue(Transfer transfer, bool among_hosts, Stream *stream)
{
    struct cudaExtent extent = transfer.extent;
    enum cudaMemoryType to = memory_type(transfer.to.start);
    enum cudaMemoryType from =
        transfer.from.start ? memory_type(transfer.from.start) : cudaMemoryTypeDevice;
    const size_t staging_bytes = 1 << 20, size = extent.width * extent.height * extent.depth;
    bool stages = from == cudaMemoryTypeUnregistered, prompt = synchronous_call;
    bool waits = prompt ? to != cudaMemoryTypeDevice || from != cudaMemoryTypeDevice
                        : among_hosts || to == cudaMemoryTypeUnregistered ||
                              (to == cudaMemoryTypeHost && from <= cudaMemoryTypeHost) ||
                              (stages && size > staging_bytes);
    if (prompt && waits)
        TRY(refuse_if_captured(stream->captured, cudaErrorStreamCaptureUnsupported));
    if (is_capturing(stream))
        stages = waits = false;
    Transfer *queued = allocate(sizeof transfer + (stages && !waits ? size : 0));
    *queued = transfer;
    if (stages && !waits) {
        queued->from = transfer.to = (Box){queued + 1, extent.width, extent.width * extent.height};
        run_transfer(&transfer, 0);
    }
    unsigned kind = prompt ? WORK_PROMPT : queued->from.start ? WORK_COPY : WORK_FILL;
    uint64_t number = enqueue(stream, (Work){kind, run_transfer, .data = queued, sizeof transfer});
    return waits ? wait_for(NULL, number) : cudaSuccess;
}

static cudaError_t copy_box(Box to, Box from, struct cudaExtent extent, enum cudaMemcpyKind kind,
                            cudaStream_t handle)
{
    ENTER_STREAM(stream, synchronous_call ? NULL : handle);
    TRY(to.error ? to.error : from.error);
    bool from_host = kind <= cudaMemcpyHostToDevice;
    bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
    CHECK(kind <= cudaMemcpyDefault && !(to.in_array && to_host) && !(from.in_array && from_host),
          cudaErrorInvalidMemcpyDirection);
    if (!extent.width || !extent.height || !extent.depth)
        return cudaSuccess;
    CHECK(extent.width <= to.pitch && extent.width <= from.pitch, cudaErrorInvalidPitchValue);
    bool both = kind == cudaMemcpyDeviceToDevice;
    CHECK_VALUE(memory_of(to, extent, both || kind == cudaMemcpyHostToDevice));
    CHECK_VALUE(memory_of(from, extent, both || kind == cudaMemcpyDeviceToHost));
    return issue((Transfer){to, from, extent, 0}, kind == cudaMemcpyHostToHost, stream);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    return copy_box((Box){to, to_pitch, 0}, (Box){from, from_pitch, 0},
                    (struct cudaExtent){width, height, 1}, kind, stream);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream)
{
    CHECK_DEVICE(to_device | from_device);
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

static Box box_at(struct cudaPitchedPtr pitched, struct cudaPos corner)
{
    size_t slice_pitch = pitched.pitch * pitched.ysize;
    uintptr_t start =
        (uintptr_t)pitched.ptr + corner.z * slice_pitch + corner.y * pitched.pitch + corner.x;
    return (Box){(const void *)start, pitched.pitch, slice_pitch};
}

/* The corner and the extent are in bytes. */
static Box box_in_array(cudaArray_const_t handle, struct cudaPos corner, struct cudaExtent extent)
{
    LOCKED;
    const Array *array = object_of(handle, HANDLE_ARRAY);
    if (!array)
        return (Box){.error = cudaErrorInvalidResourceHandle};
    const Texture *layout = &array->layout;
    Box box =
        box_at((struct cudaPitchedPtr){(void *)layout->address, layout->pitch, 0, layout->size[1]},
               corner);
    box.in_array = true;
    if (corner.x + extent.width > layout->pitch || corner.y + extent.height > layout->size[1])
        box.error = cudaErrorInvalidValue;
    return box;
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *given, cudaStream_t stream)
{
    ENTER;
    CHECK_VALUE(given && !(given->dstArray && given->dstPtr.ptr) &&
                !(given->srcArray && given->srcPtr.ptr));
    struct cudaMemcpy3DParms copy = *given;
    const Array *to = object_of(copy.dstArray, HANDLE_ARRAY),
                *from = object_of(copy.srcArray, HANDLE_ARRAY);
    size_t to_unit = to ? to->layout.texel : 1, from_unit = from ? from->layout.texel : 1;
    CHECK_VALUE(!to || !from || to_unit == from_unit);
    copy.dstPos.x *= to_unit;
    copy.srcPos.x *= from_unit;
    copy.extent.width *= MAX(to_unit, from_unit);
    return copy_box(copy.dstArray ? box_in_array(copy.dstArray, copy.dstPos, copy.extent)
                                  : box_at(copy.dstPtr, copy.dstPos),
                    copy.srcArray ? box_in_array(copy.srcArray, copy.srcPos, copy.extent)
                                  : box_at(copy.srcPtr, copy.srcPos),
                    copy.extent, copy.kind, stream);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream)
{
    struct cudaExtent extent = {width, height, 1};
    return copy_box(box_in_array(to, (struct cudaPos){x, y}, extent), (Box){from, pitch}, extent,
                    kind, stream);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream)
{
    struct cudaExtent extent = {width, height, 1};
    return copy_box((Box){to, pitch}, box_in_array(from, (struct cudaPos){x, y}, extent), extent,
                    kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t x, size_t y, size_t width,
                                     size_t height, enum cudaMemcpyKind kind)
{
    struct cudaExtent extent = {width, height, 1};
    return copy_box(box_in_array(to, (struct cudaPos){to_x, to_y}, extent),
                    box_in_array(from, (struct cudaPos){x, y}, extent), extent, kind, NULL);
}

/* These two go on from the end of one row to the start of the next. */
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    Box box = box_in_array(to, (struct cudaPos){x, y}, (struct cudaExtent){0});
    return cudaMemcpyAsync((void *)box.start, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    Box box = box_in_array(from, (struct cudaPos){x, y}, (struct cudaExtent){0});
    return cudaMemcpyAsync(to, box.start, size, kind, stream);
}

cudaError_t find_part(void **part, const void *symbol, size_t offset, size_t size)
{
    ENTER;
    const Region *whole;
    TRY(find_variable(symbol, &whole));
    CHECK_VALUE(part && offset <= whole->size && size <= whole->size - offset);
    *part = (void *)(uintptr_t)(whole->base + offset);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    ENTER;
    const Region *region;
    CHECK_VALUE(size);
    TRY(find_variable(symbol, &region));
    *size = region->size;
    return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    void *to = NULL;
    TRY(find_part(&to, symbol, offset, size));
    CHECK(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
          cudaErrorInvalidMemcpyDirection);
    return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    void *from = NULL;
    TRY(find_part(&from, symbol, offset, size));
    CHECK(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
          cudaErrorInvalidMemcpyDirection);
    return cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t fill_box(struct cudaPitchedPtr pitched, uint32_t pattern, struct cudaExtent extent,
                     cudaStream_t handle)
{
    ENTER_STREAM(stream, synchronous_call ? NULL : handle);
    if (!extent.width || !extent.height || !extent.depth)
        return cudaSuccess;
    Box box = box_at(pitched, (struct cudaPos){0, 0, 0});
    uint8_t *target = memory_of(box, extent, true);
    CHECK_VALUE(target && (extent.width <= box.pitch || extent.height * extent.depth == 1));
    return issue((Transfer){.to = box, .extent = extent, .pattern = pattern}, false, stream);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitched, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    return fill_box(pitched, (uint8_t)value * 0x01010101u, extent, stream);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return cudaMemset3DAsync((struct cudaPitchedPtr){to, pitch, width, height}, value,
                             (struct cudaExtent){width, height, 1}, stream);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream)
{
    return cudaMemset2DAsync(to, size, value, size, 1, stream);
}
