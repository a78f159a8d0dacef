"""From results to an exit code."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from debate.cli import edge, options

if TYPE_CHECKING:
    from debate.protocol.defect import DefectSeverity
    from debate.protocol.result import Result

# The first that any gate gives, for any result, is the one used.
CODES = {"incomplete": edge.UNFINISHED, "failed": edge.FAILED, "needs_a_person": edge.NEEDS_A_PERSON}


def exit_code(results: Sequence["Result"], fail_under: float | None, fail_on: "DefectSeverity | None") -> int:
    from debate.protocol import gate

    answers: set[str] = {result.status for result in results}
    if fail_under is not None:
        _qualify_score_gate(results, fail_under, fail_on)
        answers.update(gate.by_score(result, fail_under) for result in results)
    if fail_on:
        if not all(result.sought_defects for result in results):
            options.warn(
                "--fail-on cannot pass, since the rubric turns defects off or the run is older than them."
            )
        answers.update(gate.by_defects(result, fail_on) for result in results)
    return next((code for answer, code in CODES.items() if answer in answers), edge.FINISHED)


def _qualify_score_gate(results: Sequence["Result"], fail_under: float, fail_on: str | None) -> None:
    from debate.protocol.text import count

    if fail_under > (top := max(result.scale.max for result in results)):
        options.warn(f"--fail-under {fail_under:g} can never be met, as the scale ends at {top}.")
    for result in results:
        if (result.score or 0) < fail_under:
            continue
        alone = f"--fail-under looks at the score alone, and {result.subject}"
        if failed := [check.id for check in result.checks if check.forbids_a_pass]:
            options.warn(f"{alone} fails {', '.join(failed)}.")
        if not fail_on and (blocking := sum(defect.blocks for defect in result.defects)):
            options.warn(f"{alone} has {count(blocking, 'blocking defect')}; add --fail-on major.")
