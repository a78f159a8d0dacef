"""Cursor, which records no times, ids, models or tokens."""

from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.markup import inside, without_elements
from debate.hackathon.transcripts.values import Json, as_object, visible_text


class Cursor(DialectReader):
    dialect = "cursor"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "role" in record and isinstance(record.get("message"), dict)

    def read(self, record: Json) -> None:
        content = as_object(record.get("message")).get("content")
        text = visible_text(content)
        if record.get("role") == "user":
            query = inside(text, "user_query")
            self.recorder.prompt(without_elements(text, "timestamp") if query is None else query)
        elif record.get("role") == "assistant":
            self.recorder.reply(text.rstrip().removesuffix("[REDACTED]"))
            self.read_tool_calls(content)
