"""Colours, score bars and lists, for the dashboard and for plain text alike."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from debate.views.console import plain
from debate.views.hackathon.teams import TOP_SCORE, points

GOOD_FROM = 3.5
FAIR_FROM = 2.0


@dataclass(frozen=True)
class Look:
    good: str = "green"
    fair: str = "yellow"
    poor: str = "red"
    accent: str = "cyan"
    ascii_only: bool = False
    bar_width: int = 20

    def colour(self, score: float | None) -> str:
        if score is None:
            return "dim"
        return self.good if score >= GOOD_FROM else self.fair if score >= FAIR_FROM else self.poor

    def bar(self, score: float | None) -> Text:
        full, empty = "#." if self.ascii_only else "■·"
        filled = round(min(max((score or 0) / TOP_SCORE, 0), 1) * self.bar_width)
        return Text.assemble((full * filled, self.colour(score)), (empty * (self.bar_width - filled), "dim"))

    def score(self, score: float | None) -> Text:
        return Text(points(score), self.colour(score), justify="right")

    def heading(self, words: str) -> Text:
        return plain(words, f"bold {self.accent}")

    def listed(self, lines: Iterable[str], style: str = "", mark: str = "") -> list[RenderableType]:
        """A list with hanging indents, or nothing when there are no lines."""
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for line in lines:
            table.add_row(Text(mark or ("-" if self.ascii_only else "•"), style or "dim"), plain(line, style))
        return [table] if table.rows else []

    def section(self, heading: str, lines: Iterable[str], style: str = "") -> list[RenderableType]:
        body = self.listed(lines, style)
        return [Text(), self.heading(heading), *body] if body else []
