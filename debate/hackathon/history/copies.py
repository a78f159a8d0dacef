"""A session as one checkpoint, or one entry of a brain export, recorded it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, BinaryIO

from debate.hackathon.transcripts.values import as_text, as_time


@dataclass(frozen=True)
class Stored:
    """A transcript, not yet read."""

    # Equal names mean equal content.
    name: str
    # Empty if any of them is missing from this clone.
    chunks: list[Callable[[], BinaryIO]]
    # Only one checkpoint's share, where the usual transcript is the whole session so far.
    is_share: bool = False


@dataclass
class SessionCopy:
    checkpoint: str
    metadata: dict[str, Any]
    # Best first.
    transcripts: list[Stored] = field(default_factory=list)
    prompts: Callable[[], bytes] = bytes

    @property
    def session_id(self) -> str:
        return as_text(self.metadata.get("session_id"))[:200] or f"checkpoint-{self.checkpoint}"

    @property
    def created_at(self) -> datetime | None:
        return as_time(self.metadata.get("created_at"))
