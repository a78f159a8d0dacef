"""The lenses that are counted from a submission's history, and that no model can move."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from debate.hackathon.board import MOST_ANCHORS, Deterministic, Lens
from debate.hackathon.effort import effort_in_commits, effort_in_sessions
from debate.hackathon.history.model import History
from debate.hackathon.metrics import metrics_of
from debate.hackathon.timeline import GATED, SCORES, Timeline, timeline_of
from debate.protocol.text import count, one_line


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
        lenses += [effort_in_sessions(history), _cli_awareness(history, figures), _leverage(history, figures)]
    else:
        lenses.append(effort_in_commits(history))
    gate = timeline.reason if timeline.category in GATED else None
    return Measured(figures, {lens.lens: lens for lens in lenses}, gate)


def _authenticity(timeline: Timeline) -> Lens:
    return Lens(
        lens="authenticity",
        score=SCORES.get(timeline.category),
        verdict=timeline.reason,
        bullets=[bullet for bullet in timeline.bullets if bullet != timeline.reason],
        evidence=list(dict.fromkeys(timeline.evidence))[:MOST_ANCHORS],
        supported=timeline.category in SCORES,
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


def _leverage(history: History, figures: Deterministic) -> Lens:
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
