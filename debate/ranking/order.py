"""From totals to places. Pure, and blind to the entries' names and the order in which they came."""

from collections.abc import Mapping, Sequence
from typing import Literal

from debate.core.record import Record
from debate.core.rules import TOLERANCE
from debate.ranking.contender import Contender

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
    lows = sorted((other.low for other in contenders), reverse=True)
    if top and top < len(lows) and entry.high + widest + TOLERANCE < lows[top - 1]:
        return False
    return any(other is not entry and overlap(entry, other, widest) for other in contenders)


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
