/* Streams, events and callbacks. */
#include "runtime.h"

#include <time.h>

typedef struct {
    unsigned flags;
    uint64_t recorded; /* the number of the work that records it, or 0 */
    Captured captured;
    struct timespec time;
} Event;

Stream legacy_stream;

Stream *stream_of(cudaStream_t handle)
{
    static _Thread_local cudaStream_t own;
    if (handle == cudaStreamPerThread || (!handle && per_thread_call))
        handle = own = object_of(own, HANDLE_STREAM)
                           ? own
                           : add_handle(HANDLE_STREAM, allocate(sizeof(Stream)));
    return !handle || handle == cudaStreamLegacy ? &legacy_stream
                                                 : object_of(handle, HANDLE_STREAM);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    ENTER;
    CHECK_VALUE(handle && flags <= cudaStreamNonBlocking);
    Stream stream = {flags, .priority = MAX(MIN(priority, 0), GREATEST_PRIORITY)};
    *handle = add_handle(HANDLE_STREAM, COPY_OF(stream));
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    ENTER;
    Stream *stream = object_of(handle, HANDLE_STREAM);
    CHECK(stream, cudaErrorInvalidResourceHandle);
    stream->destroyed = true;
    end_capture(stream);
    destroy_handle(handle);
    return cudaSuccess;
}

/* The body of a call that answers one question about a stream. */
#define ANSWER(place, value)                                                                       \
    ENTER;                                                                                         \
    const Stream *stream = stream_of(handle);                                                      \
    CHECK(stream, cudaErrorInvalidResourceHandle);                                                 \
    CHECK_VALUE(place);                                                                            \
    *(place) = (value);                                                                            \
    return cudaSuccess

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags)
{
    ANSWER(flags, stream->flags);
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority)
{
    ANSWER(priority, stream->priority);
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long *id)
{
    ANSWER(id, (uintptr_t)(handle ? handle : cudaStreamLegacy));
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int *device)
{
    ANSWER(device, 0);
}

cudaError_t await_stream(cudaStream_t handle, bool waits)
{
    ENTER_STREAM(stream, handle);
    TRY(refuse_if_captured(stream->captured, cudaErrorStreamCaptureUnsupported));
    TRY(check_captures(IS_UNSAFE));
    return waits ? wait_for(stream, 0) : poll_for(stream, 0);
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    return await_stream(handle, true);
}

typedef struct {
    cudaStreamCallback_t with_status;
    cudaHostFn_t plain;
    cudaStream_t stream;
    void *data;
} Callback;

static void run_callback(void *data, size_t size UNUSED)
{
    const Callback *callback = data;
    cudaError_t status = show_fault();
    unsigned count = release_runtime();
    if (callback->with_status)
        callback->with_status(callback->stream, status, callback->data);
    else if (status == cudaSuccess)
        callback->plain(callback->data);
    retake_runtime(count);
}

static cudaError_t add_callback(Callback callback)
{
    ENTER_STREAM(stream, callback.stream);
    if (callback.with_status)
        TRY(refuse_if_captured(stream->captured, cudaErrorStreamCaptureUnsupported));
    enqueue(stream,
            (Work){WORK_CALLBACK, run_callback, COPY_OF(callback), sizeof callback, 0, true});
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    CHECK_VALUE(callback && !flags);
    return add_callback((Callback){callback, NULL, stream, data});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    CHECK_VALUE(function);
    return add_callback((Callback){NULL, function, stream, data});
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags)
{
    ENTER;
    CHECK_VALUE(handle &&
                flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    CHECK_VALUE(!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming);
    Event event = {.flags = flags};
    *handle = add_handle(HANDLE_EVENT, COPY_OF(event));
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t handle)
{
    ENTER;
    CHECK(object_of(handle, HANDLE_EVENT), cudaErrorInvalidResourceHandle);
    destroy_handle(handle);
    return cudaSuccess;
}

static cudaError_t check_event_flags(const Stream *stream, unsigned flags)
{
    CHECK_VALUE(flags <= cudaEventRecordExternal);
    if (flags && is_capturing(stream))
        stop_uncovered("the program uses external events in a graph, " NOT_COVERED);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags)
{
    ENTER_STREAM(stream, stream_handle);
    const Event *event = object_of(handle, HANDLE_EVENT);
    CHECK(event, cudaErrorInvalidResourceHandle);
    TRY(check_event_flags(stream, flags));
    if (event->captured.graph)
        return capture_wait(stream, event->captured);
    if (event->recorded) {
        TRY(refuse_if_captured(stream->captured, cudaErrorStreamCaptureIsolation));
        enqueue(stream, (Work){WORK_PROMPT, .after = event->recorded});
    }
    return cudaSuccess;
}

static void note_time(void *event, size_t size UNUSED)
{
    clock_gettime(CLOCK_MONOTONIC, &(*(Event **)event)->time);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags)
{
    ENTER_STREAM(stream, stream_handle);
    Event *event = object_of(handle, HANDLE_EVENT);
    CHECK(event, cudaErrorInvalidResourceHandle);
    TRY(check_event_flags(stream, flags));
    event->captured = is_capturing(stream) ? stream->captured : (Captured){0};
    if (!event->captured.graph)
        event->recorded = enqueue(stream, (Work){WORK_PROMPT, note_time, .data = COPY_OF(event)});
    return cudaSuccess;
}

cudaError_t await_event(cudaEvent_t handle, bool waits)
{
    ENTER;
    const Event *event = object_of(handle, HANDLE_EVENT);
    CHECK(event, cudaErrorInvalidResourceHandle);
    TRY(refuse_if_captured(event->captured, cudaErrorCapturedEvent));
    CHECK_VALUE(!event->captured.graph);
    TRY(check_captures(IS_UNSAFE));
    return waits ? wait_for(NULL, event->recorded) : poll_for(NULL, event->recorded);
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle)
{
    return await_event(handle, true);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    ENTER;
    cudaError_t started = await_event(start, false), ended = await_event(end, false);
    const Event *first = object_of(start, HANDLE_EVENT), *last = object_of(end, HANDLE_EVENT);
    CHECK_VALUE(milliseconds);
    CHECK(first && last && first->recorded && last->recorded, cudaErrorInvalidResourceHandle);
    CHECK(!((first->flags | last->flags) & cudaEventDisableTiming), cudaErrorInvalidResourceHandle);
    TRY(started ? started : ended);
    *milliseconds = (float)((double)(last->time.tv_sec - first->time.tv_sec) * 1e3 +
                            (double)(last->time.tv_nsec - first->time.tv_nsec) / 1e6);
    return cudaSuccess;
}
