"""What the readers of all dialects have in common."""

from abc import ABC, abstractmethod
from typing import ClassVar

from debate.hackathon.transcripts.recorder import Recorder
from debate.hackathon.transcripts.transcript import Dialect
from debate.hackathon.transcripts.values import Json, as_objects


class DialectReader(ABC):
    dialect: ClassVar[Dialect]

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        recorder.transcript.dialect = self.dialect

    @staticmethod
    @abstractmethod
    def recognises(record: Json) -> bool: ...

    @abstractmethod
    def read(self, record: Json) -> None:
        """Takes one line, or one message of a document."""

    def read_tool_calls(self, content: object) -> None:
        for block in as_objects(content):
            if block.get("type") in ("tool_use", "toolCall"):
                self.recorder.tool_call(block.get("name"), block.get("input") or block.get("arguments"))
