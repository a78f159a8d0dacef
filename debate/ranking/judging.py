"""Spending debate where it can change the order."""

from collections.abc import Sequence

from debate.engine.controller import independent_round
from debate.engine.engine import Engine
from debate.engine.runs import Matter
from debate.protocol.ranking import HeadToHead
from debate.ranking.head_to_head import meeting_spec, meeting_subject
from debate.ranking.order import next_debates, next_meetings, pair
from debate.ranking.ranking import Field
from debate.subject.reading import BYTES_PER_TOKEN, reading_tokens

MEETING_CONTEXT_TOKENS = 64_000
# From the top down and a few at a time, since each result can change who is whose neighbour below.
MEETINGS_AT_ONCE = 4


def settle(session: Engine, field: Field, top: int | None) -> None:
    """Every entry is scored, then the disputes that matter are debated, then close neighbours meet."""
    runs = [field.run(name) for name in field.runs_by_key.values()]
    for result in session.debate_all(runs, independent_round):
        field.refresh(result)

    # A run whose judge is missing would only fail again.
    tried = {run.name for run in runs if field.result(run.name).status == "incomplete"}
    while True:
        waiting = {key for key, name in field.runs_by_key.items() if name in field.pending - tried}
        names = [
            field.runs_by_key[key] for key in next_debates(field.contenders(), waiting, top, field.widest)
        ]
        if not names:
            break
        tried.update(names)
        for result in session.debate_all([field.run(name) for name in names]):
            field.refresh(result)

    # An embedded model prefers a position, not an entry, so it would only ever split.
    if not session.embedded:
        _hold_meetings(session, field, top)


def _hold_meetings(session: Engine, field: Field, top: int | None) -> None:
    tried: set[frozenset[str]] = set()
    ready = {key for key, name in field.runs_by_key.items() if field.result(name).status != "incomplete"}
    while pairs := [
        (field.runs_by_key[one.key], field.runs_by_key[other.key], pair(one, other))
        for one, other in next_meetings(field.contenders(), field.winners(), top, field.widest)
        if pair(one, other) not in tried and {one.key, other.key} <= ready
    ][:MEETINGS_AT_ONCE]:
        tried.update(keys for _, _, keys in pairs)
        orders = [order for one, other, _ in pairs for order in ((one, other), (other, one))]
        runs = session.open([_matter(session, field, order) for order in orders], announce=False)
        labels = {entrant.run: entrant.label for entrant in field.entrants}
        session.progress.named(
            {
                run.name: f"{labels[a]} (A) against {labels[b]} (B)"
                for run, (a, b) in zip(runs, orders, strict=True)
            }
        )
        for (first, second), result in zip(orders, session.debate_all(runs), strict=True):
            field.meetings.append(HeadToHead(first=first, second=second, run=result.run))
            field.refresh(result)
            for problem in result.problems[:1]:
                session.warn_once(f"A head-to-head could not be held. {problem}")


def _matter(session: Engine, field: Field, names: Sequence[str]) -> Matter:
    first, second = map(field.run, names)
    room = reading_tokens(session.settings.context_tokens or MEETING_CONTEXT_TOKENS) * BYTES_PER_TOKEN
    subject = meeting_subject(first, second, room)
    return session.matter(
        subject, first.request.task, meeting_spec(first.spec), rounds=0, gather=lambda snapshot: snapshot
    )
