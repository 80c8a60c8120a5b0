#!/usr/bin/env bats
# Wrong mirrors, hung servers, proxies, encodings, and downloads that span runs.

load ../support/faults

setup_file() {
    make_mirror
}

cached_documents() {
    snapshot "$CTK_SYSROOT_CACHE/v1/documents" | grep '  '
}

@test "a mistyped mirror is unreachable, is named, and changes nothing" {
    use_small_world
    serve "$WORLD"
    local request=(--host x86_64 --profile "$PROFILE") before mirror
    ctk "${request[@]}" -q -o first
    before=$(cached_documents)
    mkdir empty
    for mirror in "$URL/typo" "$PWD/missing" "$PWD/empty"; do
        run -3 ctk "${request[@]}" --mirror "$mirror" -o tree
        assert_contains "$output" "$mirror"
        run -3 ctk "${request[@]}" --cuda 12.4 --mirror "nvidia=$mirror" --mirror "$URL" -o tree
        assert_contains "$output" "$mirror"
        run -3 ctk "${request[@]}" --mirror "ubuntu-ports=$mirror" --mirror "$URL" -o tree
        assert_contains "$output" "$mirror"
    done
    assert_equal "$(cached_documents)" "$before"
    ctk "${request[@]}" -q --offline -o second
    diff <(snapshot first) <(snapshot second)
    run -2 ctk "${request[@]}" --cuda 12.6.9 -o tree
    assert_contains "$output" 'has no cuda release 12.6.9'
}

@test "a run that fails on a bad release file leaves the cached one for --offline" {
    copy_small_world
    serve world
    ctk lock -q --host x86_64 --profile "$PROFILE" -o online.lock
    fixture sign world/ubuntu-ports jammy --key stranger
    run -4 ctk lock --host x86_64 --profile "$PROFILE"
    ctk lock -q --host x86_64 --profile "$PROFILE" --offline | cmp - online.lock
}

@test "--offline names a mirror directory that is missing or unreadable" {
    ctk lock -q "${REQUEST[@]}" --mirror "$MIRROR" --cache other -o lock
    cp -R "$MIRROR" closed
    chmod 0 closed/nvidia/compute
    run -3 assemble -q --offline --mirror missing -o tree
    assert_matches "$output" 'error: cannot read [^ ]*/missing/nvidia: No such file'
    run -3 ctk --lock lock -q --offline --mirror missing -o tree
    assert_matches "$output" 'error: cannot read [^ ]*/missing/nvidia: No such file'
    run -3 unprivileged "$CTK_SYSROOT" "${REQUEST[@]}" --offline --mirror closed -o tree
    assert_matches "$output" 'error: cannot read [^ ]*/closed/nvidia/[^ ]*: Permission denied'
    assemble -q --mirror "$MIRROR" -o first
    run -0 assemble -q --offline --mirror missing -o tree
    assert_contains "$output" "warning: cannot read the mirror $(pwd -P)/missing"
}

@test "a mirror that hangs is given up for the run" {
    mkdir root
    ln -s "$MIRROR" root/hung
    ln -s "$MIRROR" root/good
    serve root
    misbehave '/hung/* always stall 0'
    CTK_SYSROOT_RETRIES=0 CTK_SYSROOT_STALL_MS=1000 assemble -q --mirror "$URL/hung" --mirror "$URL/good" -o tree
    assert_right_tree tree
    assert_equal "$(requests ^/hung/)" 1
}

@test "the only mirror is not given up because an optional file hangs" {
    use_small_world
    serve "$WORLD"
    misbehave '*/cudnn/*.json always stall 0'
    CTK_SYSROOT_RETRIES=0 CTK_SYSROOT_STALL_MS=1000 run -0 ctk --host x86_64 --profile "$PROFILE" \
        --with-optional cudnn -o tree
    assert_contains "$output" stalled
    assert_file tree/bin/nvcc
}

# interrupt SIGNAL stops a run that has 700,000 bytes of cudart.
interrupt() {
    rm -rf "$CTK_SYSROOT_CACHE" tree
    misbehave "$CUDART always hold 700000"
    CTK_SYSROOT_STALL_MS=120000 in_background log -o tree
    has_part() {
        [[ $(find "$CTK_SYSROOT_CACHE/v1/partial" -size +500k 2>/dev/null) ]]
    }
    wait_until has_part
    kill "-$1" "$PID"
    wait "$PID" || true
    misbehave
}

@test "a download that was interrupted or killed resumes in the next run" {
    serve "$MIRROR"
    local signal
    for signal in INT KILL; do
        interrupt $signal
        assert_json "$(ctk cache list --json)" 'any(.items[]; .kind == "partial" and (.name | test("cudart")))'
        assemble -q -o tree
        assert_right_tree tree
        assert_equal "$(requests cudart) $(requests 'cudart.*range=bytes=[5-7][0-9]\{5\}-')" '1 1'
        assert_equal "$(ls "$CTK_SYSROOT_CACHE/v1/partial")" ''
    done
}

@test "a failed download resumes, and starts again if its first part was wrong" {
    serve "$MIRROR"
    fail_after_a_part() {
        rm -rf "$CTK_SYSROOT_CACHE" tree
        misbehave "$CUDART always no-range" "$CUDART always cut 300000"
        CTK_SYSROOT_RETRIES=0 run -3 assemble -j 1 -o tree
        misbehave
    }
    fail_after_a_part
    assemble -q -o tree
    assert_equal "$(requests 'cudart.*range=bytes=300000-')" 1
    fail_after_a_part
    flip_byte "$(echo "$CTK_SYSROOT_CACHE"/v1/partial/*/data)"
    assemble -q -o tree
    assert_right_tree tree
    assert_equal "$(requests cudart)" 2
}

@test "an index that is caught in the middle of a sync is read again, with a fresh InRelease" {
    copy_small_world
    cp -R world before
    fixture deb world/ubuntu-ports jammy novelty 1 arm64 'usr/lib/a=1' >/dev/null
    serve world
    misbehave "/ubuntu-ports/dists/jammy/InRelease 1 from $PWD/before"
    run -0 ctk mirror --host x86_64 --profile "$PROFILE" --package novelty -o gap
    assert_contains "$output" 'being updated'
    assert_equal "$(requests 'ports/dists/jammy/InRelease.*no-cache')" 1
    ctk -q --host x86_64 --profile "$PROFILE" --package novelty --mirror gap --cache new -o tree
    misbehave "/ubuntu-ports/dists/jammy/InRel* 1 from $PWD/before"
    run -0 ctk list packages novelty --host x86_64 --profile "$PROFILE" --cache listing
    assert_matches "$output" 'being updated.*novelty'
    misbehave "/ubuntu-ports/dists/jammy/InRelease always from $PWD/before"
    run -4 ctk plan --host x86_64 --profile "$PROFILE"
    assert_equal "$(requests ports/dists/jammy/InRelease)" 3
}

@test "a proxy's 403 or 407 is named, and not retried" {
    serve "$MIRROR"
    local code scheme
    for code in 403 407; do
        for scheme in http https; do
            misbehave "* always status $code"
            http_proxy=$URL https_proxy=$URL run -3 assemble --mirror "$scheme://127.0.0.1:1" -o tree
            assert_matches "$output" "the proxy.* answered HTTP $code.*remedy: .*https_proxy"
            assert_equal "$(requests)" 1
        done
    done
    misbehave '* always status 403'
    https_proxy=$URL run -3 ctk plan --host x86_64 --profile debian-sbsa --mirror https://127.0.0.1:1
    assert_equal "$(requests)" 1
    run -3 assemble -o tree
    refute_contains "$output" proxy
}

@test "a Content-Encoding that was not asked for is decoded, or named" {
    serve "$MIRROR"
    misbehave '* always gzip' "$CUDART 3 cut 400000"
    assemble -q -o encoded
    assert_right_tree encoded
    misbehave '*.xz always label gzip'
    assemble -q --cache second -o labelled
    assert_right_tree labelled
    misbehave "$MANIFEST always label rot13"
    run -3 assemble -o tree
    assert_contains "$output" 'Content-Encoding: rot13'
    misbehave "$CUDART always label rot13" "$CUDART always flip"
    run -3 assemble --cache third -o tree
    assert_contains "$output" 'Content-Encoding: rot13'
}

@test "a server that rejects a directory's URL is listed by the page that mirror wrote" {
    use_small_world
    local request=(-q --target aarch64 --os none --cuda 12.6)
    ctk mirror "${request[@]}" -o gap
    serve gap
    misbehave '*/ always status 400'
    ctk lock "${request[@]}" --cache empty -o lock
    assert_equal "$(requests cuda/redist/index.html)" 1
}
