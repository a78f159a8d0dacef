"""What all stored data has in common."""

import hashlib
import json
from typing import Literal

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable data. Validators are built on first use, which keeps start-up short."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Stored(Record):
    """The root of a stored file or block."""

    format: Literal[1] = 1


def digest(*parts: object) -> str:
    """The SHA-256 of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def is_empty(value: object) -> bool:
    """For `exclude_if` on a field that was added later, so that records without it keep their digests."""
    return not value


def not_boolean(value: object) -> object:
    """For a field of numbers. YAML's `yes` and JSON's `true` would count as 1."""
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value
