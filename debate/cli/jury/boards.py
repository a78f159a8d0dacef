"""What the jury's commands share: their flags, and getting and showing a board."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from debate.cli import edge, options

if TYPE_CHECKING:
    from debate.hackathon.board import Board

THEMES = ("default", "catppuccin", "gruvbox", "tokyonight")


board_options = options.together(
    click.argument(
        "path", required=False, envvar="ENTIRE_REPO_ROOT", default=".", type=click.Path(path_type=Path)
    ),
    click.option("--started-at", metavar="TIME", help="When the event began, in RFC 3339."),
    click.option("--ended-at", metavar="TIME", help="When it ended."),
    click.option(
        "--rubric",
        metavar="NAME|FILE",
        help="hackathon, hackathon-git or your own.  [default: hackathon]",
    ),
    click.option("--criterion", multiple=True, metavar="ID=TEXT", help="Add a theme or sponsor lens."),
    options.top,
    click.option(
        "--theme",
        type=click.Choice(THEMES),
        envvar="ENTIRE_JUDGE_THEME",
        default="default",
        help="The dashboard's colours.",
    ),
    click.option("--plain", is_flag=True, help="Print score bars instead of opening the dashboard."),
    options.as_json,
    options.dry_run,
    options.panel,
)


def get_board(flags: dict[str, Any], alone: bool = False) -> "Board":
    own = {name: flags.pop(name) for name in ("path", "top", "dry_run", "theme", "plain", "as_json")}
    terms = [flags.pop(name) for name in ("started_at", "ended_at", "rubric", "criterion")]
    if own["path"].is_file():
        return _saved(own["path"], any(terms), flags["specs_dir"])

    from debate.hackathon.judging import Jury
    from debate.hackathon.rubric import event_from
    from debate.views.progress import TerminalProgress, show_plan

    with TerminalProgress() as progress:
        jury = Jury(own["path"], event_from(*terms), options.settings_from(flags), progress, alone)
        if own["dry_run"]:
            options.output(own["as_json"], jury.plan(), show_plan)
            raise click.exceptions.Exit(edge.FINISHED)
        return jury.judge(own["top"])


def _saved(path: Path, has_terms: bool, specs_dir: str | None) -> "Board":
    from debate.bus.store import Store
    from debate.hackathon.saved import open_saved, successor
    from debate.protocol.errors import InputError

    board = open_saved(path)
    if has_terms:
        options.warn("A saved board keeps its own times, rubric and lenses; name the folder to judge again.")
    # Faulty settings or a damaged successor must not keep this board shut.
    with suppress(InputError):
        if current := successor(board, Store(options.settings_from({"specs_dir": specs_dir}).specs_dir)):
            options.warn(f"{path} is out of date, as after a ruling. The current board is {current}.")
    return board


def wants_dashboard(flags: dict[str, Any]) -> bool:
    return sys.stdout.isatty() and sys.stdin.isatty() and not (flags["plain"] or flags["as_json"])


def finish(board: "Board", flags: dict[str, Any]) -> NoReturn:
    """A saved board was only opened, so whatever stopped its judging is not this command's failure."""
    judged = not flags["path"].is_file()
    options.print_problems(board.problems if judged else [])
    raise click.exceptions.Exit(edge.UNFINISHED if judged and board.problems else edge.FINISHED)
