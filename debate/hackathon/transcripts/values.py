"""Typed access to JSON in which any key may be absent or wrong, and to the tags in a message's text."""

from datetime import UTC, datetime
from typing import Any

import orjson

Json = dict[str, Any]

# Times outside these years are placeholders, such as a zero, and would date a session absurdly.
EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
LATEST = datetime(2200, 1, 1, tzinfo=UTC)


def parse_object(data: bytes | str) -> Json:
    try:
        return as_object(orjson.loads(data))
    except orjson.JSONDecodeError:
        return {}


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_texts(value: object) -> list[str]:
    return [item for item in value if item and isinstance(item, str)] if isinstance(value, list) else []


def as_count(value: object) -> int:
    return value if type(value) is int and value > 0 else 0


def as_time(value: object) -> datetime | None:
    """RFC 3339 text or epoch milliseconds, in UTC."""
    try:
        if isinstance(value, str):
            at = datetime.fromisoformat(value)
            at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
        elif isinstance(value, int):
            at = datetime.fromtimestamp(value / 1000, UTC)
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    return at if EARLIEST <= at < LATEST else None


def text_blocks(content: object) -> list[str]:
    """The visible text of a message, whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    return [
        as_text(block.get("text"))
        for block in as_objects(content)
        if block.get("type") in (None, "text", "input_text", "output_text") and not block.get("thought")
    ]


def visible_text(content: object) -> str:
    return "\n".join(text_blocks(content))


def inside_element(text: str, tag: str) -> str | None:
    _, opened, rest = text.partition(f"<{tag}>")
    return rest.rsplit(f"</{tag}>", 1)[0] if opened else None


def without_elements(text: str, *tags: str) -> str:
    # Plain searches, because a lazy regular expression is quadratic on tags that are never closed.
    for tag in tags:
        kept, position, closing = [], 0, f"</{tag}>"
        while (start := text.find(f"<{tag}>", position)) >= 0 and (end := text.find(closing, start)) >= 0:
            kept.append(text[position:start])
            position = end + len(closing)
        text = "".join(kept) + text[position:]
    return text.strip()
