"""The effort_consistency lens: entire-judge's formula, over sessions or over commits."""

from itertools import pairwise
from typing import NamedTuple

from debate.hackathon.board import MOST_ANCHORS, Lens
from debate.hackathon.history.model import History
from debate.hackathon.metrics import (
    LEAST_EDITS,
    LEAST_MINUTES,
    LEAST_TURNS,
    LONGEST_PAUSE_MINUTES,
    files_touched,
    is_substantial,
    minutes_at_work,
    time_on_task,
)
from debate.protocol.text import count

# Commits are much further apart than a transcript's records.
LONGEST_COMMIT_PAUSE_MINUTES = 120
# Each step that is reached earns half a point.
SITTING_STEPS, TURN_STEPS, MINUTE_STEPS, FILE_STEPS = (1, 2, 4, 8), (5, 15, 40), (30, 120, 480), (10,)


class Part(NamedTuple):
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


def effort_in_sessions(history: History) -> Lens:
    counted = list(filter(is_substantial, history.sessions))
    parts = [
        Part("working session", len(counted), SITTING_STEPS),
        Part("turn", sum(session.turns for session in counted), TURN_STEPS),
        Part("active minute", time_on_task(counted), MINUTE_STEPS),
        Part("touched file", len(files_touched(counted)), FILE_STEPS),
    ]
    notes = [f"Pauses of more than {LONGEST_PAUSE_MINUTES} minutes are not counted."]
    if others := len(history.sessions) - len(counted):
        notes.append(
            f"{count(others, 'trivial or sub-agent session')} earned nothing; a working session has"
            f" {LEAST_TURNS} turns, {LEAST_EDITS} edits or {LEAST_MINUTES} active minutes."
        )
    return _lens(parts, notes, [session.id for session in counted or history.sessions])


def effort_in_commits(history: History) -> Lens:
    counted = [commit for commit in history.commits if commit.files]
    minutes = [int(commit.at.timestamp() // 60) for commit in counted]
    breaks = sum(later - earlier > LONGEST_COMMIT_PAUSE_MINUTES for earlier, later in pairwise(minutes))
    parts = [
        Part("sitting", breaks + bool(counted), SITTING_STEPS),
        Part("commit", len(counted), TURN_STEPS),
        Part("active minute", minutes_at_work(minutes, LONGEST_COMMIT_PAUSE_MINUTES), MINUTE_STEPS),
        Part("touched file", len({path for commit in counted for path in commit.files}), FILE_STEPS),
    ]
    note = (
        f"A sitting ends after {LONGEST_COMMIT_PAUSE_MINUTES} minutes without a commit, so commit as you go."
    )
    return _lens(parts, [note], [commit.sha[:12] for commit in counted])


def _lens(parts: list[Part], notes: list[str], anchors: list[str]) -> Lens:
    *first, last = (count(part.amount, part.noun) for part in parts)
    return Lens(
        lens="effort_consistency",
        score=min(sum(part.points for part in parts), 5.0),
        verdict=f"{', '.join(first)} and {last}.",
        bullets=[part.bullet for part in parts] + notes,
        evidence=anchors[:MOST_ANCHORS],
        supported=True,
    )
