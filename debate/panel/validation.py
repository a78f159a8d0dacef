"""From a judge's reply to its position."""

from collections.abc import Sequence
from functools import partial

from debate.core import evidence
from debate.core.evidence import Citation, Evidence, verified
from debate.core.leads import Lead
from debate.core.lookup import Lookup
from debate.core.position import Answer, Assessment, Objection, Position
from debate.core.snapshot import Span
from debate.panel.case import Case
from debate.panel.conversation import InvalidReply, parse_reply
from debate.panel.reply import Reply

MOST_CITATIONS = 12


def read_reply(text: str, case: Case, may_look: bool) -> Reply:
    # A judge may repeat a reply that the subject planted, if only to point it out.
    planted = partial(evidence.occurs, documents=case.snapshot.documents)
    reply, scale = parse_reply(text, Reply, ("assessments", "checks", "lookups"), planted), case.spec.scale
    if reply.lookups and may_look:
        return reply
    problems = []
    for criterion in case.criteria:
        scores = [given.score for given in reply.assessments if _same(given.criterion, criterion.id)]
        if len(scores) != 1:
            problems.append(f"'{criterion.id}' needs exactly one assessment, and has {len(scores)}")
        elif not scale.min <= scores[0] <= scale.max:
            problems.append(
                f"the score {scores[0]:g} for '{criterion.id}' is off the scale of {scale.min} to {scale.max}"
            )
    for check in case.checks:
        if sum(_same(given.check, check.id) for given in reply.checks) > 1:
            problems.append(f"the check '{check.id}' is answered more than once")
    if problems:
        raise InvalidReply("; ".join(problems))
    return reply


def position_from(
    reply: Reply, case: Case, unread: Sequence[Span], lookups: Sequence[Lookup] = ()
) -> Position:
    """With every quote checked, and whatever concerns an item that is not open left out."""

    def checked(citations: list[Citation]) -> list[Evidence]:
        return [evidence.check(citation, case.documents) for citation in citations[:MOST_CITATIONS]]

    return Position(
        **dict(case.turn),
        assessments=[
            Assessment(
                criterion=item.id, evidence=checked(given.evidence), reason=given.reason, score=given.score
            )
            for item in case.criteria
            for given in reply.assessments
            if _same(given.criterion, item.id)
        ],
        checks=[
            Answer(check=item.id, evidence=checked(given.evidence), reason=given.reason, answer=given.answer)
            for item in case.checks
            for given in reply.checks
            if _same(given.check, item.id)
        ],
        objections=_objections(reply, case),
        unread=list(unread),
        lookups=list(lookups),
    )


def shortfalls(position: Position, case: Case) -> dict[str, list[Evidence]]:
    """The items whose answer will not count as it stands, each with the quotes that failed."""
    lacking = {}
    for given in position.assessments:
        held = case.own_stand(given.criterion)
        if not verified(given.evidence) and not (held and held.value == given.score):
            lacking[given.criterion] = given.evidence
    answers = {given.check: given for given in position.checks}
    for check in case.checks:
        held, answer = case.own_stand(check.id), answers.get(check.id)
        free = held.value if held else check.presumed
        if answer:
            counts = answer.answer in (free, None) or bool(verified(answer.evidence))
        else:
            # Passing over a finding leaves it standing; passing over a check leaves a gap.
            counts = bool(held) or isinstance(check, Lead)
        if check.binding and not counts:
            lacking[check.id] = answer.evidence if answer else []
    return lacking


def _objections(reply: Reply, case: Case) -> list[Objection]:
    if reply.accepts or not case.turn.round:
        return []
    named = [
        Objection(item=item, reason=given.reason)
        for item in case.turn.items
        for given in reply.objections
        if _same(given.item, item)
    ]
    return named or [Objection(item=item, reason="") for item in case.turn.items]


def _same(given: str, item: str) -> bool:
    return given.strip().casefold() == item.casefold()
