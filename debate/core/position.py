"""A turn, and the position that a judge takes in it."""

from debate.core.evidence import Evidence
from debate.core.lookup import Lookup
from debate.core.record import Record, Stored
from debate.core.snapshot import Span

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
    def claims(self) -> list[tuple[str, Value, str, list[Evidence]]]:
        """Scores and answers alike, leaving out any for an item that was not open."""
        claims: list[tuple[str, Value, str, list[Evidence]]] = [
            *((given.criterion, given.score, given.reason, given.evidence) for given in self.assessments),
            *((a.check, a.answer, a.reason, a.evidence) for a in self.checks if a.answer is not None),
        ]
        return [claim for claim in claims if claim[0] in self.items]

    @property
    def evidence(self) -> list[Evidence]:
        """Every quote behind its claims, verified or not."""
        return [piece for _, _, _, cited in self.claims for piece in cited]
