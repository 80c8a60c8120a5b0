/* The device and its contexts. Each thread has a stack of them; all share memory and streams. */
#include "../runtime/runtime.h"

#include <cuda.h>
#include <stdio.h>

#undef cuDeviceTotalMem
#undef cuDeviceGetUuid

struct CUctx_st {
    unsigned flags;
    bool destroyed;
};

static struct CUctx_st primary;
static unsigned primary_retains;
static bool runtime_has_primary;
static _Thread_local CUcontext *stack;
static _Thread_local size_t depth;

static CUcontext current(void)
{
    return depth ? stack[depth - 1] : NULL;
}

/* The body of a call about a context. */
#define WITH_CONTEXT(context, valid, statement)                                                    \
    LOCKED;                                                                                        \
    if (!(context) || (context)->destroyed)                                                        \
        return CUDA_ERROR_INVALID_CONTEXT;                                                         \
    if (!(valid))                                                                                  \
        return CUDA_ERROR_INVALID_VALUE;                                                           \
    (statement);                                                                                   \
    return CUDA_SUCCESS
#define WITH_DEVICE(valid, statement)                                                              \
    if (device)                                                                                    \
        return CUDA_ERROR_INVALID_DEVICE;                                                          \
    WITH_CONTEXT(&primary, valid, statement)

cudaError_t use_context(bool replaces)
{
    LOCKED;
    if (!driver_call && (replaces || !depth))
        cuCtxSetCurrent(&primary);
    runtime_has_primary |= !driver_call && current() == &primary;
    return depth && !current()->destroyed ? cudaSuccess : cudaErrorDeviceUninitialized;
}

void release_primary_context(void)
{
    runtime_has_primary = false;
    primary.flags = 0;
}

CUresult cuDeviceGet(CUdevice *handle, int device)
{
    WITH_DEVICE(handle, *handle = device);
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
    int sm = (int)emulated_gpu()->sm;
    WITH_DEVICE(major && minor, (*major = sm / 10, *minor = sm % 10));
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    WITH_DEVICE(name && size > 0, snprintf(name, (size_t)size, "%s", emulated_gpu()->name));
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    WITH_DEVICE(bytes, *bytes = gpu_memory_bytes());
}

/* Scripts that load the driver by hand get this first version. */
CUresult cuDeviceTotalMem(unsigned *bytes, CUdevice device)
{
    WITH_DEVICE(bytes, *bytes = (unsigned)MIN(gpu_memory_bytes(), UINT32_MAX));
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    WITH_DEVICE(uuid, memcpy(uuid, GPU_UUID_BYTES, sizeof *uuid));
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    WITH_CONTEXT(context, true, *APPEND(stack, depth) = context);
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    SET_IF_GIVEN(context, current());
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    cuCtxPopCurrent_v2(NULL);
    return context ? cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    *context = current();
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    struct CUctx_st created = {.flags = flags};
    WITH_DEVICE(context, cuCtxPushCurrent_v2(*context = COPY_OF(created)));
}

CUresult cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *limits, int count, unsigned flags,
                        CUdevice device)
{
    return limits && count ? CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY
                           : cuCtxCreate_v2(context, flags, device);
}

#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *given, unsigned flags,
                        CUdevice device)
{
    return cuCtxCreate_v3(context, given ? given->execAffinityParams : NULL,
                          given ? given->numExecAffinityParams : 0, flags, device);
}
#endif

CUresult cuCtxDestroy_v2(CUcontext context)
{
    WITH_CONTEXT(context, context != &primary,
                 (context->destroyed = true, depth -= context == current()));
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    WITH_CONTEXT(current(), device, *device = 0);
}

CUresult cuCtxGetFlags(unsigned *flags)
{
    WITH_CONTEXT(current(), flags, *flags = current()->flags);
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned *version)
{
    WITH_CONTEXT(context ? context : current(), version, *version = 3020);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    WITH_DEVICE(context, (*context = &primary, primary_retains++));
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    WITH_DEVICE(primary_retains, primary_retains--);
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags)
{
    WITH_DEVICE(true, primary.flags = flags);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    WITH_DEVICE(flags && active,
                (*flags = primary.flags, *active = primary_retains || runtime_has_primary));
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    ENTER_QUERY;
    CHECK_VALUE(!(flags & ~(unsigned)cudaDeviceMask));
    primary.flags = flags;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    ENTER_QUERY;
    CHECK_VALUE(flags);
    *flags = current()->flags | cudaDeviceMapHost;
    return cudaSuccess;
}
