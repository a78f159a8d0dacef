"""debate-judge calibrate"""

from typing import Any

import click

from debate.cli import exits, options


@click.command()
@click.argument("data", type=click.Path(readable=False))
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Take only the first N rows.")
@click.option("--spec", metavar="NAME|FILE", help="What the judges score by.  [default: correctness]")
@options.as_json
@options.dry_run
@options.panel
def calibrate(
    data: str, limit: int | None, spec: str | None, as_json: bool, dry_run: bool, **flags: Any
) -> None:
    """Measure a panel on labelled code.

    DATA is a JSONL file of pairs (task, good, bad) or of graded rows (task, solution, grade).
    """
    from debate.calibration.calibrating import plan_calibration, run_calibration
    from debate.views.calibration import show_calibration, show_obstacles
    from debate.views.console import console
    from debate.views.progress import TerminalProgress, show_plan

    settings = options.settings_from(flags)
    if dry_run:
        options.output(as_json, plan_calibration(data, settings, TerminalProgress(), limit, spec), show_plan)
        return
    with TerminalProgress() as progress:
        calibration = run_calibration(data, settings, progress, limit, spec)
    options.output(as_json, calibration, show_calibration, settings.specs_dir / "reports")
    if calibration.status == "incomplete":
        show_obstacles(console(stderr=True), calibration)
        raise click.exceptions.Exit(exits.UNFINISHED)
