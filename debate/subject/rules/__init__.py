"""Detection rules, as data."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from debate.protocol.record import digest

FOLDER = Path(__file__).parent


@cache
def read_rules(name: str) -> Any:
    return yaml.load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"), yaml.CSafeLoader)


@cache
def version() -> str:
    """Part of a run's identity, since other rules would give other findings."""
    return digest([path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.yaml"))])[:16]
