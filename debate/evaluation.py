"""Judging solutions: from paths and flags to results."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from debate.bus.spec_file import find_spec
from debate.engine.engine import Engine
from debate.engine.presenter import Plan, Progress
from debate.engine.runs import Matter
from debate.engine.workers import Workbench
from debate.protocol.errors import InputError
from debate.protocol.request import Commission
from debate.protocol.result import Result
from debate.protocol.settings import Settings
from debate.protocol.spec import Spec
from debate.subject.capture import Subject, capture, capture_diff
from debate.subject.project import project_around
from debate.subject.source import given_path, real_path
from debate.subject.task import kind_of, read_task

MOST_PATHS_NAMED = 40


@dataclass(frozen=True)
class Job:
    paths: Sequence[str | Path] = ()
    task: str | Path | None = None
    spec: str | Path | None = None
    rubric: str | Path | None = None
    diff: str | None = None
    each: bool = False
    # If set, judges may look at nothing outside this folder.
    root: Path | None = None
    # Such as the command's own exports, which the next run would otherwise judge.
    left_out: Sequence[str | Path] = ()


def run_job(job: Job, settings: Settings, progress: Progress) -> list[Result]:
    session, matters = prepare(job, settings, progress)
    with session:
        return session.judge_all(matters)


def plan_job(job: Job, settings: Settings, progress: Progress) -> Plan:
    session, matters = prepare(job, settings, progress)
    return session.plan(matters)


def prepare(
    job: Job, settings: Settings, progress: Progress, bench: Workbench | None = None
) -> tuple[Engine, list[Matter]]:
    if job.spec and job.rubric:
        raise InputError("--spec is used as it is and --rubric is fitted to the task; pass only one.")
    left_out = {settings.specs_dir.resolve(), *(real_path(Path(path)) for path in job.left_out)}
    subjects = _subjects(job, left_out)
    session = Engine(settings, progress, len(subjects), bench)
    documents = [document for subject in subjects for document in subject.snapshot.judged]
    spec = find_spec(job.spec or job.rubric or kind_of(documents))
    task = read_task(job.task) if job.task else read_task(spec.task, may_name_file=False)
    basis: Spec | Commission = spec.without_task()
    if not job.spec:
        paths = sorted(document.path for document in documents)[:MOST_PATHS_NAMED]
        basis = Commission(model=session.meta_model, rubric=spec.without_task(), paths=paths)
    # Solutions that are judged apart are not offered to each other's judges as context.
    apart = {real_path(given_path(path)) for path in job.paths} if job.each else set()
    project = project_around(Path.cwd(), left_out | apart, job.root)
    return session, [session.matter(subject, task, basis, project) for subject in subjects]


def _subjects(job: Job, left_out: Collection[Path]) -> list[Subject]:
    if not all(str(path).strip() for path in job.paths):
        raise InputError("A path is empty; to judge the working directory, name it as `.`.")
    paths = list({os.path.abspath(path): path for path in map(given_path, job.paths)}.values())  # noqa: PTH100
    if not paths and job.each:
        raise InputError("--each judges every path by itself, so name the paths, even with --diff.")
    if not paths and not job.diff:
        raise InputError("Name a file or a folder to judge, or pass --diff REF.")
    groups = [[path] for path in paths] if job.each else [paths]
    if job.diff:
        return [capture_diff(job.diff, group, Path.cwd(), left_out) for group in groups]
    return [capture(group, Path.cwd(), left_out) for group in groups]
