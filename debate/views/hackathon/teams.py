"""The ranked and the excluded in one shape, and the words that every view of a board uses for them."""

from collections import Counter
from dataclasses import dataclass

from debate.hackathon.board import FAIRNESS_NOTES, Board, Lens, Report
from debate.ranking.order import Place

TOP_SCORE = 5
LENS_TITLES = {
    "cli_awareness": "CLI awareness",
    "idea_plan_execution": "Idea, plan, execution",
}
# The reasons for exclusion that entire-judge gives as bare codes.
GATES = {
    "insufficient_brain": "too little recorded history to judge",
    "predates_event": "the recorded work predates the event",
    "no_session_history": "there are commits, but no dated sessions",
}


@dataclass(frozen=True)
class Team:
    name: str
    report: Report
    rank: int | None = None
    shares_place: bool = False
    standing: Place | None = None
    exclusion: str | None = None

    @property
    def place(self) -> str:
        return "-" if self.rank is None else f"{self.rank}{'=' * self.shares_place}"

    @property
    def possible(self) -> str:
        return self.standing.possible if self.standing else ""


def ranked_teams(board: Board) -> list[Team]:
    rows = board.submissions or []
    holders = Counter(row.rank for row in rows)
    return [
        Team(row.submission_id, row.report, row.rank, holders[row.rank] > 1, row.standing) for row in rows
    ]


def excluded_teams(board: Board) -> list[Team]:
    return [
        Team(row.submission_id, row.report, exclusion=GATES.get(row.reason, row.reason))
        for row in board.excluded
    ]


def all_teams(board: Board) -> list[Team]:
    return ranked_teams(board) + excluded_teams(board)


def flagged_teams(board: Board) -> list[Team]:
    return [team for team in all_teams(board) if team.report.integrity_flag]


def fairness_notes(board: Board) -> list[str]:
    # Our notes promise things, such as shared places, that entire-judge's boards do not keep.
    return board.fairness_notes or (FAIRNESS_NOTES if board.format else [])


def title(name: str) -> str:
    return LENS_TITLES.get(name) or name.replace("_", " ").capitalize()


def supported_score(lens: Lens) -> float | None:
    """entire-judge saves the score of a lens that it dropped; showing it would suggest that it counts."""
    return lens.score if lens.supported else None


def lens_note(lens: Lens) -> str:
    if lens.score is None:
        return "not scored"
    if not lens.supported:
        return "dropped, no valid anchor"
    return "judges differ" if lens.unresolved else ""


def grades(report: Report) -> list[tuple[str, float | None]]:
    return [
        ("Composite", report.composite),
        ("Grade A, process", report.grade_process),
        ("Grade B, solution", report.grade_solution),
    ]


def points(score: float | None) -> str:
    """Always two decimals, so that a column lines up."""
    return "-" if score is None else f"{score:.2f}"
