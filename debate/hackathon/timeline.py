"""Whether the work was done during the event."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from debate.hackathon.history.model import AgentSession, Commit, History
from debate.hackathon.metrics import is_substantial
from debate.protocol.text import count

SCORES = {
    "insufficient_brain": 0.0,
    "no_session_history": 0.5,
    "predates_event": 1.5,
    "mixed": 3.0,
    "clean_start": 4.5,
}
GATED = {"insufficient_brain", "no_session_history", "predates_event"}
# About 200 lines: more than a set-up commit, less than a project.
SUBSTANTIAL_BYTES = 8_000


@dataclass
class Timeline:
    category: str
    reason: str
    bullets: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)


def timeline_of(
    history: History, started_at: datetime | None, ended_at: datetime | None, by_sessions: bool
) -> Timeline:
    commits = history.commits
    sessions = history.sessions if by_sessions else []
    timed = [session for session in sessions if session.started_at]
    if not started_at:
        return Timeline("unscored", "No start time was given, so nothing can be called early.")
    if not by_sessions and not commits:
        return Timeline(
            "insufficient_brain", "The repository has no commits.", ["Commit and push your work."]
        )
    if by_sessions and not timed:
        return _unrecorded(history)
    # Trying the tools out the night before is not work on the project.
    timed = [s for s in timed if s.files_touched or is_substantial(s)] or timed
    during = [commit for commit in commits if commit.at >= started_at]
    timeline = Timeline("clean_start", f"The work began after the start, {_clock(started_at)}.")
    _note_early(timeline, timed, commits, started_at)
    if ended_at:
        _note_late(timeline, timed, commits, ended_at)
    if by_sessions:
        all_early = all(s.ended_at and s.ended_at < started_at for s in timed)
        predates = all_early and _growth(during) < SUBSTANTIAL_BYTES
    else:
        predates = not during
    if predates:
        timeline.category = "predates_event"
        kind = "recorded session ended" if by_sessions else "commit was made"
        timeline.reason = f"Every {kind} before the start, {_clock(started_at)}."
    elif timeline.bullets:
        timeline.category, timeline.reason = "mixed", timeline.bullets[0]
    if timeline.category != "clean_start":
        timeline.bullets.append(
            "Keep the work inside the event's hours, and say in the README what lies outside."
        )
    if timed and timed[0].started_at:
        timeline.bullets.append(f"The first session began at {_clock(timed[0].started_at)}.")
        timeline.evidence.append(timed[0].id)
    if commits:
        timeline.bullets.append(f"{len(during):,} of {count(len(commits), 'commit')} came after the start.")
        timeline.evidence.append(commits[0].sha[:12])
    if timeline.category == "clean_start" and len(during) < len(commits):
        timeline.bullets.append("The earlier commits hold little or no code, and count as setting up.")
    return timeline


def _unrecorded(history: History) -> Timeline:
    advice = ["Run `entire enable` before you begin, and push the checkpoint refs along with your code."]
    evidence = [commit.sha[:12] for commit in history.commits[:1]]
    if not history.sessions:
        return Timeline("insufficient_brain", "No agent session was recorded.", advice, evidence)
    category = "no_session_history" if history.commits else "insufficient_brain"
    return Timeline(category, "No recorded session has a time.", advice, [history.sessions[0].id, *evidence])


def _note_early(
    timeline: Timeline, sessions: list[AgentSession], commits: list[Commit], start: datetime
) -> None:
    if early := [session for session in sessions if session.started_at and session.started_at < start]:
        timeline.bullets.append(f"{count(len(early), 'session')} began before the start, {_clock(start)}.")
        timeline.evidence += [session.id for session in early[:2]]
    before = [commit for commit in commits if commit.at < start]
    if (size := _growth(before)) >= SUBSTANTIAL_BYTES:
        largest = max(before, key=lambda commit: commit.code_growth)
        timeline.bullets.append(
            f"{size / 1000:,.0f} kB of code, {size / max(size, _growth(commits)):.0%} of the project, was"
            f" committed before the start; the largest part is {largest.sha[:12]}, of {_clock(largest.at)}."
        )
        timeline.evidence.append(largest.sha[:12])


def _note_late(
    timeline: Timeline, sessions: list[AgentSession], commits: list[Commit], end: datetime
) -> None:
    late = [commit for commit in commits if commit.at > end and commit.changes_code]
    if late:
        timeline.bullets.append(
            f"{count(len(late), 'commit')} changed code after the end, {_clock(end)};"
            f" the last is {late[-1].sha[:12]}, of {_clock(late[-1].at)}."
        )
        timeline.evidence.append(late[-1].sha[:12])
    if overrun := [session for session in sessions if _prompted_after(session, end)]:
        timeline.bullets.append(f"{count(len(overrun), 'session')} went on after the end, {_clock(end)}.")
        timeline.evidence.append(overrun[-1].id)


def _prompted_after(session: AgentSession, end: datetime) -> bool:
    """An agent that finishes its answer after the bell is not the team working on."""
    prompts = [said.at for said in session.utterances if said.role == "human" and said.at]
    last = max(prompts, default=session.ended_at)
    return bool(last and last > end)


def _growth(commits: list[Commit]) -> int:
    return sum(commit.code_growth for commit in commits)


def _clock(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
