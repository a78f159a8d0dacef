"""Finding a judged line in a pull request's diff.

A workflow judges the head merged into the base, where lines may have other numbers than GitHub shows.
"""

import posixpath
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

from debate.github.client import Place, PullRequest
from debate.protocol.snapshot import Document
from debate.subject.screening import screen
from debate.subject.source import UnreadableError, decode

HUNK = re.compile(r"^@@ -(?P<LEFT>\d+(?:,\d+)?) \+(?P<RIGHT>\d+(?:,\d+)?) @@", re.M)
# Aligning can take time quadratic in the lines between the first difference and the last.
MOST_LINES_ALIGNED = 5000


class Diff:
    def __init__(self, pull: PullRequest, head: str, folder: str) -> None:
        """`folder` is where the run's paths start, from the repository's root."""
        self._pull, self._head, self._folder = pull, head, folder
        self._numbers: dict[str, dict[int, int]] = {}

    def place_of(self, document: Document, line: int) -> Place | None:
        """None unless the diff shows that very line."""
        path = posixpath.normpath(posixpath.join(self._folder, document.path))
        if not (patch := self._patches.get(path)):
            return None
        if document.deleted:
            place = Place(path=path, line=line, side="LEFT")
        else:
            if path not in self._numbers:
                self._numbers[path] = renumbered(document.lines, self._lines_at_head(path))
            if line not in self._numbers[path]:
                return None
            place = Place(path=path, line=self._numbers[path][line], side="RIGHT")
        return place if _shows(patch, place) else None

    @cached_property
    def _patches(self) -> dict[str, str]:
        return self._pull.patches()

    def _lines_at_head(self, path: str) -> list[str]:
        """Masked, as the judged lines are."""
        try:
            text = decode(self._pull.content(path, self._head))
        except UnreadableError:
            return []
        return Document(path=path, text=screen(path, text)[0]).lines


def renumbered(judged: Sequence[str], head: Sequence[str]) -> dict[int, int]:
    """For each judged line that the head has too, its number there."""
    start = _shared_start(judged, head)
    end = _shared_start(judged[start:][::-1], head[start:][::-1])
    blocks = [(0, 0, start), (len(judged) - end, len(head) - end, end)]
    middles = judged[start : len(judged) - end], head[start : len(head) - end]
    if max(map(len, middles)) <= MOST_LINES_ALIGNED:
        matched = SequenceMatcher(None, *middles).get_matching_blocks()
        blocks += [(start + one, start + other, size) for one, other, size in matched]
    return {one + step: other + step for one, other, size in blocks for step in range(1, size + 1)}


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (at for at, (left, right) in enumerate(zip(one, other, strict=False)) if left != right)
    return next(differing, min(len(one), len(other)))


def _shows(patch: str, place: Place) -> bool:
    ranges = (hunk[place.side].partition(",") for hunk in HUNK.finditer(patch))
    return any(0 <= place.line - int(first) < int(size or 1) for first, _, size in ranges)
