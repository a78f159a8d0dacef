"""Marking each requirement as implemented, partial or missing, before anyone scores."""

from typing import Annotated

from debate.core import evidence
from debate.core.call import Message, Prompt
from debate.core.evidence import AnyCase, Citation
from debate.core.record import Record
from debate.core.request import Request, is_embedded
from debate.core.snapshot import Snapshot
from debate.core.spec import Criterion
from debate.core.survey import Mark, State, Survey, unmarked
from debate.models.model import ContextOverflowError
from debate.panel.brief import numbered
from debate.panel.conversation import Conversation, NoUsableReplyError, parse_reply
from debate.panel.prompts import render
from debate.panel.schema import strict_schema
from debate.subject.reading import choose, reading_tokens


class _Finding(Record):
    id: str
    evidence: list[Citation] = []
    note: str = ""
    status: Annotated[State, AnyCase]


class _Findings(Record):
    requirements: list[_Finding]


def survey(request: Request, snapshot: Snapshot, conversation: Conversation) -> Survey:
    if is_embedded(request.seats[0].model):
        return Survey(marks=unmarked(request.requirements, "An embedded model cannot tell."))
    marks = unmarked(request.requirements, "Not answered.")
    wanted = [Criterion(id=mark.id, weight=1, description=mark.requirement) for mark in marks]
    reading = choose(snapshot, wanted, reading_tokens(conversation.context_tokens))
    listing = numbered(request, snapshot.by_path, reading.shown)
    text = render("survey.md", task=request.task, marks=marks, listing=listing, unread=reading.unread)
    prompt = Prompt(
        messages=[Message(role="user", content=text)],
        json_schema=strict_schema(_Findings, {"id": [mark.id for mark in marks]}),
        max_tokens=conversation.reply_room,
    )
    try:
        reply, _ = conversation.obtain(prompt, lambda text: parse_reply(text, _Findings, ["requirements"]))
    except (NoUsableReplyError, ContextOverflowError) as error:
        # The judges read the requirements themselves, so they can do without.
        return Survey(marks=unmarked(request.requirements, f"Not checked: {error}"))
    given = {found.id.upper(): found for found in reply.requirements}
    return Survey(
        marks=[_marked(m, given[m.id], snapshot, bool(reading.unread)) if m.id in given else m for m in marks]
    )


def _marked(mark: Mark, found: _Finding, snapshot: Snapshot, partly_read: bool) -> Mark:
    checked = evidence.verified(evidence.check(citation, snapshot.by_path) for citation in found.evidence[:5])
    status, note = found.status, found.note
    if status != "unknown" and not checked:
        status, note = "unknown", f"Said to be {status}, but with no verified quote."
    elif status == "missing" and partly_read:
        status, note = "unknown", "Not found in the part that was read."
    return Mark(id=mark.id, requirement=mark.requirement, status=status, note=note, evidence=checked)
