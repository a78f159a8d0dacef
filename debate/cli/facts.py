"""debate-judge facts"""

from pathlib import Path

import click

from debate.cli import options
from debate.cli.exports import sarif_option, write_sarif


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@options.as_json
@sarif_option
@options.specs_dir
def facts(paths: tuple[str, ...], as_json: bool, sarif_path: Path | None, specs_dir: str | None) -> None:
    """Show what is known about files or a folder with no model."""
    from debate.analysis.analysis import facts_of
    from debate.views.facts import show_facts
    from debate.views.sarif import findings_sarif

    folder = options.settings_from({"specs_dir": specs_dir}).specs_dir
    found = facts_of(paths, [path.resolve() for path in (folder, sarif_path) if path])
    if sarif_path:
        write_sarif(findings_sarif(found.findings), sarif_path)
    options.output(as_json, found, show_facts)
