"""debate-judge submit"""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from debate.cli import exits, options
from debate.cli.evaluate import finish, subject_options
from debate.cli.exports import export_options, write_exports


@click.command()
@subject_options
@export_options
@click.option("--wait", is_flag=True, help="Wait for the result, and print it as evaluate does.")
@click.option("--fresh", is_flag=True, help="Judge again, even if this was judged before.")
@options.specs_dir
def submit(
    wait: bool,
    fail_under: float | None,
    as_json: bool,
    sarif_path: Path | None,
    markdown_path: Path | None,
    specs_dir: str | None,
    **subject: Any,
) -> None:
    """Hand a request to the service, whose panel judges it."""
    from debate.service.client import located, unserved, wait_for
    from debate.service.inbox import MOST_PATHS, Inbox, Order

    if len(subject["paths"]) > MOST_PATHS:
        raise click.UsageError(f"A request names at most {MOST_PATHS:,} paths; name their folder instead.")
    exports = [str(path.absolute()) for path in (sarif_path, markdown_path) if path]
    order = Order(**subject, left_out=exports)
    if not order.names_a_subject:
        raise click.UsageError("Name a file or a folder to judge, or pass --diff REF.")
    if not wait and (fail_under is not None or sarif_path or markdown_path):
        raise click.UsageError("--fail-under, --sarif and --markdown need the result, so add --wait.")
    folder = options.settings_from({"specs_dir": specs_dir}).specs_dir
    inbox = Inbox(folder)
    name = inbox.put(located(order))
    answer = inbox.answer_path(name)
    outcome = (
        f"the answer will be in {answer}, or the reason for refusing it in {inbox.reason_path(name).parent}"
    )
    if not wait:
        if as_json:
            options.print_json({"format": 1, "request": name, "answer": str(answer)})
        else:
            click.echo(f"Submitted {name}; {outcome}.")
        if not inbox.is_served():
            click.echo(unserved(inbox), err=True)
        return
    # Loaded now, while the judges work, rather than before the request is sent or after it is answered.
    import_module("debate.views.result")
    try:
        results = wait_for(folder, name, lambda text: click.echo(text, err=True))
    except KeyboardInterrupt:
        click.echo(f"\nStopped waiting. The request stays open; {outcome}.", err=True)
        raise click.exceptions.Exit(exits.INTERRUPTED) from None
    write_exports(results, sarif_path, markdown_path)
    finish(results, folder, subject["each"], as_json, fail_under)
