/* The GPU that is described to the program: its properties and attributes. */
#include "runtime.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const Gpu *emulated_gpu(void)
{
    static Gpu gpu;
    if (!gpu.sm) {
        const char *setting = getenv("CTK_EMULATOR_SM");
        gpu = gpu_of(setting ? (unsigned)strtoul(setting, NULL, 10) : board_sms[0]);
    }
    return &gpu;
}

/* The program may clear its environment before it asks. */
__attribute__((constructor)) static void read_environment(void)
{
    emulated_gpu();
    queries_only();
}

uint64_t gpu_memory_bytes(void)
{
    return (uint64_t)emulated_gpu()->memory_gib << 30;
}

unsigned gpu_reserved_shared(void)
{
    return emulated_gpu()->sm >= 80 ? 1024 : 0;
}

unsigned gpu_shared_per_block(void)
{
    return emulated_gpu()->sm < 70 ? DEFAULT_SHARED_BYTES
                                   : emulated_gpu()->shared_kib * 1024 - gpu_reserved_shared();
}

bool gpu_shares_managed_memory(void)
{
    return emulated_gpu()->sm >= 60 && (!emulated_gpu()->integrated || emulated_gpu()->sm > 87);
}

enum {
    CLOCK_KHZ = 1000 * 1000
};

#define ARRAY_LIMITS(ROW, Use, length)                                                             \
    ROW(max##Use##1D, Max##Use##1DWidth, length)                                                   \
    ROW(max##Use##2D [0], Max##Use##2DWidth, MAX_TEXTURE_WIDTH)                                    \
    ROW(max##Use##2D [1], Max##Use##2DHeight, MAX_TEXTURE_HEIGHT)                                  \
    ROW(max##Use##3D [0], Max##Use##3DWidth, MAX_VOLUME_SIDE)                                      \
    ROW(max##Use##3D [1], Max##Use##3DHeight, MAX_VOLUME_SIDE)                                     \
    ROW(max##Use##3D [2], Max##Use##3DDepth, MAX_VOLUME_SIDE)                                      \
    ROW(max##Use##1DLayered [0], Max##Use##1DLayeredWidth, MAX_LAYER_SIDE)                         \
    ROW(max##Use##1DLayered [1], Max##Use##1DLayeredLayers, MAX_LAYERS)                            \
    ROW(max##Use##2DLayered [0], Max##Use##2DLayeredWidth, MAX_LAYER_SIDE)                         \
    ROW(max##Use##2DLayered [1], Max##Use##2DLayeredHeight, MAX_LAYER_SIDE)                        \
    ROW(max##Use##2DLayered [2], Max##Use##2DLayeredLayers, MAX_LAYERS)

/* Each property, its attribute, and its value. All others are zero: the feature is absent. */
#define PROPERTIES(ROW)                                                                            \
    ROW(major, ComputeCapabilityMajor, emulated_gpu()->sm / 10)                                    \
    ROW(minor, ComputeCapabilityMinor, emulated_gpu()->sm % 10)                                    \
    ROW(integrated, Integrated, emulated_gpu()->integrated)                                        \
    ROW(multiProcessorCount, MultiProcessorCount, emulated_gpu()->multiprocessors)                 \
    ROW(warpSize, WarpSize, 32)                                                                    \
    ROW(maxThreadsPerBlock, MaxThreadsPerBlock, MAX_BLOCK_THREADS)                                 \
    ROW(maxThreadsDim[0], MaxBlockDimX, MAX_BLOCK_THREADS)                                         \
    ROW(maxThreadsDim[1], MaxBlockDimY, MAX_BLOCK_THREADS)                                         \
    ROW(maxThreadsDim[2], MaxBlockDimZ, MAX_BLOCK_DEPTH)                                           \
    ROW(maxGridSize[0], MaxGridDimX, INT_MAX)                                                      \
    ROW(maxGridSize[1], MaxGridDimY, MAX_GRID_HEIGHT)                                              \
    ROW(maxGridSize[2], MaxGridDimZ, MAX_GRID_HEIGHT)                                              \
    ROW(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor,                                  \
        emulated_gpu()->threads_per_multiprocessor)                                                \
    ROW(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor,                                    \
        emulated_gpu()->blocks_per_multiprocessor)                                                 \
    ROW(regsPerBlock, MaxRegistersPerBlock, REGISTER_FILE)                                         \
    ROW(regsPerMultiprocessor, MaxRegistersPerMultiprocessor, REGISTER_FILE)                       \
    ROW(sharedMemPerBlock, MaxSharedMemoryPerBlock, DEFAULT_SHARED_BYTES)                          \
    ROW(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, gpu_shared_per_block())              \
    ROW(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor,                              \
        emulated_gpu()->shared_kib * 1024)                                                         \
    ROW(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock, gpu_reserved_shared())            \
    ROW(totalConstMem, TotalConstantMemory, 65536)                                                 \
    ROW(memPitch, MaxPitch, INT_MAX)                                                               \
    ROW(textureAlignment, TextureAlignment, TEXTURE_ALIGNMENT)                                     \
    ROW(texturePitchAlignment, TexturePitchAlignment, TEXTURE_PITCH_ALIGNMENT)                     \
    ROW(maxTexture2DLinear[0], MaxTexture2DLinearWidth, MAX_TEXTURE_WIDTH)                         \
    ROW(maxTexture2DLinear[1], MaxTexture2DLinearHeight, MAX_PITCHED_HEIGHT)                       \
    ROW(maxTexture2DLinear[2], MaxTexture2DLinearPitch, 2097120)                                   \
    ARRAY_LIMITS(ROW, Texture, MAX_TEXTURE_WIDTH)                                                  \
    ARRAY_LIMITS(ROW, Surface, MAX_LAYER_SIDE)                                                     \
    ROW(surfaceAlignment, SurfaceAlignment, 512)                                                   \
    ROW(memoryBusWidth, GlobalMemoryBusWidth, 256)                                                 \
    ROW(l2CacheSize, L2CacheSize, 4 << 20)                                                         \
    ROW(asyncEngineCount, AsyncEngineCount, 2)                                                     \
    ROW(concurrentKernels, ConcurrentKernels, 1)                                                   \
    ROW(streamPrioritiesSupported, StreamPrioritiesSupported, 1)                                   \
    ROW(globalL1CacheSupported, GlobalL1CacheSupported, 1)                                         \
    ROW(localL1CacheSupported, LocalL1CacheSupported, 1)                                           \
    ROW(computePreemptionSupported, ComputePreemptionSupported, 1)                                 \
    ROW(cooperativeLaunch, CooperativeLaunch, 1)                                                   \
    ROW(unifiedAddressing, UnifiedAddressing, 1)                                                   \
    ROW(canMapHostMemory, CanMapHostMemory, 1)                                                     \
    ROW(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem, 1)                   \
    ROW(managedMemory, ManagedMemory, 1)                                                           \
    ROW(concurrentManagedAccess, ConcurrentManagedAccess, gpu_shares_managed_memory())

#define SET_PROPERTY(field, name, value) properties->field = (value);
#define ATTRIBUTE_ROW(field, name, value) {cudaDevAttr##name, (int)(value)},

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    CHECK_VALUE(properties);
    CHECK_DEVICE(device);
    memset(properties, 0, sizeof *properties);
    snprintf(properties->name, sizeof properties->name, "%s", emulated_gpu()->name);
    memcpy(&properties->uuid, GPU_UUID_BYTES, sizeof properties->uuid);
    properties->totalGlobalMem = gpu_memory_bytes();
    PROPERTIES(SET_PROPERTY)
#if CUDART_VERSION >= 12000
    properties->hostRegisterSupported = properties->memoryPoolsSupported = 1;
#endif
#if CUDART_VERSION < 13000
    properties->clockRate = properties->memoryClockRate = CLOCK_KHZ;
    properties->deviceOverlap = 1;
    properties->maxTexture1DLinear = MAX_LINEAR_TEXELS;
#endif
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    const struct {
        enum cudaDeviceAttr attribute;
        int value;
    } attributes[] = {{cudaDevAttrClockRate, CLOCK_KHZ},    {cudaDevAttrMemoryClockRate, CLOCK_KHZ},
                      {cudaDevAttrGpuOverlap, 1},           {cudaDevAttrHostRegisterSupported, 1},
                      {cudaDevAttrMemoryPoolsSupported, 1}, PROPERTIES(ATTRIBUTE_ROW)};
    CHECK_VALUE(value);
    CHECK_DEVICE(device);
#if CUDART_VERSION >= 11080
    CHECK_VALUE(attribute > 0 && attribute < cudaDevAttrMax);
#endif
    *value = 0;
    for (size_t i = 0; i < COUNT(attributes); i++)
        if (attributes[i].attribute == attribute)
            *value = attributes[i].value;
    return cudaSuccess;
}
