"""What a run was asked to do."""

from datetime import datetime

from debate.core.record import Record, Stored
from debate.core.spec import Spec


class Seat(Record):
    number: int
    model: str
    stance: str


class Commission(Record):
    """What the meta-judge is given. It holds none of the solution, so the spec cannot be tailored to it."""

    model: str
    rubric: Spec
    paths: list[str]


class Question(Record):
    """Together with the subject's content, this identifies a run."""

    subject: str
    task: str
    seats: list[Seat]
    rounds: int
    # None when the spec was given.
    commission: Commission | None = None
    context_tokens: int | None = None


class Request(Question, Stored):
    run: str
    fingerprint: str
    created_at: datetime
    snapshot_digest: str
