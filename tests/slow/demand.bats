#!/usr/bin/env bats
# Host builds of what is installed in the shell. Each test has a cache of its own.
# shellcheck disable=SC2016  # the scripts are expanded inside
load ../support/python

setup_file() {
    common_setup
    material MIRROR install bookworm g++-11 clang-14 lld-14 mold bison
    material MIRROR host-builds bookworm g++-11 clang-14 lld-14 mold bison
    # So that a test can publish an update.
    echo '{"format": 1, "extends": "debian-sbsa", "sources": {"debian": {"trusted": true}}}' >board.json
    shell_tree --profile board.json --with python
    start_server "$MIRROR"
    new_project
    inside --mirror "$SERVER_URL" 'sudo apt-get -qq update
        sudo apt-get -qq install --no-install-recommends g++-11 clang-14 lld-14 mold bison' >/dev/null
    stop_server
}

teardown_file() {
    remove_public_directory
}

setup() {
    common_setup
    new_project
    CACHE=$PWD.cache
    printf '#include <iostream>\nint main() { std::cout << "sum " << 1 + 2; }\n' >main.cpp
}

# timed [OPTION...] SCRIPT runs it with notes and timings.
timed() {
    run -0 user_ctk shell "$TREE" --cache "$CACHE" --timings "${@:1:$#-1}" -- bash -ec "${*: -1}"
}

# assert_ran host|emulated PROGRAM...
assert_ran() {
    local program
    for program in "${@:2}"; do
        assert_equal "$program $(awk -v name="$program" '$4 ~ "(^|[/-])" name "$" { print $3 }' <<<"$output" |
            sort -u)" "$program $1" || fail "$output" || return
    done
}

# publish_cmake DIRECTORY makes a release in Kitware's layout from the wheels, and sets RELEASE.
publish_cmake() {
    local arch top
    material WHEELS wheels cmake ninja
    RELEASE=$(basename "$WHEELS"/cmake-*_aarch64.whl | cut -d- -f2)
    mkdir -p "$1/v$RELEASE"
    for arch in aarch64 x86_64; do
        top=cmake-$RELEASE-linux-$arch
        unzip -q "$WHEELS"/cmake-*_"$arch".whl 'cmake/data/*' -d "$arch"
        mv "$arch/cmake/data" "$top"
        tar -c "$top" | gzip -1 >"$1/v$RELEASE/$top.tar.gz"
    done
    (cd "$1/v$RELEASE" && sha256sum -- *.tar.gz >"cmake-$RELEASE-SHA-256.txt")
    give .
}

@test "a g++ that apt installed runs as a host build, with the same result" {
    start_server "$MIRROR"
    timed --mirror "$SERVER_URL" 'g++-11 -O2 -flto -s -Wl,--build-id=none main.cpp -o fast; ./fast'
    assert_contains "$output" 'sum 3'
    assert_ran host cc1plus lto1
    inside --no-host-builds 'g++-11 -O2 -flto -s -Wl,--build-id=none main.cpp -o slow
        for each in fast slow; do objcopy -R .comment $each; done'
    cmp fast slow
}

@test "so do clang, lld and mold" {
    start_server "$MIRROR"
    timed --mirror "$SERVER_URL" 'for linker in lld mold; do
        clang++-14 -fuse-ld=$linker main.cpp -o $linker.out; done; ./lld.out; ./mold.out'
    assert_contains "$output" 'sum 3sum 3'
    assert_ran host clang lld mold
}

@test "a fetched host build needs no source again, until the cache is pruned" {
    start_server "$MIRROR"
    timed --mirror "$SERVER_URL" --offline 'bison --version'
    assert_ran emulated bison
    assert_contains "$output" 'bison runs under QEMU' --offline
    assert_equal "$(<"$SERVER_LOG")" ''
    timed --mirror "$SERVER_URL" 'bison --version'
    assert_ran host bison
    : >"$SERVER_LOG"
    timed --mirror "$SERVER_URL" 'bison --version'
    assert_ran host bison
    assert_equal "$(<"$SERVER_LOG")" ''
    assert_matches "$(user_ctk cache list --cache "$CACHE")" 'bison_.*_amd64.deb'
    user_ctk cache prune --cache "$CACHE"
    timed --offline 'bison --version'
    assert_ran emulated bison
}

@test "shells fetch at the same time, and pruning does not disturb one" {
    local each pids=()
    start_server "$MIRROR"
    for each in 1 2 3; do
        inside --cache "$CACHE" --mirror "$SERVER_URL" --timings "bison --version; touch ready$each
            until [[ -e go ]]; do sleep 0.1; done; bison --version" >"log$each" 2>&1 3>&- &
        pids+=($!)
    done
    timeout 60 bash -c 'until [[ -e ready1 && -e ready2 && -e ready3 ]]; do sleep 0.1; done' || true
    user_ctk cache prune --cache "$CACHE"
    touch go
    for each in "${pids[@]}"; do wait "$each"; done
    output=$(cat log?)
    assert_equal "$(grep -c 'GNU Bison' <<<"$output")" 6
    assert_ran host bison
}

@test "a program that is not the package's own is emulated" {
    start_server "$MIRROR"
    timed --mirror "$SERVER_URL" 'cp -p /usr/bin/bison saved; echo >>/usr/bin/bison
        bison --version; cp -p saved /usr/bin/bison'
    assert_ran emulated bison
}

@test "a version that the release lacks is emulated, unless -updates has it" {
    local script='cp /var/lib/dpkg/status saved
        sed -i "/^Package: bison$/,/^$/s/^Version: .*/Version: 2:3.9-1/" /var/lib/dpkg/status
        bison --version; cp saved /var/lib/dpkg/status'
    start_server "$MIRROR"
    timed --mirror "$SERVER_URL" "$script"
    assert_ran emulated bison
    assert_contains "$output" 'debian-12 has no host build of bison 2:3.9-1'
    debian_package bookworm amd64 bison
    dpkg-deb -x "$DEB" host
    fixture deb updates/debian bookworm-updates bison 2:3.9-2 amd64 'usr/bin/bison<host/usr/bin/bison'
    give .
    timed --mirror "$PWD/updates" --mirror "$SERVER_URL" "$script"
    assert_ran host bison
}

@test "a source that is silent is waited for once" {
    local port
    mkdir state
    echo '* always stall 0' >state/rules
    mkfifo ready
    "$PYTHON" "$SUPPORT/bad_server.py" "$MIRROR" state >ready 2>/dev/null 3>&- &
    export SERVER_PID=$!
    read -r port <ready
    for _ in 1 2; do
        timed --mirror "http://127.0.0.1:$port" 'bison --version; g++-11 -c main.cpp'
        assert_ran emulated bison cc1plus
    done
    assert_equal "$(wc -l <state/log)" 1
}

@test "pip's cmake and ninja run as host builds, in a virtual environment and in an isolated build" {
    use_index cmake ninja setuptools wheel
    cat >pyproject.toml <<'TOML'
[build-system]
requires = ["setuptools", "wheel", "cmake", "ninja"]
TOML
    cat >setup.py <<'PYTHON'
import setuptools, shutil, subprocess
assert "pip-build-env" in shutil.which("cmake")
subprocess.run("cmake -P /dev/null && ninja --version", shell=True, check=True)
setuptools.setup(name="demo", py_modules=[])
PYTHON
    timed 'pip wheel -q --no-deps .'
    assert_ran host cmake ninja
    timed 'python3 -m venv --without-pip tools; pip --python tools/bin/python install -q cmake ninja'
    : >"$SERVER_LOG"
    timed --offline 'tools/bin/ctest --version; tools/bin/ninja --version'
    assert_ran host ctest ninja
    assert_equal "$(<"$SERVER_LOG")" ''
    timed 'echo >>tools/bin/ninja; tools/bin/ninja --version'
    assert_ran emulated ninja
}

@test "Kitware's CMake runs as its host build, if both are as published" {
    publish_cmake kitware
    local bin=cmake-$RELEASE-linux-aarch64/bin kitware=kitware=$PWD/kitware
    # The first use runs the Arm build once, for its version.
    timed --mirror "$kitware" "$bin/cmake -P /dev/null"
    timed --mirror "$kitware" "$bin/cmake --system-information | grep '^CMAKE_\(ROOT\|SYSTEM_PROCESSOR\) '"
    assert_ran host cmake
    assert_contains "$output" '"aarch64"' "$PWD/${bin%/*}/share/cmake-"
    echo >>"$bin/ctest"
    timed --mirror "$kitware" "$bin/ctest --version"
    assert_ran emulated ctest
    assert_contains "$output" 'is not a build that Kitware publishes'
    user_ctk cache prune --cache "$CACHE"
    echo >>"kitware/v$RELEASE/cmake-$RELEASE-linux-x86_64.tar.gz"
    timed --mirror "$kitware" "$bin/cmake -P /dev/null"
    assert_ran emulated cmake
    assert_contains "$output" 'does not have its published checksum'
}
