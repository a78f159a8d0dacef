"""Which of a document's requirements a solution meets."""

from typing import Literal

from debate.core.evidence import Evidence
from debate.core.record import Record, Stored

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
