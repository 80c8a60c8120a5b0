"""Prints the wall time of adding one small package to a project with about 100,000 files."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import roots

LARGE = "libopencv-dev,libboost-dev,qtbase5-dev,libeigen3-dev,libvtk9-dev"
SMALL = ["libpopt-dev", "libyaml-dev", "libuv1-dev"]
REQUEST = [*roots.REQUEST, "--with", "python"]


def seconds(*arguments: str) -> float:
    os.sync()
    began = time.monotonic()
    subprocess.run([os.environ["CTK_SYSROOT"], *arguments, "-q"], check=True)
    return time.monotonic() - began


def main() -> None:
    seconds("init", *REQUEST, "--package", LARGE)
    seconds()
    files = sum(len(names) for _, _, names in os.walk("."))
    wall = statistics.median(seconds("add", name) for name in SMALL)
    print(f"""| A project | Measured | Target |
|---|---|---|
| `add` of one small package to {files:,} files | {wall:.1f} s | under 5 s |
""")


if __name__ == "__main__":
    mirror = Path(roots.output(roots.GET, "request", *REQUEST, "--package", ",".join([LARGE, *SMALL])).strip())
    os.environ["CTK_SYSROOT_MIRROR"] = str(mirror)
    os.environ["CTK_SYSROOT_CACHE"] = str(mirror.with_name("tool-cache"))
    with tempfile.TemporaryDirectory(dir=mirror.parent) as directory:
        os.chdir(directory)
        main()
