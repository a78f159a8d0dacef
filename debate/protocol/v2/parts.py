"""A subject that is read in parts: what each part is asked, and the position that their answers come to."""

from collections.abc import Sequence
from math import fsum

from debate.protocol.debate import Debate, Stand, replay
from debate.protocol.defect import Defect
from debate.protocol.evidence import verified
from debate.protocol.position import Answer, Assessment, Position, Turn
from debate.protocol.snapshot import Snapshot, Span, lines_in, without
from debate.protocol.spec import Check, Lead, leads_of

MOST_CITATIONS = 12

Parts = Sequence[Sequence[Span]]


def part_at(parts: Parts, path: str, line: int, otherwise: int = 1) -> int:
    """The part that shows the line, or failing that another line of its file."""
    showing = [(span, number) for number, part in enumerate(parts, 1) for span in part if span.path == path]
    if not showing:
        return otherwise
    return min(showing, key=lambda each: max(each[0].first - line, line - each[0].last, 0))[1]


def turns_in_parts(turn: Turn, parts: Parts, debate: Debate, defects: Sequence[Defect]) -> list[Turn]:
    """A lead or a defect goes to its own part. A dispute goes to the parts on which the judges differ."""
    homes = {lead.id: part_at(parts, lead.finding.path, lead.finding.line) for lead in leads_of(debate.spec)}
    for defect in defects:
        homes |= dict.fromkeys((claim.label for claim in defect.claims), _home(defect, parts))
    turns = []
    for number in range(1, len(parts) + 1):
        items = [item for item in turn.items if homes.get(item, number) == number]
        if turn.round:
            own = debate_of_part(debate, number)
            items = [item for item in items if item in homes or _is_open(own, item)]
        examine = [label for label in turn.examine if homes[label] == number]
        if items or examine:
            turns.append(Turn(round=turn.round, seat=turn.seat, items=items, examine=examine, part=number))
    return turns


def debate_of_part(debate: Debate, number: int, latest: Sequence[Position] = ()) -> Debate:
    """The debate over scores and checks, as if that part were the whole subject."""
    positions = [
        next(
            (own for own in position.parts if own.part == number),
            Position(round=position.round, seat=position.seat, items=[], assessments=[]),
        )
        for past in debate.rounds
        for position in past.positions
    ]
    return replay(debate.spec, [*positions, *latest])


def combined(
    turn: Turn, taken: Sequence[Position], parts: Parts, snapshot: Snapshot, debate: Debate
) -> Position:
    """`taken` holds one judge's positions on the parts that were asked, and `debate` the earlier rounds."""
    now = {
        number: debate_of_part(debate, number, [own for own in taken if own.part == number]).last.stands
        for number in range(1, len(parts) + 1)
    }
    lines = {number: max(lines_in(snapshot, part), 1) for number, part in enumerate(parts, 1)}

    def held(item: str) -> dict[int, Stand]:
        return {
            number: stands[item][turn.seat] for number, stands in now.items() if turn.seat in stands[item]
        }

    scored = [
        [a for own in taken for a in own.assessments if a.criterion == item] for item in debate.spec.shares
    ]
    answered = [
        (c, [a for own in taken for a in own.checks if a.check == c.id]) for c in debate.spec.checklist
    ]
    lookups = [lookup for own in taken for lookup in own.lookups]
    stripped: dict[str, object] = {key: [] for key in ("claims", "reviews", "unread", "lookups", "withdrawn")}
    return Position(
        **dict(turn),
        assessments=[_mean(given, held(given[0].criterion), lines) for given in scored if given],
        checks=[_worst(check, given, held(check.id)) for check, given in answered if given],
        objections=[objection for own in taken for objection in own.objections],
        claims=[claim.model_copy(update={"part": own.part}) for own in taken for claim in own.claims],
        reviews=[review for own in taken for review in own.reviews],
        unread=without(
            (span for own in taken for span in own.unread),
            (span for lookup in lookups for span in lookup.shown),
        ),
        lookups=lookups,
        withdrawn=[piece for own in taken for piece in own.withdrawn],
        calls=[call for own in taken for call in own.calls],
        parts=[own.model_copy(update=stripped | {"calls": []}) for own in taken],
    )


def _home(defect: Defect, parts: Parts) -> int:
    claimed_in = min((claim.part for claim in defect.claims if claim.part), default=1)
    return part_at(parts, defect.path, defect.line, claimed_in)


def _is_open(of_part: Debate, item: str) -> bool:
    objected = any(objection.item == item for objection in of_part.last.objections)
    return objected or len(set(of_part.values(item))) > 1


def _mean(given: Sequence[Assessment], held: dict[int, Stand], lines: dict[int, int]) -> Assessment:
    """By lines, over the parts with a verified score. The reason is that of the lowest."""
    if not held:
        return given[0]
    lowest_first = sorted(given, key=lambda each: (not verified(each.evidence), each.score))
    score = fsum(lines[number] * stand.value for number, stand in held.items()) / sum(
        map(lines.__getitem__, held)
    )
    return Assessment(
        criterion=given[0].criterion,
        evidence=[piece for each in lowest_first for piece in verified(each.evidence)][:MOST_CITATIONS],
        reason=lowest_first[0].reason,
        score=round(score, 2),
    )


def _worst(check: Check, given: Sequence[Answer], held: dict[int, Stand]) -> Answer:
    """A check that fails in any part fails."""
    if isinstance(check, Lead) or not held:
        return given[0]
    stand = min(held.values(), key=lambda each: each.value == check.good_answer)
    return Answer(check=check.id, evidence=stand.evidence, reason=stand.reason, answer=bool(stand.value))
