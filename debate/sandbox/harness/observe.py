"""Runs a Python exhibit, and records whether its own assertion failed.

It runs under the project's interpreter, which may be older than ours.
"""

from __future__ import annotations

import importlib
import os
import re
import runpy
import site
import sys
import traceback
import unittest
from pathlib import Path
from typing import Any, Callable  # noqa: UP035

EXHIBIT = os.environ["EXHIBIT_FILE"]
# These raise on behalf of their caller.
HELPERS = re.compile(
    r"(unittest|_pytest|pytest_mock|numpy\.testing|pandas\._testing|django\.test|importlib)\b"
)
MISSING = re.compile(
    r"(Import|ModuleNotFound)Error|AttributeError: (?!'NoneType').* has no attribute"
    r"|TypeError: .*\(\) .*argument"
)


def record(event: str) -> None:
    with Path(os.environ["EXHIBIT_EVENTS"]).open("a") as events:
        events.write(f"{event} ")


def record_failure(error: BaseException) -> None:
    if type(error).__name__ == "CollectError":
        error = error.__cause__ or error
    files = [
        frame.f_code.co_filename
        for frame, _ in traceback.walk_tb(error.__traceback__)
        if not HELPERS.match(str(frame.f_globals.get("__name__")))
    ]
    if not files or os.path.realpath(files[-1]) != EXHIBIT:
        return
    # `pytest.fail`, and `pytest.raises` when nothing is raised, give Failed.
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":
        record("assertion_failed")
    elif MISSING.match(f"{type(error).__name__}: {error}"):
        record("code_missing")


class Plugin:
    def pytest_runtest_makereport(self, call: Any) -> None:
        if call.when == "call" and not call.excinfo:
            record("passed")

    def pytest_exception_interact(self, call: Any) -> None:
        record_failure(call.excinfo.value)


def observe_unittest() -> None:
    def observed(method: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: Any) -> None:
            if isinstance(arguments[-1], tuple):
                record_failure(arguments[-1][1])
            else:
                record("passed")
            method(*arguments)

        return call

    for name in ("addSuccess", "addFailure", "addError", "addSubTest"):
        setattr(unittest.TestResult, name, observed(getattr(unittest.TestResult, name)))


def main(runner: str, path: str) -> None:
    sys.path[0] = str(Path(EXHIBIT).parent if runner == "script" else Path.cwd())
    for folder in os.environ["EXHIBIT_PACKAGES"].split(":"):
        site.addsitedir(folder)
    observe_unittest()
    if runner == "pytest":
        import pytest

        # The project's `addopts` could deselect the exhibit's tests.
        sys.exit(pytest.main(["-qs", "--tb=short", "-o", "addopts=", path], [Plugin()]))
    sys.argv = [path]
    try:
        if runner == "unittest":
            # Imported here, since unittest's loader would replace the error of an import that fails.
            unittest.main(importlib.import_module(path[: -len(".py")].replace("/", ".")))
        runpy.run_path(EXHIBIT, run_name="__main__")
    except Exception as error:
        record_failure(error)
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != EXHIBIT:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
