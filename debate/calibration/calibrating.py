"""Running a panel over labelled code."""

from collections.abc import Sequence
from pathlib import Path

from debate.bus.spec_file import find_spec
from debate.calibration import measures
from debate.calibration.dataset import SUFFIXES, Row, in_blind_order, read_rows, samples_of
from debate.calibration.report import Calibration, Pairwise, RowStatus, ScoredRow, Scores
from debate.engine.engine import Engine
from debate.engine.plan import Plan
from debate.engine.presenter import Presenter
from debate.engine.request import Request
from debate.protocol.call import total_usage
from debate.protocol.errors import InputError
from debate.protocol.position import SEATS
from debate.protocol.result import Result
from debate.protocol.settings import Settings
from debate.protocol.v1.scoring import rounded, weighted_total
from debate.subject.source import given_path

DEFAULT_SPEC = "correctness"


def run_calibration(
    data: str | Path,
    settings: Settings,
    presenter: Presenter,
    limit: int | None = None,
    spec: str | Path | None = None,
) -> Calibration:
    engine, requests, rows = _prepare(data, settings, presenter, limit, spec)
    with engine:
        results = engine.judge(requests)
    return _calibration(str(data), requests[0].spec.name, rows, results)


def plan_calibration(
    data: str | Path, settings: Settings, presenter: Presenter, limit: int | None, spec: str | Path | None
) -> Plan:
    engine, requests, _ = _prepare(data, settings, presenter, limit, spec)
    return engine.plan(requests)


def _prepare(
    data: str | Path, settings: Settings, presenter: Presenter, limit: int | None, spec: str | Path | None
) -> tuple[Engine, list[Request], list[Row]]:
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    rows = read_rows(given_path(data), limit)
    # Each row brings its own task.
    basis = find_spec(spec or DEFAULT_SPEC).without_task()
    for row in rows:
        for field in row.empty_fields:
            presenter.notice(f"{data}, line {row.line}: `{field}` is empty, so the row is left out.")
    for language in sorted({row.language for row in rows if row.language} - SUFFIXES.keys()):
        presenter.notice(f"{data}: the language '{language}' is not known, so judges see it as plain text.")
    samples = in_blind_order([row for row in rows if not row.empty_fields])
    if not samples:
        raise InputError(f"{data} holds nothing to judge; every row has an empty solution.")

    engine = Engine(settings, presenter, len(samples))
    return engine, [Request(sample.subject(), sample.task, basis) for sample in samples], rows


def _calibration(data: str, spec: str, rows: Sequence[Row], results: Sequence[Result]) -> Calibration:
    scores = {result.subject: _scores(result) for result in results}
    scored = [_scored_row(row, scores) for row in rows]
    measured = [row for row in scored if row.measured]
    graded = rows[0].grade is not None
    if graded:
        pairs = measures.graded_pairs(measured, {row.line: row.task for row in rows})
    else:
        pairs = measures.labelled_pairs(measured)
    accuracy = measures.accuracy(pairs)
    return Calibration(
        data=data,
        kind="graded" if graded else "pairs",
        status="incomplete" if any(row.status == "incomplete" for row in scored) else "complete",
        spec=spec,
        panel=results[0].panel,
        measured=len(measured),
        distinct_problems=len({row.problem for row in measured}),
        missing=len(scored) - len(measured),
        pairwise=Pairwise(
            pairs=len(pairs),
            judges=[judge.value for judge in accuracy.judges],
            vote=accuracy.vote.value,
            debate=accuracy.debate.value,
        ),
        accuracy=accuracy,
        correlation=measures.correlation(measured) if graded else None,
        moves=measures.moves(pairs),
        agreement=measures.agreement(measured),
        usage=total_usage(result.usage for result in results),
        problems=list(dict.fromkeys(problem for result in results for problem in result.problems)),
        rows=scored,
    )


def _scores(result: Result) -> Scores:
    weights = {criterion.id: criterion.weight for criterion in result.criteria}

    def totals(by_criterion: dict[str, list[float | None]]) -> list[float | None]:
        given = (
            {item: score for item, scores in by_criterion.items() if (score := scores[seat]) is not None}
            for seat in range(len(SEATS))
        )
        # Rounded as the panel's totals are, so that a tie means the same for both.
        return [rounded(weighted_total(scores, weights)) for scores in given]

    return Scores(
        run=result.run,
        status=result.status,
        judges=totals({criterion.id: criterion.first_scores for criterion in result.criteria}),
        judges_after=totals({criterion.id: criterion.scores for criterion in result.criteria}),
        vote=result.vote,
        debate=result.score,
        rounds=result.rounds,
    )


def _scored_row(row: Row, by_sample: dict[str, Scores]) -> ScoredRow:
    samples = {} if row.empty_fields else samples_of(row)
    scores = {field: by_sample[sample.name] for field, sample in samples.items()}
    status = _status(list(scores.values()))
    return ScoredRow(
        line=row.line, id=row.id, problem=row.problem, status=status, grade=row.grade, scores=scores
    )


def _status(solutions: Sequence[Scores]) -> RowStatus:
    if not solutions:
        return "empty"
    if any(scores.status == "incomplete" for scores in solutions):
        return "incomplete"
    if any(scores.vote is None or scores.debate is None for scores in solutions):
        return "unscored"
    return "settled" if all(scores.status == "consensus" for scores in solutions) else "unresolved"
