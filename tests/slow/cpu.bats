#!/usr/bin/env bats
# QEMU in the shell of a system whose own is too old for the board's CPU, and under ThreadSanitizer.
# shellcheck disable=SC2016
load ../support/real

setup_file() {
    common_setup
    require bwrap
    unshare -Urm mount -t binfmt_misc none /proc/sys/fs/binfmt_misc 2>/dev/null ||
        skip "this kernel has no binfmt_misc for a user namespace"
    real_tree old-qemu --host x86_64 --target aarch64 --cuda 12.4.1 --os debian-11 --with shell
    debian_package bookworm amd64 qemu-user-static
}

setup() {
    common_setup
    export XDG_DATA_HOME=$HOME/data
    ulimit -c 0
    echo 'int main(void) { __asm__(CODE); }' >probe.c
    local gcc=("$TREE/bin/aarch64-linux-gnu-gcc" -march=armv8.6-a probe.c)
    "${gcc[@]}" -DCODE='"nop"' -o plain
    "${gcc[@]}" -DCODE='"sdot v0.4s, v1.16b, v2.16b"' -o dotprod
    "${gcc[@]}" -DCODE='"smmla v0.4s, v1.16b, v2.16b"' -o i8mm
    FIND='for p in plain dotprod i8mm; do ./$p && echo $p; done 2>/dev/null | xargs'
}

# As before Linux 6.7: the shell can mount no table of its own, and the machine has QEMU 5.2.
on_old_machine() {
    unshare -Urm sh -ec 'mkdir -p table && mount -t binfmt_misc none table
        printf %s ":arm:M:18:\xb7\x00::$TREE/shell-host/usr/bin/qemu-aarch64-static:F" >table/register
        mount -t tmpfs none /proc/sys/fs
        "$CTK_SYSROOT" "$@"' - "$@"
}

@test "the shell fetches a QEMU that has the board's CPU, or takes a CPU below it" {
    run -0 --separate-stderr ctk shell "$TREE" -- sh -c "$FIND"
    assert_equal "$output" plain
    run -1 ctk shell "$TREE" -- gcc -march=native -DCODE='"nop"' probe.c -o native
    assert_contains "$output" 'cannot run here' Cortex-A57
    run -0 --separate-stderr ctk shell "$TREE" --mirror "$REAL_MIRROR" -- sh -c "$FIND"
    assert_equal "$output" 'plain dotprod'
    ctk shell "$TREE" -- gcc -march=native -DCODE='"sdot v0.4s, v1.16b, v2.16b"' probe.c -o native
    ctk shell "$TREE" -- ./native
    run -0 ctk shell "$TREE" --offline -- /run/ctk-sysroot/qemu --version
    assert_contains "$output" 'version 7.2'
    ctk shell "$TREE" --env QEMU_CPU=max -- ./i8mm
}

@test "the machine's own QEMU gets a CPU that it has, and its error is shown" {
    run -0 --separate-stderr on_old_machine shell "$TREE" --mirror "$REAL_MIRROR" -- sh -c "$FIND"
    assert_equal "$output" plain
    run -1 on_old_machine shell "$TREE" --env QEMU_CPU=neoverse-n1 -- true
    assert_contains "$output" 'QEMU 5.2' "unable to find CPU model 'neoverse-n1'"
}

@test "the runner starts a program that was built with ThreadSanitizer" {
    real_tree tsan --host x86_64 --target aarch64 --cuda 12.4.1 --os debian-12
    "$TREE/bin/aarch64-linux-gnu-gcc" -fsanitize=thread -DCODE='"nop"' probe.c -o app
    PATH=${CTK_SYSROOT%/*}:$PATH "$TREE/bin/aarch64-run" ./app
}
