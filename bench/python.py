"""Prints the CPU time of a colcon workspace and of a wheel, in the shell and under QEMU."""

import os
import shutil
import tempfile
from pathlib import Path

import roots
import shell

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
LIBRARIES, PROGRAMS = 2, 3
# So that neither side is timed compiling the tools' bytecode.
WARM_UP = "colcon list; pip wheel --help; pip install --help; python3 -c 'import setuptools'"
BUILDS = {
    "A workspace of five packages": "rm -rf build install; colcon build --base-paths src",
    "A wheel": "pip wheel --no-cache-dir --no-index -f wheels -w dist ./module",
}


def copy_package(name: str, library: str, program: str = "") -> None:
    def rename(text: str) -> str:
        return text.replace("gpu_filter", library).replace("filter_node", program)

    for source in Path(EXAMPLES, "ros/src", name).rglob("*.*"):
        path = Path(rename(str(source.relative_to(EXAMPLES / "ros"))))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(rename(source.read_text()))


def write_projects() -> None:
    for number in range(LIBRARIES):
        copy_package("gpu_filter", f"filter{number}")
    for number in range(PROGRAMS):
        copy_package("filter_node", f"filter{number % LIBRARIES}", f"node{number}")
    shutil.copytree(EXAMPLES / "python", "module")
    shutil.copytree(roots.output(roots.GET, "wheels", "scikit-build-core==0.11.6", "pybind11==3.0.1",
                                 "pytest==8.4.2").strip(), "wheels")


def build_all(start: list[str]) -> dict[str, float]:
    roots.cpu_seconds([*start, "sh", "-ec", WARM_UP])
    return {name: roots.cpu_seconds([*start, "sh", "-ec", command]) for name, command in BUILDS.items()}


def main(tree: Path) -> None:
    write_projects()
    enter = roots.in_shell(tree)
    print("| CPU time | Measured | Target |\n|---|---|---|")
    inside = build_all(enter)
    if released := roots.in_released_shell("--with", "ros2"):
        for name, seconds in build_all(released).items():
            shell.compare(f"{name}: the shell / the last release's", inside[name], seconds, "at most 1.10")
    slower = {
        "without the host's Python": [*enter, "env", "CTK_SYSROOT_HOST_PYTHON=0"],
        "--no-host-builds": roots.in_shell(tree, "--no-host-builds"),
    }
    for way, start in slower.items():
        for name, seconds in build_all(start).items():
            shell.compare(f"{name}: {way} / the shell", seconds, inside[name], "")
    print()


if __name__ == "__main__":
    made = roots.tree("ros", "x86_64", "--with", "ros2")
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_DATA_HOME"] = f"{directory}/data"
        Path(directory, "project").mkdir()
        os.chdir(Path(directory, "project"))
        main(made)
