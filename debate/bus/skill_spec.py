"""Reading the evaluation specs of the judge-with-debate skill."""

import re
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from debate.protocol.evidence import AnyCase
from debate.protocol.record import Record
from debate.protocol.spec import Importance, Scale, Spec

WRAPPER = "evaluation_specification"


class _Loose(Record):
    """Models write these files, and add keys freely."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Anchors(_Loose):
    contrast: str = ""
    score_2: str = ""
    score_4: str = ""


class _Dimension(_Loose):
    name: str
    description: str = ""
    instruction: str = ""
    scale: Scale = Field(default_factory=Scale)
    weight: float = Field(gt=0)
    anchors: _Anchors = Field(default_factory=_Anchors)
    score_definitions: dict[int, str] = {}


class _Question(_Loose):
    id: str = ""
    question: str
    importance: Annotated[Importance, AnyCase] = "important"


class _Metadata(_Loose):
    user_prompt: str = ""
    artifact_type: str = ""


class _SkillSpec(_Loose):
    metadata: _Metadata = Field(default_factory=_Metadata)
    rubric_dimensions: list[_Dimension] = Field(min_length=1)
    checklist: list[_Question] = []

    @model_validator(mode="after")
    def _has_one_scale(self) -> Self:
        if any(dimension.scale != self.rubric_dimensions[0].scale for dimension in self.rubric_dimensions):
            raise ValueError("rubric_dimensions.scale: must be the same for every dimension")
        return self


def is_skill_spec(data: dict[str, Any]) -> bool:
    return WRAPPER in data or "rubric_dimensions" in data


def from_skill(data: dict[str, Any], name: str) -> Spec:
    skill = _SkillSpec.model_validate(data.get(WRAPPER, data))
    return Spec.model_validate(
        {
            "name": name,
            "description": skill.metadata.artifact_type,
            "task": skill.metadata.user_prompt,
            "scale": skill.rubric_dimensions[0].scale,
            "criteria": [_criterion(dimension) for dimension in skill.rubric_dimensions],
            "checklist": [
                {"id": item.id or f"check_{number}", "question": item.question, "importance": item.importance}
                for number, item in enumerate(skill.checklist, 1)
            ],
        }
    )


def _criterion(dimension: _Dimension) -> dict[str, object]:
    anchors = dimension.anchors
    levels = dimension.score_definitions or {2: anchors.score_2, 4: anchors.score_4}
    parts = (dimension.description or dimension.name, dimension.instruction, anchors.contrast)
    return {
        "id": re.sub(r"\W+", "_", dimension.name.lower()).strip("_")[:64],
        "weight": dimension.weight,
        "description": " ".join(part.strip() for part in parts if part),
        "levels": {level: text for level, text in levels.items() if text},
    }
