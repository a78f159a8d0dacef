"""Claude Code's transcripts, and the two dialects that reuse its content blocks."""

import re

from debate.hackathon.transcripts.recorder import DialectReader, Recorder
from debate.hackathon.transcripts.values import (
    Json,
    as_count,
    as_object,
    as_text,
    inside_element,
    text_blocks,
    visible_text,
    without_elements,
)

CLAUDE_NOTICES = (
    "<local-command-stdout>",
    "<local-command-stderr>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "[Request interrupted by user",
)
INJECTED_TAG = re.compile(r"<(system-reminder|local-command-caveat|ide_\w+)>")
MOST_INJECTED_TAGS = 20
CLAUDE_USAGE_KEYS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
# Fragments of a message lie close together, so older messages can be forgotten.
MESSAGES_REMEMBERED = 256


def _read_user_content(recorder: Recorder, content: object) -> None:
    typed = []
    for block in text_blocks(content):
        text = without_elements(block, *list(dict.fromkeys(INJECTED_TAG.findall(block)))[:MOST_INJECTED_TAGS])
        if text.startswith(("<command-name>", "<command-message>")):
            name, words = (
                inside_element(text, "command-name") or "",
                inside_element(text, "command-args") or "",
            )
            recorder.slash_command(f"{name.strip()} {words.strip()}".strip())
        elif text and not text.startswith(CLAUDE_NOTICES):
            typed.append(text)
    recorder.prompt("\n".join(typed))


class ClaudeCode(DialectReader):
    """Claude Code, in which most `user` records are not something a person typed."""

    dialect = "claude-code"

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self.usage_by_message: dict[str, list[int]] = {}
        self.has_main_thread = False

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)

    def read(self, record: Json) -> None:
        recorder = self.recorder
        if uuid := as_text(record.get("uuid")):
            if uuid in recorder.seen:
                recorder.transcript.repeated_records += 1
                return
            recorder.seen.add(uuid)
        recorder.session_id(record.get("sessionId"))
        recorder.time(record.get("timestamp"))
        kind = record.get("type")
        if kind not in ("user", "assistant"):
            return
        sidechain = record.get("isSidechain") is True
        self.has_main_thread |= not sidechain
        recorder.transcript.is_subagent = not self.has_main_thread
        message = as_object(record.get("message"))
        if kind == "assistant":
            self._read_assistant(message, visible=not (sidechain and self.has_main_thread))
        elif not (
            sidechain or record.get("isMeta") or record.get("isCompactSummary") or "planContent" in record
        ):
            _read_user_content(recorder, message.get("content"))

    def _read_assistant(self, message: Json, visible: bool) -> None:
        if message.get("model") == "<synthetic>":
            return
        message_id = as_text(message.get("id"))
        self.recorder.model(message.get("model"))
        if visible:
            self.recorder.reply(visible_text(message.get("content")), message_id)
        self.read_tool_calls(message.get("content"))
        if usage := as_object(message.get("usage")):
            self._count_usage(message_id, [as_count(usage.get(key)) for key in CLAUDE_USAGE_KEYS])

    def _count_usage(self, message_id: str, usage: list[int]) -> None:
        """Every fragment repeats its message's usage, and the last one is right."""
        self.recorder.tokens(*usage)
        if earlier := self.usage_by_message.pop(message_id, None):
            tokens = self.recorder.transcript.tokens
            tokens.input -= earlier[0]
            tokens.output -= earlier[1]
            tokens.cache_read -= earlier[2]
            tokens.cache_creation -= earlier[3]
        if message_id:
            self.usage_by_message[message_id] = usage
        if len(self.usage_by_message) > MESSAGES_REMEMBERED:
            del self.usage_by_message[next(iter(self.usage_by_message))]


class Droid(DialectReader):
    """Factory Droid: Claude Code's blocks inside `message` records."""

    dialect = "droid"

    @staticmethod
    def recognises(record: Json) -> bool:
        kind = record.get("type")
        return kind == "session_start" or (kind == "message" and isinstance(record.get("message"), dict))

    def read(self, record: Json) -> None:
        recorder, message = self.recorder, as_object(record.get("message"))
        recorder.time(record.get("timestamp"))
        if record.get("type") == "session_start":
            recorder.session_id(record.get("id"))
        elif message.get("role") == "user":
            _read_user_content(recorder, message.get("content"))
        elif message.get("role") == "assistant":
            recorder.model(message.get("model"))
            recorder.reply(visible_text(message.get("content")))
            self.read_tool_calls(message.get("content"))
            recorder.tokens(*map(as_object(message.get("usage")).get, CLAUDE_USAGE_KEYS))


class Compact(DialectReader):
    """Entire's own normal form, which keeps the original agent's tool names and wrappers."""

    dialect = "compact"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "v" in record and "agent" in record and "cli_version" in record

    def read(self, record: Json) -> None:
        recorder, content = self.recorder, record.get("content")
        recorder.time(record.get("ts"))
        if record.get("type") == "user":
            _read_user_content(recorder, content)
        elif record.get("type") == "assistant":
            recorder.reply(visible_text(content), as_text(record.get("id")))
            self.read_tool_calls(content)
            recorder.tokens(record.get("input_tokens"), record.get("output_tokens"), 0, 0)
