"""Where an exhibit is saved and what runs it, in the sandbox and in the real project alike."""

import ast
import posixpath
import re
import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from debate.protocol.defect import Language
from debate.sandbox.workspace import Workspace

Runner = Literal["script", "pytest", "unittest", "node:test", "vitest", "jest"]

_NAMED_PATH = re.compile(r"\s*(?:#|//) *path: *((?:\w[\w.-]{0,60}/){0,12}\w[\w.-]{0,60})\s")
_MODULE_SYNTAX = re.compile(r"^\s*(import\s*[\s{*\"']|export[\s{])", re.MULTILINE)
_OWN_IMPORT = re.compile(r"""\b(require|import|from)\s*\(?\s*["']((?:\.\.?|[@~])/[^"'\n]*)""")
_REQUIRE = 'import { createRequire } from "node:module";\nconst require = createRequire(import.meta.url);\n'


@dataclass(frozen=True)
class Reproduction:
    language: Language
    program: str
    runner: Runner
    # From the project's root: the file, and the package in which the command starts.
    path: str
    folder: str
    # Whether Node needs help to load the exhibit or the subject.
    compiled: bool = False

    @property
    def file(self) -> str:
        return posixpath.relpath(f"/{self.path}", f"/{self.folder}")

    @property
    def options(self) -> list[str]:
        """What vitest or jest is told before the file's name."""
        if self.runner == "jest":
            return ["--runTestsByPath"]
        return ["run"] if _imports(self.program, "vitest") else ["run", "--globals=true"]

    def command(self, workspace: Workspace, as_commonjs: bool = False) -> str:
        target = self.file
        if self.language == "python":
            start = self._python(workspace)
        elif self.runner in ("vitest", "jest"):
            start = shlex.join(["npx", self.runner, *self.options])
        elif as_commonjs:
            start, target = "npx tsx -e", f'require("./{self.file}")'
        else:
            start = "npx tsx" if self.compiled else "node"
        command = f"{start} {shlex.quote(target)}"
        return command if self.folder == "." else f"(cd {shlex.quote(self.folder)} && {command})"

    def _python(self, workspace: Workspace) -> str:
        venv = workspace.site_packages(self.folder)
        start = shlex.quote(f"{venv[0]}/bin/python") if venv else "python3"
        if self.runner != "script":
            # The project's `addopts` could deselect the exhibit's tests.
            start += " -m pytest -o addopts=" if self.runner == "pytest" else " -m unittest"
        sources = posixpath.normpath(f"{self.folder}/src")
        if any(name.startswith(f"{sources}/") and name.endswith(".py") for name in workspace.own):
            return f"PYTHONPATH=.:src {start}"
        return f"PYTHONPATH=. {start}" if "/" in self.file and self.runner == "script" else start


def reproduction_of(language: Language, program: str, workspace: Workspace) -> Reproduction:
    """A first line such as `# path: tests/test_cart.py` says where the program belongs."""
    named = _NAMED_PATH.match(program)
    path = PurePosixPath(named[1]) if named and workspace.may_hold(named[1]) else None
    manifest = "pyproject.toml" if language == "python" else "package.json"
    packages = (str(each) for each in (path.parents if path else ()) if str(each / manifest) in workspace.own)
    folder = next(packages, ".")
    if language == "python":
        runner = _python_runner(program, workspace)
        path = path.with_suffix(".py") if path else _python_path(runner, workspace)
        return Reproduction(language, program, runner, _unused(path, workspace), folder)

    runner, kind = _node_runner(program, workspace, folder), "ts" if language == "typescript" else "js"
    if runner in ("vitest", "jest"):
        return Reproduction(
            language,
            program,
            runner,
            _unused(path or PurePosixPath(f"exhibit.test.{kind}"), workspace),
            folder,
        )
    imports, requires = _MODULE_SYNTAX.search(program), re.search(r"\brequire\(", program)
    compiled = kind == "ts" or _needs_compiling(program, workspace.inside(str(path or "exhibit")), workspace)
    # TypeScript may use `import` in either kind of module, and follows its package.
    is_module = _must_be_module(program) or (
        _is_module_package(workspace, folder) if kind == "ts" else imports
    )
    if is_module and requires and "createRequire" not in program:
        program = _REQUIRE + program
    # Not .cts, from which tsx cannot load the project's other TypeScript files.
    common = ".ts" if kind == "ts" else ".cjs"
    path = (path or PurePosixPath("exhibit")).with_suffix(f".m{kind}" if is_module else common)
    return Reproduction(language, program, runner, _unused(path, workspace), folder, compiled)


def _unused(path: PurePosixPath, workspace: Workspace) -> str:
    """It must neither replace nor shadow a file of the project, even one that git ignores."""
    beside = [PurePosixPath(name) for name in (*workspace.own, *workspace.listing(str(path.parent)))]
    stem, dot, rest = path.name.partition(".")
    tests = dot + rest.rpartition(".")[0] if "." in rest else ""
    taken = {str(name.with_suffix("")) for name in beside} | {
        str(up) for name in beside for up in name.parents
    }
    while str(path.parent / f"{stem}{tests}") in taken:
        stem += "_"
    return str(path.parent / f"{stem}{dot}{rest}")


def _python_runner(program: str, workspace: Workspace) -> Runner:
    if not _only_defines_tests(program):
        return "script"
    uses_pytest = "pytest" in program or _conftest(workspace) or re.search(r"^def test", program, re.M)
    return "unittest" if "TestCase" in program and not uses_pytest else "pytest"


def _python_path(runner: Runner, workspace: Workspace) -> PurePosixPath:
    if runner == "script":
        return PurePosixPath("exhibit.py")
    conftest = _conftest(workspace)
    return (conftest.parent if conftest else PurePosixPath()) / "test_exhibit.py"


def _conftest(workspace: Workspace) -> PurePosixPath | None:
    """The one under which a test sees the most of the project's shared fixtures."""
    usual = ("tests/conftest.py", "test/conftest.py", "conftest.py")
    return next((PurePosixPath(name) for name in usual if name in workspace.own), None)


def _only_defines_tests(code: str) -> bool:
    """As a script, such an exhibit would check nothing and still succeed."""
    if "unittest.main(" in code:
        return False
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
            if any(getattr(node, "name", "").startswith("test") for node in statement.body):
                tests.add(statement.name)
        else:
            used |= {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return bool(tests) and ("pytest.main(" in code or not used & (tests | {"__name__"}))


def _imports(program: str, source: str) -> bool:
    return bool(re.search(rf"""(from|require\()\s*["']{source}["']""", program))


def _node_runner(program: str, workspace: Workspace, folder: str) -> Runner:
    sources: dict[str, Runner] = {"node:test": "node:test", "vitest": "vitest", "@jest/globals": "jest"}
    for source, runner in sources.items():
        if _imports(program, source):
            return runner
    uses_globals = re.search(r"^(describe|test|it)[.(]", program, re.M)
    if uses_globals and not re.search(r"\b(function|const|let) (describe|test|it)\b", program):
        return "vitest" if workspace.node_program("vitest", folder) else "jest"
    return "script"


def _is_module_package(workspace: Workspace, folder: str) -> bool:
    manifest = workspace.files.get(workspace.inside(folder, "package.json"), "")
    return bool(re.search(r'"type"\s*:\s*"module"', manifest))


def _must_be_module(program: str) -> bool:
    """Whether it uses `import.meta`, or awaits outside an async function, going by its indentation."""
    enclosing: dict[int, str] = {}
    for line in filter(str.strip, program.splitlines()):
        indent = len(line) - len(line.lstrip())
        enclosing = {depth: text for depth, text in enclosing.items() if depth < indent} | {indent: line}
        around = "\n".join(enclosing.values())
        if re.search(r"\bawait\b", line) and re.findall(r"\b(?:async|await)\b", around)[0] == "await":
            return True
    return "import.meta" in program


def _needs_compiling(program: str, path: str, workspace: Workspace) -> bool:
    """Whether its imports lead to a file of the project that Node alone cannot find or load."""
    waiting, seen = [(path, program)], {path}
    while waiting:
        importer, text = waiting.pop()
        for how, name in _OWN_IMPORT.findall(text):
            stem = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
            endings = ("", ".js", ".json", "/index.js") if how == "require" else ("",)
            guesses = (posixpath.normpath(stem + ending) for ending in endings)
            found = next((guess for guess in guesses if guess in workspace.files), "")
            if not found.endswith((".js", ".cjs", ".mjs", ".json")):
                return True
            if found not in seen:
                seen.add(found)
                waiting.append((found, workspace.files[found]))
    return False
