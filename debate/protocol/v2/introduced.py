"""Whether a change brings a defect about, or the defect is older."""

from collections.abc import Iterable, Sequence

from debate.protocol.defect import Claim, Review
from debate.protocol.snapshot import Document, Removal, Snapshot
from debate.protocol.v1.scoring import MAJORITY


def is_introduced(claims: Sequence[Claim], standing: Iterable[Review], snapshot: Snapshot) -> bool:
    """Two judges decide. If no two say the same, it follows from the exhibits and the cited lines."""
    if not snapshot.is_diff:
        return True
    said = [review.introduced for review in standing]
    if max(said.count(True), said.count(False)) >= MAJORITY:
        return said.count(True) >= MAJORITY
    exhibits = [claim.exhibit for claim in claims if claim.exhibit]
    if any(exhibit.proves for exhibit in exhibits):
        return True
    if any(exhibit.fails_on_both for exhibit in exhibits):
        return False
    places = {(claim.path, claim.line) for claim in claims}
    places |= {(piece.path, piece.line) for claim in claims for piece in claim.evidence}
    # Only the findings that a change brings about are kept.
    if not places.isdisjoint((finding.path, finding.line) for finding in snapshot.findings):
        return True
    return any(
        _is_affected(snapshot.by_path[path], line) for path, line in places if path in snapshot.by_path
    )


def _is_affected(document: Document, line: int) -> bool:
    """A changed line, a caller of a changed signature, or a line that lost a guard."""
    if line in document.changed or line in document.calls:
        return True
    passage = next((span for span in document.to_read if span.holds(document.path, line)), None)
    if not passage or document.calls_into:
        return bool(passage)
    # Where no line takes the place of a removed one, the fault can only be cited at a line that stays.
    return any(
        document.line_of(removal) == line
        or (passage.holds(document.path, document.line_of(removal)) and _is_net_loss(document, removal))
        for removal in document.removed
        if not removal.moved
    )


def _is_net_loss(document: Document, removal: Removal) -> bool:
    replacements = range(removal.before, removal.before + len(removal.lines))
    return not set(replacements) <= {*document.changed, *document.moved}
