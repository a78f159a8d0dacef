"""The files of one ranking."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Literal

from debate.bus import files, publication
from debate.bus.publication import Extent
from debate.bus.store import Store, claim_name, slug
from debate.protocol.ranking import Entry, StoredRanking
from debate.protocol.record import Record, digest


class RankingFiles:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self.folder = store.folder / "rankings" / name
        self.contest_path = self.folder / "contest.json"
        self.summary_path = store.reports / f"{name}.md"

    def load(self) -> StoredRanking:
        return files.load(self.contest_path, StoredRanking)

    def publish(
        self, contest: StoredRanking, result: Record, summary: str, extents: Mapping[str, Extent]
    ) -> None:
        files.save(self.contest_path, contest)
        publication.publish(self.folder, result, self.summary_path, summary, extents)


def open_ranking(
    store: Store,
    kind: Literal["compare", "jury"],
    stem: str,
    entrants: list[Entry],
    terms: Record,
    top: int | None,
) -> tuple[StoredRanking, RankingFiles]:
    """Under the name of the ranking that was made from the same runs on the same terms, or a new one."""
    stated = terms.model_dump(mode="json")
    fingerprint = digest([entrant.model_dump() for entrant in entrants], stated, top)
    with store.lock(fingerprint):
        name = store.indexed(fingerprint)
        if not name:
            name = claim_name(store, "rankings", slug(stem), date.today())
            store.index(fingerprint, name)
    found = RankingFiles(store, name)
    created_at = found.load().created_at if found.contest_path.exists() else datetime.now().astimezone()
    return StoredRanking(
        name=name, kind=kind, created_at=created_at, entrants=entrants, top=top, terms=stated
    ), found


def all_rankings(store: Store) -> list[RankingFiles]:
    return [RankingFiles(store, path.parent.name) for path in store.folder.glob("rankings/*/contest.json")]
