"""What `arbitrate` shows in the terminal: scores and defects to rule on, rulings and their result."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from rich.console import Console

from debate.account.contested import Contested, ContestedList
from debate.account.disputes import RulingAccount, read_stand
from debate.comparison.result import Comparison
from debate.hackathon.board import Board
from debate.protocol.record import Record
from debate.protocol.result import Result
from debate.protocol.text import figure, sentence
from debate.views.comparison import show_comparison
from debate.views.console import heading, indented, plain, say, show_quotes, show_statement
from debate.views.defects import show_argued, show_in_brief
from debate.views.hackathon.plain import show_board
from debate.views.result import show_result

MOST_QUOTES = 2
LONGEST_REASON = 600
DEFECT_RULINGS = (
    "On a defect, rule no to refute it, yes to confirm it, accept to let it stand without blocking, "
    "or critical, major, minor or nit to confirm it at that severity."
)


def show_contested_list(out: Console, listed: ContestedList, has_entries: bool) -> None:
    if not listed.contested and not listed.defects:
        say(out, f"Nothing is contested in {listed.run}.")
        return
    if not listed.contested:
        say(out, f"Nothing in {listed.run} needs a ruling.")
    for each in listed.contested:
        show_contested(out, each)
    for (entry, is_older), defects in groupby(listed.defects, key=lambda d: (d.entry, d.group == "older")):
        kind = "Older defects" if is_older else "Defects"
        heading(out, f"{kind} that need no ruling, but can take one{f': {entry}' if has_entries else ''}")
        for defect in defects:
            show_in_brief(out, defect)
    if listed.defects or any(each.defect for each in listed.contested):
        out.print()
        show_defect_rulings(out)
    where = " --entry LABEL" if has_entries else ""
    say(
        out, f"To rule: debate-judge arbitrate {listed.run}{where} --criterion ID --score VALUE --reason TEXT"
    )


def show_contested(out: Console, contested: Contested) -> None:
    item = f"Contested defect {contested.item}" if contested.defect else contested.item
    name = f"{contested.entry}: {item}" if contested.entry else item
    heading(out, f"{name} (decisive)" if contested.decisive else name)
    if contested.defect:
        show_argued(out, contested.defect)
    else:
        indented(out, plain(sentence(contested.cause), "dim"))
        for side in map(read_stand, contested.sides):
            show_statement(out, side.headline, side.reason, LONGEST_REASON)
            show_quotes(out, side.evidence[:MOST_QUOTES])
    out.print()
    for effect in contested.effects:
        line = f"Ruling {effect.ruling} gives {figure(effect.total)}: {effect.outcome}."
        indented(out, plain(line, "yellow"))


def show_defect_rulings(out: Console) -> None:
    indented(out, plain(DEFECT_RULINGS, "dim"), 0)


def show_rulings(out: Console, rulings: Sequence[RulingAccount]) -> None:
    for ruling in rulings:
        say(out, str(ruling), "green")


def show_outcome(out: Console, outcome: Record, reports: Path) -> None:
    match outcome:
        case Result():
            show_result(out, outcome, reports)
        case Comparison():
            show_comparison(out, outcome, reports)
        case Board():
            show_board(out, outcome)
