"""Runs a JavaScript or TypeScript exhibit, whichever module style it and the subject use."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from debate.sandbox import jail
from debate.sandbox.outcome import Limits, Outcome

_MODULE_SYNTAX = re.compile(r"^\s*(import\s*[\s{*\"']|export[\s{])", re.MULTILINE)
_HELPFUL_FLAGS = (
    "--experimental-detect-module",
    "--experimental-require-module",
    "--experimental-transform-types",
)

# Gives an ES module the names of CommonJS, and lets a new Node find files the way TypeScript does.
_PRELOAD = r"""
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


def run(
    stem: str,
    code: str,
    files: Mapping[str, str | bytes],
    limits: Limits,
    dependencies: Path | None,
    *,
    typescript: bool,
) -> Outcome:
    found = shutil.which("node")
    node, flags = inspect(found) if found else (None, "")
    if node is None:
        return Outcome("not_run", detail="Node is missing: install it (`apt install nodejs`).")
    esbuild = shutil.which("esbuild")
    if typescript and not esbuild and not re.search(r"--(no-)?(experimental-)?strip-types", flags):
        return Outcome(
            "not_run", detail="TypeScript needs esbuild (`apt install esbuild`) or Node 22.18 or later."
        )

    mounts = runtime_mounts(node)
    if dependencies:
        # Above the copy, where Node still looks, so that it cannot collide with the subject's files.
        mounts["/tmp/node_modules"] = dependencies
    command = [str(node), "--no-warnings", "--require", "./.preload.cjs"]
    command += [flag for flag in _HELPFUL_FLAGS if flag in flags.split()]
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
    return jail.run(command, {**files, name: code, ".preload.cjs": _PRELOAD}, limits, mounts, environment)


def _needs_bundling(path: str, content: str | bytes) -> bool:
    if path.endswith((".ts", ".tsx", ".mts", ".cts", ".jsx", ".mjs")):
        return True
    text = content if isinstance(content, str) else content.decode(errors="replace")
    return path.endswith(".js") and bool(_MODULE_SYNTAX.search(text))


@cache
def inspect(node: str) -> tuple[Path | None, str]:
    """The real binary, since PATH may hold a version manager's shim, and the flags that it knows."""
    script = "[process.execPath, ...process.allowedNodeEnvironmentFlags].join('\\n')"
    try:
        # Not in the subject's folder, whose files could tell a shim what to run.
        answer = subprocess.check_output([node, "-p", script], cwd="/", text=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return None, ""
    path, _, flags = answer.partition("\n")
    return Path(path).resolve(), flags


def runtime_mounts(node: Path) -> dict[str, Path]:
    """The binary, and the libraries beside it that a conda or Homebrew build needs."""
    libraries = node.parent.parent / "lib"
    return {str(path): path for path in ([node, libraries] if any(libraries.glob("libnode.so*")) else [node])}
