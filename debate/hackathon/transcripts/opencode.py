"""OpenCode: one document whose messages each have `info` and `parts`."""

from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.values import Json, as_object, as_objects, visible_text


class OpenCode(DialectReader):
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
