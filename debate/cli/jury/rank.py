"""debate-judge jury rank, watch and run"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from debate.cli import options
from debate.cli.jury.boards import board_options, finish, get_board, wants_dashboard

if TYPE_CHECKING:
    from debate.hackathon.board import Board


@click.command()
@click.option(
    "--csv",
    "csv_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the board here as CSV.",
)
@board_options
def rank(csv_path: Path | None, **flags: Any) -> None:
    """Rank the checkouts in the folder PATH, or open a saved board."""
    from debate.bus.files import publish
    from debate.views.hackathon.plain import board_csv, show_board

    board = get_board(dict(flags))
    if csv_path:
        publish(csv_path, board_csv(board))
    if wants_dashboard(flags):
        _dashboard(board, flags["theme"])
    else:
        options.output(flags["as_json"], board, show_board)
    if board.ranking and not flags["path"].is_file():
        click.echo(
            f"Saved as {board.ranking}, for `arbitrate` and `audit`.\nDigest: {board.digest}", err=True
        )
    finish(board, flags)


@click.command()
@board_options
def run(**flags: Any) -> None:
    """Judge the one repository at PATH."""
    from debate.views.hackathon.plain import show_report

    board = get_board(dict(flags), alone=True)
    if wants_dashboard(flags):
        _dashboard(board, flags["theme"])
    else:
        options.output(flags["as_json"], board.reports[0], show_report)
    finish(board, flags)


def _dashboard(board: "Board", theme: str) -> None:
    from debate.views.hackathon.dashboard import Dashboard

    Dashboard(board, theme).run()
