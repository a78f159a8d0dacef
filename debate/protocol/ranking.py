"""What a ranking was made from. With its runs, this is enough to work it out again."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from debate.protocol.record import Record, Stored


class Entry(Record):
    label: str
    # None for one that could not be judged, or was not to be.
    run: str | None = None
    problem: str = ""
    # What its kind of contest knows of it with no model.
    details: dict[str, JsonValue] = {}


class HeadToHead(Record):
    """One half of a head-to-head: the runs of the two entries in the order shown, and the run that judged."""

    first: str
    second: str
    run: str


class StoredRanking(Stored):
    name: str
    kind: Literal["compare", "jury"]
    created_at: datetime
    entrants: list[Entry]
    meetings: list[HeadToHead] = []
    top: int | None = None
    # Its weights, and whatever else its kind of contest needs.
    terms: dict[str, JsonValue]

    @property
    def runs(self) -> list[str]:
        return runs_of(self.entrants, self.meetings)


def runs_of(entrants: Iterable[Entry], meetings: Iterable[HeadToHead]) -> list[str]:
    judged = [entrant.run for entrant in entrants if entrant.run]
    return list(dict.fromkeys([*judged, *(meeting.run for meeting in meetings)]))
