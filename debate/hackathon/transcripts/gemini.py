"""Gemini CLI: one document with a flat list of messages."""

from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.values import Json, as_count, as_object, as_objects, visible_text


class Gemini(DialectReader):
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
