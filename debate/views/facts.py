"""Facts in the terminal."""

from itertools import groupby

from rich.console import Console
from rich.text import Text

from debate.analysis.facts import Facts
from debate.views.console import heading, indented, plain, say

MOST_LISTED = 20
SEVERITY_STYLES = {"high": "bold red", "medium": "yellow", "low": "dim"}


def show_facts(out: Console, facts: Facts) -> None:
    for line in facts.summary():
        say(out, line)
    for severity, group in groupby(facts.findings, key=lambda finding: finding.severity):
        findings = list(group)
        shown = findings if severity == "high" else findings[:MOST_LISTED]
        heading(out, f"{severity.capitalize()} severity")
        for finding in shown:
            place = plain(f"{finding.path}:{finding.line}", "cyan")
            indented(out, Text.assemble(place, "  ", (finding.category, SEVERITY_STYLES[severity])))
            indented(out, plain(finding.message), 4)
        _show_rest(out, len(findings) - len(shown))
    if facts.not_analysed:
        heading(out, "Not analysed")
    for skipped in facts.not_analysed[:MOST_LISTED]:
        indented(out, plain(f"{skipped.path} {skipped.reason}"))
    _show_rest(out, len(facts.not_analysed) - MOST_LISTED)


def _show_rest(out: Console, hidden: int) -> None:
    if hidden > 0:
        indented(out, plain(f"and {hidden:,} more; --json lists all", "dim"))
