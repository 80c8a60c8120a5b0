/* CUDA arrays, which are device memory here, and the formats of texels. */
#include "runtime.h"

#include <stdio.h>

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t read_format(Texture *texture, struct cudaChannelFormatDesc format)
{
    if (format.f > cudaChannelFormatKindNone)
        stop_uncovered("the program uses a packed or compressed texture format, " NOT_COVERED);
    char name[16];
    snprintf(name, sizeof name, "%c%d", "suf?"[format.f], format.x);
    const Type *type = type_named(text_of(name));
    texture->channels = format.w ? 4 : format.y ? 2 : 1;
    CHECK(type && format.x <= 32 && format.y == (texture->channels > 1 ? format.x : 0) &&
              format.z == format.w && (!format.w || format.w == format.x),
          cudaErrorInvalidChannelDescriptor);
    texture->type = *type;
    texture->texel = type_size(type) * texture->channels;
    return cudaSuccess;
}

static bool is_within_limits(struct cudaExtent extent, bool layered)
{
    size_t side = MAX(extent.width, extent.height);
    if (layered)
        return side <= MAX_LAYER_SIDE && extent.depth && extent.depth <= MAX_LAYERS;
    if (extent.depth)
        return extent.height && MAX(side, extent.depth) <= MAX_VOLUME_SIDE;
    return extent.width <= MAX_TEXTURE_WIDTH && extent.height <= MAX_TEXTURE_HEIGHT;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *handle, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags)
{
    TRY(need_device());
    ENTER;
    if (flags & ~(unsigned)(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather))
        stop_uncovered("the program uses cubemaps or other special arrays, " NOT_COVERED);
    CHECK_VALUE(handle && format && extent.width &&
                is_within_limits(extent, flags & cudaArrayLayered));
    Array array = {*format,
                   extent,
                   flags,
                   {.size = {extent.width, MAX(extent.height, 1), MAX(extent.depth, 1)}}};
    Texture *layout = &array.layout;
    TRY(read_format(layout, *format));
    layout->pitch = extent.width * layout->texel;
    void *memory;
    TRY(cudaMalloc(&memory, layout->pitch * layout->size[1] * layout->size[2]));
    layout->address = (uintptr_t)memory;
    *handle = add_handle(HANDLE_ARRAY, COPY_OF(array));
    return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *handle, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags)
{
    return cudaMalloc3DArray(handle, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t handle)
{
    ENTER;
    if (!handle)
        return cudaSuccess;
    const Array *array = object_of(handle, HANDLE_ARRAY);
    CHECK(array, cudaErrorInvalidResourceHandle);
    TRY(cudaFree((void *)array->layout.address));
    destroy_handle(handle);
    return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t handle)
{
    ENTER;
    const Array *array = object_of(handle, HANDLE_ARRAY);
    CHECK(array, cudaErrorInvalidResourceHandle);
    if (format)
        *format = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t handle)
{
    return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)handle);
}
