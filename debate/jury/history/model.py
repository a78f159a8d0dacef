"""A submission's history, bounded in size however large its transcripts are."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Utterance:
    role: Literal["human", "assistant"]
    # Clipped, and not yet masked.
    text: str
    at: datetime | None
    # In its transcript: the line, or the message's number in a dialect that is one document.
    line: int


@dataclass(frozen=True)
class Commit:
    sha: str
    at: datetime
    subject: str


@dataclass
class AgentSession:
    id: str
    agent: str
    started_at: datetime | None
    ended_at: datetime | None
    # In order. A long session keeps a sample that includes its end and whatever sounds like a warning.
    utterances: list[Utterance]


@dataclass
class History:
    submission_id: str
    brain_path: str = ""
    # Oldest first, each once.
    sessions: list[AgentSession] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    # From a brain export: its active facts, and a digest of its semantic layer, a line each.
    facts: list[str] = field(default_factory=list)
    semantic: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
