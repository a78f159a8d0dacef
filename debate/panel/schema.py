"""JSON schemas in the one shape that every provider accepts."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel

KEPT = ("type", "enum", "description")


def strict_schema(model: type[BaseModel], choices: Mapping[str, Sequence[str | int]] = {}) -> dict[str, Any]:
    """Closed objects with every field required, and no references, defaults or bounds.

    `choices` limits the fields of those names to the given values.
    """
    source = _own_schema(model)

    def convert(node: dict[str, Any], field: str) -> dict[str, Any]:
        if "$ref" in node:
            node = source["$defs"][node["$ref"].rpartition("/")[2]]
        if "properties" in node:
            fields = {name: convert(child, name) for name, child in node["properties"].items()}
            return {
                "type": "object",
                "properties": fields,
                "required": list(fields),
                "additionalProperties": False,
            }
        kept = {key: node[key] for key in KEPT if key in node}
        if "items" in node:
            return kept | {"items": convert(node["items"], field)}
        if values := choices.get(field):
            return kept | {
                "type": "string" if isinstance(values[0], str) else "integer",
                "enum": list(values),
            }
        return kept

    return convert(source, "")


def sketch(schema: dict[str, Any]) -> object:
    """The shape of a reply, which people read more easily than its schema."""
    if "properties" in schema:
        return {name: sketch(child) for name, child in schema["properties"].items()}
    if "items" in schema:
        return [sketch(schema["items"])]
    kind = " | ".join(map(str, schema.get("enum", [schema["type"]])))
    return f"<{kind}{': ' + schema['description'] if 'description' in schema else ''}>"


@cache
def _own_schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()
