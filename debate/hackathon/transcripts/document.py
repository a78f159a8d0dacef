"""The messages of a transcript that is one JSON document, without holding the document.

Each message goes to the standard decoder. ijson's C backend is no use for text that a team controls:
it crashes on a very long integer, and its memory grows with the square of the nesting depth.
"""

import codecs
import json
import re
from collections.abc import Iterator

from debate.hackathon.transcripts.streams import BLOCK, LONGEST_RECORD, Rewindable
from debate.hackathon.transcripts.values import Json

SPACE = re.compile(r"\s*")
DECODER = json.JSONDecoder()
HEADER_KEYS = ("info", "sessionId")
# An error this near the end of what has been read may be only a literal or an escape cut in two.
LONGEST_LITERAL = 16


class Document:
    def __init__(self, stream: Rewindable) -> None:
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
