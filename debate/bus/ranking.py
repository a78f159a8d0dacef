"""The files of one ranking."""

from datetime import date, datetime

from debate.bus import files
from debate.bus.store import Store, claim_name, slug
from debate.protocol.ranking import Entry, Kind, StoredRanking
from debate.protocol.record import Record, digest
from debate.protocol.rules import rules_of


class RankingFiles:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self.folder = store.folder / "rankings" / name
        self.path = self.folder / "contest.json"
        self.summary_path = store.reports / f"{name}.md"

    def load(self) -> StoredRanking:
        stored = files.load(self.path, StoredRanking)
        # Refuses one that a later release made.
        rules_of(stored.protocol)
        return stored


def open_ranking(
    store: Store, kind: Kind, stem: str, entries: list[Entry], terms: Record, top: int | None, protocol: int
) -> tuple[RankingFiles, StoredRanking]:
    """Under the name of the ranking that was made from the same runs on the same terms, or a new one."""
    stated = terms.model_dump(mode="json")
    fingerprint = digest([entry.model_dump() for entry in entries], stated, top)
    with store.lock(fingerprint):
        name = store.indexed(fingerprint)
        if not name:
            name = claim_name(store, "rankings", slug(stem), date.today())
            store.index(fingerprint, name)
    found, created_at = RankingFiles(store, name), datetime.now().astimezone()
    if found.path.exists():
        earlier = found.load()
        created_at, protocol = earlier.created_at, earlier.protocol
    return found, StoredRanking(
        protocol=protocol,
        name=name,
        kind=kind,
        created_at=created_at,
        entrants=entries,
        top=top,
        terms=stated,
    )


def all_rankings(store: Store) -> list[RankingFiles]:
    return [RankingFiles(store, path.parent.name) for path in store.folder.glob("rankings/*/contest.json")]
