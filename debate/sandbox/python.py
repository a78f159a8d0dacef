"""Runs a Python exhibit with this program's own interpreter and packages."""

import ast
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from debate.sandbox import jail, walls
from debate.sandbox.outcome import Limits, Outcome

INTERPRETER = Path(sys.executable).resolve()
PACKAGES = "/opt/python-packages"
# The subject's configuration could deselect the exhibit's tests.
_PYTEST = ["-m", "pytest", "-qs", "--tb=short", "-c", "/dev/null", "--rootdir=.", "--noconftest"]


def run(stem: str, code: str, files: Mapping[str, str | bytes], limits: Limits) -> Outcome:
    as_tests = _only_defines_tests(code)
    environment = {
        "PYTHONPATH": f"{walls.COPY}:{walls.COPY}/src:{PACKAGES}",
        "PYTHONUNBUFFERED": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        # NumPy would start a thread for each core, and pass the process limit on a large machine.
        "OPENBLAS_NUM_THREADS": "1",
    }
    command = [str(INTERPRETER), *(_PYTEST if as_tests else []), f"{stem}.py"]
    return jail.run(command, {**files, f"{stem}.py": code}, limits, mounts(), environment)


def mounts() -> dict[str, Path]:
    # A prefix may be the home folder or the project, so only the interpreter and its libraries are shown.
    libraries = [Path(sys.base_prefix, name) for name in ("lib", sys.platlibdir)]
    shown = {str(place): path for path in libraries if path.is_dir() for place in (path, path.resolve())}
    return shown | {str(INTERPRETER): INTERPRETER, PACKAGES: Path(sysconfig.get_path("purelib"))}


def _only_defines_tests(code: str) -> bool:
    """As a script, such an exhibit would check nothing and still succeed."""
    try:
        statements = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    tests: set[str] = set()
    used: set[str] = set()
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            if statement.name.startswith("test"):
                tests.add(statement.name)
        elif isinstance(statement, ast.ClassDef):
            methods = [node.name for node in statement.body if isinstance(node, ast.FunctionDef)]
            if any(name.startswith("test") for name in methods):
                tests.add(statement.name)
        else:
            used |= {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return bool(tests) and not used & (tests | {"__name__"})
