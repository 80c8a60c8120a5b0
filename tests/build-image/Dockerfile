# What real Jetson Dockerfiles use. URL serves the downloads.
ARG BASE=base
FROM $BASE AS build
ARG URL
ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=$URL/wheels/ PIP_BREAK_SYSTEM_PACKAGES=1
RUN git clone -q $URL/app.git /src
RUN echo "deb [lang=none] $URL/debian bookworm main" >/etc/apt/sources.list && apt-get -qq update && \
    echo "yaml $URL/rosdep/base.yaml" | install -D -m 644 /dev/stdin /etc/ros/rosdep/sources.list.d/20-default.list && \
    export ROSDISTRO_INDEX_URL=$URL/rosdep/index.yaml && rosdep update && rosdep install -y --from-paths /src
RUN --mount=type=cache,target=/root/.cache pip install -q --no-compile cmake
RUN /usr/local/bin/cmake -S /src -B /build && make -s -C /build install && \
    nvcc -arch=sm_87 -fatbin /src/kernel.cu -o /opt/app/kernel.fatbin

FROM $BASE
ARG URL
ARG NAME=dev
ENV PYTHONDONTWRITEBYTECODE=1 DEBIAN_FRONTEND=noninteractive
ADD $URL/vendor.deb /tmp/
RUN wget -q $URL/key.gpg -O /etc/apt/keyrings/other.gpg && \
    echo "deb [lang=none signed-by=/etc/apt/keyrings/other.gpg] $URL/debian bookworm main" >/etc/apt/sources.list.d/other.list && \
    apt-get -qq update && apt-get -qq install --no-install-recommends zlib1g-dev sudo && \
    dpkg -i /tmp/vendor.deb && rm -r /var/lib/apt/lists/* /tmp/vendor.deb
# Like torch's, this wheel has Arm code.
RUN pip install -q --break-system-packages --no-compile --no-cache-dir --no-index -f $URL/wheels/ markupsafe && \
    python3 -c 'import markupsafe._speedups'
COPY --from=build /opt/app /opt/app
RUN --mount=from=build,source=/src,target=/mnt cp /mnt/package.xml /opt/app && \
    update-alternatives --install /usr/bin/app app /opt/app/bin/app 10 && \
    useradd -m $NAME && echo "$NAME ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/$NAME && \
    printf '%s required pam_permit.so\n' auth account session | tee /etc/pam.d/sudo >/etc/pam.d/other
USER $NAME
WORKDIR /home/$NAME
RUN { app && uname -m && env | grep -v ^HOSTNAME= | sort; } >facts && sudo touch by-sudo
