"""What a judge asked to see or to run, and what it got."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from debate.protocol.evidence import AnyCase
from debate.protocol.record import Record
from debate.protocol.snapshot import Span

Look = Literal["read", "search", "uses"]
Experiment = Literal["run_python", "run_javascript", "run_typescript"]
EXHIBITS = "(exhibits)/"
LOOKS: tuple[str, ...] = get_args(Look)
EXPERIMENTS: tuple[str, ...] = get_args(Experiment)


class Query(Record):
    action: Annotated[Literal[Look, Experiment], AnyCase]
    argument: str = Field(description="A path, the text to find, a name, or a whole program.")
    line: int = Field(default=1, description="For read, the line to start at; otherwise 1.")

    @property
    def is_experiment(self) -> bool:
        return self.action in EXPERIMENTS


class Lookup(Query):
    outcome: str
    shown: list[Span] = []
    # What this added to the snapshot: each path, and the digest under which its text is stored.
    joined: dict[str, str] = {}

    def __str__(self) -> str:
        if self.is_experiment:
            return f"An exhibit in {self.action.removeprefix('run_')}: {self.outcome}"
        verb = {"read": "Read", "search": "Searched for", "uses": "Looked for uses of"}[self.action]
        return f"{verb} {self.argument[:200]}: {self.outcome}"
