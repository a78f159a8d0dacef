"""From lens scores to grades. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from debate.hackathon.rubric import INTEGRITY, EventRubric, Grade
from debate.protocol.v1.scoring import weighted_total

FLAGGED_UP_TO = 2.0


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
        plain, with_integrity = _mean(rubric, name, lenses, False), _mean(rubric, name, lenses, flagged)
        if plain is not None and with_integrity is not None:
            found[name] = min(plain, with_integrity)
    weights = {str(name): weight for name, weight in rubric.grades.items()}
    return Grades(found.get("process"), found.get("solution"), weighted_total(found, weights), flagged)


def _mean(
    rubric: EventRubric, name: Grade, lenses: Mapping[str, float], with_integrity: bool
) -> float | None:
    weights = {lens.id: lens.weight for lens in rubric.lenses if lens.grade == name}
    counted = {
        item: lenses[item] for item in weights if item in lenses and (with_integrity or item != INTEGRITY)
    }
    return weighted_total(counted, weights)
