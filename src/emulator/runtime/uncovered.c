/* Where every other function of the runtime and the driver ends up. build-library lists them from
 * the real libraries. NVIDIA's closed libraries call the driver, so they stop here too. */
#include "runtime.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef struct {
    const char *part, *meaning;
} Clue;

static const char *meaning_of(const char *name, const Clue *clues, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, clues[i].part))
            return clues[i].meaning;
    return NULL;
}

const char *file_at(const void *address)
{
    Dl_info place;
    return dladdr(address, &place) && *place.dli_fname ? basename(place.dli_fname) : "the program";
}

void refuse_closed_library(const void *caller)
{
    static const Clue libraries[] = {
        {"libcublas", "cuBLAS"},     {"libcufft", "cuFFT"},       {"libcurand", "cuRAND"},
        {"libcusparse", "cuSPARSE"}, {"libcusolver", "cuSOLVER"}, {"libcudnn", "cuDNN"},
        {"libnpp", "NPP"},           {"libnvjpeg", "nvJPEG"},     {"libnvinfer", "TensorRT"},
        {"libnccl", "NCCL"},         {"libcupti", "CUPTI"}};
    /* dladdr searches the file's symbols, and a runtime asks for hundreds of functions in a row. */
    static _Thread_local const void *allowed;
    if (queries_only() || caller == allowed)
        return;
    const char *library = meaning_of(file_at(caller), libraries, COUNT(libraries));
    if (library) {
        flush_device_output();
        stop_uncovered("the program uses %s (%s), " NOT_COVERED, library, file_at(caller));
    }
    allowed = caller;
}

cudaError_t refuse_function(const char *name, const void *caller)
{
    static const Clue features[] = {
        {"Graphics", "graphics interoperation"},    {"Graph", "a function on graphs"},
        {"Capture", "a function on graphs"},        {"Mipmap", "mipmaps"},
        {"RegisterTexture", "texture references"},  {"Cluster", "thread block clusters"},
        {"Ipc", "memory shared between processes"}, {"Pool", "memory pools of its own"}};
    bool of_driver = strncmp(name + strspn(name, "_"), "cuda", 4) != 0;
    if (queries_only()) {
        if (strstr(name, "Launch") || strstr(name, "Malloc") || strstr(name, "MemAlloc"))
            need_device();
        return of_driver ? cudaErrorNoDevice : noted(cudaErrorNoDevice);
    }
    refuse_closed_library(caller);
    /* A question can go unanswered, but not a call that fetches something to work with. */
    bool is_private = strstr(name, "ExportTable");
    bool fetches = strstr(name, "Handle") || strstr(name, "Ref") || strstr(name, "Graph");
    if ((strstr(name, "Get") || strstr(name, "Occupancy")) && !is_private && !fetches) {
        report("%s is not covered, and returns \"operation not supported\"", name);
        return of_driver ? cudaErrorNotSupported : noted(cudaErrorNotSupported);
    }
    flush_device_output();
    if (is_private)
        stop_uncovered("%s holds a closed library such as cuBLAS, or a CUDA runtime that cannot be "
                       "replaced, which emulation does not cover; if it has the static runtime, do "
                       "not strip its symbols, or link it with -cudart shared",
                       file_at(caller));
    const char *feature = meaning_of(name, features, COUNT(features));
    stop_uncovered("the program uses %s (%s), " NOT_COVERED,
                   feature     ? feature
                   : of_driver ? "a function of the driver API"
                               : "a runtime function",
                   name);
}

/* A host program that this one starts could not load the library, and would say so. */
__attribute__((constructor)) static void keep_preload_from_children(void)
{
    const char *preload = getenv("LD_PRELOAD");
    if (preload && !strcmp(preload, "libctk-emulator.so"))
        unsetenv("LD_PRELOAD");
}
