"""Comparing entries: facts for each, then one debate for each, then a ranking."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from debate.bus.ranking import RankingFiles, open_ranking
from debate.bus.spec_file import find_spec
from debate.comparison.conclusion import conclude, field_of
from debate.comparison.requirements import MOST_REQUIREMENTS, extract_requirements
from debate.comparison.result import Comparison, Details, Terms
from debate.comparison.summary import summary
from debate.comparison.weights import weights_used
from debate.engine.engine import Engine
from debate.engine.presenter import Plan, Progress
from debate.engine.runs import Matter
from debate.engine.workers import in_parallel
from debate.judges.surroundings import with_facts
from debate.protocol.errors import InputError
from debate.protocol.ranking import Entry, StoredRanking
from debate.protocol.record import digest
from debate.protocol.settings import Settings
from debate.protocol.snapshot import Document, Snapshot, SuiteRun
from debate.protocol.spec import Spec
from debate.ranking.judging import settle
from debate.ranking.order import check_top
from debate.ranking.ranking import Field
from debate.subject.clone import is_url, public
from debate.subject.entry import Implementation, open_entry
from debate.subject.source import given_path
from debate.subject.task import read_task

TEST_OUTPUT = "(tests)/output.txt"


@dataclass(frozen=True)
class Contestants:
    document: str | Path
    sources: Sequence[str]
    labels: str | Sequence[str] | None = None
    weights: str | Mapping[str, float] | None = None
    branch: str | None = None
    rubric: str | Path | None = None
    top: int | None = None
    test_command: str | None = None


class Comparer:
    """Making one checks all that can be checked before anything is spent."""

    def __init__(self, job: Contestants, settings: Settings, progress: Progress) -> None:
        self._job = job
        self._labels = _labels(job)
        self._task = read_task(given_path(job.document))
        self._requirements = extract_requirements(self._task)
        if not self._requirements:
            raise InputError(f"{job.document} states no requirements; write them as a list or as sentences.")
        if len(self._requirements) > MOST_REQUIREMENTS:
            progress.notice(
                f"Only the first {MOST_REQUIREMENTS} requirements are marked; judges read them all."
            )
        if job.test_command and not settings.run_code:
            raise InputError("--test-command runs the entries' code, so it needs --run-code.")
        check_top(job.top)
        self._spec: Spec = find_spec(job.rubric or "ranking").without_task()
        self._terms = Terms(spec_file=str(job.document), weights=weights_used(self._spec, job.weights))
        self._session = Engine(settings, progress, len(job.sources))
        self._entries = dict(
            zip(self._labels, in_parallel(self._open, job.sources, settings.jobs), strict=True)
        )
        self._matters = {
            label: self._matter(e) for label, e in self._entries.items() if isinstance(e, Implementation)
        }
        if len(self._matters) < 2:
            reasons = " ".join(f"{label}: {e}" for label, e in self._entries.items() if isinstance(e, str))
            raise InputError(f"Fewer than two entries can be judged. {reasons}")

    def plan(self) -> Plan:
        return self._session.plan(list(self._matters.values()))

    def compare(self) -> Comparison:
        with self._session as session:
            runs = session.open(list(self._matters.values()))
            contest, files = self._contest(
                {label: run.name for label, run in zip(self._matters, runs, strict=True)}
            )
            session.progress.named({e.run: e.label for e in contest.entrants if e.run})
            field = field_of(session.store, contest)
            settle(session, field, contest.top)
        return publish(files, contest.model_copy(update={"meetings": field.meetings}), field)

    def _open(self, source: str) -> Implementation | str:
        folder = self._session.store.folder
        try:
            return open_entry(source, self._job.branch, folder / "clones", [folder.resolve()])
        except InputError as error:
            return str(error)

    def _matter(self, entry: Implementation) -> Matter:
        history = [entry.git.summary()] if entry.git else []
        content = digest(entry.subject.content_digest, history, self._job.test_command)
        return self._session.matter(
            replace(entry.subject, content_digest=content),
            self._task,
            self._spec,
            requirements=self._requirements[:MOST_REQUIREMENTS],
            gather=partial(self._gather, entry, history),
        )

    def _gather(self, entry: Implementation, history: list[str], snapshot: Snapshot) -> Snapshot:
        from debate.sandbox.suite import run_suite

        snapshot, output = with_facts(snapshot), ""
        tests = SuiteRun(status="not_run", detail="--run-code was not given.")
        if self._session.settings.run_code and entry.is_file:
            tests = SuiteRun(status="not_run", detail="A single file has no suite of its own.")
        elif self._session.settings.run_code:
            tests, output = run_suite(
                entry.root, self._job.test_command, [self._session.store.folder.resolve()]
            )
        shown = [Document(path=TEST_OUTPUT, text=output, role="context")] if output.strip() else []
        return Snapshot(
            documents=snapshot.documents + shown,
            skipped=snapshot.skipped,
            findings=snapshot.findings,
            facts=[*snapshot.facts, *history, f"Its own tests: {tests.summary().removesuffix('.')}."],
            is_diff=snapshot.is_diff,
            tests=tests,
        )

    def _contest(self, runs: Mapping[str, str]) -> tuple[StoredRanking, RankingFiles]:
        entrants = []
        for (label, entry), source in zip(self._entries.items(), self._job.sources, strict=True):
            details = Details(
                path=public(source), git=entry.git if isinstance(entry, Implementation) else None
            )
            problem = entry if isinstance(entry, str) else ""
            entrants.append(
                Entry(
                    label=label, run=runs.get(label), problem=problem, details=details.model_dump(mode="json")
                )
            )
        stem = f"compare-{Path(self._job.document).stem}"
        return open_ranking(self._session.store, "compare", stem, entrants, self._terms, self._job.top)


def publish(files: RankingFiles, contest: StoredRanking, field: Field) -> Comparison:
    comparison = conclude(contest, field)
    files.publish(contest, comparison, summary(comparison), field.extents())
    return comparison


def _labels(job: Contestants) -> list[str]:
    if len(job.sources) < 2:
        raise InputError("A comparison needs at least two entries; for one, use `debate-judge evaluate`.")
    given = job.labels.split(",") if isinstance(job.labels, str) else job.labels
    labels = [label.strip() for label in given or map(_own_name, job.sources)]
    if len(labels) != len(job.sources) or not all(labels):
        raise InputError(f"--labels must give one label for each of the {len(job.sources)} entries.")
    if twice := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(f"Duplicate label '{twice[0]}'; give each entry its own with --labels.")
    return labels


def _own_name(source: str) -> str:
    if is_url(source):
        return PurePosixPath(public(source).replace(":", "/")).name.removesuffix(".git")
    return given_path(source).resolve().name
