"""An audit trail as one HTML file that needs no script and no network. The templates escape all text."""

import base64
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from debate.account.disputes import round_name
from debate.account.entry import Entry, title
from debate.account.ranking import read_board, read_comparison
from debate.account.run import RunAccount
from debate.account.trail import Trail
from debate.comparison.result import Comparison
from debate.hackathon.board import Board
from debate.protocol.position import SEATS
from debate.protocol.result import Result
from debate.protocol.text import count, figure, one_line, points, printable
from debate.views.page.plot import plot
from debate.views.page.source import FRAME, FULL, LEVELS, Source, clipped

# Under 5 MB, with room for the notes on what was left out.
MOST_BYTES = 4_800_000
# A head-to-head has one criterion, so it needs less room than an entry.
HEAD_TO_HEAD_SHARE = 0.2
LONGEST_NAME = 120


@dataclass(frozen=True)
class Part:
    template: str
    anchor: str
    run: RunAccount | None
    entry: Entry | None = None
    share: float = 1


def page(trail: Trail) -> str:
    if isinstance(trail.outcome, Result):
        parts = [Part("single.html", "s", trail.runs[0])]
        return _assembled("page.html", parts, trail=trail, title=trail.outcome.subject)
    return _ranking_page(trail, trail.outcome)


def _ranking_page(trail: Trail, outcome: Comparison | Board) -> str:
    if isinstance(outcome, Board):
        ranking = read_board(outcome)
    else:
        ranking = read_comparison(outcome, {run.label: run.record for run in trail.runs})
    runs = {run.label: run for run in trail.runs}
    parts = [Part("entry.html", entry.key, runs.get(entry.label), entry) for entry in ranking.entries]
    parts += [
        Part("entry.html", f"m{at}", each, share=HEAD_TO_HEAD_SHARE)
        for at, each in enumerate(trail.head_to_heads)
    ]
    return _assembled("ranking.html", parts, trail=trail, title=ranking.title, ranking=ranking)


def _assembled(template: str, parts: list[Part], **values: object) -> str:
    style = _read("page.css")
    style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    values |= {"style": Markup(style), "style_hash": style_hash, "detail": FRAME}
    frame = _fill(template, bodies={part.anchor: "" for part in parts}, shortened=0, **values)
    room, shares = MOST_BYTES - len(frame.encode()), sum(part.share for part in parts)
    bodies, shortened = {}, 0
    for part in parts:
        allowed = room * part.share / shares
        level, body = next(
            ((at, html) for at, html in enumerate(_versions(part)) if len(html.encode()) <= allowed),
            (len(LEVELS), Markup('<p class="muted">Left out, to keep the page small.</p>')),
        )
        bodies[part.anchor] = body
        shortened += level > 0
        # What one part does not use goes to the rest.
        room, shares = room - len(body.encode()), shares - part.share
    return str(_fill(template, bodies=bodies, shortened=shortened, **values))


def _versions(part: Part) -> Iterator[Markup]:
    """From the fullest to the shortest."""
    for detail in LEVELS:
        yield _fill(
            part.template,
            run=part.run,
            entry=part.entry,
            detail=detail,
            shortened=detail is not FULL,
            source=Source(part.run.documents if part.run else {}, detail, part.anchor),
        )


def _read(name: str) -> str:
    return files("debate.views.page").joinpath(name).read_text(encoding="utf-8")


def _fill(template: str, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        # Indentation would be a fifth of a large page.
        loader=FunctionLoader(lambda name: "\n".join(line.lstrip() for line in _read(name).splitlines())),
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
        breakable=_breakable,
        figure=figure,
        points=points,
        counted=count,
        round_name=round_name,
    )
    environment.globals.update(SEATS=SEATS, plot=plot)
    return environment


@pass_context
def _clip(context: Context, text: object, times: int = 1) -> str:
    return clipped(str(text), context["detail"].characters * times)


@pass_context
def _prose(context: Context, text: object) -> Markup:
    """Only `short code` is read as Markdown, so a reply can add no link, image or heading."""
    parts = re.split(r"(?<!`)`([^`\n]+)`(?!`)", _clip(context, text))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts)
    )


def _breakable(name: str) -> Markup:
    """In a narrow column, a name breaks between its parts."""
    return Markup("<wbr>").join(re.split(r"(?<=[/_])", name))
