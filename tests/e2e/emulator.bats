#!/usr/bin/env bats
# Kernels of cross-built programs give the right results under emulation.

load ../support/emulator

setup() {
    common_setup
    use_real_tree jetson
}

@test "arithmetic instructions follow their definitions on edge values" {
    check_instructions 128 1
}

@test "the runtime's answers and errors, with the real runtime's texts" {
    check_runtime 12
    "$TREE/bin/aarch64-run" ./runtime_api texts >real
    assert_contains "$(<real)" "cudaErrorMisalignedAddress: misaligned address"
    emulate ./runtime_api texts | diff real -
}

@test "host and device functions agree, for several seeds" {
    check_differential
    assert_passes ./differential 2
    assert_passes ./differential 3
}

@test "intrinsics agree with the CPU, in every rounding mode" {
    check_intrinsics
    assert_passes ./intrinsics 2
}

@test "a device compiler that disagrees about char is caught" {
    cuda_build differential "$PROGRAMS/differential.cu" -fmad=false -Xcompiler -ffp-contract=off \
        -Xcicc --signed_chars
    run -1 emulate ./differential
    assert_contains "$output" "some checks failed"
}

@test "warps, barriers, atomics and state spaces" {
    check_program cooperation
}

@test "texture objects filter, address and convert as the programming guide says" {
    check_program textures
}

@test "arrays are copied, sampled as textures, and read and written as surfaces" {
    check_program arrays
}

@test "a captured graph replays its work, and what breaks a capture gets CUDA's error" {
    check_program graphs -lpthread
}

@test "host code that forgets to initialise or to wait fails, and passes once corrected" {
    check_streams
    for name in managed variable unrelated-managed detached; do
        run -1 emulate ./streams "$name" broken
        assert_contains "$output" "touched managed memory" "kernel set(" "fault on Orin"
        assert_passes ./streams "$name" fixed
    done
    SM=90 assert_passes ./streams unrelated-managed broken
    for ending in _exit 256 unwaited reset quick_exit syscall exec thread; do
        run -1 emulate ./streams end "$ending"
        assert_contains "$output" "in spite of the fault"
    done
}

@test "the race check names both threads and the address, and accepts each way to synchronise" {
    check_races
    CTK_SYSROOT_EMULATOR_CHECKS=races run -1 emulate ./races neighbour broken
    assert_contains "$output" "thread (32,0,0)" "offset 124 in" "a write by thread (31,0,0)"
    assert_passes ./races neighbour broken
    CTK_SYSROOT_EMULATOR_CHECKS=race run -1 emulate ./races neighbour fixed
    assert_contains "$output" "is 'race'; set it to races"
}

@test "the interpreter runs on the host, and keeps registered memory, forks, order and signals as they are" {
    check_interpreter
    [[ -x $(emulate --library)/ctk-interpreter ]]
}

@test "the driver API loads modules and launches their kernels" {
    check_modules
}

@test "separately compiled files are linked to each other" {
    check_linking
}

@test "kernels of the same name in a program and its library stay apart" {
    cat >kernel.cu <<'EOF'
static __global__ void answer(int *place) { *place = VALUE; }
int NAME()
{
    int *place;
    cudaMallocHost(&place, sizeof *place);
    answer<<<1, 1>>>(place);
    cudaDeviceSynchronize();
    return *place;
}
EOF
    echo 'int inside(), outside(); int main() { return inside() * 10 + outside(); }' >main.cpp
    mkdir 'some libraries'
    cuda_build 'some libraries/liboutside.so' kernel.cu -shared -Xcompiler -fPIC -DNAME=outside -DVALUE=2
    cp 'some libraries/liboutside.so' .
    cuda_build program kernel.cu main.cpp -DNAME=inside -DVALUE=4 -L. -loutside
    rm liboutside.so
    run -42 emulate --library-path "$PWD/some libraries" --env UNUSED=1 -- ./program
}

@test "NVIDIA's simple samples pass unchanged" {
    use_samples
    check_sample vectorAdd "Test PASSED"
    check_sample simpleAtomicIntrinsics "returned OK"
    check_sample simpleVoteIntrinsics "Shutting down"
    check_sample simplePrintf "[3, 7]:"
    check_sample template "Processing time"
    check_sample cppIntegration "Hello World."
}
