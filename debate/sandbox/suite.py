"""Runs an entry's own tests on a copy in the sandbox, and reads what the runner printed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from debate.protocol.errors import InputError
from debate.protocol.snapshot import SuiteRun
from debate.protocol.text import one_line, printable
from debate.sandbox import bubblewrap
from debate.sandbox.limits import MB, BoundedOutput, Limits, Outcome
from debate.sandbox.toolchains import RUNNERS, Files, Toolchain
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

_MEANINGS = {
    "passed": ("passed", "passing", "pass", "xpassed"),
    "failed": (
        "failed",
        "failing",
        "fail",
        "error",
        "errors",
        "failures",
        "cancelled",
        "unexpected successes",
    ),
    "skipped": ("skipped", "skip", "pending", "ignored", "todo", "xfailed", "expected failures"),
}
_OUTCOME = {word: outcome for outcome, words in _MEANINGS.items() for word in words}

# Lines that read "3 passed, 1 failed".
_SUMMARIES = (
    r"^(?:=+ )?((?:\d{1,9} [a-z ]{1,20}, )*\d{1,9} [a-z ]{1,20}) in [\d.]+s\b",  # pytest
    r"^Tests: +(.*\d total)$",  # jest
    r"^ +Tests  (.*) \(\d+\)$",  # vitest
    r"^  (\d+ (?:passing|failing|pending))(?: \(\w+\))?$",  # mocha
    r"^test result: \w+\. (.*)",  # cargo
)
_NODE = r"^[#\u2139] (pass|fail|cancelled|skipped|todo) (\d{1,9})$"
_UNITTEST = r"^Ran (\d{1,9}) tests? in .*\n\n(?:OK|FAILED|NO TESTS RAN)(.*)"
_GO = r"^ *--- (PASS|FAIL|SKIP): (\S+) \("

_DEPENDENCY = "A dependency is missing"
_TOOLCHAIN = "The toolchain is missing or too old"
_NETWORK = "The tests need the network, which the sandbox lacks"
_NO_TESTS = "No tests were found"

# Output which shows that a suite could not run here.
_ANYWHERE = {
    r"Cannot find (?:module|package) '(?![./])[^'\n]+'": _DEPENDENCY,
    r"Failed to (?:resolve import|load url) \"?(?![./])[\w@][^\s\"]*": _DEPENDENCY,
    r"async def functions are not natively supported": _DEPENDENCY,
    r"fixture '(?:mocker|benchmark|httpx_mock|requests_mock|django_\w+)' not found": _DEPENDENCY,
    r"module lookup disabled by GOPROXY=off|missing go\.sum entry|no required module provides": _DEPENDENCY,
    r"^note: module requires Go .*|go\.mod requires go >= \S+|invalid go version": _TOOLCHAIN,
    r"is not in (?:GOROOT|std)|linker `\S+` not found|\"gcc\": executable file not found": _TOOLCHAIN,
    r"Temporary failure in name resolution|getaddrinfo EAI_AGAIN|[Nn]etwork is unreachable": _NETWORK,
}
# A test may well print these, so they count only when no test was reported.
_BEFORE_ANY_TEST = {
    r"no matching package named `\S+`|failed to (?:download|get) `[^`\n]+`|ENOTCACHED": _DEPENDENCY,
    r"error: unrecognized arguments: .*|Missing required plugins: .*": _DEPENDENCY,
    r"requires rustc \S+|feature `edition\d+` is required|may not be used on the \w+ release": _TOOLCHAIN,
    r"^(?:\S*sh|\S*env): .{0,200}(?:not found|No such file or directory)$": "A program is missing",
    r"no tests ran|No tests? (?:files )?found|Missing script: \"test\"|no test specified": _NO_TESTS,
}
_PYTHON_MODULE = re.compile(r"No module named '?([\w.]+)")


def run_suite(root: Path, command: str | None, left_out: Collection[Path] = ()) -> tuple[SuiteRun, str]:
    """The run, and its output trimmed and masked. Without a command, every runner that applies is run."""
    root = root.resolve()
    if problem := bubblewrap.unavailable():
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
    environment = {"PATH": f"{bubblewrap.COPY}/{_PROGRAMS}:{bubblewrap.PATH}", "CI": "true", "NO_COLOR": "1"}
    for toolchain in toolchains:
        mounts |= toolchain.mounts
        environment |= toolchain.environment
        for name, target in toolchain.programs.items():
            copy[f"{_PROGRAMS}/{name}"] = f'#!/bin/sh\nexec {target} "$@"\n'
    outcome = bubblewrap.run(["sh", "-c", command], copy, LIMITS, mounts, environment)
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
    if failed and (reason := _why_not_run(output, paths, counted=counted)):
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


def read_counts(output: str) -> Counter[str] | None:
    """Passed, failed and skipped, summed over every summary in the output. None if there is none."""
    found = [*_summary_counts(output), *_unittest_counts(output), *_go_counts(output)]
    found += [(word, int(number)) for word, number in re.findall(_NODE, output, re.M)]
    counts: Counter[str] = Counter()
    for word, number in found:
        if word in _OUTCOME:
            counts[_OUTCOME[word]] += number
    return counts if found else None


def _summary_counts(output: str) -> Iterator[tuple[str, int]]:
    for pattern in _SUMMARIES:
        for line in re.findall(pattern, output, re.M):
            yield from ((word, int(number)) for number, word in re.findall(r"(\d{1,9}) ([a-z]+)", line))


def _unittest_counts(output: str) -> Iterator[tuple[str, int]]:
    for total, rest in re.findall(_UNITTEST, output, re.M):
        others = [(word, int(number)) for word, number in re.findall(r"(\w+(?: \w+)?)=(\d{1,9})", rest)]
        yield from others
        # Each failing subtest is counted, so failures can outnumber tests.
        yield "passed", max(0, int(total) - sum(number for _, number in others))


def _go_counts(output: str) -> Iterator[tuple[str, int]]:
    results = re.findall(_GO, output, re.M)
    # A test that has subtests only repeats their outcome.
    parents = {(word, name.rpartition("/")[0]) for word, name in results}
    yield from ((word.lower(), 1) for word, name in results if (word, name) not in parents)


def _why_not_run(output: str, paths: Collection[str], *, counted: bool) -> str | None:
    """Why the suite could not run here, or None if the failure is the code's own."""
    own = {path.removeprefix("src/").split("/")[0].removesuffix(".py") for path in paths}
    for module in _PYTHON_MODULE.findall(output):
        package, dot, _ = module.partition(".")
        # A module missing from the entry's own package is the entry's fault.
        if not (dot and package in own):
            return f"{_DEPENDENCY} (no module named {one_line(module, 80)})."
    for pattern, reason in (_ANYWHERE if counted else _ANYWHERE | _BEFORE_ANY_TEST).items():
        if match := re.search(pattern, output, re.M):
            return f"{reason} ({one_line(match[0], 120)})."
    return None
