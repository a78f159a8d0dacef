"""What is still contested, and what a ruling on it would do."""

from collections.abc import Iterator
from datetime import UTC, datetime

from debate.account.result import verdict_text
from debate.account.run import question_of, result_under
from debate.bus.run import Run
from debate.protocol.debate import Stand
from debate.protocol.position import Ruling, Value
from debate.protocol.ranking import Entry
from debate.protocol.record import Record, Stored
from debate.protocol.result import Result
from debate.protocol.text import figure
from debate.ranking.ranking import Ranking


class Effect(Record):
    """What ruling this value would lead to."""

    value: Value
    total: float | None
    outcome: str


class Contested(Record):
    entry: str | None
    run: str
    item: str
    question: str
    cause: str
    # The lowest and the highest stand.
    sides: list[Stand]
    effects: list[Effect]
    # Whether it could change a place or the verdict.
    decisive: bool


class ContestedList(Stored):
    """What `arbitrate --json` prints."""

    run: str
    contested: list[Contested]
    rulings: list[Ruling]


def read_contested(target: Run | Ranking, entry: str | None = None, item: str | None = None) -> ContestedList:
    """The most consequential first: what decides a higher place, then what moves a total further."""
    if isinstance(target, Run):
        found, rulings = [(0, each) for each in _contested(target, None, None)], target.rulings()
    else:
        ranking = target.reopened()
        best = {place.label: place.best for place in ranking.standings().places}
        judged = [(e, ranking.run(e.run)) for e in ranking.entries if e.run and ranking.formula_of(e)]
        found = [(best.get(e.label, 0), each) for e, run in judged for each in _contested(run, e, ranking)]
        rulings = [ruling for _, run in judged for ruling in run.rulings()]
    found.sort(key=lambda each: (not each[1].decisive, each[0], -_swing(each[1])))
    wanted = [each for _, each in found if entry in (None, each.entry) and item in (None, each.item)]
    return ContestedList(run=target.name, contested=wanted, rulings=rulings)


def _contested(run: Run, entry: Entry | None, ranking: Ranking | None) -> Iterator[Contested]:
    debate, now = run.debate(), datetime.now(UTC)
    spec = debate.spec

    def result_with(rulings: list[Ruling]) -> Result:
        return result_under(run, debate, debate.rulings + rulings)

    result = result_with([])
    causes = {c.id: "not every judge gave a counted score" for c in result.criteria if not c.resolved}
    causes |= {dispute.item: dispute.outcome for dispute in result.open_disputes}
    causes |= {
        c.id: "no majority answered it"
        for c in result.checks
        if c.importance == "essential" and c.passed is None and not result.embedded and c.id not in causes
    }
    for item, cause in causes.items():
        stands = sorted(
            debate.last.stands[item].values(), key=lambda stand: (stand.value, -len(stand.evidence))
        )
        held = sorted({stand.value for stand in stands})
        values: list[Value] = [False, True]
        if item in spec.shares:
            values = [held[0], held[-1]] if held[1:] else [float(spec.scale.min), float(spec.scale.max)]
        effects = [
            _effect(
                value, result_with([Ruling(item=item, value=value, by="", at=now, reason="")]), entry, ranking
            )
            for value in values
        ]
        yield Contested(
            entry=entry.label if entry else None,
            run=run.name,
            item=item,
            question=question_of(spec, item),
            cause=cause,
            sides=[
                next(s for s in stands if s.value == value) for value in dict.fromkeys(held[:1] + held[-1:])
            ],
            effects=effects,
            decisive=effects[0].outcome != effects[1].outcome,
        )


def _effect(value: Value, result: Result, entry: Entry | None, ranking: Ranking | None) -> Effect:
    if not (entry and ranking):
        return Effect(value=value, total=result.score, outcome=verdict_text(result.verdict))
    others = [other for other in ranking.contenders() if other.label != entry.label]
    own = ranking.contender_of(entry, result)
    places = ranking.standings([*others, own] if own else others).places
    place = next((place for place in places if place.label == entry.label), None)
    leaders = " and ".join(each.label for each in places if each.place == 1)
    outcome = f"place {figure(place.place if place else None)}, with {leaders} first"
    return Effect(value=value, total=place.total if place else None, outcome=outcome)


def _swing(contested: Contested) -> float:
    low, high = (effect.total or 0 for effect in contested.effects)
    return abs(high - low)
