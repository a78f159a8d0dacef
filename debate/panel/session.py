"""The one debate engine, as applications see it: hand it subjects and a spec, and read results."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self, TypeVar

from debate.bus.run import Run
from debate.bus.store import Store
from debate.bus.watcher import Watcher
from debate.core.errors import UnfinishedError
from debate.core.position import SEATS
from debate.core.record import digest
from debate.core.request import EXTERNAL, Commission, Question, Seat, is_embedded
from debate.core.result import Result
from debate.core.settings import Settings
from debate.core.snapshot import Snapshot
from debate.core.spec import Spec
from debate.models.pool import ModelPool
from debate.models.providers import choose_models, is_agent
from debate.panel import prompts
from debate.panel.case import STANCES
from debate.panel.controller import Agenda, Controller, preparation, publish_result, whole_debate
from debate.panel.dispatch import Threads
from debate.panel.progress import Plan, Progress
from debate.panel.surroundings import is_stale, place_of, with_facts
from debate.subject import facts
from debate.subject.capture import Subject
from debate.subject.git import tracked_under
from debate.subject.project import Project

T = TypeVar("T")
R = TypeVar("R")
# Adds the facts to a snapshot. That takes time, so it is done only for a new run.
Gather = Callable[[Snapshot], Snapshot]


@dataclass
class Matter:
    """One subject to be debated, and its run once there is one."""

    subject: Subject
    question: Question
    # The spec itself or, if the question has a commission, the rubric that it will be written from.
    basis: Spec
    fingerprint: str
    run: Run | None
    project: Project | None
    gather: Gather

    @property
    def finished(self) -> bool:
        return self.run is not None and not whole_debate(self.run)


class Session:
    def __init__(self, settings: Settings, progress: Progress, subjects: int = 1) -> None:
        self.settings = settings
        self.progress = progress
        self.store = Store(settings.specs_dir)
        self.models = ModelPool(settings, subjects)
        judges, self.meta_model = choose_models(settings)
        self.seats = [
            Seat(number=n, model=m, stance=s) for n, m, s in zip(SEATS, judges, STANCES, strict=True)
        ]
        self.warn_once = cache(progress.notice)
        self._created: dict[str, Run] = {}
        self._watcher = Watcher(self.store.reports)
        self._workers = Threads(self.models, settings.jobs, self._watcher.ring)
        self.controller = Controller(self._watcher, self._workers, progress, not settings.no_wait)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.controller.stopping.set()
        self._workers.close()
        self._watcher.stop()

    def matter(
        self,
        subject: Subject,
        task: str,
        basis: Spec | Commission,
        project: Project | None = None,
        *,
        requirements: Sequence[str] = (),
        rounds: int | None = None,
        gather: Gather = with_facts,
    ) -> Matter:
        """Writes nothing. Finds the run that already answers this request, if there is one."""
        commission = basis if isinstance(basis, Commission) else None
        spec = basis.rubric if isinstance(basis, Commission) else basis
        question = Question(
            subject=subject.label,
            task=task,
            seats=self.seats,
            rounds=self.settings.rounds if rounds is None else rounds,
            requirements=list(requirements),
            commission=commission,
            context_tokens=self.settings.context_tokens,
            confined=self.settings.confine or project is None,
            run_code=self.settings.run_code,
        )
        fingerprint = digest(
            subject.content_digest,
            question.model_dump(mode="json"),
            spec.model_dump(mode="json"),
            self.settings.api_base,
            prompts.version(),
            facts.version(),
        )
        return Matter(
            subject,
            question,
            spec,
            fingerprint,
            self._reusable(fingerprint),
            None if question.confined else project,
            gather,
        )

    def plan(self, matters: Sequence[Matter]) -> Plan:
        from debate.panel.estimate import Estimate

        estimate, pending = Estimate(self.models), [matter for matter in matters if not matter.finished]
        unwritten = [m for m in pending if m.question.commission and not (m.run and m.run.has_spec)]
        if unwritten:
            estimate.add_spec(self.meta_model, unwritten[0].basis)
        for matter in pending:
            estimate.add_debate(matter.question, matter.basis, matter.subject.snapshot)
        return Plan(
            panel=self.seats,
            meta_model=self.meta_model if unwritten else None,
            subjects=len(matters),
            already_judged=len(matters) - len(pending),
            input_tokens=estimate.input_tokens,
            cost_if_agreed=estimate.if_agreed,
            cost_if_disputed=estimate.if_disputed,
            max_cost=self.settings.max_cost,
        )

    def open(self, matters: Sequence[Matter], announce: bool = True) -> list[Run]:
        """Say what it will cost, make sure that the panel can sit, and give every run its spec."""
        plan = self.plan(matters)
        if announce:
            self.progress.planned(plan)
        if plan.already_judged < plan.subjects:
            self._summon([seat.model for seat in self.seats] + [plan.meta_model or EXTERNAL])
        runs = self.in_parallel(self._run_of, matters)
        if commissioned := [run for run in runs if run.request.commission]:
            self._share_spec(commissioned)
        return runs

    def debate(self, run: Run, agenda: Agenda = whole_debate) -> Result:
        result = publish_result(run, self.controller.drive(run, agenda))
        self.progress.concluded(result)
        return result

    def debate_all(self, runs: Sequence[Run], agenda: Agenda = whole_debate) -> list[Result]:
        # An embedded model keeps one subject in its cache, and a second would push it out.
        at_once = 1 if self.embedded else None
        return self.in_parallel(lambda run: self.debate(run, agenda), runs, at_once)

    @property
    def embedded(self) -> bool:
        return any(is_embedded(seat.model) for seat in self.seats)

    def in_parallel(
        self, function: Callable[[T], R], items: Sequence[T], at_once: int | None = None
    ) -> list[R]:
        pool = ThreadPoolExecutor(at_once or self.settings.jobs, "controller")
        try:
            return list(pool.map(function, items))
        finally:
            # Waiting here would make Ctrl-C wait for the debates.
            pool.shutdown(wait=False, cancel_futures=True)

    def _reusable(self, fingerprint: str) -> Run | None:
        run = None if self.settings.fresh else self.store.find(fingerprint)
        if run and run.name in self._tracked:
            self.warn_once(f"{run.name} is tracked by git, so it could be forged and is not reused.")
        elif run and is_stale(run):
            self.warn_once(f"A file that the judges of {run.name} read has changed, so it is not reused.")
        else:
            return run
        return None

    @cached_property
    def _tracked(self) -> set[str]:
        paths = [path.split("/") for path in tracked_under(self.store.folder)]
        return {
            parts[1].partition(".")[0] for parts in paths if parts[0] in ("runs", "reports") and parts[1:]
        }

    def _summon(self, models: Sequence[str]) -> None:
        if self.settings.run_code:
            from debate.subject.sandbox.jail import unavailable

            if reason := unavailable():
                self.progress.notice(f"Experiments will be reported as not run. {reason}")
        for model in dict.fromkeys(models):
            if is_embedded(model):
                self.models.get(model)
            elif is_agent(model):
                self.models.agent(model).require_program()
            elif model != EXTERNAL:
                self.models.hosted(model).require_key()

    def _run_of(self, matter: Matter) -> Run:
        # Two commands started together would otherwise both pay.
        with self.store.lock(matter.fingerprint):
            # Equal entries share a run, also when it is a fresh one.
            run = matter.run or self._created.get(matter.fingerprint) or self._reusable(matter.fingerprint)
            if run is None:
                run = self._created[matter.fingerprint] = self._create(matter)
            if not matter.question.commission and not run.has_spec:
                run.publish_spec(matter.basis)
        return run

    def _create(self, matter: Matter) -> Run:
        snapshot = matter.gather(matter.subject.snapshot)
        place = place_of(matter.project, snapshot, self.store) if matter.project else None
        return self.store.create(matter.subject.stem, matter.fingerprint, matter.question, snapshot, place)

    def _share_spec(self, runs: Sequence[Run]) -> None:
        """The meta-judge runs once, however many subjects there are."""
        lead = next((run for run in runs if run.has_spec), runs[0])
        if not lead.has_spec and (problems := self.controller.drive(lead, preparation)):
            raise UnfinishedError(" ".join(problems))
        for run in runs:
            if not run.has_spec:
                run.publish_spec(lead.spec)
