"""ruff's view of Python files. It knows the language's scopes, which a syntax tree does not."""

import json
import re
import subprocess
import tempfile
from pathlib import Path, PurePosixPath

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from debate.analysis.rulebook import ruff_checks
from debate.protocol.snapshot import Finding, Skipped
from debate.protocol.text import one_line

FLAGS = ["--isolated", "--ignore-noqa", "--no-respect-gitignore", "--no-cache", "--exit-zero"]
# Beside a star import, as in __init__.py, an import is usually there for other modules.
STAR_IMPORT = re.compile(r"(?m)^from [\w.]+ import \*")


def lint(texts: dict[str, str]) -> tuple[list[Finding], list[Skipped]]:
    """The files are copied under numbers, so neither their names nor their neighbours have a say."""
    paths, checks = list(texts), ruff_checks()
    options = ["--output-format=json-lines", "--target-version=py314", f"--select={','.join(checks)}"]
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts.values()):
            Path(folder, f"{number}.py").write_text(text, encoding="utf-8")
        command = [find_ruff_bin(), "check", *FLAGS, *options, "."]
        done = subprocess.run(command, cwd=folder, capture_output=True, env={}, check=False)
    if done.returncode:
        return [], [Skipped(path=path, reason="was not linted, because ruff failed") for path in paths]
    exporters = {p for p in paths if PurePosixPath(p).name == "__init__.py" or STAR_IMPORT.search(texts[p])}
    findings: list[Finding] = []
    broken: dict[str, Skipped] = {}
    for report in map(json.loads, done.stdout.splitlines()):
        path, line = paths[int(Path(report["filename"]).stem)], report["location"]["row"]
        if report["code"] not in checks:
            reason = f"could not be parsed at line {line}; the rest was analysed"
            broken.setdefault(path, Skipped(path=path, reason=reason))
        elif report["code"] != "F401" or path not in exporters:
            account = one_line(re.split(r"[;.] ", report["message"])[0], 120)
            findings.append(checks[report["code"]].at(path, line, account))
    return findings, list(broken.values())
