"""Protocol 1's check of a quote, that a short one tells which line is meant, and removed lines."""

import re
from collections.abc import Mapping

from debate.protocol import evidence
from debate.protocol.evidence import Citation, Evidence, normal_path, squeeze
from debate.protocol.snapshot import Document

# Not counting whitespace.
LONG_ENOUGH = 12
REMOVED = "removed by the change"


def check(citation: Citation, documents: Mapping[str, Document]) -> Evidence:
    found = _check(citation, documents)
    document = documents.get(normal_path(citation.path))
    if not (document and document.removed) or (found.verified and found.line == citation.line):
        return found
    gone = _check_removed(citation, document)
    if gone and not (found.verified and abs(found.line - citation.line) < abs(gone.line - citation.line)):
        return gone
    return found


def _check_removed(citation: Citation, document: Document) -> Evidence | None:
    """In the text as judges see it, with old and new lines together. It is placed at the line below."""
    rows = [*document.with_removed(document.whole)]
    both = Document(path=document.path, text="".join(f"{text}\n" for _, _, text in rows))
    # A minus may have been copied with the line.
    quote = re.sub(r"(?m)^-\| ?", "", citation.quote)
    near = min(range(len(rows)), key=lambda at: abs(rows[at][0] - citation.line)) + 1
    found = _check(citation.model_copy(update={"line": near, "quote": quote}), {both.path: both})
    if not found.verified:
        return None
    line, is_removed, _ = rows[found.line - 1]
    return found.model_copy(update={"line": line, "remark": REMOVED if is_removed else ""})


def _check(citation: Citation, documents: Mapping[str, Document]) -> Evidence:
    found = evidence.check(citation, documents)
    if not found.verified or _identifies(squeeze(found.quote), documents[found.path].lines, found.line):
        return found
    return found.model_copy(
        update={
            "line": citation.line,
            "verified": False,
            "remark": "the quote is too short to identify a line",
        }
    )


def _identifies(quote: str, lines: list[str], number: int) -> bool:
    """A short quote must be a whole line, or whole words that no other line has."""
    if len(quote) >= LONG_ENOUGH or quote == squeeze(lines[number - 1]):
        return True
    before = r"(?<!\w)" if re.match(r"\w", quote[0]) else ""
    after = r"(?!\w)" if re.match(r"\w", quote[-1]) else ""
    pattern = re.compile(before + r"\s*".join(map(re.escape, quote)) + after)
    return [at for at, line in enumerate(lines, 1) if pattern.search(line)] == [number]
