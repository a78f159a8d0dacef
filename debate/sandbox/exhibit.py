"""Runs the small program that a judge submits as evidence."""

from collections.abc import Mapping
from pathlib import Path

from debate.sandbox import jail, node, python
from debate.sandbox.outcome import Limits, Outcome

LANGUAGES = ("python", "javascript", "typescript")

GUIDE = (
    "An exhibit is one short Python, JavaScript or TypeScript program, run from the root of a copy of the "
    "subject with no network, no input and no way to install packages. Import the real code by its path "
    "(`from shop.cart import total`, `require('./lib/cart.js')`, `import { total } from './src/cart'`) "
    "instead of pasting it. Print what you expected and what you got, then assert it with plain `assert` or "
    "`node:assert`, so that the program fails only if the subject is wrong."
)


def run_exhibit(
    language: str,
    code: str,
    files: Mapping[str, str | bytes],
    dependencies: Path | None = None,
    limits: Limits = jail.DEFAULT_LIMITS,
) -> Outcome:
    """`dependencies` is the project's node_modules."""
    if language not in LANGUAGES:
        return Outcome("not_run", detail=f"{language!r} cannot be run: use one of {', '.join(LANGUAGES)}.")
    if problem := jail.unavailable():
        return Outcome("not_run", detail=problem)
    # The subject may have a module of the same name.
    taken = {path.split("/")[0].split(".")[0] for path in files}
    stem = "exhibit"
    while stem in taken:
        stem += "_"
    if language == "python":
        return python.run(stem, code, files, limits)
    return node.run(stem, code, files, limits, dependencies, typescript=language == "typescript")
