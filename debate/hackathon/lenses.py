"""The lenses that are counted from a submission's history, and that no model can move."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Literal, NamedTuple

from debate.hackathon.board import MOST_ANCHORS, Deterministic, Lens
from debate.hackathon.history.model import History
from debate.hackathon.metrics import (
    GATED_TIMELINES,
    LEAST_EDITS,
    LEAST_MINUTES,
    LEAST_TURNS,
    LONGEST_PAUSE_MINUTES,
    TIMELINE_SCORES,
    Timeline,
    files_touched,
    is_substantial,
    metrics_of,
    minutes_at_work,
    time_on_task,
    timeline_of,
)
from debate.protocol.text import count, one_line

# effort_consistency is entire-judge's formula, over sessions or over commits.
# Commits are much further apart than a transcript's records.
LONGEST_COMMIT_PAUSE_MINUTES = 120
# Each step that is reached earns half a point.
SITTING_STEPS, TURN_STEPS, MINUTE_STEPS, FILE_STEPS = (1, 2, 4, 8), (5, 15, 40), (30, 120, 480), (10,)


@dataclass(frozen=True)
class Measured:
    deterministic: Deterministic
    lenses: dict[str, Lens]
    # Why the team is hard-gated, if it is.
    gate: str | None


def measure(
    history: History,
    started_at: datetime | None,
    ended_at: datetime | None,
    source: Literal["sessions", "git"],
) -> Measured:
    timeline = timeline_of(history, started_at, ended_at, by_sessions=source == "sessions")
    figures = metrics_of(history, timeline.category, timeline.reason)
    lenses = [_authenticity(timeline)]
    if source == "sessions":
        lenses += [
            _effort_in_sessions(history),
            _cli_awareness(history, figures),
            _agent_leverage(history, figures),
        ]
    else:
        lenses.append(_effort_in_commits(history))
    gate = timeline.reason if timeline.category in GATED_TIMELINES else None
    return Measured(figures, {lens.lens: lens for lens in lenses}, gate)


def _authenticity(timeline: Timeline) -> Lens:
    return Lens(
        lens="authenticity",
        score=TIMELINE_SCORES.get(timeline.category),
        verdict=timeline.reason,
        bullets=[bullet for bullet in timeline.bullets if bullet != timeline.reason],
        evidence=list(dict.fromkeys(timeline.evidence))[:MOST_ANCHORS],
        supported=timeline.category in TIMELINE_SCORES,
    )


def _cli_awareness(history: History, figures: Deterministic) -> Lens:
    histogram = figures.entire_signal_histogram
    signals, sessions = sum(histogram.values()), figures.entire_signal_sessions
    families = {key.partition(":")[2] for key in histogram}
    is_broad, is_habit = len(families - {"skill"}) >= 2, sessions >= 2
    if is_broad and is_habit:
        score = 5.0 if figures.entire_skill_invocations else 4.5
    elif is_broad or is_habit or (signals >= 3 and len(families) >= 2):
        score = 3.0
    else:
        score = 1.5 if signals else 0.0
    advice = {
        "Use two or more of Entire's capabilities, such as `entire graph` and `entire brain`.": is_broad,
        "Use Entire's tools in more than one working session.": is_habit,
        "Call the `/entire` skill from your agent.": bool(figures.entire_skill_invocations),
    }
    used = f"Entire's tools were used {count(signals, 'time')}, in {count(sessions, 'session')}."
    return Lens(
        lens="cli_awareness",
        score=score,
        verdict=used if signals else "No use of Entire's skill, command line or MCP tools was recorded.",
        bullets=_tally("Uses", histogram) + [line for line, is_done in advice.items() if not is_done],
        evidence=figures.entire_signal_evidence or [s.id for s in history.sessions[:MOST_ANCHORS]],
        supported=True,
    )


def _agent_leverage(history: History, figures: Deterministic) -> Lens:
    sessions = history.sessions
    calls: Counter[str] = sum((session.tool_calls for session in sessions), Counter())
    bullets = _tally("Sessions by agent", figures.agent_histogram)
    bullets += _tally("Sessions by model", Counter(model for s in sessions for model in s.models))
    bullets += _tally("Tool calls", calls)
    if figures.input_tokens or figures.output_tokens:
        bullets.append(f"Tokens: {figures.input_tokens:,} in and {figures.output_tokens:,} out.")
    verdict = (
        f"{count(figures.human_prompts, 'prompt')} led to {count(calls.total(), 'tool call')},"
        f" mostly with {figures.primary_agent or 'sub-agents'}."
    )
    return Lens(
        lens="agent_leverage",
        verdict=verdict if sessions else "No agent session was recorded.",
        bullets=bullets,
        evidence=[session.id for session in sessions[:MOST_ANCHORS]],
        supported=bool(sessions),
    )


def _tally(title: str, amounts: dict[str, int]) -> list[str]:
    listed = ", ".join(
        f"{one_line(name, 60)} ({amount:,})" for name, amount in Counter(amounts).most_common(8)
    )
    return [f"{title}: {listed}."] if listed else []


class _EffortPart(NamedTuple):
    noun: str
    amount: int
    steps: tuple[int, ...]

    @property
    def points(self) -> float:
        return 0.5 * sum(self.amount >= step for step in self.steps)

    @property
    def bullet(self) -> str:
        following = next((step for step in self.steps if step > self.amount), None)
        more = f"; the next half point comes at {following}" if following else ""
        return f"{count(self.amount, self.noun)}: {self.points:g} of {len(self.steps) / 2:g} points{more}."


def _effort_in_sessions(history: History) -> Lens:
    counted = list(filter(is_substantial, history.sessions))
    parts = [
        _EffortPart("working session", len(counted), SITTING_STEPS),
        _EffortPart("turn", sum(session.turns for session in counted), TURN_STEPS),
        _EffortPart("active minute", time_on_task(counted), MINUTE_STEPS),
        _EffortPart("touched file", len(files_touched(counted)), FILE_STEPS),
    ]
    notes = [f"Pauses of more than {LONGEST_PAUSE_MINUTES} minutes are not counted."]
    if others := len(history.sessions) - len(counted):
        notes.append(
            f"{count(others, 'trivial or sub-agent session')} earned nothing; a working session has"
            f" {LEAST_TURNS} turns, {LEAST_EDITS} edits or {LEAST_MINUTES} active minutes."
        )
    return _effort_lens(parts, notes, [session.id for session in counted or history.sessions])


def _effort_in_commits(history: History) -> Lens:
    counted = [commit for commit in history.commits if commit.files]
    minutes = [int(commit.at.timestamp() // 60) for commit in counted]
    breaks = sum(later - earlier > LONGEST_COMMIT_PAUSE_MINUTES for earlier, later in pairwise(minutes))
    parts = [
        _EffortPart("sitting", breaks + bool(counted), SITTING_STEPS),
        _EffortPart("commit", len(counted), TURN_STEPS),
        _EffortPart("active minute", minutes_at_work(minutes, LONGEST_COMMIT_PAUSE_MINUTES), MINUTE_STEPS),
        _EffortPart("touched file", len({path for commit in counted for path in commit.files}), FILE_STEPS),
    ]
    note = (
        f"A sitting ends after {LONGEST_COMMIT_PAUSE_MINUTES} minutes without a commit, so commit as you go."
    )
    return _effort_lens(parts, [note], [commit.sha[:12] for commit in counted])


def _effort_lens(parts: list[_EffortPart], notes: list[str], anchors: list[str]) -> Lens:
    *first, last = (count(part.amount, part.noun) for part in parts)
    return Lens(
        lens="effort_consistency",
        score=min(sum(part.points for part in parts), 5.0),
        verdict=f"{', '.join(first)} and {last}.",
        bullets=[part.bullet for part in parts] + notes,
        evidence=anchors[:MOST_ANCHORS],
        supported=True,
    )
