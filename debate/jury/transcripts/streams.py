"""JSON records from a forward-only stream, one at a time. None stands for a damaged one."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import ijson  # type: ignore[import-untyped]
import orjson

from debate.jury.transcripts.values import Json

BLOCK = 256 * 1024
# Only embedded media makes a record this long, and parsing one takes several times its size in memory.
LONGEST_RECORD = 32 * 1024 * 1024
DEEPEST_HEADER = 100
PARSE_ERRORS = (ijson.JSONError, ValueError, ArithmeticError)


class Rewindable(io.RawIOBase):
    """Lets the start of a pipe be read twice, without its byte order mark."""

    def __init__(self, source: BinaryIO) -> None:
        self.source = source
        start = b""
        while len(start) < len(codecs.BOM_UTF8) and (more := source.read(BLOCK)):
            start += more
        self.start = io.BytesIO(start.removeprefix(codecs.BOM_UTF8))
        self.rewound = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.start.read(len(buffer))
        if not data and self.rewound:
            data = self.source.read(len(buffer))
        elif not data and self.start.tell() < LONGEST_RECORD:
            data = self.source.read(len(buffer))
            self.start.write(data)
        buffer[: len(data)] = data
        return len(data)

    def rewind(self) -> None:
        self.start.seek(0)
        self.rewound = True


@dataclass
class DocumentHeader:
    session_id: str | None = None
    has_parent: bool = False


def document_header(stream: Rewindable) -> DocumentHeader | None:
    """What precedes `messages`, if the stream opens with an object that has such a list."""
    header = DocumentHeader()
    try:
        for path, event, value in ijson.parse(stream, buf_size=BLOCK // 16):
            if (path, event) == ("messages", "start_array"):
                return header
            if (not path and event not in ("start_map", "map_key")) or path.count(".") > DEEPEST_HEADER:
                return None
            if event == "string" and path in ("sessionId", "info.id"):
                header.session_id = value
            elif event == "string" and path == "info.parentID":
                header.has_parent = bool(value)
    except PARSE_ERRORS:
        return None
    finally:
        stream.rewind()
    return None


def document_messages(stream: Rewindable) -> Iterator[Json | None]:
    try:
        for message in ijson.items(stream, "messages.item", buf_size=BLOCK):
            yield message if isinstance(message, dict) else None
    except PARSE_ERRORS:
        yield None
        # The pipe may be shared with the next chunk.
        while stream.read(BLOCK):
            pass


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
