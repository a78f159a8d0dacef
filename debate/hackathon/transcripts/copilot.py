"""Copilot CLI: a log of events, each with its `data`."""

from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.markup import without_elements
from debate.hackathon.transcripts.recorder import Recorder
from debate.hackathon.transcripts.transcript import Tokens
from debate.hackathon.transcripts.values import Json, as_count, as_object, as_objects, as_text

USAGE_KEYS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Copilot(DialectReader):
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
        totals = self.usage_by_source.setdefault(source, [0] * len(USAGE_KEYS))
        for index, key in enumerate(USAGE_KEYS):
            totals[index] += as_count(usage.get(key))
        self.recorder.transcript.tokens = Tokens(*map(max, zip(*self.usage_by_source.values(), strict=True)))
