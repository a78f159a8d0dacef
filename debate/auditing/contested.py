"""What is still contested, and what a ruling on it would do."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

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


class Docket(Stored):
    run: str
    contested: list[Contested]
    rulings: list[Ruling]


def docket(target: Run | Ranking, entry: str | None = None, item: str | None = None) -> Docket:
    """The most consequential first: what decides a higher place, then what moves a total further."""
    if isinstance(target, Run):
        found, rulings = [(0, each) for each in _contested(target, None, None)], target.rulings()
    else:
        field = target.reopened()
        best = {place.label: place.best for place in field.standings().places}
        entrants = [(e, field.run(e.run)) for e in field.entries if e.run and field.formula_of(e)]
        found = [(best.get(e.label, 0), each) for e, run in entrants for each in _contested(run, e, field)]
        rulings = [ruling for _, run in entrants for ruling in run.rulings()]
    found.sort(key=lambda each: (not each[1].decisive, each[0], -_swing(each[1])))
    wanted = [each for _, each in found if entry in (None, each.entry) and item in (None, each.item)]
    return Docket(run=target.name, contested=wanted, rulings=rulings)


def _contested(run: Run, entrant: Entry | None, field: Ranking | None) -> Iterator[Contested]:
    debate, now = run.debate(), datetime.now(UTC)
    spec = debate.spec

    def result_with(rulings: list[Ruling]) -> Result:
        return run.rules.conclude(
            run.request, run.snapshot, replace(debate, rulings=debate.rulings + rulings), ()
        )

    result = result_with([])
    causes = {c.id: "not every judge gave a counted score" for c in result.criteria if not c.resolved}
    causes |= {dispute.item: dispute.outcome for dispute in result.open_disputes}
    causes |= {
        c.id: "no majority answered it"
        for c in result.checks
        if c.importance == "essential" and c.passed is None and not result.embedded and c.id not in causes
    }
    questions = {c.id: c.description for c in spec.criteria} | {c.id: c.question for c in spec.checklist}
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
                value, result_with([Ruling(item=item, value=value, by="", at=now, reason="")]), entrant, field
            )
            for value in values
        ]
        yield Contested(
            entry=entrant.label if entrant else None,
            run=run.name,
            item=item,
            question=questions[item],
            cause=cause,
            sides=[
                next(s for s in stands if s.value == value) for value in dict.fromkeys(held[:1] + held[-1:])
            ],
            effects=effects,
            decisive=effects[0].outcome != effects[1].outcome,
        )


def _effect(value: Value, result: Result, entrant: Entry | None, field: Ranking | None) -> Effect:
    if not (entrant and field):
        return Effect(value=value, total=result.score, outcome=result.verdict.replace("_", " "))
    others = [other for other in field.contenders() if other.label != entrant.label]
    own = field.contender_of(entrant, result)
    places = field.standings([*others, own] if own else others).places
    place = next((place for place in places if place.label == entrant.label), None)
    leaders = " and ".join(each.label for each in places if each.place == 1)
    outcome = f"place {figure(place.place if place else None)}, with {leaders} first"
    return Effect(value=value, total=place.total if place else None, outcome=outcome)


def _swing(contested: Contested) -> float:
    low, high = (effect.total or 0 for effect in contested.effects)
    return abs(high - low)
