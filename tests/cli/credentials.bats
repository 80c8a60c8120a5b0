#!/usr/bin/env bats
# A password or token in a URL is used, but never saved or printed.
# shellcheck disable=SC2154

load ../support/faults

setup() {
    common_setup
    use_small_world
    export no_proxy=127.0.0.1
}

refute_saved() {
    refute_contains "$output" hush
    run -1 grep -r hush . "$CTK_SYSROOT_CACHE"
}

@test "init leaves the login and the query out of the project file" {
    local login option
    for login in me:hush@ hush@ 'me:a,hush;b@' ''; do
        for option in --package --manifest --rootfs; do
            rm -f ctk-sysroot.json
            run -0 ctk init "$option" "http://${login}127.0.0.1:1/a.deb?sig=a%2Chush"
            refute_contains "$output$(<ctk-sysroot.json)" hush
            assert_contains "$(<ctk-sysroot.json)" '"http://127.0.0.1:1/a.deb"'
            assert_contains "$output" "${login:+.netrc}" CTK_SYSROOT_MIRROR
        done
    done
}

@test "add uses the login and the query for that run only, and later runs use netrc" {
    fixture deb pool any mine 1 arm64 usr/include/mine.h=1 >/dev/null
    serve "$PWD/pool"
    export CTK_SYSROOT_MIRROR=$WORLD
    misbehave '* always login me:hush'
    local url="${URL/:\/\//://me:hush@}/pool/main/m/mine/mine_1_arm64.deb?token=hush"
    mkdir app && cd app
    ctk -q init --profile "$PROFILE"
    run -0 ctk -v add "$url"
    assert_file ctk-aarch64/sysroot/usr/include/mine.h
    assert_contains "$(<"$STATE/log")" 'deb?token=hush '
    refute_saved
    run -3 ctk --cache ../first --force
    assert_contains "$output" .netrc
    echo 'machine 127.0.0.1 login me password hush' >../netrc
    NETRC=$PWD/../netrc ctk -q --cache ../second --force --locked
    run -0 ctk remove "$url" --json
    refute_saved
    assert_json "$(<ctk-sysroot.json)" '.packages == null'
}

@test "each signed URL in one directory is fetched with its own query" {
    cp "$(fixture deb pool any one 1 arm64)" a.deb
    cp "$(fixture deb pool any two 1 arm64)" b+.deb
    serve "$PWD"
    export CTK_SYSROOT_MIRROR=$WORLD
    mkdir app && cd app
    ctk -q init --profile "$PROFILE"
    ctk -q add "$URL/a.deb?sig=A" "$URL/b+.deb?sig=B"
    assert_equal "$(grep -o '^/[ab][^ ]*' "$STATE/log" | sort -u | xargs)" \
        '/a.deb?sig=A /b%2B.deb?sig=B'
}

@test "a package that follows a URL's query in a list is not lost" {
    local command
    for command in init "plan --offline --profile $PROFILE"; do
        # shellcheck disable=SC2086
        run -2 ctk $command --package 'http://127.0.0.1:1/a.deb?sig=hush,zlib1g-dev'
        assert_contains "$output" separately %2C
        refute_contains "$output" hush
    done
}

@test "remove takes a deleted file with an @ in its name, and does not print a saved login" {
    mkdir app && cd app
    ctk -q init --profile "$PROFILE"
    jq '.packages = ["./a@1.deb", "http://me:hush@127.0.0.1:1/b.deb"]' ctk-sysroot.json >../edited
    mv ../edited ctk-sysroot.json
    run -0 ctk remove a@1.deb http://127.0.0.1:1/b.deb
    refute_saved
    assert_json "$(<ctk-sysroot.json)" '.packages == null'
}

@test "a password with a question mark is not echoed" {
    run -2 ctk plan --lock 'http://me:hush?hush@127.0.0.1:1/a'
    refute_contains "$output" hush
}

@test "a profile's source may have a token in its query" {
    fixture deb own stable mine 1 arm64 >/dev/null
    serve "$PWD"
    export CTK_SYSROOT_MIRROR=$WORLD
    PROFILE=$(small_profile jetpack-6.2 '{"repositories": [{"source": "own", "suite": "stable"}],
        "sources": {"own": {"url": "'"$URL"'/own?token=hush", "trusted": true}}}')
    run -0 ctk -v lock --profile "$PROFILE" --package mine
    refute_contains "$output" hush
    assert_contains "$(<"$STATE/log")" '/own/dists/stable/InRelease?token=hush '
}

@test "a URL that is mistyped, or given in the wrong place, is not echoed or saved" {
    local url option key
    mkdir app && cd app
    for url in http://{me:hush,hush,me:hush/x,hush/x,"me:it's,hush",'me:hush hush','me:a/b hush'}@127.0.0.1:1/a.deb \
        {http:/hush,me:hush,ftp://hush}@127.0.0.1:1/a.deb {http://,}127.0.0.1:1/a.tar?token=hush \
        http://hush@127.0.0.1:1/a.tar; do
        for option in --{mirror,manifest,rootfs,package,profile,lock,with,cuda,os,gpu,unknown} ''; do
            run ! ctk plan --offline ${option:+"$option"} "$url"
            refute_contains "$option $output" hush
        done
        for key in '"extends": "URL"' '"archives": [{"name": "a", "file": "URL"}]' '"manifest": "URL" oops'; do
            echo "{\"target\": \"sbsa\", \"cuda\": \"12.6.1\", \"os\": \"none\", \"gpus\": [\"90\"],
                ${key/URL/$url}}" >../own.json
            run ! ctk plan --offline --profile ../own.json
            refute_contains "$key $output" hush
        done
        run ctk init --offline --package "$url"
        refute_contains "$output$(cat ./*)" hush
        rm -f ctk-sysroot.json
    done
}

@test "a URL is not taken for the name of an output or a cache" {
    local option
    for option in -o --cache; do
        run -2 ctk --profile "$PROFILE" "$option" http://me:hush@127.0.0.1:1/a
        refute_contains "$output$(find .)" hush
    done
}
