/* The driver API's errors, and its functions by name. A call that only differs
 * from one of the runtime's in its name is a row of runtime/aliases. */
#include "../runtime/runtime.h"

#include <cuda.h>
#include <stdio.h>

#undef cuGetProcAddress

CUresult cuInit(unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = cudaGetErrorString((cudaError_t)error);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    *name = name_of(driver_error_names, (int)error);
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* A function's second version is NAME_v2, and so on. NULL if that release had none. */
static void *driver_function(const char *name, int release, bool per_thread)
{
    static const char *const suffixes[] = {"_ptsz", "_ptds", ""};
    int version = 0;
    for (const Named *row = driver_releases; row->name; row++)
        version += row->number <= release && !strcmp(row->name, name);
    void *function = NULL;
    for (size_t i = per_thread ? 0 : 2; version && !function && i < COUNT(suffixes); i++) {
        char symbol[256];
        if (version > 1)
            snprintf(symbol, sizeof symbol, "%s_v%d%s", name, version, suffixes[i]);
        else
            snprintf(symbol, sizeof symbol, "%s%s", name, suffixes[i]);
        function = ctk_sysroot_function(symbol);
    }
    return function;
}

CUresult cuGetProcAddress(const char *name, void **function, int release, cuuint64_t flags)
{
    refuse_closed_library(__builtin_return_address(0));
    if (!name || !function)
        return CUDA_ERROR_INVALID_VALUE;
    bool per_thread =
        flags ? flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : per_thread_call;
    *function = driver_function(name, release, per_thread);
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

#if CUDART_VERSION >= 12000
CUresult cuGetProcAddress_v2(const char *name, void **function, int release, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status)
{
    refuse_closed_library(__builtin_return_address(0));
    CUresult error = cuGetProcAddress(name, function, release, flags);
    if (status)
        *status = error ? CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND : CU_GET_PROC_ADDRESS_SUCCESS;
    return error == CUDA_ERROR_NOT_FOUND ? CUDA_SUCCESS : error;
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *status)
{
    return (cudaError_t)cuGetProcAddress_v2(name, function, CUDART_VERSION, flags, (void *)status);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned release,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status)
{
    return (cudaError_t)cuGetProcAddress_v2(name, function, (int)release, flags, (void *)status);
}
#else
cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags)
{
    return (cudaError_t)cuGetProcAddress(name, function, CUDART_VERSION, flags);
}
#endif
