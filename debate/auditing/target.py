"""Finding the run or the ranking that a name refers to."""

from contextlib import suppress
from pathlib import Path

from debate.bus.ranking import RankingFiles, all_rankings
from debate.bus.run import Run
from debate.bus.store import Store, name_in
from debate.comparison.conclusion import ComparisonRanking
from debate.hackathon.conclusion import HackathonRanking
from debate.protocol.errors import InputError
from debate.ranking.ranking import Ranking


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
    return _ranking(RankingFiles(store, found)) if is_ranking else Run(store.folder, found)


def run_of(target: Run | Ranking, entry: str | None) -> Run:
    if isinstance(target, Run):
        return target
    runs = {each.label: each.run for each in target.stored.entrants if each.run}
    if not runs:
        raise InputError(f"No panel judged {target.name}, so it has no debated score.")
    if entry not in runs:
        raise InputError(f"Name the entry with --entry: one of {', '.join(runs)}.")
    return Run(target.files.store.folder, runs[entry])


def runs_in(store: Store, name: str | None) -> list[Run]:
    """Those of one evaluation or ranking, or with no name all that are stored."""
    target = find(store, name) if name else None
    if isinstance(target, Ranking):
        return [Run(target.files.store.folder, run) for run in target.stored.runs]
    return (
        [target]
        if target
        else [Run(store.folder, path.name) for path in sorted(store.folder.glob("runs/*/"))]
    )


def _ranking(files: RankingFiles) -> Ranking:
    # A damaged record is reported by whoever reads it, which for `--verify` is a finding and no error.
    with suppress(InputError):
        if files.load().kind == HackathonRanking.KIND:
            return HackathonRanking(files)
    return ComparisonRanking(files)


def _touched(folder: Path) -> tuple[int, bool]:
    result = folder / "result.json"
    return (result if result.exists() else folder).stat().st_mtime_ns, folder.parent.name == "rankings"
