/* Graphs made by stream capture. A graph is its work in the order of capture, which respects every
 * dependency, and a launch puts a copy of that work in one stream. An executable graph is a
 * clone, as the flags for it concern nothing that can be captured here. */
#include "runtime.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    Work work;       /* nothing to run, where a stream waits for an event */
    Captured before; /* in its stream; `work.after` is the event's node */
    bool joined;
} Node;

typedef struct Graph {
    Node *nodes;
    size_t count;
    uint64_t launched; /* the number of its last launch's last work, which the next waits for */
    /* The rest is about its capture. */
    unsigned work_count;
    enum cudaStreamCaptureStatus status;
    enum cudaStreamCaptureMode mode;
    pthread_t thread;
    const Stream *origin;
    bool has_blocking_stream;
    struct Graph *next;
} Graph;

static Graph *captures;
static _Thread_local enum cudaStreamCaptureMode thread_mode;

bool is_capturing(const Stream *stream)
{
    return stream->captured.graph && stream->captured.graph->status;
}

cudaError_t refuse_if_captured(Captured captured, cudaError_t error)
{
    if (!captured.graph || !captured.graph->status)
        return cudaSuccess;
    captured.graph->status = cudaStreamCaptureStatusInvalidated;
    return error;
}

static bool is_harmed(const Graph *graph, Hazard hazard)
{
    if (hazard != IS_UNSAFE)
        return hazard == WAITS_FOR_DEVICE || graph->has_blocking_stream;
    if (pthread_equal(graph->thread, pthread_self()))
        return graph->mode != cudaStreamCaptureModeRelaxed &&
               thread_mode != cudaStreamCaptureModeRelaxed;
    return graph->mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal;
}

cudaError_t check_captures(Hazard hazard)
{
    cudaError_t error = cudaSuccess;
    for (Graph *graph = captures; graph; graph = graph->next) {
        if (is_harmed(graph, hazard)) {
            graph->status = cudaStreamCaptureStatusInvalidated;
            error = hazard == USES_LEGACY_STREAM ? cudaErrorStreamCaptureImplicit
                                                 : cudaErrorStreamCaptureUnsupported;
        }
    }
    return error;
}

cudaError_t check_stream(Stream *stream)
{
    CHECK(stream, cudaErrorInvalidResourceHandle);
    CHECK(!is_capturing(stream) || stream->captured.graph->status == cudaStreamCaptureStatusActive,
          cudaErrorStreamCaptureInvalidated);
    return stream == &legacy_stream ? check_captures(USES_LEGACY_STREAM) : cudaSuccess;
}

void capture_work(Stream *stream, Work work)
{
    Graph *graph = stream->captured.graph;
    *APPEND(graph->nodes, graph->count) = (Node){work, stream->captured};
    stream->captured.node = graph->count;
    if (work.run)
        stream->captured.ends = UINT64_C(1) << graph->work_count++ % 64;
}

cudaError_t capture_wait(Stream *stream, Captured event)
{
    CHECK_VALUE(event.graph->status);
    if (stream == &legacy_stream)
        return noted(refuse_if_captured(event, cudaErrorStreamCaptureImplicit));
    if (!is_capturing(stream))
        stream->captured = (Captured){event.graph, 0};
    if (stream->captured.graph != event.graph) {
        refuse_if_captured(event, cudaErrorStreamCaptureMerge);
        return noted(refuse_if_captured(stream->captured, cudaErrorStreamCaptureMerge));
    }
    event.graph->has_blocking_stream |= !stream->flags;
    stream->captured.ends |= event.ends;
    capture_work(stream, (Work){.after = event.node});
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    ENTER_STREAM(stream, handle);
    CHECK_VALUE(mode <= cudaStreamCaptureModeRelaxed);
    CHECK(stream != &legacy_stream, cudaErrorStreamCaptureUnsupported);
    CHECK(!is_capturing(stream), cudaErrorIllegalState);
    Graph graph = {.status = cudaStreamCaptureStatusActive,
                   mode,
                   pthread_self(),
                   stream,
                   .has_blocking_stream = !stream->flags,
                   captures};
    captures = COPY_OF(graph);
    stream->captured = (Captured){captures, 0};
    return cudaSuccess;
}

/* Whether all the work leads to the last node. */
static bool is_joined(Graph *graph, size_t last)
{
    for (size_t number = graph->count; number; number--) {
        const Node *node = &graph->nodes[number - 1];
        bool joined = node->joined || number == last;
        if (!joined && node->work.run)
            return false;
        if (joined && node->before.node)
            graph->nodes[node->before.node - 1].joined = true;
        if (joined && node->work.after)
            graph->nodes[node->work.after - 1].joined = true;
    }
    return true;
}

static Work copy_of_work(Work work)
{
    work.data = memcpy(allocate(work.size), work.data, work.size);
    return work;
}

static void clear_graph(Graph *graph)
{
    for (; graph->count; graph->count--)
        free(graph->nodes[graph->count - 1].work.data);
    free(graph->nodes);
    graph->nodes = NULL;
}

/* The copy leaves out the waits. */
static Graph *copy_graph(Graph *copy, const Graph *graph)
{
    clear_graph(copy);
    for (const Node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (node->work.run)
            *APPEND(copy->nodes, copy->count) = (Node){copy_of_work(node->work), node->before};
    return copy;
}

void end_capture(const Stream *origin)
{
    for (Graph **link = &captures, *graph; (graph = *link); link = &graph->next) {
        if (graph->origin == origin) {
            graph->status = cudaStreamCaptureStatusNone;
            *link = graph->next;
        }
    }
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *made)
{
    ENTER;
    const Stream *stream = stream_of(handle);
    CHECK(stream, cudaErrorInvalidResourceHandle);
    CHECK_VALUE(made);
    *made = NULL;
    CHECK(is_capturing(stream), cudaErrorIllegalState);
    Graph *graph = stream->captured.graph;
    if (stream != graph->origin)
        TRY(refuse_if_captured(stream->captured, cudaErrorStreamCaptureUnmatched));
    bool valid = graph->status == cudaStreamCaptureStatusActive;
    end_capture(stream);
    CHECK(graph->mode == cudaStreamCaptureModeRelaxed ||
              pthread_equal(graph->thread, pthread_self()),
          cudaErrorStreamCaptureWrongThread);
    CHECK(valid, cudaErrorStreamCaptureInvalidated);
    CHECK(is_joined(graph, stream->captured.node), cudaErrorStreamCaptureUnjoined);
    *made = add_handle(HANDLE_GRAPH, copy_graph(allocate(sizeof *graph), graph));
    clear_graph(graph);
    return cudaSuccess;
}

cudaError_t get_capture_info(cudaStream_t handle, enum cudaStreamCaptureStatus *status,
                             uint64_t *id, const void *wants_graph, const void *wants_nodes)
{
    ENTER;
    const Stream *stream = stream_of(handle);
    CHECK(stream, cudaErrorInvalidResourceHandle);
    CHECK_VALUE(status);
    for (const Graph *graph = captures; graph; graph = graph->next)
        CHECK(stream != &legacy_stream || !graph->has_blocking_stream,
              cudaErrorStreamCaptureImplicit);
    *status = is_capturing(stream) ? stream->captured.graph->status : cudaStreamCaptureStatusNone;
    if (*status && (wants_graph || wants_nodes))
        stop_uncovered("the program asks for the nodes of a capture, " NOT_COVERED);
    if (id)
        *id = (uintptr_t)stream->captured.graph;
    return cudaSuccess;
}

/* Before CUDA 13, the name without a version has three arguments. */
cudaError_t get_plain_capture_info(cudaStream_t handle, void *status, void *id, void *graph,
                                   void *nodes)
{
    bool has_more = CUDART_VERSION >= 13000;
    return get_capture_info(handle, status, id, has_more ? graph : NULL, has_more ? nodes : NULL);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    CHECK_VALUE(mode);
    enum cudaStreamCaptureMode earlier = thread_mode;
    thread_mode = *mode, *mode = earlier;
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t handle)
{
    ENTER;
    const Graph *graph = object_of(handle, HANDLE_GRAPH);
    CHECK_VALUE(clone && graph);
    *clone = add_handle(HANDLE_GRAPH, copy_graph(allocate(sizeof *graph), graph));
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t *nodes, size_t *count)
{
    ENTER;
    const Graph *graph = object_of(handle, HANDLE_GRAPH);
    CHECK_VALUE(graph && count);
    if (nodes)
        stop_uncovered("the program uses a graph's nodes (cudaGraphGetNodes), " NOT_COVERED);
    *count = graph->count;
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    ENTER_STREAM(stream, stream_handle);
    Graph *graph = object_of(handle, HANDLE_GRAPH);
    CHECK_VALUE(graph);
    TRY(refuse_if_captured(stream->captured, cudaErrorStreamCaptureUnsupported));
    enqueue(stream, (Work){WORK_PROMPT, .after = graph->launched});
    for (size_t i = 0; i < graph->count; i++)
        graph->launched = enqueue(stream, copy_of_work(graph->nodes[i].work));
    return cudaSuccess;
}

/* Since CUDA 12, the result is the first member of a structure. */
cudaError_t update_graph(cudaGraphExec_t handle, cudaGraph_t with, void *info, void *older_result)
{
    ENTER;
    enum cudaGraphExecUpdateResult *result = CUDART_VERSION >= 12000 ? info : older_result;
    Graph *graph = object_of(handle, HANDLE_GRAPH), *newer = object_of(with, HANDLE_GRAPH);
    CHECK_VALUE(graph && newer && result);
    const Node *nodes = newer->nodes, *older = graph->nodes;
    *result = cudaGraphExecUpdateErrorTopologyChanged;
    CHECK(newer->count == graph->count, cudaErrorGraphExecUpdateFailure);
    for (size_t i = 0; i < graph->count; i++)
        CHECK(nodes[i].before.ends == older[i].before.ends, cudaErrorGraphExecUpdateFailure);
    *result = cudaGraphExecUpdateErrorNodeTypeChanged;
    for (size_t i = 0; i < graph->count; i++)
        CHECK(nodes[i].work.kind == older[i].work.kind, cudaErrorGraphExecUpdateFailure);
    *result = cudaGraphExecUpdateSuccess;
    copy_graph(graph, newer);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle)
{
    ENTER;
    Graph *graph = object_of(handle, HANDLE_GRAPH);
    CHECK_VALUE(graph);
    clear_graph(graph);
    destroy_handle(handle);
    return cudaSuccess;
}
