"""Who will judge and roughly what it will cost, before anything is spent."""

from collections.abc import Sequence

from debate.engine.request import Request
from debate.models.pool import ModelPool
from debate.models.providers import choose_models, is_agent
from debate.protocol.position import SEATS
from debate.protocol.record import Record
from debate.protocol.request import EXTERNAL, STANCES, Seat, is_embedded
from debate.protocol.settings import Settings
from debate.protocol.spec import Spec
from debate.subject.reading import reading_tokens

USUAL_BYTES_PER_TOKEN = 3.5
INSTRUCTION_TOKENS = 900
REPLY_TOKENS_PER_ITEM = 200

# A call's input tokens, and its price if that is known.
Call = tuple[int, float | None]


class Plan(Record):
    """The costs are None when a price is unknown."""

    panel: list[Seat]
    meta_model: str | None
    subjects: int
    already_judged: int
    input_tokens: int
    cost_if_agreed: float | None
    cost_if_disputed: float | None
    max_cost: float


def panel_of(settings: Settings) -> tuple[list[Seat], str]:
    """The three seats, and the meta-judge's model."""
    judges, meta_model = choose_models(settings)
    seats = [Seat(number=n, model=m, stance=s) for n, m, s in zip(SEATS, judges, STANCES, strict=True)]
    return seats, meta_model


def estimate(
    settings: Settings, models: ModelPool, subjects: int, pending: Sequence[Request], rubric: Spec | None
) -> Plan:
    """`rubric` is given if the meta-judge has yet to write the spec from it."""
    seats, meta_model = panel_of(settings)
    first = [_call(models, meta_model, rubric, 0)] if rubric else []
    marking, rebuttals = list[Call](), list[Call]()
    for request in pending:
        size = sum(len(document.text) for document in request.subject.snapshot.documents) + len(request.task)
        calls = [_call(models, seat.model, request.spec, size) for seat in seats]
        first += calls
        if request.requirements:
            marking.append(calls[0])
        rebuttals += calls * (settings.rounds if request.rounds is None else request.rounds)
    return Plan(
        panel=seats,
        meta_model=meta_model if rubric else None,
        subjects=subjects,
        already_judged=subjects - len(pending),
        input_tokens=sum(tokens for tokens, _ in first),
        cost_if_agreed=_total(first + marking),
        cost_if_disputed=_total(first + marking + rebuttals),
        max_cost=settings.max_cost,
    )


def _call(models: ModelPool, model: str, spec: Spec, subject_bytes: int) -> Call:
    if is_embedded(model) or model == EXTERNAL:
        return 0, 0.0
    paid = models.agent(model) if is_agent(model) else models.hosted(model)
    read = min(int(subject_bytes / USUAL_BYTES_PER_TOKEN), reading_tokens(paid.context_tokens))
    tokens = INSTRUCTION_TOKENS + int(len(spec.model_dump_json()) / USUAL_BYTES_PER_TOKEN) + read
    return tokens, paid.price(tokens, REPLY_TOKENS_PER_ITEM * len(spec.items))


def _total(calls: Sequence[Call]) -> float | None:
    prices = [price for _, price in calls if price is not None]
    return round(sum(prices), 4) if len(prices) == len(calls) else None
