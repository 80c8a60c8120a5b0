// The driver API. Built with -DKERNELS, this is the module that the program loads.
#ifdef KERNELS
__device__ int offset = 100;

extern "C" __global__ void __launch_bounds__(128) scale(char factor, int *values)
{
    values[threadIdx.x] = values[threadIdx.x] * factor + offset;
}
#else
#include "check.h"

#include <cuda.h>
#include <fstream>
#include <sstream>
#ifdef WITH_NVRTC
#include <nvrtc.h>
#endif

#define SUCCEEDS(call) MUST((cudaError_t)(call))

static std::string code_in(const char *path)
{
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
#ifdef WITH_NVRTC
    nvrtcProgram program;
    size_t size;
    const char *options[] = {"-DKERNELS", "-arch=compute_87"};
    SUCCEEDS(nvrtcCreateProgram(&program, text.str().c_str(), path, 0, nullptr, nullptr));
    SUCCEEDS(nvrtcCompileProgram(program, 2, options));
    SUCCEEDS(nvrtcGetPTXSize(program, &size));
    std::string ptx(size, 0);
    SUCCEEDS(nvrtcGetPTX(program, ptx.data()));
    return ptx;
#endif
    return text.str();
}

static void check_launches(CUmodule module, CUfunction scale)
{
    CUstream stream;
    CUdeviceptr offset;
    size_t size;
    int values[4] = {1, 2}, ten = 10;
    struct {
        char factor;
        CUdeviceptr values;
    } given = {3};
    SUCCEEDS(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    EXPECT(cuMemAlloc(&offset, 0) == CUDA_ERROR_INVALID_VALUE);
    SUCCEEDS(cuMemAlloc(&given.values, sizeof values));
    SUCCEEDS(cuMemsetD32(given.values, 0x102, 4));
    SUCCEEDS(cuMemsetD16Async(given.values + 12, 1, 2, stream));
    SUCCEEDS(cuMemcpyHtoD(given.values, values, 8));
    void *arguments[] = {&given.factor, &given.values};
    SUCCEEDS(cuLaunchKernel(scale, 1, 1, 1, 4, 1, 1, 0, stream, arguments, nullptr));
    SUCCEEDS(cuModuleGetGlobal(&offset, &size, module, "offset"));
    EXPECT(size == 4);
    SUCCEEDS(cuMemcpyHtoDAsync(offset, &ten, 4, stream));
    size = sizeof given;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &given, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    SUCCEEDS(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, extra));
    SUCCEEDS(cuMemcpyDtoH(values, given.values, sizeof values));
    EXPECT(values[0] == 319 && values[1] == 106 && values[2] == 874 && values[3] == 0x30003 + 100);
    EXPECT(cuLaunchKernel(scale, 0, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr) ==
           CUDA_ERROR_INVALID_VALUE);
    EXPECT(cuMemcpyDtoH(values, given.values + 4, sizeof values) == CUDA_ERROR_INVALID_VALUE);

    CUDA_MEMCPY2D column = {4,
                            0,
                            CU_MEMORYTYPE_DEVICE,
                            nullptr,
                            given.values,
                            nullptr,
                            8,
                            0,
                            0,
                            CU_MEMORYTYPE_HOST,
                            values,
                            0,
                            nullptr,
                            4,
                            4,
                            2};
    SUCCEEDS(cuMemcpy2D(&column));
    EXPECT(values[0] == 106 && values[1] == 0x30003 + 100);
    SUCCEEDS(cuMemGetAddressRange(&offset, &size, given.values + 5));
    EXPECT(offset == given.values && size == sizeof values);
    SUCCEEDS(cuMemFree(given.values));
}

int main(int, char **argv)
{
    CUcontext context;
    CUmodule module;
    CUfunction scale;
    int threads, blocks;
    const std::string code = code_in(argv[1]);
    SUCCEEDS(cuInit(0));
    EXPECT(cuModuleLoadData(&module, code.c_str()) == CUDA_ERROR_INVALID_CONTEXT);
    SUCCEEDS(cuDevicePrimaryCtxRetain(&context, 0));
    SUCCEEDS(cuCtxSetCurrent(context));
    EXPECT(cuModuleLoadData(&module, "no code") == CUDA_ERROR_INVALID_IMAGE);
    EXPECT(cuModuleLoad(&module, "missing") == CUDA_ERROR_FILE_NOT_FOUND);
    char log[] = "stale";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    if (strstr(argv[1], ".fatbin")) {
        SUCCEEDS(cuModuleLoad(&module, argv[1]));
    } else {
        SUCCEEDS(cuModuleLoadDataEx(&module, code.c_str(), 2, options, values));
        EXPECT(!*log && !values[1]);
    }
    EXPECT(cuModuleGetFunction(&scale, module, "offset") == CUDA_ERROR_NOT_FOUND);
    SUCCEEDS(cuModuleGetFunction(&scale, module, "scale"));
    SUCCEEDS(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, scale));
    EXPECT(threads == 128);
    SUCCEEDS(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, scale, nullptr, 0, 64));
    EXPECT(threads == 64 && blocks > 0);
    check_launches(module, scale);
    SUCCEEDS(cuModuleUnload(module));
    EXPECT(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr) ==
           CUDA_ERROR_INVALID_HANDLE);
    EXPECT(cudaGetLastError() == cudaSuccess);
    return verdict();
}
#endif
