"""Defects: what a judge claims, how the judges answer, and what comes of it."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import Field

from debate.protocol.evidence import Evidence
from debate.protocol.record import Record, is_empty
from debate.protocol.snapshot import Span

DefectSeverity = Literal["critical", "major", "minor", "nit"]
DefectStatus = Literal["confirmed", "refuted", "contested", "accepted"]
Since = Literal["new", "still_there", "fixed"]
ReviewAnswer = Literal["confirm", "refute", "unsure"]
Language = Literal["python", "javascript", "typescript"]

# Gravest first.
DEFECT_SEVERITIES: tuple[DefectSeverity, ...] = get_args(DefectSeverity)
MOST_CLAIMS = 15
# In place of a run's name, for a decision that the project's policy makes.
IN_POLICY = "debate-judge.toml"
# In percent. A confirmed defect at least this likely to be fixed is shown, even if it blocks nothing.
WORTH_SHOWING = 50


def at_least(severity: DefectSeverity, threshold: DefectSeverity) -> bool:
    return DEFECT_SEVERITIES.index(severity) <= DEFECT_SEVERITIES.index(threshold)


class ExhibitRun(Record):
    # "error" is any failure other than the exhibit's own assertion, such as an import that is not found.
    outcome: Literal["passed", "assertion_failed", "error", "not_run"]
    output: str
    # The error is that a module, name or parameter which the exhibit itself asks for does not exist.
    code_missing: bool = False


class Exhibit(Record):
    """A judge's program, and what it did in the sandbox."""

    language: Language
    program: str
    # To reproduce it, save the program here and run the command, both from the project's root.
    path: str
    command: str
    on_subject: ExhibitRun
    # Only for a change.
    on_base: ExhibitRun | None = None

    @property
    def proves(self) -> bool:
        """It must pass on the base, unless the code that it tests is not there yet."""
        new_in_the_change = not self.on_base or self.on_base.outcome == "passed" or self.on_base.code_missing
        return self.on_subject.outcome == "assertion_failed" and new_in_the_change

    @property
    def fails_on_both(self) -> bool:
        """By its own assertion, before the change as well as after it."""
        return all(ran and ran.outcome == "assertion_failed" for ran in (self.on_subject, self.on_base))


class Description(Record):
    title: str
    # None if it fits no criterion.
    criterion: str | None
    severity: DefectSeverity
    # Which input or state gives which wrong result.
    scenario: str = ""
    fix: str = ""
    evidence: list[Evidence] = []
    # Where it lies, and the whole of that line. The path is empty if no citation was verified.
    path: str = ""
    line: int = 0
    code: str = ""
    exhibit: Exhibit | None = None


class Claim(Description):
    """One judge's, a program's or an earlier run's word that there is a defect."""

    # Such as "D1", once it is in the pool.
    label: str = ""
    seat: int | None = None
    # For a program's finding: its rule, and its id as a lead.
    rule: str | None = None
    lead: str | None = None
    # For an earlier run's defect: its id.
    earlier: str | None = None
    # The part that the judge was reading, if there were several.
    part: int = Field(default=0, exclude_if=is_empty)


class Review(Record):
    """One judge's answer to one claim."""

    round: int
    seat: int
    # The claim's label.
    defect: str
    answer: ReviewAnswer
    same_as: str | None = None
    severity: DefectSeverity | None = None
    # The chance, in percent, that the author would fix it before merging.
    would_fix: int | None = None
    # For a change: whether it brings the defect about. None if the judge did not say.
    introduced: bool | None = Field(default=None, exclude_if=lambda value: value is None)
    reason: str = ""
    evidence: list[Evidence] = []

    @property
    def counts(self) -> bool:
        return self.answer != "refute" or any(piece.verified for piece in self.evidence)


class Decision(Record):
    """A ruling on a defect, which is carried into later runs while the defect's line stands."""

    status: DefectStatus
    # None leaves it as the judges had it.
    severity: DefectSeverity | None = None
    by: str
    by_model: bool = False
    at: datetime
    reason: str
    # The run in which it was made.
    run: str

    @property
    def in_policy(self) -> bool:
        return self.run == IN_POLICY


class Defect(Description):
    """The claims with one root cause, as they stand after cross-examination and rulings."""

    id: str
    status: DefectStatus
    proved: bool
    would_fix: int | None
    # False for an older defect, which a change does not answer for.
    introduced: bool = True
    since: Since
    # By seat: the answer that counts.
    answers: list[ReviewAnswer | None]
    # The highest score that it leaves its criterion.
    cap: float | None = None
    ruling: Decision | None = None
    claims: list[Claim]
    # All of them, counted or not, in order.
    reviews: list[Review]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def rule(self) -> str | None:
        return next((claim.rule for claim in self.claims if claim.rule), None)

    @property
    def stands(self) -> bool:
        return self.status in ("confirmed", "contested") and self.introduced

    @property
    def blocks(self) -> bool:
        """Whether it keeps the work from passing."""
        return self.stands and at_least(self.severity, "major")

    @property
    def matters(self) -> bool:
        """Whether it is among the few that are shown first."""
        likely_fixed = self.status == "confirmed" and (self.would_fix or 0) >= WORTH_SHOWING
        return self.blocks or (self.stands and likely_fixed)


class EarlierDefect(Description):
    """A defect of the previous run, at the line where it now lies or used to."""

    id: str
    rule: str | None = None
    # False from a change to its line until the judges or a person settle what that did.
    line_stands: bool
    ruling: Decision | None = None


class Earlier(Record):
    """What a run takes over from the previous run on the same paths or branch."""

    run: str
    defects: list[EarlierDefect]
    # The lines that the previous run did not have.
    edited: list[Span] = []
