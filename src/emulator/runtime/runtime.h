/* The CUDA runtime API over the machine. */
#ifndef EMULATOR_RUNTIME_H
#define EMULATOR_RUNTIME_H

#include "../board/board.h"
#include "../channel/channel.h"

#include <cuda_runtime_api.h>
#include <sys/types.h>

/* errors.c */
int lock_runtime(void);
void unlock_runtime(const int *unused);
/* Lets go of the lock however often this thread holds it, and returns how often that is. */
unsigned release_runtime(void);
void retake_runtime(unsigned count);
void sleep_unlocked(unsigned microseconds);
/* A kernel's fault shows at the next call that waits for the GPU, and in every call after that. */
extern cudaError_t device_fault;
cudaError_t show_fault(void);
/* Whether the device can only be asked about, so that calls that would use it fail. */
bool queries_only(void);
/* Fails in that case, and says why the first time. */
cudaError_t need_device(void);
cudaError_t enter_device(bool only_asks);

/* build-library makes these lists from the toolkit's headers. Each ends with an empty row. */
typedef struct {
    int number;
    const char *name;
} Named;
extern const Named error_names[], driver_error_names[];
extern const Named driver_releases[]; /* in which a function was added or changed */
const char *name_of(const Named *names, int number);

/* build-library's wrappers count the calls that are under way: from code with per-thread default
 * streams, through one of the driver's names for a function of the runtime, and through the name of
 * a copy or fill without Async, which passes no stream. */
extern _Thread_local int per_thread_call, driver_call, synchronous_call;

/* Keeps an error for cudaGetLastError, and returns it. */
cudaError_t noted(cudaError_t error);

/* Holds the runtime's lock to the end of the block. */
#define LOCKED const int locked_ __attribute__((cleanup(unlock_runtime), unused)) = lock_runtime()
/* These return from the function with the error. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudaError_t error_ = (call);                                                               \
        if (error_ != cudaSuccess)                                                                 \
            return noted(error_);                                                                  \
    } while (0)
#define CHECK(condition, error) TRY((condition) ? cudaSuccess : (error))
#define CHECK_VALUE(condition) CHECK(condition, cudaErrorInvalidValue)
#define CHECK_DEVICE(device) CHECK((device) == 0, cudaErrorInvalidDevice)
#define SET_IF_GIVEN(place, value) ((place) ? (void)(*(place) = (value)) : (void)0)
/* These begin a call that needs a working device, and one that only needs to know of it. */
#define ENTER                                                                                      \
    LOCKED;                                                                                        \
    TRY(enter_device(false))
#define ENTER_QUERY                                                                                \
    LOCKED;                                                                                        \
    TRY(enter_device(true))

/* driver/contexts.c. The runtime takes the primary context, if asked or if the thread has none. */
cudaError_t use_context(bool replaces);
void release_primary_context(void);

/* exit.c: makes the program's exit status a failure even if it ignores the error it was given. */
void forbid_success(void);
/* Has finish_at_exit() run before this process ends with status 0, even through _exit. */
void watch_exit(void);

/* static.c: this library's function of that name, or NULL. */
void *ctk_sysroot_function(const char *name);
/* Overwrites the start of a function with a jump to its replacement. */
void redirect(uintptr_t function, uintptr_t replacement);

/* uncovered.c: stops if the address is in a library such as cuBLAS, unless only queries work. */
void refuse_closed_library(const void *caller);
const char *file_at(const void *address);

/* interpreter.c. These need the lock, and start the interpreter if need be. */
uint64_t ask_interpreter(Question question, uint64_t a, uint64_t b, uint64_t c);
void *interpreter_window(void);
Channel open_channel(int *other_end);
/* NULL when there is no memory. */
Region *region_create(RegionKind kind, uint64_t size, const void *registered);
void region_destroy(Region *region);
/* A pointer on the device's side is the interpreter's. */
void move_rows(Rows rows, bool to_device, bool from_device);
/* Writes out what kernels have printed, as a GPU does when the host waits for it. */
void flush_device_output(void);

/* gpu.c */
enum {
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_DEPTH = 64,
    MAX_GRID_HEIGHT = 65535,
    DEFAULT_SHARED_BYTES = 48 * 1024,
    TEXTURE_ALIGNMENT = 512,
    TEXTURE_PITCH_ALIGNMENT = 32,
    MAX_LINEAR_TEXELS = 1 << 28,
    MAX_TEXTURE_WIDTH = 131072,
    MAX_TEXTURE_HEIGHT = 65536,
    MAX_PITCHED_HEIGHT = 65000,
    MAX_VOLUME_SIDE = 16384,
    MAX_LAYER_SIDE = 32768,
    MAX_LAYERS = 2048,
    REGISTER_FILE = 65536
};

const Gpu *emulated_gpu(void);
uint64_t gpu_memory_bytes(void);
unsigned gpu_reserved_shared(void);
unsigned gpu_shared_per_block(void);
/* Xavier and Orin cannot use managed memory together with the CPU, or prefetch it. */
bool gpu_shares_managed_memory(void);

/* image.c: the device code of one file, or of several that were linked together. */
typedef struct {
    const void *wrapper;
    uint64_t program; /* in the interpreter; 0 until it is loaded */
    unsigned binary_sm;
    bool unfit;
    Table by_name; /* what the driver API has looked up */
} Image;

cudaError_t image_load(Image *image);
/* The same for the driver's modules, whose `wrapper` may also be PTX or a bare fat binary. */
cudaError_t image_load_code(Image *image);
char *read_all(int descriptor);
/* Where the loaded image has no PTX for it, the first gives NULL and the second stops. */
Description *image_find(const Image *image, const char *name);
Description *image_symbol(const Image *image, const char *name);
/* Runs a shell script of the host's. */
pid_t start_script(const char *script, const char *zeroth, const char *first, int input,
                   int output);

/* registry.c */
typedef struct {
    Image *image;
    const void *host; /* the host's stand-in for a kernel or variable */
    const char *name;
    bool is_kernel, managed;
    Description *symbol;
    uint64_t dynamic_shared_limit;
    int carveout;
} Registered;

cudaError_t find_kernel(const void *host, Registered **kernel);
/* Begins a call about a kernel, and declares a variable for it. */
#define ENTER_KERNEL(kernel, host)                                                                 \
    ENTER;                                                                                         \
    Registered *kernel;                                                                            \
    TRY(find_kernel(host, &(kernel)))
cudaError_t find_variable(const void *host, const Region **region);
/* NULL if the image has no such kernel or variable. */
Registered *register_by_name(Image *image, const char *name);
void reset_registered(void);

/* handles.c */
typedef enum {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_ARRAY
} HandleKind;
void *add_handle(HandleKind kind, void *object);
/* NULL unless the handle is a live one of that kind. */
void *object_of(const void *handle, HandleKind kind);
void destroy_handle(const void *handle);
void destroy_handles(void);

/* streams.c */
enum {
    GREATEST_PRIORITY = -5
};
/* Where a stream or an event stands in a capture. */
typedef struct {
    struct Graph *graph; /* NULL outside one */
    size_t node;         /* counted from 1 */
    uint64_t ends;       /* the work that comes just before, with one bit for each, modulo 64 */
} Captured;

/* All of a stream's names lead to the same one. */
typedef struct {
    unsigned flags;
    int priority;
    bool destroyed;
    Captured captured;
} Stream;
extern Stream legacy_stream;
/* NULL if there is none. */
Stream *stream_of(cudaStream_t handle);
/* Begins a call that gives a stream work or waits for it, and declares a variable for it. */
#define ENTER_STREAM(stream, handle)                                                               \
    ENTER;                                                                                         \
    Stream *stream = stream_of(handle);                                                            \
    TRY(check_stream(stream))

/* queue.c. These need the lock. */
typedef struct {
    enum {
        WORK_PROMPT, /* runs at once if nothing holds it back */
        WORK_COPY,
        WORK_FILL,
        WORK_KERNEL, /* its data is one Launch or more */
        WORK_CALLBACK
    } kind;
    void (*run)(void *data, size_t size);
    void *data; /* the queue frees it */
    size_t size;
    uint64_t after; /* the number of other work that it waits for, or 0 */
    bool signals_host;
} Work;
#define ALL_WORK UINT64_MAX

/* Returns the work's number, or 0 if it was captured. */
uint64_t enqueue(Stream *stream, Work work);
/* These take a stream, or the number of some work. */
cudaError_t wait_for(const Stream *stream, uint64_t number);
cudaError_t poll_for(const Stream *stream, uint64_t number);
/* For a kernel that seems to wait for another stream or for the host. False during exit. */
bool run_other_work(bool stalled, unsigned pause_microseconds);
/* A kernel in the stream, or with NULL in any, that the host has not waited for. There is none
 * while the queue's own work needs the memory, or behind a callback that has yet to run. */
const char *unfinished_kernel(const Stream *stream);
void finish_at_exit(void);
void forget_work(void); /* in a forked child */

/* graphs.c. A call that fails one of these checks invalidates the capture. */
typedef enum {
    USES_LEGACY_STREAM,
    IS_UNSAFE, /* in the words of cudaThreadExchangeStreamCaptureMode's reference */
    WAITS_FOR_DEVICE
} Hazard;
cudaError_t check_captures(Hazard hazard);
cudaError_t check_stream(Stream *stream);
/* For the calls that cannot be captured. */
cudaError_t refuse_if_captured(Captured captured, cudaError_t error);
bool is_capturing(const Stream *stream);
void end_capture(const Stream *origin);
void capture_work(Stream *stream, Work work);
cudaError_t capture_wait(Stream *stream, Captured event);

/* arrays.c. An array's rows and slices follow each other without gaps. */
typedef struct {
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; /* as it was given */
    unsigned flags;
    Texture layout;
} Array;
/* Sets the type, the channels and the size of a texel. */
cudaError_t read_format(Texture *texture, struct cudaChannelFormatDesc format);

/* copies.c */
cudaError_t fill_box(struct cudaPitchedPtr pitched, uint32_t pattern, struct cudaExtent extent,
                     cudaStream_t stream);

/* memory.c */
cudaError_t free_region(void *pointer, RegionKind kind, RegionKind other_kind);
enum cudaMemoryType memory_type(const void *pointer);

/* managed.c */
void guard_managed_memory(void);

/* kernels.c */
unsigned kernel_max_threads(const Description *kernel);
unsigned blocks_per_multiprocessor(const Registered *kernel, unsigned threads,
                                   uint64_t dynamic_shared);

#endif
