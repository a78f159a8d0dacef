"""What a command hears while the panel works. By default it hears nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from debate.bus.run import Run
from debate.protocol.position import Turn
from debate.protocol.record import Record
from debate.protocol.request import Seat
from debate.protocol.result import Result

T = TypeVar("T")


class Plan(Record):
    """Who will sit, and roughly what it will cost. The costs are None when a price is unknown."""

    panel: list[Seat]
    meta_model: str | None
    subjects: int
    already_judged: int
    input_tokens: int
    cost_if_agreed: float | None
    cost_if_disputed: float | None
    max_cost: float


class Progress:
    """Called from several threads."""

    def notice(self, text: str) -> None: ...

    def planned(self, plan: Plan) -> None: ...

    def counting(self, verb: str, items: Iterable[T], total: int) -> Iterator[T]:
        yield from items

    def named(self, labels: Mapping[str, str]) -> None:
        """What the user calls each run, where the run itself must not say."""

    def turn_opened(self, run: Run, turn: Turn) -> None: ...

    def turn_closed(self, run: Run, turn: Turn, failure: str | None) -> None: ...

    def concluded(self, result: Result) -> None: ...


class Notices(Progress):
    """Passes on the notices, and nothing else."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell

    def notice(self, text: str) -> None:
        self._tell(text)
