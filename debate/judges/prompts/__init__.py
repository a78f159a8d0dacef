"""Prompt templates."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from debate.protocol.record import digest

if TYPE_CHECKING:
    from jinja2 import Environment

FOLDER = Path(__file__).parent


def render(name: str, /, **values: object) -> str:
    return _environment().get_template(name).render(values).strip()


@cache
def version() -> str:
    """Part of a run's identity, since other prompts would give other answers."""
    return digest([path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.md"))])


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(FOLDER),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
