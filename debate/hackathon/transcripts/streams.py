"""JSON records from a forward-only stream, one at a time. None stands for a damaged one."""

import codecs
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

from debate.hackathon.transcripts.values import Json

BLOCK = 256 * 1024
# Only embedded media makes a record this long, and parsing one takes several times its size in memory.
LONGEST_RECORD = 32 * 1024 * 1024


class Rewindable(io.RawIOBase):
    """Lets the start of a pipe be read twice, without its byte order mark."""

    def __init__(self, source: BinaryIO) -> None:
        self.source = source
        start = b""
        while len(start) < len(codecs.BOM_UTF8) and (more := source.read(BLOCK)):
            start += more
        self.start = io.BytesIO(start.removeprefix(codecs.BOM_UTF8))
        self.remembering = True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.start.read(len(buffer))
        if not data and not self.remembering:
            data = self.source.read(len(buffer))
        elif not data and self.start.tell() < LONGEST_RECORD:
            data = self.source.read(len(buffer))
            self.start.write(data)
        buffer[: len(data)] = data
        return len(data)

    def rewind(self) -> None:
        self.start.seek(0)
        self.remembering = False

    def carry_on(self) -> None:
        self.remembering = False


def line_records(stream: Rewindable) -> Iterator[Json | None]:
    """One for every line, so that they can be numbered. A blank line is an empty record."""
    lines = io.BufferedReader(stream, BLOCK)
    while line := lines.readline(LONGEST_RECORD):
        if len(line) == LONGEST_RECORD:
            while line and not line.endswith(b"\n"):
                line = lines.readline(BLOCK)
            yield None
            continue
        try:
            record = {} if line.isspace() else orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        yield record if isinstance(record, dict) else None
