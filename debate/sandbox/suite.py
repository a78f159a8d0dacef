"""Runs an entry's own tests, on a copy in the sandbox."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from debate.protocol.errors import InputError
from debate.protocol.snapshot import SuiteRun
from debate.protocol.text import printable
from debate.sandbox import jail, walls
from debate.sandbox.counts import read_counts
from debate.sandbox.obstacles import obstacle
from debate.sandbox.outcome import MB, Limits, Outcome
from debate.sandbox.output import BoundedOutput
from debate.sandbox.runners import RUNNERS, Files
from debate.sandbox.toolchains import Toolchain
from debate.subject.screening import mask
from debate.subject.walk import walk

# Go names each test and gives no total, so far more output is read than is kept.
LIMITS = Limits(seconds=300, memory=2048 * MB, processes=512, output=4 * MB, disk=1024 * MB)
LARGEST_COPY_BYTES = 200 * MB
KEPT_OUTPUT_BYTES = 6000

_PROGRAMS = ".sandbox-bin"
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TIMING = re.compile(
    r" in [\d.]+s\b| \([\d.]+ ?m?s\)|\t[\d.]+s$| \d+ms$"
    r"|^(?:[#\u2139] | +)duration_ms:? [\d.]+\n|^(?:Time:|   Start at|   Duration)  .*\n",
    re.M,
)


def run_suite(root: Path, command: str | None, left_out: Collection[Path] = ()) -> tuple[SuiteRun, str]:
    """The run, and its output trimmed and masked. Without a command, every runner that applies is run."""
    root = root.resolve()
    if problem := jail.unavailable():
        return _not_run(command or "", problem), ""
    try:
        files = _copy(root, left_out)
    except InputError as error:
        return _not_run(command or "", str(error)), ""
    if command:
        return _run(command, files, [found for runner in RUNNERS if (found := runner.toolchain(root))])
    runs = []
    for runner in RUNNERS:
        if not runner.applies(files):
            continue
        if toolchain := runner.toolchain(root):
            runs.append(_run(runner.command, files, [toolchain]))
        else:
            program = runner.command.split()[0]
            runs.append((_not_run(runner.command, f"{program} is not installed; install it."), ""))
    if not runs:
        return _not_run("", "No tests were found; if there are some, give --test-command."), ""
    return _combined([run for run, _ in runs]), "\n".join(output for _, output in runs if output)


def _copy(root: Path, left_out: Collection[Path]) -> Files:
    files, size = {}, 0
    for path in walk(root, left_out):
        with suppress(OSError):
            if path.is_symlink() or not path.is_file():
                continue
            size += path.stat().st_size
            if size > LARGEST_COPY_BYTES:
                limit = f"{LARGEST_COPY_BYTES // MB} MB"
                raise InputError(f"The files pass the limit of {limit}; list build products in .gitignore.")
            files[path.relative_to(root).as_posix()] = path.read_bytes()
    return files


def _run(command: str, files: Files, toolchains: Sequence[Toolchain]) -> tuple[SuiteRun, str]:
    copy: dict[str, str | bytes] = dict(files)
    mounts: dict[str, Path] = {}
    # CI keeps runners out of their watch mode.
    environment = {"PATH": f"{walls.COPY}/{_PROGRAMS}:{walls.PATH}", "CI": "true", "NO_COLOR": "1"}
    for toolchain in toolchains:
        mounts |= toolchain.mounts
        environment |= toolchain.environment
        for name, target in toolchain.programs.items():
            copy[f"{_PROGRAMS}/{name}"] = f'#!/bin/sh\nexec {target} "$@"\n'
    outcome = jail.run(["sh", "-c", command], copy, LIMITS, mounts, environment)
    # Masked before it is trimmed, since half a secret would not be recognised.
    output = mask(printable(_COLOUR.sub("", outcome.output).replace("\r\n", "\n")))
    kept = BoundedOutput(KEPT_OUTPUT_BYTES)
    # Timings would make the same run look like new evidence each time.
    kept.add(_TIMING.sub("", output).encode())
    return _interpreted(mask(command), outcome, output, files), str(kept)


def _interpreted(command: str, outcome: Outcome, output: str, paths: Collection[str]) -> SuiteRun:
    if outcome.status != "ran":
        return _not_run(command, outcome.detail)
    counts = read_counts(output)
    counted = bool(counts and counts["passed"] + counts["failed"])
    failed = bool(outcome.exit_code or (counts and counts["failed"]))
    if failed and (reason := obstacle(output, paths, counted=counted)):
        return _not_run(command, reason)
    if counts and counted:
        return SuiteRun(
            status="failed" if failed else "passed",
            command=command,
            passed=counts["passed"],
            failed=counts["failed"],
            skipped=counts["skipped"],
            detail=f"It exited with {outcome.exit_code}." if failed and not counts["failed"] else "",
        )
    if not failed and (counts is not None or re.search(r"no test files|no tests to run", output)):
        skipped = counts and counts["skipped"]
        return _not_run(command, "Every test was skipped." if skipped else "No tests were found.")
    detail = f"It exited with {outcome.exit_code} and printed no test counts."
    return SuiteRun(status="failed" if failed else "passed", command=command, detail=detail)


def _combined(runs: Sequence[SuiteRun]) -> SuiteRun:
    if len(runs) == 1:
        return runs[0]
    statuses = {run.status for run in runs}
    counted = [run for run in runs if run.passed is not None]
    return SuiteRun(
        status="failed" if "failed" in statuses else "passed" if "passed" in statuses else "not_run",
        command="; ".join(run.command for run in runs),
        passed=sum(run.passed or 0 for run in counted) if counted else None,
        failed=sum(run.failed or 0 for run in counted) if counted else None,
        skipped=sum(run.skipped or 0 for run in counted) if counted else None,
        detail=" ".join(f"{run.command}: {run.summary()}" for run in runs if run.detail),
    )


def _not_run(command: str, reason: str) -> SuiteRun:
    return SuiteRun(status="not_run", command=mask(command), detail=reason)
