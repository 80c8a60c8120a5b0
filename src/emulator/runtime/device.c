/* The one device: choosing it, its settings, waiting for it and resetting it. */
#include "runtime.h"

#include <stdio.h>

#define DEFAULT_LIMITS                                                                             \
    [cudaLimitStackSize] = 1024, [cudaLimitPrintfFifoSize] = 1 << 20,                              \
    [cudaLimitMallocHeapSize] = 8 << 20, [cudaLimitDevRuntimeSyncDepth] = 2,                       \
    [cudaLimitDevRuntimePendingLaunchCount] = 2048, [cudaLimitMaxL2FetchGranularity] = 64
static struct Settings {
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
    enum cudaFuncCache cache;
} settings = {.limits = {DEFAULT_LIMITS}};

static cudaError_t answer(int *place, int value)
{
    CHECK_VALUE(place);
    *place = value;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return answer(count, 1);
}

cudaError_t cudaGetDevice(int *device)
{
    return answer(device, 0);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    CHECK_VALUE(wanted);
    return answer(device, 0);
}

cudaError_t cudaSetDevice(int device)
{
    CHECK_DEVICE(device);
    return use_context(true);
}

#if CUDART_VERSION >= 12000
cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    CHECK_DEVICE(device);
    return flags & cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
}
#endif

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return answer(version, driver_cuda_version);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device)
{
    CHECK_VALUE(text && size > 0);
    CHECK_DEVICE(device);
    snprintf(text, (size_t)size, GPU_BUS_ID);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text)
{
    CHECK_VALUE(text);
    CHECK(strspn(text, "0:.") == strlen(text), cudaErrorInvalidDevice);
    return answer(device, 0);
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    CHECK_DEVICE(device | peer);
    return answer(can, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer UNUSED, unsigned flags UNUSED)
{
    return noted(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    SET_IF_GIVEN(least, 0);
    SET_IF_GIVEN(greatest, GREATEST_PRIORITY);
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    ENTER_QUERY;
    CHECK_VALUE((size_t)limit < COUNT(settings.limits));
    settings.limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    ENTER_QUERY;
    CHECK_VALUE(value && (size_t)limit < COUNT(settings.limits));
    *value = settings.limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cache)
{
    ENTER_QUERY;
    settings.cache = cache;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *cache)
{
    ENTER_QUERY;
    return answer((int *)cache, (int)settings.cache);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks)
{
    CHECK_VALUE(banks <= cudaSharedMemBankSizeEightByte);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
    return answer((int *)banks, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceSynchronize(void)
{
    LOCKED;
    TRY(use_context(false));
    TRY(check_captures(WAITS_FOR_DEVICE));
    return wait_for(NULL, ALL_WORK);
}

cudaError_t cudaDeviceReset(void)
{
    LOCKED;
    cudaError_t last = cudaPeekAtLastError();
    wait_for(NULL, ALL_WORK);
    cudaGetLastError();
    noted(last);
    device_fault = cudaSuccess;
    show_fault();
    for (size_t i = region_table->count; i--;) {
        RegionKind kind = region_table->entries[i].kind;
        if (kind != REGION_VARIABLE && kind != REGION_CONSTANT && kind != REGION_MANAGED_VARIABLE)
            region_destroy(&region_table->entries[i]);
    }
    destroy_handles();
    reset_registered();
    release_primary_context();
    settings = (struct Settings){.limits = {DEFAULT_LIMITS}};
    return cudaSuccess;
}

/* Also stands for the other calls that have nothing to do here, such as the profiler's. */
cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return cudaSuccess;
}
