"""Finding the run that already answers a request, or making one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from debate.bus.run import Run
from debate.bus.store import Store
from debate.engine.controller import whole_debate
from debate.judges.surroundings import is_stale, place_of
from debate.protocol.errors import InputError
from debate.protocol.position import SEATS
from debate.protocol.request import Question
from debate.protocol.snapshot import Snapshot
from debate.protocol.spec import Spec
from debate.subject.capture import Subject
from debate.subject.git import tracked_under
from debate.subject.project import Project
from debate.subject.source import real_path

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


class Registry:
    def __init__(self, store: Store, fresh: bool, warn: Callable[[str], None]) -> None:
        self._store = store
        self._fresh = fresh
        self._warn = warn
        # With --fresh, runs begun after this count as fresh.
        self.fresh_since = datetime.now(UTC)

    def reusable(self, fingerprint: str) -> Run | None:
        try:
            run = self._store.find(fingerprint)
            if run is None or (self._fresh and not self._counts_as_fresh(run)):
                return None
        except InputError:
            if self._fresh:
                return None
            raise
        if run.name in self._tracked or any(map(Path.is_symlink, (run.folder, *map(run.report_path, SEATS)))):
            self._warn(f"{run.name} is tracked by git or is a link, so it could be forged and is not reused.")
        elif is_stale(run):
            self._warn(f"A file that the judges of {run.name} read has changed, so it is not reused.")
        else:
            return run
        return None

    def _counts_as_fresh(self, run: Run) -> bool:
        """The same command again resumes a fresh run that it left unfinished."""
        return run.request.created_at >= self.fresh_since or (run.request.fresh and bool(whole_debate(run)))

    @cached_property
    def _tracked(self) -> set[str]:
        # Each is asked about where it really lies, since it may be a link into the checkout.
        paths = (
            path
            for kind in ("runs", "reports")
            for path in tracked_under(real_path(self._store.folder / kind))
        )
        return {path.partition("/")[0].partition(".")[0] for path in paths}

    def run_of(self, matter: Matter, written: Spec | None) -> Run:
        # Two commands started together, or two equal entries, would otherwise both pay.
        with self._store.lock(matter.fingerprint):
            run = matter.run or self.reusable(matter.fingerprint) or self._create(matter)
            spec = written if matter.question.commission else matter.basis
            if spec and not run.has_spec:
                run.publish_spec(spec)
        return run

    def _create(self, matter: Matter) -> Run:
        snapshot = matter.gather(matter.subject.snapshot)
        place = place_of(matter.project, snapshot, self._store) if matter.project else None
        return self._store.create(
            matter.subject.stem, matter.fingerprint, matter.question, snapshot, place, self._fresh
        )
