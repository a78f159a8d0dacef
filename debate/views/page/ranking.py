"""A comparison and a board in one shape."""

from collections import Counter
from dataclasses import dataclass, field

from debate.comparison.result import Comparison
from debate.hackathon.board import Board, Report
from debate.protocol.spec import Scale
from debate.ranking.order import Place
from debate.views.hackathon import teams

DEEPEST_SHADE = 5


@dataclass(frozen=True)
class Cell:
    score: float | None
    unsettled: bool


@dataclass(frozen=True)
class Entry:
    label: str
    anchor: str
    rank: int | None = None
    total: float | None = None
    standing: Place | None = None
    cells: dict[str, Cell] = field(default_factory=dict)
    exclusion: str | None = None
    report: Report | None = None
    facts: list[str] = field(default_factory=list)

    @property
    def flagged(self) -> bool:
        return bool(self.report and self.report.integrity_flag)


@dataclass(frozen=True)
class Ranking:
    noun: str
    entries: list[Entry]
    scale: Scale
    advisory: str = ""
    verdict: str = ""
    warnings: list[str] = field(default_factory=list)
    fairness: list[str] = field(default_factory=list)

    @property
    def ranked(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.exclusion is None]

    @property
    def columns(self) -> list[str]:
        cells = [each for entry in self.ranked for each in entry.cells.items()]
        scored = {name for name, cell in cells if cell.score is not None}
        return [name for name in dict(cells) if name in scored]

    @property
    def leaders(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.rank == 1 and entry.total is not None]

    def place(self, entry: Entry) -> str:
        holders = Counter(other.rank for other in self.entries)
        return "-" if entry.rank is None else f"{entry.rank}{'=' * (holders[entry.rank] > 1)}"

    def shade(self, score: float) -> int:
        share = (score - self.scale.min) / (self.scale.max - self.scale.min)
        return min(DEEPEST_SHADE, max(0, round(share * DEEPEST_SHADE)))


def of_comparison(comparison: Comparison, scale: Scale) -> Ranking:
    places = {place.label: place for place in comparison.places}
    repos = {repo.label: repo for repo in comparison.repos}
    entries = []
    for at, label in enumerate(places | repos):
        place, repo = places.get(label), repos[label]
        dimensions = comparison.dimensions(label) if label in comparison.scores else {}
        entries.append(
            Entry(
                label,
                f"e{at}",
                rank=place.place if place else None,
                total=place.total if place else None,
                standing=place,
                cells={name: Cell(given.score, not given.resolved) for name, given in dimensions.items()},
                facts=repo.facts,
            )
        )
    entries += [
        Entry(each.label, f"x{at}", exclusion=each.reason) for at, each in enumerate(comparison.broken)
    ]
    return Ranking("Entry", entries, scale, verdict=comparison.verdict)


def of_board(board: Board) -> Ranking:
    entries = [
        Entry(
            team.name,
            f"e{at}",
            rank=team.rank,
            total=team.report.composite,
            standing=team.standing,
            cells={
                lens.lens: Cell(teams.supported_score(lens), lens.unresolved) for lens in team.report.lenses
            },
            exclusion=team.exclusion,
            report=team.report,
            facts=[*team.report.built, *team.report.findings, *team.report.warnings],
        )
        for at, team in enumerate(teams.all_teams(board))
    ]
    return Ranking(
        "Team",
        entries,
        Scale(min=0, max=teams.TOP_SCORE),
        advisory=board.disclaimer,
        warnings=board.warnings,
        fairness=teams.fairness_notes(board),
    )
