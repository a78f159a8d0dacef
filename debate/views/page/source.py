"""The lines that one debate's quotes link to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from markupsafe import Markup

from debate.protocol.lookup import EXHIBITS
from debate.protocol.snapshot import Document, Span, merged
from debate.views.page.detail import Detail
from debate.views.page.highlight import highlighted
from debate.views.page.words import clipped

LONGEST_LINE = 500
LONGEST_QUOTE_IN_LINES = 30


@dataclass(frozen=True)
class Line:
    number: int
    html: Markup
    cited: bool


@dataclass
class Listing:
    document: Document
    anchor: str
    width: int
    shown: set[int] = field(default_factory=set)
    cited: set[int] = field(default_factory=set)

    @property
    def is_exhibit(self) -> bool:
        return self.document.path.startswith(EXHIBITS)

    def passages(self) -> Iterator[list[Line]]:
        path = self.document.path
        for span in merged(Span(path=path, first=number, last=number) for number in self.shown):
            lines = [clipped(line, self.width) for line in self.document.lines[span.first - 1 : span.last]]
            yield [
                Line(number, html, number in self.cited)
                for number, html in enumerate(highlighted(path, lines), span.first)
            ]


class Source:
    """Gathers lines as the quotes ask for them, so that no link points at a line that was left out."""

    def __init__(self, documents: Mapping[str, Document], detail: Detail, anchor: str) -> None:
        self._documents, self._detail, self._anchor = documents, detail, anchor
        self._listings: dict[str, Listing] = {}
        self._room = detail.source_lines

    def link(self, path: str, line: int, quote: str = "") -> str | None:
        """The id of the cited line, or None if the page will not hold it."""
        document = self._documents.get(path)
        if not document or not 1 <= line <= len(document.lines):
            return None
        length, context = len(document.lines), self._detail.context
        last = min(length, line + min(quote.strip().count("\n"), LONGEST_QUOTE_IN_LINES))
        listing = self._show(document, range(max(1, line - context), min(length, last + context) + 1))
        if not listing:
            return None
        listing.cited.update(range(line, last + 1))
        return f"{listing.anchor}-{line}"

    def listings(self) -> list[Listing]:
        """Call it after the last link: what room is left goes to exhibits, then to whole small files."""
        for path, document in self._documents.items():
            if path.startswith(EXHIBITS):
                self._show(document, range(1, len(document.lines) + 1))
        for listing in list(self._listings.values()):
            if (length := len(listing.document.lines)) <= self._detail.whole_file:
                self._show(listing.document, range(1, length + 1))
        return [listing for _, listing in sorted(self._listings.items())]

    def _show(self, document: Document, lines: range) -> Listing | None:
        width = min(LONGEST_LINE, self._detail.characters)
        listing = self._listings.get(document.path) or Listing(
            document, f"{self._anchor}-f{len(self._listings)}", width
        )
        new = set(lines) - listing.shown
        if len(new) > self._room:
            return None
        self._room -= len(new)
        listing.shown |= new
        self._listings[document.path] = listing
        return listing
