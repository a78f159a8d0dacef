"""The geometry of a plot of the judges' scores over the rounds."""

from collections.abc import Sequence
from dataclasses import dataclass

from debate.protocol.debate import Debate
from debate.protocol.position import SEATS
from debate.protocol.spec import Scale
from debate.protocol.text import figure
from debate.protocol.v1.scoring import weighted_total

# Within the view box of plot.html.
LEFT, RIGHT, TOP, BOTTOM = 28, 256, 12, 120
# Judges who agree would otherwise hide each other.
SEAT_OFFSET = 10
MOST_TICKS = 6


@dataclass(frozen=True)
class Plot:
    # Heights with their scores, and the middle of each round.
    ticks: list[tuple[int, float]]
    columns: list[int]
    points: dict[int, list[tuple[int, int]]]
    description: str


def plot(debate: Debate, criterion: str | None = None) -> Plot:
    """Of one criterion, or of each judge's weighted total."""
    shares = {criterion: 1.0} if criterion else debate.spec.shares
    scale, rounds = debate.spec.scale, debate.rounds
    scores = {
        seat: [
            weighted_total({c: past.stands[c][seat].value for c in shares if seat in past.stands[c]}, shares)
            for past in rounds
        ]
        for seat in SEATS
    }
    columns = [round(LEFT + (RIGHT - LEFT) * (at + 0.5) / len(rounds)) for at in range(len(rounds))]
    points = {
        seat: [
            (x + SEAT_OFFSET * (seat - SEATS[1]), _height(score, scale))
            for x, score in zip(columns, given, strict=True)
            if score is not None
        ]
        for seat, given in scores.items()
    }
    told = (f"Judge {seat}: {', then '.join(map(figure, given))}." for seat, given in scores.items())
    return Plot([(_height(tick, scale), tick) for tick in _ticks(scale)], columns, points, " ".join(told))


def _height(score: float, scale: Scale) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * (score - scale.min) / (scale.max - scale.min))


def _ticks(scale: Scale) -> Sequence[float]:
    every = range(scale.min, scale.max + 1)
    return every if len(every) <= MOST_TICKS else (scale.min, (scale.min + scale.max) // 2, scale.max)
