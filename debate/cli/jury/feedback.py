"""debate-judge jury feedback"""

from pathlib import Path
from typing import Any

import click

from debate.cli import options
from debate.cli.jury.boards import board_options, finish, get_board


@click.command()
@click.option(
    "--out",
    default="feedback",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option("--winners", default=3, show_default=True, help="How many places are congratulated.")
@board_options
def feedback(out: Path, winners: int, **flags: Any) -> None:
    """Write a Markdown file for every team, from a folder of checkouts or a saved board."""
    from debate.bus.files import publish
    from debate.protocol.errors import InputError
    from debate.protocol.text import count
    from debate.views.hackathon.feedback import feedback_files

    if winners < 0:
        raise InputError("invalid_winners: --winners must be zero or more.")
    board = get_board(dict(flags))
    files = feedback_files(board, winners)
    if not flags["dry_run"]:
        for name, text in files.items():
            publish(out / name, text)
    if flags["as_json"]:
        options.print_json({"format": 1, "files": [str(out / name) for name in files]})
    else:
        click.echo(
            f"{'Would write' if flags['dry_run'] else 'Wrote'} {count(len(files), 'feedback file')} to {out}."
        )
    finish(board, flags)
