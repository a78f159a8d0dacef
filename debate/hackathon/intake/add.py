"""Cloning an event's submissions. One failure stops nothing."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from debate.bus.files import locked
from debate.engine.workers import in_parallel
from debate.hackathon.intake import ledger
from debate.hackathon.intake.brain import BrainBuilder
from debate.hackathon.intake.places import Place, Places
from debate.hackathon.intake.source import Source, source_of
from debate.protocol.errors import InputError
from debate.protocol.record import Record
from debate.subject.clone import clone, public

CHECKPOINT_REFS = (
    "+refs/heads/entire/*:refs/heads/entire/*",
    "+refs/entire/*:refs/entire/*",
    # A local source that is itself a plain clone has its checkpoints only here.
    "+refs/remotes/origin/entire/*:refs/remotes/upstream/entire/*",
)


class Addition(Record):
    source: str
    status: Literal["added", "updated", "kept", "failed", "invalid"]
    # None when the team has no clone. A failed update leaves the earlier one.
    folder: str | None = None
    reason: str | None = None
    brain: str | None = None


def add_all(
    named: Sequence[str],
    listed: Sequence[Source],
    event: Path,
    jobs: int,
    brains: BrainBuilder | None,
    tell: Callable[[Addition], None],
) -> list[Addition]:
    """`tell` hears of each repository as it is done; the result keeps the order given."""
    sources, invalid = _distinct(named, listed)
    for addition in invalid:
        tell(addition)

    def add_one(source: Source, place: Place | InputError) -> Addition:
        if isinstance(place, InputError):
            addition = Addition(source=source.public, status="failed", reason=str(place))
        else:
            addition = _fetch(source, place)
            if brains and addition.status in ("added", "updated"):
                addition = addition.model_copy(update={"brain": brains.build(place.folder)})
        tell(addition)
        return addition

    _make(event)
    # Two commands at once could give one folder to two teams.
    with locked(event / ".add.lock"):
        # A damaged ledger is better reported before the work than after it.
        ledger.not_added(event)
        places = Places(event)
        claims = [(source, _claim(places, source)) for source in sources]
        additions = in_parallel(lambda claim: add_one(*claim), claims, jobs)
        missing = {each.source: each.reason or "" for each in additions if each.folder is None}
        ledger.record(event, {source.identity for source in sources}, missing)
    return invalid + additions


def _distinct(named: Sequence[str], listed: Sequence[Source]) -> tuple[list[Source], list[Addition]]:
    sources, invalid = [], []
    for text in named:
        try:
            sources.append(source_of(text, Path.cwd()))
        except InputError as error:
            invalid.append(Addition(source=public(text), status="invalid", reason=str(error)))
    distinct: dict[str, Source] = {}
    for source in (*sources, *listed):
        distinct.setdefault(source.identity, source)
    return list(distinct.values()), invalid


def _make(event: Path) -> None:
    try:
        event.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"add_failed: {event} cannot be made ({error.strerror}); check --dir.") from error


def _claim(places: Places, source: Source) -> Place | InputError:
    try:
        return places.claim(source)
    except InputError as error:
        return error


def _fetch(source: Source, place: Place) -> Addition:
    folder = str(place.folder)
    if place.exists and not place.cloned_from:
        reason = "it was not cloned by `jury add`, so it is not updated"
        return Addition(source=source.public, status="kept", folder=folder, reason=reason)
    try:
        if place.exists:
            # A clone answers only to the spelling that it was made with.
            address = source.address if source.public == place.cloned_from else place.cloned_from
            clone(address, place.folder, CHECKPOINT_REFS)
        else:
            _clone_whole(source, place.folder)
    except (InputError, OSError) as error:
        earlier = folder if place.exists else None
        return Addition(
            source=source.public, status="failed", folder=earlier, reason=f"clone_failed: {error}"
        )
    return Addition(source=source.public, status="updated" if place.exists else "added", folder=folder)


def _clone_whole(source: Source, folder: Path) -> None:
    """Made one level down and moved into place, so that half a clone is never judged as a submission."""
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=folder.parent) as staging:
        draft = Path(staging) / "clone"
        clone(source.address, draft, CHECKPOINT_REFS)
        draft.rename(folder)
