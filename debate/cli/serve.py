"""debate-judge serve and worker"""

import os
import signal
import sys
import time
from typing import Any

import click

from debate.cli import exits, options


@click.command()
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False),
    help="Requests may name only what lies below this folder.  [default: .]",
)
@options.judging
def serve(root: str | None, **flags: Any) -> None:
    """Judge the requests that arrive in .specs/inbox, until stopped.

    --jobs bounds the calls in flight for each provider, and --max-cost each request.
    """
    from debate.core.text import one_line
    from debate.service.service import Service

    if flags["specs_dir"]:
        flags["specs_dir"] = os.path.abspath(flags["specs_dir"])  # noqa: PTH100
    os.chdir(root or ".")
    service = Service(
        options.settings_from(flags),
        lambda text: click.echo(f"{time.strftime('%X')} {one_line(text)}", err=True),
    )
    for sent in (signal.SIGTERM, signal.SIGINT):
        signal.signal(sent, lambda *_: service.stop())
    service.serve()
    click.echo("Stopped. Open requests resume at the next start.", err=True)
    sys.stderr.flush()
    # A normal exit would wait for a call that hangs. Every file is already whole.
    os._exit(exits.FINISHED)


@click.command()
@options.broker
@options.reach
@options.jobs
@options.max_cost
@options.call_limits
@options.agent_command
def worker(**flags: Any) -> None:
    """Take judges' turns from a broker, on a machine that shares the .specs folder.

    Keys and --api-base are this worker's own, and --max-cost bounds each run.
    """
    from debate.panel.cluster import serve_turns

    settings = options.settings_from(flags)
    if not settings.broker:
        raise click.UsageError("Give the Redis URL with --broker or DEBATE_JUDGE_BROKER.")
    click.echo(f"Taking turns for {settings.specs_dir}, {settings.jobs} at a time.", err=True)
    serve_turns(settings)
