/* The driver's copies, fills and questions about memory. Their names are in runtime/aliases. */
#include "../runtime/runtime.h"

#include <cuda.h>

#define COPY(name, kind)                                                                           \
    cudaError_t name(void *to, const void *from, size_t size, cudaStream_t stream)                 \
    {                                                                                              \
        return cudaMemcpyAsync(to, from, size, kind, stream);                                      \
    }
COPY(copy_any, cudaMemcpyDefault)
COPY(copy_to_device, cudaMemcpyHostToDevice)
COPY(copy_to_host, cudaMemcpyDeviceToHost)
COPY(copy_on_device, cudaMemcpyDeviceToDevice)

static cudaError_t fill_words(void *to, uint32_t pattern, size_t size, size_t count,
                              cudaStream_t stream)
{
    CHECK_VALUE((uintptr_t)to % size == 0 && count <= SIZE_MAX / size);
    return fill_box((struct cudaPitchedPtr){to, size * count, 0, 1}, pattern,
                    (struct cudaExtent){size * count, 1, 1}, stream);
}

cudaError_t fill_16(void *to, uint16_t value, size_t count, cudaStream_t stream)
{
    return fill_words(to, value * 0x10001u, sizeof value, count, stream);
}

cudaError_t fill_32(void *to, uint32_t value, size_t count, cudaStream_t stream)
{
    return fill_words(to, value, sizeof value, count, stream);
}

cudaError_t copy_2d(const CUDA_MEMCPY2D *copy, cudaStream_t stream)
{
    CHECK_VALUE(copy);
    if (copy->srcMemoryType == CU_MEMORYTYPE_ARRAY || copy->dstMemoryType == CU_MEMORYTYPE_ARRAY)
        stop_uncovered("the program uses arrays through the driver API, " NOT_COVERED);
    const char *from =
        copy->srcMemoryType == CU_MEMORYTYPE_HOST ? copy->srcHost : (void *)copy->srcDevice;
    char *to = copy->dstMemoryType == CU_MEMORYTYPE_HOST ? copy->dstHost : (void *)copy->dstDevice;
    return cudaMemcpy2DAsync(to + copy->dstY * copy->dstPitch + copy->dstXInBytes, copy->dstPitch,
                             from + copy->srcY * copy->srcPitch + copy->srcXInBytes, copy->srcPitch,
                             copy->WidthInBytes, copy->Height, cudaMemcpyDefault, stream);
}

cudaError_t find_address_range(uint64_t *base, size_t *size, uint64_t address)
{
    ENTER;
    const Region *region = region_at(address);
    CHECK(region, cudaErrorSymbolNotFound);
    SET_IF_GIVEN(base, region->base);
    SET_IF_GIVEN(size, region->size);
    return cudaSuccess;
}
