"""The meta-judge's two turns: fitting a rubric to the task, and marking a comparison's requirements."""

from functools import partial
from typing import Annotated

from pydantic import Field, ValidationError

from debate.judges.conversation import (
    Conversation,
    InvalidReply,
    NoUsableReplyError,
    parse_reply,
    strict_schema,
)
from debate.judges.listing import numbered, quoted
from debate.judges.prompts import render
from debate.models.model import ContextOverflowError
from debate.protocol.call import Message, Prompt
from debate.protocol.errors import explain
from debate.protocol.evidence import AnyCase, Citation, verified
from debate.protocol.position import Mark, State, Survey, unmarked
from debate.protocol.record import Record
from debate.protocol.request import Commission, StoredRequest, is_embedded
from debate.protocol.rules import rules_of
from debate.protocol.snapshot import Snapshot
from debate.protocol.spec import Criterion, Importance, Spec
from debate.subject.reading import choose, reading_tokens


class _Level(Record):
    score: int
    description: str


class _Criterion(Record):
    id: str
    description: str
    weight: float
    levels: list[_Level] = []


class _Check(Record):
    id: str
    criterion: str = Field(default="", description="The id of the criterion that it bears on.")
    question: str
    importance: Annotated[Importance, AnyCase] = "important"


class _Draft(Record):
    criteria: list[_Criterion]
    checklist: list[_Check] = []


def write_spec(commission: Commission, task: str, conversation: Conversation) -> Spec:
    brief = render("meta.md", task=task, paths=commission.paths, rubric=commission.rubric, quoted=quoted)
    prompt = Prompt(
        messages=[Message(role="user", content=brief)],
        json_schema=strict_schema(_Draft),
        max_tokens=conversation.reply_room,
    )
    return conversation.obtain(prompt, partial(_read, rubric=commission.rubric))[0]


def _read(text: str, rubric: Spec) -> Spec:
    """The scale and the thresholds stay the rubric's, as does whatever a kept criterion leaves unsaid."""
    draft = parse_reply(text, _Draft, ["criteria"])
    base = {criterion.id: criterion.model_dump() for criterion in rubric.criteria}
    criteria = []
    for drafted in draft.criteria:
        criterion = base.get(drafted.id, {}) | drafted.model_dump(exclude={"levels"})
        if drafted.levels:
            criterion["levels"] = {level.score: level.description for level in drafted.levels}
        criteria.append(criterion)
    checklist = [check.model_dump() | {"criterion": check.criterion or None} for check in draft.checklist]
    try:
        spec = Spec.model_validate(rubric.model_dump() | {"criteria": criteria, "checklist": checklist})
    except ValidationError as error:
        raise InvalidReply(f"the spec is invalid: {explain(error)}") from error
    # Otherwise a grave finding would have no criterion to cap.
    for kept in (c.id for c in rubric.criteria if "security" in c.categories):
        if all(drafted.id != kept for drafted in draft.criteria):
            raise InvalidReply(f"the spec must keep a criterion with the id '{kept}'")
    return spec


class _Marked(Record):
    id: str
    evidence: list[Citation] = []
    note: str = ""
    status: Annotated[State, AnyCase]


class _Marks(Record):
    requirements: list[_Marked]


def mark_requirements(request: StoredRequest, snapshot: Snapshot, conversation: Conversation) -> Survey:
    if is_embedded(request.seats[0].model):
        return Survey(marks=unmarked(request.requirements, "An embedded model cannot tell."))
    marks = unmarked(request.requirements, "Not answered.")
    wanted = [Criterion(id=mark.id, weight=1, description=mark.requirement) for mark in marks]
    reading = choose(snapshot, wanted, reading_tokens(conversation.context_tokens))
    listing = numbered(request, snapshot.by_path, reading.shown)
    text = render("survey.md", task=request.task, marks=marks, listing=listing, unread=reading.unread)
    prompt = Prompt(
        messages=[Message(role="user", content=text)],
        json_schema=strict_schema(_Marks, {"id": [mark.id for mark in marks]}),
        max_tokens=conversation.reply_room,
    )
    try:
        reply, _ = conversation.obtain(prompt, lambda text: parse_reply(text, _Marks, ["requirements"]))
    except (NoUsableReplyError, ContextOverflowError) as error:
        # The judges read the requirements themselves, so they can do without.
        return Survey(marks=unmarked(request.requirements, f"Not checked: {error}"))
    given = {found.id.upper(): found for found in reply.requirements}
    return Survey(
        marks=[
            _marked(m, given[m.id], request, snapshot, bool(reading.unread)) if m.id in given else m
            for m in marks
        ]
    )


def _marked(
    mark: Mark, found: _Marked, request: StoredRequest, snapshot: Snapshot, partly_read: bool
) -> Mark:
    check = rules_of(request.protocol).check_quote
    checked = verified(check(citation, snapshot.by_path) for citation in found.evidence[:5])
    status, note = found.status, found.note
    if status != "unknown" and not checked:
        status, note = "unknown", f"Said to be {status}, but with no verified quote."
    elif status == "missing" and partly_read:
        status, note = "unknown", "Not found in the part that was read."
    return Mark(id=mark.id, requirement=mark.requirement, status=status, note=note, evidence=checked)
