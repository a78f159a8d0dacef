"""What several runs show, in the terminal."""

from rich.console import Console
from rich.text import Text

from debate.account.result import verdict_text
from debate.auditing.trends import Change, Habits
from debate.protocol.text import count, figure
from debate.views.console import grid, heading, indented, plain, say

MOST_REMARKS = 8
DEFECT_HEADINGS = {
    "new": "New defects",
    "still_there": "Still there",
    "fixed": "Fixed",
    "refuted": "Refuted in the later run",
    "not_looked_at": "Not looked at in the later run",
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
    table = grid("Criterion", "Before", "After", "Change")
    for pair in (*change.criteria, change.total):
        step = "" if pair.before is None or pair.after is None else f"{pair.after - pair.before:+.2f}"
        table.add_row(plain(pair.id), figure(pair.before), figure(pair.after), step)
    table.add_row("verdict", *map(verdict_text, change.verdicts), "")
    out.print(table)
    for kind, defects in change.defects:
        if defects:
            heading(out, DEFECT_HEADINGS[kind])
        for defect in defects:
            status = defect.status if defect.examined else "not examined"
            detail = defect.id if defect.status == "refuted" else f"{defect.id}, {status}"
            indented(
                out, Text.assemble((defect.severity.upper(), "bold"), "  ", plain(defect.title, most=300))
            )
            place = plain(f"{defect.path}:{defect.line}", "cyan")
            indented(out, Text.assemble(place, "  ", plain(detail, "dim")), 4)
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
    for caveat in change.caveats:
        say(out, caveat, "yellow")


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"
