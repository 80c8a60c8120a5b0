#!/usr/bin/env bats
# Which layer a tree has. The mock programs cannot run, so an entry fails once it has opened it.

load ../support/common
load ../support/image

setup_file() {
    common_setup
    require bwrap
    copy_small_world
    "$PYTHON" "$SUPPORT/shell_world.py" small "$WORLD"
    export SHELL_WORLD=$WORLD
}

setup() {
    common_setup
    use_small_world
    export WORLD=$SHELL_WORLD CTK_SYSROOT_MIRROR=$SHELL_WORLD XDG_DATA_HOME=$PWD/data
    small_tree tree --with shell
}

teardown() {
    chmod -R u+rwX "$XDG_DATA_HOME" 2>/dev/null || true
    common_teardown
}

layer_of() {
    ctk shell "$1" -- true >entry.log 2>&1 || true
    ctk shell "$1" --list-layer --json | jq -r .layer
}

@test "a layer stays with its tree through a rename and an assembly, and a new tree starts clean" {
    local layer
    layer=$(layer_of tree)
    assert_equal "$(stat -c %a "$layer")" 700
    mv tree moved
    small_tree moved --with shell --force
    small_tree tree --with shell
    assert_same_tree tree moved
    refute_contains "$(layer_of tree)" "$layer"
    assert_contains "$(<entry.log)" 'earlier tree' "$layer"
    assert_equal "$(layer_of moved)" "$layer"
    cp -al moved copy
    refute_contains "$(layer_of copy)" "$layer"
}

@test "a new tree does not get the layer that 0.1.0 kept for its path" {
    local layer
    layer=$(layer_of tree)
    sed -i 4d "$layer/tree"
    mv tree moved
    small_tree tree --with shell
    refute_contains "$(layer_of tree)" "$layer"
    assert_equal "$(layer_of moved)" "$layer"
}

@test "cache lists layers, and removes only those whose tree is gone, on request" {
    local kept gone
    kept=$(layer_of tree)
    mv tree moved
    small_tree tree --with shell
    gone=$(layer_of tree)
    echo four >"$gone/home/notes"
    rm -rf tree
    run -0 ctk cache list --layers --json
    assert_json "$output" '[.items[].kind] | sort == ["layer", "orphaned"]'
    ctk cache prune
    ctk cache prune --layers --dry-run
    ctk cache prune --layers --older-than 1d
    assert_file "$gone/home/notes"
    run -0 ctk cache prune --layers
    assert_contains "$output" "$PWD/tree" 'Removed 1 item'
    refute_path "$gone"
    assert_file "$kept/tree"
}

@test "--list-layer shows whatever hides a file of the tree" {
    local upper
    upper=$(layer_of tree)/upper
    mkdir -p "$upper"/{etc/profile.d,usr/bin/make}
    "$PYTHON" -c 'import os, sys; os.setxattr(sys.argv[1], "user.overlay.opaque", b"y")' "$upper/etc/profile.d" ||
        skip 'this file system has no extended attributes'
    install -m 444 /dev/null "$upper/usr/bin/less"
    touch "$upper/etc/dpkg" "$upper/usr/lib"
    mknod "$upper/usr/bin/gone-from-the-tree" c 0 0 || true
    run -0 --separate-stderr ctk shell tree --list-layer
    assert_contains "$output" 'removed /etc/profile.d/cuda.sh' 'changed /usr/bin/make' 'changed /usr/bin/less' \
        'changed /usr/lib' 'removed /usr/lib/ctk-sysroot/refresh'
    refute_contains "$output" /usr/bin/cmake gone-from-the-tree
}

@test "files that were installed for another system are used only on request" {
    local layer
    layer=$(layer_of tree)
    touch "$layer/upper/libmine.so"
    sed -i '2s/CUDA [0-9.]*/CUDA 11.4/' "$layer/tree"
    small_tree tree --with shell --force
    run -1 ctk shell tree -- true
    assert_contains "$output" /libmine.so 'CUDA 11.4' --keep-layer
    run ctk shell tree --keep-layer -- true
    run ctk shell tree -- true
    refute_contains "$output" --keep-layer
    assert_file "$layer/upper/libmine.so"
}

@test "a tree accepts its earlier stamps on build directories while it only grows" {
    local first
    first=$(head -n 1 "$(layer_of tree)/inputs")
    small_tree tree --with shell,curand
    [[ $(head -n 1 "$(layer_of tree)/inputs") == *=????????????" ${first#*=}" ]]
    small_tree tree --with shell,curand --gpu sm_72
    refute_contains "$(head -n 1 "$(layer_of tree)/inputs")" "${first#*=}"
}

@test "a layer that hides files of a tree with other packages is used only on request" {
    install -D /dev/null "$(layer_of tree)/upper/usr/bin/make"
    small_tree tree --with shell --force
    run ctk shell tree -- true
    refute_contains "$output" --keep-layer
    small_tree tree --with shell,curand
    run -1 ctk shell tree -- true
    assert_contains "$output" 'hide its files' /usr/bin/make --keep-layer
    run ctk shell tree --keep-layer -- true
    run ctk shell tree -- true
    refute_contains "$output" --keep-layer
}

@test "a choice made with update-alternatives does not stop the entry after the tree changes" {
    mkdir -p "$(layer_of tree)/upper/usr/bin"
    ln -s /etc/alternatives/make "$(layer_of tree)/upper/usr/bin/make"
    small_tree tree --with shell,curand
    run ctk shell tree -- true
    refute_contains "$output" --keep-layer
}

# stanza NAME VERSION [STATUS]
stanza() {
    printf 'Package: %s\nStatus: %s\nVersion: %s\n\n' "$1" "${3:-install ok installed}" "$2"
}

@test "--list-packages prints what was installed by name, and what dpkg replaced does not stop an entry" {
    local upper
    upper=$(layer_of tree)/upper
    assert_equal "$(ctk shell tree --list-packages)" ''
    mkdir -p "$upper"/var/lib/{apt,dpkg/info}
    {
        stanza wanted 1 && stanza needed 1 && stanza gone 1 'deinstall ok config-files'
        stanza held 2 'hold ok installed' && stanza make 9 && stanza cmake 1.0
    } >"$upper/var/lib/dpkg/status"
    printf 'Package: needed\nAuto-Installed: 1\n' >"$upper/var/lib/apt/extended_states"
    assert_equal "$(ctk shell tree --list-packages)" held=2,make=9,wanted
    install -D /dev/null "$upper/usr/bin/make"
    echo /bin/make >"$upper/var/lib/dpkg/info/make.list"
    small_tree tree --with shell,curand
    run ctk shell tree -- true
    refute_contains "$output" --keep-layer
}
