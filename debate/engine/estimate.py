"""Roughly what a debate will cost, before anything is spent."""

from collections.abc import Sequence

from debate.models.pool import ModelPool
from debate.models.providers import is_agent
from debate.protocol.request import EXTERNAL, Question, is_embedded
from debate.protocol.snapshot import Snapshot
from debate.protocol.spec import Spec
from debate.subject.reading import reading_tokens

USUAL_BYTES_PER_TOKEN = 3.5
INSTRUCTION_TOKENS = 900
REPLY_TOKENS_PER_ITEM = 200


class Estimate:
    def __init__(self, models: ModelPool) -> None:
        self._models = models
        self.input_tokens = 0
        self._once: list[float | None] = []
        self._in_rebuttals: list[float | None] = []

    def add_spec(self, model: str, rubric: Spec) -> None:
        self._once.append(self._call(model, rubric, 0))

    def add_debate(self, question: Question, spec: Spec, snapshot: Snapshot) -> None:
        size = sum(len(document.text) for document in snapshot.documents) + len(question.task)
        costs = [self._call(seat.model, spec, size) for seat in question.seats]
        # Marking requirements is one more reading of the subject.
        self._once += costs + costs[:1] * bool(question.requirements)
        self._in_rebuttals += costs * question.rounds

    @property
    def if_agreed(self) -> float | None:
        return _total(self._once)

    @property
    def if_disputed(self) -> float | None:
        return _total(self._once + self._in_rebuttals)

    def _call(self, model: str, spec: Spec, subject_bytes: int) -> float | None:
        if is_embedded(model) or model == EXTERNAL:
            return 0.0
        paid = self._models.agent(model) if is_agent(model) else self._models.hosted(model)
        read = min(int(subject_bytes / USUAL_BYTES_PER_TOKEN), reading_tokens(paid.context_tokens))
        tokens = INSTRUCTION_TOKENS + int(len(spec.model_dump_json()) / USUAL_BYTES_PER_TOKEN) + read
        self.input_tokens += tokens
        return paid.price(tokens, REPLY_TOKENS_PER_ITEM * len(spec.items))


def _total(costs: Sequence[float | None]) -> float | None:
    return None if None in costs else round(sum(cost or 0 for cost in costs), 4)
