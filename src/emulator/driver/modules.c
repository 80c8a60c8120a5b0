/* Modules and their kernels. The driver's names for these functions are in runtime/aliases. A
 * module is an Image, and a function is a Registered that stands for itself. */
#include "../runtime/runtime.h"

#include <cuda.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Nothing is compiled, so the logs are empty and the other options mean nothing. */
cudaError_t load_module(Image **module, const void *code, unsigned count,
                        const CUjit_option *options, char **values)
{
    TRY(need_device());
    ENTER;
    CHECK_VALUE(module && code && (!count || (options && values)));
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER)
            SET_IF_GIVEN(values[i], '\0');
        if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ||
            options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            values[i] = NULL;
    }
    Image image = {.wrapper = code};
    TRY(image_load_code(&image));
    *module = COPY_OF(image);
    return cudaSuccess;
}

cudaError_t load_module_file(Image **module, const char *path)
{
    CHECK_VALUE(path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    CHECK(file >= 0, cudaErrorFileNotFound);
    char *code = read_all(file);
    close(file);
    cudaError_t error = load_module(module, code, 0, NULL, NULL);
    free(code);
    return error;
}

cudaError_t unload_module(Image *module)
{
    ENTER;
    CHECK(module && module->wrapper, cudaErrorInvalidResourceHandle);
    module->wrapper = NULL;
    return cudaSuccess;
}

cudaError_t find_in_module(Registered **entry, Image *module, const char *name, bool is_variable)
{
    ENTER;
    CHECK(module && module->wrapper, cudaErrorInvalidResourceHandle);
    CHECK_VALUE(entry && name);
    Registered *found = register_by_name(module, name);
    CHECK(found && found->is_kernel != is_variable, cudaErrorSymbolNotFound);
    *entry = found;
    return cudaSuccess;
}

cudaError_t find_module_variable(uint64_t *address, size_t *size, Image *module, const char *name)
{
    Registered *variable;
    TRY(find_in_module(&variable, module, name, true));
    SET_IF_GIVEN(address, variable->symbol->address);
    SET_IF_GIVEN(size, variable->symbol->size);
    return cudaSuccess;
}

cudaError_t function_of_kernel(const void **function, const void *host)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(function);
    *function = host;
    return cudaSuccess;
}

cudaError_t get_kernel_attribute(int *value, unsigned attribute, const void *kernel)
{
    struct cudaFuncAttributes all;
    TRY(cudaFuncGetAttributes(&all, kernel));
    /* In the order of CUfunction_attribute. Those that follow are about clusters. */
    const int values[] = {all.maxThreadsPerBlock,
                          (int)all.sharedSizeBytes,
                          (int)all.constSizeBytes,
                          (int)all.localSizeBytes,
                          all.numRegs,
                          all.ptxVersion,
                          all.binaryVersion,
                          all.cacheModeCA,
                          all.maxDynamicSharedSizeBytes,
                          all.preferredShmemCarveout};
    CHECK_VALUE(value && attribute < CU_FUNC_ATTRIBUTE_MAX);
    *value = attribute < COUNT(values) ? values[attribute] : 0;
    return cudaSuccess;
}

cudaError_t suggest_block_size(int *grid, int *block, const void *host,
                               CUoccupancyB2DSize shared_for, size_t shared, int limit)
{
    ENTER_KERNEL(kernel, host);
    CHECK_VALUE(grid && block && limit >= 0);
    *grid = *block = 0;
    int most = (int)kernel_max_threads(kernel->symbol);
    for (int threads = limit ? MIN(limit, most) : most; threads;
         threads = (threads - 1) / 32 * 32) {
        int blocks = (int)(emulated_gpu()->multiprocessors *
                           blocks_per_multiprocessor(kernel, (unsigned)threads,
                                                     shared_for ? shared_for(threads) : shared));
        if (blocks * threads > *grid * *block)
            *grid = blocks, *block = threads;
    }
    return cudaSuccess;
}

/* In place of a list of arguments, `extra` may name one buffer that holds them all. */
cudaError_t launch_function(const void *host, unsigned x, unsigned y, unsigned z, unsigned width,
                            unsigned height, unsigned depth, unsigned shared, cudaStream_t stream,
                            void **arguments, void **extra)
{
    ENTER_KERNEL(kernel, host);
    const Description *function = kernel->symbol;
    void *unpacked[function->parameter_count + 1];
    char *buffer = NULL;
    const size_t *size = NULL;
    for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        buffer = *extra == CU_LAUNCH_PARAM_BUFFER_POINTER ? extra[1] : buffer;
        size = *extra == CU_LAUNCH_PARAM_BUFFER_SIZE ? extra[1] : size;
    }
    CHECK_VALUE(!buffer || (!arguments && size && *size >= function->parameter_bytes));
    for (size_t i = 0; buffer && i < function->parameter_count; i++)
        unpacked[i] = buffer + function->parameters[i].address;
    return cudaLaunchKernel(host, (dim3){x, y, z}, (dim3){width, height, depth},
                            buffer ? unpacked : arguments, shared, stream);
}

cudaError_t launch_cooperative_function(const void *host, unsigned x, unsigned y, unsigned z,
                                        unsigned width, unsigned height, unsigned depth,
                                        unsigned shared, cudaStream_t stream, void **arguments)
{
    return cudaLaunchCooperativeKernel(host, (dim3){x, y, z}, (dim3){width, height, depth},
                                       arguments, shared, stream);
}
