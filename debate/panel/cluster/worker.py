"""The worker's end: taking the turns whose ids arrive."""

import socket
import warnings
from collections.abc import Callable
from pathlib import Path

from debate.bus.files import DiskError
from debate.bus.run import Run
from debate.core.call import total_usage
from debate.core.errors import DebateError
from debate.core.position import SEATS, Turn
from debate.core.settings import Settings
from debate.models.budget import BudgetError
from debate.models.pool import TOKENS_PER_SUBJECT, ModelPool
from debate.panel.cluster.broker import TASK, application
from debate.panel.worker import attempt

SHARES = " That is a third of what the run has left, by the lower of the worker's and the controller's limit."


def serve_turns(settings: Settings, log: Callable[[str], None]) -> None:
    """Until stopped."""
    app = application(settings)

    def turn(name: str, key: str) -> None:
        if trouble := take_delivery(settings, str(name), str(key)):
            log(f"{name}, turn {key}: {trouble}")

    app.task(name=TASK)(turn)
    # Its cure is a flag of Celery's own, which this command lacks.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "WARNING"]
    app.worker_main(["--quiet", "worker", "--pool", "threads", "--concurrency", str(settings.jobs), *quiet])


def take_delivery(settings: Settings, name: str, key: str) -> str | None:
    """Returns what went wrong, if anything did. An id whose turn is no longer open is passed over."""
    run = Run(settings.specs_dir, Path(name).name)
    if not run.request_path.exists():
        return f"{settings.specs_dir.absolute()} holds no such run; check --specs-dir."
    try:
        for turn in run.open_turns():
            if turn.key == key and not run.failure(turn):
                return _take(run, turn, settings)
    except DiskError as error:
        return f"{error.cause}; the controller will send the turn again."
    except DebateError as error:
        return str(error)
    return None


def _take(run: Run, turn: Turn, settings: Settings) -> str | None:
    error = attempt(run, turn, lambda model: ModelPool(_settings_for(run, settings)).get(model))
    if not error:
        return None
    failure = f"{error}{SHARES * isinstance(error, BudgetError)}"
    run.publish_failure(turn, f"on the worker at {socket.gethostname()}: {failure}")
    return failure


def _settings_for(run: Run, own: Settings) -> Settings:
    """Workers share no budget, so each of a round's turns may spend a third of what its run has left."""
    asked, calls = run.limits(), run.usages()
    spent, used = sum(call.cost or 0 for call in calls), total_usage(calls)
    dollars = min(limit for limit in (own.max_cost, asked.max_cost) if limit is not None)
    tokens = min((n for n in (own.max_tokens, asked.max_tokens) if n is not None), default=TOKENS_PER_SUBJECT)
    return own.model_copy(
        update={
            "max_cost": max(dollars - spent, 0) / len(SEATS),
            "max_tokens": max(tokens - used.input_tokens - used.output_tokens, 0) // len(SEATS),
            "no_egress": own.no_egress or asked.no_egress,
            "context_tokens": run.request.context_tokens,
        }
    )
