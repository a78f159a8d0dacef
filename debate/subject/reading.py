"""Choosing what a judge reads when the subject is larger than its context."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from debate.core.snapshot import Document, Snapshot, Span, merged
from debate.core.spec import Criterion

# Cautious: source code runs at three to four bytes a token.
BYTES_PER_TOKEN = 3
# What a line number and a file's heading add to a prompt.
LINE_OVERHEAD = 7
PASSAGE_OVERHEAD = 60


@dataclass(frozen=True)
class Reading:
    shown: list[Span]
    unread: list[Span]


@dataclass(frozen=True)
class Passage:
    span: Span
    size: int
    words: Counter[str]
    # Changed lines and findings make a passage worth reading, whatever its words.
    marks: int


def choose(snapshot: Snapshot, criteria: Sequence[Criterion], tokens: int) -> Reading:
    """Everything if it fits. Otherwise the criteria take turns to pick their most relevant passage."""
    room = tokens * BYTES_PER_TOKEN
    if sum(_size(document.path, document.lines) for document in snapshot.documents) <= room:
        return Reading([Span(path=d.path, first=1, last=len(d.lines)) for d in snapshot.documents], [])

    flagged = Counter((finding.path, finding.line) for finding in snapshot.findings)
    size = min(room // 4, 6000)
    passages = [passage for document in snapshot.documents for passage in _cut(document, size, flagged)]
    rankings = [_rank(passages, criterion) for criterion in criteria]
    chosen: set[int] = set()
    for index in chain.from_iterable(zip_longest(*rankings)):
        if index not in chosen and passages[index].size <= room:
            chosen.add(index)
            room -= passages[index].size
    return Reading(
        shown=merged(passage.span for index, passage in enumerate(passages) if index in chosen),
        unread=merged(passage.span for index, passage in enumerate(passages) if index not in chosen),
    )


def words(text: str) -> list[str]:
    """Lower-case stems, with identifiers split: `parseUserIds` gives parse, user and ids."""
    return [word.lower()[:6] for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])", text)]


def terms(criterion: Criterion) -> set[str]:
    return set(words(" ".join([criterion.id, *(criterion.keywords or [criterion.description])])))


def _size(path: str, lines: Sequence[str]) -> int:
    return len(path) + PASSAGE_OVERHEAD + sum(len(line.encode()) + LINE_OVERHEAD for line in lines)


def _cut(document: Document, size: int, flagged: Counter[tuple[str, int]]) -> Iterator[Passage]:
    changed, first, filled = set(document.changed), 1, 0
    for number, line in enumerate(document.lines, 1):
        filled += len(line) + LINE_OVERHEAD
        at_paragraph_end = filled > size * 0.6 and not line.strip()
        if filled >= size or at_paragraph_end or number == len(document.lines):
            lines, numbers = document.lines[first - 1 : number], range(first, number + 1)
            yield Passage(
                span=Span(path=document.path, first=first, last=number),
                size=_size(document.path, lines),
                words=Counter(words("\n".join(lines)) + 3 * words(document.path)),
                marks=sum(flagged[document.path, at] + (at in changed) for at in numbers),
            )
            first, filled = number + 1, 0


def _rank(passages: list[Passage], criterion: Criterion) -> list[int]:
    """Indexes, best first. Rare words count for more, and repeats for less and less."""
    rarity = {
        term: math.log(1 + len(passages) / (1 + sum(term in passage.words for passage in passages)))
        for term in sorted(terms(criterion))
    }

    def relevance(index: int) -> float:
        found, marks = passages[index].words, passages[index].marks
        matched = sum(weight * found[term] / (found[term] + 1) for term, weight in rarity.items())
        return (1 + matched) * (1 + 3 * marks / (marks + 1))

    return sorted(range(len(passages)), key=relevance, reverse=True)
