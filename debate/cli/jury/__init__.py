"""debate-judge jury"""

import click

from debate.cli.jury.add import add


@click.group(commands=[add])
def jury() -> None:
    """Judge a hackathon."""
