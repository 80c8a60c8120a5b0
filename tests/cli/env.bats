#!/usr/bin/env bats
# env.sh, `env` and `exec`.
# shellcheck disable=SC2016
load ../support/common

setup_file() {
    common_setup
    # Every character that some shell gives a meaning.
    export TREE=$PWD/$'it\'s a "tree" $(touch ran) `touch ran` \\n !x *#;é'
    small_tree "$TREE" 2>/dev/null
}

setup() {
    common_setup
    unset CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH PKG_CONFIG_PATH LD_RUN_PATH CUDAFLAGS
    export SHELL=/bin/sh
}

# assert_applied COMMAND... runs something that prints its environment as JSON.
assert_applied() {
    local wanted got
    wanted=$(ctk env "$TREE" --json)
    got=$("$@")
    assert_equal "$(jq -c --argjson got "$got" 'with_entries(select($got[.key] != .value))' <<<"$wanted")" '{}'
    refute_path ran
}

@test "the environment names the tree's programs and directories" {
    run -0 --separate-stderr ctk env "$TREE" --json
    assert_equal "$stderr" ''
    assert_json "$output" --arg tree "$TREE" --arg path "$PATH" '
        .PATH == "\($tree)/bin:\($path)" and ([.CUDA_HOME, .CUDA_PATH, .CUDA_ROOT] | unique) == [$tree]
        and .CC == "aarch64-linux-gnu-gcc" and .CUDACXX == "\($tree)/bin/nvcc"
        and .CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER == "aarch64-run"
        and .CUDARC_CUDA_VERSION == "12060" and .CC_x86_64_unknown_linux_gnu == "cc"
        and (has("TARGET_ARCH") | not)'
}

@test "exec, env.sh and env in dash and bash all give it" {
    assert_applied ctk exec "$TREE" -- jq -n env
    assert_applied bash -euc '. "$TREE/env.sh"; jq -n env'
    assert_applied bash -euc 'eval "$("$CTK_SYSROOT" env "$TREE")"; jq -n env'
    assert_applied sh -euc 'eval "$("$CTK_SYSROOT" env "$TREE")"; jq -n env'
}

@test "flags for bindgen and cgo keep the user's own, and replace those of another tree" {
    small_tree other --with cublas
    export BINDGEN_EXTRA_CLANG_ARGS=-DMINE CGO_CPPFLAGS=-DMINE
    local flags='env | [.BINDGEN_EXTRA_CLANG_ARGS, .BINDGEN_EXTRA_CLANG_ARGS_x86_64_unknown_linux_gnu, .CGO_CPPFLAGS]' wanted
    wanted=$(ctk exec other -- jq -n "$flags")
    assert_json "$wanted" --arg tree "$PWD/other" --argjson first "$(ctk exec "$TREE" -- jq -n "$flags")" \
        'all(endswith("-DMINE")) and (.[0] | contains($tree)) and .[1] == "-DMINE" and .[2] != $first[2]'
    assert_equal "$(ctk exec "$TREE" -- "$CTK_SYSROOT" exec other -- jq -n "$flags")" "$wanted"
    assert_equal "$(bash -c '. "$TREE/env.sh"; . other/env.sh; jq -n "$0"' "$flags")" "$wanted"
}

@test "zsh takes env.sh and env" {
    require zsh
    assert_applied zsh -feuc '. "$TREE/env.sh"; jq -n env'
    assert_applied zsh -feuc 'eval "$("$CTK_SYSROOT" env "$TREE")"; jq -n env'
}

@test "fish takes env, chosen by SHELL" {
    require fish
    assert_applied env SHELL=/usr/bin/fish fish --no-config -c '$CTK_SYSROOT env $TREE | source; jq -n env'
}

@test "csh takes env, chosen by --shell" {
    require tcsh
    ln -s "$TREE" link
    assert_applied tcsh -fc 'eval "`$CTK_SYSROOT env link --shell csh`"; jq -n env'
}

@test "env.sh works by a relative name, through a link and twice, and leaves no name of its own" {
    ln -s "$TREE/env.sh" link.sh
    run -0 bash -c '. ./link.sh; cd "$TREE"; . ./env.sh; echo "$PATH"; compgen -v ctk_; compgen -A function ctk_; :'
    assert_equal "$output" "$TREE/bin:$PATH"
}

@test "env.sh sets nothing in a shell that cannot find it" {
    require dash
    run -0 dash -c '. "$TREE/env.sh" || echo "status $? CC=${CC-}"'
    assert_contains "$output" 'ctk-sysroot env TREE' 'status 1 CC='
    refute_contains "$output" gcc
}

@test "all three warn of the same leaks, and of no harmless flag" {
    export CPATH=/usr/include LDFLAGS='-s -L/usr/lib' CFLAGS='-O2 -Isrc' LIBRARY_PATH=/usr/lib PKG_CONFIG_PATH=
    for command in '. "$TREE/env.sh"' '"$CTK_SYSROOT" env "$TREE"' '"$CTK_SYSROOT" exec "$TREE" true'; do
        run -0 --separate-stderr bash -c "$command"
        assert_equal "$(grep -oE '[A-Z_]+ is set' <<<"$stderr" | xargs)" 'CPATH is set LDFLAGS is set'
    done
}

@test "exec finds the tree's programs first, and passes on arguments, input and status" {
    run -0 ctk exec "$TREE" -- aarch64-linux-gnu-gcc 'a b' '$x'
    assert_contains "$output" "--sysroot=$TREE/sysroot" $'\na b\n$x'
    run -7 ctk exec "$TREE" -- sh -c 'cat; exit 7' <<<hello
    assert_equal "$output" hello
}

@test "exec gives 127 for a missing command and 126 for one that cannot run" {
    run -127 ctk exec "$TREE" -- no-such-command
    assert_contains "$output" 'cannot run no-such-command'
    touch plain
    run -126 ctk exec "$TREE" -- ./plain
}

@test "wrong usage gives 2, and nothing to eval" {
    run -2 --separate-stderr ctk env "$TREE" --shell rc
    assert_equal "$output" ''
    assert_contains "$stderr" "'rc'" fish
    run -2 ctk env .
    assert_contains "$output" 'is not a tree'
    run -2 ctk exec "$TREE"
    cp -a "$TREE" a:b
    run -2 ctk exec a:b -- true
    assert_contains "$output" colon
    run -1 bash -c '. a:b/env.sh'
    assert_contains "$output" colon
}

@test "exec runs nothing where the tree's env.sh is missing or ends early" {
    small_tree tree
    rm tree/env.sh
    run -1 ctk exec tree -- touch ran
    assert_contains "$output" 'env.sh is missing or damaged' 'assemble the tree again'
    printf '%s\n' 'return 1' 'export CC=gcc' >tree/env.sh
    run -1 ctk exec tree -- touch ran
    refute_path ran
}
