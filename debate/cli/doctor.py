"""debate-judge doctor"""

from typing import Any

import click

from debate.cli import exits, options


@click.command()
@options.models
@options.as_json
def doctor(as_json: bool, **flags: Any) -> None:
    """Say which panel would sit and what is missing."""
    from debate.engine.diagnosis import diagnose
    from debate.views.diagnosis import show_diagnosis

    diagnosis = diagnose(options.settings_from(flags))
    options.output(as_json, diagnosis, show_diagnosis)
    raise click.exceptions.Exit(exits.FINISHED if diagnosis.ready else exits.UNFINISHED)
