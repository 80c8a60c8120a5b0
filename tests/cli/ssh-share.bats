#!/usr/bin/env bats
# run --ssh --share and --gdb, against a real server that cannot see the project's directory. The
# programs are this machine's own.
# shellcheck disable=SC2016

load ../support/common
load ../support/ssh

setup_file() {
    common_setup
    require gcc
    export TREE=$PWD/tree PROGRAMS=$PWD
    use_small_world
    ctk -q --target "$(uname -m | sed s/aarch64/sbsa/)" --cuda 12.6.1 --os none -o "$TREE"
    echo 'int main(int c, char **v) { return execv("/bin/sh", v); }' |
        gcc -static -include unistd.h -x c -o shell -
    echo 'int twice(int n) { return 2 * n; }' >twice.c
    echo 'int twice(int); int main(int c, char **v) { return twice(c) + puts(v[c - 1]) * 0; }' >app.c
    gcc -g -shared -fPIC twice.c -o libtwice.so
    gcc -g -include stdio.h app.c -L. -ltwice -Wl,-rpath,"$PWD" -o app
}

setup() {
    common_setup
    export HIDDEN_FROM_BOARD=$PWD
    mkdir -p "my project"/{build,data}
    start_board
    cd "my project" || return
    SOURCE=$PWD
    OPTIONS=()
    cp "$PROGRAMS/shell" build
    echo input >data/in.txt
}

# shared SCRIPT [ARG...]
shared() {
    ctk run "$TREE" --ssh board --share "$SOURCE" "${OPTIONS[@]}" -- "$SOURCE/build/shell" -c "$1" - "${@:2}"
}

@test "the program finds the shared files by relative and absolute paths, also in a file" {
    echo "$SOURCE/data/in.txt" >build/list
    mkdir ../elsewhere && echo linked >../elsewhere/file && echo named >../named
    ln -s ../../elsewhere data/link
    OPTIONS=(--share "$SOURCE/data/link" --share "${SOURCE%/*}/named")
    cd build
    run -0 shared 'cat ../data/in.txt "$1" "$(cat list)" ../data/link/file "${2#*=}"; pwd; id -u' \
        "$SOURCE/data/in.txt" "--in=${SOURCE%/*}/named"
    assert_equal "$output" $'input\ninput\ninput\nlinked\nnamed\n'"$PWD"$'\n1000'
    assert_board_clean
}

@test "with no namespace on the board, paths in arguments and variables still work" {
    board_command unshare 'echo refused >&2; exit 1'
    echo "$SOURCE/data/in.txt" >list
    OPTIONS=(--env "DATA=$SOURCE/data")
    run -0 shared 'cat data/in.txt "${1#*=}" "$DATA/in.txt"; echo 1 >out' \
        "--in=$SOURCE/data/in.txt"
    assert_equal "$output" $'input\ninput\ninput'
    assert_file out
    run -1 shared 'cat "$(cat list)"'
    assert_contains "$output" "no mount namespace"
    OPTIONS=(--share "$BOARD/etc")
    run -1 --separate-stderr ctk run "$TREE" --ssh board "${OPTIONS[@]}" -- build/shell -c 'echo ran'
    assert_contains "$stderr" "has a $BOARD/etc of its own"
    assert_equal "$output" ""
}

@test "what the program writes comes back, and it deletes only where that is allowed" {
    mkdir build/stale && echo 1 >build/stale/file && echo 2 >build/old && echo 3 >data/precious
    touch CMakeCache.txt
    OPTIONS=(--allow-delete build)
    run -1 shared 'echo more >>data/in.txt; mkdir -p build/new/empty; echo 4 >build/new/file
        rm -r build/stale build/old data/precious; mkdir build/old; chmod 700 data/in.txt'
    assert_contains "$output" "data/precious was deleted on the board, and is kept here" --allow-delete
    assert_equal "$(xargs <data/in.txt) $(stat -c %a data/in.txt)" "input more 700"
    assert_file build/new/file data/precious
    [[ -d build/new/empty && -d build/old ]]
    refute_path build/stale
}

@test "a file that was not sent is replaced only by --copy-back" {
    touch build/CMakeCache.txt
    echo mine | tee data/.history build/.state >/dev/null
    run -1 shared 'echo new >>data/.history; echo new >>build/.state'
    assert_contains "$output" "data/.history exists here and was not sent"
    assert_equal "$(cat {,.ctk-sysroot-kept.*"$SOURCE"/}{data/.history,build/.state} | xargs)" "mine mine new new"
    ctk run "$TREE" --ssh board --share . --copy-back "$SOURCE/data/.history" -- build/shell -c 'echo new >data/.history'
    assert_equal "$(<data/.history)" new
    run -2 ctk run "$TREE" --ssh board --copy-back "$BOARD/home/log" --copy-back log -- build/shell
    assert_contains "$output" "would write both"
}

@test "a hidden file that a run made goes to no board unless it is named" {
    shared 'echo made-up-token >.token'
    assert_equal "$(shared 'echo .t*')" '.t*'
    run -1 grep -r made-up-token "$BOARD/home"
    OPTIONS=(--share .token)
    assert_equal "$(shared 'cat .token')" made-up-token
}

@test "of two runs that append to one file, the second fails and both versions are kept" {
    local first status=0
    mkfifo ../go && echo header >build/rows
    shared 'echo row >>build/rows; echo started; read x' <>../go >../log 2>&1 3>&- &
    first=$!
    eventually grep -q started ../log
    shared 'echo row >>build/rows'
    echo >../go
    wait "$first" || status=$?
    assert_equal "$status" 1
    assert_contains "$(<../log)" "build/rows changed both here and on the board" RESOURCE_LOCK
    assert_equal "$(cat {,.ctk-sysroot-kept.*"$SOURCE"/}build/rows | xargs)" "header row header row"
}

@test "a result outside the shared directories fails the run and is kept, unless --copy-back names it" {
    run -1 shared 'mkdir ../reports; echo 1 >../reports/a.xml; echo 2 >"${1#*:}"' "--output=xml:$BOARD/home/b.xml"
    assert_contains "$output" "reports/a.xml was written outside" "home/b.xml was written outside"
    assert_equal "$(cat .ctk-sysroot-kept.*{"${SOURCE%/*}/reports/a.xml","$BOARD/home/b.xml"} | xargs)" "1 2"
    refute_path ../reports
    OPTIONS=(--copy-back "$BOARD/home/b.xml" --copy-back "${SOURCE%/*}/c.xml")
    shared 'echo 3 >"$1"; echo 4 >../c.xml' "$BOARD/home/b.xml"
    assert_equal "$(cat b.xml c.xml | xargs)" "3 4"
}

@test "file times keep their order both ways, also if the board's clock is behind" {
    touch -d '2020-01-01 00:00:00.2' data/a
    touch -d '2020-01-01 00:00:00.1' data/b
    local check='[ data/a -nt data/b ] && [ data/in.txt -nt data/a ] &&
        for name in z m y; do sleep 0.02; echo 1 >build/$name; done'
    shared "$check"
    [[ build/y -nt build/m && build/m -nt build/z && build/z -nt data/in.txt ]]
    touch now
    [[ ! build/y -nt now ]]
    board_command date 'echo 86400.000000000'
    run -0 shared "$check; stat -c %Y data/in.txt; mv data/b data/c"
    ((output <= 86400))
    assert_equal "$(date -r data/c '+%F %T.%1N')" "2020-01-01 00:00:00.1"
}

@test "renamed files and replaced symlinks come back as they are on the board" {
    echo newer >build/log && echo older >build/log.1
    ln -s ../data/in.txt build/settings && ln -s log data/latest
    OPTIONS=(--allow-delete build)
    shared 'cd build; mv log log.1; echo saved >new; mv new settings; ln -sf in.txt ../data/latest'
    assert_equal "$(cat build/log.1 build/settings data/in.txt | xargs)" "newer saved input"
    assert_link data/latest in.txt
    refute_path build/log
    echo other >data/other.txt
    ctk run "$TREE" --ssh board --copy data --copy-back data/in.txt -- build/shell -c 'mv data/other.txt data/in.txt'
    assert_equal "$(<data/in.txt)" other
}

@test "a file counts as moved only once it is here under its new name" {
    echo mine >build/.state && touch -d 2020-01-01 data/empty
    run -1 shared 'mv data/in.txt build/.state; rm data/empty; touch build/stamp'
    assert_file data/in.txt data/empty
    run -1 shared 'mv data/in.txt ..'
    assert_file data/in.txt
    shared 'mv data moved'
    refute_path data
    touch moved/.hidden
    run -1 shared 'mv moved data'
    assert_contains "$output" "moved was removed on the board, and holds files here"
    assert_file moved/.hidden data/in.txt
    OPTIONS=(--allow-delete .)
    shared 'mv data real; ln -s real data'
    assert_file real/in.txt
    assert_link data real
}

@test "a symlink that is shared by name is there, also if it is relative or hidden" {
    mkdir ../store && echo 1 >../store/case && echo 2 >../settings
    ln -s ../store cases && ln -s ../settings .env && ln -s ../store .store
    run -0 ctk run "$TREE" --ssh board --share ./cases/case --share cases -- build/shell -c 'cat cases/*'
    assert_equal "$output" 1
    OPTIONS=(--share .env --share "$SOURCE/.store/case")
    run -0 shared 'cat .store/case .env'
    assert_equal "$output" $'1\n2'
}

@test "only the variables of --env go along" {
    export DBPASS=hidden MODE=hidden
    OPTIONS=(--env "OWN=a 'b'" --env LD_LIBRARY_PATH=/opt/on-board)
    run -0 shared 'env'
    assert_contains "$output" "OWN=a 'b'" "HOME=$BOARD/home" LD_LIBRARY_PATH=/opt/on-board
    refute_contains "$output" hidden
}

@test "ctest sends exactly a test's own variables, and WILL_FAIL excuses no failure to run it" {
    require cmake
    check_test_environment "$TREE"
    echo "add_test(own \"$CTK_SYSROOT\" run \"$TREE\" --ssh board --share . -- build/shell)" >CTestTestfile.cmake
    run -8 ctest --output-on-failure
    assert_contains "$output" "does not record its tests' ENVIRONMENT"
    CTK_SYSROOT_BOARD_TEST=1 run -134 ctk run ./data --ssh board -- build/shell
    assert_contains "$output" "not a"
    stop_board
    run -8 ctest --test-dir variables -R will-fail --output-on-failure
    assert_contains "$output" "cannot reach board"
    run -2 ctk run "$TREE" --ssh board --share absent -- build/shell
    assert_contains "$output" "'absent' is not a file or directory"
}

@test "nothing goes because an argument, a string in the program or a symlink names it" {
    mkdir ../keys && echo made-up-key | tee ../keys/id ../neighbour .env >/dev/null
    ln -s ../keys keys
    printf '#!/bin/sh\n: .env ../neighbour\n' >script && chmod +x script
    ctk run "$TREE" --ssh board --share . --env "A=${SOURCE%/*}/keys" -- ./script '1 .. 2' ../neighbour .env keys
    (cd .. && ctk run "$TREE" --ssh board --share "$SOURCE/data" -- "$SOURCE/script")
    run -1 grep -r made-up-key "$BOARD/home"
    run -1 shared 'for file in keys/*; do :; done'
    assert_contains "$output" "keys was used, and is a symlink to something that is not shared"
}

@test "all that is shared goes, except hidden files, trees and object files" {
    mkdir -p .git build/CMakeFiles Testing other
    touch .git/config .env .named build/CMakeFiles/a.gcda other/CMakeCache.txt Testing/model.a
    echo data >data/expected.o
    mkfifo data/pipe
    gcc -c "$PROGRAMS/twice.c" -o build/twice.o
    cp -R "$TREE" tree
    OPTIONS=(--share .named)
    run -0 shared 'find . ! -type d | LC_ALL=C sort | xargs'
    assert_equal "$output" "./.named ./Testing/model.a ./build/CMakeFiles/a.gcda ./build/shell \
./data/expected.o ./data/in.txt ./data/pipe ./other/CMakeCache.txt"
    (cd data && seq 10001 | xargs touch -d 2020-01-01)
    run -0 shared 'ls data | grep -c "^[0-9]"'
    assert_equal "$output" 10001
    "$PYTHON" -S -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")'
    run -1 shared true
    assert_contains "$output" "cannot send $SOURCE/socket"
}

@test "a program that the test starts gets its libraries, and a changed one does not outlast the run" {
    cp "$PROGRAMS/app" build
    run -2 shared 'build/app'
    assert_equal "$output" build/app
    shared 'cp build/shell build/app'
    cp "$PROGRAMS/app" build
    run -2 shared 'build/app'
    assert_equal "$output" build/app
    assert_file "$BOARD"/home/.cache/*/*/libtwice.so
}

@test "--gdb stops before main, with the symbols of the program and its libraries" {
    require gdb gdbserver
    local where arguments
    for where in "" "--ssh board" "--ssh board --share ."; do
        for arguments in plain "it's two"; do
            # shellcheck disable=SC2086
            run -0 timeout 120 "$CTK_SYSROOT" run "$TREE" $where --gdb -- "$PROGRAMS/app" "$arguments" \
                <<<$'break twice\ncontinue\nbacktrace\nup\nprint v[1]\ncontinue'
            assert_contains "$output" "twice (n=2) at" "in main (c=2" "\"$arguments\"" "exited with code 04"
        done
    done
    assert_board_clean
}

@test "--gdb-script lets another gdb connect, and a board with no gdbserver is named" {
    require gdb gdbserver
    ctk run "$TREE" --ssh board --gdb-script app.gdb -- "$PROGRAMS/app" >log 2>&1 3>&- &
    local runner=$!
    eventually grep -q "Waiting for gdb" log
    run -0 timeout 120 gdb -nx -batch -x app.gdb -ex 'break twice' -ex continue -ex continue
    assert_contains "$output" "twice (n=1) at"
    wait "$runner"
    echo 'break twice' >mine.gdb
    run -2 timeout 120 "$CTK_SYSROOT" run "$TREE" --ssh board --gdb-script mine.gdb -- "$PROGRAMS/app"
    assert_contains "$output" "would replace mine.gdb"
    assert_equal "$(<mine.gdb)" 'break twice'
    assert_board_clean
    ln -s /usr/bin/{sh,uname} "$BOARD/bin"
    sed -i "s|^PATH=.*|PATH=$BOARD/bin|" "$BOARD/home/.ssh/environment"
    run -1 ctk run "$TREE" --ssh board --gdb -- "$PROGRAMS/app"
    assert_contains "$output" "apt-get install gdbserver"
}
