"""A result in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from debate.account.result import ResultAccount, read_result
from debate.protocol.call import total_usage
from debate.protocol.evidence import Evidence
from debate.protocol.position import SEATS
from debate.protocol.result import Result
from debate.protocol.text import figure
from debate.views.console import VERDICT_STYLES, grid, heading, indented, plain, say

MOST_FIXES = 5
MOST_NOTICES = 5


def show_result(out: Console, record: Result, reports: Path) -> None:
    result = read_result(record)
    if result.score is None and result.problems:
        say(out, f"{result.subject} has no score yet; the run is {result.run}.")
        return
    heading(out, result.subject)
    out.print(_scores(result))
    out.print()
    out.print(Text.assemble((result.score_text, "bold"), "  ", _verdict(result), f"  {result.status_text}"))
    out.print(plain(result.reason))
    if result.disputes:
        heading(out, "Disputes")
    for dispute in result.disputes:
        indented(out, Text.assemble(plain(dispute.item, "bold"), "  ", plain(dispute.brief)))
    if result.weaknesses:
        heading(out, "Fix first")
    for remark in result.weaknesses[:MOST_FIXES]:
        source = f"  {remark.criterion}, {remark.source}"
        indented(out, Text.assemble(plain(f"{remark.path}:{remark.line}", "cyan"), (source, "dim")))
        indented(out, plain(remark.note or remark.quote, most=300), 4)
    show_dismissals(out, result, result.subject)
    _show_notices(out, result)
    out.print()
    say(out, result.usage, "dim")
    say(out, f"Digest: {result.digest}", "dim")
    say(out, f"Report: {reports / result.run}.md (each judge's own is beside it)")


def show_results(out: Console, records: Sequence[Result], reports: Path) -> None:
    results = [read_result(record) for record in records]
    table = grid("Solution", "Vote", "Final", "Verdict", "Status", "Fix first", left=(0, 3, 4, 5))
    for result in results:
        first = "".join(f"{remark.path}:{remark.line}" for remark in result.weaknesses[:1])
        scores = figure(result.vote), Text(figure(result.score), "bold")
        table.add_row(plain(result.subject), *scores, _verdict(result), result.status, plain(first, "cyan"))
    out.print()
    out.print(table)
    for result in results:
        show_dismissals(out, result, result.subject)
        _show_notices(out, result)
    out.print()
    for caveat in dict.fromkeys(result.reason for result in results if result.provisional):
        out.print(plain(caveat))
    say(out, str(total_usage(record.usage for record in records)), "dim")
    say(out, f"Reports: {reports}")


def show_dismissals(out: Console, result: ResultAccount, name: str) -> None:
    if result.dismissed_by_ruling:
        heading(out, f"Dismissed findings in {name}")
    for lead in result.dismissed_by_ruling:
        indented(out, Text.assemble(plain(f"{lead.path}:{lead.line}", "cyan"), "  ", plain(lead.outcome)))
        indented(out, plain(lead.message, most=300), 4)


def show_statement(out: Console, headline: str, reason: str, most: int | None = None) -> None:
    indented(out, Text.assemble(plain(f"{headline}.", "bold"), " ", plain(reason, most=most)))


def show_quotes(out: Console, evidence: Sequence[Evidence]) -> None:
    for piece in evidence:
        line = Text.assemble(plain(piece.place, "cyan"), "  ", plain(piece.quote, most=200))
        if not piece.verified:
            line = Text.assemble(line, " ", plain(f"not verified: {piece.remark}", "red"))
        indented(out, line, 4)


def _verdict(result: ResultAccount) -> Text:
    return Text(result.verdict_text, f"bold {VERDICT_STYLES[result.verdict]}")


def _scores(result: ResultAccount) -> Table:
    table = grid(
        "Criterion", "Weight", *(f"Judge {seat}" for seat in SEATS), "Vote", "Final", "", left=(0, 7)
    )
    for criterion in result.criteria:
        final = Text(figure(criterion.score), "bold")
        cells = f"{criterion.weight:.0%}", *criterion.journeys, figure(criterion.vote)
        table.add_row(plain(criterion.id), *cells, final, plain(criterion.note, "yellow"))
    table.add_row("Total", "", "", "", "", figure(result.vote), figure(result.score), "", style="bold")
    return table


def _show_notices(out: Console, result: ResultAccount) -> None:
    groups = (
        [f"{finding.path}:{finding.line} {finding.message}" for finding in result.notices],
        result.lookups_not_run,
        [f"Unread, as it did not fit the context: {span}" for span in result.unread],
        [f"Skipped: {skipped.path} {skipped.reason}" for skipped in result.skipped],
    )
    if any(groups):
        heading(out, f"Notices on {result.subject}")
    for notices in groups:
        for notice in notices[:MOST_NOTICES]:
            indented(out, plain(notice))
        if len(notices) > MOST_NOTICES:
            indented(out, plain(f"and {len(notices) - MOST_NOTICES} more like it, in result.json", "dim"))
