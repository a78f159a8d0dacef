"""Statistics and their intervals. NaN stands for a missing score, and for a result that is undefined."""

from collections.abc import Callable, Sequence
from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from debate.calibration.report import Figure

Numbers = NDArray[np.float64]

RESAMPLES = 1000
SEED = 0
DIGITS = 6


def estimate(statistic: Callable[[Numbers], float], data: Numbers, problems: Sequence[str]) -> Figure:
    """The statistic of `data`, with a percentile bootstrap over the problems that its rows belong to."""
    value = statistic(data) if len(data) else nan
    if isnan(value):
        return Figure(value=None, interval=None, n=len(data))
    return Figure(value=round(value, DIGITS), interval=_interval(statistic, data, problems), n=len(data))


def mean(values: Numbers) -> float:
    return float(values.mean())


def spearman(first: Numbers, second: Numbers) -> float:
    x, y = _centred_ranks(first), _centred_ranks(second)
    spread = np.sqrt((x * x).sum() * (y * y).sum())
    return float((x * y).sum() / spread) if spread else nan


def krippendorff_alpha(scores: Numbers) -> float:
    """For interval data: a row for each solution, which needs two scores, and a column for each judge."""
    given = ~np.isnan(scores)
    values, judges = scores[given], given.sum(axis=1)
    if values.min() == values.max():
        return nan
    within = (judges * np.nanvar(scores, axis=1, ddof=1)).sum() / len(values)
    return float(1 - within / values.var(ddof=1))


def _interval(
    statistic: Callable[[Numbers], float], data: Numbers, problems: Sequence[str]
) -> tuple[float, float] | None:
    names, problem_of_row = np.unique(problems, return_inverse=True)
    if len(names) < 2:
        return None
    random, values = np.random.default_rng(SEED), []
    for _ in range(RESAMPLES):
        times_drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
        values.append(statistic(np.repeat(data, times_drawn[problem_of_row], axis=0)))
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return round(float(low), DIGITS), round(float(high), DIGITS)


def _centred_ranks(values: Numbers) -> Numbers:
    """Equal values share the mean of their ranks."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Numbers = (counts.cumsum() - (counts - 1) / 2)[place]
    return ranks - (len(values) + 1) / 2
