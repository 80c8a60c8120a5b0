#!/usr/bin/env bats
# More host builds, in a tree whose glibc, gcc and binutils are about as old as JetPack 5's.
# shellcheck disable=SC2016  # the scripts are expanded inside
load ../support/shell

setup_file() {
    common_setup
    shell_tree --target aarch64 --cuda 12.4.1 --os debian-11 --package gfortran,lld,qtbase5-dev-tools,gawk
}

teardown_file() {
    remove_public_directory
}

setup() {
    common_setup
    new_project host-builds
}

# same_results SCRIPT HOST-BUILD... compares the file "result" and the output of the two modes.
same_results() {
    local fast program
    run -0 --separate-stderr inside --timings "$1; mv result fast"
    for program in "${@:2}"; do
        # shellcheck disable=SC2154  # set by run
        assert_matches "$stderr" "host +[^ ]*$program"
    done
    fast=$output
    run -0 inside --no-host-builds "$1"
    assert_equal "$fast" "$output"
    cmp fast result
}

PLAIN='objcopy -R .comment -R .note.gnu.build-id result'

@test "C++ is the same with ld, gold and lld" {
    same_results 'g++ -g -c part.cpp -o result; objcopy -R .comment result' cc1plus
    # Each mode makes its own objects: this cross gcc compresses them with zlib, and the board's with zstd.
    same_results "g++ -flto -ffat-lto-objects -c main.cpp part.cpp
        g++ -flto -o result main.o part.o; $PLAIN" lto1 ld.bfd
    same_results "g++ -fno-lto -fuse-ld=gold -o result main.o part.o; $PLAIN" gold
    same_results "g++ -fno-lto -fuse-ld=lld -o result main.o part.o; $PLAIN" lld
}

@test "so is Fortran" {
    printf '%s\n' 'use omp_lib' 'use ieee_arithmetic' 'print *, sin(1.0_16)' end >main.F90
    same_results "gfortran -g -fopenmp -o result main.F90; $PLAIN; ./result" f951
    assert_contains "$output" 0.8414709848078965066525
}

@test "so is what moc writes" {
    echo 'class A : public QObject { Q_OBJECT public slots: void f(char); };' >a.h
    same_results '/usr/lib/qt5/bin/moc a.h >result' moc
}

@test "gawk loads its extensions" {
    same_results 'echo a b >result; gawk -i inplace "{ print \$2 }" result; gawk 1 result' gawk
    assert_equal "$output" b
}

@test "apt and the other tools give the same answers" {
    same_results 'apt-cache policy dpkg; bash ask >result 2>&1' apt-cache
    assert_contains "$output" 'Installed: 1.20'
}
