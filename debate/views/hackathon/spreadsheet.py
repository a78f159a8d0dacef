"""A board as CSV."""

import csv
import io

from debate.hackathon.board import Board
from debate.protocol.text import one_line
from debate.views.hackathon.teams import Team, all_teams, supported_score

Cell = str | float | None
LEADING = ["rank", "submission_id", "status", "composite", "grade_process", "grade_solution"]
TRAILING = [
    *("vote", "best_place", "worst_place", "integrity_flag", "integrity_reason", "exclusion_reason"),
    *("timeline_category", "flags", "summary"),
]
# Some spreadsheets take the full-width forms for operators too.
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def board_csv(board: Board) -> str:
    teams = all_teams(board)
    lenses = list(dict.fromkeys(lens.lens for team in teams for lens in team.report.lenses))
    heads = [f"lens_{name}" if name in LEADING + TRAILING else name for name in lenses]
    text = io.StringIO()
    # Text is always quoted, so that no separator in a summary starts a new cell.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(text, lineterminator="\n").writerow(map(_safe, LEADING + heads + TRAILING))
    writer.writerows(map(_safe, _row(team, lenses, bool(board.provisional))) for team in teams)
    return text.getvalue()


def _row(team: Team, lenses: list[str], provisional: bool) -> list[Cell]:
    report, standing = team.report, team.standing
    scores = {lens.lens: supported_score(lens) for lens in report.lenses}
    return [
        team.rank,
        team.name,
        "excluded" if team.rank is None else "provisional" if provisional else "ranked",
        report.composite,
        report.grade_process,
        report.grade_solution,
        *map(scores.get, lenses),
        *((standing.vote, standing.best, standing.worst) if standing else (None, None, None)),
        "yes" if report.integrity_flag else "no",
        report.integrity_reason,
        team.exclusion,
        report.deterministic.timeline_category,
        " ".join(report.flags),
        report.summary,
    ]


def _safe(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell if cell is None else round(cell, 4)
    line = one_line(cell)
    return f"'{line}" if line.startswith(FORMULA_STARTS) else line
