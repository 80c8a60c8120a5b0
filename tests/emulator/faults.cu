// Does the wrong or uncovered thing that its argument names, prints the errors, and exits with 0.
#include "check.h"

#include <cassert>
#include <string>

__constant__ int constants[4];

// Only thread 5 of block 1 goes wrong.
__device__ bool is_culprit()
{
    return blockIdx.x == 1 && threadIdx.x == 5;
}

__global__ void store(int *values, long index)
{
    if (is_culprit())
        values[index] = 1;
}

__global__ void read_shared(int *values, int index)
{
    __shared__ int first[64], second[64];
    first[threadIdx.x] = second[threadIdx.x] = index;
    __syncthreads();
    values[0] = first[is_culprit() ? index : 0] + second[1];
}

__global__ void write_dynamic(int index)
{
    extern __shared__ volatile int dynamic[];
    dynamic[is_culprit() ? index : 0] = 1;
}

__global__ void read_local(int *values, int index)
{
    volatile int local[8];
    local[threadIdx.x % 8] = 1;
    values[0] = local[is_culprit() ? index : 0];
}

__global__ void read_constant(int *values, int index)
{
    values[0] = constants[is_culprit() ? index : 0];
}

__device__ __noinline__ int descend(int depth)
{
    return depth ? descend(depth + 1) * 3 + depth : 0;
}

__global__ void recurse(int *values)
{
    values[0] = descend(is_culprit());
}

__global__ void call(void (*function)())
{
    if (is_culprit())
        function();
}

__global__ void split_barriers()
{
    if (is_culprit())
        __syncwarp();
    __syncthreads();
}

__global__ void short_barrier()
{
    asm volatile("bar.sync 1, 128;");
}

__global__ void wait_for_ever(volatile int *flag)
{
    if (is_culprit())
        while (!*flag)
            ;
    __syncthreads();
    if (blockIdx.x == 1)
        *flag = 1;
}

__global__ void wrong_mask(int *values, unsigned mask)
{
    values[0] = __shfl_sync(is_culprit() ? mask : 1u << threadIdx.x % 32, 1, threadIdx.x);
}

__global__ void check_thread()
{
    assert(!is_culprit());
}

__global__ void trap()
{
    if (is_culprit())
        __trap();
}

__global__ void read_texture(int *values, cudaTextureObject_t texture)
{
    if (is_culprit())
        values[0] = tex1Dfetch<int>(texture, 0);
}

__global__ void read_cubemap(int *values, cudaTextureObject_t texture)
{
    if (texture)
        values[0] = texCubemap<int>(texture, 0, 0, 0);
}

__global__ void write_surface(cudaSurfaceObject_t surface, int x, int y)
{
    if (is_culprit())
        surf2Dwrite(1, surface, x, y);
}

static cudaSurfaceObject_t make_surface(bool frees_array = false)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaSurfaceObject_t surface;
    MUST(cudaMallocArray(&resource.res.array.array, &format, 4, 3, cudaArraySurfaceLoadStore));
    MUST(cudaCreateSurfaceObject(&surface, &resource));
    if (frees_array)
        MUST(cudaFreeArray(resource.res.array.array));
    return surface;
}

__global__ void multiply_matrices(int *values)
{
#if __CUDA_ARCH__ >= 750
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%2}, {%0, %1};"
                 : "+r"(values[0]), "+r"(values[1])
                 : "r"(values[2]));
#endif
}

int main(int, char **argv)
{
    std::string what = argv[1];
    int *values, host[4];
    cudaGraph_t graph;
    MUST(cudaMalloc(&values, 100 * sizeof(int)));
    MUST(cudaMemset(values, 0, 100 * sizeof(int)));
    // clang-format off
    if (what == "nothing") store<<<2, 64>>>(values, 99), read_cubemap<<<1, 1>>>(values, 0);
    if (what == "overrun") store<<<2, 64>>>(values, 100);
    if (what == "underrun") store<<<2, 64>>>(values, -1);
    if (what == "null") store<<<2, 64>>>(nullptr, 0);
    if (what == "host") store<<<2, 64>>>(host, 0);
    if (what == "freed") cudaFree(values), store<<<2, 64>>>(values, 0);
    if (what == "misaligned") store<<<2, 64>>>((int *)((char *)values + 2), 0);
    if (what == "shared") read_shared<<<2, 64>>>(values, 64);
    if (what == "dynamic") write_dynamic<<<2, 64, 40>>>(10);
    if (what == "local") read_local<<<2, 64>>>(values, 8);
    if (what == "constant") read_constant<<<2, 64>>>(values, 4);
    if (what == "recursion") recurse<<<2, 64>>>(values);
    if (what == "call") call<<<2, 64>>>(nullptr);
    if (what == "split") split_barriers<<<2, 64>>>();
    if (what == "short") short_barrier<<<2, 64>>>();
    if (what == "spin") wait_for_ever<<<2, 64>>>(values);
    if (what == "mask") wrong_mask<<<2, 64>>>(values, 1);
    if (what == "assert") check_thread<<<2, 64>>>();
    if (what == "trap") trap<<<2, 64>>>();
    if (what == "texture") read_texture<<<2, 64>>>(values, 1);
    if (what == "surface") write_surface<<<2, 64>>>(make_surface(), 16, 0);
    if (what == "surface-byte") write_surface<<<2, 64>>>(make_surface(), 1, 0);
    if (what == "array") write_surface<<<2, 64>>>(make_surface(true), 0, 0);
    if (what == "batch") store<<<2, 64>>>(values, 0), store<<<2, 64>>>(values, 100), store<<<2, 64>>>(nullptr, 0);
    if (what == "mipmap") cudaMallocMipmappedArray(nullptr, nullptr, {}, 1);
    if (what == "graph-memory") cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal), cudaMallocAsync(&values, 4, cudaStreamPerThread);
    if (what == "cubemap") read_cubemap<<<1, 1>>>(values, 1);
    if (what == "question") return cudaDeviceGetP2PAttribute(host, cudaDevP2PAttrAccessSupported, 0, 0) != cudaErrorNotSupported;
    if (what == "handle") cudaIpcGetMemHandle(nullptr, values);
    if (what == "abandoned") return cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal) || cudaDeviceReset() || cudaMalloc(&values, 4);
    if (what == "tensor") multiply_matrices<<<1, 32>>>(values);
    if (what == "graph") cudaGraphCreate(&graph, 0);
    if (what == "dereference") return *(volatile int *)values;
    // clang-format on
    printf("launch: %s\n", cudaGetErrorName(cudaGetLastError()));
    printf("wait: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("last: %s\n", cudaGetErrorName(cudaGetLastError()));
    printf("last again: %s\n", cudaGetErrorName(cudaGetLastError()));
    printf("later: %s\n", cudaGetErrorName(cudaMalloc(&values, 4)));
}
