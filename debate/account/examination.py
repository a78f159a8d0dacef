"""The whole record of a defect: who claimed it, how each judge answered, what was run and what was ruled."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from debate.account.defects import GROUPS, DefectAccount, read_defect
from debate.account.disputes import RulingAccount, Statement, read_decision, round_name
from debate.account.labels import names_for_labels, relabelled
from debate.protocol.defect import Claim, Defect, DefectSeverity, Exhibit, Review, ReviewAnswer
from debate.protocol.evidence import Evidence, squeeze
from debate.protocol.position import seat_name
from debate.protocol.record import Record
from debate.protocol.result import Result

VERBS = {"confirm": "confirms", "refute": "refutes", "unsure": "is unsure of"}
OUTCOMES = {
    "passed": "it passed",
    "assertion_failed": "its assertion failed",
    "error": "it stopped with an error, which proves nothing",
    "not_run": "it was not run",
}


class ClaimAccount(Record):
    # "Judge 2", "Static analysis" or "An earlier run".
    by: str
    seat: int | None
    title: str
    severity: DefectSeverity
    scenario: str
    fix: str
    evidence: list[Evidence]
    exhibit: Exhibit | None

    @property
    def statement(self) -> Statement:
        return Statement(
            f"{self.by}, {self.severity}: {self.title.rstrip('.')}", self.scenario, self.evidence
        )

    @property
    def outputs(self) -> list[Statement]:
        """What its exhibit printed, on the subject and on the base."""
        if not self.exhibit:
            return []
        runs = {"On the judged code": self.exhibit.on_subject, "Before the change": self.exhibit.on_base}
        return [Statement(f"{where}, {OUTCOMES[r.outcome]}", r.output) for where, r in runs.items() if r]


class ReviewAccount(Record):
    round: int
    seat: int
    # Which of the defect's claims it answers, from 1.
    claim: int
    answer: ReviewAnswer
    # A refutation with no verified quote does not.
    counts: bool
    severity: DefectSeverity | None
    would_fix: int | None
    # The claim that the judge takes to have the same root cause, in words.
    same_as: str | None
    headline: str = Field(exclude=True)
    reason: str
    evidence: list[Evidence]


class ArguedDefect(DefectAccount):
    entry: str
    run: str
    claims: list[ClaimAccount]
    reviews: list[ReviewAccount]
    rulings: list[RulingAccount]

    @property
    def steps(self) -> dict[str, list[Statement]]:
        """The claims, then the reviews by round. A quote that was already given is left empty."""
        steps = {"Claimed": [self._claimed(claim) for claim in self.claims]} if self.claims else {}
        for review in self.reviews:
            said = Statement(review.headline, review.reason, review.evidence)
            steps.setdefault(round_name(review.round), []).append(said)
        seen = {self.place: squeeze(self.code)}
        return {
            name: [replace(said, evidence=[_once(piece, seen) for piece in said.evidence]) for said in step]
            for name, step in steps.items()
        }

    def _claimed(self, claim: ClaimAccount) -> Statement:
        """Only what the defect's own description does not say already."""
        if (claim.title, claim.scenario, claim.fix) == (self.title, self.scenario, self.fix):
            return Statement(f"{claim.by}, {claim.severity}", "As above.", claim.evidence)
        fix = f"Fix: {claim.fix}" if claim.fix not in ("", self.fix) else ""
        return replace(claim.statement, reason=f"{claim.scenario} {fix}".strip())


def read_examination(result: Result, entry: str, rulings: Sequence[RulingAccount]) -> list[ArguedDefect]:
    names = names_for_labels(result)
    return [relabelled(_argued(defect, result, entry, rulings, names), names) for defect in result.defects]


def read_claim(claim: Claim, number: int | None = None) -> ClaimAccount:
    by = "An earlier run" if claim.earlier else "Static analysis"
    if claim.seat:
        by = seat_name(claim.seat)
    told = {name: value for name, value in claim if name in ClaimAccount.model_fields}
    return ClaimAccount(**told, by=f"{by} (claim {number})" if number else by)


def grouped(defects: Sequence[ArguedDefect]) -> dict[str, list[ArguedDefect]]:
    """By heading, those that are not shown first."""
    groups = {
        title: [d for d in defects if d.group == key and not d.matters] for key, title in GROUPS.items()
    }
    return {title: own for title, own in groups.items() if own}


def _argued(
    defect: Defect, result: Result, entry: str, rulings: Sequence[RulingAccount], names: dict[str, str]
) -> ArguedDefect:
    numbers = {claim.label: number for number, claim in enumerate(defect.claims, 1)}
    own = [ruling for ruling in rulings if ruling.item == defect.id]
    if defect.ruling and defect.ruling.run != result.run:
        own = [read_decision(defect.id, defect.ruling)]
    return ArguedDefect(
        **dict(read_defect(defect, result.run, bool(result.follows))),
        entry=entry,
        run=result.run,
        claims=[read_claim(c, numbers[c.label] if len(numbers) > 1 else None) for c in defect.claims],
        reviews=[_read_review(review, numbers, names) for review in defect.reviews],
        rulings=own,
    )


def _read_review(review: Review, numbers: dict[str, int], names: dict[str, str]) -> ReviewAccount:
    number, same_as = numbers[review.defect], names.get(review.same_as or "")
    if review.same_as in numbers:
        same_as = f"claim {numbers[review.same_as]}"
    headline = f"{seat_name(review.seat)} {VERBS[review.answer]} "
    headline += f"claim {number}" if len(numbers) > 1 else "it"
    details: list[str] = []
    if review.answer != "refute" and review.severity:
        details.append(review.severity)
    if review.answer != "refute" and review.would_fix is not None:
        details.append(f"{review.would_fix}% likely to be fixed")
    if same_as:
        details.append(f"same cause as {same_as}")
    if details:
        headline += f" ({', '.join(details)})"
    if not review.counts:
        headline += ", which does not count, as no quote was verified"
    told = {name: value for name, value in review if name not in ("defect", "same_as")}
    return ReviewAccount(**told, claim=number, counts=review.counts, same_as=same_as, headline=headline)


def _once(piece: Evidence, seen: dict[str, str]) -> Evidence:
    if not piece.verified:
        return piece
    if squeeze(piece.quote) in seen.get(piece.place, ""):
        return piece.model_copy(update={"quote": ""})
    seen[piece.place] = f"{seen.get(piece.place, '')} {squeeze(piece.quote)}"
    return piece
