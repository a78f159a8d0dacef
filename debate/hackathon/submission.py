"""All that can be learnt of one submission with no model."""

import re
from dataclasses import dataclass
from pathlib import Path

from debate.analysis.analysis import analyse
from debate.hackathon.board import Deterministic, Lens
from debate.hackathon.debated import history_documents
from debate.hackathon.history.model import History
from debate.hackathon.history.reader import read_history
from debate.hackathon.lenses import measure
from debate.hackathon.rubric import Event
from debate.protocol.errors import InputError
from debate.protocol.record import Record
from debate.protocol.snapshot import Finding, Snapshot
from debate.protocol.text import one_line
from debate.subject.capture import Collector, Subject
from debate.subject.screening import mask

MOST_FINDINGS = 15
CODE_NOT_READ = "The code could not be read, so it is unknown, not absent: give no evidence for it."
# Tools' own folders, and the names under which the history is shown, which a team must not be able to fake.
NOT_THE_TEAMS_WORK = (
    ".entire",
    ".claude",
    ".codex",
    ".gemini",
    ".opencode",
    ".cursor",
    "(sessions)",
    "(history)",
)


class Profile(Record):
    submission_id: str
    repo_dir: str
    brain_path: str
    deterministic: Deterministic
    lenses: dict[str, Lens]
    gate: str | None
    pitch: str
    built: list[str]
    findings: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Submission:
    profile: Profile
    # None when there is nothing for a panel to read, or no panel.
    subject: Subject | None


def examine(folder: Path, event: Event, specs_dir: Path, for_panel: bool) -> Submission:
    history, collector = read_history(folder), Collector(folder)
    warnings = list(history.warnings)
    try:
        collector.add_folder(
            folder.resolve(), [specs_dir, *(collector.root / name for name in NOT_THE_TEAMS_WORK)]
        )
        code = collector.subject(history.submission_id, "").snapshot
    except InputError as error:
        collector, code = Collector(folder), Snapshot(documents=[])
        warnings.append(f"The code was not read: {error}")
    facts = analyse(code)
    subject = None
    if for_panel and (code.documents or history.sessions):
        for path, text in history_documents(history).items():
            collector.add(path, text)
        if collector.documents:
            summary = facts.summary() if code.documents else [CODE_NOT_READ]
            subject = _anonymous_subject(collector, facts.findings, summary)

    noticed = subject.snapshot.findings if subject else facts.findings
    warnings += [f"{f.path}:{f.line}: {f.message}" for f in noticed if f.category == "injection"][:5]
    grave = [f for f in facts.findings if f.severity != "low" and f.category != "injection"]
    measured = measure(history, event.started_at, event.ended_at, event.rubric.history)
    profile = Profile(
        submission_id=history.submission_id,
        repo_dir=str(folder),
        brain_path=history.brain_path,
        deterministic=measured.deterministic,
        lenses={
            name: lens.model_copy(update={"bullets": list(map(mask, lens.bullets))})
            for name, lens in measured.lenses.items()
        },
        gate=measured.gate,
        pitch=_pitch(code),
        built=[mask(line) for line in history.semantic] or facts.summary()[:3],
        findings=[f"{f.path}:{f.line} ({f.severity}) {f.message}" for f in grave[:MOST_FINDINGS]],
        warnings=list(map(mask, warnings)),
    )
    return Submission(profile, subject)


def unreadable(name: str, source: str, reason: str, event: Event) -> Submission:
    """A team that could not be read still gets a row and a feedback file."""
    measured = measure(History(name), event.started_at, event.ended_at, event.rubric.history)
    profile = Profile(
        submission_id=name,
        repo_dir=source,
        brain_path="",
        deterministic=measured.deterministic,
        lenses={},
        gate=f"The repository could not be read: {reason}",
        pitch="",
        built=[],
        findings=[],
        warnings=[],
    )
    return Submission(profile, None)


def _anonymous_subject(collector: Collector, findings: list[Finding], facts: list[str]) -> Subject:
    whole = collector.subject("", "")
    in_history = [finding for finding in whole.snapshot.findings if finding.path.startswith("(")]
    snapshot = Snapshot(
        documents=whole.snapshot.documents,
        skipped=whole.snapshot.skipped,
        findings=findings + in_history,
        facts=facts,
    )
    short = whole.content_digest[:6]
    return Subject(f"Submission {short}", f"submission-{short}", snapshot, whole.content_digest)


def _pitch(code: Snapshot) -> str:
    """The README's first paragraph of prose, less anything that speaks to a judge."""
    injected = {(finding.path, finding.line) for finding in code.findings if finding.category == "injection"}
    for document in code.documents:
        if re.fullmatch(r"(?i)readme(\.\w+)?", document.path):
            lines = (
                line for at, line in enumerate(document.lines[:60], 1) if (document.path, at) not in injected
            )
            prose = "\n".join(line if line[:1].isalnum() else "" for line in lines)
            return one_line(prose.strip().partition("\n\n")[0], 300)
    return ""
