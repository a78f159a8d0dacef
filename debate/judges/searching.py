"""Answering a read, a search or a request for a definition, from the subject and the project around it."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import islice

from debate.protocol.evidence import normal_path
from debate.protocol.lookup import Query
from debate.protocol.snapshot import Document, Snapshot, Span
from debate.protocol.text import count, one_line
from debate.subject.project import Project, is_data, nearest_first

MOST_HITS = 30
MOST_HITS_IN_A_FILE = 8
MOST_DEFINITIONS = 4
MOST_FILES_PARSED = 100
MOST_FILES_NAMED = 3
LONGEST_NAME = 200
PROSE = (".md", ".mdx", ".rst", ".txt")

# The outcome in words, and the lines to show.
Found = tuple[str, list[tuple[Document, Span]]]


class Searcher:
    def __init__(
        self, snapshot: Snapshot, documents: Mapping[str, Document], project: Project | None, room: int
    ) -> None:
        """`room` is the most characters that one answer may take."""
        self._snapshot = snapshot
        self._documents = documents
        self._project = project
        self._room = room

    def answer(self, query: Query) -> Found:
        if query.action == "read":
            return self._read(query)
        text = query.argument.strip()
        if not text:
            return "there is nothing to search for", []
        names = _within(query.path, self._names)
        if not names:
            return "no file within reach has that path", []
        if query.action == "definition":
            return self._define(text, names)
        # Never the model's own pattern, which could take for ever to match.
        pattern = rf"(?<!\w){re.escape(text)}(?!\w)" if query.action == "uses" else f"(?i){re.escape(text)}"
        return self._search(text, re.compile(pattern), names)

    @cached_property
    def _names(self) -> list[str]:
        """Every file within reach, likeliest first."""
        own = self._snapshot.by_path
        others = [name for name in self._project.paths if name not in own] if self._project else []
        return [*own, *nearest_first(others, own)]

    @cached_property
    def _data(self) -> set[str]:
        return {name for name in self._names if is_data(name) and name not in self._snapshot.by_path}

    def _read(self, query: Query) -> Found:
        name = normal_path(query.argument or query.path)
        document = self._documents.get(name) or (self._project and self._project.document(name))
        if not document:
            return "no such file is within reach", []
        length = len(document.lines)
        first = min(max(query.line, 1), length)
        has_end = query.end_line >= first
        wanted = Span(path=name, first=first, last=min(query.end_line, length) if has_end else length)
        span = _fitted(document, wanted, self._room)
        outcome = f"lines {first}-{span.last} of {length}"
        if has_end and span != wanted:
            outcome += f"; cut short of line {wanted.last}, so read on from line {span.last + 1}"
        return outcome, [(document, span)]

    def _search(self, text: str, pattern: re.Pattern[str], names: Sequence[str]) -> Found:
        most = min(MOST_HITS, self._room // 100)
        data = [name for name in names if name in self._data]
        code = [name for name in names if name not in self._data]
        matches = partial(self._matches, text, pattern)
        files = list(islice(matches(code), most + 1))
        passed_over = next(matches(data), None) if 0 < len(files) <= most else None
        files = files or list(islice(matches(data), most + 1))

        most_in_a_file = most + 1 if len(files) == 1 else MOST_HITS_IN_A_FILE
        hits = [(document, line) for document, lines in files for line in lines[:most_in_a_file]]
        notes = [count(len(hits), "line")]
        if len(hits) > most:
            notes = [f"the first {most} matches", "narrow it to see others"]
        cut = [f"{d.path} has {len(lines):,}" for d, lines in files if len(lines) > most_in_a_file]
        if cut and len(files) > 1:
            notes.append(f"cut at {most_in_a_file} in a file, and {', '.join(cut[:MOST_FILES_NAMED])}")
        if passed_over:
            notes.append(f"matches in translations or data, such as {passed_over[0].path}, are left out")
        shown = [(d, Span(path=d.path, first=line, last=line)) for d, line in hits[:most]]
        return one_line("; ".join(notes), 1000), shown

    def _matches(
        self, text: str, pattern: re.Pattern[str], names: Sequence[str]
    ) -> Iterator[tuple[Document, list[int]]]:
        lowered = text.lower()
        for document in self._passing(names, lambda content: lowered in content.lower()):
            if lines := [number for number, line in enumerate(document.lines, 1) if pattern.search(line)]:
                yield document, lines

    def _define(self, text: str, names: Sequence[str]) -> Found:
        from debate.analysis.definitions import definitions, may_define

        # Of `Owner.method()` or `module::item`, the last name is the one that a file declares.
        name = re.split(r"\.|::|#|\s", text.removesuffix("()"))[-1][:LONGEST_NAME] or text[:LONGEST_NAME]
        code = [path for path in names if path not in self._data and not path.endswith(PROSE)]
        candidates = self._passing(code, lambda content: name in content and may_define(name, content))
        parsed = ((d, span) for d in islice(candidates, MOST_FILES_PARSED) for span in definitions(name, d))
        found = list(islice(parsed, MOST_DEFINITIONS + 1))

        shown, notes, room = [], [], self._room
        for document, whole in found[:MOST_DEFINITIONS]:
            span = _fitted(document, whole, room)
            shown.append((document, span))
            room -= sum(map(_size, document.lines[span.first - 1 : span.last]))
            if span != whole:
                notes.append(f"{whole} is cut short, so read on from line {span.last + 1}")
                break
        if len(found) > len(shown) or next(candidates, None):
            notes.append("there may be others, so give a path")
        outcome = count(len(shown), "definition") if shown else "no definition was found; try `uses`"
        return one_line("; ".join([outcome, *notes]), 1000), shown

    def _passing(self, names: Sequence[str], test: Callable[[str], bool]) -> Iterator[Document]:
        own = self._snapshot.by_path
        for name in names:
            if name in own:
                if test(own[name].text):
                    yield own[name]
            elif self._project and (document := self._project.document(name, test)):
                yield document


def _within(path: str, names: Sequence[str]) -> list[str]:
    """The names under a file or folder, or else those that match a glob. Names may hold brackets."""
    path = normal_path(path)
    if path == ".":
        return list(names)
    if exact := [name for name in names if name == path or name.startswith(f"{path}/")]:
        return exact
    glob = path.replace("[", "[[]")
    globs = {glob, glob.replace("**/", "")}
    return [
        name
        for name in names
        if any(fnmatchcase(name, g) or fnmatchcase(posixpath.basename(name), g) for g in globs)
    ]


def _fitted(document: Document, span: Span, room: int) -> Span:
    """As much of the span as fits, and always its first line."""
    last, size = span.first, len(document.lines[span.first - 1])
    while last < span.last and (size := size + _size(document.lines[last])) <= room:
        last += 1
    return span.model_copy(update={"last": last})


def _size(line: str) -> int:
    # With the number before it.
    return len(line) + 6
