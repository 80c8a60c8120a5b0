#!/usr/bin/env bats
# Python and colcon in the shell. tests/slow/python.bats has the other back ends, and the guides.
# shellcheck disable=SC2016  # the scripts are expanded inside
load ../support/python

setup_file() {
    common_setup
    require dpkg-deb
    fixture deb repository any ros-stand-in 1 arm64 'opt/ros/humble/setup.sh=export ROS_DISTRO=humble' >made
    echo '{"format": 1, "extends": "jetpack-6.2", "prefixes": ["/opt/ros/humble"]}' >ros.json
    shell_tree --profile ros.json --cuda 12.4.1 --os debian-12 --with ros2 --package "zlib1g-dev,$(<made)"
}

teardown_file() {
    remove_public_directory
}

setup() {
    common_setup
    new_project
}

@test "pip and colcon run on the host's Python, with the board's answers" {
    assert_same_answers python3
    assert_same_answers python3 -Iu -W ignore
    run -0 inside 'python3 -c "import os; print(os.readlink(\"/proc/self/exe\"))"; file -Lb /usr/bin/python'
    assert_contains "$output" /usr/bin/python3.11 'ARM aarch64'
}

@test "CMake's queries give the same answers on either Python" {
    cat >query.cmake <<'CMAKE'
find_package(Python3 QUIET REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import os; print(b'/locked/' in os.read(os.open('/proc/self/maps', 0), 1 << 16))")
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import ctypes, os; print(b'/locked/' in os.read(os.open('/proc/self/maps', 0), 1 << 16))")
message("${Python3_EXECUTABLE} ${Python3_VERSION} ${Python3_SOABI} ${Python3_SITEARCH} ${Python3_STDLIB}")
CMAKE
    run -0 inside 'cmake -P query.cmake'
    assert_equal "${lines[*]:0:2}" 'True False'
    assert_contains "${lines[2]}" cpython-311-aarch64-linux-gnu
    assert_equal "$(inside --env CTK_SYSROOT_HOST_PYTHON=0 'cmake -P query.cmake 2>&1' | tail -n 1)" "${lines[2]}"
}

@test "a virtual environment takes Arm wheels from the user's index, and lasts" {
    use_index markupsafe==3.0.2
    inside 'python3 -m venv /opt/venv; /opt/venv/bin/pip install -q markupsafe'
    assert_contains "$(<"$SERVER_LOG")" aarch64.whl
    refute_contains "$(<"$SERVER_LOG")" x86_64
    run -0 inside '. /opt/venv/bin/activate; python -c "import markupsafe._speedups as m; print(m.__file__)"'
    assert_equal "$output" /opt/venv/lib/python3.11/site-packages/markupsafe/_speedups.cpython-311-aarch64-linux-gnu.so
    assert_same_answers /opt/venv/bin/python

    # If a .pth file needs Arm code, the tool moves to QEMU.
    echo 'import markupsafe._speedups' >bin/meson
    run -0 inside 'cp bin/meson /opt/venv/lib/python3.11/site-packages/early.pth; /opt/venv/bin/python bin/meson'
    assert_equal "$output" ''
}

@test "a tool that imports Arm code starts again under QEMU or stops, and never goes on without it" {
    use_index markupsafe==3.0.2
    mkdir bin
    cat >bin/colcon <<'PYTHON'
import os, subprocess, sys, yaml
os.chdir("bin")
os.environ["RUNS"] = os.environ.get("RUNS", "") + "1"
if "busy" in sys.argv:
    child = subprocess.Popen("cat", stdin=subprocess.PIPE)
try:
    if "plug-in" in sys.argv:
        import markupsafe._speedups
except BaseException:
    print("went on without it")
print(os.environ["RUNS"], "host" if "x86_64-linux-gnu" in open("/proc/self/maps").read() else "board")
PYTHON
    give .
    inside 'pip install -q --target bin markupsafe'
    assert_equal "$(inside 'python3 bin/colcon')" '1 host'
    assert_equal "$(inside 'python3 bin/colcon plug-in')" '1 board'
    for obstacle in busy '<(echo)'; do
        run -1 inside "python3 bin/colcon plug-in $obstacle"
        assert_contains "$output" 'is Arm code' CTK_SYSROOT_HOST_PYTHON=0
    done
}

@test "pip install --user leaves a shared home's own Python packages alone" {
    use_index markupsafe==3.0.2
    run -0 inside --bind "$PUBLIC" 'pip install -q --user markupsafe
        python3 -c "import markupsafe._speedups"; pip uninstall -qy markupsafe'
    refute_path "$PUBLIC/.local/lib"
}

@test "a tool starts in a directory that has been removed" {
    mkdir bin gone
    echo 'print("started")' >bin/meson
    give .
    assert_equal "$(inside 'cd gone; rmdir ../gone; python3 "$OLDPWD/bin/meson"')" started
}

@test "the files that pip.conf names come along, also from below XDG_CONFIG_HOME" {
    local outside=$PROJECTS/outside
    material WHEELS wheels markupsafe==3.0.2
    mkdir -p "$outside"/{pip,cache}
    cp -R "$WHEELS" "$outside/wheels"
    printf '%s\r\n' '[global]' 'no-index = true' "cache-dir = $outside/cache" 'find-links =' \
        "    $outside/wheels" >"$outside/pip/pip.conf"
    chmod -R a+rX "$outside"
    run -0 as_user XDG_CONFIG_HOME="$outside" "$PUBLIC/ctk-sysroot" shell -q "$TREE" -- \
        sh -ec 'ls "$0"; pip download -q markupsafe; ls' "$outside"
    assert_matches "${lines[*]}" '^pip wheels MarkupSafe[^ ]*aarch64.whl$'

    # Keys may be indented or in capitals, and a path may begin with a tilde.
    printf '%s\n' '[global]' '  Cert = ~/company.pem' "  cache-dir = $outside/cache" '[install]' \
        '    find_links:' "        $outside/wheels" >"$outside/pip/pip.conf"
    echo certificate | install -m 644 /dev/stdin "$PUBLIC/company.pem"
    run -0 as_user XDG_CONFIG_HOME="$outside" "$PUBLIC/ctk-sysroot" shell -q "$TREE" -- \
        sh -ec 'ls "$0"; cat ~/company.pem' "$outside"
    assert_equal "${lines[*]}" 'pip wheels certificate'
}

@test "bytecode is cached, also where the root cannot be written to" {
    local import='python3 -v -c "import sched" 2>&1 | grep "code object from.*sched"'
    assert_contains "$(inside "$import")" /usr/lib/python3.11/__pycache__/sched.cpython-311.pyc
    # overlayfs takes no other overlayfs for its writable layer.
    mkdir lower upper work data
    give .
    run -0 as_user XDG_DATA_HOME="$PWD/data" unshare --map-current-user --keep-caps --mount sh -ec '
        mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work,userxattr data
        for pass in 1 2; do setpriv --ambient-caps -all "$1" shell "$2" -- sh -c "$3"; done' \
        sh "$PUBLIC/ctk-sysroot" "$TREE" "$import"
    assert_contains "$output" 'only /usr/local is writable'
    assert_matches "${lines[-1]}" '/var/tmp/__pycache__/.*sched.cpython-311.pyc'
}

@test "setuptools does not keep a module from an earlier build, which another tree may have made" {
    echo 'import setuptools as s; s.setup(name="a", ext_modules=[s.Extension("a", ["a.c"])])' >setup.py
    echo '#include "board.h"' >a.c
    inside 'for board in first second; do
            echo "char board[] = \"$board board\";" >board.h; python3 setup.py -q build_ext
        done'
    grep -q 'second board' build/lib*/a*.so
}

@test "setuptools builds a stripped wheel with a CUDA source, and pytest runs its kernel" {
    add_files tests/shell/extension examples/python/{scale.cu,test_scale.py}
    inside 'pip wheel -q --no-build-isolation -w dist .'
    assert_wheel_works
}

@test "colcon builds and tests a package that uses another's CUDA library, and install/ runs elsewhere" {
    add_files examples/ros
    run -0 inside --emulate-gpu 'echo "$ROS_DISTRO"; colcon build; colcon test; colcon test-result'
    assert_equal "${lines[0]}" humble
    assert_equal "${lines[-1]}" 'Summary: 2 tests, 0 errors, 0 failures, 0 skipped'
    run -0 ctk check "$TREE" install
    refute_contains "$output" warning:
    assert_equal "$(grep -rlF -e "$TREE" -e ctk-sysroot -e x86_64 install || true)" ''
    ctk -q bundle "$TREE" install -o "$BATS_TEST_TMPDIR/bundle"

    local workspace=$PWD
    tar -cf - install >"$BATS_TEST_TMPDIR/install.tar"
    PROJECTS=$PUBLIC new_project
    run -0 inside --emulate-gpu "mkdir -p '$workspace'; tar -xC '$workspace'; . '$workspace/install/setup.bash'
        ls '$workspace'; filter_node" <"$BATS_TEST_TMPDIR/install.tar"
    assert_equal "$output" $'install\nacbc 64487818'
}
