"""A decision on one item, by a person or an arbiter."""

from datetime import datetime

from debate.core.evidence import Evidence
from debate.core.position import Value
from debate.core.record import Stored, digest
from debate.core.text import figure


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
