"""Concluding a debate."""

from collections.abc import Sequence

from debate.core import scoring
from debate.core.call import Usage
from debate.core.debate import Debate
from debate.core.history import dispute_history
from debate.core.remarks import remarks, weaknesses
from debate.core.request import Request
from debate.core.result import Result, Status, Verdict
from debate.core.rules import disputes
from debate.core.snapshot import Snapshot, merged
from debate.core.survey import Mark

PROVISIONAL = (
    "An embedded model judged this: its scores are a rough guide, and it cannot tell pass from fail. "
    "For a verdict, set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, or pass --model."
)


def conclude(
    request: Request,
    snapshot: Snapshot,
    debate: Debate,
    usage: Usage | None = None,
    problems: Sequence[str] = (),
    requirements: Sequence[Mark] = (),
) -> Result:
    shares = debate.spec.shares
    score = scoring.rounded(scoring.weighted_total(scoring.final_scores(debate), shares))
    status = _status(debate, problems)
    verdict, recommendation = _verdict(debate, status, score, request.provisional)
    return Result(
        run=request.run,
        created_at=request.created_at,
        subject=request.subject,
        status=status,
        verdict=verdict,
        provisional=request.provisional or status == "incomplete",
        score=score,
        vote=scoring.rounded(scoring.weighted_total(scoring.first_votes(debate), shares)),
        rounds=debate.rebuttals,
        scale=debate.spec.scale,
        recommendation=recommendation,
        criteria=scoring.criterion_results(debate),
        checks=scoring.check_results(debate),
        leads=scoring.lead_results(debate),
        disputes=dispute_history(debate),
        rulings=debate.rulings,
        requirements=list(requirements),
        strengths=[] if request.provisional else remarks(debate, "strength"),
        weaknesses=weaknesses(debate, snapshot, request.provisional),
        findings=snapshot.findings,
        lookups=debate.lookups,
        unread=merged(span for position in debate.rounds[0].positions for span in position.unread),
        skipped=snapshot.skipped,
        problems=list(problems),
        panel=request.seats,
        usage=usage or Usage(),
    )


def _status(debate: Debate, problems: Sequence[str]) -> Status:
    if debate.last.absent or problems:
        return "incomplete"
    if disputes(debate) or scoring.unsupported(debate):
        return "unresolved"
    return "ruled" if debate.rulings else "consensus"


def _verdict(debate: Debate, status: Status, score: float | None, provisional: bool) -> tuple[Verdict, str]:
    spec = debate.spec
    if status == "incomplete":
        return "needs_human", "A judge is missing, so this score is not final. Run again to resume."
    if provisional:
        return "needs_human", PROVISIONAL
    if contested := disputes(debate):
        return "needs_human", f"The judges still differ on {', '.join(contested)}. A person should decide."
    if status == "unresolved" or score is None:
        short = ", ".join(scoring.unsupported(debate))
        return "needs_human", f"Not every judge gave verified evidence for {short}. A person should check."
    if score < spec.fail_mark:
        return "fail", f"Rework it: {score:g} is below {spec.fail_mark:g}."
    if failed := scoring.failed_essentials(debate):
        return "needs_revision", f"Revise it: it fails the essential check {', '.join(c.id for c in failed)}."
    if score < spec.pass_mark:
        return "needs_revision", f"Revise it: {score:g} is short of the pass mark, {spec.pass_mark:g}."
    checks = scoring.check_results(debate)
    if unanswered := [c.id for c in checks if c.importance == "essential" and c.passed is None]:
        return "needs_human", f"No majority answered {', '.join(unanswered)}. A person should check."
    return "pass", f"Accept it: {score:g} meets the pass mark, {spec.pass_mark:g}."
