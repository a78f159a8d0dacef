"""What `--fail-under` and `--fail-on` make of a result."""

from typing import Literal

from debate.protocol.defect import DefectSeverity, at_least
from debate.protocol.result import Result

Answer = Literal["incomplete", "failed", "needs_a_person", "passed"]


def by_score(result: Result, least: float) -> Answer:
    if result.status == "incomplete":
        return "incomplete"
    if not result.parts and result.verdict == "pass":
        return "passed"
    if result.provisional or result.score is None:
        return "needs_a_person"
    if (result.score if result.highest is None else result.highest) < least:
        return "failed"
    in_doubt = result.verdict == "needs_human" or (result.lowest is not None and result.lowest < least)
    return "needs_a_person" if in_doubt else "passed"


def by_defects(result: Result, threshold: DefectSeverity) -> Answer:
    if result.status == "incomplete":
        return "incomplete"
    grave = [defect for defect in result.defects if defect.stands and at_least(defect.severity, threshold)]
    if any(defect.status == "confirmed" for defect in grave):
        return "failed"
    # Under protocol 1, or a rubric that turns defects off, nobody looked for any.
    in_doubt = grave or result.coverage < 1 or result.provisional or not result.sought_defects
    return "needs_a_person" if in_doubt else "passed"
