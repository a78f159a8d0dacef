"""Contested scores in the terminal."""

from rich.console import Console
from rich.text import Text

from debate.auditing.contested import Contested, Docket
from debate.protocol.debate import Stand
from debate.protocol.position import Ruling
from debate.protocol.text import figure
from debate.views.console import heading, indented, plain, say

MOST_QUOTES = 2


def show_docket(out: Console, docket: Docket) -> None:
    if not docket.contested:
        say(out, f"Nothing is contested in {docket.run}.")
        return
    for each in docket.contested:
        show_contested(out, each)
    where = " --entry LABEL" * any(each.entry is not None for each in docket.contested)
    say(out, f"To rule: debate-judge arbitrate {docket.run}{where} --criterion ID --score N --reason TEXT")


def show_contested(out: Console, contested: Contested) -> None:
    name = f"{contested.entry}: {contested.item}" if contested.entry else contested.item
    heading(out, f"{name}{' (decisive)' * contested.decisive}")
    indented(out, plain(f"{contested.cause.capitalize()}.", "dim"))
    for stand in contested.sides:
        _show_stand(out, stand)
    for effect in contested.effects:
        indented(
            out,
            plain(f"Ruling {figure(effect.value)} gives {figure(effect.total)}: {effect.outcome}.", "yellow"),
        )


def _show_stand(out: Console, stand: Stand) -> None:
    indented(
        out,
        Text.assemble(
            (f"Judge {stand.seat} holds {figure(stand.value)}. ", "bold"), plain(stand.reason, most=600)
        ),
    )
    for piece in stand.evidence[:MOST_QUOTES]:
        indented(out, Text.assemble(plain(piece.place, "cyan"), "  ", plain(piece.quote, most=200)), 4)


def show_ruling(out: Console, ruling: Ruling) -> None:
    say(out, str(ruling), "green")
