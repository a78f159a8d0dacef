"""What a ranking was made from. With its runs, this is enough to work it out again."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from debate.protocol.record import Record, Stored

Kind = Literal["compare", "jury"]


class Entry(Record):
    label: str
    # None for one that could not be judged, or was not to be.
    run: str | None = None
    problem: str = ""
    # What its kind of ranking knows of it with no model.
    details: dict[str, JsonValue] = {}


class HeadToHead(Record):
    """One half of a head-to-head: the runs of the two entries in the order shown, and the run that judged."""

    first: str
    second: str
    run: str


class StoredRanking(Stored):
    # The first release recorded none.
    protocol: int = 1
    name: str
    kind: Kind
    created_at: datetime
    entrants: list[Entry]
    meetings: list[HeadToHead] = []
    top: int | None = None
    # Its weights, and whatever else its kind of ranking needs.
    terms: dict[str, JsonValue]

    @property
    def runs(self) -> list[str]:
        judged = [entry.run for entry in self.entrants if entry.run]
        return list(dict.fromkeys([*judged, *(held.run for held in self.meetings)]))
