/* Asks the linked driver, the driver and NVML by name, and the device tree. Then it wants
 * memory, which only a real GPU has. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    int major = 0, minor = 0;
    unsigned count = 0;
    char model[64] = "";
    void *driver = dlopen("libcuda.so", RTLD_NOW), *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    int (*attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
    int (*start)(void) = dlsym(nvml, "nvmlInit_v2");
    int (*devices)(unsigned *) = dlsym(nvml, "nvmlDeviceGetCount_v2");
    if (!driver || !nvml || cuInit(0) || start() || devices(&count))
        return 1;
    cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    fgets(model, sizeof model, fopen("/proc/device-tree/model", "r"));
    printf("sm_%d%d on %s, %u in NVML\n", major, minor, model, count);
    CUcontext context;
    CUdeviceptr memory;
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    return cuMemAlloc(&memory, 1) != CUDA_ERROR_NO_DEVICE;
}
