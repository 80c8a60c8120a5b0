// CUDA arrays, with their textures and surfaces, against NVIDIA's programming guide. The element
// at (x, y, z) starts as x + 10 y + 100 z, so filtering gives that formula too.
#include "check.h"

#include <initializer_list>

enum Shape {
    LINE,
    PLANE,
    VOLUME,
    LINES,
    PLANES
};
static const cudaExtent extents[] = {{4, 0, 0}, {4, 3, 0}, {4, 3, 2}, {4, 0, 2}, {4, 3, 2}};
static const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
static float *result;

static cudaResourceDesc resource_of(Shape shape)
{
    float values[2][3][4];
    for (int i = 0; i < 24; i++)
        values[i / 12][i / 4 % 3][i % 4] = i / 12 * 100 + i / 4 % 3 * 10 + i % 4;
    cudaMemcpy3DParms copy = {};
    MUST(cudaMalloc3DArray(&copy.dstArray, &floats, extents[shape],
                           cudaArraySurfaceLoadStore | (shape >= LINES ? cudaArrayLayered : 0)));
    copy.srcPtr = {values, sizeof values[0][0], 4, 3};
    copy.extent = {4, extents[shape].height ? 3u : 1u, extents[shape].depth ? 2u : 1u};
    copy.kind = cudaMemcpyHostToDevice;
    MUST(cudaMemcpy3D(&copy));
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = copy.dstArray;
    return resource;
}

__global__ void sample(float *out, cudaTextureObject_t texture, Shape shape, float3 at)
{
    *out = shape == LINE     ? tex1D<float>(texture, at.x)
           : shape == PLANE  ? tex2D<float>(texture, at.x, at.y)
           : shape == VOLUME ? tex3D<float>(texture, at.x, at.y, at.z)
           : shape == LINES  ? tex1DLayered<float>(texture, at.x, at.z)
                             : tex2DLayered<float>(texture, at.x, at.y, at.z);
}

// Wrapping and mirroring come with normalised coordinates.
static float sampled(Shape shape, float3 at, bool filters = false,
                     cudaTextureAddressMode mode = cudaAddressModeClamp)
{
    cudaResourceDesc resource = resource_of(shape);
    cudaTextureDesc sampling = {{mode, mode, mode}, (cudaTextureFilterMode)filters};
    sampling.normalizedCoords = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
    cudaTextureObject_t texture;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sample<<<1, 1>>>(result, texture, shape, at);
    finish_kernels();
    MUST(cudaDestroyTextureObject(texture));
    MUST(cudaFreeArray(resource.res.array.array));
    return *result;
}

static void check_textures()
{
    const float points[] = {2, 12, 112, 102, 112}, blends[] = {2.25, 9.75, 59.75, 102.25, 109.75};
    const float corners[] = {3, 23, 123, 103, 123};
    for (Shape shape : {LINE, PLANE, VOLUME, LINES, PLANES}) {
        EXPECT(sampled(shape, {2.75, 1.25, 1}) == points[shape]);
        EXPECT(sampled(shape, {2.75, 1.25, 1}, true) == blends[shape]);
        EXPECT(sampled(shape, {9, 9, 9}) == corners[shape]);
        EXPECT(sampled(shape, {9, 1, 1}, false, cudaAddressModeBorder) == 0);
    }
    EXPECT(sampled(LINE, {0.6}, true) == 26 / 256.);
    EXPECT(sampled(VOLUME, {1.3, -0.1, 1.2}, false, cudaAddressModeWrap) == 21);
    EXPECT(sampled(VOLUME, {1.3, -0.1, 1.2}, false, cudaAddressModeMirror) == 102);
    EXPECT(sampled(VOLUME, {1.5, 0.5, 2}, true, cudaAddressModeBorder) == 50.5);
}

// Adds 1000 to one element, and reads it again.
template <cudaSurfaceBoundaryMode MODE>
__global__ void add(float *out, cudaSurfaceObject_t surface, Shape shape, int x, int y, int z)
{
    for (int pass = 0; pass < 2; pass++) {
        *out = shape == LINE     ? surf1Dread<float>(surface, x, MODE)
               : shape == PLANE  ? surf2Dread<float>(surface, x, y, MODE)
               : shape == VOLUME ? surf3Dread<float>(surface, x, y, z, MODE)
               : shape == LINES  ? surf1DLayeredread<float>(surface, x, z, MODE)
                                 : surf2DLayeredread<float>(surface, x, y, z, MODE);
        shape == LINE     ? surf1Dwrite(*out + 1000, surface, x, MODE)
        : shape == PLANE  ? surf2Dwrite(*out + 1000, surface, x, y, MODE)
        : shape == VOLUME ? surf3Dwrite(*out + 1000, surface, x, y, z, MODE)
        : shape == LINES  ? surf1DLayeredwrite(*out + 1000, surface, x, z, MODE)
                          : surf2DLayeredwrite(*out + 1000, surface, x, y, z, MODE);
    }
}

template <cudaSurfaceBoundaryMode MODE> float added(Shape shape, int x, int y, int z)
{
    cudaResourceDesc resource = resource_of(shape);
    cudaSurfaceObject_t surface;
    MUST(cudaCreateSurfaceObject(&surface, &resource));
    add<MODE><<<1, 1>>>(result, surface, shape, x * (int)sizeof(float), y, z);
    finish_kernels();
    MUST(cudaDestroySurfaceObject(surface));
    return *result;
}

static void check_surfaces()
{
    const float inner[] = {1002, 1012, 1112, 1102, 1112}, edges[] = {1000, 1020, 1120, 1100, 1120};
    for (Shape shape : {LINE, PLANE, VOLUME, LINES, PLANES}) {
        EXPECT(added<cudaBoundaryModeTrap>(shape, 2, 1, 1) == inner[shape]);
        EXPECT(added<cudaBoundaryModeClamp>(shape, -1, 7, 1) == edges[shape]);
        EXPECT(added<cudaBoundaryModeZero>(shape, 4, 1, 1) == 0);
    }
    EXPECT(added<cudaBoundaryModeZero>(VOLUME, 0, 3, 0) == 0);
}

__global__ void swap_channels(cudaSurfaceObject_t surface)
{
    uchar4 pixel = surf2Dread<uchar4>(surface, 4, 1);
    surf2Dwrite(uchar4{pixel.w, pixel.z, pixel.y, pixel.x}, surface, 4, 1);
}

__global__ void sample_pixel(float4 *out, cudaTextureObject_t texture)
{
    *out = tex2D<float4>(texture, 1, 1);
}

// What a surface writes, a texture on the same array reads.
static void check_pixels()
{
    const uchar4 pixels[4] = {{}, {}, {}, {255, 0, 0, 51}};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaArray_t &array = resource.res.array.array;
    MUST(cudaMallocArray(&array, &format, 2, 2, cudaArraySurfaceLoadStore));
    MUST(cudaMemcpy2DToArray(array, 0, 0, pixels, 8, 8, 2, cudaMemcpyHostToDevice));
    cudaTextureDesc sampling = {{}, cudaFilterModePoint, cudaReadModeNormalizedFloat};
    cudaTextureObject_t texture, surface;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    MUST(cudaCreateSurfaceObject(&surface, &resource));
    swap_channels<<<1, 1>>>(surface);
    sample_pixel<<<1, 1>>>((float4 *)result, texture);
    finish_kernels();
    EXPECT(result[0] == 0.2f && result[1] == 0 && result[3] == 1);
    cudaExtent extent;
    unsigned flags;
    format = {};
    MUST(cudaArrayGetInfo(&format, &extent, &flags, array));
    EXPECT(format.w == 8 && extent.height == 2 && !extent.depth &&
           flags == cudaArraySurfaceLoadStore);
}

static void check_copies()
{
    cudaArray_t a = resource_of(PLANE).res.array.array, b = resource_of(PLANE).res.array.array;
    const cudaMemcpyKind in = cudaMemcpyHostToDevice, out = cudaMemcpyDeviceToHost;
    float host[12] = {-1, -2, -3, -4};
    MUST(cudaMemcpy2DToArrayAsync(a, 8, 1, host, 8, 4, 2, in, 0));
    MUST(cudaMemcpy2DArrayToArray(b, 0, 0, a, 4, 1, 8, 2, cudaMemcpyDeviceToDevice));
    MUST(cudaMemcpy2DFromArray(host, 16, b, 0, 0, 16, 3, out));
    const float expected[] = {11, -1, 2, 3, 21, -3, 12, 13, 20, 21, 22, 23};
    EXPECT(!memcmp(host, expected, sizeof host));
    MUST(cudaMemcpyToArray(a, 12, 0, host, 8, in));
    MUST(cudaMemcpyFromArray(host, a, 8, 0, 16, out));
    EXPECT(host[0] == 2 && host[1] == 11 && host[2] == -1 && host[3] == 11);

    cudaMemcpy3DParms copy = {resource_of(VOLUME).res.array.array, {1, 2, 0}};
    copy.dstPtr = {host, 8, 2, 1}, copy.extent = {2, 1, 2}, copy.kind = out;
    MUST(cudaMemcpy3D(&copy));
    EXPECT(host[0] == 21 && host[3] == 122);
    copy.srcPos.z = 1;
    EXPECT(cudaMemcpy3D(&copy) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2DToArray(a, 12, 0, host, 8, 8, 1, in) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2DToArray(a, 0, 2, host, 8, 8, 2, in) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2DToArray(a, 0, 0, host, 8, 8, 1, out) == cudaErrorInvalidMemcpyDirection);
    EXPECT(cudaMallocArray(&a, &floats, 131073, 1) == cudaErrorInvalidValue);
    cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
    EXPECT(cudaMallocArray(&a, &three, 1, 1) == cudaErrorInvalidChannelDescriptor);
}

int main()
{
    result = shared_array<float>(4);
    check_textures();
    check_surfaces();
    check_pixels();
    check_copies();
    return verdict();
}
