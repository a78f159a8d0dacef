"""The small JSON files that lie beside transcripts, in which any key may be absent or of the wrong type."""

import orjson

from debate.jury.transcripts.values import Json, as_object


def parse_object(data: bytes) -> Json:
    try:
        return as_object(orjson.loads(data))
    except orjson.JSONDecodeError:
        return {}


def as_texts(value: object) -> list[str]:
    return [item for item in value if item and isinstance(item, str)] if isinstance(value, list) else []
