"""The defects and the reviews in a judge's reply."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field, WithJsonSchema

from debate.judges.brief import Brief
from debate.judges.exhibits import cited_exhibit, offered
from debate.protocol.defect import (
    DEFECT_SEVERITIES,
    MOST_CLAIMS,
    Claim,
    DefectSeverity,
    Exhibit,
    Language,
    Review,
    ReviewAnswer,
)
from debate.protocol.evidence import AnyCase, Citation, Evidence, verified
from debate.protocol.lookup import EXHIBITS
from debate.protocol.record import Record, not_boolean
from debate.protocol.spec import Text
from debate.protocol.v2.pool import code_at

NO_CRITERION = "none"
MOST_CITATIONS = 6
SEVERITY_SCHEMA = WithJsonSchema({"type": "string", "enum": list(DEFECT_SEVERITIES)})


def _label(value: object) -> object:
    label = value.strip().upper() if isinstance(value, str) else value
    return None if label in ("", "NONE", "NULL") else label


def _percent(value: object) -> object:
    return value.strip().removesuffix("%") if isinstance(value, str) else not_boolean(value)


def _program(value: object) -> object:
    program = value.get("program") if isinstance(value, dict) else value
    return value if str(program or "").strip() else None


class Program(Record):
    language: Annotated[Language, AnyCase]
    program: str


_PROGRAM_SCHEMA = WithJsonSchema(
    {
        "type": "object",
        "properties": {
            "language": {"type": "string", "enum": list(get_args(Language))},
            "program": {"type": "string", "description": "Empty for none."},
        },
    }
)


# A model writes fields in this order, so reasons come before conclusions. Some providers refuse a union,
# so a field that may be null is offered as its other type.
class Claimed(Record):
    title: Text
    scenario: str = ""
    evidence: list[Citation] = []
    exhibit: Annotated[Program | None, BeforeValidator(_program), _PROGRAM_SCHEMA] = None
    fix: str = ""
    criterion: Annotated[str | None, WithJsonSchema({"type": "string"})] = None
    severity: Annotated[DefectSeverity, AnyCase]


class Reviewed(Record):
    defect: Annotated[str, BeforeValidator(_label)] = Field(description="The claim's label.")
    same_as: Annotated[str | None, BeforeValidator(_label), WithJsonSchema({"type": "string"})] = Field(
        default=None, description="Another claim's label, or empty."
    )
    reason: str = ""
    evidence: list[Citation] = []
    answer: Annotated[ReviewAnswer, AnyCase]
    severity: Annotated[DefectSeverity | None, AnyCase, SEVERITY_SCHEMA] = None
    introduced: Annotated[bool | None, WithJsonSchema({"type": "boolean"})] = None
    would_fix: Annotated[int | None, BeforeValidator(_percent), WithJsonSchema({"type": "integer"})] = Field(
        default=None, ge=0, le=100, description="From 0 to 100."
    )


def faults_in(reviews: Sequence[Reviewed], brief: Brief) -> Iterator[str]:
    known = {claim.label for defect in brief.defects for claim in defect.claims}
    given = Counter(review.defect for review in dict.fromkeys(map(_gist, reviews)))
    yield from (
        f"the claim {label} is reviewed more than once" for label in brief.open_labels if given[label] > 1
    )
    # A stray label matters only if it may have been meant for a claim that is now without a review.
    missing = [label for label in brief.open_labels if label not in given]
    for label in sorted(given.keys() - known) if missing else ():
        yield f"there is no claim {label[:20]}, and {missing[0]} has no review"
    for review in reviews:
        if review.defect in brief.turn.examine and review.same_as and review.same_as not in known:
            yield f"same_as for {review.defect} names no claim"


def claims_from(claimed: Sequence[Claimed], brief: Brief) -> list[Claim]:
    """Only the independent round takes claims, and of too many only the gravest with a true quote."""
    if brief.turn.round or not brief.spec.defects or brief.request.protocol == 1:
        return []
    claims = [_claim(each, brief) for each in claimed]
    claims.sort(key=lambda c: (not c.path, DEFECT_SEVERITIES.index(c.severity), c.title, c.path, c.line))
    return claims[:MOST_CLAIMS]


def reviews_from(reviewed: Sequence[Reviewed], brief: Brief) -> list[Review]:
    return [
        Review(
            **each.model_dump(exclude={"evidence"}),
            round=brief.turn.round,
            seat=brief.turn.seat,
            evidence=[brief.check(citation) for citation in each.evidence[:MOST_CITATIONS]],
        )
        for each in reviewed
        if each.defect in brief.turn.examine
    ]


def _gist(review: Reviewed) -> Reviewed:
    """Hashable, and equal for a review that is merely repeated."""
    return review.model_copy(update={"reason": "", "evidence": ()})


def _exhibit(claimed: Claimed, evidence: list[Evidence], brief: Brief) -> Exhibit | None:
    if not brief.request.run_code:
        return None
    if claimed.exhibit:
        return offered(claimed.exhibit.language, claimed.exhibit.program)
    return cited_exhibit([piece.path for piece in verified(evidence)], brief.documents)


def _claim(claimed: Claimed, brief: Brief) -> Claim:
    evidence = [brief.check(citation) for citation in claimed.evidence[:MOST_CITATIONS]]
    named = (claimed.criterion or "").strip().casefold()
    claim = Claim(
        **claimed.model_dump(include={"title", "scenario", "fix", "severity"}),
        criterion=next((item for item in brief.spec.shares if item.casefold() == named), None),
        evidence=evidence,
        exhibit=_exhibit(claimed, evidence, brief),
        seat=brief.turn.seat,
    )
    # A defect lies in the work, never in a judge's own program.
    for piece in verified(evidence):
        if not piece.path.startswith(EXHIBITS):
            code = code_at(brief.documents[piece.path].lines, piece.line)
            return claim.model_copy(update={"path": piece.path, "line": piece.line, "code": code})
    return claim
