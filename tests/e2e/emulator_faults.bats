#!/usr/bin/env bats
# What goes wrong, or is not covered, fails with its name; and how the emulator is started.

load ../support/emulator

setup_file() {
    common_setup
    use_real_tree jetson
    cuda_build "$BATS_FILE_TMPDIR/faults" "$PROGRAMS/faults.cu"
}

setup() {
    common_setup
    FAULTS=$BATS_FILE_TMPDIR/faults
    cat >small.cu <<'EOF'
#include <cstdio>
__global__ void greet() { printf("from the kernel\n"); }
int main(int count, char **arguments)
{
    cudaDeviceProp gpu;
    cudaGetDeviceProperties(&gpu, 0);
    printf("%s: %d.%d <%s>\n", gpu.name, gpu.major, gpu.minor, arguments[count - 1]);
    greet<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
EOF
}

# assert_not_covered PROGRAM ARGUMENT TEXT...
assert_not_covered() {
    run -69 emulate "$1" "$2"
    assert_contains "$output" "which emulation does not cover" "${@:3}"
}

@test "the last element is in bounds, and an uncovered instruction that is not reached does no harm" {
    run -0 emulate "$FAULTS" nothing
    assert_contains "$output" "wait: cudaSuccess"
}

@test "a bad access names the kernel and the thread, and fails though the program ignores it" {
    check_faults
}

@test "the host cannot read device memory" {
    ulimit -c 0
    run -139 emulate "$FAULTS" dereference
}

@test "a wait that can never complete fails" {
    assert_fault split split_barriers cudaErrorLaunchFailure "can never complete"
    assert_fault spin wait_for_ever cudaErrorLaunchFailure "can never complete"
    run -1 emulate "$FAULTS" short
    assert_contains "$output" "kernel short_barrier(), block (0,0,0), thread (0,0,0)" \
        "barrier 1 can never complete"
}

@test "assertions and traps give the program the errors that a GPU does" {
    run -0 emulate "$FAULTS" assert
    assert_contains "$output" "wait: cudaErrorAssert" \
        "block: [1,0,0], thread: [5,0,0] Assertion \`!is_culprit()\` failed."
    run -0 emulate "$FAULTS" trap
    assert_contains "$output" "wait: cudaErrorLaunchFailure" "thread (5,0,0)"
}

@test "what is not covered stops with its name" {
    assert_not_covered "$FAULTS" cubemap "kernel read_cubemap(" "texture access (tex.cube"
    assert_not_covered "$FAULTS" tensor "tensor cores (mma."
    assert_not_covered "$FAULTS" graph "graphs (cudaGraphCreate)"
    assert_not_covered "$FAULTS" graph-memory "allocates memory in a graph"
    assert_not_covered "$FAULTS" handle "between processes (cudaIpcGetMemHandle)"
    assert_not_covered "$FAULTS" mipmap "mipmaps (cudaMallocMipmappedArray)"
    printf '#include <cuda.h>\nint main() { cuInit(0); cuMemAddressFree(0, 0); }\n' >driver.cpp
    cuda_build driver driver.cpp -L"$TREE/lib64/stubs" -lcuda
    assert_not_covered ./driver - "driver API (cuMemAddressFree)"
}

@test "a question that is not covered gets an error, and the program goes on" {
    run -0 emulate "$FAULTS" question
    assert_contains "$output" "cudaDeviceGetP2PAttribute is not covered"
}

@test "a reset ends a capture that was left open" {
    run -0 emulate "$FAULTS" abandoned
}

@test "a stripped static runtime, missing PTX and code for another GPU each get the flag to change" {
    "$TREE/bin/nvcc" small.cu -o static
    run -0 emulate ./static
    assert_contains "$output" "from the kernel"
    "$TREE"/bin/aarch64-linux-gnu-strip static
    run -69 emulate ./static
    assert_contains "$output" "do not strip" "-cudart shared"
    "$TREE/bin/nvcc" -cudart shared -gencode arch=compute_87,code=sm_87 small.cu -o machine-code
    run -69 emulate ./machine-code
    assert_contains "$output" "no PTX for greet()" "-gencode arch=compute_87,code=compute_87"
    SM=90 cuda_build newer small.cu
    run -1 emulate ./newer
    assert_contains "$output" "no code that sm_87 can run" "-arch=sm_87"
}

@test "per-thread default streams stay apart with the static runtime" {
    cat >apart.cu <<'EOF'
#include <thread>
__global__ void set(int *place) { *place = 1; }
int main()
{
    int *place;
    cudaMallocHost(&place, sizeof *place);
    *place = 0;
    std::thread([=] { set<<<1, 1>>>(place); }).join();
    cudaStreamSynchronize(0);
    int early = *place;
    cudaDeviceSynchronize();
    return early * 10 + *place * 4;
}
EOF
    "$TREE/bin/nvcc" --default-stream per-thread apart.cu -lpthread -o apart
    run -4 emulate ./apart
}

@test "the profile's GPU is described unless another is named, and a run path does not win" {
    SM=72 cuda_build small small.cu -Xlinker --disable-new-dtags,-rpath,"$TREE/lib64"
    run -0 emulate ./small "a  'b' \$c"
    assert_equal "$output" "Orin: 8.7 <a  'b' \$c>"$'\n'"from the kernel"
    SM=sm_72 run -0 emulate ./small
    assert_contains "$output" "Xavier: 7.2"
    SM=fast run -2 emulate ./small
    assert_contains "$output" "such as sm_87"
    run -2 emulate --env A=B
    assert_contains "$output" "usage: emulate-gpu"
}

@test "two first runs at once share one library, in a cache with a space in its name" {
    local script=$TREE/share/ctk-sysroot/emulator/emulate-gpu
    export CTK_SYSROOT_CACHE="$PWD/my cache"
    "$script" "$FAULTS" nothing >first 3>&- &
    "$script" "$FAULTS" nothing >second
    wait $!
    assert_contains "$(<first)" "wait: cudaSuccess"
    cmp first second
    assert_equal "$(find "my cache/emulator" -mindepth 1 -type d | wc -l)" 1
}

@test "a full disk or a file size limit is named when the library cannot be built" {
    local script=$TREE/share/ctk-sysroot/emulator/emulate-gpu
    run -1 bash -c 'ulimit -f 1 && "$@"' - "$script" "$FAULTS" nothing
    assert_contains "$output" 'ulimit -f'
    mkdir small
    unshare -rm mount -t tmpfs none small 2>/dev/null || skip 'no private mounts here'
    CTK_SYSROOT_CACHE=$PWD/small/cache TMPDIR=$PWD/small run -1 unshare -rm \
        bash -c 'mount -t tmpfs -o size=16k none small && "$@"' - "$script" "$FAULTS" nothing
    assert_contains "$output" "the cache $PWD/small/cache is full" "the temporary directory $PWD/small is full"
    refute_contains "$output" verify
}

@test "with SIGCHLD ignored, kernels run and a failure of cuobjdump is still noticed" {
    cat >ignore.cpp <<'EOF'
#include <csignal>
#include <cstdlib>
static auto previous = std::signal(SIGCHLD, SIG_IGN);
static const char *tool = std::getenv("OTHER_TOOL");
static int replaced = tool && setenv("CTK_EMULATOR_CUOBJDUMP", tool, 1);
EOF
    cuda_build small small.cu ignore.cpp
    run -0 emulate ./small
    assert_contains "$output" "from the kernel"
    OTHER_TOOL=/bin/false run -1 emulate ./small
    assert_contains "$output" "/bin/false could not print the device code"
}

@test "a library with the static runtime works when it is opened later, by the caller's run path" {
    mkdir plugins
    "$TREE/bin/nvcc" -shared -Xcompiler -fPIC small.cu -o plugins/small.so
    cat >open.c <<'EOF'
#include <dlfcn.h>
int main(int count, char **arguments)
{
    int (*run)(int, char **) = dlsym(dlopen("small.so", RTLD_NOW), "main");
    return run(count, arguments);
}
EOF
    "$TREE/bin/aarch64-linux-gnu-gcc" open.c -ldl -Wl,-rpath,"$PWD/plugins" -o open
    run -0 emulate ./open
    assert_contains "$output" "from the kernel"
}

@test "the library alone answers probes, refuses work, and leaves other programs alone" {
    local library
    library=$(emulate --library)
    preloaded() {
        "$TREE/bin/aarch64-run" --library-path "$library" --env LD_PRELOAD=libctk-emulator.so "$@"
    }
    echo 'int main(void) { return 7; }' | "$TREE/bin/aarch64-linux-gnu-gcc" -xc - -o plain
    run -7 preloaded ./plain
    assert_equal "$output" ""
    "$TREE/bin/nvcc" "$PROGRAMS/probe.cu" -L"$TREE/lib64/stubs" -lcuda -o probe
    export CTK_EMULATOR_SM=87 CTK_EMULATOR_QUERIES_ONLY=1
    run -0 preloaded ./probe
    assert_equal "$output" "1 8.7 8 Orin"
    run -0 preloaded ./probe work
    assert_equal "${#lines[@]}" 3
    assert_contains "${lines[1]}" "only with --emulate-gpu"
    assert_equal "${lines[2]}" "100 100 100 100 0"
}

@test "the runtime under each name, the driver, NVML and nvidia-smi agree, and carry the mark" {
    local library file
    library=$(emulate --library)
    cuda_build driver "$PROGRAMS/driver.cu" -L"$TREE/lib64/stubs" -lcuda -ldl
    cp -L "$TREE/lib64/libcudart.so" libcudart-0123abcd.so
    run -0 emulate "$library/nvidia-smi" --query-gpu=name,compute_cap,driver_version --format=csv,noheader
    local expected=$output$'\n''all checks passed'
    assert_contains "$expected" "Orin (nvgpu), 8.7, 540."
    for only in 0 1; do
        CTK_EMULATOR_QUERIES_ONLY=$only run -0 emulate ./driver libcudart.so.12 libcudart.so ./libcudart-0123abcd.so
        assert_equal "$output" "$expected"
    done
    run -0 emulate "$library/nvidia-smi" -L
    assert_contains "$output" "GPU 0: Orin (nvgpu) (UUID: GPU-"
    run -0 emulate "$library/nvidia-smi" -i 0 --query-gpu memory.total,index --format=csv
    assert_equal "$output" "memory.total [MiB], index"$'\n'"[N/A], 0"
    run -0 emulate "$library/nvidia-smi"
    assert_contains "$output" "CUDA Version: 12.6"
    run -69 emulate "$library/nvidia-smi" topo -m
    assert_contains "$(<"$library/links")" "libcuda.so.1 /usr/lib/aarch64-linux-gnu/tegra/libcuda.so.1"
    for file in libcuda.so.1 libnvidia-ml.so.1; do
        assert_contains "$("$TREE/bin/aarch64-linux-gnu-readelf" -d "$library/$file")" "soname: [$file]"
    done
    for file in libcuda.so.1 libnvidia-ml.so.1 libctk-emulator.so nvidia-smi; do
        assert_contains "$("$TREE/bin/aarch64-linux-gnu-nm" -D --defined-only "$library/$file")" ctk_sysroot_stand_in
    done
}
