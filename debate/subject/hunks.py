"""Having git compare texts line by line.

It is given the texts that judges read, not the files, so notebooks, UTF-16 and CRLF need no more care.
"""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from debate.protocol.snapshot import Document, Removal
from debate.subject.git import git

# Git tells of moved lines only by their colour.
MOVED = b"\x1b[1m"
COLOURS = dict.fromkeys(("meta", "frag", "old", "new"), "normal") | {"oldMoved": "bold", "newMoved": "bold"}
FILE = re.compile(rb"diff --git a/old/(\d+) ")
HUNK = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# Git tries each removed line against each equal added one.
MOST_PAIRS_TRIED = 100_000_000
INDENTATION_MATTERS = re.compile(
    r"(?i)(\.(py[iw]?|ipynb|ya?ml|mk|hs|fsx?|nim|elm|coffee|sass|pug|haml|slim|scala|md|rst)|makefile)$"
)


@dataclass
class Hunk:
    """Indexes of lines, counted from 0."""

    old: range
    new: range


@dataclass
class Comparison:
    hunks: list[Hunk] = field(default_factory=list)
    moved_out: set[int] = field(default_factory=set)
    moved_in: set[int] = field(default_factory=set)


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def compare(pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
    """Of each old text with its new one, whitespace aside. Code may move from one pair to another."""
    with tempfile.TemporaryDirectory(prefix="debate-judge-") as name:
        folder = Path(name)
        for side, texts in (("old", (old for old, _ in pairs)), ("new", (new for _, new in pairs))):
            (folder / side).mkdir()
            for number, text in enumerate(texts):
                (folder / side / str(number)).write_bytes("".join(f"{x}\n" for x in lines_of(text)).encode())
        plain = _compared(folder, len(pairs), "no")
        return (
            _compared(folder, len(pairs), "blocks") if 0 < _tries(pairs, plain) <= MOST_PAIRS_TRIED else plain
        )


def marked(document: Document, old: str, new: str, masked_old: str, comparison: Comparison) -> Document:
    """With what the change does to it. `old` and `new` are unmasked, or a replaced key would be no change."""
    before, after, shown = lines_of(old), lines_of(new), lines_of(masked_old)
    changed, moved = list[int](), list[int]()
    # The index of the new line that it stood above, whether it lives on, and its own index.
    gone: list[tuple[int, bool, int]] = []
    keeps_indentation = bool(INDENTATION_MATTERS.search(document.path))
    old_at = new_at = 0
    for hunk in (*comparison.hunks, Hunk(range(len(before), 0), range(len(after), 0))):
        start = None
        for was, now in zip(range(old_at, hunk.old.start), range(new_at, hunk.new.start), strict=True):
            if before[was].rstrip() == after[now].rstrip() and not before[was].rstrip().endswith("\\"):
                start = None
            elif before[was] != after[now]:
                moved.append(now + 1)
                # Whitespace can change the meaning, which a judge sees only from the old line.
                if keeps_indentation or before[was].lstrip() != after[now].lstrip():
                    start = now if start is None or gone[-1][2] != was - 1 else start
                    gone.append((start, True, was))
        gone += [(hunk.new.start, was in comparison.moved_out, was) for was in hunk.old]
        for now in hunk.new:
            (moved if now in comparison.moved_in else changed).append(now + 1)
        old_at, new_at = hunk.old.stop, hunk.new.stop
    removed = [
        Removal(before=above + 1, lines=[shown[was] for _, _, was in lines], moved=lives_on)
        for (above, lives_on), lines in groupby(gone, key=lambda line: line[:2])
    ]
    marks = {"changed": changed, "moved": moved, "removed": removed}
    return Document(**dict(document) | marks)


def _compared(folder: Path, files: int, moves: str) -> list[Comparison]:
    options = [part for slot, colour in COLOURS.items() for part in ("-c", f"color.diff.{slot}={colour}")]
    patch = git(
        folder,
        *("diff", "--no-index", "--text", "--no-renames", "--unified=0", "--ignore-all-space"),
        *("--color=always", f"--color-moved={moves}", "--color-moved-ws=ignore-all-space", "old", "new"),
        options=options,
        # The folder may lie in some checkout, whose config must have no say.
        environment={"GIT_DIR": os.devnull},
        finds=True,
    )
    comparisons = [Comparison() for _ in range(files)]
    rows: Iterator[bytes] = (row for row in patch.split(b"\n"))
    for row in rows:
        if file := FILE.match(row):
            current = comparisons[int(file[1])]
        elif heading := HUNK.match(row):
            hunk = Hunk(_indexes(*heading.group(1, 2)), _indexes(*heading.group(3, 4)))
            current.hunks.append(hunk)
            current.moved_out.update([at for at in hunk.old if next(rows).startswith(MOVED)])
            current.moved_in.update([at for at in hunk.new if next(rows).startswith(MOVED)])
    return comparisons


def _indexes(start: bytes, length: bytes | None) -> range:
    # An empty side is given by the line before it.
    lines = int(length or 1)
    first = int(start) - 1 if lines else int(start)
    return range(first, first + lines)


def _tries(pairs: Sequence[tuple[str, str]], comparisons: Sequence[Comparison]) -> int:
    removed, added = Counter[str](), Counter[str]()
    for (old, new), comparison in zip(pairs, comparisons, strict=True):
        before, after = lines_of(old), lines_of(new)
        removed.update("".join(before[at].split()) for hunk in comparison.hunks for at in hunk.old)
        added.update("".join(after[at].split()) for hunk in comparison.hunks for at in hunk.new)
    return sum(times * added[line] for line, times in removed.items())
