"""What each language's tests need inside the sandbox. Homes such as ~/.cargo hold tokens, and stay out."""

import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from debate.sandbox import node, python, walls
from debate.subject.source import real_path

# Runners start a worker for each core, which would pass the process limit on a large machine.
_WORKERS = "4"


@dataclass(frozen=True)
class Toolchain:
    # The programs to put on the PATH, each with the command that it stands for.
    programs: dict[str, str]
    mounts: dict[str, Path]
    environment: dict[str, str] = field(default_factory=dict)


def for_python(root: Path) -> Toolchain:
    interpreter, mounts = shlex.quote(str(python.INTERPRETER)), python.mounts()
    search = [walls.COPY, f"{walls.COPY}/src", python.PACKAGES]
    packages = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    if installed := _own_folder(root, f".venv/{packages}") or _own_folder(root, f"venv/{packages}"):
        mounts["/opt/entry-packages"] = installed
        search.insert(-1, "/opt/entry-packages")
    return Toolchain(
        {"python": interpreter, "python3": interpreter, "pytest": f"{interpreter} -m pytest"},
        mounts,
        {"PYTHONPATH": ":".join(search), "PYTHONUNBUFFERED": "1", "OPENBLAS_NUM_THREADS": "1"},
    )


def for_node(root: Path) -> Toolchain | None:
    found = shutil.which("node")
    binary = node.inspect(found)[0] if found else None
    if binary is None:
        return None
    programs, mounts = {"node": shlex.quote(str(binary))}, node.runtime_mounts(binary)
    for name in ("npm", "npx"):
        script = real_path(binary.with_name(name))
        if script.name == f"{name}-cli.js":
            programs[name] = shlex.join([str(binary), str(script)])
            mounts[str(script.parent.parent)] = script.parent.parent
    if installed := _own_folder(root, "node_modules"):
        # Above the copy, where Node and npm still look, so that runners can write their caches in the copy.
        mounts["/tmp/node_modules"] = installed
    return Toolchain(programs, mounts, {"npm_config_offline": "true", "npm_config_update_notifier": "false"})


def for_go(root: Path) -> Toolchain | None:
    home = _ask("go", "env", "GOROOT")
    if home is None:
        return None
    return Toolchain(
        {name: shlex.quote(str(home / "bin" / name)) for name in ("go", "gofmt")},
        {str(home): home},
        {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOMAXPROCS": _WORKERS},
    )


def for_rust(root: Path) -> Toolchain | None:
    home = _ask("rustc", "--print", "sysroot")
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
def _ask(*command: str) -> Path | None:
    try:
        # Not in the entry's folder, whose files could tell a version manager what to run.
        answer = subprocess.check_output(command, cwd="/", text=True, timeout=30, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.SubprocessError):
        return None
    return Path(answer.strip()).resolve() if answer.strip() else None
