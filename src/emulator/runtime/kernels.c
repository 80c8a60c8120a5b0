/* A kernel's attributes, and occupancy. */
#include "runtime.h"

/* PTX does not say how many registers the machine code takes. This many never limit a launch. */
enum {
    ASSUMED_REGISTERS = 32,
    SHARED_GRANULE = 128
};

unsigned kernel_max_threads(const Description *kernel)
{
    const unsigned *required = kernel->required_block;
    unsigned limit = required[0] ? required[0] * required[1] * required[2] : kernel->max_threads;
    return limit && limit < MAX_BLOCK_THREADS ? limit : MAX_BLOCK_THREADS;
}

unsigned blocks_per_multiprocessor(const Registered *kernel, unsigned threads,
                                   uint64_t dynamic_shared)
{
    const Gpu *gpu = emulated_gpu();
    if (threads > MAX_BLOCK_THREADS || dynamic_shared > kernel->dynamic_shared_limit)
        return 0;
    uint64_t shared = round_up(
        kernel->symbol->static_shared + dynamic_shared + gpu_reserved_shared(), SHARED_GRANULE);
    uint64_t blocks = gpu->threads_per_multiprocessor / round_up(threads, 32);
    if (shared)
        blocks = MIN(blocks, gpu->shared_kib * 1024 / shared);
    return (unsigned)MIN(blocks, gpu->blocks_per_multiprocessor);
}

cudaError_t count_active_blocks(int *blocks, const void *host, int threads, size_t shared,
                                unsigned flags)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(blocks && threads > 0 && flags <= cudaOccupancyDisableCachingOverride);
    *blocks = (int)blocks_per_multiprocessor(kernel, (unsigned)threads, shared);
    return cudaSuccess;
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared, const void *host, int blocks,
                                                      int threads)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(shared && blocks > 0 && threads > 0);
    CHECK_VALUE(blocks_per_multiprocessor(kernel, (unsigned)threads, 0) >= (unsigned)blocks);
    uint64_t each =
        emulated_gpu()->shared_kib * 1024 / (unsigned)blocks / SHARED_GRANULE * SHARED_GRANULE;
    each -= kernel->symbol->static_shared + gpu_reserved_shared();
    *shared = each < kernel->dynamic_shared_limit ? each : kernel->dynamic_shared_limit;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *host)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(attributes);
    const Description *function = kernel->symbol;
    unsigned binary_sm = kernel->image->binary_sm ? kernel->image->binary_sm : emulated_gpu()->sm;
    /* Libraries choose their launches by ptxVersion, so it is that of the code that really runs. */
    *attributes =
        (struct cudaFuncAttributes){.sharedSizeBytes = kernel->symbol->static_shared,
                                    .localSizeBytes = function->local_bytes,
                                    .maxThreadsPerBlock = (int)kernel_max_threads(function),
                                    .numRegs = ASSUMED_REGISTERS,
                                    .ptxVersion = (int)function->target,
                                    .binaryVersion = (int)binary_sm,
                                    .maxDynamicSharedSizeBytes = (int)kernel->dynamic_shared_limit,
                                    .preferredShmemCarveout = kernel->carveout};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *host, enum cudaFuncAttribute attribute, int value)
{
    ENTER_KERNEL(kernel, host);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        CHECK_VALUE(value >= 0 &&
                    kernel->symbol->static_shared + (unsigned)value <= gpu_shared_per_block());
        kernel->dynamic_shared_limit = (unsigned)value;
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        CHECK_VALUE(value >= cudaSharedmemCarveoutDefault &&
                    value <= cudaSharedmemCarveoutMaxShared);
        kernel->carveout = value;
    } else {
        CHECK_VALUE(attribute > cudaFuncAttributePreferredSharedMemoryCarveout &&
                    attribute < cudaFuncAttributeMax);
        kernel->symbol->needs_cluster = true;
    }
    return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void *host, enum cudaFuncCache cache)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(cache <= cudaFuncCachePreferEqual);
    return cudaSuccess;
}

cudaError_t cudaFuncSetSharedMemConfig(const void *host, enum cudaSharedMemConfig banks)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(banks <= cudaSharedMemBankSizeEightByte);
    return cudaSuccess;
}

cudaError_t cudaFuncGetName(const char **name, const void *host)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(name);
    *name = kernel->name;
    return cudaSuccess;
}

cudaError_t cudaFuncGetParamInfo(const void *host, size_t number, size_t *offset, size_t *size)
{
    ENTER_KERNEL(kernel, host);
    const Description *function = kernel->symbol;
    CHECK_VALUE(offset && number < function->parameter_count);
    *offset = function->parameters[number].address;
    SET_IF_GIVEN(size, function->parameters[number].size);
    return cudaSuccess;
}
