"""Taking a seat from outside: the same worker as for a model, with the replies handed in."""

import json
from typing import BinaryIO

from debate.bus.run import Run
from debate.bus.store import Store
from debate.core.call import Prompt
from debate.core.errors import InputError
from debate.core.position import Turn, seat_name
from debate.core.request import EXTERNAL
from debate.models.external import AwaitingReply, ExternalModel
from debate.panel.prompts import render
from debate.panel.worker import take_turn
from debate.subject.source import UnreadableError, decode

LARGEST_REPLY_BYTES = 1_000_000


def open_turns(store: Store, name: str | None, seat: int | None) -> list[tuple[Run, Turn]]:
    return [
        (run, turn)
        for run in ([store.named(name)] if name else store.runs())
        for turn in run.open_turns()
        if run.request.model_at(turn.seat) == EXTERNAL and seat in (None, turn.seat)
    ]


def find_turn(store: Store, name: str | None, seat: int | None) -> tuple[Run, Turn]:
    """Without a run's name, the newest run that waits for this seat."""
    found = open_turns(store, name, seat)
    if not found:
        whose = "No external seat has an" if seat is None else f"{seat_name(seat)} has no"
        raise InputError(
            f"{whose} open turn in {name or store.folder}; run the command that judges it to go on."
        )
    run = found[-1][0]
    turns = [turn for owner, turn in found if owner is run]
    if len(turns) > 1:
        raise InputError(
            f"Seats {', '.join(str(turn.seat) for turn in turns)} of {run.name} are open; pass --seat."
        )
    return run, turns[0]


def read_reply(file: BinaryIO) -> str:
    content = file.read(LARGEST_REPLY_BYTES + 1)
    if len(content) > LARGEST_REPLY_BYTES:
        raise InputError(f"The reply is larger than the limit of {LARGEST_REPLY_BYTES:,} bytes.")
    try:
        return decode(content)
    except UnreadableError as error:
        raise InputError(f"The reply {error}.") from error


def pending(run: Run, turn: Turn, reply: str | None = None) -> Prompt | None:
    """Hand in `reply`, if there is one. Returns what the seat is asked next: None once it has published."""
    try:
        take_turn(run, turn, ExternalModel(run.request.context_tokens, reply))
    except AwaitingReply as awaiting:
        return awaiting.prompt
    return None


def brief(run: Run, turn: Turn, prompt: Prompt) -> str:
    schema = json.dumps(prompt.json_schema, ensure_ascii=False)
    return render("external.md", prompt=prompt, schema=schema, command=run.seat_command("answer", turn.seat))
