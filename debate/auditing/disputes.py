"""The story of each dispute, round by round."""

from dataclasses import dataclass

from debate.auditing.story import Chapter, Story
from debate.protocol.errors import InputError
from debate.protocol.evidence import Evidence
from debate.protocol.lookup import Lookup
from debate.protocol.position import Ruling, Value
from debate.protocol.record import Record, Stored
from debate.protocol.result import Dispute


@dataclass(frozen=True)
class Filters:
    criterion: str | None = None
    judge: int | None = None
    entry: str | None = None
    unresolved: bool = False


class Argument(Record):
    round: int
    seat: int
    value: Value
    # "opens", "holds", "moves", "refused" or "unsupported"
    step: str
    reason: str
    evidence: list[Evidence]
    objection: str | None


class Exhibit(Record):
    path: str
    text: str


class Told(Dispute):
    entry: str
    run: str
    # The final score, or None for a check.
    score: float | None
    arguments: list[Argument]
    exhibits: list[Exhibit]
    rulings: list[Ruling]


class Audit(Stored):
    run: str
    digest: str
    disputes: list[Told]
    # Those on items that were never in dispute.
    other_rulings: list[Ruling]
    lookups: list[Lookup]


def audit(story: Story, filters: Filters) -> Audit:
    chapters = story.about(filters.entry)
    if (
        filters.criterion
        and chapters
        and filters.criterion not in {i for c in chapters for i in c.debate.spec.items}
    ):
        known = ", ".join(chapters[0].debate.spec.shares)
        raise InputError(f"'{filters.criterion}' is not in the spec; choose from {known}.")
    return Audit(
        run=story.name,
        digest=story.digest,
        disputes=[
            _told(chapter, dispute, filters.judge)
            for chapter in chapters
            for dispute in chapter.result.disputes
            if filters.criterion in (None, dispute.item) and not (filters.unresolved and dispute.resolved)
        ],
        other_rulings=[
            ruling
            for chapter in chapters
            for ruling in chapter.result.rulings
            if filters.criterion in (None, ruling.item)
            and all(d.item != ruling.item for d in chapter.result.disputes)
        ],
        lookups=[lookup for chapter in chapters for lookup in chapter.result.lookups],
    )


def _told(chapter: Chapter, dispute: Dispute, judge: int | None) -> Told:
    moves = {(move.round, move.seat): move for move in dispute.moves}
    arguments = []
    for number, past in enumerate(chapter.debate.rounds):
        for position in past.positions:
            objection = next((o.reason for o in position.objections if o.item == dispute.item), None)
            for item, value, reason, evidence in position.statements:
                if item != dispute.item or judge not in (None, position.seat):
                    continue
                step = "holds" if number else "opens" if position.seat in past.stands[item] else "unsupported"
                if move := moves.get((number, position.seat)):
                    step = "moves" if move.accepted else "refused"
                arguments.append(
                    Argument(
                        round=number,
                        seat=position.seat,
                        value=value,
                        step=step,
                        reason=reason,
                        evidence=evidence,
                        objection=objection,
                    )
                )
    cited = {piece.path for argument in arguments for piece in argument.evidence}
    runs = (
        lookup for lookup in chapter.result.lookups if lookup.is_experiment and cited & lookup.joined.keys()
    )
    return Told(
        **dict(dispute),
        entry=chapter.label,
        run=chapter.result.run,
        score=next(
            (criterion.score for criterion in chapter.result.criteria if criterion.id == dispute.item), None
        ),
        arguments=arguments,
        exhibits=[
            Exhibit(path=path, text=chapter.documents[path].text) for lookup in runs for path in lookup.joined
        ],
        rulings=[ruling for ruling in chapter.result.rulings if ruling.item == dispute.item],
    )
