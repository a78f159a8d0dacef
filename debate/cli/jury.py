"""debate-judge jury"""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from debate.cli import edge, options
from debate.cli.edge import Edge

if TYPE_CHECKING:
    from debate.hackathon.board import Board
    from debate.hackathon.intake.add import Addition

THEMES = ("default", "catppuccin", "gruvbox", "tokyonight")


board_options = options.together(
    click.argument(
        "path", required=False, envvar="ENTIRE_REPO_ROOT", default=".", type=click.Path(path_type=Path)
    ),
    click.option(
        "--started-at", metavar="TIME", help="When the event began, such as 2026-05-09T09:00:00+02:00."
    ),
    click.option("--ended-at", metavar="TIME", help="When the event ended."),
    click.option(
        "--rubric",
        metavar="NAME|FILE",
        help="hackathon, hackathon-git or your own.  [default: hackathon]",
    ),
    click.option(
        "--criterion",
        multiple=True,
        metavar="ID=TEXT",
        help="Also score this, such as a theme or a sponsor's challenge.",
    ),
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


class AddCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """entire-judge spells a switch's value after an equals sign."""
        spellings = {"--build=true": "--build", "--build=false": "--no-build"}
        return super().parse_args(ctx, [spellings.get(arg.lower(), arg) for arg in args])


@click.command(cls=AddCommand, context_settings={"show_default": True})
@click.argument("repositories", nargs=-1, metavar="[URL_OR_PATH]...")
@click.option(
    "--from", "team_list", type=Path, metavar="FILE", help="A list of links, or a spreadsheet as CSV."
)
@click.option("--column", metavar="NAME", help="Take links from this column only.")
@click.option("--dir", "event", type=Path, default=".", metavar="DIR", help="The folder to clone into.")
@click.option("--jobs", type=click.IntRange(1), default=8, help="How many to clone at once.")
@click.option(
    "--build/--no-build",
    default=True,
    help="Also run `entire brain` on each clone, if the Entire CLI is installed.",
)
@click.option("--entire-binary", default="entire", metavar="PROGRAM", help="The Entire CLI's name or path.")
@click.option(
    "--checkpoint-limit",
    type=click.IntRange(0),
    default=0,
    help="The most checkpoints that `entire brain` reads; 0 means all.",
)
@options.as_json
def add(
    repositories: tuple[str, ...],
    team_list: Path | None,
    column: str | None,
    event: Path,
    jobs: int,
    build: bool,
    entire_binary: str,
    checkpoint_limit: int,
    as_json: bool,
) -> None:
    """Clone submissions with their checkpoints, or update them."""
    from debate.hackathon.intake.add import BrainBuilder, add_all
    from debate.hackathon.intake.team_list import TeamList, read_team_list
    from debate.protocol.errors import InputError, UnfinishedError
    from debate.protocol.text import one_line

    def say(text: str) -> None:
        click.echo(one_line(text), err=as_json)

    if column and not team_list:
        raise click.UsageError("--column needs --from.")
    teams = read_team_list(team_list, column) if team_list else TeamList()
    for row in teams.skipped:
        say(f"Skipped row {row.row} ({row.text}): {row.reason}")
    if not repositories and not teams.sources:
        raise InputError("no_submissions: no repository was named; give a URL, a path, or --from with links.")
    brains = BrainBuilder(entire_binary, checkpoint_limit) if build else None
    additions = add_all(
        repositories, teams.sources, event, jobs, brains, lambda each: say(_addition_line(each))
    )
    tally = Counter(addition.status for addition in additions)
    say(", ".join(f"{number} {status}" for status, number in sorted(tally.items())) + ".")
    if as_json:
        options.print_json({"dir": str(event), "repositories": additions, "skipped": teams.skipped})
    if failures := tally["failed"] + tally["invalid"]:
        kind = UnfinishedError if tally["failed"] else InputError
        raise kind(
            f"add_failed: {failures} of {len(additions)} could not be fetched; fix them and run again."
        )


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

    board = _get_board(flags)
    if csv_path:
        publish(csv_path, board_csv(board))
    if _wants_dashboard(flags):
        _dashboard(board, flags["theme"])
    else:
        options.output(flags["as_json"], board, show_board)
    if board.ranking and not flags["path"].is_file():
        click.echo(
            f"Saved as {board.ranking}, for `arbitrate` and `audit`.\nDigest: {board.digest}", err=True
        )
    _finish(board, flags)


@click.command()
@board_options
def run(**flags: Any) -> None:
    """Judge the one repository at PATH."""
    from debate.views.hackathon.plain import show_report

    board = _get_board(flags, alone=True)
    if _wants_dashboard(flags):
        _dashboard(board, flags["theme"])
    else:
        options.output(flags["as_json"], board.reports[0], show_report)
    _finish(board, flags)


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
    board = _get_board(flags)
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
    _finish(board, flags)


@click.command()
def version() -> None:
    """Print the version."""
    from importlib.metadata import version

    click.echo(f"debate-judge {version('debate-judge')}")


@click.group(cls=Edge, commands=[add, feedback, rank, run, version])
def jury() -> None:
    """Judge a hackathon: add the teams, rank them, and write their feedback."""


jury.add_command(rank, "watch")


def _addition_line(addition: "Addition") -> str:
    if addition.status in ("failed", "invalid"):
        return f"{addition.reason}{' The earlier clone stays.' if addition.folder else ''}"
    notes = [addition.reason, addition.brain and f"brain {addition.brain}"]
    where = f"{addition.status.capitalize()} {addition.folder} from {addition.source}"
    return "; ".join([where, *filter(None, notes)])


def _get_board(flags: dict[str, Any], alone: bool = False) -> "Board":
    flags = dict(flags)
    own = {name: flags.pop(name) for name in ("path", "top", "dry_run", "theme", "plain", "as_json")}
    terms = [flags.pop(name) for name in ("started_at", "ended_at", "rubric", "criterion")]
    if own["path"].is_file():
        return _saved_board(own["path"], any(terms), flags["specs_dir"])

    from debate.hackathon.judging import Jury
    from debate.hackathon.rubric import event_from
    from debate.views.progress import TerminalProgress, show_plan

    with TerminalProgress() as progress:
        jury = Jury(own["path"], event_from(*terms), options.settings_from(flags), progress, alone)
        if own["dry_run"]:
            options.output(own["as_json"], jury.plan(), show_plan)
            raise click.exceptions.Exit(edge.FINISHED)
        return jury.judge(own["top"])


def _saved_board(path: Path, has_terms: bool, specs_dir: str | None) -> "Board":
    from debate.bus.store import Store
    from debate.hackathon.saved import open_saved, successor
    from debate.protocol.errors import InputError

    board = open_saved(path)
    if has_terms:
        options.warn("A saved board keeps its own times, rubric and lenses; name the folder to judge again.")
    # The saved board still opens if the settings are wrong or the newer board is damaged.
    with suppress(InputError):
        if current := successor(board, Store(options.settings_from({"specs_dir": specs_dir}).specs_dir)):
            options.warn(f"{path} is out of date: the ranking has changed. The current board is {current}.")
    return board


def _wants_dashboard(flags: dict[str, Any]) -> bool:
    return sys.stdout.isatty() and sys.stdin.isatty() and not (flags["plain"] or flags["as_json"])


def _finish(board: "Board", flags: dict[str, Any]) -> NoReturn:
    """A saved board was only opened, so whatever stopped its judging is not this command's failure."""
    judged = not flags["path"].is_file()
    options.print_problems(board.problems if judged else [])
    raise click.exceptions.Exit(edge.UNFINISHED if judged and board.problems else edge.FINISHED)


def _dashboard(board: "Board", theme: str) -> None:
    from debate.views.hackathon.dashboard import Dashboard

    Dashboard(board, theme).run()
