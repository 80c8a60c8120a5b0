#!/usr/bin/env bats
# The components python and ros2, and `deps --only packages`. tests/e2e/python.bats builds with them.
# shellcheck disable=SC2016,SC2154  # conditions have variables of their own; run sets $stderr

load ../support/plan

setup_file() {
    common_setup
    copy_small_world
    "$PYTHON" "$SUPPORT/ros_world.py" "$WORLD"
    export ROS_WORLD=$WORLD
}

setup() {
    common_setup
    export WORLD=$ROS_WORLD CTK_SYSROOT_MIRROR=$ROS_WORLD ROSDEP_SOURCE_PATH=$PWD/lists
    PROFILE=$(small_profile jetpack-6.2 "{\"sources\": {\"ros\": {\"keys\": [\"$(key_fingerprint ros)\"]}}}")
}

# package DIRECTORY ELEMENT... writes a package.xml with one element on each line from the third.
package() {
    mkdir -p "$1"
    printf '%s\n' '<?xml version="1.0"?>' "<package format=\"3\"><name>${1##*/}</name>" "${@:2}" \
        '</package>' >"$1/package.xml"
}

depends() {
    printf '<depend>%s</depend>' "$@"
}

packages() {
    ctk deps --only packages --profile "$PROFILE" "$@"
}

@test "python brings the shell, the board's Python, and the host's build of it outside the root" {
    small_tree tree --with python
    assert_equal "$(<tree/shell/usr/bin/python)" 'python for arm64'
    assert_equal "$(<tree/shell-host/usr/bin/python3.10)" 'python for amd64'
    assert_equal "$(cd tree/shell/usr/lib/python3.10 && echo _sysconfigdata*)" \
        _sysconfigdata__aarch64-linux-gnu.py
    assert_contains "$(names "$(<tree/ctk-sysroot.lock)")" libpython3-dev python3-pip python3-venv
    assert_file tree/COLCON_IGNORE
    # The mock compiler cannot build the driver's stand-in. Status 69 says that a tree has none.
    run -1 ctk image -q tree --shell -o image.tar
    printf '#!/bin/sh\n[ "$2" != --library ] || exit 69\nexec /bin/sh "$@"\n' | install -D /dev/stdin mock/sh
    PATH=$PWD/mock:$PATH ctk image -q tree --shell -o image.tar
    grep -qa PYTHONPYCACHEPREFIX=/var/tmp/__pycache__ image.tar
}

@test "a board's own Python is the shell's" {
    small_tree plain
    cp -R plain/sysroot board
    mkdir -p board/usr/bin
    echo 'python of the board' >board/usr/bin/python3.10
    small_tree tree --with python --rootfs board
    assert_equal "$(<tree/shell/usr/bin/python3)" 'python of the board'
}

@test "ros2 brings Humble to the sysroot and the shell, and check accepts its libraries" {
    small_tree tree --with ros2 --package ros-humble-rare-msgs
    assert_file tree/{sysroot,shell}/opt/ros/humble/{lib/librclcpp.so,include/rare_msgs/rare.hpp} \
        tree/shell/usr/bin/colcon
    assert_link tree/shell/usr/lib/ctk-sysroot/ros-setup.sh ../../../opt/ros/humble/setup.sh
    assert_json "$(<tree/ctk-sysroot.lock)" '.targets[0].prefixes == ["/opt/ros/humble"]'
    fixture tar node.tar 'libnode.so:elf=libnode.so,librclcpp.so'
    tar -xf node.tar
    ctk check tree libnode.so
    small_tree without --with python
    run -1 ctk check without libnode.so
    assert_contains "$output" librclcpp.so
}

@test "locking warns that ROS removes files, and a mirror then keeps the lockfile working" {
    run -0 os_lock --with ros2 -o ros.lock
    assert_contains "$output" warning removes 'ctk-sysroot mirror'
    ctk mirror -q --lock ros.lock -o mirror
    ctk -q --lock ros.lock --mirror mirror --cache empty -o tree
    assert_file tree/shell/opt/ros/humble/setup.sh
    ctk mirror -q --host x86_64 --profile "$PROFILE" --with ros2 -o whole
    os_lock --with ros2 --mirror whole --cache other --check ros.lock
}

@test "ROS's repository must be signed by the pinned key, whatever the key file holds" {
    PROFILE=$(small_profile jetpack-6.2)
    run -4 os_lock --with ros2
    assert_contains "$output" 'unpinned key'
}

@test "without ROS, the error says what to do, and an optional ros2 is left out" {
    run -2 os_lock --package ros-humble-rclcpp
    assert_contains "$output" '--with ros2'
    run -2 os_lock --with ros2 --os ubuntu-18.04
    assert_contains "$output" 'no ROS 2 packages for ubuntu-18.04' ubuntu-22.04
    run -3 os_lock --with ros2 --mirror "$WORLD" --mirror "ros=$PWD"
    run -0 --separate-stderr os_lock --with-optional ros2 --mirror "$WORLD" --mirror "ros=$PWD"
    assert_json "$output" '.targets[0] | (.components | index("ros2") | not) and .prefixes == null'
}

@test "list packages searches ROS's repository with ros2" {
    assert_contains "$(ctk list packages rare --profile "$PROFILE" --with ros2)" ros-humble-rare-msgs
}

@test "deps prints packages that --package takes, without the workspace's own" {
    package src/driver '<buildtool_depend>ament_cmake</buildtool_depend>' "$(depends rclcpp zlib)" \
        '<doc_depend>doxygen</doc_depend>' '<!-- <depend>eigen</depend> -->'
    package src/apps/viewer '<exec_depend version_gte="1.0"> driver </exec_depend>' \
        '<test_depend>rare_msgs</test_depend>' "$(depends libgl-dev plain_cmake)"
    mkdir src/plain
    echo 'PROJECT( plain_cmake C)' >src/plain/CMakeLists.txt
    run -0 packages src
    assert_equal "$output" libgl-dev,ros-humble-ament-cmake,ros-humble-rare-msgs,ros-humble-rclcpp,zlib1g-dev
    assert_contains "$(names "$(os_lock -q --with ros2 --package "$output")")" ros-humble-rare-msgs libgl-dev
}

@test "init proposes ros2 for a ROS 2 workspace, if the OS has ROS 2" {
    proposed() {
        rm -f ctk-sysroot.json
        ctk -q init "$@" && jq -c .with ctk-sysroot.json
    }
    package src/old '<buildtool_depend>catkin</buildtool_depend>' "$(depends roscpp)"
    assert_equal "$(proposed)" null
    package src/node '<depend condition="$ROS_VERSION == 2">rclpy</depend>'
    echo '#include <cufft.h>' >src/node/main.cu
    assert_equal "$(proposed)" '["cufft","ros2"]'
    assert_equal "$(proposed --profile jetpack-4.6)" '["cufft"]'
    assert_equal "$(proposed --with cublas)" '["cublas"]'
    echo '<package>' >src/old/package.xml
    run -0 proposed
    assert_contains "$output" '["cufft"]'
}

@test "deps takes the distribution from the OS, also for conditions" {
    package node "$(depends rclcpp)" '<depend condition="$ROS_DISTRO == foxy">zlib</depend>'
    assert_equal "$(ROS_DISTRO=humble packages node --os ubuntu-20.04)" ros-foxy-rclcpp,zlib1g-dev
    assert_equal "$(packages node/package.xml --os ubuntu-24.04)" ros-jazzy-rclcpp
    echo "{\"format\": 1, \"extends\": \"$PROFILE\", \"os\": \"ubuntu-24.04\"}" >ctk-sysroot.json
    assert_equal "$(ctk deps --only packages .)" ros-jazzy-rclcpp
}

@test "conditions are evaluated as ROS does it" {
    local holds condition
    while read -r holds condition; do
        package node "<depend condition=\"$condition\">zlib</depend>"
        assert_equal "$condition: $(CAMERA=csi-2 packages node)" "$condition: ${holds#-}"
    done <<'TEXT'
zlib1g-dev $ROS_VERSION==2
- $ROS_PYTHON_VERSION != 3
zlib1g-dev $ROS_DISTRO >= galactic and $ROS_DISTRO &lt; 'iron'
zlib1g-dev 1 == 1 or 1 == 2 and 2 == 3
- (1 == 1 or 1 == 2) and 2 == 3
zlib1g-dev $CAMERA == csi-2 and $NOT_SET == &quot;&quot;
- 10 > 9
TEXT
    for condition in '$ROS_VERSION = 2' '(a == a' 'a == a b' "a == 'a" '$ == a' 'a == a and'; do
        package node "<depend condition=\"$condition\">zlib</depend>"
        run -2 packages node
        assert_contains "$output" node/package.xml:3 "$condition" needs
    done
}

@test "deps searches as colcon does" {
    package src/node "$(depends linked)"
    package src/node/test/fixture "$(depends eigen)"
    package install/node "$(depends eigen)"
    package .hidden/node "$(depends eigen)"
    package ../linked "$(depends below)"
    package other/below "$(depends zlib)"
    touch install/COLCON_IGNORE
    ln -s ../../linked src/linked
    ln -s .. src/loop
    echo '<Package><types/></Package>' >other/package.xml
    run -0 --separate-stderr packages .
    assert_equal "$output" zlib1g-dev
    assert_contains "$stderr" "other/package.xml is not a ROS package's"
}

@test "rosdep's rules are followed, the user's first, and each key without a package is named" {
    cat >own.yaml <<'YAML'
eigen: {ubuntu: &both [own-eigen, more]}
alias: {ubuntu: *both}
by_release: {ubuntu: {focal: [old], jammy: {apt: {packages: [new]}}, '*': [other]}}
any_release: {ubuntu: {focal: null, '*': one two}}
needs_nothing: {ubuntu: []}
gone: {ubuntu: {jammy: null, '*': [other]}}
from_pip: {'*': {pip: {packages: [torch]}}}
elsewhere: {fedora: [rpm]}
YAML
    package node "$(depends eigen alias by_release any_release needs_nothing zlib)" \
        "$(depends gone from_pip elsewhere)" "$(depends nowhere)"
    run -1 --separate-stderr packages node --rosdep own.yaml
    assert_equal "$output" more,new,one,own-eigen,two,zlib1g-dev
    assert_contains "$stderr" "package.xml:5: no package for the key 'nowhere'" 'not available' 'pip install torch'
    assert_json "$(packages node --rosdep own.yaml --json)" \
        '[.unmapped[].key] == ["elsewhere", "from_pip", "gone", "nowhere"] and .workspace == ["node"]'
    echo "{gone: &skip {'*': []}, elsewhere: *skip, nowhere: *skip}" >skip.yaml
    run -0 packages node --rosdep skip.yaml --rosdep own.yaml
}

@test "the keys that a pip rule depends on are resolved too" {
    cat >own.yaml <<'YAML'
first: {ubuntu: {pip: {depends: [second], packages: [a]}}}
second: {ubuntu: {pip: {depends: [first, zlib], packages: [b]}}}
YAML
    package node "$(depends first)"
    run -0 --separate-stderr packages node --rosdep own.yaml
    assert_equal "$output" zlib1g-dev
    assert_contains "$stderr" 'pip install '{a,b}
}

@test "YAML merge keys are followed: in lists, in chains, and below a map's own keys" {
    cat >own.yaml <<'YAML'
first: &first {ubuntu: [first]}
second: &second {ubuntu: [second]}
other: &other {fedora: [rpm]}
middle: &middle {<<: *first}
chain: {<<: *middle}
list: {<<: [*other, *second, *first]}
own: {ubuntu: [own], <<: *first}
twice: {<<: *second, <<: *other}
release: {ubuntu: {<<: [{focal: [old]}, {jammy: [new]}]}}
<<: [{top: {<<: *middle}}]
---
YAML
    for pair in chain=first list=second own=own twice=second release=new top=first; do
        package node "$(depends "${pair%=*}")"
        assert_equal "${pair%=*}=$(packages node --rosdep own.yaml)" "$pair"
    done
}

# repeat COUNT TEXT
repeat() {
    "$PYTHON" -c 'import sys; print(sys.argv[2] * int(sys.argv[1]), end="")' "$@"
}

@test "rosdep's YAML has limits on nesting and aliases, and is read whole" {
    refused() {
        cat >r.yaml
        run -2 packages node --rosdep r.yaml
        assert_contains "$output" r.yaml "$1"
    }
    package node "$(depends zlib)"
    for opening in '[' '{a: ' '- ' '? '; do
        repeat 160000 "$opening" | refused 'more than 64 levels'
    done
    echo 'zlib: &a {<<: *a}' | refused 'refers to itself'
    seq -f 'k%g' 10001 | sed 's/.*/&: \&& x/' | refused 'more than 10000 anchors'
    {
        echo 'a0: &a0 {x: y}'
        for i in {1..12}; do echo "a$i: &a$i {<<: [$(repeat 9 "*a$((i - 1)), ")]}"; done
    } | refused 'expand to more than 4 MiB'
    printf 'a: {}\n---\nzlib: {ubuntu: [lost]}\n' | refused 'r.yaml:2: `---` starts a second'
    echo "deep: $(repeat 63 '[')$(repeat 63 ']')" >r.yaml
    assert_equal "$(packages node --rosdep r.yaml)" zlib1g-dev
}

@test "package.xml has limits on nesting and entities, and no entity hides a dependency" {
    with_entities() {
        echo "<!DOCTYPE package [$1]><package><name>node</name>$2</package>" >package.xml
    }
    refused() {
        with_entities "$2" "$3"
        run -2 packages package.xml
        assert_contains "$output" package.xml "$1"
    }
    with_entities '<!ENTITY z "z"><!ENTITY key "&z;lib">' '<depend condition="&z; == z">&key;</depend>'
    assert_equal "$(packages package.xml)" zlib1g-dev
    local big laughs='<!ENTITY e0 "ha">'
    big="<!ENTITY a '$(repeat 50000 a)'>"
    refused 'entit' "$big" "<depend>$(repeat 50000 '&a;')</depend>"
    refused 'entit' "$big" "$(repeat 5000 '<depend condition="&a; == a">zlib</depend>')"
    for i in {1..10}; do laughs+="<!ENTITY e$i '$(repeat 10 "&e$((i - 1));")'>"; done
    refused 'entit' "$laughs" '<depend>&e10;</depend>'
    refused 'stands for elements' '<!ENTITY more "<depend>zlib</depend>">' '&more;'
    refused 'another file' '<!ENTITY more SYSTEM "more.xml">' '&more;'
    refused 'depth' '' "$(repeat 100000 '<a>')"
}

@test "this machine's rosdep sources are read, with their tags" {
    mkdir lists
    echo 'camera: {ubuntu: [for-osx]}' >osx.yaml
    echo 'camera: {ubuntu: [libcamera-dev]}' >own.yaml
    printf '%s\r\n' '# a comment' "yaml file://$PWD/osx.yaml osx" "yaml file://$PWD/own.yaml ubuntu humble" \
        'yaml https://raw.githubusercontent.com/ros/rosdistro/master/rosdep/base.yaml' >lists/10-own.list
    echo 'rare: {ubuntu: [from-mirror]}' | install -D /dev/stdin mirror/rosdep/base.yaml
    package node "$(depends camera rare)"
    assert_equal "$(packages node --mirror "$WORLD" --mirror rosdistro=mirror)" from-mirror,libcamera-dev
}

@test "with no source in reach, deps says so and still knows the common keys" {
    package node "$(depends rclcpp eigen rare_msgs)"
    run -3 --separate-stderr packages node --mirror "$PWD/nowhere"
    assert_equal "$output" libeigen3-dev,ros-humble-rclcpp
    assert_contains "$stderr" "without some of rosdep's rules" "key 'rare_msgs'" incomplete
    package node "$(depends rclcpp eigen)"
    run -0 packages node --mirror "$PWD/nowhere"

    # A team's own rules may replace a common key's, so they must be read.
    mkdir lists
    echo "yaml file://$PWD/gone.yaml" >lists/10-own.list
    run -3 packages node
    assert_contains "$output" gone.yaml
}

@test "a package.xml is read in any encoding, and a broken file is named with its line" {
    package node "$(depends zlib)"
    sed 's/$/\r/' node/package.xml | iconv -t UTF-16 >wide.xml
    printf '\xef\xbb\xbf' | cat - node/package.xml >marked.xml
    assert_equal "$(packages wide.xml) $(packages marked.xml)" 'zlib1g-dev zlib1g-dev'
    echo 'zlib: [' >broken.yaml
    run -2 packages node --rosdep broken.yaml
    assert_contains "$output" 'broken.yaml:2: not valid YAML'
    package node '<depend>zlib</build_depend>' '' ''
    run -2 packages node
    assert_contains "$output" 'node/package.xml:3: not valid XML' mismatch
    package node '<depend/>'
    run -2 packages node
    assert_contains "$output" 'package.xml:3: <depend> is empty'
    for tag in depends exec-depend Depend; do
        package node '<group_depend>drivers</group_depend>' "<$tag>zlib</$tag>"
        run -2 packages node
        assert_contains "$output" "package.xml:4: <$tag> is not a kind of dependency" exec_depend
    done
    : >node/package.xml
    run -2 packages node
    run -1 packages missing
    assert_contains "$output" missing
}
