"""A turn, and the position that a judge takes in it."""

from datetime import datetime
from typing import Literal

from debate.protocol.evidence import Evidence
from debate.protocol.lookup import Lookup
from debate.protocol.record import Record, Stored, digest
from debate.protocol.snapshot import Span
from debate.protocol.text import figure

SEATS = (1, 2, 3)
# Writes the spec or, in a comparison, marks the requirements.
META_SEAT = 0
ARBITER_SEAT = 4
MOST_ROUNDS = 3

# A criterion's score, or a check's answer.
Value = bool | float


def seat_name(seat: int) -> str:
    return "Meta-judge" if seat == META_SEAT else f"Judge {seat}"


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
    # None when the judge could not tell, which counts neither way.
    answer: bool | None


class Objection(Record):
    item: str
    reason: str


class Position(Turn):
    assessments: list[Assessment]
    checks: list[Answer] = []
    objections: list[Objection] = []
    unread: list[Span] = []
    lookups: list[Lookup] = []
    # Quotes that failed the check in a first reply, which the judge was asked to send again.
    withdrawn: list[Evidence] = []
    # The digests of the recorded calls behind it.
    calls: list[str] = []

    @property
    def statements(self) -> list[tuple[str, Value, str, list[Evidence]]]:
        """Scores and answers alike, leaving out any for an item that was not open."""
        claims: list[tuple[str, Value, str, list[Evidence]]] = [
            *((given.criterion, given.score, given.reason, given.evidence) for given in self.assessments),
            *((a.check, a.answer, a.reason, a.evidence) for a in self.checks if a.answer is not None),
        ]
        return [claim for claim in claims if claim[0] in self.items]

    @property
    def evidence(self) -> list[Evidence]:
        """Every quote behind its claims, verified or not."""
        return [piece for _, _, _, cited in self.statements for piece in cited]


class Ruling(Stored):
    """It replaces the panel's score, and any earlier ruling on the item."""

    item: str
    value: Value
    by: str
    at: datetime
    reason: str
    by_model: bool = False
    evidence: list[Evidence] = []
    # Evidence from files that the arbiter looked up: each path, and the digest of its text.
    joined: dict[str, str] = {}

    def __str__(self) -> str:
        return (
            f"{self.by} ruled {self.item} {figure(self.value)} on {self.at:%Y-%m-%d at %H:%M}: {self.reason}"
        )


def chained(previous: str, data: dict[str, object]) -> dict[str, object]:
    """A ruling as it is stored, with a digest of itself and of the one before."""
    return data | {"digest": digest(previous, data)}


State = Literal["implemented", "partial", "missing", "unknown"]


class Mark(Record):
    id: str
    requirement: str
    status: State = "unknown"
    note: str = ""
    evidence: list[Evidence] = []


class Survey(Stored):
    marks: list[Mark]


def unmarked(requirements: list[str], note: str) -> list[Mark]:
    return [Mark(id=f"R{n}", requirement=text, note=note) for n, text in enumerate(requirements, 1)]
