"""Runs the small program that a judge submits as evidence."""

import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from debate.sandbox import bubblewrap, toolchains
from debate.sandbox.bubblewrap import COPY
from debate.sandbox.limits import DEFAULT_LIMITS, Limits, Outcome
from debate.sandbox.reproduction import Reproduction
from debate.sandbox.workspace import Workspace

# What judges are told under protocol 1, whose prompts never change.
GUIDE = (
    "An exhibit is one short Python, JavaScript or TypeScript program, run from the root of a copy of the "
    "subject with no network, no input and no way to install packages. Import the real code by its path "
    "(`from shop.cart import total`, `require('./lib/cart.js')`, `import { total } from './src/cart'`) "
    "instead of pasting it. Print what you expected and what you got, then assert it with plain `assert` or "
    "`node:assert`, so that the program fails only if the subject is wrong."
)

# A test runner takes a while to start.
RUNNER_LIMITS = Limits(seconds=60)

_HARNESS = f"{COPY}/.exhibit"
_EVENTS, _REPORT = "/tmp/exhibit-events", "/tmp/exhibit-report.json"
_EVENTS_MARK = "\n[exhibit events] "
# Frames of Node and the harness, and notices about our options, would push the failure out of view.
_NOISE = re.compile(
    rf"\n +at (.* \()?(async )?(node:|{re.escape(_HARNESS)}/)[^\s)]*\)?"
    r"|\n(JSON report written to |Test results written to: |Force exiting Jest: ).*"
)
_SCRIPT = """
cd {folder} && {command}
code=$?
{afterwards}
printf %s {mark}
tr ' ' '\\n' 2>/dev/null <{events} | sort -u
exit $code
"""


@dataclass(frozen=True)
class Trial:
    ended: Outcome
    outcome: Literal["passed", "assertion_failed", "error", "not_run"]
    code_missing: bool = False
    # It used a name of a CommonJS package that Node would not show to an ES module.
    needs_commonjs: bool = False


@dataclass(frozen=True)
class _Launch:
    command: list[str]
    mounts: dict[str, Path]
    environment: dict[str, str]
    afterwards: tuple[str, ...] = ("true",)


def run_exhibit(exhibit: Reproduction, workspace: Workspace, limits: Limits | None = None) -> Trial:
    launch = bubblewrap.unavailable() or (_python if exhibit.language == "python" else _node)(
        exhibit, workspace
    )
    if isinstance(launch, str):
        return Trial(Outcome("not_run", detail=launch), "not_run")
    files = {**workspace.files, workspace.inside(exhibit.path): exhibit.program}
    for name in ("observe.py", "observe.cjs", "loader.cjs"):
        files[f".exhibit/{name}"] = (Path(__file__).parent / "harness" / name).read_text("utf-8")
    script = _SCRIPT.format(
        folder=shlex.quote(f"./{workspace.inside(exhibit.folder)}"),
        command=shlex.join(launch.command),
        afterwards=shlex.join(launch.afterwards),
        mark=shlex.quote(_EVENTS_MARK),
        events=_EVENTS,
    )
    ended = bubblewrap.run(
        ["sh", "-c", script],
        files,
        limits or (DEFAULT_LIMITS if exhibit.runner == "script" else RUNNER_LIMITS),
        launch.mounts,
        launch.environment
        | {"EXHIBIT_FILE": f"{COPY}/{workspace.inside(exhibit.path)}", "EXHIBIT_EVENTS": _EVENTS},
        # Editable installs and some links name the project by its absolute path.
        alias=workspace.top,
    )
    return _trial(ended, exhibit)


def _trial(ended: Outcome, exhibit: Reproduction) -> Trial:
    if ended.status == "not_run":
        return Trial(ended, "not_run")
    output, marked, events = ended.output.rpartition(_EVENTS_MARK)
    if not marked:
        return Trial(ended, "error")
    ended = replace(ended, output=_NOISE.sub("", output))
    needs_commonjs = "hidden_name" in events.split()
    # Whatever the exit code, which `unittest.main(exit=False)` leaves at 0.
    if "assertion_failed" in events.split():
        return Trial(ended, "assertion_failed", needs_commonjs=needs_commonjs)
    checked = exhibit.runner == "script" or "passed" in events.split()
    if ended.exit_code == 0 and checked:
        return Trial(ended, "passed", needs_commonjs=needs_commonjs)
    return Trial(ended, "error", "code_missing" in events.split(), needs_commonjs)


def _python(exhibit: Reproduction, workspace: Workspace) -> _Launch:
    python, mounts = toolchains.PYTHON, toolchains.python_mounts()
    folder = f"{COPY}/{workspace.inside(exhibit.folder)}"
    environment = {
        "PYTHONPATH": f"{folder}:{folder}/src",
        "PYTHONUNBUFFERED": "1",
        # NumPy would start a thread for each core, and pass the process limit on a large machine.
        "OPENBLAS_NUM_THREADS": "1",
        "EXHIBIT_PACKAGES": toolchains.PYTHON_PACKAGES,
        # Our own packages bring plugins that the project does not have.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    if venv := workspace.site_packages(exhibit.folder):
        packages = venv[1]
        python, interpreter = toolchains.find_python(packages.parent.name, outside=workspace.top)
        mounts |= interpreter | {"/opt/project-packages": packages}
        if exhibit.runner == "pytest" and not (packages / "pytest").is_dir():
            environment["EXHIBIT_PACKAGES"] = f"/opt/project-packages:{toolchains.PYTHON_PACKAGES}"
        else:
            environment["EXHIBIT_PACKAGES"] = "/opt/project-packages"
            del environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    return _Launch([str(python), f"{_HARNESS}/observe.py", exhibit.runner, exhibit.file], mounts, environment)


def _node(exhibit: Reproduction, workspace: Workspace) -> _Launch | str:
    """Or why it cannot be run."""
    node, flags = toolchains.find_node()
    if node is None:
        return "Node is missing: install it (`apt install nodejs`)."
    mounts = toolchains.node_mounts(node) | workspace.node_folders
    environment = {"PATH": f"{node.parent}:/usr/bin:/bin", "NO_COLOR": "1", "CI": "true"}
    observer = f"{_HARNESS}/observe.cjs"
    command = [str(node), "--no-warnings", "--require", observer]
    if exhibit.runner in ("vitest", "jest"):
        runner = workspace.node_program(exhibit.runner, exhibit.folder)
        if runner is None:
            return f"{exhibit.runner} is not installed in the project: use node:test or a plain program."
        options = {
            "vitest": ["--no-cache", "--reporter=default", "--reporter=json", "--coverage.enabled=false"],
            "jest": ["--runInBand", "--forceExit", "--json", "--coverage=false"],
        }[exhibit.runner]
        command += [f"{COPY}/{runner}", *exhibit.options, exhibit.file, *options, f"--outputFile={_REPORT}"]
        return _Launch(command, mounts, environment, (str(node), observer, _REPORT))

    if exhibit.compiled:
        if esbuild := shutil.which("esbuild"):
            program = Path(esbuild).resolve()
            # npm's esbuild is a launcher that looks for its binary in a neighbouring package.
            packages = [folder for folder in program.parents if folder.name == "node_modules"]
            mounts |= {str(path): path for path in packages[:1] or [program]}
            environment["EXHIBIT_ESBUILD"] = str(program)
        elif exhibit.language == "typescript" and not re.search(
            r"--(no-)?(experimental-)?strip-types", flags
        ):
            return "TypeScript needs esbuild (`apt install esbuild`) or Node 22.18 or later."
        command += ["--enable-source-maps", "--require", f"{_HARNESS}/loader.cjs"]
        if exhibit.path.endswith(".mts"):
            # Any --import makes Node start the program as a module, whatever its ending.
            command += ["--import", "node:module"]
    if exhibit.runner == "node:test":
        for reporter in ("spec", observer):
            command += [f"--test-reporter={reporter}", "--test-reporter-destination=stdout"]
    return _Launch([*command, exhibit.file], mounts, environment)
