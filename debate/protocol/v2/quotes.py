"""Protocol 1's check of a quote, and that a short one tells which line is meant."""

import re
from collections.abc import Mapping

from debate.protocol import evidence
from debate.protocol.evidence import Citation, Evidence, squeeze
from debate.protocol.snapshot import Document

# Not counting whitespace.
LONG_ENOUGH = 12


def check(citation: Citation, documents: Mapping[str, Document]) -> Evidence:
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
