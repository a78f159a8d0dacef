"""Making a ranking, for a comparison and a hackathon alike: debate is spent where it can change the order."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from debate.bus.ranking import open_ranking
from debate.engine.controller import independent_round
from debate.engine.engine import Engine
from debate.engine.request import Request
from debate.protocol.ranking import Entry, HeadToHead
from debate.protocol.record import Record
from debate.ranking.head_to_head import head_to_head_spec, head_to_head_subject
from debate.ranking.order import next_debates, next_meetings, pair
from debate.ranking.ranking import Ranking
from debate.subject.reading import BYTES_PER_TOKEN, reading_tokens

HEAD_TO_HEAD_CONTEXT_TOKENS = 64_000
# From the top down and a few at a time, since each result can change who is whose neighbour below.
HEAD_TO_HEADS_AT_ONCE = 4

R = TypeVar("R", bound=Ranking)


def rank(
    kind: type[R],
    engine: Engine,
    stem: str,
    entries: Sequence[Entry],
    requests: Mapping[str, Request],
    terms: Record,
    top: int | None,
) -> R:
    """`requests` holds, by label, one for each entry that is to be judged."""
    with engine:
        runs = dict(zip(requests, engine.open(list(requests.values())), strict=True))
        engine.presenter.named({run.name: label for label, run in runs.items()})
        judged = [e.model_copy(update={"run": runs[e.label].name}) if e.label in runs else e for e in entries]
        protocol = min(run.request.protocol for run in runs.values())
        ranking = kind(*open_ranking(engine.store, kind.KIND, stem, judged, terms, top, protocol))
        _debate(engine, ranking)
        # An embedded model prefers a position, not an entry, so it would only ever split.
        if not engine.embedded:
            _hold_head_to_heads(engine, ranking)
    return ranking


def _debate(engine: Engine, ranking: Ranking) -> None:
    """Every entry is scored, and then those whose debate matters go on."""
    by_key = ranking.runs_by_key
    for result in engine.debate([ranking.run(name) for name in by_key.values()], independent_round):
        ranking.refresh(result)

    # A run whose judge is missing would only fail again.
    tried = {name for name in by_key.values() if ranking.result(name).status == "incomplete"}
    while True:
        waiting = {key for key, name in by_key.items() if name in ranking.pending - tried}
        keys = next_debates(ranking.contenders(), waiting, ranking.stored.top, ranking.widest)
        if not keys:
            return
        tried.update(by_key[key] for key in keys)
        for result in engine.debate([ranking.run(by_key[key]) for key in keys]):
            ranking.refresh(result)


def _hold_head_to_heads(engine: Engine, ranking: Ranking) -> None:
    by_key, top, tried = ranking.runs_by_key, ranking.stored.top, set[frozenset[str]]()
    ready = {key for key, name in by_key.items() if ranking.result(name).status != "incomplete"}
    while pairs := [
        (by_key[one.key], by_key[other.key], pair(one, other))
        for one, other in next_meetings(ranking.contenders(), ranking.winners(), top, ranking.widest)
        if pair(one, other) not in tried and {one.key, other.key} <= ready
    ][:HEAD_TO_HEADS_AT_ONCE]:
        tried.update(keys for _, _, keys in pairs)
        orders = [order for one, other, _ in pairs for order in ((one, other), (other, one))]
        runs = engine.open([_request(engine, ranking, *order) for order in orders], announce=False)
        held = [HeadToHead(first=a, second=b, run=run.name) for run, (a, b) in zip(runs, orders, strict=True)]
        engine.presenter.named({each.run: ranking.title_of(each) for each in held})
        ranking.stored = ranking.stored.model_copy(update={"meetings": [*ranking.stored.meetings, *held]})
        for result in engine.debate(runs):
            ranking.refresh(result)
            for problem in result.problems[:1]:
                engine.warn_once(f"A head-to-head could not be held. {problem}")


def _request(engine: Engine, ranking: Ranking, first_name: str, second_name: str) -> Request:
    first, second = ranking.run(first_name), ranking.run(second_name)
    room = reading_tokens(engine.settings.context_tokens or HEAD_TO_HEAD_CONTEXT_TOKENS) * BYTES_PER_TOKEN
    return Request(
        head_to_head_subject(first, second, room),
        first.request.task,
        head_to_head_spec(first.spec),
        in_parts=False,
        rounds=0,
        protocol=ranking.stored.protocol,
        analyse=None,
    )
