"""Working a board out from its files."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial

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
from debate.protocol.ranking import Entry
from debate.protocol.result import Result
from debate.protocol.text import count, figure, sentence
from debate.ranking.order import Formula
from debate.ranking.ranking import Ranking

NO_PANEL = "none"
MOST_REMARKS = 8


class Terms(Event):
    run: RunInfo
    warnings: list[str] = []


class HackathonRanking(Ranking):
    KIND = "jury"

    def formula_of(self, entry: Entry) -> Formula | None:
        profile, result, terms = self.profiles[entry.label], self.result_of(entry), self.terms
        if profile.gate:
            return None
        has_panel = terms.run.agent != NO_PANEL
        needs_solution = has_panel and any(lens.grade == "solution" for lens in terms.rubric.lenses)
        warned = result is not None and self._is_warned(result)
        return partial(_composite, terms.rubric, _scores(profile.lenses), warned, needs_solution)

    def conclude(self) -> Board:
        return _board(self)

    @cached_property
    def terms(self) -> Terms:
        return Terms.model_validate(self.stored.terms)

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        return {entry.label: Profile.model_validate(entry.details) for entry in self.entries}

    @cached_property
    def _warned_by_digest(self) -> dict[str, bool]:
        return {}

    def _is_warned(self, result: Result) -> bool:
        """Remembered, since it reads the run again and is asked whenever the entries are ordered."""
        if result.digest not in self._warned_by_digest:
            run = self.run(result.run)
            warning = cited_warning(result, run.debate(), run.snapshot)
            self._warned_by_digest[result.digest] = warning is not None
        return self._warned_by_digest[result.digest]


def _board(ranking: HackathonRanking) -> Board:
    stored, terms, standings = ranking.stored, ranking.terms, ranking.standings()
    reports = {entry.label: _report(ranking, entry) for entry in ranking.entries}
    gates = {label: profile.gate for label, profile in ranking.profiles.items() if profile.gate}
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
        generated_at=stored.created_at,
        run=terms.run if terms.run.agent == NO_PANEL else terms.run.model_copy(update={"llm_status": status}),
        submissions=ranked or None,
        excluded=[Excluded.of(reports[label], gate) for label, gate in sorted(gates.items())],
        fairness_notes=FAIRNESS_NOTES,
        warnings=terms.warnings,
        format=1,
        protocol=stored.protocol,
        ranking=stored.name,
        provisional=standings.provisional,
        caveats=standings.caveats,
        close_calls=standings.close_calls,
        problems=ranking.problems(),
        usage=ranking.usage(),
        digest=ranking.digest(),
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


def _report(ranking: HackathonRanking, entry: Entry) -> Report:
    stored, terms, rubric = ranking.stored, ranking.terms, ranking.terms.rubric
    profile, result = ranking.profiles[entry.label], ranking.result_of(entry)
    rules = [rule for rule in rubric.lenses if rule.criteria]
    lenses = {
        rule.id: Lens(lens=rule.id, supported=False, warnings=["No panel scored this."]) for rule in rules
    }
    warning, argument = "", None
    if result:
        run = ranking.run(result.run)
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
        generated_at=stored.created_at,
        submission_id=entry.label,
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
        flags=([profile.deterministic.timeline_category] if profile.gate else [])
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
    yield f"The record holds {count(figures.total_commits, 'commit')}{sessions if figures.sessions else ''}."
    scores = {name: score for name, score in _scores(lenses).items() if name != INTEGRITY}
    if len(set(scores.values())) > 1:
        for title, pick in (("Strongest", max), ("Weakest", min)):
            name = pick(scores, key=scores.__getitem__)
            yield f"{title}: {name.replace('_', ' ')} ({figure(scores[name])})."
    if profile.gate:
        yield profile.gate
