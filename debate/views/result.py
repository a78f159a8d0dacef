"""A result in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from debate.protocol.call import total_usage
from debate.protocol.position import SEATS
from debate.protocol.result import Result
from debate.protocol.text import count, figure
from debate.views.console import VERDICT_STYLES, grid, heading, indented, plain, say

MOST_FIXES = 5
MOST_NOTICES = 5


def show_result(out: Console, result: Result, reports: Path) -> None:
    if result.score is None and result.problems:
        say(out, f"{result.subject} has no score yet; the run is {result.run}.")
        return
    heading(out, result.subject)
    out.print(_scores(result))
    out.print()
    out.print(
        Text.assemble(
            (f"{figure(result.score)} of {result.scale.max}", "bold"),
            "  ",
            _verdict(result),
            f"  {result.standing}",
        )
    )
    out.print(plain(result.recommendation))
    if result.disputes:
        heading(out, "Disputes")
    for dispute in result.disputes:
        first, last = ("/".join(map(figure, dispute.history[at])) for at in (0, -1))
        refused = sum(not move.accepted for move in dispute.moves)
        story = f"{first}{f' -> {last}' * (first != last)}, {dispute.outcome}"
        story += f"; {count(refused, 'move')} refused" * bool(refused)
        indented(out, Text.assemble(plain(dispute.item, "bold"), "  ", plain(story)))
    if result.weaknesses:
        heading(out, "Fix first")
    for remark in result.weaknesses[:MOST_FIXES]:
        source = f"  {remark.criterion}, {remark.source}"
        indented(out, Text.assemble(plain(f"{remark.path}:{remark.line}", "cyan"), (source, "dim")))
        indented(out, plain(remark.note or remark.quote, most=300), 4)
    _show_notices(out, result)
    out.print()
    say(out, str(result.usage), "dim")
    say(out, f"Digest: {result.digest}", "dim")
    say(out, f"Report: {reports / result.run}.md (each judge's own is beside it)")


def show_results(out: Console, results: Sequence[Result], reports: Path) -> None:
    table = grid("Solution", "Vote", "Final", "Verdict", "Status", "Fix first", left=(0, 3, 4, 5))
    for result in results:
        first = "".join(f"{remark.path}:{remark.line}" for remark in result.weaknesses[:1])
        scores = figure(result.vote), Text(figure(result.score), "bold")
        table.add_row(plain(result.subject), *scores, _verdict(result), result.status, plain(first, "cyan"))
    out.print()
    out.print(table)
    for result in results:
        _show_notices(out, result)
    out.print()
    for caveat in dict.fromkeys(result.recommendation for result in results if result.provisional):
        out.print(plain(caveat))
    say(out, str(total_usage(result.usage for result in results)), "dim")
    say(out, f"Reports: {reports}")


def _verdict(result: Result) -> Text:
    return Text(result.verdict.replace("_", " "), f"bold {VERDICT_STYLES[result.verdict]}")


def _scores(result: Result) -> Table:
    table = grid(
        "Criterion", "Weight", *(f"Judge {seat}" for seat in SEATS), "Vote", "Final", "", left=(0, 7)
    )
    for criterion in result.criteria:
        final = Text(figure(criterion.score), "bold")
        cells = f"{criterion.weight:.0%}", *criterion.journeys, figure(criterion.vote)
        table.add_row(plain(criterion.id), *cells, final, plain(criterion.note, "yellow"))
    table.add_row("Total", "", "", "", "", figure(result.vote), figure(result.score), "", style="bold")
    return table


def _show_notices(out: Console, result: Result) -> None:
    groups = (
        [f"{finding.path}:{finding.line} {finding.message}" for finding in result.notices],
        list(dict.fromkeys(str(each) for each in result.lookups if each.outcome.startswith("not run"))),
        [f"Unread, for want of room: {span}" for span in result.unread],
        [f"Skipped: {skipped.path} {skipped.reason}" for skipped in result.skipped],
    )
    if any(groups):
        heading(out, f"Notices on {result.subject}")
    for notices in groups:
        for notice in notices[:MOST_NOTICES]:
            indented(out, plain(notice))
        if len(notices) > MOST_NOTICES:
            indented(out, plain(f"and {len(notices) - MOST_NOTICES} more like it, in result.json", "dim"))
