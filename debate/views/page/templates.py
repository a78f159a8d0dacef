"""The page's templates, which escape whatever they are given."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from debate.account.entry import title
from debate.protocol.debate import Round
from debate.protocol.evidence import Evidence
from debate.protocol.position import SEATS
from debate.protocol.text import count, figure, one_line, points, printable
from debate.views.page import words
from debate.views.page.plot import plot

LONGEST_NAME = 120


def read(name: str) -> str:
    return files("debate.views.page").joinpath(name).read_text(encoding="utf-8")


def fill(template: str, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        # Indentation would be a fifth of a large page.
        loader=FunctionLoader(lambda name: "\n".join(line.lstrip() for line in read(name).splitlines())),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(
        clip=_clip,
        prose=_prose,
        name=lambda text: one_line(text, LONGEST_NAME),
        heading=lambda item: one_line(title(item), LONGEST_NAME),
        breakable=words.breakable,
        figure=figure,
        points=points,
        counted=count,
        round_name=words.round_name,
    )
    environment.globals.update(
        SEATS=SEATS,
        VERDICTS=words.VERDICTS,
        STATUSES=words.STATUSES,
        plot=plot,
        unverified=_unverified,
    )
    return environment


def _unverified(past: Round, seat: int, item: str) -> list[Evidence]:
    """A stand keeps only the quotes that were found, but a juror should see the invented ones too."""
    claims = (claim for position in past.positions if position.seat == seat for claim in position.statements)
    return [
        piece for name, _, _, evidence in claims if name == item for piece in evidence if not piece.verified
    ]


@pass_context
def _clip(context: Context, text: object) -> str:
    return words.clipped(str(text), context["detail"].characters)


@pass_context
def _prose(context: Context, text: object) -> Markup:
    return words.with_code(_clip(context, text))
