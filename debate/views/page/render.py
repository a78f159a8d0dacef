"""A story as one HTML file that needs no script and no network."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from debate.account.entry import Entry
from debate.account.ranking import read_board, read_comparison
from debate.auditing.story import Chapter, Story
from debate.comparison.result import Comparison
from debate.hackathon.board import Board
from debate.protocol.result import Result
from debate.views.page.detail import FRAME, FULL, LEVELS
from debate.views.page.source import Source
from debate.views.page.templates import fill, read

# Under 5 MB, with room for the notes on what was left out.
MOST_BYTES = 4_800_000
# A head-to-head has one criterion, so it needs less room than an entry.
MEETING_SHARE = 0.2


@dataclass(frozen=True)
class Part:
    template: str
    anchor: str
    chapter: Chapter | None
    entry: Entry | None = None
    share: float = 1


def page(story: Story) -> str:
    if isinstance(story.outcome, Result):
        parts = [Part("single.html", "s", story.chapters[0])]
        return _assembled("page.html", parts, story=story, title=story.outcome.subject)
    return _ranking_page(story, story.outcome)


def _ranking_page(story: Story, outcome: Comparison | Board) -> str:
    if isinstance(outcome, Board):
        ranking = read_board(outcome)
    else:
        ranking = read_comparison(outcome, {chapter.label: chapter.result for chapter in story.chapters})
    chapters = {chapter.label: chapter for chapter in story.chapters}
    parts = [Part("entry.html", entry.key, chapters.get(entry.label), entry) for entry in ranking.entries]
    parts += [
        Part("entry.html", f"m{at}", each, share=MEETING_SHARE) for at, each in enumerate(story.meetings)
    ]
    return _assembled("ranking.html", parts, story=story, title=ranking.title, ranking=ranking)


def _assembled(template: str, parts: list[Part], **values: object) -> str:
    style = read("page.css")
    style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    values |= {"style": Markup(style), "style_hash": style_hash, "detail": FRAME}
    frame = fill(template, bodies={part.anchor: "" for part in parts}, shortened=0, **values)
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
    return str(fill(template, bodies=bodies, shortened=shortened, **values))


def _versions(part: Part) -> Iterator[Markup]:
    """From the fullest to the shortest."""
    for detail in LEVELS:
        yield fill(
            part.template,
            chapter=part.chapter,
            entry=part.entry,
            detail=detail,
            shortened=detail is not FULL,
            source=Source(part.chapter.documents if part.chapter else {}, detail, part.anchor),
        )
