"""Time and memory of `facts` on real code: python benchmarks/facts.py [LINES...]"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path


def fill(folder: Path, wanted: int) -> int:
    """Copies installed Python files, in an order that mixes the packages, until there are enough lines."""
    installed = Path(sysconfig.get_path("purelib")).rglob("*.py")
    lines = 0
    for number, path in enumerate(sorted(installed, key=lambda path: (path.name[::-1], path))):
        if lines >= wanted:
            break
        lines += path.read_bytes().count(b"\n")
        shutil.copy(path, folder / f"module{number}.py")
    return lines


def measure(wanted: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines, started = fill(Path(folder), wanted), time.perf_counter()
        command = [sys.executable, "-m", "debate", "facts", ".", "--json"]
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
        wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    if status:
        sys.exit("facts failed")
    print(f"{lines:,} lines: {wall:.1f} s wall, {cpu:.1f} s CPU, {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    for size in sys.argv[1:] or ["100000", "1000000"]:
        measure(int(size))
