"""Pi. Its records form a tree, and abandoned branches are read too because the work happened."""

from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.values import Json, as_object, visible_text

USAGE_KEYS = ("input", "output", "cacheRead", "cacheWrite")


class Pi(DialectReader):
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
            recorder.tokens(*map(as_object(message.get("usage")).get, USAGE_KEYS))
