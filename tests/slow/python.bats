#!/usr/bin/env bats
# The other Python back ends, other releases of Python, and the commands of the two guides.
# shellcheck disable=SC2016  # the scripts are expanded inside
load ../support/python

REQUEST='--target aarch64 --cuda 12.4.1 --os debian-12'

setup_file() {
    common_setup
    # shellcheck disable=SC2086
    shell_tree $REQUEST --with ros2 --package zlib1g-dev,ament-cmake,rosidl-core
}

teardown_file() {
    remove_public_directory
}

setup() {
    common_setup
    new_project
}

# The board is the same root with another layer and home, and QEMU for every Python program.
make_board() {
    mkdir -p "$PUBLIC/bin" "$PUBLIC/src/ctk-sysroot" "$PUBLIC/board-$BATS_TEST_NUMBER"
    cp -R "$REPO/examples" "$PUBLIC/src/ctk-sysroot"
    cat >"$PUBLIC/bin/ssh" <<SH
#!/bin/sh
shift
cd '$PUBLIC/board-$BATS_TEST_NUMBER' && XDG_DATA_HOME=\$PWD/data exec '$PUBLIC/ctk-sysroot' shell -q \\
    '$TREE' --emulate-gpu --env CTK_SYSROOT_HOST_PYTHON=0 -- bash -c "\$*"
SH
    printf '#!/bin/sh\ncp "$1" "%s"\n' "$PUBLIC/board-$BATS_TEST_NUMBER" >"$PUBLIC/bin/scp"
    chmod -R a+rx "$PUBLIC/bin" "$PUBLIC/src"
    give "$PUBLIC/board-$BATS_TEST_NUMBER"
}

# follow_guide FILE runs the commands under its first "##" heading, for a target that can be had here.
follow_guide() {
    make_board
    awk '/^## / { part++ } part == 1 && sub(/^    /, "")' "$REPO/docs/$1" |
        sed "s/--profile jetpack-6.2/$REQUEST/" >"$PUBLIC/guide.sh"
    chmod a+r "$PUBLIC/guide.sh"
    start_mirror
    run -0 as_user PATH="$PUBLIC/bin:$PUBLIC:/usr/bin:/bin" CTK_SYSROOT_MIRROR="$MIRROR_URL" \
        ROSDEP_SOURCE_PATH= bash -ex "$PUBLIC/guide.sh"
}

# The user cannot read the test cache. start_server keeps one server, so this one is set aside.
start_mirror() {
    local index=${SERVER_PID:-}
    SERVER_PID=
    start_server "$REAL_MIRROR"
    MIRROR_URL=$SERVER_URL MIRROR_PID=$SERVER_PID SERVER_PID=$index
}

teardown() {
    [[ -z ${MIRROR_PID:-} ]] || kill "$MIRROR_PID"
    common_teardown
}

@test "the Python guide, with scikit-build-core and pybind11" {
    use_index scikit-build-core==0.11.6 pybind11==3.0.1 pytest==8.4.2
    follow_guide python.md
    assert_contains "$output" cp311-cp311-linux_aarch64.whl '1 passed'
    assert_equal "${lines[-1]}" '[2.0, 4.0]'
}

@test "the ROS guide" {
    follow_guide ros.md
    assert_contains "$output" '--package ament-cmake,zlib1g-dev' '2 tests, 0 errors, 0 failures'
    assert_equal "${lines[-1]}" 'acbc 64487818'
}

@test "meson-python builds a wheel with a CUDA source" {
    use_index meson-python==0.18.0 meson==1.9.1
    add_files tests/shell/{extension/module.cpp,meson-python} examples/python/{scale.cu,test_scale.py}
    inside 'pip wheel -q -w dist .'
    assert_wheel_works
}

@test "pip install builds in isolation with the index's setuptools, and the module lasts" {
    use_index setuptools==80.9.0
    add_files tests/shell/extension examples/python/scale.cu
    printf '[build-system]\nrequires = ["setuptools>=80"]\nbuild-backend = "setuptools.build_meta"\n' >pyproject.toml
    inside 'pip uninstall -qy gpu_scale; pip install -q .'
    new_project
    assert_equal "$(inside --emulate-gpu 'python -c "import gpu_scale; print(gpu_scale.scale([1, 2], 3))"')" '[3.0, 6.0]'
}

@test "colcon builds and tests a Python package, whose code runs on the board's Python" {
    add_files tests/shell/ament-python
    run -0 inside 'colcon build; colcon test; colcon test-result; . install/setup.sh; filter_platform'
    assert_equal "${lines[*]: -2}" 'Summary: 1 test, 0 errors, 0 failures, 0 skipped aarch64-linux-gnu'
    assert_equal "$(head -n 1 install/filter_tools/bin/filter_platform)" '#!/usr/bin/python3'
}

@test "rosdep install installs a workspace's dependencies through apt" {
    use_apt_mirror python3-rosdep2 libyaml-dev
    mkdir -p lists src/node
    echo "yaml file://$PWD/rules.yaml" >lists/local.list
    echo 'libyaml: {debian: [libyaml-dev]}' >rules.yaml
    echo '{type: index, version: 4, distributions: {}}' >index.yaml
    echo '<package format="3"><name>node</name><version>1.0.0</version><description>a</description>
        <maintainer email="a@example.org">a</maintainer><license>MIT</license>
        <depend>libyaml</depend></package>' >src/node/package.xml
    give .
    local rosdep=(--env "ROSDEP_SOURCE_PATH=$PWD/lists" --env "ROSDISTRO_INDEX_URL=file://$PWD/index.yaml")
    inside "${rosdep[@]}" 'sudo apt-get update; sudo apt-get install -y --no-install-recommends python3-rosdep2
        rosdep update'
    run -1 inside "${rosdep[@]}" 'rosdep check --from-paths src'
    assert_contains "$output" libyaml-dev
    inside "${rosdep[@]}" 'rosdep install -y --from-paths src; rosdep check --from-paths src
        test -f /usr/include/yaml.h'
    assert_contains "$(user_ctk shell "$TREE" --list-packages)" libyaml-dev
}

@test "a message package's install/ is the same whichever Python ran the tools" {
    add_files tests/shell/messages
    inside 'colcon build; mv install on-host; rm -r build; CTK_SYSROOT_HOST_PYTHON=0 colcon build'
    assert_file install/messages/lib/libmessages__rosidl_generator_c.so
    diff -r --exclude __pycache__ on-host install
}

@test "Python 3.9 and 3.13 give the same answers on the host, and build a wheel" {
    local os tag
    for os in debian-11:cp39 debian-13:cp313; do
        tag=${os#*:} TREE=$PUBLIC/${os%:*}
        real_fetch --target aarch64 --cuda 12.4.1 --os "${os%:*}" --with python
        assemble_for_user --target aarch64 --cuda 12.4.1 --os "${os%:*}" --with python
        new_project extension
        add_files examples/python/scale.cu
        assert_same_answers python3
        inside 'python3 -m venv --system-site-packages venv; venv/bin/pip wheel -q --no-build-isolation .'
        ctk check "$TREE" "gpu_scale-1.0-$tag-$tag-linux_aarch64.whl"
    done
}
