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
    help="Work in this folder. Requests may name only what lies below it.  [default: .]",
)
@options.judging
def serve(root: str | None, **flags: Any) -> None:
    """Judge the requests that arrive in .specs/inbox, until stopped.

    --jobs bounds the calls in flight for each provider, and --max-cost each request (or, with --broker,
    each run).
    """
    from debate.service.service import Service
    from debate.views.presenter import QuietPresenter

    if flags["specs_dir"]:
        flags["specs_dir"] = os.path.abspath(flags["specs_dir"])  # noqa: PTH100
    os.chdir(root or ".")
    service = Service(options.settings_from(flags), QuietPresenter(), _log)
    for sent in (signal.SIGTERM, signal.SIGINT):
        signal.signal(sent, lambda *_: service.stop())
    service.serve()
    _log("Stopped. Open requests resume at the next start.")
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

    Keys and --api-base are this worker's own. --max-cost bounds each run, as does the controller's.
    """
    from debate.engine.cluster import serve_turns

    settings = options.settings_from(flags)
    if not settings.broker:
        raise click.UsageError("Give the Redis URL with --broker or DEBATE_JUDGE_BROKER.")
    _log(f"Taking turns for {settings.specs_dir.absolute()}, {settings.jobs} at a time.")
    if not settings.specs_dir.is_dir():
        _log("That folder does not exist yet; check --specs-dir, and that it is mounted.")
    serve_turns(settings, _log)


def _log(text: str) -> None:
    from debate.protocol.text import one_line

    click.echo(f"{time.strftime('%X')} {one_line(text)}", err=True)
