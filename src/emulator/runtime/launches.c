/* Launching kernels, within the limits that a GPU has. */
#include "runtime.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
    bool cooperative, has_clusters;
} Configuration;

/* A stack, since working out one launch's arguments can launch another kernel. */
static _Thread_local Configuration configurations[16];
static _Thread_local unsigned configuration_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    if (configuration_count == COUNT(configurations))
        stop_uncovered("launches nested more than %zu deep are not covered", COUNT(configurations));
    configurations[configuration_count++] = (Configuration){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream)
{
    CHECK(configuration_count, cudaErrorMissingConfiguration);
    const Configuration *top = &configurations[--configuration_count];
    *grid = top->grid;
    *block = top->block;
    *shared = top->shared;
    *(cudaStream_t *)stream = top->stream;
    return cudaSuccess;
}

static uint64_t volume(dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static cudaError_t check_limits(const Registered *kernel, const Configuration *configuration)
{
    const Description *function = kernel->symbol;
    const unsigned *required = function->required_block;
    dim3 grid = configuration->grid, block = configuration->block;
    bool grid_fits = grid.x <= INT_MAX && grid.y <= MAX_GRID_HEIGHT && grid.z <= MAX_GRID_HEIGHT;
    bool block_fits = block.x <= MAX_BLOCK_THREADS && block.y <= MAX_BLOCK_THREADS &&
                      block.z <= MAX_BLOCK_DEPTH && volume(block) <= MAX_BLOCK_THREADS;
    CHECK(grid_fits && block_fits && volume(grid) && volume(block),
          CUDART_VERSION >= 13000 || driver_call ? cudaErrorInvalidValue
                                                 : cudaErrorInvalidConfiguration);
    CHECK_VALUE(volume(block) <= kernel_max_threads(function));
    CHECK_VALUE(!required[0] ||
                (block.x == required[0] && block.y == required[1] && block.z == required[2]));
    CHECK_VALUE(configuration->shared <= kernel->dynamic_shared_limit);
    return cudaSuccess;
}

static void report_fault(const Progress *progress)
{
    flush_device_output();
    if (progress->outcome == OUTCOME_ASSERT)
        fprintf(stderr, "%s\n", progress->assertion);
    report("%s", progress->problem);
    if (progress->outcome == OUTCOME_UNCOVERED)
        exit_failing(EX_UNAVAILABLE);
    /* Traps and assertions are the program's own doing, and it may expect them. */
    if (progress->outcome != OUTCOME_TRAP && progress->outcome != OUTCOME_ASSERT)
        forbid_success();
}

static void run_launches(void *data, size_t size)
{
    if (device_fault)
        return;
    const Progress *progress = memcpy(interpreter_window(), data, size);
    ask_interpreter(ASK_LAUNCH, size, 0, 0);
    for (uintptr_t grid; (grid = (uintptr_t)progress->waiting);)
        ask_interpreter(ASK_RESUME, grid,
                        run_other_work(progress->stalled, progress->pause_microseconds), 0);
    if (progress->outcome && *progress->problem)
        report_fault(progress);
    if (progress->outcome)
        device_fault = progress->outcome == OUTCOME_TRAP ? cudaErrorLaunchFailure
                                                         : (cudaError_t)progress->outcome;
}

static bool checks_races(void)
{
    static const char *checks;
    if (!checks && !(checks = getenv("CTK_SYSROOT_EMULATOR_CHECKS")))
        checks = "";
    if (*checks && strcmp(checks, "races") != 0)
        stop("CTK_SYSROOT_EMULATOR_CHECKS is '%s'; set it to races, or leave it empty", checks);
    return *checks;
}

static cudaError_t launch_kernel(const void *host, Configuration configuration, void **arguments)
{
    TRY(need_device());
    ENTER_KERNEL(kernel, host);
    Stream *stream = stream_of(configuration.stream);
    TRY(check_stream(stream));
    TRY(check_limits(kernel, &configuration));
    const Description *function = kernel->symbol;
    if (function->needs_cluster || configuration.has_clusters)
        stop_uncovered("kernel %s uses thread block clusters, " NOT_COVERED, kernel->name);
    dim3 grid = configuration.grid, block = configuration.block;
    Launch launch = {.kernel = function->kernel,
                     .name = kernel->name,
                     .grid = {grid.x, grid.y, grid.z},
                     .block = {block.x, block.y, block.z},
                     .dynamic_shared = configuration.shared,
                     .multiprocessors = emulated_gpu()->multiprocessors,
                     .cooperative = configuration.cooperative,
                     .checks_races = checks_races(),
                     .independent = !configuration.cooperative && !function->needs_order &&
                                    !function->signals_host,
                     .size = sizeof launch + round_up(function->parameter_bytes, 16)};
    TRY(cudaDeviceGetLimit(&launch.heap_limit, cudaLimitMallocHeapSize));
    launch.resident_blocks =
        launch.multiprocessors *
        blocks_per_multiprocessor(kernel, (unsigned)volume(block), configuration.shared);
    CHECK(launch.resident_blocks, cudaErrorLaunchOutOfResources);
    CHECK(!configuration.cooperative || volume(grid) <= launch.resident_blocks,
          cudaErrorCooperativeLaunchTooLarge);
    CHECK_VALUE(arguments || !function->parameter_count);
    Launch *queued = allocate(launch.size);
    *queued = launch;
    for (size_t i = 0; i < function->parameter_count; i++)
        memcpy(queued->parameters + function->parameters[i].address, arguments[i],
               function->parameters[i].size);
    enqueue(stream,
            (Work){WORK_KERNEL, run_launches, queued, launch.size, 0, function->signals_host});
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream)
{
    return launch_kernel(kernel, (Configuration){grid, block, shared, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared, cudaStream_t stream)
{
    return launch_kernel(kernel, (Configuration){grid, block, shared, stream, true}, arguments);
}

#if CUDART_VERSION >= 11080
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *given, const void *host, void **arguments)
{
    CHECK_VALUE(given);
    Configuration configuration = {given->gridDim, given->blockDim, given->dynamicSmemBytes,
                                   given->stream};
    for (unsigned i = 0; i < given->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &given->attrs[i].val;
        if (given->attrs[i].id == cudaLaunchAttributeCooperative)
            configuration.cooperative = value->cooperative;
        if (given->attrs[i].id == cudaLaunchAttributeClusterDimension)
            configuration.has_clusters =
                value->clusterDim.x * value->clusterDim.y * value->clusterDim.z > 1;
    }
    return launch_kernel(host, configuration, arguments);
}
#endif

/* CUDA 13 launches through a handle, for which the host's stand-in serves. */
cudaError_t __cudaGetKernel(const void **kernel, const void *host)
{
    *kernel = host;
    return cudaSuccess;
}
