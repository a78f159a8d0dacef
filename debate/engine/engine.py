"""The one debate engine, as applications see it: hand it subjects and a spec, and read results."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Self

from debate.bus.run import Run
from debate.bus.store import Store
from debate.engine.controller import Agenda, Controller, whole_debate
from debate.engine.presenter import Plan, Progress
from debate.engine.runs import Gather, Matter, Registry
from debate.engine.workers import Workbench, in_parallel
from debate.judges import prompts
from debate.judges.surroundings import with_facts
from debate.models.pool import ModelPool
from debate.models.providers import choose_models, is_agent
from debate.protocol.position import SEATS
from debate.protocol.record import digest
from debate.protocol.request import EXTERNAL, STANCES, Commission, Question, Seat, any_embedded, is_embedded
from debate.protocol.result import Result
from debate.protocol.settings import Settings
from debate.protocol.snapshot import Document, Snapshot
from debate.protocol.spec import Spec
from debate.subject import rules
from debate.subject.capture import Subject
from debate.subject.project import Project


class Engine:
    def __init__(
        self, settings: Settings, progress: Progress, subjects: int = 1, bench: Workbench | None = None
    ) -> None:
        """Enter it before judging, unless it is given a bench that is already running."""
        self.settings = settings
        self.progress = progress
        self.store = Store(settings.specs_dir)
        self.models = ModelPool(settings, subjects)
        judges, self.meta_model = choose_models(settings)
        self.seats = [
            Seat(number=n, model=m, stance=s) for n, m, s in zip(SEATS, judges, STANCES, strict=True)
        ]
        self.warn_once = cache(progress.notice)
        self.registry = Registry(self.store, settings.fresh, self.warn_once)
        self._bench = bench or Workbench(settings, progress.notice)
        self._controller = Controller(self._bench, self.models, progress, not settings.no_wait)

    def __enter__(self) -> Self:
        self._bench.__enter__()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._bench.__exit__(kind)

    def warm_up(self) -> None:
        """Load now what the first debate would otherwise wait for."""
        self._summon([*(seat.model for seat in self.seats), self.meta_model])
        import_module("debate.judges.turn")
        with_facts(Snapshot(documents=[Document(path=name, text="x = 1") for name in ("a.py", "a.ts")]))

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
            confined=self.settings.confine,
            run_code=self.settings.run_code,
        )
        fingerprint = digest(
            subject.content_digest,
            question.model_dump(mode="json"),
            spec.model_dump(mode="json"),
            self.settings.api_base,
            prompts.version(),
            rules.version(),
        )
        return Matter(
            subject,
            question,
            spec,
            fingerprint,
            self.registry.reusable(fingerprint),
            None if question.confined else project,
            gather,
        )

    def plan(self, matters: Sequence[Matter]) -> Plan:
        from debate.engine.estimate import Estimate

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
        """Give every matter its run, with a spec."""
        shared = self._convene(matters, announce)
        return in_parallel(lambda matter: self.registry.run_of(matter, shared), matters, self.settings.jobs)

    def judge_all(self, matters: Sequence[Matter], announce: bool = True) -> list[Result]:
        """As `open` and then `debate_all`, but the first debates begin while later runs are being made."""
        shared, one_by_one = self._convene(matters, announce), threading.Lock()

        def judge(matter: Matter) -> Result:
            with one_by_one:
                run = self.registry.run_of(matter, shared)
            return self.debate(run)

        return in_parallel(judge, matters, self.at_once(self.settings.jobs))

    def debate(self, run: Run, agenda: Agenda = whole_debate) -> Result:
        result = self._controller.conclude(run, agenda)
        self.progress.concluded(result)
        return result

    def debate_all(self, runs: Sequence[Run], agenda: Agenda = whole_debate) -> list[Result]:
        return in_parallel(lambda run: self.debate(run, agenda), runs, self.at_once(self.settings.jobs))

    @property
    def embedded(self) -> bool:
        return any_embedded(self.seats)

    def at_once(self, wanted: int) -> int:
        # An embedded model keeps one subject in its cache, and a second would push it out.
        return 1 if self.embedded else wanted

    def _convene(self, matters: Sequence[Matter], announce: bool) -> Spec | None:
        """Say what it will cost and see that the panel can sit. Returns the meta-judge's spec, if any."""
        if announce:
            self.progress.planned(self.plan(matters))
        commissioned = [matter for matter in matters if matter.question.commission]
        written = next(
            (matter.run.spec for matter in commissioned if matter.run and matter.run.has_spec), None
        )
        if not all(matter.finished for matter in matters):
            self._summon(
                [seat.model for seat in self.seats] + [self.meta_model] * bool(commissioned and not written)
            )
        if written or not commissioned:
            return written
        # The meta-judge runs once, however many subjects there are.
        lead = self.registry.run_of(commissioned[0], None)
        self._controller.prepare(lead)
        return lead.spec

    def _summon(self, models: Sequence[str]) -> None:
        if self.settings.broker:
            # Keys, programs and the sandbox are then the workers' affair.
            if self.settings.api_base:
                self.warn_once("--api-base is not passed to workers; give it to each of them too.")
            return
        if self.settings.run_code:
            from debate.sandbox.bubblewrap import unavailable

            if reason := unavailable():
                self.progress.notice(f"Experiments will be reported as not run. {reason}")
        for model in dict.fromkeys(models):
            if is_embedded(model):
                self.models.get(model)
            elif is_agent(model):
                self.models.agent(model).require_program()
            elif model != EXTERNAL:
                self.models.hosted(model).require_key()
