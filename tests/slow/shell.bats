#!/usr/bin/env bats
# The shell of other systems, and entered in other conditions.
# shellcheck disable=SC2016  # the scripts are expanded inside
load ../support/shell

teardown() {
    remove_public_directory
    common_teardown
}

# assert_builds_like_the_board CODENAME
assert_builds_like_the_board() {
    new_project probes
    run -0 inside 'cmake -B build . && make -C build && build/dot'
    assert_contains "$output" 'GPUs: sm_87.' "aarch64-linux-gnu arm64 $1, cross: FALSE"
    assert_equal "${lines[-1]}" '96 1.5'
    assert_for_board build/dot
    assert_runs_hello aarch64
}

assert_runs_hello() {
    new_project
    cp "$HELLO"/* .
    run -0 inside --emulate-gpu 'cmake -B build . && make -C build && build/hello'
    assert_contains "$output" "hello from $1" 'the kernel squared 8 numbers'
}

@test "Debian 11, with gcc 10: with its QEMU that cannot keep argv[0], and with a fetched one" {
    shell_tree --target aarch64 --cuda 12.4.1 --os debian-11
    assert_runs_hello aarch64
    debian_package bookworm amd64 qemu-user-static
    start_server "$REAL_MIRROR"
    export USER_MIRROR=$SERVER_URL
    assert_builds_like_the_board bullseye
}

@test "Debian 13, with gcc in libexec and header overlays" {
    shell_tree --target aarch64 --cuda 12.4.1 --os debian-13
    assert_builds_like_the_board trixie
}

@test "a shell for the host's own architecture needs no QEMU" {
    shell_tree --profile x86_64 --cuda 13.2.1 --os debian-12
    refute_path "$TREE/shell-host"
    assert_runs_hello x86_64
}

@test "autotools, Meson and Fortran build natively" {
    shell_tree --target aarch64 --cuda 12.4.1 --os debian-12 \
        --package autoconf,automake,libtool,meson,gfortran
    new_project
    echo 'int main(void) { return 0; }' >main.c
    printf '%s\n' 'AC_INIT([a], [1])' 'AM_INIT_AUTOMAKE([foreign])' LT_INIT 'AC_CONFIG_FILES([Makefile])' \
        AC_OUTPUT >configure.ac
    echo 'bin_PROGRAMS = main' >Makefile.am
    printf '%s\n' "project('a', 'c')" "executable('main', 'main.c')" >meson.build
    printf '%s\n' 'print "(i0)", 6 * 7' end >answer.f90
    run -0 inside 'autoreconf -i && ./configure && make && meson setup out && ninja -C out
        gfortran -o answer answer.f90 && ./answer'
    assert_contains "$output" 'build system type... aarch64-unknown-linux-gnu' 'cross compiling... no' \
        'Host machine cpu family: aarch64'
    assert_equal "${lines[-1]}" 42
    assert_for_board main out/main answer
}

@test "installing works in another user's tree, in a renamed one, and without overlayfs" {
    ((EUID == 0)) || skip 'only root can make a tree that belongs to another user'
    shell_tree --target aarch64 --cuda 12.4.1 --os debian-12
    local install='echo "int f(void) { return 5; }" | gcc -xc - -shared -o libmine.so
        sudo install libmine.so /usr/local/lib && sudo ldconfig
        echo "int f(void); int main(void) { return f(); }" | gcc -xc - -lmine -o /usr/local/bin/mine'
    chown -hR 0:0 "$TREE"
    new_project
    run -0 inside "$install"
    run -5 inside mine
    use_apt_mirror less
    inside 'sudo apt-get update; sudo apt-get install -y --reinstall less'

    mv "$TREE" "$TREE-renamed"
    TREE+=-renamed
    run -5 inside mine

    # overlayfs cannot keep its changes on overlayfs, which is what a container's root is.
    mkdir lower upper work data
    give .
    run -5 unshare --mount bash -ec 'mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work data
        exec setpriv --reuid 54321 --regid 54321 --clear-groups env -i HOME="$PUBLIC" PATH=/usr/bin:/bin \
            XDG_DATA_HOME="$PWD/data" "$PUBLIC/ctk-sysroot" shell "$TREE" -- bash -ec "$1; mine"' bash "$install"
    assert_contains "$output" 'only /usr/local is writable'
}
