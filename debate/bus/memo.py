"""A property that is worked out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class remembered(Generic[T]):
    """Before Python 3.12, `cached_property` has one lock for all instances, so runs would queue to read."""

    def __init__(self, work_out: Callable[[Any], T]) -> None:
        self._work_out = work_out

    def __get__(self, owner: object, _: object = None) -> T:
        value = vars(owner)[self._work_out.__name__] = self._work_out(owner)
        return value
