"""Prints the CPU time of build-image, with and without host builds.

FILES in the environment makes the project smaller than its 25 files.
"""

import os
import tempfile
from pathlib import Path

import roots
import shell

STEP = f"COPY . /src\nWORKDIR /src\nRUN {shell.BUILD}\n"
TOOLS = "g++", "make", "cmake"
BARE = "FROM base\nRUN apt-get purge -y 'binutils*' 'cpp*' 'cmake*' make libc6-dev 'lib*-12-dev'\n"
WHOLE = f"""FROM bare AS build
RUN echo 'deb [lang=none] copy:/mnt/debian bookworm main' >/etc/apt/sources.list && apt-get update && \\
    apt-get install -y --no-install-recommends {' '.join(TOOLS)}
{STEP}FROM bare
COPY --from=build /src/build/app /usr/local/bin/
"""


def compare(what: str, dockerfile: str, build: list[str], target: str, overhead: float) -> None:
    Path("Dockerfile").write_text(dockerfile)
    roots.cpu_seconds([*build, "."])  # fills the cache with the host builds
    slow, fast = roots.side_by_side([*build, "--no-host-builds", "."], [*build, "."])
    shell.compare(what, slow - overhead, fast - overhead, target)


def main(work: Path) -> None:
    base = Path(roots.output(roots.GET.with_name("get-arm-base")).strip())
    mirror = roots.output(roots.GET, "install", "bookworm", *TOOLS).strip()
    roots.output(roots.GET, "host-builds", "bookworm", *TOOLS)
    storage = [f"--root={work}/storage", f"--runroot={work}/run", "--storage-driver=overlay"]
    os.chdir(base.parent)
    image = roots.output("buildah", *storage, "pull", "-q", "oci:base:latest").strip()
    roots.output("buildah", *storage, "tag", image, "base")
    (work / "project").mkdir()
    os.chdir(work / "project")
    files = int(os.environ.get("FILES", 25)) - 1
    shell.CPP_FILES, shell.CUDA_FILES = files - files // 3, files // 3
    shell.write_project()
    build = [os.environ["CTK_SYSROOT"], "build-image", *storage, "--pull=false", f"--mirror={mirror}",
             f"--cache={work}/cache", f"--volume={mirror}:/mnt:ro"]
    Path("Dockerfile").write_text(BARE)
    roots.cpu_seconds([*build, "-t", "bare", "."])
    Path("Dockerfile").write_text("FROM base\nCOPY . /src\n")
    overhead = roots.cpu_seconds([*build, "."])
    print("| build-image | Measured | Target |\n|---|---|---|")
    compare("A step that compiles C++ and CUDA", f"FROM base\n{STEP}", build, "at least 9", overhead)
    compare("A whole Dockerfile", WHOLE, build, "at least 6", 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
