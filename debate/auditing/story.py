"""All that is needed to tell how a score or a ranking came about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from debate.bus.run import Run
from debate.comparison.result import Comparison
from debate.hackathon.board import Board
from debate.protocol.debate import Debate
from debate.protocol.errors import InputError
from debate.protocol.result import Result
from debate.protocol.snapshot import Document
from debate.ranking.ranking import Ranking, Standings


@dataclass(frozen=True)
class Chapter:
    label: str
    task: str
    result: Result
    debate: Debate
    # The snapshot, the files that were looked up, and the exhibits.
    documents: Mapping[str, Document]


@dataclass(frozen=True)
class Story:
    name: str
    created_at: datetime
    digest: str
    outcome: Result | Comparison | Board
    standings: Standings | None
    # One for each judged entry, best first.
    chapters: list[Chapter]
    meetings: list[Chapter]
    # Sections of reports that do not count, so that the story is not the one that was published.
    damage: list[str] = field(default_factory=list)

    def about(self, entry: str | None) -> list[Chapter]:
        chosen = [chapter for chapter in self.chapters if entry in (None, chapter.label)]
        if entry and not chosen:
            raise InputError(
                f"No judged entry is called '{entry}'; there are {', '.join(c.label for c in self.chapters)}."
            )
        return chosen


def story(target: Run | Ranking) -> Story:
    if isinstance(target, Run):
        result = target.result()
        chapter = _chapter(result.subject, target, result)
        return Story(
            target.name, result.created_at, result.digest, result, None, [chapter], [], target.damage()
        )

    contest, entries = target.stored, target.as_published()
    outcome = entries.conclude()
    assert isinstance(outcome, Comparison | Board)
    standings, labels = entries.standings(), {entrant.run: entrant.label for entrant in contest.entrants}
    order = {place.label: at for at, place in enumerate(standings.places)}
    entrants = sorted(contest.entrants, key=lambda entrant: order.get(entrant.label, len(order)))
    return Story(
        name=contest.name,
        created_at=contest.created_at,
        digest=entries.digest(),
        outcome=outcome,
        standings=standings,
        chapters=[_chapter(e.label, entries.run(e.run), entries.result(e.run)) for e in entrants if e.run],
        meetings=[
            _chapter(
                f"{labels[m.first]} (A) against {labels[m.second]} (B)",
                entries.run(m.run),
                entries.result(m.run),
            )
            for m in contest.meetings
        ],
        damage=[problem for name in contest.runs for problem in entries.run(name).damage()],
    )


def _chapter(label: str, run: Run, result: Result) -> Chapter:
    debate = run.debate()
    return Chapter(label, run.request.task, result, debate, run.documents(debate))
