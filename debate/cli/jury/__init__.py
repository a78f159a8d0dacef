"""debate-judge jury"""

import click

from debate.cli.edge import Edge
from debate.cli.jury.add import add
from debate.cli.jury.feedback import feedback
from debate.cli.jury.rank import rank, run


@click.command()
def version() -> None:
    """Print the version."""
    from importlib.metadata import version

    click.echo(f"debate-judge {version('debate-judge')}")


@click.group(cls=Edge, commands=[add, feedback, rank, run, version])
def jury() -> None:
    """Judge a hackathon: add the teams, rank them, and write their feedback."""


jury.add_command(rank, "watch")
