#!/usr/bin/env bats
# Profiles and manifests as people write, save and type them.

load ../support/plan

setup() {
    common_setup
    use_small_world
    REDIST=$WORLD/nvidia/compute/cuda/redist
}

@test "every spelling of one request gives the same lock" {
    local clean
    clean=$(cuda_lock --profile jetpack-6.2 --with cublas,nvrtc --gpu sm_87)
    assert_equal "$(cuda_lock --profile 'JetPack 6.2' --with CUDA_NVRTC --with libcuBLAS --gpu 87)" "$clean"
    assert_equal "$(cuda_lock --profile jp6.2 --target ARM64 --with 'cuBLAS, nvrtc,' --gpu 8.7)" "$clean"
    assert_equal "$(ctk lock --host amd64 --os None --with nvrtc,cublas --gpu 'Jetson AGX Orin' \
        --cuda v12.6.1 --mirror "file://$WORLD/")" "$clean"
}

@test "a profile with a BOM, CRLF, UTF-16 or other letter case reads as the clean one" {
    mkdir clean bom wide loose
    printf '{\n"extends": "jetpack-6.2",\n"with": ["cublas", "nvrtc"],\n"gpus": ["sm_72"]\n}\n' >clean/p.json
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' clean/p.json; } >bom/p.json
    iconv -t UTF-16 clean/p.json >wide/p.json
    echo '{"Extends": "JetPack 6.2", "WITH": "cuBLAS, NVRTC", "gpus": [7.2]}' >loose/p.json
    local clean form
    clean=$(cuda_lock --profile clean/p.json)
    assert_json "$clean" '.targets[0] | .gpus == ["sm_72"] and (.components | index("nvrtc"))'
    for form in bom wide loose; do
        assert_equal "$(cuda_lock --profile "$form/p.json")" "$clean"
    done
}

@test "a lockfile and a manifest may be UTF-16, and broken UTF-16 is named as the cause" {
    local file clean
    cuda_lock --profile jetpack-6.2 >clean.lock
    { printf '\xfe\xff' && iconv -t UTF-16BE clean.lock; } >wide.lock
    assert_equal "$(ctk lock --lock wide.lock)" "$(<clean.lock)"
    iconv -t UTF-16 "$REDIST/redistrib_12.4.1.json" >redistrib_12.4.1.json
    clean=$(cuda_lock --manifest "$REDIST/redistrib_12.4.1.json" | jq -e 'del(.sources)')
    assert_equal "$(cuda_lock --manifest redistrib_12.4.1.json | jq 'del(.sources)')" "$clean"

    printf '\xff\xfe{\x00}' >truncated.json
    printf '\xff\xfe{\x00\x00\xd8}\x00' >surrogate.json
    for file in truncated.json surrogate.json; do
        run -2 cuda_lock --profile "$file"
        assert_contains "$output" "$file starts as UTF-16" 'at byte 4' 'save the file as UTF-8'
        run -2 cuda_lock --manifest "$file"
        assert_contains "$output" "$file starts as UTF-16" 'save the file as UTF-8'
        run -2 ctk lock --lock "$file"
        assert_contains "$output" "$file starts as UTF-16" 'save the file as UTF-8'
    done
}

@test "a faulty profile names the file, the line and the cause" {
    local text expected
    while IFS='|' read -r text expected; do
        printf '{\n"extends": "jetpack-6.2",\n%s\n}\n' "$text" >bad.json
        run -2 cuda_lock --profile bad.json
        assert_matches "$output" "bad.json:[34]: .*$expected"
    done <<'TABLE'
"pakages": ["a"]|unknown profile key 'pakages'.*did you mean packages
"sources": {"a": {"key": "x"}}|did you mean keys
"cuda": 12.4|"cuda" must be text
"static": "yes"|true or false
"with": ["a"],|comma before the closing bracket
// "static": true|no comments
"os": 'none'|double quotes
"os": "ubuntu-22.4"|unknown OS.*ubuntu-22.04
"with": ["cublass"]|unknown component.*did you mean cublas
"gpus": ["orion"]|unknown GPU
"format": 2, "new": 1|format 2.*newer ctk-sysroot
"os": "none", "OS": "none"|given twice
"repositories": [{"source": "a"}]|"suite" is missing
"repositories": [{"source": "a", "suite": "../b"}]|does not leave its directory
TABLE
    run -2 cuda_lock --profile absent.json
    assert_contains "$output" "absent.json"
}

@test "a profile extends another file, adds to its lists, and cannot extend itself" {
    mkdir team
    echo '{"extends": "jetpack-6.2", "with": ["cublas"], "cuda": "12.4.1"}' >team/base.json
    echo '{"extends": "base.json", "with": ["curand"], "name": "Robot"}' >team/robot.json
    assert_json "$(cuda_lock --profile team/robot.json --with nvtx)" '.targets[0] | .name == "Robot"
        and .cuda == "12.4.1" and (["cublas", "curand", "nvtx"] - .components == [])'
    echo '{"extends": "loop.json"}' >loop.json
    run -2 cuda_lock --profile loop.json
    assert_contains "$output" "circle"
}

@test "a profile may stand alone" {
    echo '{"target": "sbsa", "cuda": "12.4.1", "gpus": "gh200"}' >own.json
    assert_json "$(cuda_lock --profile own.json)" '.targets[0] | .platform == "linux-sbsa" and .gpus == ["sm_90"]'
    run -2 ctk lock --profile own.json
    assert_contains "$output" 'has no "os"'
}

@test "--manifest takes a file or URL, with its archives beside it" {
    ctk -q --host x86_64 --os none --manifest "$REDIST/redistrib_12.4.1.json" --mirror nowhere -o tree
    assert_contains "$(cat tree/include/cuda.h)" 12040
    assert_json "$(cat tree/ctk-sysroot.lock)" 'all(.archives[]; .source == "manifest")'
    start_server "$REDIST"
    run -0 --separate-stderr cuda_lock --manifest "${SERVER_URL/\/\//\/\/me:secret@}/redistrib_12.4.1.json"
    assert_equal "$(jq -r '.sources[0].place' <<<"$output")" "$SERVER_URL"
    refute_contains "$output" secret
    run -2 cuda_lock --manifest "$REDIST/redistrib_12.4.1.json" --cuda 12.6
    run -2 cuda_lock --manifest absent.json
}

@test "a manifest with a BOM, CRLF, upper case and sizes as numbers reads as the clean one" {
    { printf '\xef\xbb\xbf' && jq 'del(.release_label) | (.. | objects | select(.sha256)) |=
        {SHA256: (.sha256 | ascii_upcase), size: (.size | tonumber), relative_path}' \
        "$REDIST/redistrib_12.4.1.json" | sed 's/$/\r/; s/"linux-aarch64":/"Linux-AArch64":/'; } \
        >'Redistrib_12.4.1 (1).JSON'
    assert_equal "$(cuda_lock --manifest Redistrib_*.JSON | jq 'del(.sources)')" \
        "$(cuda_lock --manifest "$REDIST/redistrib_12.4.1.json" | jq 'del(.sources)')"
}

@test "a faulty manifest names the file, the line and the cause" {
    local change expected
    while IFS='|' read -r change expected; do
        jq ".cuda_cudart[\"linux-aarch64\"].$change" "$REDIST/redistrib_12.4.1.json" >m.json
        run -1 cuda_lock --manifest m.json
        assert_matches "$output" "m.json:$(grep -n '"cuda_cudart":' m.json | cut -d: -f1): cuda_cudart .*$expected"
    done <<'TABLE'
size = "12 MB"|no size
sha256 = "abc"|no sha256
relative_path = "../x.tar.xz"|leaves
relative_path = "/x.tar.xz"|leaves
TABLE
    head -c 300 "$REDIST/redistrib_12.4.1.json" >m.json
    run -2 cuda_lock --manifest m.json
    assert_matches "$output" "m.json:[0-9]+: not valid JSON"
    run -2 cuda_lock --manifest "$PROFILE"
    assert_contains "$output" "not a redist manifest"
}

@test "a local archive stands in for a component, is hashed in the lock, and can be mirrored" {
    fixture tar trt.tar.gz 'TensorRT/include/NvInfer.h=own' 'TensorRT/lib->targets/a/lib' \
        'TensorRT/targets/a/lib/libnvinfer.so:elf=libnvinfer.so'
    echo '{"extends": "sbsa", "archives": [{"name": "tensorrt", "file": "trt.tar.gz"}]}' >p.json
    ctk -q --host x86_64 --profile p.json --os none --with tensorrt -o tree
    assert_file tree/include/NvInfer.h tree/lib64/libnvinfer.so tree/lib64/pkgconfig/nvinfer.pc
    assert_contains "$(cat tree/ctk-sysroot.lock)" "$(sha256sum trt.tar.gz | cut -d' ' -f1)"
    mkdir moved && mv trt.tar.gz moved
    run -3 ctk --lock tree/ctk-sysroot.lock --cache empty -o again
    ctk -q --lock tree/ctk-sysroot.lock --cache empty -o again --mirror "$WORLD" --mirror tensorrt=moved
    diff -r tree again
    jq '.archives[0] += {file: "moved/trt.tar.gz", sha256: ("0" * 64)}' p.json >pinned.json
    run -4 cuda_lock --profile pinned.json
    jq --arg sum "$(sha256sum moved/trt.tar.gz | cut -d' ' -f1)" \
        '.archives[0] += {file: "moved/trt.tar.gz", sha256: $sum}' p.json >pinned.json
    ctk -q --host x86_64 --profile pinned.json --os none -o pinned
    fixture tar moved/trt.tar.gz 'TensorRT/include/NvInfer.h=newer'
    run -4 ctk --host x86_64 --profile pinned.json --os none -o pinned
    assert_contains "$output" "the profile pins"
}

@test "a profile's name stays text in every generated file" {
    # shellcheck disable=SC2016
    local name='a"; $(touch pwned) `touch pwned` ${X} {{arch}} '\'$'\n''message(FATAL_ERROR x)'
    PROFILE=$(small_profile jetpack-6.2 "$(jq -n --arg name "$name" '{name: $name}')")
    small_tree tree
    assert_equal "$(jq -r '.targets[0].name' tree/ctk-sysroot.lock)" "$name"
    bash -ec '. tree/env.sh; nvcc --version'
    refute_path pwned
    run -1 grep -rlE '^message\(FATAL_ERROR x' tree
}
