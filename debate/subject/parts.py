"""Dividing a subject that is too large for one reading into parts, with related files together."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from debate.protocol.snapshot import Snapshot, Span, merged
from debate.protocol.spec import Criterion
from debate.subject import reading

_TEST_MARK = re.compile(r"^test_|_(test|spec)$|\.(test|spec)$|(?<=[a-z])Tests?$")


def divide(snapshot: Snapshot, criteria: Sequence[Criterion], tokens: int, readings: int) -> list[list[Span]]:
    """Each of at most `tokens`. Of more than `readings` full ones can hold, the most relevant is kept."""
    whole_room = tokens * reading.BYTES_PER_TOKEN
    room = whole_room - reading.room_for_context(snapshot, whole_room)
    spans, size = reading.to_judge(snapshot), reading.passage_size(room)
    if reading.size_of(snapshot, spans) > whole_room * readings:
        spans = reading.most_relevant(snapshot, criteria, spans, whole_room * readings, size).shown
    homes = _homes(sorted({span.path for span in spans}))
    ordered = sorted(((homes[span.path], span) for span in spans), key=lambda pair: pair[0])

    parts: list[list[Span]] = []
    left = 0
    for group in _groups(snapshot, ordered, room, 0):
        needed = reading.size_of(snapshot, group)
        if needed > room:
            continue
        if needed > left:
            parts.append([])
            left = room
        parts[-1] += group
        left -= needed
    return [merged(part) for part in parts]


def _homes(paths: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Where each file sorts: by its folders and name, and a test beside the file that it is named for."""
    sources: dict[str, list[str]] = {}
    for path in paths:
        sources.setdefault(_stem(path), []).append(path)
    homes = {}
    for path in paths:
        tested = sources.get(_TEST_MARK.sub("", _stem(path)), [])
        homes[path] = (*(tested[0] if len(tested) == 1 else path).split("/"), path)
    return homes


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rsplit(".", 1)[0]


def _groups(
    snapshot: Snapshot, placed: Sequence[tuple[tuple[str, ...], Span]], room: int, depth: int
) -> Iterator[list[Span]]:
    """The largest folders that fit a part, then files, and of a file that does not fit, passages."""
    spans = [span for _, span in placed]
    if reading.size_of(snapshot, spans) <= room:
        yield spans
    elif len({home for home, _ in placed}) == 1:
        size = reading.passage_size(room)
        yield from ([piece] for span in spans for piece in reading.cut(snapshot, span, size))
    else:
        for _, within in groupby(placed, key=lambda pair: pair[0][depth : depth + 1]):
            yield from _groups(snapshot, list(within), room, depth + 1)
