"""A contest's entrants with their results, read from the files with no model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from debate.bus.publication import Extent
from debate.bus.run import Run
from debate.bus.store import Store
from debate.engine.controller import current_result, whole_debate
from debate.protocol.call import Usage, total_usage
from debate.protocol.ranking import Entry, HeadToHead, StoredRanking, runs_of
from debate.protocol.record import Record, digest
from debate.protocol.result import Result
from debate.ranking import order
from debate.ranking.head_to_head import favours_first
from debate.ranking.order import CloseCall, Contender, Formula, Place, Winners, contender


class Standings(Record):
    places: list[Place]
    close_calls: list[CloseCall]
    provisional: bool
    # Why it is provisional.
    caveats: list[str]


@dataclass
class Field:
    store: Store
    entrants: Sequence[Entry]
    meetings: list[HeadToHead]
    # None for an entrant that takes no place.
    formula_of: Callable[[Entry], Formula | None]
    # To see the runs as they stood when a ranking was published.
    as_of: Mapping[str, Extent] | None = None

    def __post_init__(self) -> None:
        self._results: dict[str, Result] = {}
        self.pending: set[str] = set()

    def run(self, name: str) -> Run:
        """Not kept, since a run holds on to its snapshot and a large field's would not fit in memory."""
        return Run(self.store.folder, name, (self.as_of or {}).get(name))

    def result(self, name: str) -> Result:
        if name not in self._results:
            then = (self.as_of or {}).get(name)
            self.refresh(current_result(self.run(name), then.problems if then else None))
        return self._results[name]

    def result_of(self, entrant: Entry) -> Result | None:
        return self.result(entrant.run) if entrant.run else None

    def refresh(self, result: Result) -> None:
        self._results[result.run] = result
        (self.pending.add if whole_debate(self.run(result.run)) else self.pending.discard)(result.run)

    @cached_property
    def runs_by_key(self) -> dict[str, str]:
        return {self.key_of(entrant): entrant.run for entrant in self.entrants if entrant.run}

    def key_of(self, entrant: Entry) -> str:
        return self._keys[entrant.run] if entrant.run else digest(entrant.label)

    @property
    def widest(self) -> float:
        scales = (self.result(entrant.run).scale for entrant in self.entrants if entrant.run)
        return order.WIDEST_CLOSE_GAP * next((scale.point for scale in scales), 1)

    def contender_of(self, entrant: Entry, result: Result | None) -> Contender | None:
        formula = self.formula_of(entrant)
        return formula and contender(
            entrant.label, self.key_of(entrant), result, formula, entrant.run in self.pending
        )

    def contenders(self) -> list[Contender]:
        return [
            found
            for entrant in self.entrants
            if (found := self.contender_of(entrant, self.result_of(entrant)))
        ]

    def winners(self) -> Winners:
        """A pair has a winner only if the panel prefers the same entry in both orders."""
        leanings = {(m.first, m.second): favours_first(self.result(m.run)) for m in self.meetings}
        winners = {}
        for (first, second), there in leanings.items():
            back = leanings.get((second, first))
            if there is not None and back is not None:
                winner = first if there > 0 > back else second if back > 0 > there else None
                winners[frozenset((self._keys[first], self._keys[second]))] = winner and self._keys[winner]
        return winners

    def standings(self, contenders: Sequence[Contender] | None = None) -> Standings:
        contenders, winners = self.contenders() if contenders is None else contenders, self.winners()
        places, calls = order.places(order.line_up(contenders, winners, self.widest), winners, self.widest)
        results = [self.result(e.run) for e in self.entrants if e.run and self.formula_of(e)]
        placed = {place.label for place in places}
        caveats = {
            "a judge is missing; run again to resume": any(r.status == "incomplete" for r in results),
            "an entry has no score yet": any(
                e.run and self.formula_of(e) and e.label not in placed for e in self.entrants
            ),
            "an embedded model judged it, whose scores are only a rough guide": any(
                r.embedded for r in results
            ),
            "open disputes or missing scores could change the order": order.could_change(
                contenders, self.widest
            ),
            "some neighbours are too close to call": any(c.outcome == "too_close_to_call" for c in calls),
        }
        holding = [caveat for caveat, holds in caveats.items() if holds]
        return Standings(places=places, close_calls=calls, provisional=bool(holding), caveats=holding)

    def digest(self, contest: StoredRanking) -> str:
        # Without defaults, so that a field added in a later release leaves it as it was.
        stated = contest.model_dump(mode="json", exclude_defaults=True)
        return digest(stated, [self.result(name).digest for name in contest.runs])

    def extents(self) -> dict[str, Extent]:
        return {
            name: self.run(name).extent(self.result(name).problems)
            for name in runs_of(self.entrants, self.meetings)
        }

    def usage(self) -> Usage:
        return total_usage(self.result(name).usage for name in runs_of(self.entrants, self.meetings))

    def problems(self) -> list[str]:
        """A head-to-head that got only unusable replies is none: it leaves the pair too close to call."""
        stopped = (
            m.run
            for m in self.meetings
            if any(not self.run(m.run).calls(turn) for turn in whole_debate(self.run(m.run)))
        )
        return list(
            dict.fromkeys(
                problem for name in (*self._keys, *stopped) for problem in self.result(name).problems
            )
        )

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {e.run: self.run(e.run).request.fingerprint for e in self.entrants if e.run}
