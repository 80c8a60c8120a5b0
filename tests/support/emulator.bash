# shellcheck shell=bash
# shellcheck disable=SC2154  # bats' run sets output
# Building and running the programs in tests/emulator with the tree in $TREE.

# shellcheck source=tests/support/real.bash
source "${BASH_SOURCE[0]%/*}/real.bash"

PROGRAMS=$REPO/tests/emulator

# cuda_build OUTPUT ARGUMENT... builds for $SM (default 87), with PTX only, which is quicker.
cuda_build() {
    "$TREE/bin/nvcc" -std=c++17 -cudart shared -Wno-deprecated-gpu-targets \
        -arch="compute_${SM:-87}" -o "$@"
}

# The emulator is built once for the whole file. With TOOL=false, it is as without ctk-sysroot.
emulate() {
    CTK_EMULATOR_TOOL=${TOOL:-$CTK_SYSROOT} \
    CTK_SYSROOT_CACHE=$BATS_FILE_TMPDIR/cache CTK_SYSROOT_EMULATED_GPU=${SM-} \
        "$TREE/share/ctk-sysroot/emulator/emulate-gpu" "$@"
}

# assert_passes PROGRAM ARGUMENT...
assert_passes() {
    run -0 emulate "$@"
    assert_equal "$output" "all checks passed"
}

# check_program NAME [NVCC-OPTION...] builds one of the self-checking programs and runs it.
check_program() {
    cuda_build "$1" "$PROGRAMS/$1.cu" "${@:2}"
    assert_passes "./$1"
}

check_differential() {
    check_program differential -fmad=false -Xcompiler -ffp-contract=off "$@"
}

check_intrinsics() {
    check_program intrinsics -w -fmad=false -Xcompiler -ffp-contract=off,-frounding-math
}

check_linking() {
    "$TREE/bin/nvcc" -cudart shared -arch="sm_${SM:-87}" -rdc=true -o linked "$PROGRAMS"/linked_*.cu "$@"
    assert_passes ./linked
}

# check_streams [NVCC-OPTION...]
check_streams() {
    local name
    cuda_build streams "$PROGRAMS/streams.cu" -lpthread "$@"
    for name in global large shared reused-source non-blocking mapped copy other-stream early-event \
        dependency stream-query event-query; do
        run -1 emulate ./streams "$name" broken
        assert_contains "$output" "run_case(name) == 64"
        assert_passes ./streams "$name" fixed
    done
    assert_passes ./streams correct
    for name in callback idle busy running; do
        assert_passes ./streams leave "$name"
    done
}

# check_races [NVCC-OPTION...]
check_races() {
    local name
    cuda_build races "$PROGRAMS/races.cu" "$@"
    for name in neighbour reuse lockstep warp_only histogram winner bytes named lock swap flag tiles; do
        CTK_SYSROOT_EMULATOR_CHECKS=races run -1 emulate ./races "$name" broken
        assert_contains "$output" "kernel $name(" "race at shared address"
        CTK_SYSROOT_EMULATOR_CHECKS=races assert_passes ./races "$name" fixed
    done
}

# assert_fault CASE KERNEL ERROR TEXT... runs the program in $FAULTS.
assert_fault() {
    run -1 emulate "$FAULTS" "$1"
    assert_contains "$output" "kernel $2(" "block (1,0,0), thread (5,0,0)" "launch: cudaSuccess" \
        "wait: $3" "later: $3" "${@:4}"
}

check_faults() {
    assert_fault overrun store cudaErrorIllegalAddress "out-of-bounds write of 4 bytes" \
        "offset 400 in a block of 400 bytes"
    assert_fault underrun store cudaErrorIllegalAddress "out-of-bounds"
    assert_fault freed store cudaErrorIllegalAddress "was freed"
    assert_fault null store cudaErrorIllegalAddress "address 0x0"
    assert_fault host store cudaErrorIllegalAddress "not device, pinned or managed memory"
    assert_fault misaligned store cudaErrorMisalignedAddress "misaligned write"
    assert_fault shared read_shared cudaErrorIllegalAddress "shared address" "offset 256 in"
    assert_fault dynamic write_dynamic cudaErrorIllegalAddress "extern __shared__ of 40 bytes"
    assert_fault local read_local cudaErrorIllegalAddress "local address"
    assert_fault constant read_constant cudaErrorIllegalAddress "constant address"
    assert_fault recursion recurse cudaErrorIllegalAddress "stack"
    assert_fault call call cudaErrorInvalidPc "not a device function"
    assert_fault texture read_texture cudaErrorIllegalAddress "never created"
    assert_fault surface write_surface cudaErrorIllegalAddress "out-of-bounds access at (16,0,0)"
    assert_fault surface-byte write_surface cudaErrorMisalignedAddress "4 bytes at byte 1"
    assert_fault array write_surface cudaErrorIllegalAddress "was freed"
    assert_fault batch store cudaErrorIllegalAddress "offset 400"
    refute_contains "$output" "address 0x0"
    assert_fault mask wrong_mask cudaErrorIllegalInstruction "leaves out the calling lane 5"
}

check_modules() {
    local form
    cuda_build modules "$PROGRAMS/modules.cu" -L"$TREE/lib64/stubs" -lcuda
    for form in ptx fatbin cubin; do
        "$TREE/bin/nvcc" -Wno-deprecated-gpu-targets -arch="sm_${SM:-87}" -DKERNELS "-$form" \
            -o "module.$form" "$PROGRAMS/modules.cu"
    done
    assert_passes ./modules module.ptx
    assert_passes ./modules module.fatbin
    run -69 emulate ./modules module.cubin
    assert_contains "$output" "no PTX" nvrtcGetPTX
}

check_interpreter() {
    check_program interpreter
    assert_equal "$(emulate ./interpreter print | cksum)" "$(seq 0 1999 | cksum)"
    run -1 emulate ./interpreter fault
    assert_contains "${lines[0]}" "block (0,0,0), thread (0,0,0)"
    assert_equal "${#lines[@]}" 2
    # The interpreter maps its own file, which is in this test file's cache.
    run -142 emulate ./interpreter endless
    local tries=0
    while grep -qsF "$BATS_FILE_TMPDIR/cache" /proc/[0-9]*/maps; do
        ((++tries < 100))
        sleep 0.1
    done
}

# check_instructions CASES SEED [-DWITH_SM_90]
check_instructions() {
    cuda_build instructions "$PROGRAMS/instructions.cu" "${@:3}"
    emulate ./instructions "$1" "$2" >results
    run -0 "$PYTHON" "$PROGRAMS/reference.py" <results
    assert_matches "$output" '^[5-9][0-9][0-9] of [0-9]+ forms agree$'
}

# check_runtime CUDA-MAJOR
check_runtime() {
    local older=
    (($1 >= 13)) || older='/^scale<<<.*>>>/{/49153/!s/InvalidValue/InvalidConfiguration/}
        /)streams/s/InvalidResourceHandle/InvalidDeviceFunction/'
    SM=90 cuda_build runtime_api "$PROGRAMS/runtime_api.cu"
    SM=90 emulate ./runtime_api >answers
    sed "$older" "$PROGRAMS/runtime_api.expected" | diff - answers
}

# build_sample NAME [NVCC-OPTION...] builds one of NVIDIA's samples, unchanged.
build_sample() {
    local directory sources
    directory=$(echo "$SAMPLES"/Samples/*/"$1")
    mapfile -t sources < <(find "$directory" -maxdepth 1 -name '*.cu' -o -name '*.cpp')
    cuda_build "$1" -w -I"$SAMPLES/Common" -I"$directory" "${sources[@]}" "${@:2}"
}

# check_sample NAME TEXT [ARGUMENT...] builds it if need be, and expects success and the text.
# It runs the sample again with the checks in SAMPLE_CHECKS.
check_sample() {
    [[ -e $1 ]] || build_sample "$1"
    local checks
    for checks in '' ${SAMPLE_CHECKS-}; do
        CTK_SYSROOT_EMULATOR_CHECKS=$checks run -0 emulate "./$1" "${@:3}"
        assert_contains "$output" "$2"
    done
}
