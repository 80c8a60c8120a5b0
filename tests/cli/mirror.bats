#!/usr/bin/env bats
# The air gap: `mirror`, --offline, and upstream's drift from a lock.

load ../support/faults

setup_file() {
    make_mirror
}

@test "a mirror serves its request and its lock, as a directory and from a server" {
    use_small_world
    local request=(--host x86_64 --profile "$PROFILE" --cuda 12.6 --with cudnn --package zlib1g-dev)
    serve "$WORLD"
    ctk "${request[@]}" -q -o first
    ctk mirror "${request[@]}" -q --offline -o gap
    stop_serving
    ctk "${request[@]}" -q --mirror gap --offline --cache cache1 -o second
    serve gap
    ctk "${request[@]}" -q --cache cache2 -o third
    misbehave
    ctk --lock first/ctk-sysroot.lock -q --cache cache3 -o fourth
    assert_equal "$(requests)" "$(jq '[.archives[].sha256] | unique | length' first/ctk-sysroot.lock)"
    for tree in second third fourth; do
        diff <(snapshot first) <(snapshot "$tree")
    done
    assert_equal "$(find gap -name '.*' -o -name '*cublas*')" ''
}

@test "adding to a mirror keeps what it served, also after upstream has signed anew" {
    copy_small_world
    local old=(--host x86_64 --profile "$PROFILE" --cuda 12.2) new
    new=(--host aarch64 --profile "$PROFILE" --with cublas)
    ctk mirror -q "${old[@]}" -o gap
    ctk lock -q "${old[@]}" -o old.lock
    fixture deb world/ubuntu-ports jammy novelty 1 arm64 'usr/lib/a=1' >/dev/null
    run -0 ctk mirror "${new[@]}" -o gap
    assert_contains "$output" 'dists/jammy/InRelease has changed upstream'
    rm -rf world "$CTK_SYSROOT_CACHE"
    serve gap
    ctk lock -q "${old[@]}" | cmp - old.lock
    ctk -q --lock old.lock -o old
    ctk -q "${new[@]}" -o new
}

@test "mirror fetches nothing twice, mends a damaged file, and keeps an archive that upstream replaced" {
    serve "$MIRROR"
    ctk mirror -q "${REQUEST[@]}" -o gap
    flip_byte "gap/$ARCHIVE"
    misbehave
    ctk mirror -q "${REQUEST[@]}" --cache empty -o gap
    assert_equal "$(requests archive)" 1
    cmp "gap/$ARCHIVE" "$MIRROR/$ARCHIVE"
    cp -R "$MIRROR" upstream
    replace_cudart upstream
    run -1 ctk mirror "${REQUEST[@]}" --mirror upstream -o gap
    assert_contains "$output" "$ARCHIVE" 'older lockfiles'
    assemble -q --mirror gap --cache new -o tree
    assert_right_tree tree
}

@test "a failed or killed mirror lists nothing that it lacks, and the next run finishes it" {
    serve "$MIRROR"
    misbehave "$CUDART always flip"
    run -4 ctk mirror "${REQUEST[@]}" -o gap
    assert_equal "$(find gap -name '.*' -o -name '*.json' -o -name '*cudart*.xz')" ''
    misbehave
    CTK_SYSROOT_KILL_AT=mirror-archives run -137 ctk mirror "${REQUEST[@]}" -o gap
    assert_equal "$(find gap -name '*.json')" ''
    ctk mirror -q "${REQUEST[@]}" -o gap
    assert_equal "$(ls -A gap)" nvidia
    assemble -q --mirror gap --cache new -o tree
    assert_right_tree tree
}

@test "a mirror gets no index until all of them have arrived" {
    copy_small_world
    local request=(--host x86_64 --profile "$PROFILE" --cuda 12.6 --package zlib1g-dev) lost
    ctk mirror -q "${request[@]}" -o whole
    run find whole -name 'Packages*' -printf '%s %P\n'
    ((${#lines[@]} > 1))
    lost=$(sort -n <<<"$output" | sed -n '1s/.* //p')
    # The cache still has it expanded, which serves the plan but not a mirror.
    rm -r "world/${lost%/*}"
    run -3 ctk mirror "${request[@]}" -o gap
    assert_equal "$(find gap -name 'Packages*')" ''
}

@test "a mirror holds a user's own manifest and board, for when they are gone" {
    use_small_world
    small_tree first
    cp -R first/sysroot board
    cp -R "$MIRROR/nvidia/compute/cuda/redist" own
    ctk lock -q --host x86_64 --profile "$PROFILE" --manifest own/redistrib_12.6.1.json \
        --rootfs board -o own.lock
    ctk mirror -q --lock own.lock -o gap
    ctk -q --lock own.lock -o second
    rm -rf board own
    ctk -q --lock own.lock --mirror gap --cache empty -o third
    diff <(snapshot second) <(snapshot third)
}

@test "--offline sends nothing, and lists all that the cache lacks" {
    serve "$MIRROR"
    run -3 assemble --offline -o tree
    assert_contains "$output" --offline redistrib_12.6.1.json
    assert_equal "$(requests)" 0
    ctk lock -q "${REQUEST[@]}" -o ../lock
    misbehave
    run -3 ctk --lock ../lock --offline -o tree
    assert_contains "$output" '4 files' cuda_{nvcc,cuobjdump,cccl}-linux "$ARCHIVE"
    assert_equal "$(requests)" 0
    assert_no_debris
}

@test "--offline repeats the listings and the absences that the online run saw" {
    use_small_world
    serve "$WORLD"
    local request=(lock -q --target aarch64 --os none --cuda 12.6)
    misbehave '*12.6.3.json always status 404'
    ctk "${request[@]}" -o online.lock
    assert_json "$(<online.lock)" '.targets[0].cuda == "12.6.1"'
    misbehave
    ctk "${request[@]}" --offline | cmp - online.lock
    assert_equal "$(requests)" 0
}

@test "against a lock, a removed or replaced file is drift, and a cut one is damage" {
    cp -R "$MIRROR" ../upstream
    export CTK_SYSROOT_MIRROR=$PWD/../upstream
    ctk lock -q "${REQUEST[@]}" -o ../lock
    local members
    for members in 'lib/small=1' 'lib/larger:size=1500000'; do
        replace_cudart ../upstream "$members"
        run -4 ctk --lock ../lock -o tree
        assert_contains "$output" "$ARCHIVE" 'changed upstream'
    done
    head -c -4 "$MIRROR/$ARCHIVE" >"../upstream/$ARCHIVE"
    run -4 ctk --lock ../lock -o tree
    assert_contains "$output" "$ARCHIVE" 'file is corrupt'
    rm "../upstream/$ARCHIVE"
    run -3 ctk --lock ../lock -o tree
    assert_contains "$output" "$ARCHIVE" 'removed upstream'
    assert_no_debris
}

@test "a size that is listed wrongly is neither drift nor damage, even with a warm cache" {
    serve "$MIRROR"
    assemble -q -o first
    local change
    for change in +1 -1; do
        jq "(.archives[] | select(.name == \"cuda_cudart\")).size |= . $change" \
            first/ctk-sysroot.lock >wrong.lock
        run -4 ctk --lock wrong.lock -o tree
        assert_contains "$output" 'wrong size' 'listed wrongly'
    done
}

@test "a package that was rebuilt is drift, and one with a flipped byte is damage" {
    copy_small_world
    local deb compress
    for compress in xz zst gz; do
        deb=$(fixture deb world/ubuntu-ports jammy extra 1 arm64 --compress "$compress" \
            'usr/lib/a:size=5000')
        ctk lock -q --host x86_64 --profile "$PROFILE" --package extra -o extra.lock
        flip_byte "$deb"
        run -4 ctk --lock extra.lock -o tree
        assert_contains "$output" extra_1_arm64.deb 'file is corrupt'
        fixture deb world/ubuntu-ports jammy extra 1 arm64 --compress "$compress" 'usr/lib/a:size=6000'
        run -4 ctk --lock extra.lock -o tree
        assert_contains "$output" extra_1_arm64.deb 'changed upstream'
    done
}

@test "errors about a mirror name each source once, and the lockfile that a mirror needs" {
    use_small_world
    run -2 ctk lock --host x86_64 --profile "$PROFILE" --mirror "zzzzzz=$PWD"
    assert_contains "$output" 'unknown source' ubuntu-ports
    refute_contains "${output#*ubuntu-ports}" ubuntu-ports
    ctk lock -q --host x86_64 --profile "$PROFILE" >small.lock
    ctk mirror -q --lock small.lock -o of-lock
    run -3 ctk lock --host x86_64 --target aarch64 --cuda 12.6 --mirror of-lock --cache empty
    assert_contains "$output" 'no manifest of any' 'still works with that lockfile'
}
