/* The lock, the last error, a kernel's fault, and the errors' names. */
#include "runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_count;
static _Thread_local cudaError_t last_error;
_Thread_local int per_thread_call, driver_call, synchronous_call;
cudaError_t device_fault;
static bool fault_shown;

int lock_runtime(void)
{
    if (!lock_count++)
        pthread_mutex_lock(&lock);
    return 0;
}

void unlock_runtime(const int *variable UNUSED)
{
    if (!--lock_count)
        pthread_mutex_unlock(&lock);
}

unsigned release_runtime(void)
{
    unsigned count = lock_count;
    lock_count = 0;
    pthread_mutex_unlock(&lock);
    return count;
}

void retake_runtime(unsigned count)
{
    pthread_mutex_lock(&lock);
    lock_count = count;
}

void sleep_unlocked(unsigned microseconds)
{
    unsigned count = release_runtime();
    usleep(microseconds);
    retake_runtime(count);
}

cudaError_t noted(cudaError_t error)
{
    if (error != cudaSuccess && !driver_call)
        last_error = error;
    return error;
}

bool queries_only(void)
{
    static int known = -1;
    if (known < 0) {
        const char *setting = getenv("CTK_EMULATOR_QUERIES_ONLY");
        known = setting && !strcmp(setting, "1");
    }
    return known;
}

cudaError_t need_device(void)
{
    static bool told;
    if (queries_only() && !__atomic_exchange_n(&told, true, __ATOMIC_RELAXED))
        report("there is no GPU here; kernels run only with --emulate-gpu");
    return queries_only() ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t enter_device(bool only_asks)
{
    if (queries_only() && !only_asks)
        return cudaErrorNoDevice;
    return fault_shown ? device_fault : use_context(false);
}

cudaError_t show_fault(void)
{
    flush_device_output();
    fault_shown = device_fault;
    return noted(queries_only() ? cudaErrorNoDevice : device_fault);
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *name_of(const Named *names, int number)
{
    while (names->name && names->number != number)
        names++;
    return names->name;
}

const char *cudaGetErrorName(cudaError_t error)
{
    const char *name = name_of(error_names, (int)error);
    return name ? name : "unrecognized error code";
}

/* Common errors read as they do beside a GPU. Others give their name. */
const char *cudaGetErrorString(cudaError_t error)
{
    static const Named texts[] = {
        {cudaSuccess, "no error"},
        {cudaErrorInvalidValue, "invalid argument"},
        {cudaErrorMemoryAllocation, "out of memory"},
        {cudaErrorInvalidConfiguration, "invalid configuration argument"},
        {cudaErrorInvalidPitchValue, "invalid pitch argument"},
        {cudaErrorInvalidSymbol, "invalid device symbol"},
        {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
        {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
        {cudaErrorMissingConfiguration, "__global__ function call is not configured"},
        {cudaErrorInvalidDeviceFunction, "invalid device function"},
        {cudaErrorNoDevice, "no CUDA-capable device is detected"},
        {cudaErrorInvalidDevice, "invalid device ordinal"},
        {cudaErrorNoKernelImageForDevice,
         "no kernel image is available for execution on the device"},
        {cudaErrorDeviceUninitialized, "invalid device context"},
        {cudaErrorSymbolNotFound, "named symbol not found"},
        {cudaErrorUnsupportedLimit, "limit is not supported on this architecture"},
        {cudaErrorInvalidResourceHandle, "invalid resource handle"},
        {cudaErrorNotReady, "device not ready"},
        {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
        {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
        {cudaErrorAssert, "device-side assert triggered"},
        {cudaErrorHostMemoryAlreadyRegistered,
         "part or all of the requested memory range is already mapped"},
        {cudaErrorHostMemoryNotRegistered,
         "pointer does not correspond to a registered memory region"},
        {cudaErrorIllegalInstruction, "an illegal instruction was encountered"},
        {cudaErrorMisalignedAddress, "misaligned address"},
        {cudaErrorInvalidAddressSpace, "operation not supported on global/shared address space"},
        {cudaErrorInvalidPc, "invalid program counter"},
        {cudaErrorLaunchFailure, "unspecified launch failure"},
        {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
        {cudaErrorNotSupported, "operation not supported"},
        {cudaErrorUnknown, "unknown error"},
        {0, NULL},
    };
    const char *text = name_of(texts, (int)error);
    return text ? text : cudaGetErrorName(error);
}
