"""The geometry of a plot of the judges' scores over the rounds."""

from collections.abc import Sequence
from dataclasses import dataclass

from debate.account.run import Series
from debate.protocol.position import SEATS
from debate.protocol.spec import Scale
from debate.protocol.text import figure

# Within the view box of the chart in pieces.html.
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


def plot(scores: Series, scale: Scale) -> Plot:
    rounds = len(scores[SEATS[0]])
    columns = [round(LEFT + (RIGHT - LEFT) * (at + 0.5) / rounds) for at in range(rounds)]
    points = {
        seat: [
            (x + SEAT_OFFSET * (seat - SEATS[1]), _height(score, scale))
            for x, score in zip(columns, given, strict=True)
            if score is not None
        ]
        for seat, given in scores.items()
    }
    described = (f"Judge {seat}: {', then '.join(map(figure, given))}." for seat, given in scores.items())
    return Plot(
        [(_height(tick, scale), tick) for tick in _ticks(scale)], columns, points, " ".join(described)
    )


def _height(score: float, scale: Scale) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * (score - scale.min) / (scale.max - scale.min))


def _ticks(scale: Scale) -> Sequence[float]:
    every = range(scale.min, scale.max + 1)
    return every if len(every) <= MOST_TICKS else (scale.min, (scale.min + scale.max) // 2, scale.max)
