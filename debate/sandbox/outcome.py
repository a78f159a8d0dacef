"""What a sandboxed command is allowed, and what became of it."""

from dataclasses import dataclass
from typing import Literal

MB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    """Totals over everything that the command starts. Sizes are in bytes."""

    seconds: float = 20
    memory: int = 1024 * MB
    # Threads count too, as they do for the kernel.
    processes: int = 256
    output: int = 16 * 1024
    disk: int = 256 * MB


@dataclass(frozen=True)
class Outcome:
    status: Literal["ran", "stopped", "not_run"]
    exit_code: int | None = None
    output: str = ""
    # Which limit stopped it, or why it was not run and the cure.
    detail: str = ""
