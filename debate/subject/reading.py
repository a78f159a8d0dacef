"""Choosing what a judge reads when the subject is larger than its context."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from debate.protocol.snapshot import Document, Finding, Snapshot, Span, merged
from debate.protocol.spec import Criterion

# Cautious: source code runs at three to four bytes a token.
BYTES_PER_TOKEN = 3
# What a line number and a file's heading add to a prompt.
LINE_OVERHEAD = 7
PASSAGE_OVERHEAD = 60
# Past this, a longer prompt costs more than it tells.
MOST_READING_TOKENS = 100_000


@dataclass(frozen=True)
class Reading:
    shown: list[Span]
    unread: list[Span]


@dataclass(frozen=True)
class Passage:
    span: Span
    size: int
    words: Counter[str]
    changed_lines: int
    findings: list[Finding]


def reading_tokens(context_tokens: int) -> int:
    """The rest is left for the spec, lookups, the other judges' positions and the reply."""
    return min(context_tokens // 2, MOST_READING_TOKENS)


def choose(snapshot: Snapshot, criteria: Sequence[Criterion], tokens: int) -> Reading:
    """Everything if it fits. Otherwise the criteria take turns to pick their most relevant passage."""
    room = tokens * BYTES_PER_TOKEN
    if sum(_size(document.path, document.lines) for document in snapshot.documents) <= room:
        return Reading([document.whole for document in snapshot.documents], [])

    flagged: dict[tuple[str, int], list[Finding]] = {}
    for finding in snapshot.findings:
        flagged.setdefault((finding.path, finding.line), []).append(finding)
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


def _cut(document: Document, size: int, flagged: dict[tuple[str, int], list[Finding]]) -> Iterator[Passage]:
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
                changed_lines=len(changed.intersection(numbers)),
                findings=[found for at in numbers for found in flagged.get((document.path, at), [])],
            )
            first, filled = number + 1, 0


def _rank(passages: list[Passage], criterion: Criterion) -> list[int]:
    """Indexes, best first. Rare words count for more, and repeats for less and less."""
    rarity = {
        term: math.log(1 + len(passages) / (1 + sum(term in passage.words for passage in passages)))
        for term in sorted(terms(criterion))
    }

    def relevance(index: int) -> tuple[bool, float]:
        passage, found = passages[index], passages[index].words
        matched = sum(weight * found[term] / (found[term] + 1) for term, weight in rarity.items())
        # Changed lines and the criterion's own findings make a passage worth reading, whatever its words.
        findings = [finding for finding in passage.findings if criterion.concerns(finding)]
        marks = passage.changed_lines + len(findings)
        return any(finding.caps for finding in findings), (1 + matched) * (1 + 3 * marks / (marks + 1))

    return sorted(range(len(passages)), key=relevance, reverse=True)
