"""The little that the runtime must know about a GGUF file. The gguf package takes seconds to read it."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from debate.protocol.errors import InputError

# By GGUF's numbering of value types and of token types.
NUMBER_FORMATS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
STRING, ARRAY = 8, 9
CONTROL, USER_DEFINED = 3, 4


@dataclass(frozen=True)
class Header:
    context_tokens: int
    # Texts that the tokenizer would turn into control tokens, such as `<|im_end|>`.
    markers: list[str]


def read_header(weights: Path) -> Header:
    try:
        with weights.open("rb") as file:
            _magic, _version, _tensors, count = struct.unpack("<4sIQQ", file.read(24))
            fields = {_value(file, STRING): _value(file, _number(file, "I")) for _ in range(count)}
        tokens = zip(fields["tokenizer.ggml.tokens"], fields["tokenizer.ggml.token_type"], strict=True)
        return Header(
            context_tokens=fields[f"{fields['general.architecture']}.context_length"],
            markers=[text for text, kind in tokens if kind in (CONTROL, USER_DEFINED) and text.strip()],
        )
    except (struct.error, KeyError, ValueError, OverflowError, MemoryError) as error:
        raise InputError(
            f"{weights} is damaged or is not a GGUF language model; delete it or name another model."
        ) from error


def _number(file: BinaryIO, code: str) -> Any:
    return struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0]


def _value(file: BinaryIO, kind: int) -> Any:
    if kind == STRING:
        return file.read(_number(file, "Q")).decode(errors="replace")
    if kind == ARRAY:
        member, length = _number(file, "I"), _number(file, "Q")
        return [_value(file, member) for _ in range(length)]
    return _number(file, NUMBER_FORMATS[kind])
