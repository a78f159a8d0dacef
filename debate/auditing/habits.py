"""Patterns across runs: vague criteria, and judges who are harsh, pliable or inventive."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from debate.bus.run import Run
from debate.protocol.debate import Debate
from debate.protocol.errors import InputError
from debate.protocol.position import SEATS
from debate.protocol.record import Record, Stored
from debate.protocol.v1.disputes import disputes


class CriterionHabit(Record):
    criterion: str
    runs: int
    # The share of runs in which it was in dispute after the independent round.
    disputed: float


class JudgeHabit(Record):
    model: str
    stance: str
    scores: int
    # Its first score less the other two judges' mean, on a scale to 5. Below zero is harsh.
    leaning: float
    rebuttals: int
    # The share of its answers in rebuttal rounds that were accepted moves.
    gives_way: float | None
    quotes: int
    # The share of its quotes that failed the check, also those it withdrew when asked again.
    false_quotes: float | None


class Habits(Stored):
    runs: int
    unreadable: list[str]
    criteria: list[CriterionHabit]
    judges: list[JudgeHabit]


def habits(runs: Iterable[Run]) -> Habits:
    judged, disputed, unreadable, counted = Counter[str](), Counter[str](), [], 0
    leanings: dict[tuple[str, str], list[float]] = defaultdict(list)
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for run in runs:
        try:
            debate, seats = run.debate(), run.request.seats
        except InputError:
            unreadable.append(run.name)
            continue
        counted += 1
        judged.update(debate.spec.shares.keys())
        disputed.update(disputes(Debate(debate.spec, debate.rounds[:1])).keys())
        for seat in seats:
            leanings[seat.model, seat.stance] += _leanings(debate, seat.number)
            tallies[seat.model, seat.stance] += _tally(debate, seat.number)
    criteria = [
        CriterionHabit(criterion=item, runs=n, disputed=round(disputed[item] / n, 3))
        for item, n in judged.items()
    ]
    judges = [
        JudgeHabit(
            model=model,
            stance=stance,
            scores=len(leanings[model, stance]),
            leaning=round(fmean(leanings[model, stance] or [0]), 2),
            rebuttals=tally["answers"],
            gives_way=round(tally["moves"] / tally["answers"], 3) if tally["answers"] else None,
            quotes=tally["quotes"],
            false_quotes=round(tally["false"] / tally["quotes"], 3) if tally["quotes"] else None,
        )
        for (model, stance), tally in tallies.items()
    ]
    return Habits(
        runs=counted,
        unreadable=unreadable,
        criteria=sorted(criteria, key=lambda habit: (-habit.disputed, habit.criterion)),
        judges=sorted(judges, key=lambda habit: habit.leaning),
    )


def _leanings(debate: Debate, seat: int) -> list[float]:
    firsts = (debate.counted(item, after_round=0) for item in debate.spec.shares)
    whole = [scores for scores in firsts if len(scores) == len(SEATS)]
    return [
        (s[seat - 1] - (sum(s) - s[seat - 1]) / (len(SEATS) - 1)) / debate.spec.scale.point for s in whole
    ]


def _tally(debate: Debate, seat: int) -> Counter[str]:
    own = [position for past in debate.rounds for position in past.positions if position.seat == seat]
    cited = [piece for position in own for piece in position.evidence]
    cited += [piece for position in own for piece in position.withdrawn]
    return Counter(
        answers=sum(len(position.statements) for position in own if position.round),
        moves=sum(move.accepted and move.seat == seat for past in debate.rounds for move in past.moves),
        quotes=len(cited),
        false=sum(not piece.verified for piece in cited),
    )
