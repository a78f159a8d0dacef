"""Builds a Transcript from what a dialect finds in each record."""

from abc import ABC, abstractmethod
from datetime import datetime
from typing import ClassVar

from debate.hackathon.transcripts.sample import TEXT_LIMIT, UtteranceSample, clip
from debate.hackathon.transcripts.tools import (
    cli_families,
    mcp_family,
    shell_command,
    skill_family,
    tool_kind,
)
from debate.hackathon.transcripts.transcript import Dialect, EntireSignal, Transcript, Utterance
from debate.hackathon.transcripts.values import Json, as_count, as_object, as_objects, as_text, as_time
from debate.hackathon.transcripts.warnings import find_warning

MOST_LISTED = 300
LONGEST_NAME = 200


class Recorder:
    def __init__(self, seen: set[str]) -> None:
        self.transcript = Transcript()
        self.seen = seen
        # The place and time of the record being read.
        self.line = 0
        self.at: datetime | None = None
        self._sample = UtteranceSample()
        self._fragments: list[str] = []
        self._turn_id = ""
        self._turn_start: tuple[datetime | None, int] = (None, 0)

    def time(self, value: object) -> None:
        self.at = at = as_time(value)
        if at is None:
            return
        transcript = self.transcript
        transcript.active_minutes.add(int(at.timestamp()) // 60)
        if transcript.started_at is None or at < transcript.started_at:
            transcript.started_at = at
        if transcript.ended_at is None or at > transcript.ended_at:
            transcript.ended_at = at

    def session_id(self, value: object) -> None:
        if self.transcript.session_id is None:
            self.transcript.session_id = _storable(as_text(value), limit=LONGEST_NAME) or None

    def model(self, value: object) -> None:
        if (name := as_text(value)) and name not in self.transcript.models:
            _list(self.transcript.models, name)

    def tokens(self, uncached: object, output: object, cache_read: object, cache_creation: object) -> None:
        tokens = self.transcript.tokens
        tokens.input += as_count(uncached)
        tokens.output += as_count(output)
        tokens.cache_read += as_count(cache_read)
        tokens.cache_creation += as_count(cache_creation)

    def prompt(self, text: str) -> None:
        text = text.strip()
        # A sub-agent's prompts were written by its parent.
        if not text or self.transcript.is_subagent:
            return
        # Any other leading slash may as well be a path or a route.
        if text.startswith("/") and skill_family(text):
            self.slash_command(text)
            return
        self._end_turn()
        self.transcript.human_prompts += 1
        self._sample.add_prompt(Utterance("human", _storable(text), self.at, self.line))

    def forget_prompts(self) -> None:
        """For a dialect that turns out to have a better record of them."""
        self.transcript.human_prompts = 0
        self.transcript.slash_commands.clear()
        self.transcript.signals = [signal for signal in self.transcript.signals if signal.kind != "skill"]
        self._sample.forget_prompts()

    def slash_command(self, text: str) -> None:
        _list(self.transcript.slash_commands, text)
        if family := skill_family(text):
            self.transcript.signals.append(EntireSignal("skill", family, self.line))

    def reply(self, text: str, message_id: str = "") -> None:
        """Successive fragments with one message id make one turn."""
        if not (text := text.strip()):
            return
        if not message_id or message_id != self._turn_id or len(self._fragments) >= MOST_LISTED:
            self._end_turn()
        if not self._fragments:
            self._turn_id, self._turn_start = message_id, (self.at, self.line)
        self._fragments.append(text)

    def tool_call(self, name: object, arguments: object) -> None:
        transcript, tool, given = self.transcript, as_text(name), as_object(arguments)
        kind = tool_kind(tool)
        if kind == "shell":
            command = shell_command(given)
            _list(transcript.shell_commands, command)
            transcript.signals += [EntireSignal("cli", found, self.line) for found in cli_families(command)]
        elif kind == "skill":
            skill = as_text(given.get("skill") or given.get("name"))
            _list(transcript.skill_calls, skill)
            if family := skill_family(skill):
                transcript.signals.append(EntireSignal("skill", family, self.line))
        elif kind in ("mcp", "other") and (family := mcp_family(tool)):
            # Not every agent marks its MCP tools with a prefix.
            kind = "mcp"
            transcript.signals.append(EntireSignal("mcp", family, self.line))
        if kind == "mcp":
            _list(transcript.mcp_calls, tool)
        transcript.tool_calls[kind] += 1

    def finish(self) -> Transcript:
        self._end_turn()
        self.transcript.utterances = self._sample.chosen()
        return self.transcript

    def _end_turn(self) -> None:
        if not self._fragments:
            return
        text = "\n\n".join(self._fragments)
        self._fragments.clear()
        warning_at = find_warning(text)
        self.transcript.assistant_turns += 1
        turn = Utterance("assistant", _storable(text, around=warning_at or 0), *self._turn_start)
        self._sample.add_turn(turn, warns=warning_at is not None)


def _storable(text: str, around: int = 0, limit: int = TEXT_LIMIT) -> str:
    # JSON can hold half an emoji, which could not be written to a file later.
    return clip(text, around, limit).encode(errors="replace").decode()


def _list(listed: list[str], text: str) -> None:
    if text and len(listed) < MOST_LISTED:
        listed.append(_storable(text))


class DialectReader(ABC):
    """Tells the recorder what each record of one agent's transcripts holds."""

    dialect: ClassVar[Dialect]

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        recorder.transcript.dialect = self.dialect

    @staticmethod
    @abstractmethod
    def recognises(record: Json) -> bool: ...

    @abstractmethod
    def read(self, record: Json) -> None:
        """Takes one line, or one message of a document."""

    def read_tool_calls(self, content: object) -> None:
        for block in as_objects(content):
            if block.get("type") in ("tool_use", "toolCall"):
                self.recorder.tool_call(block.get("name"), block.get("input") or block.get("arguments"))
