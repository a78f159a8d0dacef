"""All the arithmetic: from a debate's positions to its scores."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from math import fsum
from statistics import fmean, median

from debate.protocol.debate import Debate
from debate.protocol.position import SEATS
from debate.protocol.result import CheckResult, CriterionResult, LeadResult, Result
from debate.protocol.spec import Scale, Spec, leads_of, own_checks
from debate.protocol.v1.disputes import disputes

CAP = 2.0
MAJORITY = len(SEATS) // 2 + 1

# The last argument says that the debate is not over, so that any score may yet be reopened.
Reach = Callable[[CriterionResult, Result, bool], tuple[float, float]]


def check_results(debate: Debate) -> list[CheckResult]:
    results = []
    for check in own_checks(debate.spec):
        answers = _answers(debate, check.id)
        decided = max(answers.count(True), answers.count(False)) >= MAJORITY
        passed = answers.count(check.good_answer) >= MAJORITY if decided else None
        if ruling := debate.ruled.get(check.id):
            passed = ruling.value == check.good_answer
        results.append(CheckResult(**check.model_dump(), answers=answers, passed=passed))
    return results


def lead_results(debate: Debate) -> list[LeadResult]:
    results = []
    for lead in leads_of(debate.spec):
        answers = _answers(debate, lead.id)
        ruling = debate.ruled.get(lead.id)
        dismissed = not ruling.value if ruling else answers.count(False) >= MAJORITY
        results.append(
            LeadResult(
                **dict(lead.finding),
                id=lead.id,
                criterion=lead.criterion,
                answers=answers,
                dismissed=dismissed,
                holds_cap=lead.caps and not dismissed,
            )
        )
    return results


def failed_essentials(debate: Debate) -> list[CheckResult]:
    return [c for c in check_results(debate) if c.forbids_a_pass]


def criterion_results(debate: Debate) -> list[CriterionResult]:
    scores, votes = final_scores(debate), first_votes(debate)
    unsettled, caps = _unsettled(debate), _caps(debate)
    return [
        CriterionResult(
            id=item,
            weight=round(share, 4),
            score=rounded(scores.get(item)),
            vote=rounded(votes.get(item)),
            scores=debate.values(item),
            first_scores=debate.values(item, after_round=0),
            resolved=item not in unsettled,
            capped_by=[] if item in debate.ruled else caps[item],
            ruled=item in debate.ruled,
            reason=_reason(debate, item, scores.get(item, 0)),
        )
        for item, share in debate.spec.shares.items()
    ]


def final_scores(debate: Debate) -> dict[str, float]:
    """The mean where settled and the median where not. A criterion with no counted score is left out."""
    scale, unsettled, caps, scores = debate.spec.scale, _unsettled(debate), _caps(debate), {}
    for item in debate.spec.shares:
        if item in debate.ruled:
            scores[item] = debate.ruled[item].value
        elif counted := debate.counted(item):
            score = float(median(counted)) if item in unsettled else fmean(counted)
            scores[item] = min(score, cap_of(scale)) if caps[item] else score
    return scores


def cap_of(scale: Scale) -> float:
    return max(CAP * scale.point, scale.min)


def unsupported(debate: Debate) -> list[str]:
    """Short of a judge: two are never a consensus of three."""
    short = (item for item in debate.spec.shares if len(debate.counted(item)) < len(SEATS))
    return [item for item in short if item not in debate.ruled]


def first_votes(debate: Debate) -> dict[str, float]:
    counted = {item: debate.counted(item, after_round=0) for item in debate.spec.shares}
    return {item: fmean(scores) for item, scores in counted.items() if scores}


def weighted_total(scores: Mapping[str, float], weights: Mapping[str, float]) -> float | None:
    """Over the criteria that have a score: a missing one never counts as a low one."""
    whole = fsum(weights[item] for item in scores)
    return fsum(weights[item] * score for item, score in scores.items()) / whole if whole else None


def rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 2)


def reach(criterion: CriterionResult, result: Result, pending: bool) -> tuple[float, float]:
    """The lowest and the highest score that the criterion could end with."""
    scale, counted = result.scale, criterion.counted
    if criterion.score is None:
        return scale.min, scale.max
    if criterion.ruled:
        return criterion.score, criterion.score
    low = high = sum(counted) / len(counted)
    if pending or not criterion.resolved:
        absent, seats = len(criterion.scores) - len(counted), len(criterion.scores)
        low = min(*counted, (sum(counted) + absent * scale.min) / seats)
        high = max(*counted, (sum(counted) + absent * scale.max) / seats)

    contested = {dispute.item for dispute in result.open_disputes}
    caps = [
        (c.id, c.passed is False)
        for c in result.checks
        if c.criterion == criterion.id and c.importance == "essential"
    ]
    caps += [
        (lead.id, lead.holds_cap) for lead in result.leads if lead.criterion == criterion.id and lead.caps
    ]
    if any(holds or item in contested for item, holds in caps):
        low = min(low, cap_of(scale))
    if any(holds and item not in contested for item, holds in caps):
        high = min(high, cap_of(scale))
    return round(low, 2), round(high, 2)


def with_range(result: Result, spec: Spec, reach_of: Reach) -> Result:
    """With the lowest and the highest total that what is unsettled leaves possible."""
    if result.score is None:
        return result
    ends = {criterion.id: reach_of(criterion, result, False) for criterion in result.criteria}
    if all(low == high for low, high in ends.values()):
        return result.model_copy(update={"lowest": result.score, "highest": result.score})
    low, high = (
        rounded(weighted_total({item: pair[side] for item, pair in ends.items()}, spec.shares)) or 0
        for side in (0, 1)
    )
    return result.model_copy(update={"lowest": min(low, result.score), "highest": max(high, result.score)})


def _unsettled(debate: Debate) -> set[str]:
    return {*unsupported(debate), *disputes(debate)}


def _reason(debate: Debate, item: str, score: float) -> str:
    """The ruling's, or that of the judge who stands nearest to the score."""
    if item in debate.ruled:
        return debate.ruled[item].reason
    stands = debate.last.stands[item].values()
    return min(((abs(stand.value - score), stand.reason) for stand in stands), default=(0, ""))[1]


def _caps(debate: Debate) -> dict[str | None, list[str]]:
    """By criterion, the checks and findings that hold it down."""
    caps = defaultdict(list)
    for check in failed_essentials(debate):
        caps[check.criterion].append(check.id)
    for lead in lead_results(debate):
        if lead.holds_cap:
            caps[lead.criterion].append(f"{lead.path}:{lead.line}")
    return caps


def _answers(debate: Debate, item: str) -> list[bool | None]:
    return [None if value is None else bool(value) for value in debate.values(item)]
