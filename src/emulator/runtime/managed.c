/* On Xavier and Orin, the host must keep away from managed memory while a kernel may be running,
 * unless that memory is attached to the host or to another stream. */
#include "runtime.h"

#include <signal.h>
#include <sys/mman.h>

static struct sigaction earlier_action;

static const char *kernel_using(const Region *region)
{
    bool single = region->attachment == cudaMemAttachSingle;
    if (single && !((const Stream *)region->stream)->destroyed)
        return unfinished_kernel(region->stream);
    /* Once its stream is destroyed, the memory is as it was allocated. */
    unsigned flags = single || !region->attachment ? region->flags : region->attachment;
    return flags == cudaMemAttachHost ? NULL : unfinished_kernel(NULL);
}

static void explain_crash(int number, siginfo_t *details, void *context)
{
    const Region *region = region_at((uintptr_t)details->si_addr);
    if (region && region->guarded_for)
        stop("the host touched managed memory at %p while kernel %s may be running, which is a "
             "fault on %s; synchronise first, or attach the memory with cudaStreamAttachMemAsync",
             details->si_addr, region->guarded_for, emulated_gpu()->name);
    if (earlier_action.sa_handler != SIG_DFL && earlier_action.sa_handler != SIG_IGN) {
        earlier_action.sa_sigaction(number, details, context);
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void guard_managed_memory(void)
{
    static bool watching;
    if (!(region_table->bytes[REGION_MANAGED] + region_table->bytes[REGION_MANAGED_VARIABLE]) ||
        gpu_shares_managed_memory())
        return;
    if (!watching) {
        struct sigaction action = {.sa_sigaction = explain_crash,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK};
        watching = !sigaction(SIGSEGV, &action, &earlier_action);
    }
    for (Region *region = region_before(window_of(SPACE_GLOBAL)); region;
         region = region_before(region->base - 1)) {
        const char *kernel = is_managed(region->kind) ? kernel_using(region) : NULL;
        if (!kernel != !region->guarded_for)
            mprotect((void *)region->base, region->size,
                     kernel ? PROT_NONE : PROT_READ | PROT_WRITE);
        region->guarded_for = kernel;
    }
}
