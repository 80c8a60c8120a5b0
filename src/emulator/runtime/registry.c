/* The kernels and variables that a program registers as it starts. Nothing is loaded until used.
 * nvcc's code passes more arguments than these functions take. */
#include "runtime.h"

static Table by_host;
static Registered **registered;
static size_t registered_count;
static Image **images;
static size_t image_count;

static Text key_of(const void *const *host)
{
    return (Text){(const char *)host, sizeof *host};
}

static Registered *add_registered(Image *image, const void *host, const char *name)
{
    Registered *entry = allocate(sizeof *entry);
    *entry = (Registered){.image = image, .host = host ? host : entry, .name = name};
    *APPEND(registered, registered_count) = entry;
    /* A template that several files use has one stand-in, and the first file's code serves. */
    const Registered *earlier = table_get(&by_host, key_of(&entry->host));
    if (!earlier || !earlier->image->wrapper)
        table_put(&by_host, key_of(&entry->host), entry);
    return entry;
}

Image *__cudaRegisterFatBinary(void *wrapper)
{
    LOCKED;
    Image image = {.wrapper = wrapper};
    return *APPEND(images, image_count) = COPY_OF(image);
}

/* The library that holds it may be about to go away. */
void __cudaUnregisterFatBinary(Image *image)
{
    LOCKED;
    image->wrapper = NULL;
}

void __cudaRegisterFunction(Image *image, const void *host, char *device UNUSED, const char *name)
{
    LOCKED;
    add_registered(image, host, name)->is_kernel = true;
}

void __cudaRegisterVar(Image *image, const void *host, char *device UNUSED, const char *name)
{
    LOCKED;
    add_registered(image, host, name);
}

void __cudaRegisterManagedVar(Image *image, void **host, char *device UNUSED, const char *name,
                              int external UNUSED, size_t size)
{
    LOCKED;
    add_registered(image, host, name)->managed = true;
    if (queries_only())
        *host = allocate(size);
}

/* Host code calls this before it touches a __managed__ variable, through a pointer set here. */
char __cudaInitModule(Image *image)
{
    LOCKED;
    if (need_device() != cudaSuccess || image_load(image) != cudaSuccess)
        return false;
    for (size_t i = 0; i < registered_count; i++) {
        const Registered *entry = registered[i];
        if (entry->image == image && entry->managed)
            *(uintptr_t *)entry->host = image_symbol(image, entry->name)->address;
    }
    return true;
}

static void reset_kernel(Registered *kernel)
{
    kernel->dynamic_shared_limit =
        DEFAULT_SHARED_BYTES - MIN(kernel->symbol->static_shared, DEFAULT_SHARED_BYTES);
    kernel->carveout = cudaSharedmemCarveoutDefault;
}

static cudaError_t resolve(Registered *entry)
{
    if (entry->symbol)
        return cudaSuccess;
    CHECK(entry->image->wrapper, cudaErrorCudartUnloading);
    TRY(image_load(entry->image));
    entry->symbol = image_symbol(entry->image, entry->name);
    reset_kernel(entry);
    return cudaSuccess;
}

Registered *register_by_name(Image *image, const char *name)
{
    Registered *entry = table_get(&image->by_name, text_of(name));
    Description *symbol = entry ? NULL : image_find(image, name);
    if (!symbol)
        return entry;
    entry = add_registered(image, NULL, text_copy(text_of(name)));
    entry->is_kernel = symbol->kernel;
    entry->symbol = symbol;
    reset_kernel(entry);
    table_put(&image->by_name, text_of(entry->name), entry);
    return entry;
}

cudaError_t find_kernel(const void *host, Registered **kernel)
{
    *kernel = table_get(&by_host, key_of(&host));
    CHECK(*kernel && (*kernel)->is_kernel, driver_call || (host && CUDART_VERSION >= 13000)
                                               ? cudaErrorInvalidResourceHandle
                                               : cudaErrorInvalidDeviceFunction);
    CHECK(!driver_call || (*kernel)->image->wrapper, cudaErrorInvalidResourceHandle);
    return resolve(*kernel);
}

cudaError_t find_variable(const void *host, const Region **region)
{
    *region = region_at((uintptr_t)host);
    if (*region && (*region)->kind == REGION_MANAGED_VARIABLE && (*region)->base == (uintptr_t)host)
        return cudaSuccess;
    Registered *entry = table_get(&by_host, key_of(&host));
    CHECK(entry && !entry->is_kernel, cudaErrorInvalidSymbol);
    TRY(resolve(entry));
    *region = region_before(entry->symbol->address);
    return cudaSuccess;
}

void reset_registered(void)
{
    for (size_t i = 0; i < image_count; i++)
        if (images[i]->program)
            ask_interpreter(ASK_INITIALIZE, images[i]->program, 0, 0);
    for (size_t i = 0; i < registered_count; i++)
        if (registered[i]->symbol)
            reset_kernel(registered[i]);
}
