"""A board or a report as score bars, for a pipe or `--plain`."""

from rich.console import Console, Group, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from debate.hackathon.board import Board, Report
from debate.protocol.text import count
from debate.views.console import grid, plain
from debate.views.hackathon.debate_page import debate_page
from debate.views.hackathon.look import Look
from debate.views.hackathon.pages import Page, board_notes, findings_page, score_page, summary_page
from debate.views.hackathon.teams import Team, excluded_teams, lens_note, ranked_teams, supported_score, title

ROOMY_WIDTH = 100


def show_board(out: Console, board: Board) -> None:
    look, ranked, excluded = _look(out), ranked_teams(board), excluded_teams(board)
    page: Page = []
    for team in ranked:
        page += [plain(f"{team.place} {team.name}", "bold"), _lenses(team.report, look), Text()]
    # The ranking comes after the detail, so that it is still on the screen when the output ends.
    page.append(look.heading("Provisional ranking" if board.provisional else "Ranking"))
    page.append(_ranking(ranked, look) if ranked else Text("Nobody is ranked."))
    if any(team.shares_place for team in ranked):
        page.append(Text("= marks a shared place.", "dim"))
    reasons = (f"{team.name}: {team.exclusion}" for team in excluded)
    page += look.section(f"Excluded: {count(len(excluded), 'team')}", reasons)
    page += board_notes(board, look)
    if board.usage and board.usage.calls:
        page.append(plain(str(board.usage), "dim"))
    _print(out, page)


def show_report(out: Console, report: Report) -> None:
    look, team = _look(out), Team(report.submission_id, report)
    page: Page = [plain(team.name, "bold")]
    if report.integrity_flag:
        page.append(plain(f"Integrity flag: {report.integrity_reason}", f"bold {look.poor}"))
    if report.run.llm_status != "ok":
        page.append(plain(report.run.llm_status, look.fair))
    for part in (score_page, summary_page, findings_page, *([debate_page] if report.debate else [])):
        page += [Text(), *part(team, look)]
    _print(out, [*page, Text(), plain(report.disclaimer, "italic")])


def _look(out: Console) -> Look:
    return Look(ascii_only=out.options.ascii_only, bar_width=20 if out.width >= ROOMY_WIDTH else 10)


def _ranking(teams: list[Team], look: Look) -> Table:
    table = grid("Place", "Team", "Composite", "", "A", "B", "Could be", "", left=(0, 1, 3, 7))
    for team in teams:
        report = team.report
        table.add_row(
            team.place,
            plain(team.name),
            look.score(report.composite),
            look.bar(report.composite),
            look.score(report.grade_process),
            look.score(report.grade_solution),
            team.possible,
            Text("flagged" * report.integrity_flag, look.poor),
        )
    return table


def _lenses(report: Report, look: Look) -> RenderableType:
    table = Table.grid(padding=(0, 1))
    for lens in report.lenses:
        score = supported_score(lens)
        name = Text("  ") + plain(title(lens.lens))
        table.add_row(name, look.bar(score), look.score(score), Text(lens_note(lens), "dim"))
    return Group(table, *look.listed([report.summary], "dim", " "))


def _print(out: Console, page: Page) -> None:
    """A team's name may hold characters that the console cannot encode."""
    segments = (
        Segment(segment.text.encode(out.encoding, "replace").decode(out.encoding), segment.style)
        for segment in out.render(Group(*page))
    )
    out.print(Segments(segments))
