"""Listing a folder's files as its .gitignore files would have it."""

import os
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from pathlib import Path

from pathspec import GitIgnoreSpec

from debate.protocol.errors import InputError
from debate.subject.git import checkout_of
from debate.subject.patterns import pattern_from

DEEPEST = 50
MOST_FILES = 20_000
NEVER_JUDGED = {".git", ".specs", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".DS_Store"}

Rules = list[tuple[Path, GitIgnoreSpec]]


def walk(folder: Path, left_out: Collection[Path] = (), wanted: Callable[[Path], bool] = bool) -> list[Path]:
    """Every entry that is wanted, and not a folder or ignored, in order. Links are listed, never followed."""
    found = []
    root = folder.resolve()
    for path in _descend(root, _inherited(root), left_out, 0):
        if wanted(given := folder / path.relative_to(root)):
            found.append(given)
        if len(found) > MOST_FILES:
            raise InputError(
                f"{folder} holds more than the limit of {MOST_FILES:,} files; name a part of it."
            )
    return found


def _descend(folder: Path, rules: Rules, left_out: Collection[Path], depth: int) -> Iterator[Path]:
    if depth > DEEPEST:
        raise InputError(f"{folder} is nested past the limit of {DEEPEST} folders; ignore it in .gitignore.")
    rules = rules + _read_rules(folder, ".gitignore")
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        # Whoever reads it next will list it as skipped, with the reason.
        yield folder
        return
    for entry in entries:
        path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
        if entry.name in NEVER_JUDGED or path in left_out or _ignored(path, is_folder, rules):
            continue
        if is_folder:
            yield from _descend(path, rules, left_out, depth + 1)
        else:
            yield path


def _inherited(folder: Path) -> Rules:
    """The rules of the folders above. None apply to a folder that is ignored and yet was asked for."""
    checkout = checkout_of(folder)
    if not checkout:
        return []
    rules = _read_rules(checkout, ".git/info/exclude")
    chain = [path for path in (*reversed(folder.parents), folder) if path.is_relative_to(checkout)]
    for parent, child in pairwise(chain):
        rules += _read_rules(parent, ".gitignore")
        if _ignored(child, True, rules):
            return []
    return rules


def _read_rules(folder: Path, name: str) -> Rules:
    path = folder / name
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    patterns = [pattern for line in lines if (pattern := pattern_from(line, path))]
    return [(folder, GitIgnoreSpec(patterns, backend="simple"))]


def _ignored(path: Path, is_folder: bool, rules: Rules) -> bool:
    for base, spec in reversed(rules):
        name = path.relative_to(base).as_posix()
        ignored = spec.check_file(f"{name}/" if is_folder else name).include
        if ignored is not None:
            return ignored
    return False
