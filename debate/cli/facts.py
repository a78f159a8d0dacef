"""debate-judge facts"""

import click

from debate.cli import options


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@options.as_json
@options.specs_dir
def facts(paths: tuple[str, ...], as_json: bool, specs_dir: str | None) -> None:
    """Show what is known about files or a folder with no model."""
    from debate.subject.facts import survey
    from debate.views.console import console
    from debate.views.facts import show_facts

    found = survey(paths, [options.settings_from({"specs_dir": specs_dir}).specs_dir.resolve()])
    options.print_json(found) if as_json else show_facts(console(), found)
