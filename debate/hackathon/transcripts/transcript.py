"""What one agent transcript says, bounded in size however long it is."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Dialect = Literal[
    "claude-code", "codex", "opencode", "gemini", "cursor", "copilot", "droid", "pi", "compact", "unknown"
]
ToolKind = Literal["shell", "edit", "read", "skill", "mcp", "subagent", "other"]


@dataclass(frozen=True)
class Utterance:
    role: Literal["human", "assistant"]
    # Clipped, and not yet masked.
    text: str
    at: datetime | None
    # In its transcript: the line, or the message's number in a dialect that is one document.
    line: int


@dataclass(frozen=True)
class EntireSignal:
    """One use of Entire's own tooling."""

    kind: Literal["skill", "cli", "mcp"]
    family: str
    line: int


@dataclass
class Tokens:
    # Uncached input only.
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_creation: int = 0


@dataclass
class Transcript:
    # With "unknown", the counts below mean "could not be read", not zero.
    dialect: Dialect = "unknown"
    session_id: str | None = None
    is_subagent: bool = False
    # In order of first use.
    models: list[str] = field(default_factory=list)
    started_at: datetime | None = None
    ended_at: datetime | None = None
    # Minutes since the epoch in which anything was recorded, so that idle time can be left out.
    active_minutes: set[int] = field(default_factory=set)
    # Exact, although `utterances` is a sample. Slash commands are not prompts.
    human_prompts: int = 0
    assistant_turns: int = 0
    # All zero in a dialect that records none.
    tokens: Tokens = field(default_factory=Tokens)
    tool_calls: Counter[ToolKind] = field(default_factory=Counter)
    signals: list[EntireSignal] = field(default_factory=list)
    bad_lines: int = 0
    # Claude Code records left out because they had been read elsewhere.
    repeated_records: int = 0
    utterances: list[Utterance] = field(default_factory=list)
    # The first few hundred of each, clipped and not yet masked.
    slash_commands: list[str] = field(default_factory=list)
    shell_commands: list[str] = field(default_factory=list)
    skill_calls: list[str] = field(default_factory=list)
    mcp_calls: list[str] = field(default_factory=list)
