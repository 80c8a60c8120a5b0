"""Prints the CPU time of a C++ build with tools that were installed in the shell."""

import os
import shutil
import tempfile
from pathlib import Path

import roots
import shell

PACKAGES = "g++-11", "clang-14"
PROJECT = """cmake_minimum_required(VERSION 3.18)
project(bench CXX)
file(GLOB sources *.cpp)
add_executable(app ${sources})
"""
CONFIGURE = "cmake -B build -DCMAKE_BUILD_TYPE=Release "
ROWS = {
    "cmake and ninja from pip": "PATH=/opt/tools/bin:$PATH; " + CONFIGURE + "-G Ninja",
    "g++ 11 from apt": CONFIGURE + "-DCMAKE_CXX_COMPILER=g++-11",
    "clang 14 from apt": CONFIGURE + "-DCMAKE_CXX_COMPILER=clang++-14",
}


def build(start: list[str], script: str) -> float:
    shutil.rmtree("build", ignore_errors=True)
    return roots.cpu_seconds([*start, "sh", "-c", script])


def main(tree: Path) -> None:
    shell.write_project()
    Path("CMakeLists.txt").write_text(PROJECT)
    enter = roots.in_shell(tree)
    emulate = [*enter[:-1], "--no-host-builds", "--"]
    roots.cpu_seconds([*enter, "sh", "-ec", f"""
        apt-get update && apt-get install -y --no-install-recommends {' '.join(PACKAGES)}
        python3 -m venv /opt/tools && /opt/tools/bin/pip install cmake ninja"""])
    print("| Installed in the shell | --no-host-builds / the shell | Target |\n|---|---|---|")
    for name, configure in ROWS.items():
        build(enter, configure)  # fetches the host builds
        script = f"{configure} && cmake --build build -j 2"
        fast, slow = build(enter, script), build(emulate, script)
        print(f"| {name} | {slow:.1f} s / {fast:.1f} s = {slow / fast:.1f} | at least 8 |", flush=True)
    print()


if __name__ == "__main__":
    for kind in "install", "host-builds":
        os.environ["CTK_SYSROOT_MIRROR"] = roots.output(roots.GET, kind, "bookworm", *PACKAGES).strip()
    os.environ["PIP_FIND_LINKS"] = roots.output(roots.GET, "wheels", "cmake", "ninja").strip()
    os.environ["PIP_NO_INDEX"] = "1"
    made = roots.tree("demand", "x86_64", "--with", "python")
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_DATA_HOME"] = f"{directory}/data"
        os.environ["CTK_SYSROOT_CACHE"] = f"{directory}/cache"
        Path(directory, "project").mkdir()
        os.chdir(Path(directory, "project"))
        main(made)
