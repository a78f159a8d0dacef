"""The outcome of a calibration, as `--json` prints it."""

from typing import Literal

from debate.protocol.call import Usage
from debate.protocol.record import Record, Stored
from debate.protocol.request import Seat
from debate.protocol.result import Status

RowStatus = Literal["settled", "unresolved", "incomplete", "unscored", "empty"]


class Figure(Record):
    value: float | None
    # 95%. None when the data cannot give one.
    interval: tuple[float, float] | None
    # The pairs, rows or solutions that it rests on.
    n: int


class Tally(Figure):
    """A share, with the number of pairs behind it."""

    count: int


class Scores(Record):
    """One solution's totals. The lists go by seat."""

    run: str
    status: Status
    judges: list[float | None]
    judges_after: list[float | None]
    vote: float | None
    debate: float | None
    rounds: int


class ScoredRow(Record):
    line: int
    id: str | None
    problem: str
    status: RowStatus
    grade: float | None
    # By field: `good` and `bad`, or `solution`.
    scores: dict[str, Scores]

    @property
    def measured(self) -> bool:
        return self.status in ("settled", "unresolved")


class Pairwise(Record):
    """The shares of pairs in which the better solution scored higher, a tie counting half."""

    pairs: int
    judges: list[float | None]
    vote: float | None
    debate: float | None


class Performance(Record):
    """One measure, for each way of reaching a score."""

    judges: list[Figure]
    vote: Figure
    debate: Figure
    debate_minus_vote: Figure
    settled: Figure
    unresolved: Figure


class Moves(Record):
    """Pairs that the debate ordered otherwise than the vote."""

    right_to_wrong: Tally
    wrong_to_right: Tally
    right_to_tie: Tally
    tie_to_right: Tally
    wrong_to_tie: Tally
    tie_to_wrong: Tally


class Agreement(Record):
    """Krippendorff's alpha between the judges' totals."""

    before: Figure
    after: Figure


class Calibration(Stored):
    data: str
    kind: Literal["pairs", "graded"]
    status: Literal["complete", "incomplete"]
    spec: str
    panel: list[Seat]
    # Rows that are in the figures, the problems they cover, and rows that are not.
    measured: int
    distinct_problems: int
    missing: int
    pairwise: Pairwise
    accuracy: Performance
    # Spearman's, with the grade. None for pairs.
    correlation: Performance | None
    moves: Moves
    agreement: Agreement
    usage: Usage
    # Why runs could not finish.
    problems: list[str]
    rows: list[ScoredRow]
