"""Defects in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from debate.account.defects import DefectAccount, DefectsAccount
from debate.account.disputes import Statement
from debate.account.examination import ArguedDefect, ClaimAccount
from debate.protocol.snapshot import Finding
from debate.protocol.text import printable
from debate.views.console import heading, indented, plain, show_quotes, show_statement

SEVERITY_STYLES = {"critical": "bold red", "major": "bold yellow", "minor": "bold blue", "nit": "bold"}
LONGEST_CODE = 200
LONGEST_TEXT = 800
MOST_FINDINGS = 10


def show_defects(out: Console, defects: DefectsAccount) -> None:
    if defects.headline:
        heading(out, defects.headline)
    for defect in defects.first:
        show_defect(out, defect)
        _show_reproduction(out, defect)
    show_findings(out, defects.first_findings[:MOST_FINDINGS])
    if more := defects.first_findings[MOST_FINDINGS:]:
        indented(out, plain(f"and {len(more):,} more, which `debate-judge audit` lists", "dim"))
    for title, listed in defects.apart.items():
        heading(out, title)
        for defect in listed:
            show_in_brief(out, defect)


def show_defect(out: Console, defect: DefectAccount, most: int | None = LONGEST_TEXT) -> None:
    out.print()
    indented(out, Text.assemble(_severity(defect), "  ", plain(defect.title, "bold", most)), 0)
    state = plain(defect.state, "yellow" if defect.status == "contested" else "dim")
    _show_place(out, defect, state, 2)
    if defect.code:
        _hanging(out, "| ", plain(defect.code, most=LONGEST_CODE), "dim")
    if defect.scenario:
        indented(out, plain(defect.scenario, most=most))
    if defect.fix:
        _hanging(out, "Fix: ", plain(defect.fix, most=most), "green")


def show_in_brief(out: Console, defect: DefectAccount) -> None:
    indented(out, Text.assemble(_severity(defect), "  ", plain(defect.title, most=LONGEST_CODE)))
    state = plain("" if defect.group == "fixed" else defect.state, "dim")
    _show_place(out, defect, state, 4)


def show_findings(out: Console, findings: Sequence[Finding], prefix: str = "") -> None:
    if findings:
        heading(out, f"{prefix}Found by static analysis")
    for finding in findings:
        place = plain(f"{finding.path}:{finding.line}", "cyan")
        indented(out, Text.assemble(place, "  ", plain(finding.severity, "dim")))
        indented(out, plain(finding.message, most=LONGEST_TEXT), 4)


def show_argued(out: Console, defect: ArguedDefect) -> None:
    show_defect(out, defect, None)
    for name, step in defect.steps.items():
        indented(out, plain(name, "underline"))
        for said in step:
            show_said(out, said, 4)
    for claim in defect.claims:
        show_exhibit(out, claim)


def show_said(out: Console, said: Statement, by: int = 2) -> None:
    show_statement(out, said.headline, said.reason, by=by)
    show_quotes(out, said.evidence, by + 2)


def show_exhibit(out: Console, claim: ClaimAccount) -> None:
    if not claim.exhibit:
        return
    _show_program(
        out, f"Exhibit of {claim.by}", claim.exhibit.path, claim.exhibit.program, claim.exhibit.command
    )
    for number, output in enumerate(claim.outputs):
        if number:
            out.print()
        indented(out, plain(f"{output.headline}:", "bold"))
        _show_verbatim(out, output.reason, "dim")


def _show_reproduction(out: Console, defect: DefectAccount) -> None:
    if given := defect.reproduction:
        _show_program(out, "To reproduce it", given.path, given.program, given.command)
        indented(out, plain("It prints:", "bold"))
        _show_verbatim(out, given.output, "dim")


def _show_program(out: Console, title: str, path: str, program: str, command: str) -> None:
    out.print()
    indented(out, plain(f"{title}: save this as {path}", "bold"))
    _show_verbatim(out, program)
    out.print()
    out.print(Text.assemble(("  Run: ", "bold"), printable(command)), soft_wrap=True)


def _show_verbatim(out: Console, text: str, style: str = "") -> None:
    """Neither indented nor wrapped, so that a program can be pasted and output keeps its columns."""
    out.print(Text("\n" + printable(text).strip("\n"), style), soft_wrap=True)


def _show_place(out: Console, defect: DefectAccount, state: Text, by: int) -> None:
    """The state moves to a line of its own rather than break in two."""
    place = Text.assemble(plain(defect.place, "cyan"), "  ", plain(defect.id, "dim"))
    whole = Text.assemble(place, "  ", state)
    for line in [whole] if not state or whole.cell_len + by <= out.width else [place, state]:
        indented(out, line, by)


def _severity(defect: DefectAccount) -> Text:
    return Text(
        defect.severity.upper(), SEVERITY_STYLES[defect.severity] if defect.status != "refuted" else "dim"
    )


def _hanging(out: Console, label: str, text: Text, style: str) -> None:
    for number, line in enumerate(text.wrap(out, out.width - len(label) - 2)):
        line.rstrip()
        out.print(Text.assemble("  ", (" " * len(label) if number else label, style), line), soft_wrap=True)
