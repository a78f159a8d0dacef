"""The transcripts of Codex, Copilot, Cursor, Gemini, OpenCode and Pi."""

from debate.hackathon.transcripts.recorder import DialectReader, Recorder
from debate.hackathon.transcripts.transcript import Tokens
from debate.hackathon.transcripts.values import (
    Json,
    as_count,
    as_object,
    as_objects,
    as_text,
    inside_element,
    parse_object,
    text_blocks,
    visible_text,
    without_elements,
)

CODEX_INJECTED = ("# AGENTS.md", "<environment_context>", "<turn_aborted>", "<user_instructions>")

COPILOT_USAGE_KEYS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")

PI_USAGE_KEYS = ("input", "output", "cacheRead", "cacheWrite")


class Codex(DialectReader):
    """Codex, which stores each prompt twice and each final answer three times."""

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
            self.recorder.prompt(
                "\n".join(text for text in blocks if not text.lstrip().startswith(CODEX_INJECTED))
            )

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


class Copilot(DialectReader):
    """Copilot CLI: a log of events, each with its `data`."""

    dialect = "copilot"

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self.usage_by_source: dict[str, list[int]] = {}

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("session.start", "user.message", "assistant.message")

    def read(self, record: Json) -> None:
        recorder, data = self.recorder, as_object(record.get("data"))
        recorder.time(record.get("timestamp"))
        match record.get("type"):
            case "session.start":
                recorder.session_id(data.get("sessionId"))
            case "session.model_change":
                recorder.model(data.get("newModel"))
            case "user.message":
                wrapped = as_text(data.get("transformedContent"))
                typed = as_text(data.get("content")).strip()
                recorder.prompt(typed or without_elements(wrapped, "current_datetime", "reminder"))
            case "assistant.message":
                recorder.model(data.get("model"))
                recorder.reply(as_text(data.get("content")))
                for request in as_objects(data.get("toolRequests")):
                    recorder.tool_call(request.get("name"), request.get("arguments"))
                self._count_usage("messages", data)
            case "session.usage_record":
                self._count_usage("records", as_object(data.get("usage")))
            case "session.shutdown":
                for model, metrics in as_object(data.get("modelMetrics")).items():
                    recorder.model(model)
                    self._count_usage("shutdown", as_object(as_object(metrics).get("usage") or metrics))

    def _count_usage(self, source: str, usage: Json) -> None:
        """The sources describe the same calls and each can be incomplete, so the largest total stands."""
        totals = self.usage_by_source.setdefault(source, [0] * len(COPILOT_USAGE_KEYS))
        for index, key in enumerate(COPILOT_USAGE_KEYS):
            totals[index] += as_count(usage.get(key))
        self.recorder.transcript.tokens = Tokens(*map(max, zip(*self.usage_by_source.values(), strict=True)))


class Cursor(DialectReader):
    """Cursor, which records no times, ids, models or tokens."""

    dialect = "cursor"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "role" in record and isinstance(record.get("message"), dict)

    def read(self, record: Json) -> None:
        content = as_object(record.get("message")).get("content")
        text = visible_text(content)
        if record.get("role") == "user":
            query = inside_element(text, "user_query")
            self.recorder.prompt(without_elements(text, "timestamp") if query is None else query)
        elif record.get("role") == "assistant":
            self.recorder.reply(text.rstrip().removesuffix("[REDACTED]"))
            self.read_tool_calls(content)


class Gemini(DialectReader):
    """Gemini CLI: one document with a flat list of messages."""

    dialect = "gemini"

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("user", "gemini", "info")

    def read(self, record: Json) -> None:
        recorder = self.recorder
        recorder.time(record.get("timestamp"))
        if record.get("type") == "user":
            recorder.prompt(visible_text(record.get("content")))
        elif record.get("type") == "gemini":
            recorder.model(record.get("model"))
            recorder.reply(visible_text(record.get("content")))
            for call in as_objects(record.get("toolCalls")):
                recorder.tool_call(call.get("name"), call.get("args"))
            tokens = as_object(record.get("tokens"))
            # Gemini counts cached tokens as part of the input.
            cached = as_count(tokens.get("cached"))
            recorder.tokens(as_count(tokens.get("input")) - cached, tokens.get("output"), cached, 0)


class OpenCode(DialectReader):
    """OpenCode: one document whose messages each have `info` and `parts`."""

    dialect = "opencode"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "info" in record and "parts" in record

    def read(self, record: Json) -> None:
        recorder, info = self.recorder, as_object(record.get("info"))
        times = as_object(info.get("time"))
        recorder.time(times.get("created"))
        parts = as_objects(record.get("parts"))
        text = visible_text([part for part in parts if part.get("type") and not part.get("synthetic")])
        if info.get("role") == "user":
            recorder.prompt(text)
        elif info.get("role") == "assistant":
            recorder.model(info.get("modelID"))
            if info.get("summary") is not True:
                recorder.reply(text)
            for part in parts:
                if part.get("type") == "tool":
                    recorder.tool_call(part.get("tool"), as_object(part.get("state")).get("input"))
            tokens = as_object(info.get("tokens"))
            cache = as_object(tokens.get("cache"))
            recorder.tokens(tokens.get("input"), tokens.get("output"), cache.get("read"), cache.get("write"))
        recorder.time(times.get("completed"))


class Pi(DialectReader):
    """Pi. Its records form a tree, and abandoned branches are read too because the work happened."""

    dialect = "pi"

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session" and "version" in record

    def read(self, record: Json) -> None:
        recorder, message = self.recorder, as_object(record.get("message"))
        recorder.time(record.get("timestamp"))
        if record.get("type") == "session":
            recorder.session_id(record.get("id"))
        elif record.get("type") == "model_change":
            recorder.model(record.get("modelId"))
        elif message.get("role") == "user":
            recorder.prompt(visible_text(message.get("content")))
        elif message.get("role") == "assistant":
            recorder.model(message.get("model"))
            recorder.reply(visible_text(message.get("content")))
            self.read_tool_calls(message.get("content"))
            recorder.tokens(*map(as_object(message.get("usage")).get, PI_USAGE_KEYS))
