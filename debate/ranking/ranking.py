"""A ranking's entries with their results, read from the files with no model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Self

from debate.bus import files, publication
from debate.bus.publication import Extent, published
from debate.bus.ranking import RankingFiles
from debate.bus.run import Run
from debate.engine.presenter import Presenter
from debate.protocol.call import Usage, total_usage
from debate.protocol.ranking import Entry, HeadToHead, Kind, StoredRanking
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


class Ranking(ABC):
    """A comparison and a hackathon differ only in how scores make a total, and in the result's keys."""

    KIND: ClassVar[Kind]

    def __init__(
        self,
        files: RankingFiles,
        stored: StoredRanking | None = None,
        as_of: Mapping[str, Extent] | None = None,
    ) -> None:
        """`stored` is given for one that is not yet published. With `as_of`, later additions are not seen."""
        self.files = files
        self.name = files.name
        if stored:
            self.stored = stored
        # The runs whose debate is not over.
        self.pending: set[str] = set()
        self._as_of = as_of or {}
        self._results: dict[str, Result] = {}

    @abstractmethod
    def formula_of(self, entry: Entry) -> Formula | None:
        """None for an entry that takes no place."""

    @abstractmethod
    def conclude(self) -> Record: ...

    @cached_property
    def stored(self) -> StoredRanking:
        return self.files.load()

    @property
    def entries(self) -> list[Entry]:
        return self.stored.entrants

    def reopened(self) -> Self:
        """With nothing remembered, so that new rulings are seen."""
        return type(self)(self.files)

    def as_published(self) -> Self:
        return type(self)(self.files, as_of=published(self.files.folder).extents)

    def lags_rulings(self) -> bool:
        """Whether one of its runs was ruled on through another ranking."""
        then = published(self.files.folder).extents
        return any(len(self.run(name).rulings()) != then[name].rulings for name in then)

    def publish(self, result: Record, presenter: Presenter) -> None:
        extents = {name: self.run(name).extent(self.result(name).problems) for name in self.stored.runs}
        summary = presenter.ranking_summary(result)
        files.save(self.files.path, self.stored)
        publication.publish(self.files.folder, result, self.files.summary_path, summary, extents)

    def run(self, name: str) -> Run:
        """Not kept, since a run holds on to its snapshot and many would not fit in memory."""
        return Run(self.files.store.folder, name, self._as_of.get(name))

    def result(self, name: str) -> Result:
        if name not in self._results:
            then = self._as_of.get(name)
            self.refresh(self.run(name).result(then.problems if then else None))
        return self._results[name]

    def result_of(self, entry: Entry) -> Result | None:
        return self.result(entry.run) if entry.run else None

    def refresh(self, result: Result) -> None:
        self._results[result.run] = result
        if self.run(result.run).owed_turns():
            self.pending.add(result.run)
        else:
            self.pending.discard(result.run)

    @cached_property
    def runs_by_key(self) -> dict[str, str]:
        return {self._keys[entry.run]: entry.run for entry in self.entries if entry.run}

    def title_of(self, held: HeadToHead) -> str:
        labels = {entry.run: entry.label for entry in self.entries}
        return f"{labels[held.first]} (A) against {labels[held.second]} (B)"

    @property
    def widest(self) -> float:
        scales = (self.result(entry.run).scale for entry in self.entries if entry.run)
        return order.WIDEST_CLOSE_GAP * next((scale.point for scale in scales), 1)

    def contender_of(self, entry: Entry, result: Result | None) -> Contender | None:
        formula, key = self.formula_of(entry), self._keys[entry.run] if entry.run else digest(entry.label)
        return formula and contender(entry.label, key, result, formula, entry.run in self.pending)

    def contenders(self) -> list[Contender]:
        return [found for entry in self.entries if (found := self.contender_of(entry, self.result_of(entry)))]

    def winners(self) -> Winners:
        """A pair has a winner only if the panel prefers the same entry in both orders."""
        leanings = {(m.first, m.second): favours_first(self.result(m.run)) for m in self.stored.meetings}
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
        judged = {e.label: self.result(e.run) for e in self.entries if e.run and self.formula_of(e)}
        caveats = {
            "a judge is missing; run again to resume": any(r.status == "incomplete" for r in judged.values()),
            "an entry has no score yet": bool(judged.keys() - {place.label for place in places}),
            "an embedded model judged it, whose scores are only a rough guide": any(
                result.embedded for result in judged.values()
            ),
            "open disputes or missing scores could change the order": order.could_change(
                contenders, self.widest
            ),
            "some neighbours are too close to call": any(c.outcome == "too_close_to_call" for c in calls),
        }
        holding = [caveat for caveat, holds in caveats.items() if holds]
        return Standings(places=places, close_calls=calls, provisional=bool(holding), caveats=holding)

    def digest(self) -> str:
        # Without defaults, so that a field added in a later release leaves it as it was.
        stated = self.stored.model_dump(mode="json", exclude_defaults=True)
        return digest(stated, [self.result(name).digest for name in self.stored.runs])

    def usage(self) -> Usage:
        return total_usage(self.result(name).usage for name in self.stored.runs)

    def problems(self) -> list[str]:
        """A head-to-head that got only unusable replies is no problem: the pair stays too close to call."""
        held = (self.run(each.run) for each in self.stored.meetings)
        stopped = (run.name for run in held if any(not run.calls(turn) for turn in run.owed_turns()))
        return list(
            dict.fromkeys(
                problem for name in (*self._keys, *stopped) for problem in self.result(name).problems
            )
        )

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {e.run: self.run(e.run).request.fingerprint for e in self.entries if e.run}
