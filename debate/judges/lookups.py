"""A judge's reads, searches and experiments in one turn."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from debate.bus.run import Run
from debate.judges.exhibits import Exhibits
from debate.protocol.evidence import normal_path
from debate.protocol.lookup import EXPERIMENTS, LOOKS, Lookup, Query
from debate.protocol.position import Turn
from debate.protocol.record import digest
from debate.protocol.snapshot import Document, Span
from debate.protocol.text import count
from debate.subject.project import Project

MOST_EXCHANGES = 3
MOST_LOOKUPS = 10
MOST_HITS = 30
MOST_HITS_IN_A_FILE = 8
LARGEST_ANSWER_BYTES = 12_000


def project_of(run: Run, as_judged: bool = True) -> Project | None:
    place, specs_dir = run.request.place, run.specs_dir.resolve()
    if not place:
        return None
    root = (specs_dir / place.root).resolve()
    return Project(
        root, root / place.base, [specs_dir], run.request.created_at.timestamp() if as_judged else None
    )


class Lookups:
    def __init__(self, run: Run, turn: Turn, documents: dict[str, Document], context_tokens: int) -> None:
        """Whatever is read or run is added to `documents`, and can then be cited."""
        self._run = run
        self._turn = turn
        self._documents = documents
        self._project = project_of(run)
        # All answers together must fit in a quarter of the context.
        self._room = min(LARGEST_ANSWER_BYTES, context_tokens * 3 // 4 // MOST_LOOKUPS)
        self._exchanges = 0
        self.exhibits = Exhibits(run, turn, self._project)
        self.made: list[Lookup] = []

    @property
    def actions(self) -> tuple[str, ...]:
        return LOOKS + EXPERIMENTS if self._run.request.run_code else LOOKS

    @property
    def left(self) -> int:
        return 0 if self._exchanges >= MOST_EXCHANGES else MOST_LOOKUPS - len(self.made)

    def answer(self, queries: Sequence[Query]) -> list[Lookup]:
        start = len(self.made)
        for query in queries[: self.left]:
            # Kept on disk, so that a resumed turn sees what it saw before and its recorded calls still apply.
            key = digest(len(self.made), query.model_dump())[:16]
            lookup = self._run.lookup(self._turn, key)
            if lookup is None:
                lookup = self._carry_out(query)
                self._run.publish_lookup(self._turn, key, lookup)
            self._documents.update(self._run.joined([lookup]))
            self.made.append(lookup)
        self._exchanges += 1
        return self.made[start:]

    def _carry_out(self, query: Query) -> Lookup:
        step = (
            self._experiment
            if query.is_experiment
            else self._read
            if query.action == "read"
            else self._search
        )
        outcome, shown = step(query)
        added = {
            span.path: document for document, span in shown if span.path not in self._run.snapshot.by_path
        }
        return Lookup(
            **dict(query),
            outcome=outcome,
            shown=[span for _, span in shown],
            joined={path: self._run.publish_document(document) for path, document in added.items()},
        )

    def _read(self, query: Query) -> tuple[str, list[tuple[Document, Span]]]:
        name = normal_path(query.argument)
        document = self._documents.get(name) or (self._project and self._project.document(name))
        if not document:
            return "no such file is within reach", []
        first = min(max(query.line, 1), len(document.lines))
        last, size = first, len(document.lines[first - 1])
        while last < len(document.lines) and (size := size + len(document.lines[last]) + 6) <= self._room:
            last += 1
        return f"lines {first}-{last} of {len(document.lines)}", [
            (document, Span(path=name, first=first, last=last))
        ]

    def _search(self, query: Query) -> tuple[str, list[tuple[Document, Span]]]:
        text = query.argument.strip()
        if not text:
            return "there is nothing to search for", []
        # Never the model's own pattern, which could take for ever to match.
        pattern = re.compile(
            rf"(?<!\w){re.escape(text)}(?!\w)" if query.action == "uses" else f"(?i){re.escape(text)}"
        )
        most = min(MOST_HITS, self._room // 100)
        hits = list(islice(self._hits(text, pattern), most + 1))
        outcome = (
            f"the first {most} matches; narrow it to see others"
            if len(hits) > most
            else count(len(hits), "line")
        )
        return outcome, hits[:most]

    def _hits(self, text: str, pattern: re.Pattern[str]) -> Iterator[tuple[Document, Span]]:
        own = self._run.snapshot.by_path
        others = (d for d in self._project.containing(text) if d.path not in own) if self._project else ()
        for document in chain(own.values(), others):
            numbers = (number for number, line in enumerate(document.lines, 1) if pattern.search(line))
            for number in islice(numbers, MOST_HITS_IN_A_FILE):
                yield document, Span(path=document.path, first=number, last=number)

    def _experiment(self, query: Query) -> tuple[str, list[tuple[Document, Span]]]:
        return self.exhibits.experiment(query, self.made, self._room)
