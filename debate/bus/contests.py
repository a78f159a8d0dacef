"""The files of one ranking."""

from datetime import date

from debate.bus import files
from debate.bus.store import Store, claim_name, slug
from debate.core.contest import Contest
from debate.core.record import Record


class ContestFiles:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self.folder = store.folder / "rankings" / name
        self.contest_path = self.folder / "contest.json"
        self.result_path = self.folder / "result.json"
        self.summary_path = store.reports / f"{name}.md"

    def load(self) -> Contest:
        return files.load(self.contest_path, Contest)

    def publish(self, contest: Contest, result: Record, summary: str) -> None:
        files.save(self.contest_path, contest)
        files.publish(self.result_path, result.model_dump_json(indent=1) + "\n")
        files.publish(self.summary_path, summary)


def contest_files(store: Store, stem: str, fingerprint: str) -> ContestFiles:
    """The ranking that was made from the same runs on the same terms, or a new one."""
    with store.lock(fingerprint):
        name = store.indexed(fingerprint)
        if not name:
            name = claim_name(store, "rankings", slug(stem), date.today())
            store.index(fingerprint, name)
    return ContestFiles(store, name)


def all_contests(store: Store) -> list[ContestFiles]:
    return [ContestFiles(store, path.parent.name) for path in store.folder.glob("rankings/*/contest.json")]
