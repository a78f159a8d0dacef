"""A comparison in the terminal."""

from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from debate.comparison.result import Comparison, Repo
from debate.protocol.text import count, figure
from debate.views.console import grid, heading, indented, plain, say

# With more entries than this, they become the rows.
MOST_COLUMNS = 5


def show_comparison(out: Console, comparison: Comparison, reports: Path) -> None:
    out.print()
    out.print((_by_dimension if len(comparison.places) <= MOST_COLUMNS else _by_entry)(comparison))
    if any(
        not given.resolved for label in comparison.ranking for given in comparison.dimensions(label).values()
    ):
        say(out, f"? is not settled; see `debate-judge arbitrate {comparison.run}`.", "dim")
    out.print()
    out.print(plain(comparison.verdict))
    heading(out, "Facts")
    for repo in comparison.repos:
        indented(out, Text.assemble(plain(repo.label, "bold"), "  ", plain(_facts(repo))))
    if comparison.broken:
        heading(out, "Not ranked")
    for broken in comparison.broken:
        indented(out, Text.assemble(plain(broken.label, "bold"), "  ", plain(broken.reason)))
    out.print()
    say(out, str(comparison.usage), "dim")
    say(out, f"Digest: {comparison.digest}", "dim")
    say(out, f"Summary: {reports / comparison.run}.md")


def _by_dimension(comparison: Comparison) -> Table:
    places = comparison.places
    table = grid("Dimension", "Weight", *comparison.ranking)
    for name, weight in comparison.weights.items():
        table.add_row(
            plain(name), figure(weight), *(comparison.dimensions(p.label)[name].shown for p in places)
        )
    table.add_row("Vote", "", *(figure(place.vote) for place in places), style="dim")
    table.add_row("Total", "", *(figure(place.total) for place in places), style="bold")
    table.add_row("Place", "", *(str(place.place) for place in places), style="bold")
    if any(place.possible for place in places):
        table.add_row("Could be", "", *(place.possible for place in places), style="yellow")
    return table


def _by_entry(comparison: Comparison) -> Table:
    heads = (f"{name[:5]} {figure(weight)}" for name, weight in comparison.weights.items())
    table = grid("#", "Entry", *heads, "Vote", "Total", "Could be", left=(1,))
    for place in comparison.places:
        scores = (given.shown for given in comparison.dimensions(place.label).values())
        total = Text(figure(place.total), "bold")
        table.add_row(
            str(place.place), plain(place.label), *scores, figure(place.vote), total, place.possible
        )
    return table


def _facts(repo: Repo) -> str:
    marks = Counter(mark.status for mark in repo.requirements)
    parts = [
        f"Requirements: {', '.join(f'{number} {status}' for status, number in sorted(marks.items()))}."
    ] * bool(marks)
    parts += [f"Tests: {repo.tests.summary().removesuffix('.')}."] if repo.tests else []
    if unread := len({span.path for span in repo.unread}):
        parts.append(f"{count(unread, 'file')} wholly or partly unread, listed in the summary.")
    return " ".join(parts)
