"""An event's lenses and weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from debate.bus.spec_file import locate, read_yaml
from debate.protocol.errors import InputError, explain
from debate.protocol.record import Stored
from debate.protocol.spec import Authored, Check, Criterion, Id, Scale, Spec

DEFAULT_RUBRIC = "hackathon"
COMPUTED = ("authenticity", "effort_consistency", "cli_awareness", "agent_leverage")
INTEGRITY = "integrity"
SCALE = Scale(min=0, max=5, fractions=True)

Grade = Literal["process", "solution"]


class LensRule(Authored):
    id: Id
    # None for a lens that only describes.
    grade: Grade | None = None
    weight: float = Field(default=1, gt=0)
    # What the panel debates. The lens's score is their weighted mean. A computed lens has none.
    criteria: list[Criterion] = []

    @model_validator(mode="after")
    def _is_computed_or_debated(self) -> Self:
        if (self.id in COMPUTED) == bool(self.criteria):
            raise ValueError(
                f"'{self.id}' needs criteria, unless it is one of {', '.join(COMPUTED)}, which take none"
            )
        return self


class EventRubric(Authored, Stored):
    name: str
    history: Literal["sessions", "git"] = "sessions"
    grades: dict[Grade, float] = {"process": 1, "solution": 1}
    lenses: list[LensRule] = Field(min_length=1)
    checklist: list[Check] = []

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if len({lens.id for lens in self.lenses}) < len(self.lenses):
            raise ValueError("lenses: an id is given twice")
        if any(lens.grade and self.grades.get(lens.grade, 0) <= 0 for lens in self.lenses):
            raise ValueError("grades: each grade that a lens names needs a weight above zero")
        self.spec()
        return self

    def spec(self) -> Spec:
        """Each criterion weighs about what it does in the composite, for the rule on judges' totals."""
        criteria = []
        for lens in self.lenses:
            peers = sum(other.weight for other in self.lenses if other.grade == lens.grade)
            share = (self.grades[lens.grade] if lens.grade else 0.01) * lens.weight / peers
            whole = sum(criterion.weight for criterion in lens.criteria)
            criteria += [
                c.model_copy(update={"weight": round(share * c.weight / whole, 6)}) for c in lens.criteria
            ]
        return Spec(name=self.name, scale=SCALE, criteria=criteria, checklist=self.checklist)


def load_rubric(name: str | Path | None, additions: Sequence[str] = ()) -> EventRubric:
    """Each addition, `ID=DESCRIPTION`, is one more debated lens in the solution grade."""
    path = locate(name or DEFAULT_RUBRIC, "hackathon, hackathon-git")
    data = read_yaml(path)
    try:
        rubric = EventRubric.model_validate(data)
        return EventRubric.model_validate(
            rubric.model_dump() | {"lenses": [*rubric.lenses, *map(_added, additions)]}
        )
    except ValidationError as error:
        raise InputError(f"{'--criterion or ' * bool(additions)}{path}: {explain(error)}.") from error


def _added(text: str) -> LensRule:
    name, _, description = text.partition("=")
    if not description.strip():
        raise InputError(
            f"--criterion '{text}' must be ID=DESCRIPTION, as in 'theme=It helps people save water.'"
        )
    levels = {
        0: "Not at all.",
        1: "In name only.",
        3: "Really, but at the edge of the project.",
        5: "Fully, at its heart.",
    }
    return LensRule(
        id=name,
        grade="solution",
        criteria=[Criterion(id=name, weight=1, description=description, levels=levels)],
    )
