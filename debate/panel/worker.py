"""Taking one turn. All that a worker knows it reads from the run's files, and all it says it writes there."""

from collections.abc import Callable
from functools import partial

from debate.bus.files import DiskError
from debate.bus.run import Run
from debate.core.errors import DebateError
from debate.core.position import META_SEAT, Turn
from debate.core.request import Commission, is_embedded
from debate.models.model import Model
from debate.panel import judge, meta_judge, small_judge, small_meta
from debate.panel.case import case_of
from debate.panel.conversation import Conversation
from debate.panel.investigation import Investigation
from debate.panel.surveyor import survey
from debate.panel.validation import position_from
from debate.panel.write_up import write_up


def attempt(run: Run, turn: Turn, model_named: Callable[[str], Model]) -> DebateError | None:
    """Returns why the turn failed, if it did."""
    try:
        take_turn(run, turn, model_named(run.request.model_at(turn.seat)))
    except DiskError:
        # It is no fault of this turn's, which is tried again once the disk is mended.
        raise
    except DebateError as error:
        return error
    return None


def take_turn(run: Run, turn: Turn, model: Model) -> None:
    # Held for the whole turn, so that one delivered twice is paid for once.
    with run.lock(f"seat-{turn.seat}"):
        if run.is_taken(turn):
            return
        name = run.request.model_at(turn.seat)
        conversation = Conversation(run, turn, name, model)
        if turn.seat != META_SEAT:
            _judge(run, turn, conversation)
        elif commission := run.request.commission:
            _write_spec(run, commission, conversation)
        else:
            run.publish_survey(survey(run.request, run.snapshot, conversation))


def _write_spec(run: Run, commission: Commission, conversation: Conversation) -> None:
    task = run.request.task
    if is_embedded(commission.model):
        run.publish_spec(small_meta.fit(commission, task, conversation.ask))
    else:
        run.publish_spec(meta_judge.write_spec(commission, task, conversation))


def _judge(run: Run, turn: Turn, conversation: Conversation) -> None:
    case = case_of(run, turn, run.debate(before_round=turn.round))
    if is_embedded(run.request.model_at(turn.seat)):
        reply, unread = small_judge.assess(case, conversation.ask, conversation.context_tokens)
        position = position_from(reply, case, unread)
    else:
        position = judge.deliberate(case, conversation, partial(Investigation, run, turn, case.documents))
    run.publish_position(write_up(position, case), position.model_copy(update={"calls": conversation.used}))
