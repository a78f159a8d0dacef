"""debate-judge calibrate"""

from typing import Any

import click

from debate.cli import exits, options


@click.command()
@click.argument("data", type=click.Path(readable=False))
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Take only the first N rows.")
@click.option("--spec", metavar="NAME|FILE", help="What the judges score by.  [default: correctness]")
@options.as_json
@options.panel
def calibrate(data: str, limit: int | None, spec: str | None, as_json: bool, **flags: Any) -> None:
    """Measure a panel on labelled code.

    DATA is a JSONL file of pairs (task, good, bad) or of graded rows (task, solution, grade).
    """
    from debate.calibration.calibrate import run_calibration
    from debate.views.calibration import show_calibration, show_obstacles
    from debate.views.console import console
    from debate.views.progress import TerminalProgress

    settings = options.settings_from(flags)
    with TerminalProgress() as progress:
        calibration = run_calibration(data, settings, progress, limit, spec)
    options.output(as_json, calibration, show_calibration, settings.specs_dir / "reports")
    if calibration.status == "incomplete":
        show_obstacles(console(stderr=True), calibration)
        raise click.exceptions.Exit(exits.UNFINISHED)
