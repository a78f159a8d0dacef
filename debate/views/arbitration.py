"""What `arbitrate` shows in the terminal: contested scores, rulings and the result that follows."""

from pathlib import Path

from rich.console import Console

from debate.account.contested import Contested, ContestedList
from debate.account.disputes import read_rulings, read_stand
from debate.comparison.result import Comparison
from debate.hackathon.board import Board
from debate.protocol.position import Ruling
from debate.protocol.record import Record
from debate.protocol.result import Result
from debate.protocol.text import figure, sentence
from debate.views.comparison import show_comparison
from debate.views.console import heading, indented, plain, say
from debate.views.hackathon.plain import show_board
from debate.views.result import show_quotes, show_result, show_statement

MOST_QUOTES = 2
LONGEST_REASON = 600


def show_contested_list(out: Console, listed: ContestedList) -> None:
    if not listed.contested:
        say(out, f"Nothing is contested in {listed.run}.")
        return
    for each in listed.contested:
        show_contested(out, each)
    where = " --entry LABEL" if any(each.entry is not None for each in listed.contested) else ""
    say(out, f"To rule: debate-judge arbitrate {listed.run}{where} --criterion ID --score N --reason TEXT")


def show_contested(out: Console, contested: Contested) -> None:
    name = f"{contested.entry}: {contested.item}" if contested.entry else contested.item
    heading(out, f"{name} (decisive)" if contested.decisive else name)
    indented(out, plain(sentence(contested.cause), "dim"))
    for side in map(read_stand, contested.sides):
        show_statement(out, side.headline, side.reason, LONGEST_REASON)
        show_quotes(out, side.evidence[:MOST_QUOTES])
    for effect in contested.effects:
        line = f"Ruling {figure(effect.value)} gives {figure(effect.total)}: {effect.outcome}."
        indented(out, plain(line, "yellow"))


def show_ruling(out: Console, ruling: Ruling) -> None:
    [account] = read_rulings([ruling])
    say(out, str(account), "green")


def show_outcome(out: Console, outcome: Record, reports: Path) -> None:
    match outcome:
        case Result():
            show_result(out, outcome, reports)
        case Comparison():
            show_comparison(out, outcome, reports)
        case Board():
            show_board(out, outcome)
