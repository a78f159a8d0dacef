"""Carrying a run's defects, and the rulings on them, into the next run on the same work."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from debate.protocol.defect import Defect, Earlier, EarlierDefect
from debate.protocol.evidence import squeeze, verified
from debate.protocol.result import Result
from debate.protocol.snapshot import Document, Span, merged
from debate.protocol.v2.pool import LONGEST_CODE, code_at
from debate.protocol.v2.quotes import check

# On each side of a line, to tell it from others with the same text.
NEIGHBOURS = 4
# Aligning two files can take time quadratic in their lines.
MOST_LINES_ALIGNED = 5000


def carried(
    result: Result,
    inherited: Sequence[EarlierDefect],
    before: Mapping[str, Document],
    now: Mapping[str, Document],
    citable: Mapping[str, Document],
) -> Earlier:
    """`inherited` is what the result's own run took over.

    `now` is the new subject and any other file that a defect lay in; `citable` is the subject alone.
    """
    changed_before = {defect.id for defect in inherited if not defect.line_stands}
    kept = [defect for defect in result.defects if defect.status != "refuted" or defect.ruling]
    defects, renamed = [], _renamed(before, now)
    # A deleted file keeps its old text, which does not show that the code stands.
    present = {path: d for path, d in now.items() if d.deleted == (path in before and before[path].deleted)}
    for defect in kept:
        path, line, line_stands = _locate(defect, before, present, renamed.get(defect.path, defect.path))
        # The program finds it again if it is still there, and no judge or person has upheld it.
        only_found = defect.status == "contested" and all(claim.rule for claim in defect.claims)
        if not line_stands and (only_found or defect.status == "refuted"):
            continue
        # A change that the judges did not settle may still turn out to be the fix.
        change_is_open = defect.status == "contested" and defect.id in changed_before
        # Each run asks the policy anew, which may no longer accept it.
        by_policy = defect.ruling and defect.ruling.in_policy
        names = renamed | {defect.path: path}
        cited = (
            piece.model_copy(update={"path": names.get(piece.path, piece.path)}) for piece in defect.evidence
        )
        defects.append(
            EarlierDefect(
                **defect.model_dump(include={"id", "title", "criterion", "severity", "scenario", "fix"}),
                evidence=verified(check(piece, citable) for piece in cited),
                path=path,
                line=line,
                code=code_at(now[path].lines, line) if path in now else defect.code,
                rule=defect.rule,
                line_stands=line_stands and not change_is_open,
                ruling=defect.ruling if line_stands and not by_policy else None,
            )
        )
    as_named_now = {renamed.get(path, path): document for path, document in before.items()}
    return Earlier(
        run=result.run, defects=defects, edited=merged(_edited(as_named_now, now)) if defects else []
    )


def _renamed(before: Mapping[str, Document], now: Mapping[str, Document]) -> dict[str, str]:
    """Each file's name now, where it differs. Two runs on a change both know a file's name on the base."""
    by_origin = {d.renamed_from or path: path for path, d in now.items() if not d.deleted}
    names = {path: by_origin.get(d.renamed_from or path, path) for path, d in before.items()}
    return {old: new for old, new in names.items() if old != new}


def _locate(
    defect: Defect, before: Mapping[str, Document], now: Mapping[str, Document], name: str
) -> tuple[str, int, bool]:
    """Its path and line now, and whether that line is as it was. `name` is what its file is now called."""
    code, old = squeeze(defect.code), _squeezed(before.get(defect.path))
    # A file that is gone may have been renamed without git's knowing.
    paths = [name] if name in now else [path for path in now if path not in before]
    around = _around(old, defect.line)
    for path in paths:
        new = _squeezed(now[path])
        likeness = {n: len(around & _around(new, n)) for n, text in enumerate(new, 1) if text == code}
        if not likeness:
            continue
        line = max(likeness, key=lambda number: (likeness[number], -abs(number - defect.line)))
        # In another file, one equal line is too little to show a rename.
        if path != name and 2 * likeness[line] <= len(around):
            continue
        # If one of several equal lines has gone, it may have been this one.
        if len(likeness) >= old.count(code) or likeness[line] == len(around):
            return path, line, True
    return name, _nearest(old, _squeezed(now.get(name)), defect.line), False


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
            if document.role == "subject":
                yield document.whole
        elif before[path].deleted != document.deleted:
            yield document.whole
        elif before[path].text != document.text:
            new = _new_lines(_squeezed(before[path]), _squeezed(document))
            yield from (Span(path=path, first=number, last=number) for number in new)


def _new_lines(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """With those that were copied or moved, since a guard that stood elsewhere can be a fix."""
    if max(len(old), len(new)) > MOST_LINES_ALIGNED:
        known = set(old)
        return [number for number, text in enumerate(new, 1) if text not in known]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [at + 1 for kind, _, _, first, end in steps if kind != "equal" for at in range(first, end)]
