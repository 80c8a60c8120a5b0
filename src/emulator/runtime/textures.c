/* Texture and surface objects. A handle is the address of its description. */
#include "runtime.h"

typedef struct {
    Texture texture;
    struct cudaResourceDesc resource;
    struct cudaTextureDesc sampling;
} TextureObject;

static cudaError_t read_resource(Texture *texture, const struct cudaResourceDesc *resource)
{
    if (resource->resType == cudaResourceTypeArray) {
        const Array *array = object_of(resource->res.array.array, HANDLE_ARRAY);
        CHECK(array, cudaErrorInvalidResourceHandle);
        *texture = array->layout;
        return cudaSuccess;
    }
    bool pitched = resource->resType == cudaResourceTypePitch2D;
    CHECK_VALUE(pitched || resource->resType == cudaResourceTypeLinear);
    /* Both kinds start with the address and the format. */
    texture->address = (uintptr_t)resource->res.linear.devPtr;
    TRY(read_format(texture, resource->res.linear.desc));
    CHECK_VALUE(region_at(texture->address) && texture->address % TEXTURE_ALIGNMENT == 0);
    size_t width =
        pitched ? resource->res.pitch2D.width : resource->res.linear.sizeInBytes / texture->texel;
    size_t height = pitched ? resource->res.pitch2D.height : 1;
    CHECK_VALUE(width - 1 < (pitched ? MAX_TEXTURE_WIDTH : MAX_LINEAR_TEXELS) &&
                height - 1 < MAX_PITCHED_HEIGHT);
    texture->size[0] = width, texture->size[1] = height, texture->size[2] = 1;
    texture->pitch = pitched ? resource->res.pitch2D.pitchInBytes : 0;
    CHECK_VALUE(!pitched || (texture->pitch >= width * texture->texel &&
                             texture->pitch % TEXTURE_PITCH_ALIGNMENT == 0));
    return cudaSuccess;
}

static cudaError_t read_sampling(Texture *texture, struct cudaTextureDesc sampling)
{
    if (!texture->pitch)
        sampling = (struct cudaTextureDesc){{cudaAddressModeBorder}, .readMode = sampling.readMode};
    bool floats = texture->type.kind == KIND_FLOAT;
    texture->normalized = sampling.normalizedCoords;
    texture->filters = sampling.filterMode == cudaFilterModeLinear;
    texture->gives_floats = floats || sampling.readMode == cudaReadModeNormalizedFloat;
    CHECK(floats || !texture->gives_floats || texture->type.bits < 32, cudaErrorInvalidNormSetting);
    CHECK(texture->gives_floats || !texture->filters, cudaErrorInvalidFilterSetting);
    memcpy(texture->border, sampling.borderColor, sizeof texture->border);
    for (unsigned i = 0; i < COUNT(texture->modes); i++) {
        unsigned mode = sampling.addressMode[i];
        CHECK_VALUE(mode <= cudaAddressModeBorder);
        texture->modes[i] =
            texture->normalized || mode == cudaAddressModeBorder ? mode : cudaAddressModeClamp;
    }
    return cudaSuccess;
}

static cudaError_t store_object(unsigned long long *handle, const TextureObject *object)
{
    const Region *region = region_create(REGION_TEXTURE, sizeof *object, NULL);
    CHECK(region, cudaErrorMemoryAllocation);
    move_rows((Rows){region->data, (const uint8_t *)object, .width = sizeof *object, .height = 1},
              true, false);
    *handle = region->base;
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    ENTER;
    CHECK_VALUE(handle && resource && sampling &&
                (!view || resource->resType == cudaResourceTypeArray));
    if (sampling->sRGB || view)
        stop_uncovered("the program uses sRGB textures or resource views, " NOT_COVERED);
    TextureObject object = {.resource = *resource, .sampling = *sampling};
    TRY(read_resource(&object.texture, resource));
    TRY(read_sampling(&object.texture, *sampling));
    return store_object(handle, &object);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle,
                                    const struct cudaResourceDesc *resource)
{
    ENTER;
    CHECK_VALUE(handle && resource && resource->resType == cudaResourceTypeArray);
    TextureObject object = {.resource = *resource};
    TRY(read_resource(&object.texture, resource));
    object.texture.is_surface = true;
    return store_object(handle, &object);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle)
{
    return free_region((void *)handle, REGION_TEXTURE, REGION_TEXTURE);
}

static cudaError_t describe(uint64_t handle, size_t offset, void *part, size_t size)
{
    ENTER;
    const Region *region = region_at(handle);
    CHECK_VALUE(part && region && region->kind == REGION_TEXTURE);
    move_rows((Rows){part, region->data + offset, .width = size, .height = 1}, false, true);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t handle)
{
    return describe(handle, offsetof(TextureObject, resource), resource, sizeof *resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampling,
                                            cudaTextureObject_t handle)
{
    return describe(handle, offsetof(TextureObject, sampling), sampling, sizeof *sampling);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
                                                 const struct cudaChannelFormatDesc *format,
                                                 int device)
{
    CHECK_VALUE(width && format);
    CHECK_DEVICE(device);
    *width = MAX_LINEAR_TEXELS;
    return cudaSuccess;
}
