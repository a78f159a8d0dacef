"""Quoting a line only once."""

from collections.abc import Iterable, Mapping

from debate.protocol.evidence import Evidence, squeeze


class Quoted:
    """The code that a reader has been shown so far, by place."""

    def __init__(self, lines: Mapping[str, str]) -> None:
        self._seen = {place: squeeze(code) for place, code in lines.items()}

    def once(self, evidence: Iterable[Evidence]) -> list[Evidence]:
        """A quote that was already given is left empty."""
        return [self._once(piece) for piece in evidence]

    def _once(self, piece: Evidence) -> Evidence:
        if not piece.verified:
            return piece
        seen, quote = self._seen.get(piece.place, ""), squeeze(piece.quote)
        if quote in seen:
            return piece.model_copy(update={"quote": ""})
        self._seen[piece.place] = f"{seen} {quote}"
        return piece
