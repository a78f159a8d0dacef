"""The files of one ranking."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Literal

from debate.bus import files, publication
from debate.bus.publication import Extent
from debate.bus.store import Store, claim_name, slug
from debate.core.contest import Contest, Entrant
from debate.core.record import Record, digest


class ContestFiles:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self.folder = store.folder / "rankings" / name
        self.contest_path = self.folder / "contest.json"
        self.summary_path = store.reports / f"{name}.md"

    def load(self) -> Contest:
        return files.load(self.contest_path, Contest)

    def publish(self, contest: Contest, result: Record, summary: str, extents: Mapping[str, Extent]) -> None:
        files.save(self.contest_path, contest)
        publication.publish(self.folder, result, self.summary_path, summary, extents)


def open_contest(
    store: Store,
    kind: Literal["compare", "jury"],
    stem: str,
    entrants: list[Entrant],
    terms: Record,
    top: int | None,
) -> tuple[Contest, ContestFiles]:
    """Under the name of the ranking that was made from the same runs on the same terms, or a new one."""
    stated = terms.model_dump(mode="json")
    fingerprint = digest([entrant.model_dump() for entrant in entrants], stated, top)
    with store.lock(fingerprint):
        name = store.indexed(fingerprint)
        if not name:
            name = claim_name(store, "rankings", slug(stem), date.today())
            store.index(fingerprint, name)
    found = ContestFiles(store, name)
    created_at = found.load().created_at if found.contest_path.exists() else datetime.now().astimezone()
    return Contest(
        name=name, kind=kind, created_at=created_at, entrants=entrants, top=top, terms=stated
    ), found


def all_contests(store: Store) -> list[ContestFiles]:
    return [ContestFiles(store, path.parent.name) for path in store.folder.glob("rankings/*/contest.json")]
