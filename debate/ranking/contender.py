"""An entry's total, and how far it could still move."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from debate.core.result import CriterionResult, Result
from debate.core.scoring import cap_of

# From criteria's scores to a total. It must never fall when a score rises.
Formula = Callable[[Mapping[str, float]], float | None]


@dataclass(frozen=True)
class Contender:
    label: str
    # Orders equal totals while they are compared. It comes from the content, never from a name.
    key: str
    total: float
    vote: float
    # What open disputes and missing scores could make of the total.
    low: float
    high: float
    # Half the distance between the totals of the judges' lowest and highest scores.
    doubt: float


def contender(
    label: str, key: str, result: Result | None, formula: Formula, pending: bool = False
) -> Contender | None:
    """None without a total. `pending` means that its debate is not over, so any score may yet be reopened."""
    criteria = result.criteria if result else []
    exact = formula({c.id: c.score for c in criteria if c.score is not None})
    if exact is None:
        return None
    total = round(exact, 2)

    def ends(bounds: Mapping[str, tuple[float, float]]) -> list[float]:
        totals = [formula({item: pair[side] for item, pair in bounds.items()}) for side in (0, 1)]
        return [round(total if value is None else value, 2) for value in totals]

    low, high = ends({c.id: reach(c, result, pending) for c in criteria if result})
    least, most = ends({c.id: _spread(c, c.score) for c in criteria if c.score is not None})
    vote = formula({c.id: c.vote for c in criteria if c.vote is not None})
    return Contender(
        label,
        key,
        total,
        round(total if vote is None else vote, 2),
        min(low, total),
        max(high, total),
        (most - least) / 2,
    )


def reach(criterion: CriterionResult, result: Result, pending: bool) -> tuple[float, float]:
    """The lowest and the highest score that the criterion could end with."""
    scale, counted = result.scale, criterion.counted
    if criterion.score is None:
        return scale.min, scale.max
    if criterion.ruled:
        return criterion.score, criterion.score
    low = high = sum(counted) / len(counted)
    if pending or not criterion.resolved:
        absent, seats = len(criterion.scores) - len(counted), len(criterion.scores)
        low = min(*counted, (sum(counted) + absent * scale.min) / seats)
        high = max(*counted, (sum(counted) + absent * scale.max) / seats)

    contested = {dispute.item for dispute in result.open_disputes}
    caps = [
        (c.id, c.passed is False)
        for c in result.checks
        if c.criterion == criterion.id and c.importance == "essential"
    ]
    caps += [
        (lead.id, lead.holds_cap) for lead in result.leads if lead.criterion == criterion.id and lead.caps
    ]
    if any(holds or item in contested for item, holds in caps):
        low = min(low, cap_of(scale))
    if any(holds and item not in contested for item, holds in caps):
        high = min(high, cap_of(scale))
    return round(low, 2), round(high, 2)


def _spread(criterion: CriterionResult, score: float) -> tuple[float, float]:
    fixed = criterion.ruled or (criterion.capped_by and score < min(criterion.counted))
    return (score, score) if fixed else (min(criterion.counted), max(criterion.counted))
