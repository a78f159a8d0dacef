"""How each dispute began and ended."""

from debate.core.debate import Debate
from debate.core.result import Dispute
from debate.core.rules import disputes, stalled
from debate.core.text import figure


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
