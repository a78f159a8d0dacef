"""A limit on spending that parallel calls and retries cannot pass."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from debate.protocol.errors import UnfinishedError


class BudgetError(UnfinishedError):
    """The next call could pass the limit."""


@dataclass
class Hold:
    # Until the caller knows better, the worst is taken to have been spent.
    spent: float


class Allowance:
    """The most that a call can cost is reserved before it is made."""

    def __init__(self, limit: float, refusal: str) -> None:
        self._limit = limit
        self._refusal = refusal
        self._spent = 0.0
        self._held: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, worst: float) -> Iterator[Hold]:
        with self._changed:
            while self._spent + sum(self._held) + worst > self._limit:
                # Calls in flight mostly cost less than they hold, so room may yet appear.
                if not self._held:
                    raise BudgetError(self._refusal.format(limit=self._limit, spent=self._spent, worst=worst))
                self._changed.wait()
            self._held.append(worst)
        hold = Hold(worst)
        try:
            yield hold
        finally:
            with self._changed:
                self._held.remove(worst)
                self._spent += hold.spent
                self._changed.notify_all()


class Budget:
    """Dollars for models with a known price, and tokens for the rest."""

    def __init__(self, dollars: float, tokens: int) -> None:
        self.dollars = Allowance(
            dollars,
            "The next call could cost ${worst:.2f}, and ${spent:.2f} of the ${limit:g} allowed is spent; "
            "raise --max-cost and run again to resume.",
        )
        self.tokens = Allowance(
            tokens,
            "This model has no known price, its next call could take {worst:,.0f} tokens, and {spent:,.0f} "
            "of the {limit:,} allowed are spent; raise --max-tokens and run again to resume.",
        )
