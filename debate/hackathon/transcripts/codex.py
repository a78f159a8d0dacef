"""Codex, which stores each prompt twice and each final answer three times."""

from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.transcript import Tokens
from debate.hackathon.transcripts.values import (
    Json,
    as_count,
    as_object,
    as_text,
    parse_object,
    text_blocks,
    visible_text,
)

INJECTED = ("# AGENTS.md", "<environment_context>", "<turn_aborted>", "<user_instructions>")


class Codex(DialectReader):
    dialect = "codex"
    has_prompt_events = False

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")

    def read(self, record: Json) -> None:
        self.recorder.time(record.get("timestamp"))
        payload = as_object(record.get("payload"))
        match record.get("type"), payload.get("type"):
            case "response_item", "message":
                self._read_message(payload)
            case "response_item", "function_call" | "custom_tool_call":
                self._read_call(payload)
            case "response_item", "local_shell_call":
                self.recorder.tool_call("local_shell", payload.get("action"))
            case "event_msg", "user_message":
                if not self.has_prompt_events:
                    self.has_prompt_events = True
                    self.recorder.forget_prompts()
                self.recorder.prompt(as_text(payload.get("message")))
            case "event_msg", "token_count":
                self._read_running_total(as_object(as_object(payload.get("info")).get("total_token_usage")))
            case "turn_context", _:
                self.recorder.model(payload.get("model"))
            case "session_meta", _:
                self.recorder.session_id(payload.get("id"))
                self.recorder.transcript.is_subagent |= "subagent" in as_object(payload.get("source"))

    def _read_message(self, message: Json) -> None:
        if message.get("role") == "assistant":
            self.recorder.reply(visible_text(message.get("content")))
        elif message.get("role") == "user" and not self.has_prompt_events:
            blocks = text_blocks(message.get("content"))
            self.recorder.prompt("\n".join(text for text in blocks if not text.lstrip().startswith(INJECTED)))

    def _read_call(self, call: Json) -> None:
        name = as_text(call.get("name"))
        if (namespace := as_text(call.get("namespace"))).startswith("mcp__"):
            name = f"{namespace.removesuffix('__')}__{name}"
        # A model can write malformed arguments, and the call was still made.
        self.recorder.tool_call(name, parse_object(as_text(call.get("arguments"))))

    def _read_running_total(self, usage: Json) -> None:
        if usage:
            cached = as_count(usage.get("cached_input_tokens"))
            uncached = max(0, as_count(usage.get("input_tokens")) - cached)
            self.recorder.transcript.tokens = Tokens(uncached, as_count(usage.get("output_tokens")), cached)
