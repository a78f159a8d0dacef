"""What a colleague would know about a change: its commit messages, the project's guidelines, and callers."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from debate.protocol.record import digest
from debate.protocol.snapshot import BEFORE, Document, Snapshot, Span
from debate.subject.callers import with_callers
from debate.subject.capture import Subject, name_from
from debate.subject.diff import Revisions
from debate.subject.git import GitError, git
from debate.subject.project import Project
from debate.subject.repository import Repository
from debate.subject.screening import mask, screen
from debate.subject.source import UnreadableError, text_of

MOST_COMMITS = 20
COMMITS_BYTES = 3000
# Those written for a reader like the judges come first.
GUIDELINES = ("AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", ".github/CONTRIBUTING.md")
MOST_GUIDELINES = 4
GUIDELINES_BYTES = 4000


def with_background(subject: Subject, revisions: Revisions, project: Project | None) -> Subject:
    """Only files that judges could look up in `project` are added."""
    snapshot = subject.snapshot
    if not snapshot.judged:
        return subject
    documents = snapshot.documents
    if project:
        with closing(Repository(revisions.top)) as repository:
            documents = with_callers(snapshot, repository, revisions, project)
            documents += _guidelines(snapshot, repository, revisions, project)
    # Not the messages, so that committing or rewording what was just judged costs nothing.
    content = digest(subject.content_digest, [(d.path, d.text) for d in documents if d.role == "context"])
    snapshot = Snapshot(**dict(snapshot) | {"documents": documents, "commits": _messages(revisions)})
    return replace(subject, snapshot=snapshot, content_digest=content)


def without_background(snapshot: Snapshot) -> Snapshot:
    if not snapshot.is_diff:
        return snapshot
    return Snapshot(**dict(snapshot) | {"documents": snapshot.judged, "commits": []})


def _messages(revisions: Revisions) -> list[str]:
    """Oldest first. They share the room, so each keeps at least its subject line."""
    if not revisions.head:
        return []
    form = ("--no-merges", "--reverse", f"--max-count={MOST_COMMITS}", "--encoding=UTF-8", "--format=%B%x00")
    with suppress(GitError):
        log = git(revisions.top, "rev-list", *form, revisions.head, f"^{revisions.base}", "--")
        entries = [entry.strip().partition("\n")[2] for entry in log.decode(errors="replace").split("\0")]
        messages = list(filter(None, entries))
        return [mask(message)[: COMMITS_BYTES // len(messages)].strip() for message in messages]
    return []


def _guidelines(
    snapshot: Snapshot, repository: Repository, revisions: Revisions, project: Project
) -> Iterator[Document]:
    """As on the base, so that a change cannot rewrite what it is held to. Judges can read on in each."""
    top = revisions.top
    folders = {folder for d in snapshot.judged for folder in project.path_of(d.path).parents}
    nearest_first = sorted((f for f in folders if f.is_relative_to(top)), key=lambda f: (-len(f.parts), f))
    paths = [folder / name for name in GUIDELINES for folder in nearest_first]
    names = [path.relative_to(top).as_posix() for path in paths if project.may_show(path)]
    blobs = repository.files(revisions.base, names)
    texts: dict[str, Path] = {}
    for name in names:
        if name in blobs and len(texts) < MOST_GUIDELINES:
            with suppress(UnreadableError):
                texts.setdefault(text_of(name, repository.blob(blobs[name]) or b""), top / name)
    room = GUIDELINES_BYTES
    for text, path in texts.items():
        name = name_from(project.base, path)
        if name in snapshot.by_path or name in snapshot.base:
            name = BEFORE + name.replace("../", "")
        document = Document(path=name, text=screen(path.name, text)[0], role="context")
        sizes = [
            size for size in accumulate(len(line.encode()) + 1 for line in document.lines) if size <= room
        ]
        if sizes and name not in snapshot.by_path:
            room -= sizes[-1]
            yield document.model_copy(update={"passages": [Span(path=name, first=1, last=len(sizes))]})
