"""A model that rules on what the judges could not settle."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from debate.bus.run import Run
from debate.core.evidence import verified
from debate.core.position import ARBITER_SEAT, Turn
from debate.core.ruling import Ruling
from debate.models.model import Model
from debate.panel.case import case_of
from debate.panel.conversation import Conversation
from debate.panel.investigation import Investigation
from debate.panel.judge import deliberate


def arbitrate(run: Run, items: Sequence[str], name: str, model: Model) -> list[Ruling]:
    """A ruling for each item on which the arbiter has verified evidence."""
    debate = run.debate()
    turn = Turn(round=len(debate.rounds), seat=ARBITER_SEAT, items=list(items))
    case = case_of(run, turn, debate)
    with run.lock(f"seat-{ARBITER_SEAT}"):
        investigate = partial(Investigation, run, turn, case.documents)
        position = deliberate(case, Conversation(run, turn, name, model), investigate)
    return [
        Ruling(
            item=item,
            value=value,
            by=name,
            by_model=True,
            at=datetime.now().astimezone(),
            reason=reason,
            evidence=verified(evidence),
            joined={path: stored for lookup in position.lookups for path, stored in lookup.joined.items()},
        )
        for item, value, reason, evidence in position.claims
        if verified(evidence)
    ]
