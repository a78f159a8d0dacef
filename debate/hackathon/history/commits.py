"""The commits of a submission's code, and how much code each one added."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import PurePosixPath

from debate.hackathon.history.checkpoints import CHECKPOINT_ID
from debate.hackathon.history.model import Commit
from debate.hackathon.history.objects import Objects
from debate.subject.git import git
from debate.subject.screening import mask

TRAILER = re.compile(rf"^\s*Entire-Checkpoint:[ \t]*({CHECKPOINT_ID})\s*$", re.M | re.I)
CODE_SUFFIX = re.compile(
    r"\.(py|ipynb|[cm]?[jt]sx?|vue|svelte|astro|html|s?css|go|rs|java|kts?|scala|swift|mm?|[ch](pp|xx)?|cc"
    r"|cs|fs|rb|php|dart|exs?|erl|hs|ml|clj|lua|r|jl|zig|nim|sol|move|sh|ps1|sql|ino|gd|cu|pl|elm|tf)",
    re.I,
)
NOT_THEIR_WORK = {"node_modules", "vendor", "third_party", "dist", "build", "venv", "site-packages"}
# A generated file must not outweigh the rest. One that a partial clone lacks is taken as typical.
MOST_FILE_BYTES = 100_000
TYPICAL_FILE_BYTES = 2_000
MOST_COMMITS = 5_000
MOST_CHANGES = 20_000
MOST_PATHS_KEPT = 200
MOST_DEPTH = 40
LAST_SECOND = 253_402_214_400


def read_commits(objects: Objects, warnings: list[str]) -> list[Commit]:
    """Those reachable from HEAD, oldest first by author date."""
    listing = git(
        objects.repo,
        "--no-replace-objects",
        "rev-list",
        "--encoding=UTF-8",
        f"--max-count={MOST_COMMITS + 1}",
        "--format=%x00%H %T %P%x00%at%x00%B%x00",
        "HEAD",
        "--",
    )
    fields = listing.decode(errors="replace").split("\0")
    rows = [(fields[at].split(), fields[at + 1], fields[at + 2]) for at in range(1, len(fields) - 2, 4)]
    if len(rows) > MOST_COMMITS:
        warnings.append(f"Only the newest {MOST_COMMITS} commits were read.")
    trees = {names[0]: names[1] for names, _, _ in rows}
    commits = []
    for (sha, tree, *parents), seconds, message in reversed(rows):
        # A merge brings in work that its other parents already account for.
        before = tree if len(parents) > 1 else trees.get(parents[0]) if parents else None
        changes = [change for change in islice(_changes(objects, before, tree), MOST_CHANGES) if change[0]]
        code = [(old, new) for path, old, new in changes if _is_code(path)]
        commits.append(
            Commit(
                sha,
                datetime.fromtimestamp(min(int(seconds) if seconds.isdigit() else 0, LAST_SECOND), UTC),
                mask(message.strip().partition("\n")[0][:2000])[:200],
                checkpoints=tuple(TRAILER.findall(message)),
                is_merge=len(parents) > 1,
                files=tuple(path for path, _, _ in changes[:MOST_PATHS_KEPT]),
                changes_code=bool(code),
                code_growth=sum(_size(objects, new) - _size(objects, old) for old, new in code),
            )
        )
    return sorted(commits, key=lambda commit: commit.at)


def _changes(
    objects: Objects, old: str | None, new: str | None, folder: str = ""
) -> Iterator[tuple[str, str | None, str | None]]:
    """Compared here, because git's own diff can run programs that the repository names."""
    if old == new or folder.count("/") > MOST_DEPTH:
        return
    # Folders count toward the caller's limit too, or trees that repeat each other could take for ever.
    yield "", None, None
    before, after = objects.tree(old), objects.tree(new)
    for name in before.files | after.files:
        if before.files.get(name) != after.files.get(name):
            yield folder + name, before.files.get(name), after.files.get(name)
    for name in before.folders | after.folders:
        if name not in NOT_THEIR_WORK and not name.startswith("."):
            yield from _changes(
                objects, before.folders.get(name), after.folders.get(name), f"{folder}{name}/"
            )


def _is_code(path: str) -> bool:
    file = PurePosixPath(path)
    return bool(CODE_SUFFIX.fullmatch(file.suffix)) and not {".min", ".config"} & set(file.suffixes)


def _size(objects: Objects, blob: str | None) -> int:
    return min(objects.sizes.get(blob, TYPICAL_FILE_BYTES), MOST_FILE_BYTES) if blob else 0
