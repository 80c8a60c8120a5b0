"""Runs builds in a shell, and in the same root with Arm tools under QEMU, and times them."""

import contextlib
import ctypes
import json
import os
import resource
import statistics
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

GET = Path(__file__).resolve().parents[1] / "tests/material/get"
REQUEST = ["--profile", "debian-sbsa", "--cpu", "cortex-a78ae", "--gpu", "sm_80"]
PR_SET_CHILD_SUBREAPER = 36
# An Arm ELF header, and which of its bits count.
MAGIC = r"\x7fELF\x02\x01\x01" + r"\x00" * 9 + r"\x02\x00\xb7\x00"
MASK = r"\xff" * 7 + r"\x00" + r"\xff" * 8 + r"\xfe\xff\xff\xff"
REGISTER = """mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
printf %s "$1" >/proc/sys/fs/binfmt_misc/register && shift && exec "$@"
"""


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE,
                          text=True).stdout


def tree(name: str, host: str, *request: str) -> Path:
    return Path(output(GET, "tree", f"bench-{name}-{host}", "--host", host, *REQUEST,
                       *request).strip())


def cpu_seconds(command: list[str]) -> float:
    """Includes detached processes, such as the one that fetches host builds."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(f"{done.stdout}failed: {' '.join(command)}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def side_by_side(once: list[str], repeated: list[str]) -> tuple[float, float]:
    """Their CPU times. A virtual machine's speed drifts, so both run during the same minutes."""
    with ProcessPoolExecutor(2) as pool:
        other = pool.submit(cpu_seconds, once)
        times = [pool.submit(cpu_seconds, repeated).result()]
        while not other.done():
            times.append(pool.submit(cpu_seconds, repeated).result())
    return other.result(), statistics.mean(times)


def in_shell(shell: Path, *options: str) -> list[str]:
    """The start of a command line that runs the rest in the tree's shell."""
    return [os.environ["CTK_SYSROOT"], "shell", "-q", str(shell), *options, "--"]


def in_released_shell(*request: str) -> list[str]:
    """The same for the ctk-sysroot in $CTK_BENCH_RELEASE, with a tree of its own; or nothing."""
    tool = os.environ.get("CTK_BENCH_RELEASE")
    if not tool:
        return []
    path = output("env", f"CTK_SYSROOT={tool}", GET, "tree", "-".join(["bench-release", *request[-1:]]),
                  "--host", "x86_64", *REQUEST, *request).strip()
    return [tool, "shell", "-q", path, "--"]


def under_qemu(shell: Path, arm: Path) -> list[str]:
    """The same for ARM, a tree for an Arm host, with the QEMU and the variables of SHELL."""
    rule = f":arm:M::{MAGIC}:{MASK}:{shell}/shell-host/usr/bin/qemu-aarch64-static:FP"
    variables = output(*in_shell(shell), "env", "-0").strip("\0").split("\0")
    here = os.getcwd()
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec", REGISTER, "sh", rule,
            "bwrap", *read_only(arm / "shell"), "--dev", "/dev", "--ro-bind", "/proc", "/proc",
            "--tmpfs", "/tmp", "--bind", here, here, "--chdir", here, "--clearenv",
            *(word for line in variables for word in ["--setenv", *line.split("=", 1)])]


def read_only(root: Path) -> list[str]:
    words: list[str] = []
    for path in sorted(root.iterdir()):
        if path.is_symlink():
            words += ["--symlink", os.readlink(path), f"/{path.name}"]
        elif any(path.iterdir()):
            words += ["--ro-bind", str(path), f"/{path.name}"]
    return words


def download_megabytes(shell: Path) -> float:
    """What the shell adds to the download."""
    lock = json.loads((shell / "ctk-sysroot.lock").read_text())
    uses = lock["targets"][0]["archives"]
    base = {use["sha256"] for use in uses if not use["layout"].startswith("shell-")}
    return sum(int(each["size"]) for each in lock["archives"] if each["sha256"] not in base) / 1e6
