"""Values out of JSON that others wrote, where any key may be absent or of the wrong type."""

from datetime import UTC, datetime
from typing import Any

import orjson


def document(data: bytes) -> dict[str, Any]:
    try:
        return mapping(orjson.loads(data))
    except orjson.JSONDecodeError:
        return {}


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def texts(value: object) -> list[str]:
    return [item for item in items(value) if text(item)]


def number(value: object) -> int:
    return max(value, 0) if isinstance(value, int) else 0


def moment(value: object) -> datetime | None:
    try:
        at = datetime.fromisoformat(text(value))
        # Go writes the year 1 for a time that was never set.
        return at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC) if at.year > 1970 else None
    except (ValueError, OverflowError):
        return None
