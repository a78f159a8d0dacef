"""Markdown, from the templates beside this file.

Nothing is escaped by default: pass untrusted text through `inline`, `prose` or `fenced`.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from debate.protocol.position import SEATS
from debate.protocol.text import count, fenced, figure, inline, one_line, points, prose, sentence

if TYPE_CHECKING:
    from jinja2 import Environment


def render(name: str, /, **values: object) -> str:
    """The template with this file name, ending in one newline."""
    return _environment().get_template(name).render(values).strip() + "\n"


def code_span(text: str, most: int | None = None) -> str:
    line = one_line(text, most).replace("`", "'")
    return f"`{line}`"


@cache
def _environment() -> "Environment":
    # Imported here, since most commands write no Markdown.
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        inline=inline,
        prose=prose,
        fenced=fenced,
        figure=figure,
        points=points,
        sentence=sentence,
        counted=count,
    )
    environment.globals.update(SEATS=SEATS, prose=prose, code_span=code_span)
    return environment
