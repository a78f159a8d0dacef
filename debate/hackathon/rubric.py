"""An event's hours, lenses and weights, and the grades that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from debate.bus.spec_file import locate, read_yaml
from debate.protocol.errors import InputError, explain
from debate.protocol.record import Record, Stored
from debate.protocol.spec import Authored, Check, Criterion, Id, Scale, Spec
from debate.protocol.v1.scoring import weighted_total

DEFAULT_RUBRIC = "hackathon"
COMPUTED = ("authenticity", "effort_consistency", "cli_awareness", "agent_leverage")
INTEGRITY = "integrity"
SCALE = Scale(min=0, max=5, fractions=True)

Grade = Literal["process", "solution"]

FLAGGED_UP_TO = 2.0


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
    def _is_consistent(self) -> Self:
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
        return Spec(name=self.name, scale=SCALE, criteria=criteria, checklist=self.checklist, defects=False)


def load_rubric(name: str | Path | None, additions: Sequence[str] = ()) -> EventRubric:
    """Each addition, `ID=DESCRIPTION`, is one more debated lens in the solution grade."""
    path = locate(name or DEFAULT_RUBRIC, "hackathon, hackathon-git")
    data = read_yaml(path)
    try:
        rubric = EventRubric.model_validate(data)
        return EventRubric.model_validate(
            rubric.model_dump() | {"lenses": [*rubric.lenses, *map(_added_lens, additions)]}
        )
    except ValidationError as error:
        source = f"--criterion or {path}" if additions else path
        raise InputError(f"{source}: {explain(error)}.") from error


def _added_lens(text: str) -> LensRule:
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


class Event(Record):
    """The terms on which every team is judged."""

    rubric: EventRubric
    started_at: datetime | None = None
    ended_at: datetime | None = None


def event_from(
    started_at: str | datetime | None,
    ended_at: str | datetime | None,
    rubric: str | Path | None,
    criteria: Sequence[str],
) -> Event:
    """From what the jury typed."""
    start, end = _zoned_time(started_at, "started"), _zoned_time(ended_at, "ended")
    if end and not (start and start < end):
        raise InputError("invalid_ended_at: --ended-at needs a --started-at that comes before it.")
    return Event(rubric=load_rubric(rubric, criteria), started_at=start, ended_at=end)


def _zoned_time(given: str | datetime | None, name: str) -> datetime | None:
    if not given:
        return None
    try:
        moment = datetime.fromisoformat(str(given).strip().upper())
    except ValueError:
        moment = None
    # Guessing a zone could move the start by hours, and with it who is excluded.
    if moment is None or moment.tzinfo is None:
        raise InputError(
            f"invalid_{name}_at: '{given}' is not a time with a zone, such as 2026-05-09T09:00:00+02:00."
        )
    return moment


@dataclass(frozen=True)
class Grades:
    process: float | None
    solution: float | None
    composite: float | None
    flagged: bool


def debated_scores(rubric: EventRubric, criteria: Mapping[str, float]) -> dict[str, float]:
    """A lens with no scored criterion is left out, never zero."""
    scores = {}
    for lens in rubric.lenses:
        weights = {criterion.id: criterion.weight for criterion in lens.criteria}
        score = weighted_total({item: criteria[item] for item in weights if item in criteria}, weights)
        if score is not None:
            scores[lens.id] = score
    return scores


def grade(rubric: EventRubric, lenses: Mapping[str, float], warned: bool) -> Grades:
    """`warned` means that an assistant's warning is on record; without one, integrity has no effect."""
    flagged = warned and INTEGRITY in lenses and lenses[INTEGRITY] <= FLAGGED_UP_TO
    found: dict[str, float] = {}
    for name in rubric.grades:
        plain, with_integrity = (
            _grade_mean(rubric, name, lenses, False),
            _grade_mean(rubric, name, lenses, flagged),
        )
        if plain is not None and with_integrity is not None:
            found[name] = min(plain, with_integrity)
    weights = {str(name): weight for name, weight in rubric.grades.items()}
    return Grades(found.get("process"), found.get("solution"), weighted_total(found, weights), flagged)


def _grade_mean(
    rubric: EventRubric, name: Grade, lenses: Mapping[str, float], with_integrity: bool
) -> float | None:
    weights = {lens.id: lens.weight for lens in rubric.lenses if lens.grade == name}
    counted = {
        item: lenses[item] for item in weights if item in lenses and (with_integrity or item != INTEGRITY)
    }
    return weighted_total(counted, weights)
