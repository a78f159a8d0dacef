"""What a team has agreed about how its work is judged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from debate.protocol.defect import IN_POLICY, Decision, DefectSeverity, EarlierDefect
from debate.protocol.evidence import Evidence, squeeze
from debate.protocol.record import digest, not_boolean
from debate.protocol.snapshot import Document
from debate.protocol.spec import Authored, Text
from debate.protocol.text import printable
from debate.protocol.v2.pool import code_at

Severity = Annotated[
    DefectSeverity, BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
]


class Acceptance(Authored):
    """A defect that does not block while its line stands."""

    id: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{6}$")] | None = None
    title: Text
    severity: Severity = "major"
    path: Text
    # Only tells equal lines apart.
    line: int = Field(default=1, ge=1)
    code: Text
    scenario: str = ""
    # For a program's finding.
    rule: str | None = None
    reason: Text
    by: Text = "the team"

    def at(self, document: Document, line: int, now: datetime) -> EarlierDefect:
        """As a defect that was ruled on, so that the claims which repeat it are merged with it."""
        code = code_at(document.lines, line)
        return EarlierDefect(
            **self.model_dump(include={"title", "severity", "scenario", "rule"}),
            id=self.id or digest(self.path, self.code, self.title)[:6],
            criterion=None,
            evidence=[Evidence(path=document.path, line=line, quote=code, verified=True)],
            path=document.path,
            line=line,
            code=code,
            line_stands=True,
            ruling=Decision(status="accepted", by=self.by, at=now, reason=self.reason, run=IN_POLICY),
        )


class Policy(Authored):
    spec: Text | None = None
    rubric: Text | None = None
    exclude: Annotated[
        list[Text], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
    ] = []
    fail_on: Severity | None = None
    fail_under: Annotated[float, BeforeValidator(not_boolean), Field(ge=0, le=100)] | None = None
    accepted: list[Acceptance] = Field(default=[], max_length=1000)

    @model_validator(mode="after")
    def _names_one_basis(self) -> Self:
        if self.spec and self.rubric:
            raise ValueError("spec is used as it is and rubric is fitted to the task; keep only one")
        return self


def lines_of(accepted: Iterable[Acceptance], document: Document) -> Iterator[int | None]:
    """Where each lies. Of equal lines an unchanged one comes first, or a new copy could take its excuse."""
    by_code, changed = defaultdict(list), set(document.changed)
    for number in range(1, len(document.lines) + 1):
        by_code[_compared(code_at(document.lines, number))].append(number)
    for each in accepted:
        equal = by_code[_compared(each.code)]
        yield min(equal, key=lambda number: (number in changed, abs(number - each.line)), default=None)


def terms_of(accepted: Iterable[EarlierDefect]) -> set[tuple[str, str]]:
    """What tells one run's accepted defects from another's."""
    return {(d.id, d.model_dump_json(exclude={"ruling": {"at"}})) for d in accepted}


def _compared(code: str) -> str:
    return printable(squeeze(code))
