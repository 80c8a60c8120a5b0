#!/usr/bin/env bats
# Planning and assembling the shell. tests/e2e/shell.bats enters it.

load ../support/plan
load ../support/image

setup_file() {
    common_setup
    copy_small_world
    "$PYTHON" "$SUPPORT/shell_world.py" small "$WORLD"
    export SHELL_WORLD=$WORLD
}

setup() {
    common_setup
    use_small_world
    export WORLD=$SHELL_WORLD CTK_SYSROOT_MIRROR=$SHELL_WORLD
}

@test "shell and image --shell on a tree without one say what to add" {
    small_tree tree
    refute_path tree/shell
    run -2 ctk shell tree -- true
    assert_contains "$output" 'has no shell' '--with shell'
    run -2 ctk image tree --shell -o image.tar
    assert_contains "$output" '--with shell'
    refute_path image.tar
}

# query TREE FORMAT PACKAGE...
query() {
    dpkg-query --admindir "$1/shell/var/lib/dpkg" --show --showformat "${@:2}"
}

# The host's apt, on the root of ./tree and the flat repository ./repository.
apt_in_tree() {
    mkdir -p apt/lists/partial
    echo "deb [trusted=yes] copy:$PWD/repository ./" >apt/sources.list
    printf '%s "%s";\n' Dir "$PWD/tree/shell" Dir::State "$PWD/apt" Dir::Cache "$PWD/apt" \
        Dir::State::status "$PWD/tree/shell/var/lib/dpkg/status" Dir::Etc::parts "$PWD/apt/lists/partial" \
        Dir::Etc::sourcelist "$PWD/apt/sources.list" APT::Architecture arm64 \
        APT::Sandbox::User "$(id -un)" >apt/conf
    APT_CONFIG=$PWD/apt/conf apt-get "$@"
}

# make_package NAME [FIELD...] packs the directory NAME.
make_package() {
    mkdir -p "$1/DEBIAN"
    printf '%s\n' "Package: $1" 'Version: 1.5' 'Architecture: arm64' 'Maintainer: none' \
        'Description: test' "${@:2}" >"$1/DEBIAN/control"
    chmod -R go+rX,go-w "$1"
    dpkg-deb --root-owner-group --build "$1" >/dev/null
}

@test "the root has only the target's packages, the host's builds are beside it, and the rest of the tree is the same" {
    small_tree plain
    small_tree tree --with shell
    assert_equal "$(cat tree/shell/usr/bin/{dpkg,cmake,login})" 'dpkg for arm64cmake for arm64login for arm64'
    assert_equal "$(<tree/shell-host/usr/bin/cmake)" 'cmake for amd64'
    assert_equal "$(grep -rl 'for amd64' tree/shell || true)" ''
    assert_file tree/shell/usr/lib/pkgconfig/cudart.pc
    assert_json "$(ctk sbom tree)" '[.packages[] | select(.name == "cmake")] | length == 2'
    assert_file tree/shell/usr/local/cuda/{bin/nvcc,include/cuda_runtime.h}
    assert_file tree/shell/usr/lib/aarch64-linux-gnu/{,tegra/}libcuda.so
    assert_equal "$(find tree/shell{,-host} -lname '/*' -o -xtype l)" ''
    assert_equal "$(diff -rq plain/sysroot tree/sysroot; diff -rq plain/targets tree/targets)" ''
    ctk verify -q tree
    echo changed >>tree/shell/etc/hosts
    run -1 ctk verify tree
    assert_contains "$output" shell/etc/hosts
}

@test "a package is installed as it ships, and what a tree cannot hold is listed for the first entry" {
    mkdir -p sdk/{DEBIAN,etc,lib/udev,usr/bin,usr/share/doc/sdk,var/lib/sdk}
    echo setting >sdk/etc/sdk.conf
    echo own | tee sdk/etc/ccache.conf sdk/lib/udev/rule sdk/usr/share/doc/sdk/README >sdk/usr/bin/sdk
    chmod 4755 sdk/usr/bin/sdk
    ln -s /etc/sdk.conf sdk/usr/bin/absolute
    ln -s /run/sdk sdk/usr/bin/dangling
    echo /etc/sdk.conf >sdk/DEBIAN/conffiles
    echo 'interest-noawait /opt/sdk' >sdk/DEBIAN/triggers
    printf '#!/bin/sh\n' | install /dev/stdin sdk/DEBIAN/postinst
    make_package sdk 'Multi-Arch: same' 'Depends: wget'
    small_tree tree --with shell --package ./sdk.deb
    assert_equal "$(sort -u tree/shell/{etc/ccache.conf,usr/lib/udev/rule,usr/share/doc/sdk/README})" own
    # shellcheck disable=SC2016
    assert_equal "$(query tree '${Status},${Depends},${Conffiles}' sdk)" \
        "install ok installed,wget, /etc/sdk.conf $(md5sum <sdk/etc/sdk.conf | cut -c 1-32)"
    local database=tree/shell/var/lib/dpkg setup=tree/share/ctk-sysroot/shell
    cmp sdk/DEBIAN/postinst "$database/info/sdk:arm64.postinst"
    test -x "$database/info/sdk:arm64.postinst"
    diff <(cd sdk && find . -path ./DEBIAN -prune -o -printf '/%P\n' | sed 's|^/$|/.|' | sort) \
        <(sort "$database/info/sdk:arm64.list")
    assert_equal "$(<$database/triggers/File)" '/opt/sdk sdk:arm64/noawait'
    assert_contains "$(tr '\t' ' ' <$setup/fixups)" 'directory 755 /var/lib/sdk' 'mode 4755 /usr/bin/sdk' \
        'symlink /etc/sdk.conf /usr/bin/absolute' 'symlink /run/sdk /usr/bin/dangling' /etc/udev/rules.d
    assert_equal "$(grep -E '^(sdk|wget):' $setup/packages | xargs)" 'wget:arm64 1.0 sdk:arm64 1.5'
    grep -qx /usr/bin/awk $setup/stand-ins
}

@test "apt finds the tree's CUDA and cuDNN installed under NVIDIA's names, and keeps them" {
    require apt-get
    make_package sdk 'Depends: libcuda1 (>= 500), cuda-cudart-12-6'
    small_tree tree --with shell,cudnn --package ./sdk.deb
    mkdir repository
    local name
    for name in cuda-toolkit-12-6 libcudnn9-dev-cuda-12 cuda-nvcc-12-6 libnpp-12-6; do
        printf 'Package: %s\nVersion: 99\nArchitecture: arm64\nFilename: x.deb\nSize: 1\n\n' "$name"
    done >repository/Packages
    apt_in_tree update
    run -0 apt_in_tree --simulate install cuda-toolkit-12-6 libcudnn9-dev-cuda-12 libnpp-12-6
    assert_equal "$(grep ^Inst <<<"$output" | cut -d ' ' -f 2)" libnpp-12-6
    run -0 apt_in_tree --simulate dist-upgrade
    refute_contains "$output" 'Inst '
    assert_contains "$(dpkg-query --admindir tree/shell/var/lib/dpkg -S /usr/include/cudnn.h)" libcudnn9-cuda-12
}

@test "apt is told of an unmet dependency, unless it is on CUDA" {
    small_tree plain
    cp -R plain/sysroot board
    mkdir -p board/var/lib/dpkg
    printf '%s\n' 'Package: camera' 'Status: install ok installed' 'Architecture: arm64' 'Version: 3' \
        'Depends: liblens1, libother1 | libcuda1' >board/var/lib/dpkg/status
    small_tree tree --with shell --rootfs board
    # shellcheck disable=SC2016
    run -0 --separate-stderr query tree '${Depends}' camera
    assert_equal "$output" liblens1
}

@test "apt does not take a CUDA package for installed because another one needs it" {
    require apt-get
    make_package sdk 'Pre-Depends: libcufft-12-6' $'Depends: wget,\n libnpp-12-6 (>= 12), libcudnn8'
    small_tree tree --with shell --package ./sdk.deb
    mkdir repository
    { dpkg-deb -f sdk.deb && printf 'Filename: x.deb\nSize: 1\n\n' &&
        printf 'Package: viewer\nVersion: 1\nArchitecture: arm64\nDepends: libcudnn8\nFilename: x.deb\nSize: 1\n'
    } >repository/Packages
    apt_in_tree update
    run -0 apt_in_tree --simulate install sdk
    refute_contains "$output" 'Inst '
    local name
    for name in libcufft-12-6 libnpp-12-6 viewer; do
        run -100 apt_in_tree --simulate install "$name"
    done
}

@test "the lockfile has the repositories and their public keys, and no path of a key file" {
    run -0 --separate-stderr ctk lock --profile "$PROFILE" --with shell
    assert_json "$output" '.targets[0] | any(.repositories[]; .source == "jetson" and .path == "t234")
        and (.sources["ubuntu-ports"] | (.keys | length) == 1 and (.key | length) > 100)'
    refute_contains "$output" key_file
}

@test "a shell for the host's own architecture has no host builds" {
    ctk -q --profile "$PROFILE" --with shell --host aarch64 -o tree
    refute_path tree/shell-host
    assert_equal "$(<tree/shell/usr/bin/cmake)" 'cmake for arm64'
}

@test "a directory that the profile names is in the shell too" {
    mkdir -p sdk/usr/{include,share/doc/sdk} sdk/etc
    echo text | tee sdk/usr/include/sdk.h sdk/etc/sdk.conf >sdk/usr/share/doc/sdk/README
    jq -n --arg base "$PROFILE" '{extends: $base, archives: [{name: "sdk", file: "sdk", layout: "sysroot"}]}' >own.json
    ctk -q --profile own.json --with shell -o tree
    assert_file tree/{shell,sysroot}/usr/include/sdk.h
}

@test "a tree that gains a package keeps its unchanged files, and equals a fresh one" {
    small_tree tree --with shell
    local inode
    inode=$(stat -c %i tree/shell/usr/bin/cmake)
    printf M 1<>tree/shell/usr/bin/make
    touch -r tree/shell/usr/bin/cmake tree/shell/usr/bin/make
    chmod 700 tree/shell/usr/bin/git
    make_package sdk
    run -0 small_tree tree --with shell --package ./sdk.deb
    assert_equal "$(find tree.edited -type f)" tree.edited/1/shell/usr/bin/make
    assert_equal "$(stat -c %i tree/shell/usr/bin/cmake)" "$inode"
    small_tree fresh --with shell --package ./sdk.deb
    assert_same_tree fresh tree
}

@test "its lockfile and a mirror give the same tree with nothing else" {
    small_tree first --with shell
    ctk mirror -q --lock first/ctk-sysroot.lock -o mirror
    ctk -q --lock first/ctk-sysroot.lock --mirror mirror --cache empty -o second
    assert_same_tree first second
}

@test "the files and packages of --rootfs are in it, and override the locked ones" {
    small_tree plain
    cp -R plain/sysroot board
    mkdir -p board/{etc,opt/sdk,usr/bin,var/lib/dpkg/info}
    echo /opt/sdk/sdk.h >board/var/lib/dpkg/info/camera.list
    echo sdk >board/opt/sdk/sdk.h
    echo 'cmake of the board' >board/usr/bin/cmake
    echo '# R36 (release), REVISION: 4.7, GCID: 1' >board/etc/nv_tegra_release
    printf 'Package: %s\nStatus: %s\nArchitecture: arm64\nVersion: 3\n\n' camera 'install ok installed' \
        cmake 'hold ok installed' make 'deinstall ok config-files' \
        >board/var/lib/dpkg/status
    small_tree tree --with shell --rootfs board
    assert_file tree/shell/opt/sdk/sdk.h
    cmp {board,tree/shell}/etc/nv_tegra_release
    assert_equal "$(<tree/shell/usr/bin/cmake)" 'cmake of the board'
    assert_equal "$(<tree/shell/var/lib/dpkg/info/camera.list)" /opt/sdk/sdk.h
    # shellcheck disable=SC2016
    run -0 --separate-stderr query tree '${Package} ${Version},' camera cmake make
    assert_equal "$output" 'camera 3,cmake 3,make 1.0,'
}

@test "a shell that cannot be had stops the request, unless it is optional" {
    use_small_world
    run -2 small_tree tree --with shell
    assert_contains "$output" 'the shell'
    run -0 small_tree tree --with-optional shell
    assert_contains "$output" 'without the optional shell'
    assert_file tree/toolchain.cmake
    refute_path tree/shell
    run -2 ctk plan --profile "$PROFILE" --os none --with shell
    assert_contains "$output" shell --os
}

@test "it resolves against Ubuntu's real indexes" {
    use_public_data
    cp -R "$WORLD/nvidia" .
    local suite gcc
    for suite in bionic:7 focal:9 jammy:11; do
        gcc=${suite#*:} suite=${suite%:*}
        "$PYTHON" "$SUPPORT/shell_world.py" real . "$DATA/ubuntu" "$suite"
        run -0 --separate-stderr os_lock --mirror . --os "$suite" --with shell
        assert_contains " $(names "$output" '.role == "host"') " " g++-$gcc-aarch64-linux-gnu " \
            ' cmake ' ' coreutils ' ' git ' ' pkg-config '
        assert_contains " $(names "$output" '.role == "target"') " " libstdc++-$gcc-dev " " g++-$gcc " \
            ' cmake ' ' apt ' ' base-passwd ' ' ubuntu-keyring '
        refute_contains " $(names "$output" '.role == "target"') " ' systemd '
    done
}

@test "the chip and the driver's paths are those of the first GPU and the JetPack" {
    small_tree tree --with shell
    assert_contains "$(<tree/shell/etc/nv_boot_control.conf)" 'TEGRA_CHIPID 0x23'
    assert_link tree/shell/usr/lib/aarch64-linux-gnu/tegra/libcuda.so.1.1 ../../ctk-sysroot/driver-stubs/libcuda.so.1
    small_tree xavier --with shell --gpu sm_72,sm_87
    assert_contains "$(<xavier/shell/etc/nv_boot_control.conf)" 'TEGRA_CHIPID 0x19'
}
