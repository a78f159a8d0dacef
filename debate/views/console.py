"""Terminal output in which users' text stays text."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from debate.protocol.evidence import Evidence
from debate.protocol.text import one_line

VERDICT_STYLES = {"pass": "green", "needs_revision": "yellow", "fail": "red", "needs_human": "magenta"}
PIPED_WIDTH = 120


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = PIPED_WIDTH
    return made


def plain(text: str, style: str = "", most: int | None = None) -> Text:
    return Text(one_line(text, most), style)


def say(out: Console, text: str, style: str = "") -> None:
    """One line that the terminal wraps itself, so that paths and commands can be copied whole."""
    out.print(plain(text, style), soft_wrap=True)


def heading(out: Console, title: str) -> None:
    out.print()
    say(out, title, "bold")


def grid(*heads: str, left: tuple[int, ...] = (0,)) -> Table:
    """Figures are aligned right; `left` lists the columns of text."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, head in enumerate(heads):
        table.add_column(plain(head), justify="left" if index in left else "right", overflow="fold")
    return table


def indented(out: Console, text: Text, by: int = 2) -> None:
    for line in text.wrap(out, out.width - by):
        line.rstrip()
        out.print(Text(" " * by) + line, soft_wrap=True)


def show_statement(out: Console, headline: str, reason: str, most: int | None = None, by: int = 2) -> None:
    indented(out, Text.assemble(plain(f"{headline}.", "bold"), " ", plain(reason, most=most)), by)


def show_quotes(out: Console, evidence: Sequence[Evidence], by: int = 4) -> None:
    for piece in evidence:
        line = Text.assemble(plain(piece.place, "cyan"), "  ", plain(piece.quote, most=200))
        if not piece.verified:
            line = Text.assemble(line, " ", plain(f"not verified: {piece.remark}", "red"))
        indented(out, line, by)
