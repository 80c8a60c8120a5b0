// Graphs made by stream capture, against the rules in NVIDIA's programming guide.
#include "check.h"

#include <thread>

extern "C" cudaError_t cudaMemcpy_ptds(void *, const void *, size_t, cudaMemcpyKind);

static cudaStream_t origin, side, apart;
static cudaEvent_t inside, outside, passed;
static cudaGraph_t graph;
static cudaGraphExec_t ready;
static int *device, *pinned, pageable;

__global__ void append(int *value, int digit)
{
    *value = *value * 10 + digit;
}

static cudaError_t launch(cudaStream_t stream, int digit = 1)
{
    append<<<1, 1, 0, stream>>>(device, digit);
    return cudaGetLastError();
}

static cudaError_t follow(cudaStream_t stream, cudaStream_t leader)
{
    MUST(cudaEventRecord(passed, leader));
    return cudaStreamWaitEvent(stream, passed);
}

static cudaError_t begin(cudaStream_t stream)
{
    return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

static cudaStreamCaptureStatus status_of(cudaStream_t stream)
{
    cudaStreamCaptureStatus status;
    MUST(cudaStreamIsCapturing(stream, &status));
    return status;
}

static cudaError_t allocate()
{
    void *memory;
    return cudaMalloc(&memory, 4);
}

static cudaError_t in_thread(cudaError_t (*call)())
{
    cudaError_t error;
    std::thread([&] { error = call(); }).join();
    return error;
}

// A call in the middle of a capture gives one error, and the capture's end another.
#define DURING(mode, call, error, at_end)                                                          \
    MUST(cudaStreamBeginCapture(origin, cudaStreamCaptureMode##mode));                             \
    MUST(launch(origin));                                                                          \
    MUST(cudaEventRecord(inside, origin));                                                         \
    EXPECT((call) == (error));                                                                     \
    EXPECT(cudaStreamEndCapture(origin, &graph) == (at_end) && !graph == !!(at_end));              \
    cudaGetLastError()
#define ALLOWED(mode, call) DURING(mode, call, cudaSuccess, cudaSuccess)
#define REFUSED(mode, call, error) DURING(mode, call, error, cudaErrorStreamCaptureInvalidated)

static void check_rules()
{
    const cudaError_t unsupported = cudaErrorStreamCaptureUnsupported;
    REFUSED(Relaxed, cudaStreamSynchronize(origin), unsupported);
    REFUSED(Relaxed, cudaStreamQuery(origin), unsupported);
    REFUSED(Relaxed, cudaDeviceSynchronize(), unsupported);
    REFUSED(Relaxed, cudaEventSynchronize(inside), cudaErrorCapturedEvent);
    REFUSED(Relaxed, launch(0), cudaErrorStreamCaptureImplicit);
    REFUSED(Relaxed, cudaMemcpy(pinned, device, 4, cudaMemcpyDefault),
            cudaErrorStreamCaptureImplicit);
    REFUSED(Global, cudaStreamWaitEvent(origin, outside), cudaErrorStreamCaptureIsolation);
    REFUSED(Global, (cudaStreamQuery(origin), launch(origin)), cudaErrorStreamCaptureInvalidated);
    REFUSED(Global, (follow(side, origin), cudaStreamEndCapture(side, &graph)),
            cudaErrorStreamCaptureUnmatched);
    REFUSED(Global, (begin(side), launch(side), follow(origin, side)), cudaErrorStreamCaptureMerge);
    cudaStreamEndCapture(side, &graph);
    cudaGetLastError();
    REFUSED(Global, cudaFree(device), unsupported);
    REFUSED(Global, in_thread(allocate), unsupported);
    REFUSED(ThreadLocal, allocate(), unsupported);
    ALLOWED(ThreadLocal, in_thread(allocate));
    ALLOWED(Relaxed, allocate());
    ALLOWED(Global, launch(apart));
    DURING(Global, begin(origin), cudaErrorIllegalState, cudaSuccess);
    DURING(Global, (follow(side, origin), launch(side)), cudaSuccess,
           cudaErrorStreamCaptureUnjoined);
    DURING(Global, (follow(side, origin), launch(side), follow(origin, side), launch(side)),
           cudaSuccess, cudaErrorStreamCaptureUnjoined);
    EXPECT(status_of(side) == cudaStreamCaptureStatusNone);
    // This is cudaMemcpy with per-thread default streams.
    MUST(begin(cudaStreamPerThread));
    EXPECT(cudaMemcpy_ptds(pinned, device, 4, cudaMemcpyDefault) == unsupported);
    EXPECT(cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaErrorStreamCaptureInvalidated);
    EXPECT(begin(cudaStreamLegacy) == unsupported);
    EXPECT(cudaStreamEndCapture(origin, &graph) == cudaErrorIllegalState);
    MUST(begin(origin));
    EXPECT(in_thread([] { return cudaStreamEndCapture(origin, &graph); }) ==
           cudaErrorStreamCaptureWrongThread);
    MUST(cudaStreamDestroy(origin));
    MUST(allocate());
}

enum Change {
    SAME,
    LONGER,
    IN_ONE_STREAM,
    COPY_FOR_FILL
};

static cudaGraph_t pipeline(int digit, Change change = SAME)
{
    MUST(begin(origin));
    MUST(cudaMemcpyAsync(device, &pageable, sizeof(int), cudaMemcpyDefault, origin));
    MUST(follow(side, origin));
    MUST(launch(change == IN_ONE_STREAM ? origin : side, digit));
    MUST(change == COPY_FOR_FILL
             ? cudaMemcpyAsync(device + 1, &pageable, sizeof(int), cudaMemcpyDefault, origin)
             : cudaMemsetAsync(device + 1, 1, sizeof(int), origin));
    MUST(follow(origin, side));
    MUST(launch(origin, 9));
    if (change == LONGER)
        MUST(launch(origin));
    MUST(cudaMemcpyAsync(pinned, device, 2 * sizeof(int), cudaMemcpyDefault, origin));
    MUST(cudaLaunchHostFunc(
        origin, [](void *) { pinned[2] += pinned[0]; }, nullptr));
    unsigned long long ids[2];
    cudaStreamCaptureStatus status;
    MUST(cudaStreamGetCaptureInfo(origin, &status, &ids[0]));
    MUST(cudaStreamGetCaptureInfo(side, &status, &ids[1]));
    EXPECT(status == cudaStreamCaptureStatusActive && ids[0] == ids[1]);
    MUST(cudaStreamEndCapture(origin, &graph));
    return graph;
}

// Copies read their sources at the launch, and kernels keep the arguments of the capture.
static int replay(int first)
{
    pageable = first;
    MUST(cudaGraphLaunch(ready, apart));
    MUST(cudaStreamSynchronize(apart));
    return pinned[0];
}

static cudaGraphExecUpdateResult update(cudaGraph_t with)
{
#if CUDART_VERSION >= 12000
    cudaGraphExecUpdateResultInfo info;
    cudaGraphExecUpdate(ready, with, &info);
    cudaGraphExecUpdateResult result = info.result;
#else
    cudaGraphNode_t node;
    cudaGraphExecUpdateResult result;
    cudaGraphExecUpdate(ready, with, &node, &result);
#endif
    EXPECT(cudaGetLastError() == (result ? cudaErrorGraphExecUpdateFailure : cudaSuccess));
    return result;
}

static void check_replays()
{
    size_t count;
    cudaGraph_t first = pipeline(1), clone;
    finish_kernels();
    EXPECT(pinned[0] == 0 && pinned[2] == 0);
    MUST(cudaGraphGetNodes(first, nullptr, &count));
    EXPECT(count == 6);
    MUST(cudaGraphClone(&clone, first));
    MUST(cudaGraphDestroy(first));
    MUST(cudaGraphInstantiate(&ready, clone, nullptr, nullptr, 0));
    MUST(cudaGraphDestroy(clone));
    EXPECT(replay(3) == 319 && pinned[1] == 0x01010101);
    EXPECT(replay(4) == 419 && pinned[2] == 319 + 419);
    EXPECT(update(pipeline(2)) == cudaGraphExecUpdateSuccess && replay(5) == 529);
    EXPECT(update(pipeline(3, LONGER)) == cudaGraphExecUpdateErrorTopologyChanged);
    EXPECT(update(pipeline(3, IN_ONE_STREAM)) == cudaGraphExecUpdateErrorTopologyChanged);
    EXPECT(update(pipeline(3, COPY_FOR_FILL)) == cudaGraphExecUpdateErrorNodeTypeChanged);
    // A launch waits for the one before, in whichever stream.
    pinned[2] = 0, pageable = 6;
    MUST(cudaGraphLaunch(ready, side));
    EXPECT(replay(6) == 629 && pinned[2] == 2 * 629);
    // A launch outlives its graph.
    pinned[2] = 0;
    MUST(cudaGraphLaunch(ready, 0));
    MUST(cudaGraphExecDestroy(ready));
    finish_kernels();
    EXPECT(pinned[2] == 629);
}

int main()
{
    pinned = shared_array<int>(3);
    MUST(cudaMalloc(&device, 2 * sizeof(int)));
    MUST(cudaStreamCreate(&origin));
    MUST(cudaStreamCreate(&side));
    MUST(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    for (cudaEvent_t *event : {&inside, &outside, &passed})
        MUST(cudaEventCreate(event));
    MUST(cudaEventRecord(outside, apart));
    check_replays();
    check_rules();
    return verdict();
}
