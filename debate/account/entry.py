"""One entry of a ranking as plain data, be it an implementation or a hackathon team."""

from dataclasses import dataclass, field

from debate.account.coverage import Coverage, Gap
from debate.account.defects import DefectAccount
from debate.account.disputes import DisputeAccount, RulingAccount
from debate.protocol.position import Mark
from debate.protocol.result import Remark
from debate.protocol.snapshot import Span
from debate.protocol.text import figure
from debate.ranking.order import Place

# On a board's scale. From here up, a score is something that went well.
GOOD_FROM = 3.5
TITLES = {"cli_awareness": "CLI awareness", "idea_plan_execution": "Idea, plan, execution"}


@dataclass(frozen=True)
class Cell:
    """An entry's score on one dimension or lens."""

    name: str
    # None when there is no score that counts.
    score: float | None
    vote: float | None = None
    unsettled: bool = False
    # It was scored, but with no valid evidence.
    dropped: bool = False
    note: str = ""
    reason: str = ""
    parts: list["Cell"] = field(default_factory=list)
    bullets: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return title(self.name)

    @property
    def shown(self) -> str:
        return f"{figure(self.score)}?" if self.unsettled else figure(self.score)


@dataclass(frozen=True)
class Discussion:
    """What the judges said of an entry, and what was ruled."""

    run: str
    # The run's status in words.
    status: str
    disputes: list[DisputeAccount]
    rulings: list[RulingAccount]
    strengths: list[Remark]
    weaknesses: list[Remark]
    unread: list[Span]

    @property
    def open_disputes(self) -> int:
        return sum(dispute.is_open for dispute in self.disputes)


@dataclass(frozen=True)
class Submission:
    """What only a hackathon team has. It is empty for an entry of a comparison."""

    # Grades A and B.
    process: float | None = None
    solution: float | None = None
    summary: str = ""
    built: list[str] = field(default_factory=list)
    history: list[str] = field(default_factory=list)
    # The category of its timeline, such as `clean_start`.
    timeline: str = ""
    findings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Why the panel did not score it fully, if it did not.
    problem: str = ""


@dataclass(frozen=True)
class Implementation:
    """What only an entry of a comparison has."""

    path: str
    run: str
    requirements: list[Mark]
    # Its requirements and tests, in a line.
    overview: str
    # Only if it is under 100%.
    coverage: Coverage | None
    gaps: list[Gap]


@dataclass(frozen=True)
class Entry:
    label: str
    # Unique in its ranking, which a label in a saved board need not be.
    key: str = ""
    place: int | None = None
    shares_place: bool = False
    total: float | None = None
    # Its vote, its place by that vote, and the totals and places that it could still have.
    standing: Place | None = None
    # A team's composite and its two grades, by title.
    grades: dict[str, float | None] = field(default_factory=dict)
    cells: dict[str, Cell] = field(default_factory=dict)
    # Why it is not ranked.
    exclusion: str | None = None
    flagged: bool = False
    flag_reason: str = ""
    # Codes other than the integrity flag, such as `prompting_skill_unscored`.
    flags: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    # Those that matter.
    defects: list[DefectAccount] = field(default_factory=list)
    discussion: Discussion | None = None
    submission: Submission = field(default_factory=Submission)
    implementation: Implementation | None = None

    @property
    def shown_place(self) -> str:
        if self.place is None:
            return "-"
        return f"{self.place}=" if self.shares_place else str(self.place)

    @property
    def vote(self) -> float | None:
        return self.standing.vote if self.standing else None

    @property
    def possible(self) -> str:
        """The places that it could still take, such as `2-4`, or nothing when its place is firm."""
        return self.standing.possible if self.standing else ""

    @property
    def places_gained(self) -> int:
        """Since the judges' first vote."""
        return self.standing.place_by_vote - self.standing.place if self.standing else 0

    @property
    def strong_cells(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.score is not None and cell.score >= GOOD_FROM]

    @property
    def weak_cells(self) -> list[Cell]:
        """The weakest first."""
        weak = [cell for cell in self.cells.values() if cell.score is not None and cell.score < GOOD_FROM]
        return sorted(weak, key=lambda cell: cell.score or 0)

    @property
    def unscored_cells(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.score is None and not cell.dropped]


def title(name: str) -> str:
    return TITLES.get(name) or name.replace("_", " ").capitalize()
