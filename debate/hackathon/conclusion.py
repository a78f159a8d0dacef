"""Working a board out from its files."""

from collections.abc import Iterator, Mapping
from functools import cache, partial

from debate.bus.store import Store
from debate.hackathon.board import (
    DISCLAIMER,
    FAIRNESS_NOTES,
    Argument,
    Board,
    Excluded,
    Lens,
    Ranked,
    Report,
    RunInfo,
)
from debate.hackathon.debated import anchor, cited_warning, debated_lens
from debate.hackathon.rubric import INTEGRITY, Event, EventRubric, debated_scores, grade
from debate.hackathon.submission import Profile
from debate.protocol.ranking import Entry, StoredRanking
from debate.protocol.text import count, figure, sentence
from debate.ranking.order import Formula
from debate.ranking.ranking import Field

NO_PANEL = "none"
MOST_REMARKS = 8


class Terms(Event):
    run: RunInfo
    warnings: list[str] = []


def field_of(store: Store, contest: StoredRanking) -> Field:
    terms = Terms.model_validate(contest.terms)
    profiles = {entrant.label: Profile.model_validate(entrant.details) for entrant in contest.entrants}
    needs_solution = terms.run.agent != NO_PANEL and any(
        lens.grade == "solution" for lens in terms.rubric.lenses
    )

    @cache
    def warned(name: str, rounds: int) -> bool:
        run = field.run(name)
        return cited_warning(field.result(name), run.debate(), run.snapshot) is not None

    def formula_of(entrant: Entry) -> Formula | None:
        profile, result = profiles[entrant.label], field.result_of(entrant)
        signal = warned(result.run, result.rounds) if result else False
        return (
            None
            if profile.gate
            else partial(_composite, terms.rubric, _scores(profile.lenses), signal, needs_solution)
        )

    field = Field(store, contest.entrants, list(contest.meetings), formula_of)
    return field


def conclude(contest: StoredRanking, field: Field) -> Board:
    terms, standings = Terms.model_validate(contest.terms), field.standings()
    reports = {entrant.label: _report(contest, terms, entrant, field) for entrant in contest.entrants}
    gates = {e.label: gate for e in contest.entrants if (gate := Profile.model_validate(e.details).gate)}
    ranked = [Ranked.of(reports[place.label], place.place, place) for place in standings.places]
    # A team that lacks a grade must not gain by it, so it follows all who have theirs.
    placed = {place.label for place in standings.places} | gates.keys()
    ranked += Ranked.in_order(
        [report for label, report in reports.items() if label not in placed], after=len(ranked)
    )
    degraded = sum(report.run.llm_status != "ok" for report in reports.values())
    status = f"degraded: the panel did not fully score {count(degraded, 'submission')}" if degraded else "ok"
    return Board(
        schema_version=1,
        kind="entire_judge_ranking",
        advisory=True,
        disclaimer=DISCLAIMER,
        generated_at=contest.created_at,
        run=terms.run if terms.run.agent == NO_PANEL else terms.run.model_copy(update={"llm_status": status}),
        submissions=ranked or None,
        excluded=[Excluded.of(reports[label], gate) for label, gate in sorted(gates.items())],
        fairness_notes=FAIRNESS_NOTES,
        warnings=terms.warnings,
        format=1,
        ranking=contest.name,
        provisional=standings.provisional,
        caveats=standings.caveats,
        close_calls=standings.close_calls,
        problems=field.problems(),
        usage=field.usage(),
        digest=field.digest(contest),
    )


def _composite(
    rubric: EventRubric,
    computed: Mapping[str, float],
    warned: bool,
    needs_solution: bool,
    criteria: Mapping[str, float],
) -> float | None:
    grades = grade(rubric, {**computed, **debated_scores(rubric, criteria)}, warned)
    return None if needs_solution and grades.solution is None else grades.composite


def _scores(lenses: Mapping[str, Lens]) -> dict[str, float]:
    return {name: lens.score for name, lens in lenses.items() if lens.score is not None and lens.supported}


def _report(contest: StoredRanking, terms: Terms, entrant: Entry, field: Field) -> Report:
    profile, result, rubric = Profile.model_validate(entrant.details), field.result_of(entrant), terms.rubric
    rules = [rule for rule in rubric.lenses if rule.criteria]
    lenses = {
        rule.id: Lens(lens=rule.id, supported=False, warnings=["No panel scored this."]) for rule in rules
    }
    warning, argument = "", None
    if result:
        run = field.run(result.run)
        debate = run.debate()
        lenses = {rule.id: debated_lens(rubric, rule, result, debate, run.snapshot) for rule in rules}
        if piece := cited_warning(result, debate, run.snapshot):
            warning = anchor(piece, run.snapshot)
        argument = Argument(
            run=result.run,
            standing=result.standing,
            disputes=result.disputes,
            rulings=result.rulings,
            strengths=result.strengths[:MOST_REMARKS],
            weaknesses=result.weaknesses[:MOST_REMARKS],
            unread=result.unread,
        )
    dropped = [name for name, lens in lenses.items() if not lens.supported]
    cause = "unsupported" if result and result.status != "incomplete" else "unscored"
    lenses |= profile.lenses
    grades = grade(rubric, _scores(lenses), bool(warning))
    trouble = [*(result.problems if result else []), *(f"{name} is {cause}" for name in dropped)]
    status = (
        terms.run.llm_status
        if terms.run.agent == NO_PANEL or not trouble
        else f"degraded: {'; '.join(trouble)}"
    )
    return Report(
        schema_version=1,
        kind="entire_judge_submission",
        advisory=True,
        disclaimer=DISCLAIMER,
        generated_at=contest.created_at,
        submission_id=entrant.label,
        repo_dir=profile.repo_dir,
        brain_path=profile.brain_path,
        run=terms.run.model_copy(update={"llm_status": status}),
        deterministic=profile.deterministic,
        grade_process=grades.process,
        grade_solution=grades.solution,
        composite=grades.composite,
        integrity_flag=grades.flagged,
        integrity_reason=f"{lenses[INTEGRITY].verdict} @{warning}" if grades.flagged else "",
        integrity_signal=bool(warning),
        flags=[profile.deterministic.timeline_category] * bool(profile.gate)
        + [f"{name}_{cause}" for name in dropped],
        summary=" ".join(_summary(profile, lenses)),
        lenses=[lenses[rule.id] for rule in rubric.lenses if rule.id in lenses],
        warnings=profile.warnings,
        format=1,
        built=profile.built,
        findings=profile.findings,
        debate=argument,
    )


def _summary(profile: Profile, lenses: Mapping[str, Lens]) -> Iterator[str]:
    figures = profile.deterministic
    if profile.pitch:
        yield f'In the team\'s words: "{profile.pitch}"'
    yield from (sentence(line.removesuffix(".")) for line in profile.built[:2])
    sessions = f" and {count(figures.human_prompts, 'prompt')} in {count(figures.sessions, 'session')}"
    yield f"The record holds {count(figures.total_commits, 'commit')}{sessions * bool(figures.sessions)}."
    scores = {name: score for name, score in _scores(lenses).items() if name != INTEGRITY}
    if len(set(scores.values())) > 1:
        for title, pick in (("Strongest", max), ("Weakest", min)):
            name = pick(scores, key=scores.__getitem__)
            yield f"{title}: {name.replace('_', ' ')} ({figure(scores[name])})."
    if profile.gate:
        yield profile.gate
