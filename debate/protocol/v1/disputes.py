"""What is in dispute, and what happens next."""

from itertools import permutations

from debate.protocol.debate import Debate
from debate.protocol.position import SEATS, Turn
from debate.protocol.result import Dispute
from debate.protocol.spec import Lead
from debate.protocol.text import figure

WIDEST_SCORE_GAP = 1.0
WIDEST_TOTAL_GAP = 0.5
# Keeps a gap that is exactly at the limit from failing on a rounding error.
TOLERANCE = 1e-9


def next_turns(debate: Debate, most_rounds: int) -> list[Turn]:
    """The turns that are owed now. None means that the debate is over."""
    last = debate.last
    if last.absent:
        return [Turn(round=debate.rebuttals, seat=seat, items=last.items) for seat in last.absent]
    items = list(disputes(debate))
    if not items or debate.rebuttals >= most_rounds or stalled(debate):
        return []
    return [Turn(round=debate.rebuttals + 1, seat=seat, items=items) for seat in SEATS]


def stalled(debate: Debate) -> bool:
    return debate.rebuttals > 0 and not debate.last.brought_news


def disputes(debate: Debate) -> dict[str, str]:
    """The items that stand in the way of consensus, in the spec's order, each with the cause."""
    causes = _objected(debate) | _split_checks(debate) | _wide_scores(debate) or _wide_totals(debate)
    return {item: causes[item] for item in debate.spec.items if item in causes and item not in debate.ruled}


def _wide_scores(debate: Debate) -> dict[str, str]:
    causes = {}
    for criterion in debate.spec.criteria:
        scores = debate.counted(criterion.id)
        gap = max(scores) - min(scores) if scores else 0
        if gap > WIDEST_SCORE_GAP * debate.spec.scale.point + TOLERANCE:
            causes[criterion.id] = f"the scores are {round(gap, 2):g} apart"
    return causes


def _split_checks(debate: Debate) -> dict[str, str]:
    causes = {}
    for check in debate.spec.checklist:
        answers = debate.counted(check.id)
        if isinstance(check, Lead):
            # Silence confirms a finding, so one judge who dismisses it is at odds with the rest.
            if check.caps and False in answers and (True in answers or len(answers) == 1):
                causes[check.id] = "the judges are split on a finding that caps a score"
        elif check.binding and len(set(answers)) > 1:
            causes[check.id] = "the judges are split on an essential check"
    return causes


def _objected(debate: Debate) -> dict[str, str]:
    if not debate.rebuttals:
        return {}
    return {
        objection.item: "a judge objects"
        for objection in debate.last.objections
        if objection.item in debate.last.items
    }


def _wide_totals(debate: Debate) -> dict[str, str]:
    """For each two judges whose totals are too far apart, the fewest criteria that account for it."""
    limit = WIDEST_TOTAL_GAP * debate.spec.scale.point + TOLERANCE
    stands, causes = debate.last.stands, {}
    for high, low in permutations(SEATS, 2):
        parts = {
            item: share * (stands[item][high].value - stands[item][low].value)
            for item, share in debate.spec.shares.items()
            if high in stands[item] and low in stands[item]
        }
        gap = sum(parts.values())
        for item in sorted(parts, key=lambda item: -parts[item]):
            if gap <= limit:
                break
            causes[item] = "it drives the judges' totals apart"
            gap -= parts[item]
    return causes


def dispute_history(debate: Debate) -> list[Dispute]:
    causes: dict[str, str] = {}
    for count in range(1, len(debate.rounds) + 1):
        causes = disputes(Debate(debate.spec, debate.rounds[:count])) | causes
    still_open = disputes(debate)
    return [
        Dispute(
            item=item,
            cause=causes[item],
            resolved=item not in still_open,
            outcome=_left_open(debate, still_open[item]) if item in still_open else _closed(debate, item),
            history=[debate.values(item, number) for number in range(len(debate.rounds))],
            moves=[move for past in debate.rounds for move in past.moves if move.item == item],
            stands=[stand for _, stand in sorted(debate.last.stands[item].items())],
            objections=[objection for objection in debate.last.objections if objection.item == item],
        )
        for item in debate.spec.items
        if item in causes
    ]


def _closed(debate: Debate, item: str) -> str:
    if ruling := debate.ruled.get(item):
        return f"ruled {figure(ruling.value)} by {ruling.by}"
    last_open = max(number for number, past in enumerate(debate.rounds) if item in past.items)
    return f"settled in round {last_open}"


def _left_open(debate: Debate, cause: str) -> str:
    if debate.last.absent:
        return f"open while a judge is missing: {cause}"
    if not debate.rebuttals:
        return f"not debated: {cause}"
    if stalled(debate):
        return f"unresolved, as round {debate.rebuttals} brought nothing new: {cause}"
    return f"unresolved after round {debate.rebuttals}: {cause}"
