"""The languages' runtimes and test runners, and what each needs inside the sandbox.

Home folders such as ~/.cargo hold tokens, so they are never mounted.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from debate.sandbox.bubblewrap import COPY
from debate.subject.source import real_path

PYTHON = Path(sys.executable).resolve()
PYTHON_PACKAGES = "/opt/python-packages"
# Runners start a worker for each core, which would pass the process limit on a large machine.
_WORKERS = "4"

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Toolchain:
    # The programs to put on the PATH, each with the command that it stands for.
    programs: dict[str, str]
    mounts: dict[str, Path]
    environment: dict[str, str] = field(default_factory=dict)


def python_mounts() -> dict[str, Path]:
    # A prefix may be the home folder or the project, so only the interpreter and its libraries are shown.
    libraries = [Path(sys.base_prefix, name) for name in ("lib", sys.platlibdir)]
    shown = {str(place): path for path in libraries if path.is_dir() for place in (path, path.resolve())}
    return shown | {str(PYTHON): PYTHON, PYTHON_PACKAGES: Path(sysconfig.get_path("purelib"))}


def find_python(name: str, outside: Path | None) -> tuple[Path, dict[str, Path]]:
    """An interpreter such as python3.12 from the user's PATH, else our own, and what to mount for it.

    Never the one that a virtual environment names, which could be any file of the host.
    """
    found = shutil.which(name)
    if name == f"python3.{sys.version_info.minor}" or not found:
        return PYTHON, {}
    python = Path(found).resolve()
    libraries = python.parent.parent / "lib"
    if (outside and Path(found).absolute().is_relative_to(outside)) or not (
        libraries / name / "os.py"
    ).exists():
        return PYTHON, {}
    return python, {str(path): path for path in (python, libraries)}


def find_node() -> tuple[Path | None, str]:
    """The real binary, since PATH may hold a version manager's shim, and the flags that it knows."""
    found = shutil.which("node")
    return _inspect_node(found) if found else (None, "")


@cache
def _inspect_node(node: str) -> tuple[Path | None, str]:
    script = "[process.execPath, ...process.allowedNodeEnvironmentFlags].join('\\n')"
    try:
        # Not in the subject's folder, whose files could tell a shim what to run.
        answer = subprocess.check_output([node, "-p", script], cwd="/", text=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return None, ""
    path, _, flags = answer.partition("\n")
    return Path(path).resolve(), flags


def node_mounts(node: Path) -> dict[str, Path]:
    """The binary, and the libraries beside it that a conda or Homebrew build needs."""
    libraries = node.parent.parent / "lib"
    return {str(path): path for path in ([node, libraries] if any(libraries.glob("libnode.so*")) else [node])}


def _python_toolchain(root: Path) -> Toolchain:
    interpreter, mounts = shlex.quote(str(PYTHON)), python_mounts()
    search = [COPY, f"{COPY}/src", PYTHON_PACKAGES]
    packages = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    if installed := _own_folder(root, f".venv/{packages}") or _own_folder(root, f"venv/{packages}"):
        mounts["/opt/entry-packages"] = installed
        search.insert(-1, "/opt/entry-packages")
    return Toolchain(
        {"python": interpreter, "python3": interpreter, "pytest": f"{interpreter} -m pytest"},
        mounts,
        {"PYTHONPATH": ":".join(search), "PYTHONUNBUFFERED": "1", "OPENBLAS_NUM_THREADS": "1"},
    )


def _node_toolchain(root: Path) -> Toolchain | None:
    binary, _ = find_node()
    if binary is None:
        return None
    programs, mounts = {"node": shlex.quote(str(binary))}, node_mounts(binary)
    for name in ("npm", "npx"):
        script = real_path(binary.with_name(name))
        if script.name == f"{name}-cli.js":
            programs[name] = shlex.join([str(binary), str(script)])
            mounts[str(script.parent.parent)] = script.parent.parent
    if installed := _own_folder(root, "node_modules"):
        # Above the copy, where Node and npm still look, so that runners can write their caches in the copy.
        mounts["/tmp/node_modules"] = installed
    return Toolchain(programs, mounts, {"npm_config_offline": "true", "npm_config_update_notifier": "false"})


def _go_toolchain(root: Path) -> Toolchain | None:
    home = _toolchain_home("go", "env", "GOROOT")
    if home is None:
        return None
    return Toolchain(
        {name: shlex.quote(str(home / "bin" / name)) for name in ("go", "gofmt")},
        {str(home): home},
        {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOMAXPROCS": _WORKERS},
    )


def _rust_toolchain(root: Path) -> Toolchain | None:
    home = _toolchain_home("rustc", "--print", "sysroot")
    if home is None or not (home / "bin/cargo").exists():
        return None
    return Toolchain(
        {name: shlex.quote(str(home / "bin" / name)) for name in ("cargo", "rustc", "rustdoc")},
        {str(home / name): home / name for name in ("bin", "lib", "libexec") if (home / name).is_dir()},
        # Debug information would fill the disk.
        {"CARGO_NET_OFFLINE": "true", "CARGO_BUILD_JOBS": _WORKERS, "CARGO_PROFILE_DEV_DEBUG": "0"},
    )


def _own_folder(root: Path, name: str) -> Path | None:
    """Through a link, an entry could have any folder of the host mounted."""
    folder = real_path(root / name)
    return folder if folder.is_relative_to(root) and folder.is_dir() else None


@cache
def _toolchain_home(*command: str) -> Path | None:
    try:
        # Not in the entry's folder, whose files could tell a version manager what to run.
        answer = subprocess.check_output(command, cwd="/", text=True, timeout=30, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.SubprocessError):
        return None
    return Path(answer.strip()).resolve() if answer.strip() else None


@dataclass(frozen=True)
class Runner:
    command: str
    applies: Callable[[Files], bool]
    toolchain: Callable[[Path], Toolchain | None]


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


# Those that are recognised without --test-command.
RUNNERS = (
    Runner("pytest --tb=short", _has_python_tests, _python_toolchain),
    Runner("npm test", _has_test_script, _node_toolchain),
    Runner("go test -v ./...", _has_go_tests, _go_toolchain),
    Runner("cargo test --workspace --no-fail-fast", lambda files: "Cargo.toml" in files, _rust_toolchain),
)
