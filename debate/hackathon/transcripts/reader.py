"""Reading a transcript in any dialect, in one pass."""

from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from debate.hackathon.transcripts.claude_code import ClaudeCode
from debate.hackathon.transcripts.codex import Codex
from debate.hackathon.transcripts.compact import Compact
from debate.hackathon.transcripts.copilot import Copilot
from debate.hackathon.transcripts.cursor import Cursor
from debate.hackathon.transcripts.dialect import DialectReader
from debate.hackathon.transcripts.document import Document
from debate.hackathon.transcripts.droid import Droid
from debate.hackathon.transcripts.gemini import Gemini
from debate.hackathon.transcripts.opencode import OpenCode
from debate.hackathon.transcripts.pi import Pi
from debate.hackathon.transcripts.recorder import Recorder
from debate.hackathon.transcripts.streams import Rewindable, line_records
from debate.hackathon.transcripts.transcript import Transcript
from debate.hackathon.transcripts.values import Json, as_object

Dialects = Sequence[type[DialectReader]]

DOCUMENT_DIALECTS: Dialects = (OpenCode, Gemini)
# The most distinctive first, since the later ones would also accept some of their records.
LINE_DIALECTS: Dialects = (Compact, Codex, Copilot, Pi, Droid, Cursor, ClaudeCode)
# Records that precede the first recognisable one are bookkeeping, but they can hold the start time.
PREAMBLE_KEYS = ("timestamp", "uuid", "sessionId")
LONGEST_PREAMBLE = 1000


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
    stream = Rewindable(chunk)
    document = Document(stream)
    header = document.header()
    if header is None:
        stream.rewind()
        return line_records(stream), LINE_DIALECTS
    stream.carry_on()
    info = as_object(header.get("info"))
    recorder.session_id(info.get("id") or header.get("sessionId"))
    recorder.transcript.is_subagent |= bool(info.get("parentID"))
    return document.messages(), DOCUMENT_DIALECTS
