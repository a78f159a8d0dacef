"""Writes commands.md from the commands' own help. Run it after changing a command."""

from collections.abc import Iterator
from pathlib import Path

import click

from debate.cli import cli
from debate.protocol.text import fenced, inline, table

PAGE = Path(__file__).with_name("commands.md")
# Fixed, so that the page does not depend on the terminal that it was made in.
WIDTH = 110
OPENING = """\
# Commands

This page is each command's `--help`. To renew it, run `.venv/bin/python docs/reference.py`.
The flags that choose and limit a panel can also be given as [settings](models.md#settings)."""


def reference() -> str:
    root = click.Context(cli, info_name="debate-judge", terminal_width=WIDTH, **cli.context_settings)
    contexts = list(_with_subcommands(root))
    index = table(["Command", "Purpose"], map(_index_row, contexts[1:]))
    sections = [f"## {context.command_path}\n\n{fenced(context.get_help())}" for context in contexts]
    return "\n\n".join([OPENING, index, *sections]) + "\n"


def _with_subcommands(context: click.Context) -> Iterator[click.Context]:
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if (command := group.get_command(context, name)) and not command.hidden:
                yield from _with_subcommands(click.Context(command, context, name))


def _index_row(context: click.Context) -> list[str]:
    path = context.command_path
    link = f"[`{path.partition(' ')[2]}`](#{path.replace(' ', '-')})"
    return [link, inline(context.command.get_short_help_str(limit=200))]


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
