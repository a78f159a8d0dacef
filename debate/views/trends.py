"""What several runs show, in the terminal."""

from rich.console import Console
from rich.text import Text

from debate.account.coverage import read_gaps, shortfall_of
from debate.account.result import verdict_text
from debate.auditing.trends import Change, Habits
from debate.protocol.text import count, figure, printable
from debate.views.console import grid, heading, indented, plain, say
from debate.views.defects import SEVERITY_STYLES
from debate.views.result import show_coverage

MOST_REMARKS = 8
DEFECT_HEADINGS = {
    "new": "New defects",
    "still_there": "Still there",
    "fixed": "Fixed",
    "refuted": "Refuted in the later run",
    "not_looked_at": "Not looked at in the later run",
    "older": "Older than the change, and not counted against it",
}


def show_habits(out: Console, habits: Habits) -> None:
    say(out, f"Across {count(habits.runs, 'run')}", "bold")
    criteria = grid("Criterion", "Runs", "Disputed")
    for each in habits.criteria:
        criteria.add_row(plain(each.criterion), str(each.runs), _share(each.disputed))
    judges = grid("Judge", "Scores", "Leaning", "Gives way", "False quotes")
    for judge in habits.judges:
        shares = _share(judge.gives_way), _share(judge.false_quotes)
        judges.add_row(
            plain(f"{judge.model} ({judge.stance})"), str(judge.scores), f"{judge.leaning:+.2f}", *shares
        )
    out.print(criteria)
    say(out, "A criterion that is often disputed may need clearer levels.", "dim")
    out.print()
    out.print(judges)
    say(out, "Leaning is a judge's first score less the others' mean; below zero is harsh.", "dim")
    if habits.unreadable:
        say(out, f"Left out, as unfinished or damaged: {', '.join(habits.unreadable[:10])}", "yellow")


def show_change(out: Console, change: Change) -> None:
    say(out, f"From {change.before} to {change.after}", "bold")
    before, after = map(verdict_text, change.verdicts)
    say(
        out,
        f"The verdict is still {after}."
        if before == after
        else f"The verdict went from {before} to {after}.",
    )
    for caveat in change.caveats:
        indented(out, plain(caveat, "yellow"), 0)
    if coverage := shortfall_of(change.coverage):
        heading(out, "Not read in the later run")
        show_coverage(out, coverage, read_gaps(change.unread, change.skipped), by=2)
    for kind, defects in change.defects:
        if defects:
            heading(out, DEFECT_HEADINGS[kind])
        for defect in defects:
            status = defect.status if defect.examined else "not examined"
            severity = defect.severity.upper(), SEVERITY_STYLES[defect.severity]
            indented(out, Text.assemble(severity, "  ", plain(defect.title, most=300)))
            place = plain(f"{defect.path}:{defect.line}", "cyan")
            detail = defect.id if defect.status == "refuted" else f"{defect.id}  {status}"
            indented(out, Text.assemble(place, "  ", Text(printable(detail), "dim")), 4)
    weaknesses = {
        "Weaknesses whose line has changed (not checked again)": change.gone,
        "Newly cited weaknesses": change.new,
    }
    for title, cited in weaknesses.items():
        remarks = change.apart_from_defects(cited)
        if remarks:
            heading(out, title)
        for remark in remarks[:MOST_REMARKS]:
            indented(
                out,
                Text.assemble(
                    plain(f"{remark.path}:{remark.line}", "cyan"), "  ", plain(remark.note, most=300)
                ),
            )
    table = grid("Criterion", "Before", "After", "Change")
    for pair in (*change.criteria, change.total):
        step = 0 if pair.before is None or pair.after is None else pair.after - pair.before
        table.add_row(plain(pair.id), figure(pair.before), figure(pair.after), f"{step:+.2f}" if step else "")
    if change.criteria:
        out.print()
        out.print(table)


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"
