#!/usr/bin/env bats
# Install prefixes as the input of bundle.
# shellcheck disable=SC2016,SC2046 # $ORIGIN is the loader's; `needing` prints a list

load ../audit/bundle

setup_file() {
    shared_tree --with nvrtc --package zlib1g
}

@test "bundle: a prefix keeps its layout, and each binary finds its libraries" {
    make_prefix p
    mkdir p/libexec/__pycache__ && touch p/libexec/__pycache__/start.pyc
    before=$(describe_tree p)
    report 0 bundle "$TREE" p/ -o out
    assert_findings
    assert_equal "$(describe_tree p)" "$before"
    assert_equal "$(names_in out/lib)" 'app core libcudart.so.12 libgomp.so.1 libz.so.1'
    assert_equal "$(names_in out/libexec)" start
    assert_link out/lib/core/libcore.so.1 libcore.so.1.2
    cmp {p,out}'/share/app/my model.bin'
    assert_equal "$(stat -c %a out/libexec/start out/share/app/* out/var/empty | xargs)" '755 644 755'
    assert_equal "$(run_path_of out/bin/app)" 'RPATH $ORIGIN/../lib/core:$ORIGIN/../lib'
    assert_equal "$(run_path_of out/lib/app/plugins/blur.so)" 'RPATH $ORIGIN/../../core:$ORIGIN/../..'
    report 0 check "$TREE" out
    assert_findings

    # A bundle can be replaced, and can be bundled again.
    ctk bundle "$TREE" p -o out
    ctk bundle "$TREE" out -o again
    diff -r out again
}

@test "bundle: a directory does not depend on where, when or under which umask it was made" {
    make_prefix p
    mkdir elsewhere
    (umask 077 && cp -R p elsewhere/q && ctk bundle "$TREE" elsewhere/q -o second)
    ctk bundle "$TREE" p -o first
    assert_equal "$(describe_tree second)" "$(describe_tree first)"

    # rsync would skip a changed file that kept its size and time.
    printf 'Weights\0' >'p/share/app/my model.bin'
    ctk bundle "$TREE" p -o second
    assert_equal "$(stat -c %Y {first,second}/share/app/* | sort -u | wc -l)" 2
}

@test "bundle: what is more private than its directory stays so, in every format" {
    umask 022
    make_prefix p
    mkdir -p p/etc/keys q/var
    touch p/.env p/etc/{device.key,group.conf,keys/id,keys/id.pub}
    tiny_library p/etc/keys/libsecret.so
    ln -s ../etc/keys/libsecret.so p/lib/libsecret.so
    tiny_program tool
    cp p/.env q
    chmod 600 p/.env p/etc/{device.key,keys/id}
    chmod 640 p/etc/group.conf
    chmod 700 p p/etc/keys p/libexec/start p/var tool
    modes() {
        (cd "$1" && stat -c %a .env etc/{device.key,group.conf,keys,keys/id,keys/id.pub} \
            lib/libsecret.so libexec/start var bin/tool bin/app etc . | xargs)
    }
    local expected='600 600 640 700 600 644 700 700 700 700 755 755 755'
    ctk -q bundle "$TREE" q p tool -o out
    assert_equal "$(modes out)" "$expected"

    touch out.deb
    run -0 ctk bundle "$TREE" q p tool --name app --format deb -o out.deb
    assert_contains "$output" 'stay private'
    mkdir deb oci
    dpkg-deb --fsys-tarfile out.deb | tar -xpC deb
    assert_equal "$(modes deb/opt/app)" "$expected"

    ctk -q bundle "$TREE" q p tool --name app --format oci -o out.tar
    for layer in $(tar -xOf out.tar manifest.json | jq -r '.[0].Layers[]'); do
        tar -xOf out.tar "$layer" | tar -xpC oci
    done
    assert_equal "$(modes oci/opt/app)" "$expected"

    make_prefix open
    ctk -q bundle "$TREE" open --format deb -o open.deb
    assert_equal "$(stat -c %a out.deb out.tar open.deb | xargs)" '600 600 644'
}

@test "bundle: a colcon workspace, a Python module and a loose program go in one bundle" {
    tiny_library install/msgs/lib/libmsgs.so $(needing libz.so.1)
    tiny_program install/talker/lib/talker/node $(needing libmsgs.so)
    local module=install/talker/lib/python3.10/site-packages/fast.cpython-310-aarch64-linux-gnu.so
    tiny_library "$module" $(needing libmsgs.so)
    tiny_program tool $(needing libmsgs.so)
    report 0 bundle "$TREE" install tool -o out
    assert_findings
    assert_equal "$(run_path_of out/talker/lib/talker/node)" 'RPATH $ORIGIN/../../../msgs/lib:$ORIGIN/../../../lib'
    assert_equal "$(run_path_of out/bin/tool)" 'RPATH $ORIGIN/../msgs/lib:$ORIGIN/../lib'
    assert_equal "$(names_in out/lib)" libz.so.1
    report 0 bundle "$TREE" install --format deb -o out.deb
    assert_json "$REPORT" '.depends | index("python3 (>= 3.10)") and index("python3 (<< 3.11)")'
}

@test "bundle: run paths and symlinks into the prefix become relative" {
    mkdir -p p/{a,b,c,share}
    tiny_library p/lib64/deep/er/libdeep.so $(needing libz.so.1)
    ln -s lib64 p/lib
    ln -s deep/er/libdeep.so p/lib64/libdeep.so
    tiny_program p/bin/app -rpath "$PWD/p/a:/opt/meant-for/b:\$ORIGIN/../c:$LIB:$PWD" $(needing libdeep.so)
    ln -s "$PWD/p/bin/app" p/share/absolute
    ln -s /opt/meant-for/bin/app p/share/staged
    ln -s ../../p/bin p/share/out-and-in
    report 0 bundle "$TREE" p -o out
    assert_findings
    assert_equal "$(run_path_of out/bin/app)" 'RPATH $ORIGIN/../a:$ORIGIN/../b:$ORIGIN/../c:$ORIGIN/../lib64'
    assert_equal "$(readlink out/share/{absolute,staged,out-and-in} out/lib | xargs)" '../bin/app ../bin/app ../bin lib64'
    assert_file out/lib64/libz.so.1
    assert_equal "$(run_path_of out/lib64/libdeep.so)" 'RPATH $ORIGIN'
    report 0 check "$TREE" out
    ctk bundle "$TREE" p -o out
}

@test "bundle: a symlink that leaves the prefix is an error, and nothing is written through it" {
    make_prefix p
    mkdir outside && touch outside/file
    ln -s "$PWD/outside/file" p/share/absolute
    ln -s ../../outside p/share/licenses
    run -2 ctk bundle "$TREE" p -o out --despite-errors
    rm p/share/licenses
    ln -s ../../outside p/share/relative
    report 1 bundle "$TREE" p -o out
    assert_findings 'error escaping-link p/share/'{absolute,relative}
    assert_said --symlink-install
    assert_equal "$(names_in .) $(names_in outside)" 'outside p file'
}

@test "bundle: text that names the prefix follows it, or is reported" {
    make_prefix p
    mkdir -p p/lib/{pkgconfig,cmake/app}
    printf 'prefix=%s\nLibs: -L%s/lib\n' "$PWD/p" "$PWD/p" >p/lib/pkgconfig/app.pc
    echo "set(APP_DIR \"$PWD/p/share/app\")" >p/lib/cmake/app/app-config.cmake
    echo ": \${HOME_OF_APP:-$PWD/p} $PWD/p2 /mnt$PWD/p" >p/setup.sh
    run -0 ctk bundle "$TREE" p -o out
    assert_contains "$output" "setup.sh names the directory $PWD/p,"
    assert_equal "$(xargs <out/lib/pkgconfig/app.pc)" 'prefix=${pcfiledir}/../.. Libs: -L${pcfiledir}/../../lib'
    assert_equal "$(<out/lib/cmake/app/app-config.cmake)" 'set(APP_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../share/app")'

    echo "model: $PWD/p/share/app, route: $PWD/p/login" >p/share/app/settings.yaml
    run -1 ctk bundle "$TREE" p -o stopped
    assert_contains "$output" "settings.yaml: error: and 1 more name the directory $PWD/p,"
    refute_path stopped

    printf 'data\0%s\0' "$PWD/p/share/app" >p/share/app/index.bin
    for format in oci deb; do
        run -1 ctk bundle "$TREE" p --format $format -o out.$format
        assert_contains "$output" 'share/app/index.bin: error: names the directory' 'prefix /opt/app'
        refute_path out.$format
    done
    run -1 ctk bundle "$TREE" p --format deb -o out.deb --despite-errors
    dpkg-deb -x out.deb root
    assert_equal "$(<root/opt/app/setup.sh)" ": \${HOME_OF_APP:-/opt/app} $PWD/p2 /mnt$PWD/p"
    assert_equal "$(<root/opt/app/share/app/settings.yaml)" "model: /opt/app/share/app, route: $PWD/p/login"
    cmp {p,root/opt/app}/share/app/index.bin
}

@test "bundle: a prefix is also known by a path through a symlink, and by its path without DESTDIR" {
    mkdir real && ln -s real link && cd link
    make_prefix p
    echo "cat $PWD/p/share/app $(pwd -P)/p/bin/app" >p/go.sh
    for prefix in p "$PWD/p/"; do
        ctk -q bundle "$TREE" "$prefix" --format deb -o out.deb
        assert_equal "$(dpkg-deb --fsys-tarfile out.deb | tar -xO ./opt/app/go.sh)" \
            'cat /opt/app/share/app /opt/app/bin/app'
    done
    for prefix in usr/local opt/app; do
        make_prefix "stage/$prefix"
        echo "cat /$prefix/share/app" >"stage/$prefix/own.sh"
        echo "/$prefix/bin/python /$prefix/lib" >"stage/$prefix/a-board.sh"
        install -D "stage/$prefix/own.sh" "stage/$prefix/share/man/man1/app.1"
        run -1 ctk bundle "$TREE" "stage/$prefix" --format deb --name other -o out.deb
        assert_contains "$output" "own.sh: error: names the directory /$prefix, but the files will be in /opt/other"
    done
    run -0 ctk bundle "$TREE" stage/opt/app --format deb -o out.deb
    refute_contains "$output" warning
    run -1 ctk bundle "$TREE" stage/usr/local -o out
    run -0 ctk bundle "$TREE" stage/opt/app -o out
    assert_contains "$output" 'own.sh names the directory /opt/app, so the bundle works only there'
}

@test "bundle: a program that was configured for /usr/local and installed elsewhere is an error" {
    make_prefix p
    echo 'Or try /usr/local/bin/app' >p/share/app/help.txt
    printf '\0/usr/local/share/other\0' >>p/bin/app
    ctk bundle "$TREE" p -o out
    printf '/usr/local/share/app\0' >>p/bin/app
    for format in dir deb; do
        report 1 bundle "$TREE" p --format $format -o out.$format
        assert_findings 'error build-machine-path p/bin/app'
        assert_said 'names the directory /usr/local' '--allow build-machine-path'
    done
    ctk bundle "$TREE" p -o out --allow build-machine-path:bin/app
}

@test "bundle: a directory from /usr/local or /opt/NAME itself may name that path" {
    unshare -Urm true 2>/dev/null || skip "needs user namespaces"
    for prefix in /usr/local /opt/app; do
        local top=${prefix%/app}
        make_prefix "root$prefix"
        echo "model: $prefix/share/app" >"root$prefix/share/app/settings.yaml"
        run -0 unshare -Urm sh -c 'mount --bind "root$0" "$0" && exec "$@"' "$top" \
            "$CTK_SYSROOT" bundle "$TREE" "$prefix" -o out
        assert_contains "$output" "names the directory $prefix, so the bundle works only there"
    done
}

@test "bundle: build files, documents and search paths that name the old prefix do not stop a package" {
    local p=stage/usr/local
    make_prefix $p
    mkdir -p $p/{include/app,lib/pkgconfig,lib/app-1.dist-info}
    echo 'Cflags: -I/usr/local/include/app' >$p/lib/pkgconfig/app.pc
    echo 'Run /usr/local/bin/app' | tee $p/{share/app/README.md,lib/app-1.dist-info/METADATA}
    printf '/usr/local/share/:/usr/share/\0' >>$p/bin/app
    run -0 ctk bundle "$TREE" $p --format deb -o out.deb
    assert_contains "$output" 'app.pc names the directory /usr/local, so builds'

    make_prefix q
    echo ".asciz \"$PWD/q/share/app\"" | aarch64-linux-gnu-as -o path.o
    aarch64-linux-gnu-ar rc q/lib/libstatic.a path.o
    ctk bundle "$TREE" q --format oci -o out.tar
}

@test "bundle: what CMake installs under a strict umask is not private" {
    make_prefix p
    mkdir p/include
    chmod 750 p p/{bin,lib,share}
    chmod 755 p/include
    ctk bundle "$TREE" p -o out
    assert_equal "$(stat -c %a out/{bin,lib,share} | xargs)" '755 755 755'
}

@test "bundle: a data file that was edited in the earlier bundle is not lost" {
    make_prefix p
    ctk -q bundle "$TREE" p -o out
    echo '# newer' >>p/libexec/start
    echo stripped >>out/bin/app
    ctk -q bundle "$TREE" p -o out
    echo '# mine' >>out/libexec/start
    run -2 ctk bundle "$TREE" p -o out
    assert_contains "$output" "out holds libexec/start, which was edited there"
    cp out/libexec/start p/libexec
    ctk -q bundle "$TREE" p -o out
    assert_equal "$(xargs <out/libexec/start)" '#!/bin/sh # newer # mine'

    echo '# more' >>out/libexec/start
    rm p/libexec/start
    run -2 ctk bundle "$TREE" p -o out
    assert_contains "$output" "out holds libexec/start, which was edited there"
}

@test "bundle: NVIDIA's library in a prefix is not changed, and gets what it loads" {
    tiny_program p/bin/jit $(needing libnvrtc.so.12)
    install -D "$LIB/libnvrtc.so.12" p/lib/libnvrtc.so.12
    report 0 bundle "$TREE" p -o out
    assert_bundled out bin/jit lib/{libnvrtc.so.12,libnvrtc-builtins.so.12.6}
    cmp "$LIB/libnvrtc.so.12" out/lib/libnvrtc.so.12
    assert_file out/share/licenses/cuda_nvrtc/LICENSE
}

@test "bundle: a DESTDIR keeps its layout, with a warning that names the prefix in it" {
    for prefix in usr usr/local opt/app; do
        rm -rf stage
        make_prefix "stage/$prefix"
        run -0 ctk bundle "$TREE" stage -o out
        assert_matches "$output" "name stage/$prefix"$'\n'
        assert_file "out/$prefix/bin/app"
    done
    run -0 ctk bundle "$TREE" stage/opt/app -o out
    refute_contains "$output" DESTDIR
}

# refuses TEXT ARGUMENT...
refuses() {
    run -2 ctk bundle "$TREE" "${@:2}"
    assert_contains "$output" "$1"
}

@test "bundle: directories that are no install prefix" {
    make_prefix p
    mkdir -p empty/bin build q/libexec
    touch build/CMakeCache.txt q/libexec/start
    refuses 'holds no file' empty -o out
    refuses 'cmake --install' build -o out
    refuses 'part of the tree' "$TREE/lib64" -o out
    refuses 'would both be libexec/start' p q -o out
    refuses 'is inside' p -o p/dist
    refuses 'is inside' p --format deb -o p/app.deb
    refuses 'add --format deb' p -o app.deb
    chmod u+s p/bin/app
    refuses 'set-user-ID' p -o out
    refuses 'set-user-ID' p/bin/app -o out
    mkfifo q/pipe
    refuses 'not a regular file' q -o out
    rm q/pipe && touch q/$'two\nlines'
    refuses 'control character' q -o out
    refute_path out p/dist p/app.deb
}
