"""From scored rows to a calibration's figures and their intervals.

NaN stands for a missing score, and for a result that is undefined.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from debate.calibration.report import Agreement, Figure, Moves, Performance, ScoredRow, Scores, Tally
from debate.protocol.position import SEATS

# The columns of a table of scores: each judge alone, then these.
VOTE, DEBATE, GRADE = range(len(SEATS), len(SEATS) + 3)
CREDIT = {"right": 1.0, "tie": 0.5, "wrong": 0.0}

Numbers = NDArray[np.float64]

RESAMPLES = 1000
SEED = 0
DIGITS = 6


@dataclass(frozen=True)
class Pair:
    problem: str
    better: Scores
    worse: Scores


def labelled_pairs(rows: Sequence[ScoredRow]) -> list[Pair]:
    return [Pair(row.problem, row.scores["good"], row.scores["bad"]) for row in rows]


def graded_pairs(rows: Sequence[ScoredRow], task_at_line: dict[int, str]) -> list[Pair]:
    """Every two solutions to one task that have different grades."""
    by_task = defaultdict(list)
    for row in rows:
        by_task[task_at_line[row.line]].append(row)
    return [
        Pair(better.problem, better.scores["solution"], worse.scores["solution"])
        for rivals in by_task.values()
        for better, worse in permutations(rivals, 2)
        if (better.grade or 0) > (worse.grade or 0)
    ]


def accuracy(pairs: Sequence[Pair]) -> Performance:
    settled = [pair.better.status == pair.worse.status == "consensus" for pair in pairs]
    problems = [pair.problem for pair in pairs]
    return _performance(lambda table, column: mean(table[:, column]), _credits(pairs), problems, settled)


def correlation(rows: Sequence[ScoredRow]) -> Performance:
    return _performance(
        lambda table, column: spearman(table[:, column], table[:, GRADE]),
        _table([[*_columns(row.scores["solution"]), row.grade] for row in rows], GRADE + 1),
        [row.problem for row in rows],
        [row.status == "settled" for row in rows],
    )


def moves(pairs: Sequence[Pair]) -> Moves:
    earned, problems = _credits(pairs), [pair.problem for pair in pairs]

    def tally(before: str, after: str) -> Tally:
        moved = (earned[:, VOTE] == CREDIT[before]) & (earned[:, DEBATE] == CREDIT[after])
        return Tally(**dict(estimate(mean, moved.astype(float), problems)), count=int(moved.sum()))

    return Moves(
        **{f"{before}_to_{after}": tally(before, after) for before, after in permutations(CREDIT, 2)}
    )


def agreement(rows: Sequence[ScoredRow]) -> Agreement:
    # A solution that several rows share was judged once, and counts once.
    solutions = {scores.run: (row.problem, scores) for row in rows for scores in row.scores.values()}.values()

    def alpha(totals: Callable[[Scores], list[float | None]]) -> Figure:
        usable = [(problem, totals(s)) for problem, s in solutions if len(SEATS) - totals(s).count(None) > 1]
        table = _table([scores for _, scores in usable], len(SEATS))
        return estimate(krippendorff_alpha, table, [problem for problem, _ in usable])

    return Agreement(before=alpha(lambda s: s.judges), after=alpha(lambda s: s.judges_after))


def _performance(
    measure: Callable[[Numbers, int], float], table: Numbers, problems: list[str], settled: list[bool]
) -> Performance:
    def figure(column: int, among: Sequence[bool] | bool = True) -> Figure:
        kept = np.flatnonzero(~np.isnan(table[:, column]) & np.array(among, dtype=bool))
        return estimate(lambda rows: measure(rows, column), table[kept], [problems[at] for at in kept])

    return Performance(
        judges=[figure(column) for column in range(len(SEATS))],
        vote=figure(VOTE),
        debate=figure(DEBATE),
        # Both from the same resample, since they share most of their noise.
        debate_minus_vote=estimate(lambda rows: measure(rows, DEBATE) - measure(rows, VOTE), table, problems),
        settled=figure(DEBATE, settled),
        unresolved=figure(DEBATE, [not agreed for agreed in settled]),
    )


def _credits(pairs: Sequence[Pair]) -> Numbers:
    """1 where the better solution scored higher, a half for a tie and 0 where it scored lower."""
    better = _table([_columns(pair.better) for pair in pairs], DEBATE + 1)
    worse = _table([_columns(pair.worse) for pair in pairs], DEBATE + 1)
    earned: Numbers = (np.sign(better - worse) + 1) / 2
    return earned


def _columns(scores: Scores) -> list[float | None]:
    return [*scores.judges, scores.vote, scores.debate]


def _table(rows: Sequence[Sequence[float | None]], width: int) -> Numbers:
    return np.array(rows, dtype=float).reshape(len(rows), width)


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
