"""Runs the small program that a judge submits as evidence."""

import ast
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from debate.sandbox import bubblewrap, toolchains
from debate.sandbox.limits import DEFAULT_LIMITS, Limits, Outcome

LANGUAGES = ("python", "javascript", "typescript")

GUIDE = (
    "An exhibit is one short Python, JavaScript or TypeScript program, run from the root of a copy of the "
    "subject with no network, no input and no way to install packages. Import the real code by its path "
    "(`from shop.cart import total`, `require('./lib/cart.js')`, `import { total } from './src/cart'`) "
    "instead of pasting it. Print what you expected and what you got, then assert it with plain `assert` or "
    "`node:assert`, so that the program fails only if the subject is wrong."
)

# The subject's configuration could deselect the exhibit's tests.
_PYTEST = ["-m", "pytest", "-qs", "--tb=short", "-c", "/dev/null", "--rootdir=.", "--noconftest"]

_MODULE_SYNTAX = re.compile(r"^\s*(import\s*[\s{*\"']|export[\s{])", re.MULTILINE)
_NODE_FLAGS = (
    "--experimental-detect-module",
    "--experimental-require-module",
    "--experimental-transform-types",
)

# Gives an ES module the names of CommonJS, and lets a new Node find files the way TypeScript does.
_NODE_PRELOAD = r"""
const modules = require("node:module");
globalThis.require = modules.createRequire(process.cwd() + "/");
globalThis.module = { exports: {} };
globalThis.__dirname = process.cwd();
modules.registerHooks?.({
  resolve(name, context, next) {
    try {
      return next(name, context);
    } catch (error) {
      if (!name.startsWith(".")) throw error;
      const endings = [".ts", ".js", "/index.ts", "/index.js"].map((ending) => name + ending);
      for (const guess of [name.replace(/\.([cm]?)js$/, ".$1ts"), ...endings]) {
        try {
          return next(guess, context);
        } catch {}
      }
      throw error;
    }
  },
});
"""

_BUNDLE_THEN_RUN = """
"$1" "$2" --bundle --platform=node --format=esm --packages=external --target=es2022 \
    --sourcemap=inline --log-level=error --outfile=.exhibit.mjs || exit
shift 2
exec "$@" --enable-source-maps .exhibit.mjs
"""


def run_exhibit(
    language: str,
    code: str,
    files: Mapping[str, str | bytes],
    dependencies: Path | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Outcome:
    """`dependencies` is the project's node_modules."""
    if language not in LANGUAGES:
        return Outcome("not_run", detail=f"{language!r} cannot be run: use one of {', '.join(LANGUAGES)}.")
    if problem := bubblewrap.unavailable():
        return Outcome("not_run", detail=problem)
    # The subject may have a module of the same name.
    taken = {path.split("/")[0].split(".")[0] for path in files}
    stem = "exhibit"
    while stem in taken:
        stem += "_"
    if language == "python":
        return _run_python(stem, code, files, limits)
    return _run_node(stem, code, files, limits, dependencies, typescript=language == "typescript")


def _run_python(stem: str, code: str, files: Mapping[str, str | bytes], limits: Limits) -> Outcome:
    """With this program's own interpreter and packages."""
    as_tests = _only_defines_tests(code)
    environment = {
        "PYTHONPATH": f"{bubblewrap.COPY}:{bubblewrap.COPY}/src:{toolchains.PYTHON_PACKAGES}",
        "PYTHONUNBUFFERED": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        # NumPy would start a thread for each core, and pass the process limit on a large machine.
        "OPENBLAS_NUM_THREADS": "1",
    }
    command = [str(toolchains.PYTHON), *(_PYTEST if as_tests else []), f"{stem}.py"]
    return bubblewrap.run(
        command, {**files, f"{stem}.py": code}, limits, toolchains.python_mounts(), environment
    )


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


def _run_node(
    stem: str,
    code: str,
    files: Mapping[str, str | bytes],
    limits: Limits,
    dependencies: Path | None,
    *,
    typescript: bool,
) -> Outcome:
    """JavaScript or TypeScript, whichever module style it and the subject use."""
    node, flags = toolchains.find_node()
    if node is None:
        return Outcome("not_run", detail="Node is missing: install it (`apt install nodejs`).")
    esbuild = shutil.which("esbuild")
    if typescript and not esbuild and not re.search(r"--(no-)?(experimental-)?strip-types", flags):
        return Outcome(
            "not_run", detail="TypeScript needs esbuild (`apt install esbuild`) or Node 22.18 or later."
        )

    mounts = toolchains.node_mounts(node)
    if dependencies:
        # Above the copy, where Node still looks, so that it cannot collide with the subject's files.
        mounts["/tmp/node_modules"] = dependencies
    command = [str(node), "--no-warnings", "--require", "./.preload.cjs"]
    command += [flag for flag in _NODE_FLAGS if flag in flags.split()]
    is_module = _MODULE_SYNTAX.search(code) or re.search(r"\bawait\b|\bimport\.meta\b", code)
    name = f"{stem}.{'m' if is_module else 'c'}{'ts' if typescript else 'js'}"
    # Bundling moves __dirname, so plain CommonJS is left to Node.
    if esbuild and (typescript or any(_needs_bundling(*file) for file in files.items())):
        name = f"{stem}.{'ts' if typescript else 'js'}"
        program = Path(esbuild).resolve()
        # npm's esbuild is a launcher that looks for its binary in a neighbouring package.
        packages = [folder for folder in program.parents if folder.name == "node_modules"]
        mounts |= {str(path): path for path in packages[:1] or [program]}
        command = ["sh", "-c", _BUNDLE_THEN_RUN, "sh", str(program), name, *command]
    else:
        command.append(name)
    environment = {"PATH": f"{node.parent}:/usr/bin:/bin", "NO_COLOR": "1"}
    return bubblewrap.run(
        command, {**files, name: code, ".preload.cjs": _NODE_PRELOAD}, limits, mounts, environment
    )


def _needs_bundling(path: str, content: str | bytes) -> bool:
    if path.endswith((".ts", ".tsx", ".mts", ".cts", ".jsx", ".mjs")):
        return True
    text = content if isinstance(content, str) else content.decode(errors="replace")
    return path.endswith(".js") and bool(_MODULE_SYNTAX.search(text))
