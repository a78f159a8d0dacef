"""Time and memory of preparing a large change: python -m benchmarks.change [UNCHANGED_FILES...]

Measured from the command's start until the judges' turns are open, with static analysis.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.review_changes import git
from tests.changes import GUARD, write

FILES, LINES = 300, 20_000
LAST = "zone/last.py"


def function(name, number):
    body = f"    total_{name} = sum(rows) + {number}\n    return total_{name} * len(rows)\n"
    return f"def {name}(rows):\n{body}\n"


def large_change(folder, unchanged=0):
    """In the working tree of a new repository. The last of its files loses a guard."""
    old, new = {}, {}
    for file in range(FILES - 1):
        name = f"package{file // 20:02}/module{file:03}.py"
        old[name] = "".join(function(f"old_{file}_{n}", n) for n in range(10))
        added = "".join(function(f"new_{file}_{n}", n) for n in range(LINES // FILES // 4))
        # One signature changes too, so that callers are sought.
        new[name] = old[name].replace("(rows):", "(rows, limit):", 1).replace("+ 5\n", "- 5\n") + added
    old[LAST] = f"def wipe(user, db):\n{GUARD}    db.drop_all()\n"
    new[LAST] = old[LAST].replace(GUARD, "")
    others = {f"other{n // 100}/file{n}.py": function(f"other_{n}", n) * 10 for n in range(unchanged)}

    git(folder, "init", "--quiet", "--initial-branch", "main")
    write(folder, old | others)
    git(folder, "add", ".")
    settings = ("-c", "user.name=A", "-c", "user.email=a@example.invalid", "-c", "gc.auto=0")
    git(folder, *settings, "commit", "-qm", "Start")
    write(folder, new)


def measure(unchanged):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large_change(folder, unchanged)
        size = git(folder, "diff", "--shortstat").strip()
        flags = ("--diff", "main", "--spec", "code", "--model", "external", "--no-wait")
        runs = sorted(prepare(folder, flags) for _ in range(3))
    times, megabytes = ", ".join(f"{seconds:.1f}" for seconds, _ in runs), max(size for _, size in runs)
    print(f"{size}, beside {unchanged:,} unchanged files: {times} s; {megabytes:.0f} MB")


def prepare(folder, flags):
    """Seconds and megabytes."""
    command, started = [sys.executable, "-m", "debate", "evaluate", *flags], time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - started
    if not list(folder.glob(".specs/runs/*/request.json")):
        sys.exit("evaluate made no run")
    shutil.rmtree(folder / ".specs")
    return seconds, usage.ru_maxrss / 1024


if __name__ == "__main__":
    for number in sys.argv[1:] or ["0", "30000"]:
        measure(int(number))
