"""What a run knows beyond its subject's text: the facts, and the project around it."""

import os

from debate.bus.run import Run
from debate.bus.store import Store
from debate.protocol.lookup import EXHIBITS
from debate.protocol.request import ProjectLocation
from debate.protocol.snapshot import Snapshot
from debate.subject.project import Project


def with_facts(snapshot: Snapshot) -> Snapshot:
    from debate.analysis.analysis import analyse

    facts = analyse(Snapshot(documents=snapshot.judged, skipped=snapshot.skipped, findings=snapshot.findings))
    # A change answers for its own lines only.
    changed = {(document.path, line) for document in snapshot.documents for line in document.changed}
    findings = [
        found for found in facts.findings if not snapshot.is_diff or (found.path, found.line) in changed
    ]
    return snapshot.model_copy(update={"findings": findings, "facts": facts.summary()})


def place_of(project: Project, snapshot: Snapshot, store: Store) -> ProjectLocation | None:
    """None for a subject from elsewhere, whose judges have no business in this project."""
    first = snapshot.documents[0].path
    if not project.paths or not (project.base / first).resolve().is_relative_to(project.root):
        return None
    return ProjectLocation(
        root=os.path.relpath(project.root, store.folder.resolve()),
        base=project.base.relative_to(project.root).as_posix(),
        neighbours=[name for name in project.neighbours(first) if name not in snapshot.by_path],
    )


def project_of(run: Run, as_judged: bool = True) -> Project | None:
    place, specs_dir = run.request.place, run.specs_dir.resolve()
    if not place:
        return None
    root = (specs_dir / place.root).resolve()
    return Project(
        root, root / place.base, [specs_dir], run.request.created_at.timestamp() if as_judged else None
    )


def is_stale(run: Run) -> bool:
    """Whether a file that a judge looked at has changed since."""
    lookups = run.debate().lookups if run.has_spec else []
    seen = {path: document for path, document in run.joined(lookups).items() if not path.startswith(EXHIBITS)}
    project = project_of(run, as_judged=False) if seen else None
    return project is not None and any(project.document(path) != document for path, document in seen.items())
