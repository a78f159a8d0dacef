"""The test runners that are recognised without --test-command."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from debate.sandbox import toolchains

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Runner:
    command: str
    applies: Callable[[Files], bool]
    toolchain: Callable[[Path], toolchains.Toolchain | None]


def _has_python_tests(files: Files) -> bool:
    return any(re.search(r"(?:^|/)test_[^/]*\.py$|_test\.py$", name) for name in files)


def _has_test_script(files: Files) -> bool:
    try:
        script = json.loads(files["package.json"])["scripts"]["test"]
    except (KeyError, TypeError, ValueError, RecursionError):
        return False
    # `npm init` writes a script that only fails.
    return isinstance(script, str) and bool(script.strip()) and "no test specified" not in script


def _has_go_tests(files: Files) -> bool:
    return "go.mod" in files and any(name.endswith("_test.go") for name in files)


RUNNERS = (
    Runner("pytest --tb=short", _has_python_tests, toolchains.for_python),
    Runner("npm test", _has_test_script, toolchains.for_node),
    Runner("go test -v ./...", _has_go_tests, toolchains.for_go),
    Runner("cargo test --workspace --no-fail-fast", lambda files: "Cargo.toml" in files, toolchains.for_rust),
)
