"""Doing one thing to many items at once."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(function: Callable[[T], R], items: Iterable[T], at_once: int) -> list[R]:
    pool = ThreadPoolExecutor(at_once)
    try:
        return list(pool.map(function, items))
    finally:
        # Waiting here would make Ctrl-C wait for all that has begun.
        pool.shutdown(wait=False, cancel_futures=True)
