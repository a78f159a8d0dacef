"""The consensus report, for people."""

from collections.abc import Iterable, Iterator, Sequence

from debate.judges.report import cited, listed
from debate.protocol.position import SEATS
from debate.protocol.result import CriterionResult, Dispute, Remark, Result
from debate.protocol.text import count, fenced, figure, inline, prose, sentence, table

MOST_REMARKS = 10
MOST_LISTED = 30


def consensus_report(result: Result, task: str) -> str:
    parts = [
        *_summary(result),
        *_checklist(result),
        *_leads(result),
        *_section("Weaknesses", map(_remark, result.weaknesses[:MOST_REMARKS])),
        *_section("Strengths", map(_remark, result.strengths[:MOST_REMARKS])),
        *_section("Disputes", (part for dispute in result.disputes for part in _dispute(dispute))),
        *_section("Rulings", _rulings(result)),
        *_section("What remains open", _open_points(result)),
        *_section(
            "Investigation", ["\n".join(dict.fromkeys(f"- {inline(str(each))}" for each in result.lookups))]
        ),
        *_section("Notices", _notices(result)),
        *_section("Task", [fenced(task)] if task else []),
        *_section("Panel", _panel(result)),
    ]
    return "\n\n".join(parts) + "\n"


def _section(title: str, parts: Iterable[str]) -> list[str]:
    body = [part for part in parts if part]
    return [f"## {title}", *body] if body else []


def _summary(result: Result) -> Iterator[str]:
    yield f"# Evaluation of {inline(result.subject)}"
    yield (
        f"**{figure(result.score)} of {result.scale.max}: {result.verdict.replace('_', ' ')}.** "
        f"{result.standing.capitalize()}. The vote before any debate was {figure(result.vote)}."
    )
    yield f"**Recommendation.** {inline(result.recommendation)}"
    yield "## Scores"
    yield table(
        ["Criterion", "Weight", *(f"Judge {seat}" for seat in SEATS), "Vote", "Final", "Note"],
        [
            [
                inline(c.id),
                f"{c.weight:.0%}",
                *c.journeys,
                figure(c.vote),
                f"**{figure(c.score)}**",
                inline(c.note),
            ]
            for c in result.criteria
        ],
    )


def _checklist(result: Result) -> list[str]:
    rows = [
        [prose(check.question), check.importance, *map(figure, check.answers), _outcome(check.passed)]
        for check in result.checks
        if any(answer is not None for answer in check.answers)
    ]
    heads = ["Check", "Importance", *(f"Judge {seat}" for seat in SEATS), "Outcome"]
    return _section("Checklist", [table(heads, rows)] if rows else [])


def _leads(result: Result) -> list[str]:
    words = {True: "confirms", False: "dismisses", None: "-"}
    rows = [
        [
            lead.id,
            f"{inline(lead.path)}:{lead.line} {prose(lead.message)}",
            *(words[answer] for answer in lead.answers),
            "dismissed" if lead.dismissed else "**caps the score**" if lead.holds_cap else "stands",
        ]
        for lead in result.leads[:MOST_LISTED]
    ]
    heads = ["Lead", "Finding", *(f"Judge {seat}" for seat in SEATS), "Outcome"]
    return _section("Findings of static analysis", [table(heads, rows)] if rows else [])


def _outcome(passed: bool | None) -> str:
    return {True: "passed", False: "**failed**", None: "no majority"}[passed]


def _remark(remark: Remark) -> str:
    return (
        f"- **{inline(remark.path)}:{remark.line}** ({inline(remark.criterion)}; {remark.source}) "
        f"{prose(remark.note)}\n\n{fenced(remark.quote, '  ')}"
    )


def _judges(seats: Sequence[int]) -> str:
    return f"judge{'s' * (len(seats) > 1)} {', '.join(map(str, seats))}"


def _dispute(dispute: Dispute) -> Iterator[str]:
    yield f"### {inline(dispute.item)}"
    yield f"Disputed because {dispute.cause}. {inline(sentence(dispute.outcome))}"
    yield table(
        ["Round", *(f"Judge {seat}" for seat in SEATS)],
        [
            [str(number or "Independent"), *map(figure, values)]
            for number, values in enumerate(dispute.history)
        ],
    )
    for move in dispute.moves:
        step = f"from {figure(move.before)} to {figure(move.after)}"
        what = f"moved {step}" if move.accepted else f"was refused a move {step}, having no verified evidence"
        yield f"**In round {move.round}, judge {move.seat} {what}.** {prose(move.reason)}"
        yield from map(cited, move.evidence[:3])


def _rulings(result: Result) -> Iterator[str]:
    in_force = {ruling.item: ruling for ruling in result.rulings}
    for ruling in result.rulings:
        yield prose(str(ruling)) + " *Superseded.*" * (in_force[ruling.item] is not ruling)
        yield from map(cited, ruling.evidence)


def _open_points(result: Result) -> Iterator[str]:
    yield from map(inline, result.problems)
    for dispute in result.open_disputes:
        yield f"### {inline(dispute.item)}"
        for stand in dispute.stands:
            yield f"**Judge {stand.seat} holds {figure(stand.value)}.** {prose(stand.reason)}"
            yield from map(cited, stand.evidence[:3])
        yield from (
            f"**Objection.** {prose(raised.reason)}" for raised in dispute.objections if raised.reason
        )
    for criterion in result.criteria:
        if None in criterion.scores and not criterion.ruled:
            yield f"{inline(criterion.id)} has no counted score from {_judges(_absent(criterion))}."


def _absent(criterion: CriterionResult) -> list[int]:
    return [seat for seat, score in zip(SEATS, criterion.scores, strict=True) if score is None]


def _notices(result: Result) -> Iterator[str]:
    yield "\n".join(
        f"- **{inline(finding.path)}:{finding.line}** {inline(finding.message)}"
        for finding in result.notices[:MOST_LISTED]
    )
    if result.unread:
        yield f"Not read by every judge, for want of room: {listed(result.unread)}."
    if result.skipped:
        names = "; ".join(inline(f"{each.path} {each.reason}") for each in result.skipped[:MOST_LISTED])
        yield f"Skipped {count(len(result.skipped), 'file')}: {names}."


def _panel(result: Result) -> Iterator[str]:
    yield "\n".join(
        f"- [Judge {seat.number}]({result.run}.{seat.number}.md): {inline(seat.model)}, as {seat.stance}"
        for seat in result.panel
    )
    yield f"{result.usage}. All judged by [this spec](../runs/{result.run}/spec.yaml)."
    yield f"Digest: `{result.digest}`. Check it with `debate-judge audit {result.run} --verify`."
