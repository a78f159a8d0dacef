"""A comparison or a hackathon board, read into the one shape that every view draws."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from debate.account.coverage import read_gaps, shortfall_of
from debate.account.defects import quoted_once, read_defect
from debate.account.disputes import read_disputes, read_rulings
from debate.account.entry import Cell, Discussion, Entry, Implementation, Submission
from debate.account.result import read_result
from debate.comparison.result import Comparison, Repo
from debate.hackathon.board import FAIRNESS_NOTES, Argument, Board, Deterministic, Lens, Report
from debate.protocol.call import Usage
from debate.protocol.position import Mark
from debate.protocol.result import Result
from debate.protocol.spec import Scale
from debate.protocol.text import count
from debate.ranking.order import CloseCall

BOARD_SCALE = Scale(min=0, max=5)
# The reasons for exclusion that entire-judge gives as bare codes.
EXCLUSIONS = {
    "insufficient_brain": "too little recorded history to judge",
    "predates_event": "the recorded work predates the event",
    "no_session_history": "there are commits, but no dated sessions",
}


@dataclass(frozen=True)
class RankingAccount:
    # The name by which `arbitrate` and `audit` know it. A board from entire-judge has none.
    name: str
    title: str
    # What an entry is called.
    noun: str
    created_at: datetime
    scale: Scale
    # The ranked ones in order, then the excluded.
    entries: list[Entry]
    provisional: bool
    # Why it is provisional.
    caveats: list[str]
    close_calls: list[CloseCall]
    # What stopped the judging.
    problems: list[str]
    usage: Usage | None
    digest: str
    # These belong to a comparison.
    verdict: str = ""
    spec_file: str = ""
    weights: dict[str, float] = field(default_factory=dict)
    # And these to a board.
    panel: str = ""
    panel_problem: str = ""
    disclaimer: str = ""
    warnings: list[str] = field(default_factory=list)
    fairness: list[str] = field(default_factory=list)

    @property
    def ranked(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.exclusion is None]

    @property
    def placed(self) -> list[Entry]:
        """Those whose place follows from a full total."""
        return [entry for entry in self.entries if entry.standing]

    @property
    def excluded(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.exclusion is not None]

    @property
    def flagged(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.flagged]

    @property
    def leaders(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.place == 1 and entry.total is not None]

    @property
    def columns(self) -> list[str]:
        """Every dimension or lens that any entry has."""
        return list(dict.fromkeys(name for entry in self.entries for name in entry.cells))

    @property
    def scored_columns(self) -> list[str]:
        """Those in which a ranked entry has a score."""
        cells = [cell for entry in self.ranked for cell in entry.cells.values()]
        scored = {cell.name for cell in cells if cell.score is not None}
        return [name for name in self.columns if name in scored]

    @property
    def debated(self) -> bool:
        return any(entry.discussion or entry.implementation for entry in self.entries)

    @property
    def has_unsettled_scores(self) -> bool:
        return any(cell.unsettled for entry in self.placed for cell in entry.cells.values())

    @property
    def all_warnings(self) -> list[str]:
        return [warning for warning in (self.panel_problem, *self.problems, *self.warnings) if warning]

    @property
    def requirements(self) -> list[tuple[Mark, ...]]:
        """For each requirement of a comparison, the mark of each ranked entry."""
        marks = (entry.implementation.requirements for entry in self.ranked if entry.implementation)
        return list(zip(*marks, strict=False))


def read_comparison(comparison: Comparison, results: Mapping[str, Result] | None = None) -> RankingAccount:
    """The scale and the disputes are in the entries' own results, which may be given by label."""
    results = results or {}
    places = {place.label: place for place in comparison.places}
    repos = {repo.label: repo for repo in comparison.repos}
    entries = []
    for label in places | repos:
        entry = _implementation(comparison, repos[label], results.get(label))
        if place := places.get(label):
            entry = replace(entry, place=place.place, total=place.total, standing=place)
        entries.append(entry)
    entries += [Entry(broken.label, exclusion=broken.reason) for broken in comparison.broken]
    return RankingAccount(
        name=comparison.run,
        title="Comparison",
        noun="Entry",
        created_at=comparison.created_at,
        scale=next((result.scale for result in results.values()), Scale()),
        entries=_numbered(entries),
        provisional=comparison.provisional,
        caveats=comparison.caveats,
        close_calls=comparison.close_calls,
        problems=comparison.problems,
        usage=comparison.usage,
        digest=comparison.digest,
        verdict=comparison.verdict,
        spec_file=comparison.spec_file,
        weights=comparison.weights,
    )


def read_board(board: Board) -> RankingAccount:
    """It needs no runs, so a saved board reads the same as a new one."""
    entries = [
        replace(read_report(row.report), label=row.submission_id, place=row.rank, standing=row.standing)
        for row in board.submissions or []
    ]
    for row in board.excluded:
        reason = EXCLUSIONS.get(row.reason, row.reason)
        entries.append(replace(read_report(row.report), label=row.submission_id, exclusion=reason))
    caveats = board.caveats
    if board.provisional and not caveats:
        caveats = ["The places could still change."]
    return RankingAccount(
        name=board.ranking,
        title="Jury board",
        noun="Team",
        created_at=board.generated_at,
        scale=BOARD_SCALE,
        entries=_numbered(entries),
        provisional=bool(board.provisional),
        caveats=caveats,
        close_calls=board.close_calls,
        problems=board.problems,
        usage=board.usage,
        digest=board.digest,
        panel=board.run.model or board.run.agent,
        panel_problem=_problem(board.run.llm_status),
        disclaimer=board.disclaimer,
        warnings=board.warnings,
        # Our notes promise things, such as shared places, that entire-judge's boards do not keep.
        fairness=board.fairness_notes or (FAIRNESS_NOTES if board.format else []),
    )


def read_report(report: Report) -> Entry:
    """One team, with no place."""
    return Entry(
        report.submission_id,
        total=report.composite,
        grades={
            "Composite": report.composite,
            "Grade A, process": report.grade_process,
            "Grade B, solution": report.grade_solution,
        },
        cells={lens.lens: _lens_cell(lens) for lens in report.lenses},
        flagged=report.integrity_flag,
        flag_reason=report.integrity_reason,
        flags=report.flags,
        facts=[*report.built, *report.findings, *report.warnings],
        discussion=_discussion(report.debate) if report.debate else None,
        submission=Submission(
            process=report.grade_process,
            solution=report.grade_solution,
            summary=report.summary,
            built=report.built,
            history=_history(report.deterministic),
            timeline=report.deterministic.timeline_category,
            findings=report.findings,
            warnings=report.warnings,
            problem=_problem(report.run.llm_status),
        ),
    )


def _numbered(entries: list[Entry]) -> list[Entry]:
    """Gives each its key, and marks the shared places."""
    holders = Counter(entry.place for entry in entries)
    return [
        replace(entry, key=f"e{at}", shares_place=entry.place is not None and holders[entry.place] > 1)
        for at, entry in enumerate(entries)
    ]


def _discussion(source: Result | Argument) -> Discussion:
    if isinstance(source, Result):
        told = read_result(source)
        disputes, rulings = told.disputes, told.rulings
    else:
        # A saved board does not say which protocol it followed.
        rulings = read_rulings(source.rulings)
        disputes = read_disputes(source.disputes, rulings, protocol=1)
    return Discussion(
        run=source.run,
        status=source.standing,
        disputes=disputes,
        rulings=rulings,
        strengths=source.strengths,
        weaknesses=source.weaknesses,
        unread=source.unread,
    )


def _implementation(comparison: Comparison, repo: Repo, result: Result | None) -> Entry:
    dimensions = comparison.dimensions(repo.label) if repo.label in comparison.scores else {}
    return Entry(
        repo.label,
        cells={
            name: Cell(
                name,
                given.score,
                vote=given.vote,
                unsettled=not given.resolved,
                note=given.note,
                reason=given.justification,
            )
            for name, given in dimensions.items()
        },
        facts=repo.facts,
        defects=quoted_once([read_defect(defect, repo.run) for defect in repo.defects]),
        discussion=_discussion(result) if result else None,
        implementation=Implementation(
            path=repo.path,
            run=repo.run,
            requirements=repo.requirements,
            overview=_overview(repo),
            coverage=shortfall_of(repo.coverage),
            gaps=read_gaps(repo.unread, repo.skipped),
        ),
    )


def _overview(repo: Repo) -> str:
    parts = []
    if marks := Counter(mark.status for mark in repo.requirements):
        tally = ", ".join(f"{number} {status}" for status, number in sorted(marks.items()))
        parts.append(f"Requirements: {tally}.")
    if repo.tests:
        parts.append(f"Tests: {repo.tests.summary().removesuffix('.')}.")
    return " ".join(parts)


def _lens_cell(lens: Lens) -> Cell:
    return Cell(
        lens.lens,
        # entire-judge saves the score of a lens that it dropped; showing it would suggest that it counts.
        lens.score if lens.supported else None,
        vote=lens.vote,
        unsettled=lens.unresolved,
        dropped=lens.score is not None and not lens.supported,
        note=_lens_note(lens),
        reason=lens.verdict,
        parts=[Cell(part.name, part.score) for part in lens.components if lens.supported],
        bullets=lens.bullets,
        evidence=lens.evidence,
        warnings=lens.warnings,
    )


def _lens_note(lens: Lens) -> str:
    if lens.score is None:
        return "not scored"
    if not lens.supported:
        return "dropped, no valid evidence"
    return "judges differ" if lens.unresolved else ""


def _history(facts: Deterministic) -> list[str]:
    lines = [facts.timeline_reason] if facts.timeline_reason else []
    if facts.sessions:
        lines.append(
            f"{count(facts.sessions, 'session')}, {count(facts.human_prompts, 'prompt')}, "
            f"{count(facts.files_touched, 'file')} touched, "
            f"{count(round(facts.time_on_task_minutes), 'minute')}"
        )
    lines.append(
        f"{count(facts.total_commits, 'commit')}, {facts.covered_commits:,} covered by a recorded session"
    )
    if facts.primary_agent:
        lines.append(f"Main agent: {facts.primary_agent}")
    if facts.sessions:
        lines.append(
            f"Entire: {count(facts.entire_cli_invocations, 'command')}, "
            f"{count(facts.entire_skill_invocations, 'skill call')}, "
            f"{count(facts.entire_mcp_invocations, 'MCP call')}"
        )
    return lines


def _problem(llm_status: str) -> str:
    return "" if llm_status == "ok" else llm_status
