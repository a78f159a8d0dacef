"""Factory Droid: Claude Code's blocks inside `message` records."""

from debate.hackathon.transcripts.claude_code import USAGE_KEYS, read_user_content
from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.values import Json, as_object, visible_text


class Droid(DialectReader):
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
            read_user_content(recorder, message.get("content"))
        elif message.get("role") == "assistant":
            recorder.model(message.get("model"))
            recorder.reply(visible_text(message.get("content")))
            self.read_tool_calls(message.get("content"))
            recorder.tokens(*map(as_object(message.get("usage")).get, USAGE_KEYS))
