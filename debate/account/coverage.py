"""How much the judges read, and what they did not."""

from collections.abc import Sequence
from dataclasses import dataclass

from debate.protocol.snapshot import Skipped, Span
from debate.protocol.text import one_line, percent

MOST_NAMED = 5
LONGEST_NAME = 160


@dataclass(frozen=True)
class Coverage:
    share: float

    @property
    def partial(self) -> bool:
        return self.share < 1

    def __str__(self) -> str:
        return f"Coverage: every judge was shown {percent(self.share)} of the lines to judge."


@dataclass(frozen=True)
class Gap:
    """Lines or files that were not read, for one kind of reason."""

    title: str
    names: list[str]
    # Whether it lowers the coverage, which excluded and generated files do not.
    counts: bool

    @property
    def is_long(self) -> bool:
        """Whether its sentence leaves some out."""
        return len(self.names) > MOST_NAMED

    def __str__(self) -> str:
        named = "; ".join(one_line(name, LONGEST_NAME) for name in self.names[:MOST_NAMED])
        more = f"; and {len(self.names) - MOST_NAMED:,} more" if self.is_long else ""
        return f"{self.title}: {named}{more}."


def read_gaps(unread: Sequence[Span], skipped: Sequence[Skipped]) -> list[Gap]:
    gaps = (
        Gap("Unread, as it did not fit the context or the budget", list(map(str, unread)), counts=True),
        Gap("Not read in full", [f"{s.path} {s.reason}" for s in skipped if s.lines], counts=True),
        Gap("Listed, not read", [f"{s.path} {s.reason}" for s in skipped if not s.lines], counts=False),
    )
    return [gap for gap in gaps if gap.names]


def shortfall_of(share: float | None) -> Coverage | None:
    """For views of several runs, which mention only a coverage under 100%."""
    return Coverage(share) if share is not None and share < 1 else None
