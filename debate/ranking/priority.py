"""What to debate next, and who should meet. Pure."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from debate.core.errors import InputError
from debate.ranking.contender import Contender
from debate.ranking.order import Winners, could_matter, is_close, line_up, pair


def check_top(top: int | None) -> None:
    if top is not None and top < 1:
        raise InputError("--top must be at least 1.")


def next_debates(
    contenders: Sequence[Contender], pending: Collection[str], top: int | None, widest: float
) -> list[str]:
    """The keys to debate now, the most consequential first.

    For the first places only, a few at a time: each result may put others out of reach.
    """
    waiting = sorted((c for c in contenders if c.key in pending), key=lambda c: (-c.high, -c.total, c.key))
    urgent = [entry.key for entry in waiting if could_matter(entry, contenders, top, widest)]
    return list(dict.fromkeys(urgent[:top] if top else urgent + [entry.key for entry in waiting]))


def next_meetings(
    contenders: Sequence[Contender], winners: Winners, top: int | None, widest: float
) -> list[tuple[Contender, Contender]]:
    """The close neighbours who have not met, where the outcome could alter the first `top` places."""
    return [
        (upper, lower)
        for upper, lower in pairwise(line_up(contenders, winners, widest))
        if upper.key != lower.key
        and pair(upper, lower) not in winners
        and is_close(upper, lower, winners, widest)
        and could_matter(upper, contenders, top, widest)
        and could_matter(lower, contenders, top, widest)
    ]
