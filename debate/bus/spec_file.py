"""Specs and rubrics as YAML files."""

import os
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from debate.bus.skill_spec import from_skill, is_skill_spec
from debate.protocol.errors import InputError, explain
from debate.protocol.spec import Spec

LARGEST_BYTES = 200_000
DEEPEST = 20
KINDS = ("code", "api", "documentation", "configuration")


def find_spec(name: str | Path) -> Spec:
    return read_spec(locate(name, ", ".join(KINDS)))


def bundled(name: str | Path) -> Path | None:
    path = Path(str(resources.files("debate.rubrics"))) / f"{name}.yaml"
    # os.path.isfile, unlike Path.is_file, answers for a text too long to be a name.
    return path if str(name).replace("-", "").isalpha() and os.path.isfile(path) else None  # noqa: PTH113


def locate(name: str | Path, suggestions: str) -> Path:
    """A bundled rubric by its name, or any file."""
    path = bundled(name) or Path(name)
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(f"{name} is neither a file nor a bundled rubric ({suggestions}).")
    return path


def read_spec(path: Path) -> Spec:
    return parse_spec(_content(path), str(path), path.stem)


def parse_spec(content: bytes, source: str, name: str) -> Spec:
    """`name` serves if it has none of its own."""
    try:
        return _spec_in(content, name)
    except ValidationError as error:
        raise InputError(f"{source}: {explain(error)}.") from error
    except _UnusableError as error:
        raise InputError(f"{source}{error}") from error


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return _mapping_in(_content(path))
    except _UnusableError as error:
        raise InputError(f"{path}{error}") from error


def dump_spec(spec: Spec) -> str:
    return _yaml_of(spec.model_dump_json(exclude_defaults=True), spec.format)


class _UnusableError(Exception):
    """Its message follows the file's name."""


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}).") from error


# YAML is slow, and every turn of every run in a batch has the same spec.
@lru_cache(maxsize=32)
def _spec_in(content: bytes, name: str) -> Spec:
    data = _mapping_in(content)
    if "extends" in data:
        data = _extended(data, name)
    if "lenses" in data:
        raise _UnusableError(" is a rubric for `jury`; name another.")
    return from_skill(data, name) if is_skill_spec(data) else Spec.model_validate(data)


def _extended(own: dict[str, Any], name: str) -> dict[str, Any]:
    """The bundled rubric that it extends, with its own keys laid over that."""
    path = bundled(str(own.pop("extends")).lower())
    if not path:
        raise _UnusableError(f": extends: must name a bundled rubric ({', '.join(KINDS)}).")
    if "scale" in own:
        raise _UnusableError(
            ": scale: the levels that it extends are written for their own scale; remove it."
        )
    base = _mapping_in(_content(path))
    lists = {
        key: _overlaid(base.get(key, []), own[key] or [])
        for key in ("criteria", "checklist")
        if key in own and isinstance(own[key], list | None)
    }
    return base | {"name": name} | own | lists


def _overlaid(inherited: list[dict[str, Any]], own: list[Any]) -> list[Any]:
    """An item with an inherited id changes that one's keys. Any other is added."""
    items, places = list(inherited), {item["id"]: place for place, item in enumerate(inherited)}
    for item in own:
        if isinstance(item, dict) and (place := places.pop(str(item.get("id")), None)) is not None:
            items[place] = items[place] | item
        else:
            items.append(item)
    return items


@lru_cache(maxsize=32)
def _yaml_of(spec_json: str, version: int) -> str:
    data = {"format": version} | Spec.model_validate_json(spec_json).model_dump(exclude_defaults=True)
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=110)


def _mapping_in(content: bytes) -> dict[str, Any]:
    if len(content) > LARGEST_BYTES:
        raise _UnusableError(f" is larger than the limit for a spec, {LARGEST_BYTES:,} bytes.")
    try:
        data = yaml.load(content, _Loader)
    except yaml.reader.ReaderError as error:
        raise _UnusableError(" is not UTF-8 text, or holds a control character; save it as UTF-8.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _UnusableError(f", line {line}: {error.problem}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise _UnusableError(f" is not valid YAML ({str(error).splitlines()[0]}).") from error
    if not isinstance(data, dict):
        raise _UnusableError(" must hold keys such as name and criteria.")
    return data


class _Loader(yaml.SafeLoader):
    """Refuses what YAML would let pass in silence: a repeated key, and aliases or nesting without end."""

    depth = 0
    aliases = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        self.aliases += self.check_event(yaml.AliasEvent)
        if self.depth > DEEPEST or self.aliases > DEEPEST:
            problem = f"past the limit of {DEEPEST} levels of nesting or {DEEPEST} aliases"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node
