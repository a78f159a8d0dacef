"""An event's terms, from what the jury typed."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from debate.hackathon.rubric import load_rubric
from debate.hackathon.submission import Event
from debate.protocol.errors import InputError


def event_from(
    started_at: str | datetime | None,
    ended_at: str | datetime | None,
    rubric: str | Path | None,
    criteria: Sequence[str],
) -> Event:
    start, end = _moment(started_at, "started"), _moment(ended_at, "ended")
    if end and not (start and start < end):
        raise InputError("invalid_ended_at: --ended-at needs a --started-at that comes before it.")
    return Event(rubric=load_rubric(rubric, criteria), started_at=start, ended_at=end)


def _moment(given: str | datetime | None, name: str) -> datetime | None:
    if not given:
        return None
    try:
        moment = datetime.fromisoformat(str(given).strip().upper())
    except ValueError:
        moment = None
    # Guessing a zone could move the start by hours, and with it who is excluded.
    if moment is None or moment.tzinfo is None:
        raise InputError(
            f"invalid_{name}_at: '{given}' is not a time with a zone, such as 2026-05-09T09:00:00+02:00."
        )
    return moment
