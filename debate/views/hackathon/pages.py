"""What there is to read about one team: its score, summary and findings, and the notes on a whole board."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from debate.hackathon.board import Board, Lens, Report
from debate.protocol.result import Remark
from debate.protocol.text import count
from debate.views.console import plain
from debate.views.hackathon.look import Look
from debate.views.hackathon.teams import (
    Team,
    fairness_notes,
    flagged_teams,
    grades,
    lens_note,
    points,
    supported_score,
    title,
)

Page = list[RenderableType]
WIDEST_LABEL = 22


def score_page(team: Team, look: Look) -> Page:
    page: Page = []
    if team.exclusion is not None:
        page += [plain(f"Excluded: {team.exclusion}", f"bold {look.fair}"), Text()]
    page += [Text(line, look.fair if team.possible else "dim") for line in _standing(team)]
    page.append(_bars(team.report, look))
    notes = [f"{title(lens.lens)}: {lens_note(lens)}" for lens in team.report.lenses if lens_note(lens)]
    page += look.section("Lens notes", notes)
    return page + look.section("Flags", (flag.replace("_", " ") for flag in team.report.flags), look.fair)


def summary_page(team: Team, look: Look) -> Page:
    report = team.report
    return [
        plain(report.summary or "There is no summary."),
        *look.section("What was built", report.built),
        *look.section("How it was built", history_lines(report)),
    ]


def findings_page(team: Team, look: Look) -> Page:
    report = team.report
    page: Page = []
    for lens in report.lenses:
        page += [Text(), *_lens_findings(lens, look)]
    if report.debate:
        page += look.section("Weaknesses", map(_remark, report.debate.weaknesses))
        page += look.section("Strengths", map(_remark, report.debate.strengths))
    page += look.section("Static analysis", report.findings)
    page += look.section("Warnings", report.warnings, look.fair)
    return page[1:] or [Text("There are no findings.", "dim")]


def board_notes(board: Board, look: Look) -> Page:
    flags = (f"{team.name}: {team.report.integrity_reason}" for team in flagged_teams(board))
    status = [board.run.llm_status] if board.run.llm_status != "ok" else []
    return [
        *look.section("Provisional" if board.provisional else "Caveats", caveats(board), look.fair),
        *look.section("Integrity flags", flags, look.poor),
        *look.section("Close calls", map(str, board.close_calls)),
        *look.section("Warnings", [*status, *board.problems, *board.warnings]),
        *look.section("Fairness", fairness_notes(board)),
        Text(),
        plain(board.disclaimer, "italic"),
    ]


def caveats(board: Board) -> list[str]:
    return board.caveats or ["The places could still change."] * bool(board.provisional)


def history_lines(report: Report) -> list[str]:
    facts = report.deterministic
    lines = [
        facts.timeline_reason,
        f"{count(facts.sessions, 'session')}, {count(facts.human_prompts, 'prompt')}, "
        f"{count(facts.files_touched, 'file')} touched, {count(round(facts.time_on_task_minutes), 'minute')}"
        if facts.sessions
        else "",
        f"{count(facts.total_commits, 'commit')}, {facts.covered_commits:,} covered by a recorded session",
        f"Main agent: {facts.primary_agent}" if facts.primary_agent else "",
        f"Entire: {count(facts.entire_cli_invocations, 'command')}, "
        f"{count(facts.entire_skill_invocations, 'skill call')}, "
        f"{count(facts.entire_mcp_invocations, 'MCP call')}"
        if facts.sessions
        else "",
    ]
    return [line for line in lines if line]


def _bars(report: Report, look: Look) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(max_width=WIDEST_LABEL, overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, justify="right")

    def add(label: Text, score: float | None) -> None:
        table.add_row(label, look.bar(score), look.score(score))

    for name, grade in grades(report):
        add(Text(name, "bold"), grade)
    table.add_row()
    for lens in report.lenses:
        add(plain(title(lens.lens)), supported_score(lens))
        for part in lens.components if lens.supported else []:
            add(Text("  ") + plain(title(part.name), "dim"), part.score)
    return table


def _standing(team: Team) -> list[str]:
    lines = []
    if standing := team.standing:
        lines.append(f"Vote before debate: {points(standing.vote)}, place {standing.place_by_vote}")
        if standing.possible:
            scores = f" ({points(standing.low)} to {points(standing.high)})" * (standing.low < standing.high)
            lines.append(f"Could take places {standing.possible}{scores}")
    return lines


def _lens_findings(lens: Lens, look: Look) -> Page:
    score = supported_score(lens)
    head = look.heading(title(lens.lens))
    notes = [f"vote {points(lens.vote)}"] * (lens.vote is not None) + [lens_note(lens)]
    if score is not None:
        head = Text.assemble(head, "  ", look.score(score))
    return [
        Text.assemble(head, "  ", (", ".join(filter(None, notes)), "dim")),
        *([plain(lens.verdict)] if lens.verdict else []),
        *look.listed(lens.bullets),
        *look.listed(lens.evidence, "dim", "@"),
        *look.listed(lens.warnings, look.fair, "!"),
    ]


def _remark(remark: Remark) -> str:
    return f"{remark.path}:{remark.line} {remark.note or remark.quote}"
