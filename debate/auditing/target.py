"""Finding the run or the ranking that a name refers to."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from debate.bus.publication import published
from debate.bus.ranking import RankingFiles, all_rankings
from debate.bus.run import Run
from debate.bus.store import Store, name_in
from debate.comparison import comparing as compare
from debate.comparison import conclusion
from debate.comparison.result import Comparison
from debate.hackathon import conclusion as board
from debate.hackathon import judging
from debate.hackathon.board import Board
from debate.protocol.errors import InputError
from debate.protocol.ranking import StoredRanking
from debate.ranking.ranking import Field


@dataclass
class Ranking:
    """A stored contest, of whichever kind."""

    files: RankingFiles

    @property
    def name(self) -> str:
        return self.files.name

    @cached_property
    def contest(self) -> StoredRanking:
        return self.files.load()

    def field(self) -> Field:
        field_of = board.field_of if self.contest.kind == "jury" else conclusion.field_of
        return field_of(self.files.store, self.contest)

    def as_published(self) -> Field:
        field = self.field()
        field.as_of = published(self.files.folder).extents
        return field

    def lags_rulings(self) -> bool:
        """Whether one of its runs was ruled on through another ranking."""
        then = published(self.files.folder).extents
        return any(len(Run(self.files.store.folder, name).rulings()) != then[name].rulings for name in then)

    def conclude(self, field: Field) -> Comparison | Board:
        if self.contest.kind == "jury":
            return board.conclude(self.contest, field)
        return conclusion.conclude(self.contest, field)

    def publish(self) -> Comparison | Board:
        if self.contest.kind == "jury":
            return judging.publish(self.files, self.contest, self.field())
        return compare.publish(self.files, self.contest, self.field())


def find(store: Store, name: str | None) -> Run | Ranking:
    """By its name, the start of it or a report's path. `latest`, or no name, is the last one concluded."""
    wanted, home = name_in(name or "latest"), Path(name or "").parent
    # A path says where its run is kept, wherever that has been moved to.
    if home.name in ("reports", "runs", "rankings") and home.is_dir():
        store = Store(home.parent)
    paths = {path.name: path for path in store.folder.glob("runs/*/")}
    paths |= {files.name: files.folder for files in all_rankings(store)}
    if wanted == "latest" and paths:
        wanted = max(paths, key=lambda each: _touched(paths[each]))
    matches = [wanted] if wanted in paths else sorted(each for each in paths if each.startswith(wanted))
    found = store.only_match(name or "latest", matches)
    is_ranking = paths[found].parent.name == "rankings"
    return Ranking(RankingFiles(store, found)) if is_ranking else Run(store.folder, found)


def run_of(target: Run | Ranking, entry: str | None) -> Run:
    if isinstance(target, Run):
        return target
    runs = {entrant.label: entrant.run for entrant in target.contest.entrants if entrant.run}
    if not runs:
        raise InputError(f"No panel judged {target.name}, so it has no debated score.")
    if entry not in runs:
        raise InputError(f"Name the entry with --entry: one of {', '.join(runs)}.")
    return Run(target.files.store.folder, runs[entry])


def runs_in(store: Store, name: str | None) -> list[Run]:
    """Those of one evaluation or ranking, or with no name all that are stored."""
    target = find(store, name) if name else None
    if isinstance(target, Ranking):
        return [Run(target.files.store.folder, run) for run in target.contest.runs]
    return (
        [target]
        if target
        else [Run(store.folder, path.name) for path in sorted(store.folder.glob("runs/*/"))]
    )


def _touched(folder: Path) -> tuple[int, bool]:
    result = folder / "result.json"
    return (result if result.exists() else folder).stat().st_mtime_ns, folder.parent.name == "rankings"
