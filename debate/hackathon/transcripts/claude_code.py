"""Claude Code, in which most `user` records are not something a person typed."""

import re

from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.markup import inside, without_elements
from debate.hackathon.transcripts.recorder import Recorder
from debate.hackathon.transcripts.values import Json, as_count, as_object, as_text, text_blocks, visible_text

NOTICES = (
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
USAGE_KEYS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
# Fragments of a message lie close together, so older messages can be forgotten.
MESSAGES_REMEMBERED = 256


def read_user_content(recorder: Recorder, content: object) -> None:
    typed = []
    for block in text_blocks(content):
        text = without_elements(block, *list(dict.fromkeys(INJECTED_TAG.findall(block)))[:MOST_INJECTED_TAGS])
        if text.startswith(("<command-name>", "<command-message>")):
            name, words = inside(text, "command-name") or "", inside(text, "command-args") or ""
            recorder.slash_command(f"{name.strip()} {words.strip()}".strip())
        elif text and not text.startswith(NOTICES):
            typed.append(text)
    recorder.prompt("\n".join(typed))


class ClaudeCode(DialectReader):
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
            read_user_content(recorder, message.get("content"))

    def _read_assistant(self, message: Json, visible: bool) -> None:
        if message.get("model") == "<synthetic>":
            return
        message_id = as_text(message.get("id"))
        self.recorder.model(message.get("model"))
        if visible:
            self.recorder.reply(visible_text(message.get("content")), message_id)
        self.read_tool_calls(message.get("content"))
        if usage := as_object(message.get("usage")):
            self._count_usage(message_id, [as_count(usage.get(key)) for key in USAGE_KEYS])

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
