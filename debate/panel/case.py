"""All that a judge knows in one turn."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from debate.bus.run import Run
from debate.core.call import Completion, Prompt
from debate.core.debate import Debate, Stand
from debate.core.position import Turn
from debate.core.request import Request
from debate.core.rules import disputes
from debate.core.snapshot import Document, Snapshot
from debate.core.spec import Check, Criterion, Spec
from debate.core.survey import Mark

Ask = Callable[[Prompt], Completion]

STANCES = {
    "attacker": "You look for the input, the state or the misuse that makes it fail or do harm.",
    "maintainer": "You will own it for years, and ask what it will cost to understand, test and change.",
    "user": "You depend on it, and ask whether it does what was promised, also when things go wrong.",
}


@dataclass(frozen=True)
class Case:
    request: Request
    snapshot: Snapshot
    turn: Turn
    # Holds the earlier rounds only, so no judge sees what another says in this one.
    debate: Debate
    # What can be cited: the snapshot, what was read or run in earlier rounds, and this judge's own lookups.
    documents: dict[str, Document] = field(default_factory=dict)
    requirements: Sequence[Mark] = ()

    @property
    def spec(self) -> Spec:
        return self.debate.spec

    @property
    def stance(self) -> str:
        return self.request.seats[self.turn.seat - 1].stance

    @property
    def criteria(self) -> list[Criterion]:
        return [criterion for criterion in self.spec.criteria if criterion.id in self.turn.items]

    @property
    def checks(self) -> list[Check]:
        return [check for check in self.spec.checklist if check.id in self.turn.items]

    def own_stand(self, item: str) -> Stand | None:
        return self.debate.last.stands[item].get(self.turn.seat)

    def cause(self, item: str) -> str:
        return disputes(self.debate).get(item, "reopened")

    def objections(self, item: str) -> list[str]:
        return sorted(raised.reason for raised in self.debate.last.objections if raised.item == item)

    def shuffled_stands(self, item: str) -> list[Stand]:
        """In an order that differs by turn but repeats on resuming, so recorded replies still apply."""
        stands = list(self.debate.last.stands[item].values())
        random.Random(f"{self.request.fingerprint} {self.turn.key} {item}").shuffle(stands)
        return stands


def case_of(run: Run, turn: Turn, debate: Debate) -> Case:
    return Case(run.request, run.snapshot, turn, debate, run.documents(debate), run.survey())
