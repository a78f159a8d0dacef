"""What several runs show: the change between two, and patterns in the criteria and the judges."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from debate.bus.run import Run
from debate.protocol.debate import Debate
from debate.protocol.defect import Defect, DefectSeverity, DefectStatus
from debate.protocol.errors import InputError
from debate.protocol.evidence import occurs, squeeze
from debate.protocol.position import SEATS
from debate.protocol.record import Record, Stored
from debate.protocol.result import Remark, Result
from debate.protocol.snapshot import Skipped, Span
from debate.protocol.text import percent
from debate.protocol.v1.disputes import disputes


class Pair(Record):
    id: str
    before: float | None
    after: float | None


class ListedDefect(Record):
    id: str
    title: str
    severity: DefectSeverity
    status: DefectStatus
    examined: bool
    path: str
    line: int
    code: str


class DefectChanges(Record):
    new: list[ListedDefect] = []
    still_there: list[ListedDefect] = []
    # Only those that the later run says were fixed.
    fixed: list[ListedDefect] = []
    # The later run holds that they were never real.
    refuted: list[ListedDefect] = []
    # The later run does not have them, so they may well still be there.
    not_looked_at: list[ListedDefect] = []
    # They stand, but the change that the later run judged did not introduce them.
    older: list[ListedDefect] = []


class Change(Stored):
    before: str
    after: str
    verdicts: tuple[str, str]
    total: Pair
    criteria: list[Pair]
    defects: DefectChanges = DefectChanges()
    # Weaknesses whose quote is no longer in a file that was read again, which does not make them fixed,
    # and those that were not cited before.
    gone: list[Remark]
    new: list[Remark]
    # Differences other than the subject's, which may account for a change in score.
    caveats: list[str]
    # Of the later run.
    coverage: float = 1.0
    unread: list[Span] = []
    skipped: list[Skipped] = []

    def apart_from_defects(self, remarks: Iterable[Remark]) -> list[Remark]:
        lines = [(defect.path, squeeze(defect.code)) for _, listed in self.defects for defect in listed]
        return [
            r for r in remarks if not any(r.path == path and squeeze(r.quote) in code for path, code in lines)
        ]


def change(one: Run, other: Run) -> Change:
    earlier, later = sorted((one, other), key=lambda run: run.request.created_at)
    before, after = earlier.result(), later.result()
    scores = [{criterion.id: criterion.score for criterion in result.criteria} for result in (before, after)]
    differences = {
        "The specs differ; pass the earlier spec.yaml as --spec to compare like with like.": earlier.spec
        != later.spec,
        "The panels differ.": before.panel != after.panel,
        "The tasks differ.": earlier.request.task != later.request.task,
        f"The earlier run read only {percent(before.coverage)} of the lines.": before.coverage < 1,
        "The earlier run had nothing to judge.": not before.parts,
        "The later run had nothing to judge.": not after.parts,
        "The subjects have different names.": before.subject != after.subject,
    }
    now = later.documents(later.debate())
    read = now.keys() - {span.path for span in after.unread}
    return Change(
        before=earlier.name,
        after=later.name,
        verdicts=(before.verdict, after.verdict),
        total=Pair(id="total", before=before.score, after=after.score),
        criteria=[
            Pair(id=item, before=scores[0].get(item), after=scores[1].get(item))
            for item in scores[0] | scores[1]
        ],
        defects=_defect_changes(before, after),
        gone=[r for r in before.weaknesses if r.path in read and not occurs(r.quote, now.values())],
        new=[remark for remark in after.weaknesses if not _cited_in(remark, before)],
        caveats=[caveat for caveat, holds in differences.items() if holds],
        coverage=after.coverage,
        unread=after.unread,
        skipped=after.skipped,
    )


def _defect_changes(before: Result, after: Result) -> DefectChanges:
    earlier = {defect.id: defect for defect in before.defects if defect.status != "refuted"}
    lists = defaultdict(list)
    for defect in after.defects:
        was_there = earlier.pop(defect.id, None)
        if defect.status != "refuted":
            recurrence = "still_there" if was_there else "new"
            lists[recurrence if defect.introduced else "older"].append(_listed(defect))
        elif was_there:
            lists["fixed" if defect.since == "fixed" else "refuted"].append(_listed(defect))
    return DefectChanges(**lists, not_looked_at=[_listed(defect) for defect in earlier.values()])


def _listed(defect: Defect) -> ListedDefect:
    told = defect.model_dump(include=set(ListedDefect.model_fields))
    return ListedDefect(**told, examined=bool(defect.reviews or defect.ruling))


def _cited_in(remark: Remark, result: Result) -> bool:
    """By its words, since lines shift as code is edited."""
    own = squeeze(remark.quote)
    quotes = (squeeze(other.quote) for other in result.weaknesses if other.path == remark.path)
    return any(own in quote or quote in own for quote in quotes)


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
