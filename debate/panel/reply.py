"""What a judge says in a turn, before its evidence is checked."""

from typing import Annotated

from pydantic import BeforeValidator, Field, WithJsonSchema

from debate.core.evidence import Citation
from debate.core.lookup import Query
from debate.core.position import Objection
from debate.core.record import Record, not_boolean


def _known(value: object) -> object:
    return None if str(value).lower() == "unknown" else value


# Evidence comes before the score, since a model writes fields in this order.
class Scored(Record):
    criterion: str
    evidence: list[Citation] = []
    reason: str = ""
    score: Annotated[float, BeforeValidator(not_boolean)]


class Answered(Record):
    check: str
    evidence: list[Citation] = []
    reason: str = ""
    answer: Annotated[
        bool | None,
        BeforeValidator(_known),
        WithJsonSchema({"type": "string", "enum": ["yes", "no", "unknown"]}),
    ]


class Reply(Record):
    lookups: list[Query] = Field(default=[], description="Empty when you give your answer.")
    assessments: list[Scored] = []
    checks: list[Answered] = []
    objections: list[Objection] = Field(default=[], description="Empty unless accepts is false.")
    accepts: bool = True
