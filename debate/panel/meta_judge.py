"""The meta-judge, who fits a rubric to the task."""

from functools import partial
from typing import Annotated

from pydantic import Field, ValidationError

from debate.core.call import Message, Prompt
from debate.core.errors import explain
from debate.core.evidence import AnyCase
from debate.core.record import Record
from debate.core.request import Commission
from debate.core.spec import Importance, Spec
from debate.panel.brief import quoted
from debate.panel.conversation import Conversation, InvalidReply, parse_reply
from debate.panel.prompts import render
from debate.panel.schema import strict_schema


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
