"""Where failures meet the user."""

import gc
import io
import os
import sys

import click

from debate.cli import exits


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
            from debate.protocol.errors import DebateError, InputError
            from debate.protocol.text import one_line

            if not isinstance(error, DebateError):
                raise
            click.echo(f"Error: {one_line(str(error))}", err=True)
            ctx.exit(exits.BAD_INPUT if isinstance(error, InputError) else exits.UNFINISHED)


def start(group: click.Group, name: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Start-up makes many objects and little garbage, and a command's memory is returned when it ends.
    gc.set_threshold(50_000)
    try:
        group(prog_name=name)
    finally:
        gc.freeze()
