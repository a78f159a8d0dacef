"""A turn, and the position that a judge takes in it."""

from debate.core.evidence import Evidence
from debate.core.record import Record, Stored
from debate.core.snapshot import Span

SEATS = (1, 2, 3)
META_SEAT = 0
MOST_ROUNDS = 3


class Turn(Stored):
    """Round 0 is the independent assessment. A turn names the open items and carries no arguments."""

    round: int
    seat: int
    items: list[str]

    @property
    def key(self) -> str:
        return f"{self.round}.{self.seat}"


class Assessment(Record):
    criterion: str
    evidence: list[Evidence]
    reason: str
    score: float


class Answer(Record):
    check: str
    evidence: list[Evidence]
    reason: str
    answer: bool


class Objection(Record):
    item: str
    reason: str


class Position(Turn):
    assessments: list[Assessment]
    checks: list[Answer] = []
    objections: list[Objection] = []
    unread: list[Span] = []
