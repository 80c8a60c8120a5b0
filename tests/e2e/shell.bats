#!/usr/bin/env bats
# The shell, entered by an ordinary user: what it is like inside, and projects from the board.
# shellcheck disable=SC2016  # the scripts are expanded inside
load ../support/shell
load ../support/image

REQUEST=(--target aarch64 --cuda 12.4.1 --os debian-12 --package 'libz-dev,libprotobuf-dev,protobuf-compiler')

# A package with a library in the tegra directory and an SDK in /opt, as NVIDIA's have.
make_vendor_package() {
    local root=$BATS_FILE_TMPDIR/vendor
    local tegra=usr/lib/aarch64-linux-gnu/tegra sdk=opt/nvidia/deepstream/deepstream/sources/includes
    mkdir -p "$root"/{DEBIAN,etc/ld.so.conf.d,"$tegra","$sdk"}
    echo 'int board_cameras(void) { return 3; }' |
        aarch64-linux-gnu-gcc -xc - -shared -nostdlib -Wl,-soname,libboardcamera.so \
            -o "$root/$tegra/libboardcamera.so"
    echo 'extern "C" int board_cameras();' >"$root/$sdk/board_sdk.h"
    echo "/$tegra" >"$root/etc/ld.so.conf.d/tegra.conf"
    install /dev/stdin "$root/DEBIAN/postinst" <<<$'#!/bin/sh\nudevadm trigger && systemctl restart camera'
    printf '%s\n' 'Package: board-sdk' 'Version: 1.5' 'Architecture: arm64' 'Maintainer: none' \
        'Depends: libcuda1, libcurand-12-4' 'Description: test' >"$root/DEBIAN/control"
    dpkg-deb --root-owner-group --build "$root" "$1" >/dev/null
}

setup_file() {
    common_setup
    require aarch64-linux-gnu-gcc dpkg-deb
    make_vendor_package "$BATS_FILE_TMPDIR/board-sdk.deb"
    shell_tree "${REQUEST[@]}" --package "$BATS_FILE_TMPDIR/board-sdk.deb"
}

teardown_file() {
    remove_public_directory
}

setup() {
    common_setup
    new_project
}

@test "inside, the machine is the board" {
    run -0 inside 'uname -m; arch; dpkg --print-architecture; lsb_release -sc
        . /etc/os-release; echo "$ID $VERSION_ID $HOSTTYPE"; cut -c 1-31 /etc/nv_tegra_release
        command -v nvcc; for name in gcc g++ cc c++; do $name -dumpmachine; done | uniq
        make -f - <<<"all: ; @echo \$(MAKE_HOST)"; pkg-config --variable=libdir zlib
        dpkg -l board-sdk | tail -n 1 | tr -s " "; dpkg -S /usr/include/zlib.h'
    assert_equal "$output" "aarch64
aarch64
arm64
bookworm
debian 12 aarch64
# R36 (release), REVISION: 4.3,
/usr/local/cuda/bin/nvcc
aarch64-linux-gnu
aarch64-unknown-linux-gnu
/usr/lib/aarch64-linux-gnu
ii board-sdk 1.5 arm64 test
zlib1g-dev:arm64: /usr/include/zlib.h"
}

# What tests/shell/questions printed is one answer to each question.
assert_board_answers() {
    assert_equal "$(LC_ALL=C sort -u <<<"$output")" 'chip 35
core Cortex-A78AE
implementer 0x41
kernel 5.15.148-tegra
model NVIDIA Jetson AGX Orin Developer Kit
multicast 0 -1
part 0xd42
sm 87
soc nvidia,tegra234'
}

@test "every way of asking gives the board's answer, also after ldconfig" {
    new_project questions
    run -0 inside 'sudo ldconfig; bash ask.sh -DASK_REGISTER'
    assert_board_answers
    run -0 inside --no-host-builds 'bash ask.sh -DASK_REGISTER'
    assert_board_answers
}

@test "the root has only the board's programs, and their packages' scripts have run" {
    run -0 inside 'cd /usr/bin; file -Lb bash sh cp sed make cmake ninja ccache git ld as protoc dpkg \
            "$(gcc -print-prog-name=cc1plus)" | cut -d , -f 2 | uniq
        dpkg --audit; apt-get -qq check; readlink awk; getent passwd daemon; id -un; test ! -e /usr/lib/x86_64-linux-gnu'
    assert_equal "$output" " ARM aarch64
/etc/alternatives/awk
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
$(as_user id -un 2>/dev/null | grep -v '^[0-9]*$' || echo user)"
    run -0 user_ctk shell -q "$TREE" --list-layer
    assert_equal "$output" ''
}

@test "the directory, the user, the streams and the status pass through" {
    run -7 --separate-stderr inside 'pwd; id -u; cat; touch made; echo said >&2; exit 7' <<<typed
    assert_equal "$output" "$PWD"$'\n'"$(as_user id -u)"$'\ntyped'
    # shellcheck disable=SC2154
    assert_equal "$stderr" said
    assert_equal "$(stat -c %u made)" "$(as_user id -u)"
    run -127 user_ctk shell "$TREE" -- no-such-program
    assert_contains "$output" no-such-program --package
    run -127 user_ctk shell "$TREE" -- 'make -j4'
    assert_contains "$output" "bash -c 'LINE'"
}

@test "a signal reaches the command, and a command's death by one shows" {
    mkfifo -m 666 ready
    as_user sh -c 'echo $$ >pid && exec "$@"' sh "$PUBLIC/ctk-sysroot" shell "$TREE" -- bash -c \
        'trap "echo caught >log; exit 9" TERM; echo >ready; while :; do sleep 0.05; done' 3>&- &
    local entry=$! ended=0
    timeout 60 cat ready
    kill "$(<pid)"
    wait "$entry" || ended=$?
    assert_equal "$ended $(<log)" '9 caught'
    run -137 inside 'kill -KILL $$'
}

@test "with no command, it is an interactive shell whose prompt names the target" {
    require script
    run -3 as_user TERM=dumb TOOL="$PUBLIC/ctk-sysroot" TREE="$TREE" \
        script -qec '"$TOOL" shell "$TREE"' /dev/null <<<'test -t 0 && echo "on a $(uname -m) terminal"; exit 3'
    assert_contains "$output" "(jetpack-6.2)" 'on a aarch64 terminal'
}

@test "the host's build settings stay outside, and proxies and --env come along" {
    run -0 as_user CC=clang CFLAGS=-m32 PYTHONPATH=/x LD_LIBRARY_PATH=/x CMAKE_TOOLCHAIN_FILE=/x \
        https_proxy=http://127.0.0.1:9 ASKED=yes \
        "$PUBLIC/ctk-sysroot" shell "$TREE" --env ASKED --env 'GIVEN=a $b' -- env
    refute_contains "$output" clang -m32 =/x
    assert_contains "$output" https_proxy=http://127.0.0.1:9 ASKED=yes 'GIVEN=a $b'
}

@test "other directories are there only with --bind, and none can hide the board's" {
    local other=$PWD
    echo found >file
    new_project
    run -1 inside "cat $other/file"
    run -0 inside --bind "$other" "cat $other/file"
    assert_equal "$output" found
    run -2 inside --bind /usr/include true
    assert_contains "$output" "would hide the board's own"
    run -2 inside --bind missing true
    assert_contains "$output" "no directory 'missing'"
}

@test "the whole project comes along from a subdirectory, a submodule or a linked work tree" {
    local git=(git -c user.name=a -c user.email=a@localhost -c protocol.file.allow=always) top=$PWD place
    mkdir -p tarball/src/build
    touch tarball/Makefile tarball/src/CMakeLists.txt
    git init -q part
    "${git[@]}" -C part commit -q --allow-empty -m part
    git clone -q part whole
    "${git[@]}" -C whole submodule -q add "$top/part"
    git -C whole worktree add -q ../linked
    give .
    cd tarball/src/build
    inside 'touch ../../made'
    assert_file "$top/tarball/made"
    for place in whole/part linked; do
        cd "$top/$place"
        run -0 inside 'git log --format=%s; test ! -e "'"$top"'/tarball/made"'
        assert_equal "$output" part
    done
}

@test "a directory that was reached through a symlink is shared under both names" {
    local top=$PWD
    mkdir -p disk/{project/build,sdk} other
    touch disk/project/Makefile disk/sdk/sdk.h
    ln -s disk work
    ln -s ../disk/sdk other/sdk
    give .
    cd work/project/build
    as_user PWD="$PWD" "$PUBLIC/ctk-sysroot" shell -q "$TREE" --bind ../../../other/sdk -- \
        install -D ../../../other/sdk/sdk.h "${PWD%/*}/stage/sdk.h"
    assert_file "$top/disk/project/stage/sdk.h"
}

@test "a home or a current directory that the shell needs for itself is not mounted over it" {
    run -0 --separate-stderr as_user HOME=/usr CTK_SYSROOT_CACHE="$PUBLIC/.cache/ctk-sysroot" \
        "$PUBLIC/ctk-sysroot" shell "$TREE" -- printenv HOME
    assert_equal "$output" /run/ctk-sysroot/home
    run -2 inside --bind /run true
    assert_contains "$output" 'would hide'
}

@test "without overlayfs, a project may be in the board's directories, and nothing else takes writes" {
    run -0 --separate-stderr as_user XDG_DATA_HOME=/dev/null/none CTK_SYSROOT_CACHE="$PUBLIC/.cache/ctk-sysroot" \
        HOME=/var/lib/jenkins bwrap --dev-bind / / --tmpfs /usr/src --bind . /usr/src/app --chdir /usr/src/app \
        "$PUBLIC/ctk-sysroot" shell "$TREE" -- bash -ec 'touch made ~/made /tmp/made; dpkg -S /usr/include/zlib.h
            for lost in /lost /opt/lost /usr/src/lost; do mkdir $lost || echo refused; done'
    assert_equal "$output" $'zlib1g-dev:arm64: /usr/include/zlib.h\nrefused\nrefused\nrefused'
    assert_file made
}

@test "without overlayfs, an installed library is found, and the layer lists nothing else" {
    mkdir lower upper work data
    give .
    # overlayfs takes no other overlayfs for its writable layer.
    run -0 --separate-stderr as_user XDG_DATA_HOME="$PWD/data" unshare --user --map-root-user --mount bash -ec '
        mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work,userxattr data
        "$0" shell "$1" -- bash -ec "$2"; "$0" shell "$1" -- ./mine; "$0" shell "$1" --list-layer
        touch "$(echo data/*/layers/*/upper)/etc/needs-overlayfs"; ! "$0" shell "$1" -- true' \
        "$PUBLIC/ctk-sysroot" "$TREE" '
        echo "int f(void) { return 0; }" | gcc -xc - -shared -o /usr/local/lib/libmine.so; sudo ldconfig
        echo "int f(void); int main(void) { return f(); }" | gcc -xc - -lmine -o mine
        sudo apt-get update; sudo apt-get install -y libz-dev; ! sudo apt-get install -y ed'
    assert_contains "$stderr" 'only /usr/local is writable' 'cannot be installed without overlayfs' 'would lack changes such as /etc/needs-overlayfs'
    assert_equal "$output" 'added   /usr/local/lib/libmine.so'
}

@test "a tree in a shared directory is empty inside, unless --bind names it" {
    run -0 inside --bind "$PUBLIC" "test -f '$PUBLIC/ctk-sysroot'; ls '$TREE'"
    assert_equal "$output" ''
    run -0 inside --bind "$PUBLIC" --bind "$TREE" "ls '$TREE'"
    assert_contains "$output" toolchain.cmake
}

@test "the tree cannot be changed under any of its names" {
    local attempt='for name; do if touch "$name/changed" 2>/dev/null; then echo "$name"; fi; done'
    ln -s "$PUBLIC" link
    mkdir mounted part
    give .
    run -0 --separate-stderr as_user unshare --map-root-user --mount sh -ec '
        mount --bind "$1" mounted; mount --bind "$1/bin" part
        "$0" shell "$1" --bind "${1%/*}" --bind "$1" --bind link -- sh -c "$2" - "$1" link/tree mounted part .
        cd "$1/share"; "$0" shell "$1" -- sh -c "$2" - .' "$PUBLIC/ctk-sysroot" "$TREE" "$attempt"
    assert_equal "$output" .
    assert_equal "$(find "$TREE" -name changed)" ''
}

@test "a write beside the project fails, unless that directory is shared" {
    local place
    mkdir -p "$PUBLIC"/{work/,}{project,release}
    give "$PUBLIC"/{work,project,release}
    for place in "$PUBLIC/project" "$PUBLIC/work/project" "$PWD"; do
        cd "$place"
        inside 'touch data ~/own /tmp/own /opt/own
            for beside in "mkdir -p ../release/new" "mv data ../"; do if $beside; then exit 1; fi; done'
        assert_file data
    done
    cd "$PUBLIC/project"
    inside 'cd ~/project; touch by-name; if mv data ../ || mkdir -p ../release; then exit 1; fi'
    assert_file data by-name
    refute_contains "$(user_ctk shell "$TREE" --list-layer)" /project
    cd "$PUBLIC/work/project"
    run -1 inside 'touch ~/project/lost'
    run -1 inside 'mkdir -p ~/work/release'
    inside --bind ../release 'touch ../release/one ~/work/release/two'
    assert_file ../release/{one,two}
    run -0 user_ctk shell -q "$TREE" -- ls "$PUBLIC/own"
}

@test "a directory that --bind shares from the home is a directory as ~/NAME too" {
    install -D /dev/null "$PUBLIC/results/old"
    give "$PUBLIC/results"
    run -0 inside --bind "$PUBLIC/results" 'find ~/results -type f -printf %P'
    assert_equal "$output" old
    inside --bind "$PUBLIC/results" 'rm -rf ~/results || true; mkdir -p ~/results; touch ~/results/new'
    assert_equal "$(ls "$PUBLIC/results")" new
}

@test "what is copied from the shell's home by the user's own path is the files themselves" {
    inside 'mkdir ~/made; echo result >~/made/file; echo note >~/note; ln -s made/file ~/latest'
    user_ctk shell -q "$TREE" -- cp -a "$PUBLIC"/{made,note,latest} .
    assert_equal "$(cat made/file note latest)" $'result\nnote\nresult'
    run -1 user_ctk shell -q "$TREE" -- cp note "$PUBLIC/made"
}

@test "a write beside a project in / or in a directory of the board's fails too, but /tmp is shared" {
    local host=(bwrap --bind /usr /usr --bind /etc /etc --symlink usr/lib /lib --symlink usr/lib64 /lib64
        --symlink usr/bin /bin --dev-bind /dev /dev --bind /proc /proc --tmpfs /usr/src --dir /disk/data --dir /empty
        --bind "$PUBLIC" "$PUBLIC") place
    for place in /project /usr/src/project; do
        as_user "${host[@]}" --bind . "$place" --chdir "$place" "$PUBLIC/ctk-sysroot" shell "$TREE" -- \
            bash -ec 'touch made /opt/own; for lost in ../release /disk/data /empty/new; do if mkdir -p $lost; then exit 1; fi; done'
    done
    mkdir project
    give .
    as_user "${host[@]:0:${#host[@]}-3}" --bind . /tmp --bind "$PUBLIC" "$PUBLIC" --chdir /tmp/project \
        "$PUBLIC/ctk-sysroot" shell "$TREE" -- touch ../beside
    assert_file beside
}

@test "a build directory that another tree made stops the build" {
    local other=(--env CTK_SYSROOT_BUILD_STAMP=0123456789ab) build
    echo 'int main(void) { return 0; }' >a.c
    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(a C)' 'add_executable(a a.c)' >CMakeLists.txt
    printf '%s\n' 'a:' 'clean: ; rm -f a' 'list: ; @echo $(MAKEFILE_LIST)' >Makefile
    inside 'cmake -B ninja -G Ninja; cmake --build ninja; cmake -B made; make'
    for build in 'cmake --build ninja' 'ninja -C ninja' 'make -C made' 'make -C made clean all' make; do
        run ! inside "${other[@]}" "$build"
        assert_contains "$output" 'built with another tree' remedy
    done
    inside 'ninja -C ninja; make -C made; make'
    run -0 inside "${other[@]}" 'rm -r ninja/*; cmake -B ninja -G Ninja; ninja -C ninja; make clean; make; make list'
    assert_equal "${lines[-1]}" Makefile
    run -2 inside make
    # Two trees that grew from the same one.
    inside --env 'CTK_SYSROOT_BUILD_STAMP=aaaaaaaaaaaa 0123456789ab' make
    run -2 inside --env 'CTK_SYSROOT_BUILD_STAMP=bbbbbbbbbbbb 0123456789ab' make
}

@test "a ROS setup.sh that fails stops the entry" {
    touch broken
    inside "echo '[ ! -e broken ] || { echo no workspace >&2; false; }' >/usr/lib/ctk-sysroot/ros-setup.sh"
    run -1 inside 'touch ran'
    rm broken
    inside 'rm /usr/lib/ctk-sysroot/ros-setup.sh'
    assert_contains "$output" 'setup.sh failed: no workspace' --reset-layer
    refute_path ran
}

@test "the machine's binfmt_misc and mounts stay as they are" {
    local look='ls /proc/sys/fs/binfmt_misc; grep -cE "binfmt|ctk-sysroot/layers" /proc/self/mounts || true' before
    before=$(bash -c "$look")
    mkfifo -m 666 entered leave
    inside 'getconf LONG_BIT >entered; read -r <leave' 3>&- &
    assert_equal "$(timeout 60 cat entered)" 64
    assert_equal "$(bash -c "$look")" "$before"
    # A second entry shares the first one's layer.
    run -0 inside 'echo shared >/usr/local/share/note; getconf LONG_BIT'
    assert_equal "$output" 64
    run -1 user_ctk shell "$TREE" --reset-layer
    assert_contains "$output" 'still running'
    run -1 ctk --force --lock "$TREE/ctk-sysroot.lock" --mirror "$REAL_MIRROR" --cache "$REAL_CACHE" -o "$TREE"
    assert_contains "$output" 'a shell of it is still running'
    run -0 user_ctk cache prune --json
    assert_json "$output" '.in_use[0].kind == "emulator"'
    echo >leave
    wait $!
}

@test "not even root can change this machine's devices or kernel settings" {
    ((EUID == 0)) || skip 'the kernel refuses that to other users'
    XDG_DATA_HOME=$BATS_TEST_TMPDIR/data run -0 ctk shell -q "$TREE" -- \
        sh -c 'for path in /dev /proc/sys/vm/swappiness /dev/null /dev/zero /dev/shm; do test ! -w $path || echo $path; done'
    assert_equal "${lines[*]}" '/dev/null /dev/zero /dev/shm'
}

@test "where user namespaces are blocked, it names the cause and the remedy" {
    run -1 as_user unshare --user --map-root-user sh -c \
        'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"' sh \
        "$PUBLIC/ctk-sysroot" shell "$TREE" -- true
    assert_contains "$output" user.max_user_namespaces sysctl 'image TREE --shell'
    run -1 as_user PATH=/nonexistent "$PUBLIC/ctk-sysroot" shell "$TREE" -- true
    assert_contains "$output" bwrap bubblewrap
}

@test "a Makefile with the board's paths and compilers builds, and its kernel runs" {
    new_project fixed-paths
    run -0 inside --emulate-gpu 'make >/dev/null; ./app'
    assert_equal "$output" '3 cameras, zlib 1, kernel 42'
    assert_for_board app
    run -0 inside 'ldd app'
    assert_contains "$output" 'libcudart.so.12 => /usr/local/cuda/' /tegra/libboardcamera.so
    refute_contains "$output" emulator
}

@test "with --emulate-gpu, nvcc keeps the PTX however the GPU is named" {
    run -0 inside --emulate-gpu 'touch a.cu
        for gpu in "-arch compute_87 -code sm_87" "-arch native" "-gencode arch=compute_87,code=sm_87"; do
            nvcc --dryrun -c a.cu $gpu 2>&1 | grep -c "fatbinary.*kind=ptx,sm=87"
        done'
    assert_equal "$output" $'1\n1\n1'
}

@test "gcc and nvcc read their options alike in cross mode and in the shell" {
    cp "$SUPPORT/compiler-options" .
    run -0 as_user bash compiler-options "$TREE/bin/aarch64-linux-gnu-gcc" "$TREE/bin/nvcc"
    assert_equal "$output" ''
    run -0 inside 'bash compiler-options gcc nvcc'
    assert_equal "$output" ''
}

@test "the shell and emulate-gpu take the same names for the emulated GPU" {
    local chosen=(as_user CTK_SYSROOT_EMULATED_GPU=sm_90a "$PUBLIC/ctk-sysroot")
    run -0 "${chosen[@]}" shell -q "$TREE" -- printenv CTK_EMULATOR_SM
    assert_equal "$output" 90
    chosen[1]=CTK_SYSROOT_EMULATED_GPU=sm_8
    run -2 "${chosen[@]}" shell -q "$TREE" -- true
    assert_contains "$output" 'such as sm_87'
    run -2 "${chosen[@]:0:2}" "$TREE/share/ctk-sysroot/emulator/emulate-gpu" ./program
    assert_contains "$output" 'such as sm_87'
}

@test "where the driver's stand-in cannot be built, the shell and its image stop" {
    local broken=(as_user XDG_DATA_HOME="$PWD/data" CTK_SYSROOT_CACHE=/dev/null/none "$PUBLIC/ctk-sysroot")
    for _ in 1 2; do
        run -1 "${broken[@]}" shell "$TREE" -- touch ran
        assert_contains "$output" 'no GPU in the shell' 'set CTK_SYSROOT_CACHE'
    done
    run -1 "${broken[@]}" image "$TREE" --shell -o image.tar
    assert_contains "$output" 'no GPU in the image' 'set CTK_SYSROOT_CACHE'
    refute_path ran image.tar
}

@test "uname, lsb_release, dpkg, a GPU probe and -march=native find the board" {
    new_project probes
    run -0 inside 'cmake -B build -G Ninja . && ninja -C build && build/dot'
    assert_contains "$output" 'GPUs: sm_87.' \
        'machine: aarch64 aarch64 aarch64 aarch64-linux-gnu arm64 bookworm, cross: FALSE'
    assert_equal "${lines[-1]}" '96 1.5'
    assert_for_board build/dot
}

@test "protoc and a generator run, ctest runs the kernel, and the installation lasts" {
    new_project generators
    run -0 inside --emulate-gpu 'cmake -B build . && cd build && make && ctest
        sudo make install && sudo ldconfig'
    assert_contains "$output" '100% tests passed'
    assert_for_board build/app build/libscale.so

    new_project
    run -0 inside --emulate-gpu app
    assert_equal "$output" 'x is 510'
    run -0 user_ctk shell -q "$TREE" --list-layer
    assert_contains "$output" 'added   /usr/local/bin/app' 'added   /usr/local/lib/libscale.so'
    run -0 inside 'cp -R /usr/local/lib .'
    assert_for_board lib/libscale.so
}

@test "a layer that was in use when the machine stopped is used only on request" {
    local layer
    layer=$(user_ctk shell -q "$TREE" --list-layer --json | jq -r .layer)
    inside --bind "$layer" "cp '$layer/boot' while-open; touch /opt/installed"
    cmp while-open /proc/sys/kernel/random/boot_id
    timeout 10 sh -c 'until grep -q ^- "$0"; do sleep 0.05; done' "$layer/boot"
    cat /proc/sys/kernel/random/uuid >"$layer/boot"
    run -1 inside true
    assert_contains "$output" 'the machine stopped' --reset-layer --keep-layer
    inside --keep-layer 'test -e /opt/installed'
    inside 'rm /opt/installed'
}

@test "apt installs, pins, holds and purges, and keeps no login of its mirror" {
    use_apt_mirror ed tzdata ssl-cert
    USER_MIRROR=${USER_MIRROR/:\/\//://me:hush-hush@}
    run -0 inside 'sudo apt-get update; sudo apt-get install -y libz-dev cuda-toolkit-12-4
        sudo apt-get install -y --reinstall ed tzdata ssl-cert
        sudo apt-mark hold ed; sudo apt-get purge -y ssl-cert tzdata; sudo update-ca-certificates
        getent group ssl-cert; readlink -f /usr/bin/editor; dpkg --audit'
    refute_contains "$output" hush-hush
    assert_matches "${lines[*]: -2}" '^ssl-cert:x:[0-9]+: /usr/bin/ed$'
    run -100 inside 'sudo apt-get install -y cmake=99.0-1'
    run -0 user_ctk shell "$TREE" --list-packages
    assert_matches "$output" '^ed=[0-9][^,]*$'
    run -1 grep -rlsD skip hush-hush "$PUBLIC/a:b,c"/*/layers/*/{upper,home,tmp}
}

@test "the packages of the tree and of the layer stay together when the tree gains or loses one" {
    local sdk=$BATS_FILE_TMPDIR/board-sdk.deb
    use_apt_mirror ed
    inside 'dpkg -s ed >/dev/null 2>&1 || { sudo apt-get update && sudo apt-get install -y ed; }'
    real_fetch --with shell,curand "${REQUEST[@]}" --package ed,bison
    assemble_for_user --with shell,curand "${REQUEST[@]}" --package "$sdk,bison"
    assert_equal "$(inside 'dpkg-query -Wf "\${Depends}" board-sdk')" libcurand-12-4
    run -0 inside 'dpkg --audit; dpkg-query -Wf "\${db:Status-Status}\n" bison ed cuda-toolkit-12-4; readlink -e /usr/bin/{yacc,awk}'
    assert_equal "$output" $'installed\ninstalled\ninstalled\n/usr/bin/bison.yacc\n/usr/bin/mawk'
    assemble_for_user --with shell "${REQUEST[@]}" --package "$sdk,ed"
    run -0 inside 'dpkg --audit; apt-get -qq check; ! dpkg -s bison 2>/dev/null; test ! -L /etc/alternatives/yacc; ed -V | head -n 1'
    assert_matches "$output" '^GNU ed'
    assert_equal "$(user_ctk shell "$TREE" --list-packages)" ''
}

@test "the tree can lose its awk, and the entry says when apt has a dependency to mend" {
    local sdk=$BATS_FILE_TMPDIR/board-sdk.deb
    real_fetch --with shell "${REQUEST[@]}" --package gawk
    assemble_for_user --with shell "${REQUEST[@]}" --package "$sdk,gawk"
    inside 'readlink -f /usr/bin/awk | grep gawk; mkdir -p needy/DEBIAN
        printf "%s\n" "Package: needy" "Version: 1" "Architecture: all" "Maintainer: none" "Description: test" \
            "Depends: gawk" >needy/DEBIAN/control
        dpkg-deb --build needy; sudo dpkg -i needy.deb'
    assemble_for_user --with shell "${REQUEST[@]}" --package "$sdk"
    run -0 inside 'readlink -e /usr/bin/awk; sudo dpkg --purge needy'
    assert_contains "$output" 'apt-get -f install' /usr/bin/mawk
}

@test "an update of a locked package does not write through the user's symlink" {
    local version
    mkdir -p tool/{DEBIAN,opt}
    for version in 1 2; do
        printf '%s\n' 'Package: tool' "Version: $version" 'Architecture: all' 'Maintainer: none' \
            'Description: test' >tool/DEBIAN/control
        echo "$version" >tool/opt/tool
        (cd tool && md5sum opt/tool >DEBIAN/md5sums)
        dpkg-deb --root-owner-group --build tool tool.deb
        assemble_for_user --with shell "${REQUEST[@]}" --package "$BATS_FILE_TMPDIR/board-sdk.deb,./tool.deb"
        inside --keep-layer 'test -L /opt/tool || { echo mine >/opt/mine; ln -sf mine /opt/tool; }'
    done
    assert_equal "$(inside 'cat /opt/mine; rm /opt/mine /opt/tool')" mine
}

@test "a maintainer script that fails stops every entry, until it is fixed or accepted" {
    local sdk=$BATS_FILE_TMPDIR/board-sdk.deb script version=0
    mkdir -p flaky/DEBIAN
    for script in preinst postinst; do
        printf '%s\n' 'Package: flaky' "Version: $((++version))" 'Architecture: all' 'Maintainer: none' \
            'Description: test' >flaky/DEBIAN/control
        rm -f flaky/DEBIAN/*inst
        printf '#!/bin/sh\ntest -e /opt/mended\n' | install /dev/stdin "flaky/DEBIAN/$script"
        dpkg-deb --root-owner-group --build flaky flaky.deb
        assemble_for_user --with shell "${REQUEST[@]}" --package "$sdk,./flaky.deb"
        run -1 inside true
        run -1 inside true
        assert_contains "$output" "the $script of flaky failed" --keep-layer
        inside --keep-layer true
    done
    inside 'sudo touch /opt/mended; sudo dpkg --configure -a; dpkg --audit'
}

@test "an install script's services, rules, users and pipes do not fail it" {
    run -0 --separate-stderr inside 'touch 90-a.rules; sudo install -m 644 90-a.rules /etc/udev/rules.d
        sudo udevadm control --reload-rules; sudo service udev restart; sudo systemctl enable --now a
        sudo setpriv --reuid 1 --regid 1 --clear-groups true; sudo mknod /opt/device c 1 3
        mkfifo pipe; test -p pipe; systemctl is-active a || echo inactive'
    assert_equal "$output" inactive
    inside 'mkdir -p rules/DEBIAN
        printf "%s\n" "Package: rules" "Version: 1" "Architecture: all" "Maintainer: none" "Description: test" >rules/DEBIAN/control
        install /dev/stdin rules/DEBIAN/postinst <<<"udevadm trigger && systemctl restart a"
        dpkg-deb --build rules; sudo apt-get install -y ./rules.deb; sudo apt-get purge -y rules'
}

@test "apt asks its mirror for no index of AppStream, which add-apt-repository brings along" {
    use_apt_mirror appstream
    inside 'sudo apt-get update; apt-get download appstream; dpkg-deb -x appstream_*.deb .
        sudo apt-get -c etc/apt/apt.conf.d/50appstream -o APT::Update::Post-Invoke-Success= update'
}

@test "sudo takes its usual options, and unpacks files that name other owners" {
    run -0 inside 'sudo -Eu root id -u; sudo -uroot -H -- id -u; sudo -Ei <<<"id -u"; sudo su - "$USER" -c "id -u"; sudo -v'
    assert_equal "$output" $'0\n0\n0\n0'
    inside 'touch file; tar -cf a.tar --owner 1000 --group 1000 file; sudo tar -xf a.tar -C /opt
        sudo chown -hR "$USER:" /opt/file'
}

@test "a package that is built inside names its libraries' packages, and can be installed" {
    run -0 inside 'mkdir -p debian pack/{DEBIAN,usr/bin}; touch debian/control
        echo "const char *zlibVersion(void); int main(void) { return !zlibVersion(); }" >a.c
        c99 a.c -lz -o pack/usr/bin/packed
        depends=$(dpkg-shlibdeps -O pack/usr/bin/packed)
        printf "%s\n" "Package: packed" "Version: 1" "Architecture: arm64" "Maintainer: none" \
            "Description: test" "Depends: ${depends#*=}" >pack/DEBIAN/control
        dpkg-deb --build pack packed.deb; sudo apt install ./packed.deb; packed; echo "$depends"'
    assert_equal "${lines[-1]}" 'shlibs:Depends=libc6 (>= 2.34), zlib1g (>= 1:1.1.4)'
}

@test "NVIDIA's samples build with plain make" {
    use_samples
    mkdir -p Samples/0_Introduction
    cp -R "$SAMPLES/Common" .
    cp -R "$SAMPLES/Samples/0_Introduction/"{vectorAdd,matrixMulDrv} Samples/0_Introduction
    git init -q
    give .
    cd Samples/0_Introduction
    run -0 inside --emulate-gpu 'make -C vectorAdd SMS=87; make -C matrixMulDrv SMS=87; vectorAdd/vectorAdd'
    refute_contains "$output" WARNING '[@]'
    assert_contains "$output" 'Test PASSED'
    assert_for_board vectorAdd/vectorAdd matrixMulDrv/matrixMulDrv
}

@test "image --shell is reproducible, and answers and builds as the board with no namespace of its own" {
    require umoci
    local image=$BATS_TEST_TMPDIR/image variables
    ctk image -q "$TREE" --shell -o "$image.tar"
    (umask 077 && ctk image -q "$TREE" --shell -o -) | cmp - "$image.tar"
    unpack_image "$image.tar" "$image"
    run -0 skopeo inspect --config "oci:$image/oci:latest"
    assert_json "$output" '.architecture == "amd64"'
    mapfile -t variables < <(jq -r '.config.Env[]' <<<"$output")
    cp "$HELLO/hello.cu" .
    run -0 bwrap --bind "$image/rootfs" / --dev /dev --ro-bind /proc /proc --bind "$PWD" /mnt --chdir /mnt \
        /usr/bin/env -i "${variables[@]}" sh -c 'uname -m && nvcc -o hello hello.cu'
    assert_equal "$output" aarch64
    assert_for_board hello
    cp "$REPO"/tests/shell/questions/* .
    run -0 unshare -Urm sh -ec 'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
        printf %s ":arm:M:18:\xb7\x00::$0:FP" >/proc/sys/fs/binfmt_misc/register; exec "$@"' \
        "$TREE/shell-host/usr/bin/qemu-aarch64-static" bwrap --bind "$image/rootfs" / --dev /dev \
        --ro-bind /proc /proc --ro-bind /sys /sys --bind "$PWD" /mnt --chdir /mnt \
        /usr/bin/env -i "${variables[@]}" bash ask.sh
    assert_board_answers
}

# This is last, since the entry after a reset configures the packages again.
@test "changes stay out of the tree, survive its assembly, and go with --reset-layer" {
    inside 'echo kept >/usr/local/share/note; echo >>/usr/include/zlib.h; rm /usr/include/zconf.h'
    run -0 ctk verify "$TREE"
    cp "$TREE/ctk-sysroot.lock" old.lock
    assemble_for_user --force --lock old.lock
    run -0 --separate-stderr inside 'cat /usr/local/share/note'
    assert_equal "$output" kept
    run -0 user_ctk shell -q "$TREE" --list-layer
    assert_contains "$output" 'changed /usr/include/zlib.h' 'removed /usr/include/zconf.h'
    run -0 user_ctk shell -q "$TREE" --list-layer --json
    assert_json "$output" 'any(.files[]; . == {path: "/usr/include/zconf.h", kind: "removed"})'
    run -0 user_ctk shell "$TREE" --reset-layer
    run -0 user_ctk shell -q "$TREE" --list-layer
    assert_equal "$output" ''
}
