"""The command line. Commands import the engine only when they run, so that --help is quick."""

import io
import os
import sys

import click

from debate.cli import exits
from debate.cli.arbitrate import arbitrate
from debate.cli.calibrate import calibrate
from debate.cli.compare import compare
from debate.cli.doctor import doctor
from debate.cli.evaluate import evaluate
from debate.cli.facts import facts
from debate.cli.jury import jury
from debate.cli.seat import seat


class Edge(click.Group):
    """Turns an expected failure into one sentence and an exit code."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nStopped. Run the same command again to resume.", err=True)
            # A normal exit would wait for the calls in flight. Every file is already whole.
            os._exit(exits.INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from debate.core.errors import DebateError, InputError
            from debate.core.text import one_line

            if not isinstance(error, DebateError):
                raise
            click.echo(f"Error: {one_line(str(error))}", err=True)
            ctx.exit(exits.BAD_INPUT if isinstance(error, InputError) else exits.UNFINISHED)


@click.group(
    cls=Edge,
    commands=[arbitrate, calibrate, compare, doctor, evaluate, facts, jury, seat],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="debate-judge")
def cli() -> None:
    """Score code by debate: three judges, checked evidence, and the whole argument kept in files.

    Start with: debate-judge evaluate PATH
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="debate-judge")
