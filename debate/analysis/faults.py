"""Running the rules of faults.yaml."""

from bisect import bisect_right
from collections.abc import Iterator

from debate.analysis.rulebook import Fault, faults
from debate.analysis.syntax import Source
from debate.protocol.snapshot import Finding

LOOK_AHEAD = 1500


def find_faults(source: Source) -> Iterator[Finding]:
    lowered = source.code.lower()
    for rule in faults(source.language.id):
        if not any(hint in lowered for hint in rule.hints):
            continue
        offsets = _offsets(rule, source)
        if not offsets or (rule.file and not rule.file.search(source.code)):
            continue
        ends = sorted(routine.place.end for routine in source.routines) if rule.then else []
        for line, offset in {source.line(offset): offset for offset in offsets}.items():
            if rule.unless and rule.unless.search(source.lines[line - 1]):
                continue
            after = bisect_right(ends, offset)
            end = min([offset + LOOK_AHEAD, *ends[after : after + 1]])
            if not rule.then or rule.then.search(source.code, offset, end):
                yield rule.at(source.path, line)


def _offsets(rule: Fault, source: Source) -> list[int]:
    if rule.pattern is None:
        return [place.start for place in source.select(rule.match)]
    starts = (match.start() for match in rule.pattern.finditer(source.code))
    return [start for start in starts if source.in_string(start) == rule.in_string]
