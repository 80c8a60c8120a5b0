#!/usr/bin/env bats
# The emulator with Thrust, more of NVIDIA's samples, other CUDA releases and closed libraries.

load ../support/emulator

export SAMPLE_CHECKS=races

check_release() {
    check_differential
    check_intrinsics
    check_program cooperation "$@"
    check_linking
    check_program thrust
    CTK_SYSROOT_EMULATOR_CHECKS=races assert_passes ./thrust
    check_modules
    check_program textures
    check_program arrays
    check_program graphs -lpthread
    check_interpreter
    check_streams
    check_races
}

@test "Thrust and CUB with CUDA 12" {
    use_real_tree jetson
    check_program thrust
}

@test "CUDA 11.8, for Xavier and Orin" {
    use_real_tree cuda11
    SM=72 check_release
    SM=87 check_program cooperation
}

@test "CUDA 13 on Arm, with sm_90's instructions" {
    use_real_tree cuda13
    export SM=90
    check_release -DWITH_SM_90
    check_instructions 512 2 -DWITH_SM_90
    check_runtime 13
}

@test "CUDA 13 on x86_64, for Thor's architecture" {
    use_real_tree cuda13-x86
    export SM=110
    check_release -DWITH_SM_90
    check_instructions 512 3 -DWITH_SM_90
}

@test "without ctk-sysroot, the interpreter is built for the target" {
    use_real_tree jetson
    export TOOL=false
    [[ -x $(emulate --library)/ctk-interpreter-target ]]
    check_instructions 128 1
    check_interpreter
    check_streams
    check_races
    cuda_build faults "$PROGRAMS/faults.cu"
    FAULTS=./faults check_faults
}

@test "debug builds, line information and per-thread default streams" {
    use_real_tree jetson
    check_differential -G
    check_linking -G
    check_program cooperation -lineinfo --default-stream per-thread
    check_races -G
    check_program textures -G
}

@test "the matrixMul and reduction samples, with small sizes" {
    use_real_tree jetson-libs
    use_samples
    check_sample matrixMul "Result = PASS" -wA=64 -hA=32 -wB=32 -hB=64
    for kernel in 0 1 2 3 4 5 6 7 8 9; do
        check_sample reduction "Test passed" n=4096 kernel=$kernel
    done
    check_sample reduction "Test passed" n=5000 type=float
    check_sample reduction "Test passed" n=5000 type=double
}

@test "more of NVIDIA's samples pass unchanged" {
    use_real_tree jetson-libs
    use_samples
    check_sample deviceQuery "Result = PASS"
    check_sample concurrentKernels "Test passed"
    check_sample cppOverload PASSED
    check_sample fp16ScalarProduct PASSED
    check_sample scalarProd "Test passed"
    check_sample simpleAssert "returned OK"
    check_sample simpleOccupancy "Test PASSED"
    check_sample simpleTemplates "0 Failures"
    # It uses managed memory while its kernel runs, which an Orin does not allow.
    build_sample systemWideAtomics
    run -1 emulate ./systemWideAtomics
    assert_contains "$output" "touched managed memory"
    SM=90 check_sample systemWideAtomics "returned OK"
}

@test "NVRTC's output runs" {
    use_real_tree jetson-libs
    cuda_build modules "$PROGRAMS/modules.cu" -DWITH_NVRTC -L"$TREE/lib64/stubs" -lcuda -lnvrtc
    sed '/^#else/,$c#endif' "$PROGRAMS/modules.cu" >kernels.cu
    assert_passes ./modules kernels.cu
}

@test "cuBLAS and dynamic parallelism stop with their names" {
    use_real_tree jetson-libs
    printf '#include <cublas_v2.h>\nint main() { cublasHandle_t h; cublasCreate(&h); }\n' >blas.cpp
    cuda_build blas blas.cpp -lcublas
    run -69 emulate ./blas
    assert_contains "$output" "uses cuBLAS (libcublas"
    cat >nested.cu <<'EOF'
__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }
int main() { parent<<<1, 1>>>(); }
EOF
    "$TREE/bin/nvcc" -cudart shared -arch=sm_80 -rdc=true nested.cu -o nested
    run -69 emulate ./nested
    assert_contains "$output" "kernel parent() uses dynamic parallelism"
}

@test "a cache that cannot be written is done without, and nothing is left behind" {
    use_real_tree jetson
    cuda_build faults "$PROGRAMS/faults.cu"
    touch not-a-directory
    mkdir temporary
    CTK_SYSROOT_CACHE=$PWD/not-a-directory TMPDIR=$PWD/temporary \
        run -0 "$TREE/share/ctk-sysroot/emulator/emulate-gpu" ./faults nothing
    assert_contains "$output" "wait: cudaSuccess"
    assert_equal "$(ls -A temporary)" ""
}

@test "the driver's stand-in answers with CUDA 11 and 13, also to a program linked against it" {
    local name library
    for name in cuda11 cuda13-x86; do
        use_real_tree "$name"
        library=$(SM=87 emulate --library)
        cuda_build driver "$PROGRAMS/driver.cu" -L"$library" -l:libcuda.so.1 -ldl
        SM=87 run -0 emulate ./driver libcudart.so
        assert_contains "$output" "all checks passed"
    done
}
