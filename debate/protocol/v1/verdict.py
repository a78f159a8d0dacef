"""Concluding a debate."""

from collections.abc import Sequence
from statistics import fmean

from debate.protocol.call import Usage
from debate.protocol.debate import Debate, Stand
from debate.protocol.evidence import Evidence, Shows
from debate.protocol.position import SEATS
from debate.protocol.request import StoredRequest
from debate.protocol.result import LeadResult, Remark, Result, Status, Verdict
from debate.protocol.snapshot import Snapshot, coverage, merged
from debate.protocol.v1 import scoring
from debate.protocol.v1.disputes import dispute_history, disputes

PROVISIONAL = (
    "An embedded model judged this: its scores are a rough guide, and it cannot tell pass from fail. "
    "For a verdict, set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, or pass --model."
)


def conclude(
    request: StoredRequest,
    snapshot: Snapshot,
    debate: Debate,
    problems: Sequence[str] = (),
) -> Result:
    shares = debate.spec.shares
    score = scoring.rounded(scoring.weighted_total(scoring.final_scores(debate), shares))
    status = _status(debate, problems)
    verdict, recommendation = _verdict(debate, status, score, request.provisional)
    leads = scoring.lead_results(debate)
    unread = merged(span for position in debate.rounds[0].positions for span in position.unread)
    result = Result(
        protocol=request.protocol,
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
        leads=leads,
        disputes=dispute_history(debate),
        rulings=debate.rulings,
        requirements=[],
        strengths=[] if request.provisional else remarks(debate, "strength"),
        weaknesses=weaknesses(debate, leads, snapshot, request.provisional),
        findings=snapshot.findings,
        lookups=debate.lookups,
        unread=unread,
        coverage=coverage(snapshot, unread),
        skipped=snapshot.skipped,
        problems=list(problems),
        panel=request.seats,
        usage=Usage(),
    )
    return scoring.with_range(result, debate.spec, scoring.reach)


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


def weaknesses(
    debate: Debate, leads: Sequence[LeadResult], snapshot: Snapshot, embedded: bool
) -> list[Remark]:
    """Findings that cap a score, then what the judges cite, then other findings that still stand."""
    # An embedded model only repeats the findings, which is no agreement with them.
    cited = {} if embedded else {(r.path, r.line): r for r in remarks(debate, "weakness")}
    capping: dict[tuple[str, int], Remark] = {}
    others: dict[tuple[str, int], Remark] = {}
    for lead in leads:
        if lead.dismissed or not lead.criterion:
            continue
        place, lines = (lead.path, lead.line), snapshot.by_path[lead.path].lines
        found = Remark(
            criterion=lead.criterion,
            path=lead.path,
            line=lead.line,
            quote="".join(lines[lead.line - 1 : lead.line]).strip()[:200],
            note=lead.message,
            seats=[seat for seat, answer in zip(SEATS, lead.answers, strict=True) if answer],
        )
        remark = cited.get(place, found).model_copy(update={"rule": lead.rule})
        (capping if lead.holds_cap else cited if place in cited else others).update({place: remark})
    return list((capping | cited | others | capping).values())


def remarks(debate: Debate, kind: Shows) -> list[Remark]:
    """One for each cited line, ordered by how much it moved the total and how many judges cite it."""
    spec = debate.spec
    cited: dict[str, list[tuple[float, str, Stand, Evidence]]] = {}
    for item, share in spec.shares.items():
        for stand in debate.last.stands[item].values():
            mean = fmean(debate.counted(item))
            distance = mean - spec.scale.min if kind == "strength" else spec.scale.max - mean
            implied = "strength" if stand.value >= spec.pass_mark else "weakness"
            labelled = any(piece.shows != "context" for piece in stand.evidence)
            for rank, piece in enumerate(stand.evidence):
                if (piece.shows if labelled else implied) == kind:
                    # Judges put their main point first.
                    effect = share * (distance + spec.scale.point / 2) / (1 + rank / 2)
                    cited.setdefault(piece.place, []).append((effect, item, stand, piece))

    ordered = sorted(cited.items(), key=lambda entry: (-round(sum(c[0] for c in entry[1]), 9), entry[0]))
    found = []
    for _, citations in ordered:
        _, item, stand, piece = max(citations, key=lambda citation: citation[0])
        found.append(
            Remark(
                criterion=item,
                path=piece.path,
                line=piece.line,
                quote=piece.quote,
                note=piece.note or stand.reason,
                seats=sorted({citation[2].seat for citation in citations}),
            )
        )
    return found
