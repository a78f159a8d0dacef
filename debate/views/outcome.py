"""Any kind of result in the terminal."""

from pathlib import Path

from rich.console import Console

from debate.comparison.result import Comparison
from debate.hackathon.board import Board
from debate.protocol.record import Record
from debate.protocol.result import Result
from debate.views.comparison import show_comparison
from debate.views.hackathon.plain import show_board
from debate.views.result import show_result


def show_outcome(out: Console, outcome: Record, reports: Path) -> None:
    match outcome:
        case Result():
            show_result(out, outcome, reports)
        case Comparison():
            show_comparison(out, outcome, reports)
        case Board():
            show_board(out, outcome)
