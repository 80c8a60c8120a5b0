#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2046 # $ORIGIN is the loader's; the helpers print lists
# What check says of packages, modes, pages, instructions and installed development files.

load ../audit/tiny

setup_file() {
    shared_tree
}

setup() {
    common_setup
    mkdir tmp
    export TMPDIR=$PWD/tmp
}

# for_x86 FILE changes the machine in its header.
for_x86() {
    printf '\x3e' | dd of="$1" bs=1 seek=18 conv=notrunc status=none
}

# deb ARCHITECTURE COMPRESSION packs ./root as x.deb.
deb() {
    mkdir -p root/DEBIAN
    printf '%s\n' 'Package: x' 'Version: 1' "Architecture: $1" 'Maintainer: t' 'Description: x' >root/DEBIAN/control
    dpkg-deb "-Z$2" -b root x.deb >/dev/null
}

# wheel TAG [METADATA-TAG] packs ./w, and prints the wheel's name.
wheel() {
    mkdir -p w/m-1.dist-info
    printf 'Wheel-Version: 1.0\r\nTag: %s\r\n' "${2:-$1}" >w/m-1.dist-info/WHEEL
    (cd w && "$PYTHON" -m zipfile -c "../m-1-$1.whl" ./*) && echo "m-1-$1.whl"
}

@test "check: a .deb is checked as it will be installed" {
    require dpkg-deb
    tiny_library root/opt/x/lib/libx.so.1 $(defining f)
    tiny_program root/usr/bin/app $(calling f) root/opt/x/lib/libx.so.1
    mkdir -p root/usr/lib root/etc/ld.so.conf.d
    deb arm64 gzip
    report 1 check "$TREE" x.deb
    assert_findings 'error missing-library x.deb/usr/bin/app'
    ln -s /opt/x/lib/libx.so.1 root/usr/lib/
    for compression in none xz zstd; do
        deb arm64 "$compression"
        report 0 check "$TREE" x.deb
        assert_findings
    done
    rm root/usr/lib/*
    printf '# x\r\n/opt/x/lib \r\n' >root/etc/ld.so.conf.d/x.conf
    deb arm64 gzip
    report 0 check "$TREE" x.deb

    for_x86 root/usr/bin/app
    deb amd64 xz
    install -D x.deb out/x.deb
    report 1 check "$TREE" x.deb out
    assert_findings 'error wrong-machine '{,out/}x.deb{,/usr/bin/app}
    assert_equal "$(ls tmp)" ''
}

@test "check: a tar or a zip file is checked as its prefix" {
    tiny_library p/lib/libf.so.1.0 -soname libf.so.1
    ln -s libf.so.1.0 p/lib/libf.so.1
    tiny_program 'p/bin/größe' p/lib/libf.so.1 -rpath '$ORIGIN/../lib'
    ln p/bin/größe p/bin/twin
    tar -czf p.tgz p
    tar -C p -cJf flat .
    "$PYTHON" -m zipfile -c p.zip p
    LC_ALL=C report 0 check "$TREE" p.tgz flat p.zip
    assert_findings
    assert_json "$REPORT" '.binaries == 10'
    tar -c p | xz --format=lzma >p.tar.lzma
    tar -c p | lz4 >p.tar.lz4
    report 0 check "$TREE" p.tar.lzma p.tar.lz4
    assert_json "$REPORT" '.binaries == 6'
    chmod 644 p/bin/twin
    tar -cf p.tar p
    report 1 check "$TREE" p.tar
    assert_findings 'error not-executable p.tar/p/bin/'{größe,twin}

    tar -cf nested.tar p.tgz
    run -1 ctk check "$TREE" nested.tar
    assert_contains "$output" 'holds no program'
    chmod 755 p/bin/twin
    mv p.tgz p && touch p/q.tar.gz.sha256
    report 0 check "$TREE" p
    assert_findings 'warning not-checked p/p.tgz'
}

@test "check: a damaged package is a finding, and writes nothing outside its directory" {
    require dpkg-deb
    tiny_program root/usr/bin/app
    deb arm64 xz
    tar -czf whole.tgz root
    mkdir -p w outside && cp root/usr/bin/app w
    head -c -40 x.deb >short.deb
    head -c 400 whole.tgz >short.tgz
    head -c -30 "$(wheel py3-none-linux_aarch64)" >short.whl
    tar -cPf up.tar --transform 's|^root|../../../outside|' root/usr/bin/app
    report 1 check "$TREE" short.{deb,tgz,whl} up.tar
    assert_findings 'error damaged-file '{short.{deb,tgz,whl},up.tar}
    deb arm64 gzip
    cp whole.tgz sum.tgz
    printf '\0\0\0\0' | dd of=sum.tgz bs=1 seek=$(($(stat -c %s sum.tgz) - 8)) conv=notrunc status=none
    printf '\0\0\0\0' | dd of=x.deb bs=1 seek=$(($(stat -c %s x.deb) - 9)) conv=notrunc status=none
    report 1 check "$TREE" sum.tgz x.deb
    assert_findings 'error damaged-file '{sum.tgz,x.deb}
    assert_said 'gzip checksum'
    deb arm64 xz
    ar d x.deb control.tar.xz
    report 1 check "$TREE" x.deb
    assert_findings 'error damaged-file x.deb'
    assert_said 'no control.tar'

    ln -s "$PWD/outside" way
    tar -cf through.tar way && tar -rf through.tar --transform 's|^root|way|' root/usr/bin/app
    report 0 check "$TREE" through.tar
    assert_equal "$(ls outside tmp)" $'outside:\n\ntmp:'
}

@test "check: the first SIGTERM stops it, and nothing is left" {
    truncate -s 2G large && echo >>large
    tar -Scf large.tar large
    "$CTK_SYSROOT" check "$TREE" large.tar 3>&- &
    local pid=$! code=0
    until compgen -G 'tmp/*/data' >/dev/null; do kill -0 "$pid"; done
    kill "$pid"
    wait "$pid" || code=$?
    assert_equal "$code $(ls tmp)" '143 '
}

@test "check: a wheel's tag must be one that the target's pip accepts" {
    tiny_library w/m/fast.so $(defining PyInit_fast)
    cp "$(wheel cp310-cp310-linux_aarch64)" m-1-2b-cp310-cp310-linux_aarch64.whl
    report 0 check "$TREE" m-1-2b-*.whl
    cp m-1-2b-*.whl m-1-fixed-cp310-cp310-linux_aarch64.whl
    report 1 check "$TREE" m-1-fixed-*.whl
    assert_findings 'error wrong-python-tag m-1-fixed-cp310-cp310-linux_aarch64.whl'
    while read -r code tag; do
        report "$code" check "$TREE" "$(wheel "$tag")"
        ((code)) || assert_findings
        ((!code)) || assert_findings "error wrong-python-tag m-1-$tag.whl"
    done <<'TABLE'
0 cp310-cp310-linux_aarch64
0 cp310-cp310-manylinux_2_35_aarch64
0 cp38-abi3-manylinux_2_39_aarch64.manylinux2014_aarch64
0 py2.py3-none-linux_aarch64
1 cp310-cp310-linux_x86_64
1 cp311-cp311-linux_aarch64
1 cp39-cp39-linux_aarch64
1 cp31-cp31-linux_aarch64
1 cp311-abi3-linux_aarch64
1 cp31-abi3-linux_aarch64
0 cp32-abi3-linux_aarch64
1 cp310-cp310-manylinux_2_39_aarch64
1 cp310-cp310-manylinux1_aarch64
1 cp310-cp310-manylinux_2_12_aarch64
1 cp310-cp310-manylinux_2_17x_aarch64
1 py3x-none-any
1 cp310-cp310-musllinux_1_2_aarch64
1 cp310-cp310-any
1 pp310-pypy310_pp73-linux_aarch64
1 py2-none-linux_aarch64
TABLE
    assert_said 'cp310-cp310-linux_aarch64' 'ctk-sysroot shell'
    report 1 check "$TREE" "$(wheel cp310-cp310-linux_aarch64 cp310-cp310-linux_x86_64)"
    assert_findings 'error wrong-python-tag m-1-cp310-cp310-linux_aarch64.whl/m-1.dist-info/WHEEL'
    cp "$(wheel cp310-cp310-linux_aarch64)" renamed.whl
    report 1 check "$TREE" renamed.whl
    assert_said 'pip will refuse it'
    report 0 check "$TREE" "$(wheel py3-none-any)"
    assert_findings 'warning wrong-python-tag m-1-py3-none-any.whl'
    rm w/m/fast.so
    report 0 check "$TREE" "$(wheel py3-none-any)"
    assert_findings
}

@test "check: a module's suffix must be the target's, unless the right one is beside it" {
    tiny_library w/a.cpython-310-x86_64-linux-gnu.so
    tiny_library w/b.cpython-311-aarch64-linux-gnu.so
    tiny_library w/c.abi3.so
    report 1 check "$TREE" w
    assert_findings 'error wrong-python-tag w/'{a.cpython-310-x86_64,b.cpython-311-aarch64}-linux-gnu.so
    assert_said 'imports only .cpython-310-aarch64-linux-gnu.so'
    report 1 check "$TREE" w/b.*
    report 1 check "$TREE" "$(wheel cp310-cp310-linux_aarch64)"
    for_x86 w/a.*
    report 1 check "$TREE" w/a.*
    assert_findings 'error '{wrong-python-tag,wrong-machine}' w/a.cpython-310-x86_64-linux-gnu.so'
    tiny_library w/a.cpython-310-aarch64-linux-gnu.so
    tiny_program w/bin/python3.11
    report 0 check "$TREE" w
}

@test "check: a Windows module or an empty one cannot be imported" {
    tiny_library w/good.abi3.so
    echo MZ >w/a.cp310-win_amd64.pyd
    echo MZ >w/b.pyd
    touch w/c.cpython-310-aarch64-linux-gnu.so
    report 1 check "$TREE" w
    assert_findings 'warning wrong-python-tag w/'{a.cp310-win_amd64,b}.pyd \
        'error damaged-file w/c.cpython-310-aarch64-linux-gnu.so'
    for name in a b c; do
        tiny_library "w/$name.cpython-310-aarch64-linux-gnu.so"
    done
    report 0 check "$TREE" w
}

@test "check: a program must be executable, and a library need not be" {
    tiny_program app
    tiny_library libf.so
    chmod 644 app libf.so
    report 1 check "$TREE" app libf.so
    assert_findings 'error not-executable app'
    assert_said 'chmod +x' 0644
}

@test "check: small pages are an error for a server, and a warning for a Jetson" {
    tiny_library libsmall.so -z max-page-size=4096
    tiny_program app -z max-page-size=16384
    tiny_library liblarge.so
    report 0 check "$TREE" lib*.so app
    assert_findings 'warning page-size '{libsmall.so,app}
    PROFILE=$(small_profile sbsa '{"cuda": "12.6.1", "os": "ubuntu-22.04"}') small_tree server
    report 1 check server lib*.so app
    assert_findings 'error page-size '{libsmall.so,app}
    assert_said max-page-size=65536
}

@test "check: instructions that the CPU lacks, unless they are data or chosen at run time" {
    small_tree nano --cpu cortex-a57
    local name orin instruction
    while IFS=: read -r name orin instruction; do
        tiny_library libnew.so $(object new "$instruction")
        report 1 check nano libnew.so
        assert_said "has $name instructions" cortex-a57
        report $((!orin)) check "$TREE" libnew.so
        assert_equal "$instruction $(jq .errors <<<"$REPORT")" "$instruction $((!orin))"
    done <<'TABLE'
SVE:0:whilelo p0.s, wzr, w1
SVE:0:ptrue p1.b
LSE atomic:1:ldaddal w0, w1, [x2]
LSE atomic:1:swpl x0, x1, [x2]
LSE atomic:1:casal x0, x1, [x2]
half-precision:1:fadd h0, h1, h2
half-precision vector:1:fmla v0.8h, v1.8h, v2.8h
RDM:1:sqrdmlah v0.4s, v1.4s, v2.4s
dot product:1:udot v0.4s, v1.16b, v2.16b
dot product:1:sdot v0.4s, v1.16b, v2.4b[1]
RCpc:1:ldapr x0, [x1]
RCpc2:1:ldapur x0, [x1, 8]
pointer authentication:1:retaa
JavaScript conversion:0:fjcvtzs w0, d1
complex number:0:fcmla v0.4s, v1.4s, v2.4s, 90
complex number:0:fcadd v0.4s, v1.4s, v2.4s, 90
FP16 multiply-add:0:fmlal v0.4s, v1.4h, v2.4h
SHA-3:0:eor3 v0.16b, v1.16b, v2.16b, v3.16b
FRINT32 and FRINT64:0:frint64z d0, d1
8-bit matrix:0:ummla v0.4s, v1.16b, v2.16b
8-bit matrix:0:usdot v0.4s, v1.16b, v2.16b
bfloat16:0:bfdot v0.4s, v1.8h, v2.8h
bfloat16:0:bfcvt h0, s1
SVE:0:cntd x0
SVE:0:addvl sp, sp, -1
half-precision:1:fmadd h0, h1, h2, h3
half-precision vector:1:fmla v0.8h, v1.8h, v2.h[3]
half-precision vector:1:fmul v0.4h, v1.4h, v2.h[1]
RDM:1:sqrdmlsh v0.4s, v1.4s, v2.s[1]
complex number:0:fcmla v0.4s, v1.4s, v2.s[1], 180
FP16 multiply-add:0:fmlal2 v0.4s, v1.4h, v2.4h
FP16 multiply-add:0:fmlsl v0.4s, v1.4h, v2.h[5]
FP16 multiply-add:0:fmlal2 v0.2s, v1.2h, v2.h[0]
SHA-3:0:rax1 v0.2d, v1.2d, v2.2d
SHA-3:0:xar v0.2d, v1.2d, v2.2d, 7
SHA-512:0:sha512h2 q0, q1, v2.2d
SHA-512:0:sha512su0 v0.2d, v1.2d
SHA-512:0:sha512su1 v0.2d, v1.2d, v2.2d
SM3:0:sm3partw2 v0.4s, v1.4s, v2.4s
SM3:0:sm3ss1 v0.4s, v1.4s, v2.4s, v3.4s
SM3:0:sm3tt2b v0.4s, v1.4s, v2.s[3]
SM4:0:sm4e v0.4s, v1.4s
SM4:0:sm4ekey v0.4s, v1.4s, v2.4s
FRINT32 and FRINT64:0:frint32z v0.4s, v1.4s
8-bit matrix:0:usdot v0.4s, v1.16b, v2.4b[1]
8-bit matrix:0:sudot v0.2s, v1.8b, v2.4b[3]
bfloat16:0:bfdot v0.4s, v1.8h, v2.2h[1]
bfloat16:0:bfmlalt v0.4s, v1.8h, v2.h[7]
bfloat16:0:bfmlalb v0.4s, v1.8h, v2.8h
bfloat16:0:bfcvtn2 v0.8h, v1.4s
memory copy:0:cpyfp [x0]!, [x1]!, x2!
TABLE
    tiny_library libhelper.so $(object helper 'cbz w16, 1f' 'ldadd w0, w0, [x1]' '1: paciasp' 'ldaxr w0, [x1]')
    tiny_library libtable.so $(object table '.word 0x02345678, 0x2518e3e0, 0x06000001')
    tiny_library libasks.so $(object asks 'ptrue p1.b' '.weak getauxval' 'bl getauxval')
    report 0 check nano libhelper.so libtable.so libasks.so
    assert_findings
}

@test "check: the build machine's paths in installed CMake and pkg-config files" {
    tiny_library p/lib/liba.so
    mkdir -p p/lib/{cmake/a,pkgconfig} p/share/pkgconfig source/include
    printf '%s\n' "# Made in $PWD" 'set(A "${_IMPORT_PREFIX}/lib/liba.so;/usr/lib/aarch64-linux-gnu/libm.so")' \
        'set(B /usr/local/cuda/include "https://example.com/tmp/a" "/")' >p/lib/cmake/a/aConfig.cmake
    printf '%s\n' prefix=/opt/a 'Libs: -L${prefix}/lib -la' >p/lib/pkgconfig/a.pc
    report 0 check "$TREE" p
    assert_findings
    echo "set(C \"m;$LIB/libcudart.so\")" >>p/lib/cmake/a/aConfig.cmake
    printf 'Cflags: -I%s\r\n' "$PWD/source/include" >>p/lib/pkgconfig/a.pc
    echo 'Libs: -L/ci/tree/sysroot/usr/lib' >p/share/pkgconfig/b.pc
    report 1 check "$TREE" p
    assert_findings 'error build-machine-path p/'{lib/cmake/a/aConfig.cmake,share/pkgconfig/b.pc} \
        'warning build-machine-path p/lib/pkgconfig/a.pc'
    assert_said "$LIB/libcudart.so," "$PWD/source/include," CUDA::cudart
    touch p/CMakeCache.txt
    report 0 check "$TREE" p
}

@test "check: a path of the tree is found in every spelling, wherever a package's files are" {
    local file text
    tiny_library p/lib/liba.so
    mkdir -p p/cmake
    echo "set(CMAKE_SYSROOT $TREE/sysroot)" >p/cmake/toolchain.cmake
    echo 'set(A "$<INSTALL_PREFIX>/tmp/a;my-dir/tmp/a")' >p/aConfig.cmake
    report 0 check "$TREE" p
    assert_findings
    while read -r file text; do
        printf '%b\n' "${text//@/$LIB}" >"p/$file"
        report 1 check "$TREE" p
        assert_findings "error build-machine-path p/$file"
        assert_said "names $LIB, which"
        rm "p/$file"
    done <<'TABLE'
lib/a.pc Cflags: -isystem@
a.pc Libs: -Wl,-R@
a-config.cmake set(A [[@]])
cmake/aConfig.cmake set(A "$<LINK_ONLY:@>")
cmake/exports.cmake # Generated CMake target import file.\nset(A "@")
TABLE
}
