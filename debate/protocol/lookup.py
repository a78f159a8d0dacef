"""What a judge asked to see or to run, and what it got."""

from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field

from debate.protocol.evidence import AnyCase
from debate.protocol.record import Record, is_empty
from debate.protocol.snapshot import Span

Look = Literal["read", "search", "uses", "definition"]
Experiment = Literal["run_python", "run_javascript", "run_typescript"]
EXHIBITS = "(exhibits)/"
LOOKS: tuple[str, ...] = get_args(Look)
EXPERIMENTS: tuple[str, ...] = get_args(Experiment)
# The fields that protocol 1 does not offer.
LIMITS = ("end_line", "path")
VERBS = {
    "read": "Read",
    "search": "Searched for",
    "uses": "Looked for uses of",
    "definition": "Looked for the definition of",
}


class Query(Record):
    action: Annotated[Literal[Look, Experiment], AnyCase]
    argument: str = Field(description="A path, the text to find, a name, or a whole program.")
    line: int = Field(default=1, description="For read, the line to start at; otherwise 1.")
    end_line: Annotated[int, BeforeValidator(lambda value: value or 0)] = Field(
        default=0, description="For read, the last line wanted; otherwise 0.", exclude_if=is_empty
    )
    path: Annotated[str, BeforeValidator(lambda value: value or "")] = Field(
        default="", description="A file, folder or glob to search in; otherwise empty.", exclude_if=is_empty
    )

    @property
    def is_experiment(self) -> bool:
        return self.action in EXPERIMENTS

    def without_limits(self) -> Self:
        return self.model_copy(update={"end_line": 0, "path": ""})


class Lookup(Query):
    outcome: str
    shown: list[Span] = []
    # What this added to the snapshot: each path, and the digest under which its text is stored.
    joined: dict[str, str] = {}

    def __str__(self) -> str:
        if self.is_experiment:
            return f"An exhibit in {self.action.removeprefix('run_')}: {self.outcome}"
        where = f" in {self.path[:200]}" if self.path else ""
        return f"{VERBS[self.action]} {self.argument[:200]}{where}: {self.outcome}"
