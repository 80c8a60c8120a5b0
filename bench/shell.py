"""Prints the CPU time of one project's build in the shell, in cross mode and under QEMU."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import roots

CPP_FILES, CUDA_FILES = 16, 8
CPP = """#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

std::string report_N(const std::vector<std::string> &words)
{
    std::map<std::string, int> counts;
    for (const auto &word : words)
        counts[word] += N;
    std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const auto &a, const auto &b) { return a.second > b.second; });
    std::ostringstream text;
    for (const auto &entry : sorted)
        text << entry.first << ' ' << entry.second << std::endl;
    return text.str();
}
"""
CUDA = """#include <cuda_fp16.h>
#include <vector>

template <class T> __global__ void blur_N(const T *in, T *out, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = -N; i <= N; i++)
        sum += expf(-i * i / 8.0f) * float(in[min(max(x + i, 0), width - 1)]);
    out[x] = T(sum);
}

void filter_N(float *wide, __half *narrow, const std::vector<int> &widths)
{
    for (int width : widths) {
        blur_N<<<width / 256, 256>>>(wide, wide + width, width);
        blur_N<<<width / 256, 256>>>(narrow, narrow + width, width);
    }
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.18)
project(bench CXX CUDA)
find_package(CUDAToolkit REQUIRED)
file(GLOB sources *.cpp *.cu)
add_executable(app ${sources})
target_link_libraries(app CUDA::cudart)
"""
BUILD = ('cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES=80 "$@" && '
         "cmake --build build -j 2")


def write_project() -> None:
    Path("CMakeLists.txt").write_text(PROJECT)
    Path("main.cpp").write_text("int main() {}\n")
    for count, suffix, text in (CPP_FILES, "cpp", CPP), (CUDA_FILES, "cu", CUDA):
        for number in range(1, count + 1):
            Path(f"part{number}.{suffix}").write_text(text.replace("N", str(number)))


def build(start: list[str], *options: str) -> list[str]:
    return [*start, "sh", "-c", f'cd "$(mktemp -d ./copy-XXXXXX)" && cp ../*.* . && {BUILD}', "sh", *options]


def entry_ms(start: list[str]) -> float:
    began = time.monotonic()
    subprocess.run([*start, "true"], check=True)
    return 1000 * (time.monotonic() - began)


def row(what: str, measured: str, target: str = "") -> None:
    print(f"| {what} | {measured} | {target} |", flush=True)


def compare(what: str, slow: float, fast: float, target: str) -> None:
    row(what, f"{slow:.1f} s / {fast:.1f} s = {slow / fast:.2f}", target)


def measure_entering(shell: Path) -> None:
    enter = roots.in_shell(shell)
    row("The first entry", f"{entry_ms(enter) / 1000:.1f} s", "under 30 s")
    row("Entering", f"{statistics.median(entry_ms(enter) for _ in range(21)):.0f} ms", "under 50 ms")
    # With the tree's own files listed first, du leaves out what the shell shares with them.
    own = [shell / "shell", shell / "shell-host"]
    lines = roots.output("du", "-sB1", *(set(shell.iterdir()) - set(own)), *own).splitlines()
    disk = sum(int(line.split()[0]) for line in lines[-2:])
    row("Added to the download, and on disk",
        f"{roots.download_megabytes(shell):.0f} MB, {disk / 1e6:.0f} MB")


def measure_project(shell: Path, arm: Path) -> None:
    def beside(what: str, other: list[str], target: str) -> None:
        compare(f"{what} / the shell", *roots.side_by_side(other, build(roots.in_shell(shell))), target)

    if released := roots.in_released_shell("--with", "shell"):
        beside("The last release's shell", build(released), "at least 0.91")
    beside("Cross mode", build([], f"-DCMAKE_TOOLCHAIN_FILE={shell}/toolchain.cmake"), "at least 0.87")
    beside("Arm tools and nvcc under QEMU", build(roots.under_qemu(shell, arm)), "at least 10")
    beside("--no-host-builds", build(roots.in_shell(shell, "--no-host-builds")), "")


def main(shell: Path, arm: Path) -> None:
    write_project()
    print("| The shell | Measured | Target |\n|---|---|---|")
    measure_entering(shell)
    measure_project(shell, arm)
    print()


if __name__ == "__main__":
    trees = [roots.tree("shell", host, "--with", "shell") for host in ("x86_64", "aarch64")]
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_DATA_HOME"] = f"{directory}/data"
        Path(directory, "project").mkdir()
        os.chdir(Path(directory, "project"))
        main(*trees)
