"""The evaluation spec. A rubric is a spec that has not been fitted to a task."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, field_validator, model_validator

from debate.protocol.record import Record, Stored, not_boolean
from debate.protocol.snapshot import SECURITY_CATEGORIES, Finding

Id = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]*$", max_length=64, strip_whitespace=True)]
Text = Annotated[str, StringConstraints(min_length=1, strip_whitespace=True)]
Importance = Literal["essential", "important", "optional", "pitfall"]


class Authored(Record):
    """Written by people, so a mistyped key is an error."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    _numbers = field_validator(
        "weight", "pass_at", "fail_below", "min", "max", mode="before", check_fields=False
    )(not_boolean)


class Scale(Authored):
    min: int = Field(default=1, ge=0)
    max: int = Field(default=5, le=100)
    fractions: bool = False

    @model_validator(mode="before")
    @classmethod
    def _read_shorthand(cls, value: object) -> object:
        if isinstance(value, str):
            value = re.split(r"\s*(?:-|\u2013|\.\.|to)\s*", value.strip())
        if isinstance(value, list) and len(value) == 2:
            return {"min": value[0], "max": value[1]}
        return {"max": value} if isinstance(value, int) else value

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.min >= self.max:
            raise ValueError("min must be below max")
        return self

    @property
    def point(self) -> float:
        """Gaps, caps and thresholds are stated for a scale that ends at 5, and stretch with it."""
        return self.max / 5


class Criterion(Authored):
    id: Id
    weight: float = Field(gt=0, le=1e9)
    description: Text
    levels: dict[int, Text] = {}
    question: str = Field(default="", description="A yes/no form for the embedded model; yes is good.")
    facts: list[Text] = Field(default=[], description="The categories of finding that bear on it.")
    keywords: list[Text] = Field(default=[], description="Words that mark the passages worth reading.")

    @property
    def categories(self) -> list[str]:
        return self.facts or ([*SECURITY_CATEGORIES] if "secur" in self.id.lower() else [self.id])

    def concerns(self, finding: Finding) -> bool:
        return finding.category in self.categories


class Check(Authored):
    id: Id
    question: Text
    criterion: Id | None = None
    importance: Importance = "important"

    @property
    def good_answer(self) -> bool:
        return self.importance != "pitfall"

    @property
    def presumed(self) -> bool:
        """The answer that needs no evidence. The other can change a score, so it needs some."""
        return self.good_answer

    @property
    def binding(self) -> bool:
        """Whether its answer acts on the score, and so a split on it is debated."""
        return self.importance == "essential"


class Spec(Authored, Stored):
    name: Text
    description: str = ""
    task: str = ""
    scale: Scale = Field(default_factory=Scale)
    criteria: list[Criterion] = Field(min_length=1, max_length=30)
    checklist: list[Check] = Field(default=[], max_length=100)
    pass_at: float | None = None
    fail_below: float | None = None
    # Whether judges claim defects. Left out while true, which keeps earlier runs' fingerprints.
    defects: bool = Field(default=True, exclude_if=bool)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for item, count in Counter(item.casefold() for item in self.items).items():
            if count > 1:
                raise ValueError(f"id: duplicate id '{item}'")
        for check in self.checklist:
            if check.criterion and check.criterion not in self.shares:
                raise ValueError(f"checklist.{check.id}.criterion: no criterion is named '{check.criterion}'")
        for criterion in self.criteria:
            if not all(self.scale.min <= level <= self.scale.max for level in criterion.levels):
                raise ValueError(f"criteria.{criterion.id}.levels: a level lies outside the scale")
        for name, mark in (("pass_at", self.pass_at), ("fail_below", self.fail_below)):
            if mark is not None and not self.scale.min <= mark <= self.scale.max:
                raise ValueError(f"{name}: {mark:g} lies outside the scale")
        if self.fail_mark > self.pass_mark:
            raise ValueError("fail_below: must not exceed pass_at")
        return self

    def without_task(self) -> Self:
        return self.model_copy(update={"task": ""})

    @property
    def items(self) -> list[str]:
        """The ids of everything a judge answers."""
        return [criterion.id for criterion in self.criteria] + [check.id for check in self.checklist]

    @property
    def shares(self) -> dict[str, float]:
        """Each criterion's part of the total."""
        whole = sum(criterion.weight for criterion in self.criteria)
        return {criterion.id: criterion.weight / whole for criterion in self.criteria}

    @property
    def essentials(self) -> list[Check]:
        return [check for check in self.checklist if check.importance == "essential"]

    @property
    def pass_mark(self) -> float:
        return 4 * self.scale.point if self.pass_at is None else self.pass_at

    @property
    def fail_mark(self) -> float:
        return min(3 * self.scale.point, self.pass_mark) if self.fail_below is None else self.fail_below


MOST_MINOR_LEADS = 12


class Lead(Check):
    # It holds a colon, which no spec's own id can.
    id: str
    importance: Importance = "pitfall"
    finding: Finding
    caps: bool

    @property
    def presumed(self) -> bool:
        """A finding stands unless it is dismissed with evidence."""
        return True

    @property
    def binding(self) -> bool:
        return self.caps


def with_leads(spec: Spec, findings: Sequence[Finding]) -> Spec:
    """Findings come gravest first. All that can cap become leads, and so do a few others."""
    leads, minor = [], 0
    for number, finding in enumerate(findings, 1):
        criterion = next((criterion.id for criterion in spec.criteria if criterion.concerns(finding)), None)
        caps = finding.caps and criterion is not None
        if caps or (criterion and finding.severity != "low" and minor < MOST_MINOR_LEADS):
            minor += not caps
            question = f"Is this finding at {finding.path}:{finding.line} real? {finding.message}"
            leads.append(
                Lead(id=f"lead:{number}", question=question, criterion=criterion, finding=finding, caps=caps)
            )
    return spec.model_copy(update={"checklist": [*spec.checklist, *leads]})


def leads_of(spec: Spec) -> list[Lead]:
    return [check for check in spec.checklist if isinstance(check, Lead)]


def own_checks(spec: Spec) -> list[Check]:
    return [check for check in spec.checklist if not isinstance(check, Lead)]
