"""A board as score bars, for a pipe or `--plain`, and as CSV."""

import csv
import io

from rich.console import Console, Group, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from debate.account.entry import Entry
from debate.account.ranking import read_board, read_report
from debate.hackathon.board import Board, Report
from debate.protocol.text import count, one_line
from debate.views.console import grid, plain
from debate.views.hackathon.pages import (
    Look,
    Page,
    board_notes,
    debate_page,
    findings_page,
    score_page,
    summary_page,
)

ROOMY_WIDTH = 100

CsvValue = str | float | None
# The CSV's columns before and after the lenses.
LEADING = ["rank", "submission_id", "status", "composite", "grade_process", "grade_solution"]
TRAILING = [
    *("vote", "best_place", "worst_place", "integrity_flag", "integrity_reason", "exclusion_reason"),
    *("timeline_category", "flags", "summary"),
]
# Some spreadsheets take the full-width forms for operators too.
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def show_board(out: Console, board: Board) -> None:
    ranking, look = read_board(board), _look(out)
    page: Page = []
    for team in ranking.ranked:
        page += [plain(f"{team.shown_place} {team.label}", "bold"), _lenses(team, look), Text()]
    # The ranking comes after the detail, so that it is still on the screen when the output ends.
    page.append(look.heading("Provisional ranking" if ranking.provisional else "Ranking"))
    page.append(_places(ranking.ranked, look) if ranking.ranked else Text("Nobody is ranked."))
    if any(team.shares_place for team in ranking.ranked):
        page.append(Text("= marks a shared place.", "dim"))
    reasons = [f"{team.label}: {team.exclusion}" for team in ranking.excluded]
    page += look.section(f"Excluded: {count(len(reasons), 'team')}", reasons)
    page += board_notes(ranking, look)
    if ranking.usage and ranking.usage.calls:
        page.append(plain(str(ranking.usage), "dim"))
    _print(out, page)


def show_report(out: Console, report: Report) -> None:
    team, look = read_report(report), _look(out)
    page: Page = [plain(team.label, "bold")]
    if team.flagged:
        page.append(plain(f"Integrity flag: {team.flag_reason}", f"bold {look.poor}"))
    if team.submission.problem:
        page.append(plain(team.submission.problem, look.fair))
    for part in (score_page, summary_page, findings_page):
        page += [Text(), *part(team, look)]
    if team.discussion:
        page += [Text(), *debate_page(team, look)]
    _print(out, [*page, Text(), plain(report.disclaimer, "italic")])


def board_csv(board: Board) -> str:
    ranking = read_board(board)
    lenses = ranking.columns
    heads = [f"lens_{name}" if name in LEADING + TRAILING else name for name in lenses]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(_csv_safe, LEADING + heads + TRAILING))
    # Text is always quoted, so that no separator in a summary starts a new cell.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    status = "provisional" if ranking.provisional else "ranked"
    writer.writerows(map(_csv_safe, _csv_row(team, status, lenses)) for team in ranking.ranked)
    writer.writerows(map(_csv_safe, _csv_row(team, "excluded", lenses)) for team in ranking.excluded)
    return text.getvalue()


def _look(out: Console) -> Look:
    return Look(ascii_only=out.options.ascii_only, bar_width=20 if out.width >= ROOMY_WIDTH else 10)


def _places(teams: list[Entry], look: Look) -> Table:
    table = grid("Place", "Team", "Composite", "", "A", "B", "Could be", "", left=(0, 1, 3, 7))
    for team in teams:
        table.add_row(
            team.shown_place,
            plain(team.label),
            look.score(team.total),
            look.bar(team.total),
            look.score(team.submission.process),
            look.score(team.submission.solution),
            team.possible,
            Text("flagged" if team.flagged else "", look.poor),
        )
    return table


def _lenses(team: Entry, look: Look) -> RenderableType:
    table = Table.grid(padding=(0, 1))
    for cell in team.cells.values():
        name = Text("  ") + plain(cell.title)
        table.add_row(name, look.bar(cell.score), look.score(cell.score), Text(cell.note, "dim"))
    return Group(table, *look.listed([team.submission.summary], "dim", " "))


def _print(out: Console, page: Page) -> None:
    """A team's name may hold characters that the console cannot encode."""
    segments = (
        Segment(segment.text.encode(out.encoding, "replace").decode(out.encoding), segment.style)
        for segment in out.render(Group(*page))
    )
    out.print(Segments(segments))


def _csv_row(team: Entry, status: str, lenses: list[str]) -> list[CsvValue]:
    standing = team.standing
    return [
        team.place,
        team.label,
        status,
        team.total,
        team.submission.process,
        team.submission.solution,
        *(team.cells[name].score if name in team.cells else None for name in lenses),
        *((standing.vote, standing.best, standing.worst) if standing else (None, None, None)),
        "yes" if team.flagged else "no",
        team.flag_reason,
        team.exclusion,
        team.submission.timeline,
        " ".join(team.flags),
        team.submission.summary,
    ]


def _csv_safe(value: CsvValue) -> CsvValue:
    if not isinstance(value, str):
        return value if value is None else round(value, 4)
    line = one_line(value)
    return f"'{line}" if line.startswith(FORMULA_STARTS) else line
