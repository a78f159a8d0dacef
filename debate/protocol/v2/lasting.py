"""Carrying a run's defects, and the rulings on them, into the next run on the same work."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from debate.protocol.defect import Defect, Earlier, EarlierDefect
from debate.protocol.evidence import squeeze, verified
from debate.protocol.result import Result
from debate.protocol.snapshot import Document, Span, merged
from debate.protocol.v2.pool import LONGEST_CODE
from debate.protocol.v2.quotes import check

# On each side of a line, to tell it from others with the same text.
NEIGHBOURS = 4


def carried(
    result: Result,
    before: Mapping[str, Document],
    now: Mapping[str, Document],
    citable: Mapping[str, Document],
) -> Earlier:
    """`now` is the new subject and any other file that a defect lay in; `citable` is the subject alone."""
    kept = [defect for defect in result.defects if defect.status != "refuted" or defect.ruling]
    defects = []
    for defect in kept:
        path, line, line_stands = _locate(defect, before, now)
        # The program finds it again if it is still there, and no judge or person has upheld it.
        only_found = defect.status == "contested" and all(claim.rule for claim in defect.claims)
        if not line_stands and (only_found or defect.status == "refuted"):
            continue
        cited = (
            piece.model_copy(update={"path": path}) if piece.path == defect.path else piece
            for piece in defect.evidence
        )
        defects.append(
            EarlierDefect(
                **defect.model_dump(
                    include={"id", "title", "criterion", "severity", "scenario", "fix", "code"}
                ),
                evidence=verified(check(piece, citable) for piece in cited),
                path=path,
                line=line,
                rule=defect.rule,
                line_stands=line_stands,
                ruling=defect.ruling if line_stands else None,
            )
        )
    return Earlier(
        run=result.run, defects=defects, edited=merged(_edited(before, citable)) if defects else []
    )


def _locate(
    defect: Defect, before: Mapping[str, Document], now: Mapping[str, Document]
) -> tuple[str, int, bool]:
    """Its path and line now, and whether that line is as it was."""
    code, old = squeeze(defect.code), _squeezed(before.get(defect.path))
    # A file that is gone may have been renamed.
    paths = [defect.path] if defect.path in now else [path for path in now if path not in before]
    around = _around(old, defect.line)
    for path in paths:
        new = _squeezed(now[path])
        likeness = {n: len(around & _around(new, n)) for n, text in enumerate(new, 1) if text == code}
        if not likeness:
            continue
        line = max(likeness, key=lambda number: (likeness[number], -abs(number - defect.line)))
        # If one of several equal lines has gone, it may have been this one.
        if len(likeness) >= old.count(code) or likeness[line] == len(around):
            return path, line, True
    return defect.path, _nearest(old, _squeezed(now.get(defect.path)), defect.line), False


def _nearest(old: Sequence[str], new: Sequence[str], line: int) -> int:
    """Where a line that is gone would be: just after the last one above it that can still be told apart."""
    counts = Counter(new)
    above = next((text for text in reversed(old[: line - 1]) if text and counts[text] == 1), None)
    return max(min(new.index(above) + 2 if above else line, len(new)), 1)


def _around(lines: Sequence[str], number: int) -> set[str]:
    return set(lines[max(number - 1 - NEIGHBOURS, 0) : number + NEIGHBOURS]) - {""}


def _squeezed(document: Document | None) -> list[str]:
    return [squeeze(line.strip()[:LONGEST_CODE]) for line in document.lines] if document else []


def _edited(before: Mapping[str, Document], now: Mapping[str, Document]) -> Iterator[Span]:
    for path, document in now.items():
        if path not in before:
            yield document.whole
        elif before[path].text != document.text:
            known = set(_squeezed(before[path]))
            new = (number for number, text in enumerate(_squeezed(document), 1) if text not in known)
            yield from (Span(path=path, first=number, last=number) for number in new)
