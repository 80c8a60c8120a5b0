#!/usr/bin/env bats
# build-image on a local arm64 Debian with Arm CUDA in /usr/local/cuda, against QEMU alone.
# shellcheck disable=SC2016  # the steps expand their own variables
load ../support/shell

IDS=user:200000:65536

setup_file() {
    common_setup
    require buildah umoci newuidmap
    ((EUID == 0)) || skip 'only root can give a test user subordinate IDs'
    make_public_directory
    BASE=$("$REPO/tests/material/get-arm-base" 3>&-)
    export BASE
    material REAL_MIRROR install bookworm zlib1g-dev sudo
    (cd "${BASE%/*}" && build_in_storage pull -q oci:base:latest) >id
    build_in_storage tag "$(<id)" base
}

teardown_file() {
    rm -rf "${PUBLIC:-}" "${PROJECTS:-}"
}

build_in_storage() {
    unshare --mount buildah --root "$PUBLIC/storage" --runroot "$PUBLIC/run" --storage-driver overlay "$@"
}

build() {
    unshare --mount "$CTK_SYSROOT" build-image --root "$PUBLIC/storage" --runroot "$PUBLIC/run" \
        --storage-driver overlay --mirror "$REAL_MIRROR" --cache "$REAL_CACHE" --pull=false "$@"
}

# as_builder IDS COMMAND... runs it as an ordinary user with that line in /etc/subuid.
as_builder() {
    echo "$1" >"$PUBLIC/ids"
    { cat /etc/passwd && echo "user:x:54321:54321::$PUBLIC:/bin/sh"; } >"$PUBLIC/passwd"
    install -d -o 54321 "$PROJECTS/run"
    unshare --mount sh -ec 'mount --bind "$0/ids" /etc/subuid; mount --bind "$0/ids" /etc/subgid
        mount --bind "$0/passwd" /etc/passwd
        exec setpriv --reuid 54321 --regid 54321 --clear-groups env -i PATH=/usr/bin "$@"' "$PUBLIC" \
        HOME="$PUBLIC" XDG_DATA_HOME="$PROJECTS/data" XDG_RUNTIME_DIR="$PROJECTS/run" STORAGE_DRIVER=overlay "${@:2}"
}

# Links "app" to what the Dockerfile added to the image of that name, which saves writing an archive.
link_last_layer() {
    ln -s "$PUBLIC/storage/overlay/$(jq -r '.[] | select(.names[]? == "localhost/app:latest").layer' \
        "$PUBLIC/storage/overlay-images/images.json")/diff" app
}

# l4t MAJOR REVISION prints the start of a stage on a base with that release.
l4t() {
    echo "# R$1 (release), REVISION: $2" >"r$1.$2"
    printf 'FROM base AS r%s\nCOPY r%s /etc/nv_tegra_release\n' "$1" "$1.$2"
}

# What the judge's Dockerfile downloads.
make_downloads() {
    material WHEELS wheels cmake==3.31.6 markupsafe==3.0.2
    mkdir -p "$1/rosdep" package/DEBIAN
    ln -s "$REAL_MIRROR"/* "$1"
    ln -s "$WHEELS" "$1/wheels"
    cp /usr/share/keyrings/debian-archive-keyring.gpg "$1/key.gpg"
    printf '%s\n' 'Package: vendor' 'Version: 1' 'Architecture: arm64' 'Maintainer: none' 'Description: none' \
        >package/DEBIAN/control
    printf '#!/bin/sh\ninstall -m 640 -g 33 /dev/null "/etc/vendor-$(dpkg --print-architecture)"\n' |
        install /dev/stdin package/DEBIAN/postinst
    dpkg-deb --root-owner-group -b package "$1/vendor.deb"
    echo 'zlib: {debian: [zlib1g-dev]}' >"$1/rosdep/base.yaml"
    printf '%s\n' 'type: index' 'version: 4' 'distributions: {}' >"$1/rosdep/index.yaml"
    cp -R "$REPO/tests/build-image/app" app
    git -C app init -q
    git -C app add .
    git -C app -c user.name=none -c user.email=none commit -qm app
    git clone -q --bare app "$1/app.git"
    git -C "$1/app.git" update-server-info
}

@test "as root and as an ordinary user, an image is that of buildah under QEMU alone" {
    local qemu name options
    make_downloads served
    qemu=$("$REPO/tests/material/get" package bookworm amd64 qemu-user-static)
    dpkg-deb --fsys-tarfile "$qemu" | tar -xO ./usr/bin/qemu-aarch64-static | install /dev/stdin "$PROJECTS/qemu-aarch64"
    start_server served
    options=(--pull=false --http-proxy=false --build-arg "URL=$SERVER_URL" -t app)
    new_project
    cp "$REPO/tests/build-image/Dockerfile" .
    options+=("$PWD")
    cd "$PROJECTS"
    cp "$REPO/tests/build-image/describe" .
    run -0 build --timings "${options[@]}"
    assert_contains "$output" 'plain Arm machine'
    assert_matches "$output" 'host +[^ ]*/cicc'
    assert_matches "$output" 'host +[^ ]*/cc1plus'
    unshare --mount ./describe root --root "$PUBLIC/storage" --runroot "$PUBLIC/run" --storage-driver overlay

    cp -R "$BASE" base
    as_builder "$IDS" sh -ec 'buildah tag "$(buildah pull -q oci:base:latest)" base'
    as_builder "$IDS" "$PUBLIC/ctk-sysroot" build-image --mirror "$SERVER_URL" "${options[@]}"
    as_builder "$IDS" buildah unshare ./describe user
    as_builder "$IDS" buildah unshare unshare --mount sh -ec '
        mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
        printf %s ":arm:M:18:\xb7\x00::$PWD/qemu-aarch64:POCF" >/proc/sys/fs/binfmt_misc/register
        buildah build --isolation chroot --platform linux/arm64 --format docker "$@"
        ./describe qemu' - "${options[@]}"

    for name in qemu root user; do
        aarch64-linux-gnu-objcopy -R .comment "$name/app/bin/app"
        diff -r qemu "$name"
    done
    assert_contains "$(<root/files)" '1000/1000 home/dev/facts' '0/0 home/dev/by-sudo' \
        '-rw-r----- 0/33 etc/vendor-arm64' opt/app/kernel.fatbin etc/alternatives/app usr/include/zlib.h \
        markupsafe/_speedups.cpython-311-aarch64-linux-gnu.so
    assert_contains "$(<root/home/dev/facts)" aarch64 1.2.13
}

@test "the steps see the board that the image's L4T names, with its GPU, and the image gets none of it" {
    cp "$REPO"/tests/build-image/*.c .
    l4t 36 4.3 >Dockerfile
    cat >>Dockerfile <<'TEXT'
ENV LD_LIBRARY_PATH=/theirs
RUN --mount=target=/mnt gcc -I/usr/local/cuda/include /mnt/gpu.c -lcuda && ./a.out && \
    grep -q tegra234 /proc/device-tree/compatible && grep -q 0xd42 /proc/cpuinfo && uname -r | grep tegra && \
    ldconfig && ! ldconfig -p | grep libcuda.so.1 && \
    gcc /mnt/environment.c && ./a.out >/dynamic && gcc -static /mnt/environment.c && ./a.out >/static
RUN grep -q 'CHIPID 0x23' /etc/nv_boot_control.conf && [ -x "$(command -v nvidia-smi)" ] && \
    echo "capability $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader)" && \
    env nvidia-smi -L && perl -e 'exec "nvidia-smi", "-L"'
TEXT
    run -0 build -t app .
    link_last_layer
    assert_matches "$output" 'sm_87 on NVIDIA Jetson[^,]*Orin[^,]*, 1 in NVML'
    assert_contains "$output" 'capability 8.7' 'no GPU here'
    refute_contains "$(find app/)" nvidia nv_boot libcuda driver x86_64
    refute_contains "$(cat app/dynamic app/static)" LD_PRELOAD CTK_ /proc/driver
    assert_equal "$(grep -h LD_ app/dynamic app/static | uniq -c | xargs)" '4 LD_LIBRARY_PATH=/theirs'
}

@test "a step's own nv_boot_control.conf and nvidia-smi reach the image" {
    l4t 36 4.3 >Dockerfile
    cat >>Dockerfile <<'TEXT'
RUN mkdir -p /p/DEBIAN /p/usr/sbin && echo own >/p/usr/sbin/nvidia-smi && \
    printf '%s\n' 'Package: p' 'Version: 1' 'Architecture: all' >/p/DEBIAN/control && dpkg-deb -b /p && dpkg -i /p.deb && \
    cp /p/usr/sbin/nvidia-smi /etc/nv_boot_control.conf && grep own /etc/nv_boot_control.conf
TEXT
    build -t app .
    link_last_layer
    assert_equal "$(cat app/etc/nv_boot_control.conf app/usr/sbin/nvidia-smi | xargs)" 'own own'
}

@test "each stage sees the board of its own L4T, or of the nearest" {
    local ask='RUN perl -pe "s/\0/ /g" /proc/device-tree/compatible >/board; uname -r >>/board'
    printf '%s\n' "$(l4t 35 9.0)" "$ask" "$(l4t 36 4.3)" "$ask" 'FROM base' \
        'COPY --from=r35 /board /35' 'COPY --from=r36 /board /36' 'RUN test ! -e /proc/device-tree' >Dockerfile
    run -0 build --jobs 2 -t app .
    assert_matches "$output" 'L4T 35.9.0[^,]*, so its steps see the board of jetpack-5.1.8, which is the nearest'
    link_last_layer
    assert_contains "$(<app/35)" tegra194 5.10.
    assert_contains "$(<app/36)" tegra234 5.15.
}

@test "an L4T that no profile is near stops the build, unless the board is named or left out" {
    printf '%s\n' "$(l4t 99 1.0)" 'RUN true || true' >Dockerfile
    run -2 build .
    assert_contains "$output" 'L4T 99.1.0' --profile --no-board
    build --no-board .
}

@test "a distribution that we do not know runs under QEMU with one note, and sees the board" {
    printf 'ID=other\nVERSION_ID=1\n' >os-release
    printf '%s\n' 'FROM base' 'COPY os-release /usr/lib/' \
        'RUN cat /proc/device-tree/model && nvidia-smi -L && __nvcc_device_query >/sm && echo "sm_$(cat /sm)"' >Dockerfile
    run -0 build --profile jetpack-6.2 .
    assert_contains "$output" 'AGX Orin Developer Kit' sm_87
    assert_equal "$(grep -c note: <<<"$output")" 1
}

@test "where the driver cannot be had, only a build that asks for the GPU stops, and it changes no image" {
    local question start=$'FROM base\nCOPY version.json /usr/local/cuda-12.4/\nRUN'
    echo '{"cuda": {"version": "12.5.0"}}' >version.json
    echo "$start perl -pe 1 /proc/device-tree/model /etc/nv_boot_control.conf && command -v nvidia-smi" >Dockerfile
    run -0 build --profile jetpack-6.2 .
    assert_contains "$output" 'AGX Orin Developer Kit' TNSPEC
    refute_contains "$output" 'no nvcc'
    build_in_storage tag "${lines[-1]}" kept
    local before
    before=$(build_in_storage images --all --format '{{.ID}} {{.Name}}' && build_in_storage containers -q)
    for question in __nvcc_device_query nvidia-smi; do
        echo "$start $question || true" >Dockerfile
        run ! build --profile jetpack-6.2 -t kept -o app.tar .
        assert_contains "$output" 'a step asked for the GPU of jetpack-6.2' 12.5 --no-board
        refute_path app.tar
        assert_equal "$(build_in_storage images --all --format '{{.ID}} {{.Name}}' && build_in_storage containers -q)" "$before"
    done
}

@test "a board that cannot be prepared at all stops the build" {
    printf '%s\n' 'FROM base' 'COPY os-release /usr/lib/' 'RUN true' >Dockerfile
    printf 'ID=ubuntu\nVERSION_ID=22.04\n' >os-release
    run ! build --profile jetpack-6.2 .
    assert_contains "$output" 'the steps cannot be given the board of jetpack-6.2' --no-board
}

@test "SHELL and HEALTHCHECK apply, and reach the archive" {
    printf '%s\n' 'FROM base' 'SHELL ["/bin/bash", "-c"]' 'RUN [[ $BASH ]]' 'HEALTHCHECK CMD true' >Dockerfile
    run -0 build -o app.tar .
    assert_json "$(tar -xOf app.tar manifest.json)" ".[0].RepoTags == [\"${lines[-1]:0:12}:latest\"]"
    assert_json "$(tar -xOf app.tar "$(tar -xOf app.tar manifest.json | jq -r '.[0].Config')")" \
        '.config | .Shell[0] == "/bin/bash" and .Healthcheck.Test == ["CMD-SHELL", "true"]'
}

@test "a cached step is reused only if it saw the same board" {
    printf 'FROM base\nRUN uname -r\n' >Dockerfile
    run -0 build --layers --profile jetpack-6.2 .
    assert_contains "$output" 5.15.
    run -0 build --layers --profile jetpack-5.1 .
    assert_contains "$output" 5.10.
    local made=${lines[-1]}
    echo $'FROM scratch\nCOPY Dockerfile /' >other
    build -f other --profile jetpack-5.1 .
    run -0 build --layers --profile jetpack-5.1 .
    assert_contains "$output" "Using cache $made"
    # Plain buildah makes the step anew, with no board.
    local container
    container=$(build_in_storage from --pull=false base)
    build_in_storage config --created-by '/bin/sh -c uname -r' "$container"
    build_in_storage rmi "$made"
    made=$(build_in_storage commit -q --rm --format docker "$container")
    run -0 build_in_storage build --layers --pull=false --platform linux/arm64 --format docker .
    run -0 build --layers --profile jetpack-5.1 .
    assert_contains "$output" 5.10.
    refute_contains "$output" 'Using cache'
}

@test "a failed step gives buildah's status, and leaves no archive" {
    printf 'FROM base\nRUN exit 7\n' >Dockerfile
    run -7 build -o app.tar .
    refute_path app.tar
}

@test "a daemon that a step leaves ends with the build" {
    printf 'FROM base\nUSER 1000\nRUN sleep 600 & sleep 1; echo "daemon $!"\n' >Dockerfile
    run -0 build .
    assert_matches "$output" 'daemon [0-9]+'
    timeout 20 sh -c 'while grep -qa sleep "/proc/$0/cmdline"; do sleep 0.1; done' "$(sed -n 's/^daemon //p' <<<"$output")"
}

# interrupt_at TEXT [OPTION...] interrupts a build that prints TEXT, and reads its output to the end.
interrupt_at() {
    local line
    mkfifo pipe
    unshare --mount "$CTK_SYSROOT" build-image --root "$PUBLIC/storage" --runroot "$PUBLIC/run" \
        --storage-driver overlay --mirror "$REAL_MIRROR" --pull=false "${@:2}" . &>pipe 3>&- &
    while read -r line; do
        echo "$line"
        [[ $line != "$1"* ]] || kill -INT $!
    done <pipe
    wait $!
}

@test "an interrupt ends the preparation of the board too" {
    printf 'FROM base\nRUN true\n' >Dockerfile
    run -130 interrupt_at 'Preparing the board' --profile jetpack-6.2 --cache "$PWD/cache"
    refute_contains "$output" 'unpacked libatomic1'
}

@test "an interrupted buildah has time to remove its containers" {
    mkdir bin
    install /dev/stdin bin/buildah <<TEXT
#!/bin/sh
case "\$*" in *--isolation*) ;; *) exec $(command -v buildah) "\$@" ;; esac
trap 'sleep 4; echo removed; exit 1' TERM
echo started
while sleep 0.1; do :; done
TEXT
    PATH=$PWD/bin:$PATH run -130 interrupt_at started --cache "$REAL_CACHE"
    assert_contains "$output" removed
}

@test "offline with an empty cache, the remedy is not a QEMU on PATH" {
    run -1 ctk build-image --root "$PWD/storage" --runroot "$PWD/run" --storage-driver vfs --offline .
    assert_contains "$output" 'without --offline'
    refute_contains "$output" 'install the package'
}

@test "an archive that cannot be written is refused before the build" {
    local bad
    printf 'FROM base\n' >Dockerfile
    for bad in '-o missing/app.tar' '-o .' '-o Dockerfile' '-o type=local,dest=out' '-t App -o app.tar' \
        '-qt App -o app.tar' '--platform linux/amd64 -o app.tar'; do
        # shellcheck disable=SC2086
        run ! build $bad .
        refute_contains "$output" STEP
        assert_contains "$output" 'ctk-sysroot: error'
    done
    assert_equal "$(<Dockerfile)" 'FROM base'
}

@test "an ordinary user needs subordinate IDs, and then writes an archive with other owners" {
    start_server "$REAL_MIRROR"
    new_project
    printf 'FROM scratch\nCOPY --chown=33:0 Dockerfile /mine\n' >Dockerfile
    local command=("$PUBLIC/ctk-sysroot" build-image --mirror "$SERVER_URL" -t mine -o app.tar .) manifest
    run -1 as_builder '' "${command[@]}"
    assert_contains "$output" usermod --add-subuids
    as_builder "$IDS" "${command[@]}"
    manifest=$(tar -xOf app.tar manifest.json)
    assert_json "$manifest" '.[0].RepoTags == ["mine:latest"]'
    assert_matches "$(tar -xOf app.tar "$(jq -r '.[0].Layers[-1]' <<<"$manifest")" | tar --numeric-owner -tzv)" '33/0 .* mine'
}

@test "a directory that a step replaces loses its files in root's storage" {
    printf '%s\n' 'FROM base' 'RUN rm -r /etc/skel && mkdir /etc/skel' 'RUN test ! -e /etc/skel/.profile' >Dockerfile
    build --layers .
}

@test "root's storage is refused if a layer replaces a directory, which a user namespace cannot see" {
    local storage=(--root "$PWD/storage" --runroot "$PWD/run" --storage-driver overlay)
    # commit NAME BASE COMMAND
    commit() {
        unshare --mount sh -ec 'name=$1 base=$2 command=$3; shift 3
            container=$(buildah "$@" from --pull=false --arch arm64 "$base")
            (cd "$(buildah "$@" mount "$container")" && eval "$command")
            buildah "$@" commit -q --rm "$container" "$name"' - "$@" "${storage[@]}"
    }
    mkdir context
    printf 'FROM scratch\nCOPY Dockerfile /\n' >context/Dockerfile
    commit lower scratch 'mkdir d && touch d/old'
    ctk build-image "${storage[@]}" --mirror "$REAL_MIRROR" --cache "$REAL_CACHE" context
    commit upper lower 'rm -r d && mkdir d'
    run -1 ctk build-image "${storage[@]}" context
    assert_contains "$output" "cannot read all of root's images" '--storage-driver vfs'
}
