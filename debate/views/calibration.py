"""A calibration in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from debate.calibration.report import Calibration, Figure, Performance
from debate.protocol.request import Seat
from debate.protocol.text import count
from debate.views.console import grid, heading, plain, say

MOST_LISTED = 5
FEW_PROBLEMS = 20
SHARE, COEFFICIENT = ".1%", ".3f"
WHY_MISSING = {
    "incomplete": "not finished",
    "unscored": "no score had verified evidence",
    "empty": "empty solution",
}


def show_calibration(out: Console, calibration: Calibration, reports: Path) -> None:
    heading(out, calibration.data)
    covered = count(calibration.distinct_problems, "problem")
    rows = count(len(calibration.rows), "row")
    say(out, f"{calibration.measured:,} of {rows} measured, on {covered}, by the spec {calibration.spec}")
    _show_missing(out, calibration)
    if calibration.measured:
        _show_figures(out, calibration)
    out.print()
    say(out, str(calibration.usage), "dim")
    say(out, f"Reports: {reports}")


def show_obstacles(out: Console, calibration: Calibration) -> None:
    for problem in calibration.problems[:MOST_LISTED]:
        say(out, problem, "red")
    unfinished = sum(row.status == "incomplete" for row in calibration.rows)
    say(out, f"{count(unfinished, 'row')} could not finish; run again to resume.", "red")


def _show_missing(out: Console, calibration: Calibration) -> None:
    for status, why in WHY_MISSING.items():
        if lines := [str(row.line) for row in calibration.rows if row.status == status]:
            more = f" and {len(lines) - MOST_LISTED:,} more" if len(lines) > MOST_LISTED else ""
            say(out, f"Missing ({why}): line {', '.join(lines[:MOST_LISTED])}{more}", "yellow")


def _show_figures(out: Console, calibration: Calibration) -> None:
    if calibration.correlation:
        heading(out, "Rank correlation with the grade (Spearman)")
        out.print(_performance(calibration.correlation, calibration.panel, "Rows", COEFFICIENT))
    if calibration.pairwise.pairs:
        heading(out, "How often the better solution scored higher (a tie counts half)")
        out.print(_performance(calibration.accuracy, calibration.panel, "Pairs", SHARE))
        heading(out, "Pairs that the debate moved")
        moves = grid("From vote to debate", "Share", "95% interval", "Pairs")
        for name, tally in calibration.moves:
            if tally.count or "tie" not in name:
                moves.add_row(name.replace("_", " ").capitalize(), *_cells(tally, SHARE), f"{tally.count:,}")
        out.print(moves)
    heading(out, "Agreement between judges (Krippendorff's alpha)")
    agreement = grid("", "Alpha", "95% interval", "Solutions")
    for when, alpha in calibration.agreement:
        agreement.add_row(f"{when.capitalize()} debate", *_cells(alpha, COEFFICIENT), f"{alpha.n:,}")
    out.print(agreement)
    out.print()
    say(out, _finding(calibration), "bold")


def _performance(performance: Performance, panel: Sequence[Seat], unit: str, style: str) -> Table:
    table = grid("Scored by", "Result", "95% interval", unit)

    def add(name: str, figure: Figure, sign: str = "") -> None:
        table.add_row(plain(name), *_cells(figure, sign + style), f"{figure.n:,}")

    for seat, figure in zip(panel, performance.judges, strict=True):
        add(f"Judge {seat.number} alone ({seat.model})", figure)
    add("Vote", performance.vote)
    add("Debate", performance.debate)
    add("Debate minus vote", performance.debate_minus_vote, "+")
    add("Debate, when settled", performance.settled)
    add("Debate, when unresolved", performance.unresolved)
    return table


def _cells(figure: Figure, style: str) -> tuple[str, str]:
    value = "-" if figure.value is None else format(figure.value, style)
    return value, " to ".join(format(end, style) for end in figure.interval) if figure.interval else "-"


def _finding(calibration: Calibration) -> str:
    if calibration.distinct_problems < FEW_PROBLEMS:
        return f"With fewer than {FEW_PROBLEMS} problems, the intervals understate the uncertainty."
    low, high = (calibration.correlation or calibration.accuracy).debate_minus_vote.interval or (0, 0)
    if low <= 0 <= high:
        return "This data shows no clear difference between the debate and the vote."
    return f"On this data the debate did {'better' if low > 0 else 'worse'} than the vote."
