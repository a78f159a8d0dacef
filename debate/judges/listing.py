"""Putting files, and other people's words, into a prompt so that they stay material."""

import json
from collections.abc import Iterator, Mapping, Sequence

from debate.protocol.lookup import EXHIBITS
from debate.protocol.record import digest
from debate.protocol.request import StoredRequest
from debate.protocol.snapshot import Document, Span
from debate.protocol.text import one_line


def numbered(
    request: StoredRequest,
    documents: Mapping[str, Document],
    spans: Sequence[Span],
    longest: int | None = None,
) -> str:
    """Every line starts with its number or a minus, so none can pass for a part of the prompt."""
    # No text can hold its own digest, so the subject cannot close its fence early.
    fence = digest(request.snapshot_digest)[:8]
    rows = []
    for span in spans:
        document = documents[span.path]
        rows.append(f"<file-{fence} {_heading(document, span)}>")
        for mark, line in _marked(document, span):
            # An exhibit is short already, and must be seen whole to be checked.
            is_cut = longest and len(line) > longest and not span.path.startswith(EXHIBITS)
            rows.append(f"{mark}| {line[:longest]} [line cut short]" if is_cut else f"{mark}| {line}")
        rows.append(f"</file-{fence}>")
    return "\n".join(rows)


def quoted(text: str) -> str:
    """Another judge's words, or a name, as one string that cannot break out of its place."""
    return json.dumps(one_line(text, 2000), ensure_ascii=False)


def _heading(document: Document, span: Span) -> str:
    heading = f"path={quoted(span.path)} lines {span.first}-{span.last} of {len(document.lines)}"
    if document.renamed_from:
        return f"{heading}, renamed from {quoted(document.renamed_from)}"
    return f"{heading}, deleted" if document.deleted else heading


def _marked(document: Document, span: Span) -> Iterator[tuple[str, str]]:
    marks = dict.fromkeys(document.moved, "~") | dict.fromkeys(
        document.changed, "-" if document.deleted else "+"
    )
    for number, is_removed, text in document.with_removed(span):
        yield "-" if is_removed else f"{number}{marks.get(number, '')}", text
