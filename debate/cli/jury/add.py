"""debate-judge jury add"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from debate.cli import options

if TYPE_CHECKING:
    from debate.hackathon.intake.add import Addition


class AddCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """entire-judge spells a switch's value after an equals sign."""
        spellings = {"--build=true": "--build", "--build=false": "--no-build"}
        return super().parse_args(ctx, [spellings.get(arg.lower(), arg) for arg in args])


@click.command(cls=AddCommand, context_settings={"show_default": True})
@click.argument("repositories", nargs=-1, metavar="[URL_OR_PATH]...")
@click.option("--from", "team_list", type=Path, metavar="FILE", help="A list, or a spreadsheet's CSV export.")
@click.option("--column", metavar="NAME", help="Take links from this column only.")
@click.option("--dir", "event", type=Path, default=".", metavar="DIR", help="Where the clones go.")
@click.option("--jobs", type=click.IntRange(1), default=8, help="Simultaneous clones.")
@click.option("--build/--no-build", default=True, help="Also build Entire's session index, if installed.")
@click.option("--entire-binary", default="entire", metavar="PROGRAM", help="The Entire CLI's program.")
@click.option(
    "--checkpoint-limit", type=click.IntRange(0), default=0, help="Checkpoints to index; 0 means all."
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
    additions = add_all(repositories, teams.sources, event, jobs, brains, lambda each: say(_line(each)))
    tally = Counter(addition.status for addition in additions)
    say(", ".join(f"{number} {status}" for status, number in sorted(tally.items())) + ".")
    if as_json:
        options.print_json({"dir": str(event), "repositories": additions, "skipped": teams.skipped})
    if failures := tally["failed"] + tally["invalid"]:
        kind = UnfinishedError if tally["failed"] else InputError
        raise kind(
            f"add_failed: {failures} of {len(additions)} could not be fetched; mend that and run again."
        )


def _line(addition: "Addition") -> str:
    if addition.status in ("failed", "invalid"):
        return f"{addition.reason}{' The earlier clone stays.' if addition.folder else ''}"
    notes = [addition.reason, addition.brain and f"brain {addition.brain}"]
    where = f"{addition.status.capitalize()} {addition.folder} from {addition.source}"
    return "; ".join([where, *filter(None, notes)])
