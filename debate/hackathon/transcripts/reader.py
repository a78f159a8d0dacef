"""Reading a transcript in any dialect from a forward-only stream, one JSON record at a time."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import orjson

from debate.hackathon.transcripts.claude_dialects import ClaudeCode, Compact, Droid
from debate.hackathon.transcripts.other_dialects import Codex, Copilot, Cursor, Gemini, OpenCode, Pi
from debate.hackathon.transcripts.recorder import DialectReader, Recorder
from debate.hackathon.transcripts.transcript import Transcript
from debate.hackathon.transcripts.values import Json, as_object

Dialects = Sequence[type[DialectReader]]

DOCUMENT_DIALECTS: Dialects = (OpenCode, Gemini)
# The most distinctive first, since the later ones would also accept some of their records.
LINE_DIALECTS: Dialects = (Compact, Codex, Copilot, Pi, Droid, Cursor, ClaudeCode)
# Records that precede the first recognisable one are bookkeeping, but they can hold the start time.
PREAMBLE_KEYS = ("timestamp", "uuid", "sessionId")
LONGEST_PREAMBLE = 1000

BLOCK = 256 * 1024
# Only embedded media makes a record this long, and parsing one takes several times its size in memory.
LONGEST_RECORD = 32 * 1024 * 1024

SPACE = re.compile(r"\s*")
DECODER = json.JSONDecoder()
HEADER_KEYS = ("info", "sessionId")
# An error this near the end of what has been read may be only a literal or an escape cut in two.
LONGEST_LITERAL = 16


def read_transcript(chunks: Iterable[BinaryIO], seen: set[str] | None = None) -> Transcript:
    """Reads each chunk to its end before asking for the next.

    Claude Code records whose uuid is in `seen` are skipped, and the others are added to it.
    """
    recorder = Recorder(set() if seen is None else seen)
    reader: DialectReader | None = None
    preamble: list[Json] = []
    for chunk in chunks:
        records, dialects = _open(chunk, recorder)
        for record in records:
            recorder.line += 1
            if record is None:
                recorder.transcript.bad_lines += 1
            elif reader:
                reader.read(record)
            elif dialect := next((dialect for dialect in dialects if dialect.recognises(record)), None):
                reader = dialect(recorder)
                for earlier in [*preamble, record]:
                    reader.read(earlier)
            elif len(preamble) < LONGEST_PREAMBLE:
                preamble.append({key: record.get(key) for key in PREAMBLE_KEYS})
    return recorder.finish()


def _open(chunk: BinaryIO, recorder: Recorder) -> tuple[Iterator[Json | None], Dialects]:
    stream = _Rewindable(chunk)
    document = _JsonDocument(stream)
    header = document.header()
    if header is None:
        stream.rewind()
        return _line_records(stream), LINE_DIALECTS
    stream.stop_remembering()
    info = as_object(header.get("info"))
    recorder.session_id(info.get("id") or header.get("sessionId"))
    recorder.transcript.is_subagent |= bool(info.get("parentID"))
    return document.messages(), DOCUMENT_DIALECTS


class _Rewindable(io.RawIOBase):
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

    def stop_remembering(self) -> None:
        self.remembering = False


def _line_records(stream: _Rewindable) -> Iterator[Json | None]:
    """One for every line, so that they can be numbered: empty for a blank line, None for a damaged one."""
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


class _JsonDocument:
    """The messages of a transcript that is one JSON document, without holding the document.

    Each message goes to the standard decoder. ijson's C backend is no use for text that a team controls:
    it crashes on a very long integer, and its memory grows with the square of the nesting depth.
    """

    def __init__(self, stream: _Rewindable) -> None:
        self.stream = stream
        self.utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self.text = ""
        self.position = 0

    def header(self) -> Json | None:
        """What precedes `messages`, if the stream opens with an object that has such a list."""
        header: Json = {}
        try:
            separator = "{"
            while self._take(separator):
                key = self._value()
                if not self._take(":"):
                    break
                if key == "messages" and self._take("["):
                    return header
                value = self._value()
                if key in HEADER_KEYS:
                    header[str(key)] = value
                separator = ","
        except (ValueError, RecursionError):
            return None
        return None

    def messages(self) -> Iterator[Json | None]:
        """Follows `header`. Damage ends the list with a None."""
        try:
            while not self._take("]"):
                message = self._value()
                yield message if isinstance(message, dict) else None
                self._take(",")
        except (ValueError, RecursionError):
            yield None
        # The pipe may be shared with the next chunk.
        while self.stream.read(BLOCK):
            pass

    def _take(self, mark: str) -> bool:
        self._skip_space()
        found = self.text.startswith(mark, self.position)
        self.position += found
        return found

    def _value(self) -> object:
        self._skip_space()
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or len(self.text) - error.pos < LONGEST_LITERAL
                if not (cut and self._read_more()):
                    raise
            else:
                # A number may go on in the next block.
                if len(self.text) - end >= LONGEST_LITERAL or not self._read_more():
                    self.position = end
                    return value

    def _skip_space(self) -> None:
        while space := SPACE.match(self.text, self.position):
            self.position = space.end()
            if self.position < len(self.text) or not self._read_more():
                return

    def _read_more(self) -> bool:
        """At least doubles what is unread, so that a long value is not decoded many times over."""
        unread = len(self.text) - self.position
        if unread >= LONGEST_RECORD:
            return False
        blocks, size = [], 0
        while size <= unread and (block := self.stream.read(BLOCK)):
            blocks.append(self.utf8.decode(block))
            size += len(block)
        if blocks:
            self.text = "".join([self.text[self.position :], *blocks])
            self.position = 0
        return bool(blocks)
