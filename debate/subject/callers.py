"""Finding the unchanged code that uses a function whose signature a change alters or removes."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import PurePosixPath

from debate.protocol.snapshot import Document, Snapshot
from debate.subject import outline
from debate.subject.capture import name_from
from debate.subject.diff import Revisions
from debate.subject.git import GitError
from debate.subject.project import Project, nearest_first
from debate.subject.repository import Repository
from debate.subject.screening import screen
from debate.subject.source import UnreadableError, read_source, text_of

MOST_NAMES = 30
MOST_FILES_OPENED = 40
MOST_CALLS_OF_A_NAME = 6
MOST_CALLS = 20
LINES_ABOVE, LINES_BELOW = 2, 5
LONGEST_LINE = 400
NAME = re.compile(r"[A-Za-z_]\w{2,99}", re.A)
# A file of such a name is imported by its folder's.
INDEXES = ("index", "__init__", "mod")


@dataclass(frozen=True)
class Callee:
    name: str
    path: str
    is_gone: bool

    def is_used_in(self, line: str) -> bool:
        """An import breaks only if the function is gone."""
        use = "" if self.is_gone else r"\s*(?:<.*>)?\("
        pattern = rf"(?<![\w$]){self.name}\b{use}|<{self.name}\b"
        return self.name in line and len(line) <= LONGEST_LINE and bool(re.search(pattern, line))

    def is_known_to(self, document: Document) -> bool:
        """Another file must name its module, or else be in its package, since many functions share a name."""
        own = PurePosixPath(self.path)
        has_packages = own.suffix in (".go", ".java")
        if document.path == self.path or (has_packages and own.parent == PurePosixPath(document.path).parent):
            return True
        module = own.parent.name if own.stem in INDEXES or own.suffix == ".go" else own.stem
        imported = rf"\b(?:import|use)\b[^;()]{{0,2000}}?\b{self.name}\b"
        return bool(re.search(rf"\b{re.escape(module)}\b|{imported}", document.text))


def with_callers(
    snapshot: Snapshot, repository: Repository, revisions: Revisions, project: Project
) -> list[Document]:
    """Its documents with their own calls shown, and then the other files that hold one."""
    callees = list(islice((each for d in snapshot.judged for each in _callees(d, snapshot)), MOST_NAMES))
    search = _Search(snapshot, repository, revisions, project, callees)
    found = [list(islice(search.calls(callee), MOST_CALLS_OF_A_NAME)) for callee in callees]
    by_path: dict[str, list[tuple[int, str]]] = {}
    for path, line, into in islice(filter(None, chain(*zip_longest(*found))), MOST_CALLS):
        by_path.setdefault(path, []).append((line, into))

    documents = dict(snapshot.by_path)
    for path, calls in by_path.items():
        document, lines = search.opened[path], sorted({line for line, _ in calls})
        assert document
        ranges = [(line - LINES_ABOVE, line + LINES_BELOW) for line in lines]
        marks: dict[str, object] = {"calls": lines}
        if document.role == "subject":
            ranges += [(span.first, span.last) for span in document.to_read]
        else:
            marks["calls_into"] = sorted({into for _, into in calls})
        documents[path] = document.model_copy(update=marks | {"passages": outline.spans_of(document, ranges)})
    return list(documents.values())


def _callees(document: Document, snapshot: Snapshot) -> Iterator[Callee]:
    old_path = document.renamed_from or document.path
    old = snapshot.base.get(old_path)
    if not old or not (document.deleted or document.removed or document.changed):
        return
    now = [] if document.deleted else outline.functions(document.path, document.text)
    kept, names = {(each.name, each.signature) for each in now}, {each.name for each in now}
    altered = (
        each.name for each in outline.functions(old_path, old) if (each.name, each.signature) not in kept
    )
    for name in dict.fromkeys(filter(NAME.fullmatch, altered)):
        yield Callee(name, document.path, is_gone=name not in names)


class _Search:
    def __init__(
        self,
        snapshot: Snapshot,
        repository: Repository,
        revisions: Revisions,
        project: Project,
        callees: Collection[Callee],
    ) -> None:
        self._repository, self._revisions, self._project = repository, revisions, project
        self.opened: dict[str, Document | None] = dict(snapshot.by_path)
        # For each name, the files that hold it: as judges know them, and from the top of the checkout.
        self._holders: dict[str, dict[str, str]] = {callee.name: {} for callee in callees}
        if callees:
            with suppress(GitError):
                self._grep({suffix for callee in callees for suffix in outline.suffixes_like(callee.path)})

    def calls(self, callee: Callee) -> Iterator[tuple[str, int, str]]:
        """Nearest first: the file, the line, and the file that it calls into."""
        holders, suffixes = self._holders[callee.name], outline.suffixes_like(callee.path)
        alike = (path for path in holders if posixpath.splitext(path)[1] in suffixes)
        for path in nearest_first(sorted(alike), [callee.path])[:MOST_FILES_OPENED]:
            if path not in self.opened:
                self.opened[path] = self._open(path, holders[path])
            document = self.opened[path]
            if not document or document.deleted or not callee.is_known_to(document):
                continue
            own = [each for each in outline.functions(path, document.text) if each.name == callee.name]
            if own and path != callee.path:
                continue
            passed_over = {*document.changed, *(each.first for each in own)}
            for number, line in enumerate(document.lines, 1):
                if number not in passed_over and callee.is_used_in(line):
                    yield path, number, callee.path

    def _grep(self, suffixes: Collection[str]) -> None:
        tree = self._revisions.judged
        if not tree:
            self._repository.copy_index()
        form = ("-z", "-I", "--only-matching", "--word-regexp", "--extended-regexp")
        where = [*filter(None, [tree]), "--", *(f"*{suffix}" for suffix in sorted(suffixes))]
        found = self._repository.git(
            "grep", *form, "|".join(self._holders), *where, literal=False, finds=True
        )
        for name, word in set(re.findall(rb"([^\0]+)\0(\w+)\n", found)):
            from_top = os.fsdecode(name).removeprefix(f"{tree}:")
            path = self._revisions.top / from_top
            self._holders[word.decode()][name_from(self._project.base, path)] = from_top

    def _open(self, name: str, from_top: str) -> Document | None:
        path, tree = self._revisions.top / from_top, self._revisions.judged
        with suppress(UnreadableError, GitError):
            if self._project.may_show(path):
                text = (
                    text_of(name, self._repository.file_at(tree, from_top) or b"")
                    if tree
                    else read_source(path)
                )
                return Document(path=name, text=screen(name, text)[0], role="context")
        return None
