"""Entire's own normal form, which keeps the original agent's tool names and wrappers."""

from debate.hackathon.transcripts.claude_code import read_user_content
from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.values import Json, as_text, visible_text


class Compact(DialectReader):
    dialect = "compact"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "v" in record and "agent" in record and "cli_version" in record

    def read(self, record: Json) -> None:
        recorder, content = self.recorder, record.get("content")
        recorder.time(record.get("ts"))
        if record.get("type") == "user":
            read_user_content(recorder, content)
        elif record.get("type") == "assistant":
            recorder.reply(visible_text(content), as_text(record.get("id")))
            self.read_tool_calls(content)
            recorder.tokens(record.get("input_tokens"), record.get("output_tokens"), 0, 0)
