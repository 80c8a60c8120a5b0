/* Device, pinned, registered and managed memory. */
#include "runtime.h"

static uint64_t memory_in_use(void)
{
    return region_table->bytes[REGION_DEVICE] + region_table->bytes[REGION_VARIABLE];
}

static cudaError_t allocate_region(void **pointer, RegionKind kind, size_t size, unsigned flags,
                                   bool in_stream)
{
    TRY(need_device());
    ENTER;
    TRY(in_stream ? cudaSuccess : check_captures(IS_UNSAFE));
    CHECK_VALUE(pointer && (size || !driver_call || in_stream || kind == REGION_PINNED));
    *pointer = NULL;
    if (!size)
        return cudaSuccess;
    /* A stream may be about to free some. */
    if (size > gpu_memory_bytes() - memory_in_use() && size <= gpu_memory_bytes())
        TRY(wait_for(NULL, ALL_WORK));
    CHECK(size <= gpu_memory_bytes() - memory_in_use(), cudaErrorMemoryAllocation);
    Region *region = region_create(kind, size, NULL);
    CHECK(region, cudaErrorMemoryAllocation);
    region->flags = flags;
    if (kind == REGION_MANAGED)
        guard_managed_memory();
    *pointer = (void *)(uintptr_t)region->base;
    return cudaSuccess;
}

cudaError_t free_region(void *pointer, RegionKind kind, RegionKind other_kind)
{
    ENTER_QUERY; /* cudaFree(0) is the usual way to start the runtime */
    if (!pointer)
        return cudaSuccess;
    TRY(check_captures(IS_UNSAFE));
    TRY(wait_for(NULL, ALL_WORK));
    Region *region = region_at((uintptr_t)pointer);
    CHECK_VALUE(region && region->base == (uintptr_t)pointer);
    CHECK_VALUE(region->kind == kind || region->kind == other_kind);
    region_destroy(region);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return allocate_region(pointer, REGION_DEVICE, size, 0, false);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    size_t size;
    CHECK_VALUE(pitch);
    *pitch = round_up(width, TEXTURE_ALIGNMENT);
    CHECK(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &size),
          cudaErrorMemoryAllocation);
    return cudaMalloc(pointer, size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitched, struct cudaExtent extent)
{
    size_t rows;
    CHECK_VALUE(pitched);
    CHECK(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    pitched->xsize = extent.width;
    pitched->ysize = extent.height;
    return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    CHECK_VALUE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    return allocate_region(pointer, REGION_MANAGED, size, flags, false);
}

cudaError_t cudaFree(void *pointer)
{
    return free_region(pointer, REGION_DEVICE, REGION_MANAGED);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    CHECK_VALUE(flags <=
                (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return allocate_region(pointer, REGION_PINNED, size, flags, false);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return free_region(pointer, REGION_PINNED, REGION_PINNED);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags)
{
    ENTER;
    CHECK_VALUE(pointer && size && !((uintptr_t)pointer >> WINDOW_SHIFT));
    const Region *earlier = region_at((uintptr_t)pointer);
    CHECK_VALUE(!earlier || earlier->kind == REGION_REGISTERED);
    const Region *last = region_before((uintptr_t)pointer + size - 1);
    CHECK(!last || last->base + last->size <= (uintptr_t)pointer,
          cudaErrorHostMemoryAlreadyRegistered);
    Region *region = region_create(REGION_REGISTERED, size, pointer);
    CHECK(region, cudaErrorMemoryAllocation);
    region->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer)
{
    ENTER;
    CHECK_VALUE(pointer);
    CHECK(region_at((uintptr_t)pointer), cudaErrorHostMemoryNotRegistered);
    return free_region(pointer, REGION_REGISTERED, REGION_REGISTERED);
}

enum cudaMemoryType memory_type(const void *pointer)
{
    const Region *region = region_at((uintptr_t)pointer);
    if (!region)
        return cudaMemoryTypeUnregistered;
    if (region->kind == REGION_PINNED || region->kind == REGION_REGISTERED)
        return cudaMemoryTypeHost;
    return region->kind >= REGION_MANAGED ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags)
{
    ENTER;
    CHECK_VALUE(device && !flags && memory_type(host) == cudaMemoryTypeHost);
    *device = host;
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *host)
{
    ENTER;
    CHECK_VALUE(flags && memory_type(host) == cudaMemoryTypeHost);
    *flags = region_at((uintptr_t)host)->flags | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    ENTER;
    CHECK_VALUE(attributes);
    enum cudaMemoryType type = memory_type(pointer);
    bool known = type != cudaMemoryTypeUnregistered;
    *attributes = (struct cudaPointerAttributes){
        .type = type,
        .device = known ? 0 : cudaInvalidDeviceId,
        .devicePointer = known ? (void *)pointer : NULL,
        .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)pointer};
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    ENTER_QUERY;
    SET_IF_GIVEN(available, gpu_memory_bytes() - memory_in_use());
    SET_IF_GIVEN(total, gpu_memory_bytes());
    return cudaSuccess;
}

/* Managed memory never moves here, so advice about it is only checked. */
static cudaError_t check_range(const void *pointer, size_t size, int device)
{
    ENTER;
    CHECK_VALUE(size && memory_type(pointer) == cudaMemoryTypeManaged);
    CHECK_VALUE(region_at((uintptr_t)pointer) == region_at((uintptr_t)pointer + size - 1));
    CHECK(device == cudaCpuDeviceId || (device == 0 && gpu_shares_managed_memory()),
          cudaErrorInvalidDevice);
    return cudaSuccess;
}

/* CUDA 13 gave the plain names to the forms that take a location. */
#if CUDART_VERSION < 13000
#define WITH_NUMBER(name) name
#define WITH_LOCATION(name) name##_v2
#else
#define WITH_NUMBER(name) older_##name
#define WITH_LOCATION(name) name
#endif

cudaError_t WITH_NUMBER(cudaMemAdvise)(const void *pointer, size_t size,
                                       enum cudaMemoryAdvise advice, int device)
{
    bool names_device =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    return check_range(pointer, size, names_device ? device : cudaCpuDeviceId);
}

cudaError_t WITH_NUMBER(cudaMemPrefetchAsync)(const void *pointer, size_t size, int device,
                                              cudaStream_t handle)
{
    ENTER_STREAM(stream, handle);
    CHECK(gpu_shares_managed_memory(), cudaErrorInvalidDevice);
    return check_range(pointer, size, device);
}

#if CUDART_VERSION >= 12020
static int device_at(struct cudaMemLocation location)
{
    return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

cudaError_t WITH_LOCATION(cudaMemPrefetchAsync)(const void *pointer, size_t size,
                                                struct cudaMemLocation location, unsigned flags,
                                                cudaStream_t stream)
{
    CHECK_VALUE(!flags);
    return WITH_NUMBER(cudaMemPrefetchAsync)(pointer, size, device_at(location), stream);
}

cudaError_t WITH_LOCATION(cudaMemAdvise)(const void *pointer, size_t size,
                                         enum cudaMemoryAdvise advice,
                                         struct cudaMemLocation location)
{
    return WITH_NUMBER(cudaMemAdvise)(pointer, size, advice, device_at(location));
}
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *pointer, size_t size,
                                     unsigned flags)
{
    ENTER_STREAM(stream, handle);
    Region *region = region_at((uintptr_t)pointer);
    CHECK_VALUE(region && is_managed(region->kind) && (!size || size == region->size));
    CHECK_VALUE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                (flags == cudaMemAttachSingle && stream != &legacy_stream));
    region->attachment = flags;
    region->stream = stream;
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle)
{
    TRY(need_device());
    ENTER_STREAM(stream, handle);
    if (is_capturing(stream))
        stop_uncovered("the program allocates memory in a graph, " NOT_COVERED);
    return allocate_region(pointer, REGION_DEVICE, size, 0, true);
}

static void run_free(void *pointer, size_t size UNUSED)
{
    Region *region = region_at(*(uintptr_t *)pointer);
    if (region)
        region_destroy(region);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    ENTER_STREAM(stream, handle);
    if (!pointer)
        return cudaSuccess;
    Region *region = region_at((uintptr_t)pointer);
    CHECK_VALUE(region && region->base == (uintptr_t)pointer && region->kind == REGION_DEVICE);
    CHECK_VALUE(!region->stream && !is_capturing(stream));
    region->stream = stream;
    enqueue(stream, (Work){WORK_PROMPT, run_free, .data = COPY_OF(pointer)});
    return cudaSuccess;
}

/* The default pool, which keeps nothing back. Only its threshold can be read and set. */
static uint64_t release_threshold;
#define DEFAULT_POOL ((cudaMemPool_t)&release_threshold)

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    CHECK_VALUE(pool);
    CHECK_DEVICE(device);
    *pool = DEFAULT_POOL;
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    CHECK_VALUE(pool == DEFAULT_POOL);
    return cudaMallocAsync(pointer, size, stream);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept UNUSED)
{
    CHECK_VALUE(pool == DEFAULT_POOL);
    return cudaSuccess;
}

static cudaError_t copy_threshold(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *to,
                                  const void *from)
{
    ENTER;
    CHECK_VALUE(pool == DEFAULT_POOL && to && from);
    CHECK(attribute == cudaMemPoolAttrReleaseThreshold, cudaErrorNotSupported);
    memcpy(to, from, sizeof release_threshold);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return copy_threshold(pool, attribute, &release_threshold, value);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return copy_threshold(pool, attribute, value, &release_threshold);
}
