"""An entry's total, and how far it could still move."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from debate.protocol.errors import InputError
from debate.protocol.record import Record
from debate.protocol.result import CriterionResult, Result
from debate.protocol.rules import rules_of
from debate.protocol.v1.disputes import TOLERANCE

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
    # Defects above a nit were claimed, and its debate is not over.
    unexamined: bool = False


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

    low, high = ends({c.id: rules_of(result.protocol).reach(c, result, pending) for c in criteria if result})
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
        pending and any(d.stands and d.severity != "nit" for d in (result.defects if result else [])),
    )


def _spread(criterion: CriterionResult, score: float) -> tuple[float, float]:
    fixed = criterion.ruled or (criterion.capped_by and score < min(criterion.counted))
    return (score, score) if fixed else (min(criterion.counted), max(criterion.counted))


# However far the judges are apart, totals that differ by more than this are not close.
WIDEST_CLOSE_GAP = 0.25
# For the keys of two entries that have met: the winner's key, or None for a split.
Winners = Mapping[frozenset[str], str | None]


class Place(Record):
    place: int
    label: str
    total: float
    vote: float
    low: float
    high: float
    # The places that open disputes and missing scores leave possible.
    best: int
    worst: int
    place_by_vote: int

    @property
    def possible(self) -> str:
        return f"{self.best}-{self.worst}" if self.best < self.worst else ""


class CloseCall(Record):
    upper: str
    lower: str
    gap: float
    outcome: Literal["head_to_head", "tie", "too_close_to_call"]

    def __str__(self) -> str:
        ending = {
            "head_to_head": f"{self.upper} won head to head",
            "tie": "neither won head to head, so they tie",
            "too_close_to_call": "too close to call",
        }
        return f"{self.upper} and {self.lower} are {self.gap:g} apart: {ending[self.outcome]}."


def is_close(one: Contender, other: Contender, winners: Winners, widest: float) -> bool:
    """A meeting that was held still counts after a ruling has narrowed the doubt that called for it."""
    margin = widest if pair(one, other) in winners else min(widest, one.doubt + other.doubt)
    return abs(one.total - other.total) <= margin + TOLERANCE


def line_up(contenders: Sequence[Contender], winners: Winners, widest: float) -> list[Contender]:
    """By total, except that an entry passes each close neighbour above it that it beat head to head."""
    line: list[Contender] = []
    for entry in sorted(contenders, key=lambda entry: (-entry.total, entry.key, entry.label)):
        at = len(line)
        while (
            at
            and is_close(entry, line[at - 1], winners, widest)
            and winners.get(pair(entry, line[at - 1])) == entry.key
        ):
            at -= 1
        line.insert(at, entry)
    return line


def places(line: Sequence[Contender], winners: Winners, widest: float) -> tuple[list[Place], list[CloseCall]]:
    found, calls, sharing = list[Place](), [], list[Contender]()
    for at, entry in enumerate(line):
        shares = False
        if at and is_close(entry, line[at - 1], winners, widest):
            call = _call(line[at - 1], entry, winners)
            calls.append(call)
            level = call.outcome == "tie" or (call.outcome == "too_close_to_call" and not call.gap)
            # A chain of ties must not join entries that are far apart.
            shares = level and all(is_close(entry, other, winners, widest) for other in sharing)
        sharing = [*sharing, entry] if shares else [entry]
        place = found[-1].place if shares else at + 1
        others = [other for other in line if other is not entry]
        found.append(
            Place(
                place=place,
                label=entry.label,
                total=entry.total,
                vote=entry.vote,
                low=entry.low,
                high=entry.high,
                best=min(place, 1 + sum(other.low > entry.high for other in others)),
                worst=max(place, 1 + sum(other.high > entry.low for other in others)),
                place_by_vote=1 + sum(other.vote > entry.vote for other in others),
            )
        )
    return found, calls


def could_matter(entry: Contender, contenders: Sequence[Contender], top: int | None, widest: float) -> bool:
    """Whether its final score could alter the first `top` places, by a total or by a head-to-head."""
    return can_reach(entry, contenders, top, widest) and any(
        other is not entry and overlap(entry, other, widest) for other in contenders
    )


def can_reach(entry: Contender, contenders: Sequence[Contender], top: int | None, widest: float) -> bool:
    """Whether it could end among the first `top` places."""
    lows = sorted((other.low for other in contenders), reverse=True)
    return not (top and top < len(lows) and entry.high + widest + TOLERANCE < lows[top - 1])


def overlap(one: Contender, other: Contender, margin: float) -> bool:
    return max(one.low, other.low) <= min(one.high, other.high) + margin + TOLERANCE


def could_change(contenders: Sequence[Contender], widest: float) -> bool:
    """Whether an open dispute or a missing score could still change the order."""
    return any(
        e.low < e.high and any(o is not e and overlap(e, o, widest) for o in contenders) for e in contenders
    )


def pair(one: Contender, other: Contender) -> frozenset[str]:
    return frozenset((one.key, other.key))


def _call(upper: Contender, lower: Contender, winners: Winners) -> CloseCall:
    outcome: Literal["head_to_head", "tie", "too_close_to_call"] = "too_close_to_call"
    if upper.key == lower.key:
        outcome = "tie"
    elif (winner := winners.get(pair(upper, lower), "")) in (upper.key, None):
        outcome = "head_to_head" if winner else "tie"
    return CloseCall(
        upper=upper.label, lower=lower.label, gap=round(abs(upper.total - lower.total), 2), outcome=outcome
    )


def check_top(top: int | None) -> None:
    if top is not None and top < 1:
        raise InputError("--top must be at least 1.")


def next_debates(
    contenders: Sequence[Contender], pending: Collection[str], top: int | None, widest: float
) -> list[str]:
    """The keys to debate now, the most consequential first.

    For the first places only, a few at a time: each result may put others out of reach.
    """
    waiting = sorted((c for c in contenders if c.key in pending), key=lambda c: (-c.high, -c.total, c.key))
    urgent = [
        entry.key
        for entry in waiting
        if (can_reach if entry.unexamined else could_matter)(entry, contenders, top, widest)
    ]
    return list(dict.fromkeys(urgent[:top] if top else urgent + [entry.key for entry in waiting]))


def next_meetings(
    contenders: Sequence[Contender], winners: Winners, top: int | None, widest: float
) -> list[tuple[Contender, Contender]]:
    """The close neighbours who have not met, where the outcome could alter the first `top` places."""
    return [
        (upper, lower)
        for upper, lower in pairwise(line_up(contenders, winners, widest))
        if upper.key != lower.key
        and pair(upper, lower) not in winners
        and is_close(upper, lower, winners, widest)
        and could_matter(upper, contenders, top, widest)
        and could_matter(lower, contenders, top, widest)
    ]
