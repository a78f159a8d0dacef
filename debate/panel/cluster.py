"""Workers on other machines. Celery carries a turn's id; the shared folder stays the only record."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from debate.bus.run import Run
from debate.core.call import total_usage
from debate.core.errors import InputError
from debate.core.position import SEATS, Turn
from debate.core.settings import Settings
from debate.models.pool import TOKENS_PER_SUBJECT, ModelPool
from debate.panel.dispatch import work

TASK = "debate_judge.turn"
QUEUE = "debate-judge"
FIRST_PATIENCE_SECONDS = 5
MOST_PATIENCE_SECONDS = 60


def application(settings: Settings) -> Any:
    try:
        import redis  # noqa: F401
        from celery import Celery  # type: ignore[import-untyped]
    except ImportError as error:
        raise InputError("--broker needs Celery; install it with: pip install '.[cluster]'") from error
    app = Celery("debate-judge", broker=settings.broker, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_acks_late=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2},
    )
    return app


@dataclass
class _Sent:
    since: float
    again_at: float
    patience: float = FIRST_PATIENCE_SECONDS


class Queue:
    """The broker is not trusted to remember: a turn that nobody is working on is sent again."""

    def __init__(self, settings: Settings) -> None:
        self._app = application(settings)
        # A sender gives up at once and is tried again later, where a worker would wait for ever.
        self._app.conf.broker_transport_options |= {"max_retries": 0}
        self._deadline = settings.deadline
        self._sent: dict[str, dict[str, _Sent]] = {}

    def send(self, run: Run, turn: Turn, models: ModelPool) -> None:
        now = time.monotonic()
        self._sent.setdefault(run.name, {})[turn.key] = _Sent(now, now + FIRST_PATIENCE_SECONDS)
        self._post(run, turn)

    def tend(self, run: Run, waiting: Collection[Turn]) -> None:
        now, known = time.monotonic(), self._sent.pop(run.name, {})
        unanswered = [
            (turn, known[turn.key]) for turn in waiting if turn.key in known and not run.failure(turn)
        ]
        if unanswered:
            self._sent[run.name] = {turn.key: sent for turn, sent in unanswered}
        for turn, sent in unanswered:
            if now > sent.since + self._deadline:
                run.publish_failure(
                    turn,
                    f"no worker answered in {self._deadline:g} s; check the broker, start a worker on "
                    "this folder, and run again to resume.",
                )
            elif now > sent.again_at:
                if not run.is_locked(f"seat-{turn.seat}"):
                    self._post(run, turn)
                    sent.patience = min(2 * sent.patience, MOST_PATIENCE_SECONDS)
                sent.again_at = now + sent.patience

    def close(self, grace_seconds: float) -> None:
        self._app.close()

    def _post(self, run: Run, turn: Turn) -> None:
        from kombu.exceptions import OperationalError

        with suppress(OperationalError):
            self._app.send_task(TASK, (run.name, turn.key), ignore_result=True)


def serve_turns(settings: Settings) -> None:
    """Take turns from the broker until stopped."""
    app = application(settings)

    def turn(name: str, key: str) -> None:
        take_delivery(settings, str(name), str(key))

    app.task(name=TASK)(turn)
    import_module("debate.panel.worker")
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "WARNING"]
    app.worker_main(["--quiet", "worker", "--pool", "threads", "--concurrency", str(settings.jobs), *quiet])


def take_delivery(settings: Settings, name: str, key: str) -> None:
    """An id that names no open turn in this folder is dropped."""
    run = Run(settings.specs_dir, Path(name).name)
    for turn in run.open_turns():
        if turn.key == key and not run.failure(turn):
            work(run, turn, ModelPool(_share_for(run, settings)))


def _share_for(run: Run, settings: Settings) -> Settings:
    """Workers share no budget, so each of a round's turns may spend a third of what its run has left."""
    calls = run.usages()
    dollars, used = sum(call.cost or 0 for call in calls), total_usage(calls)
    tokens = TOKENS_PER_SUBJECT if settings.max_tokens is None else settings.max_tokens
    return settings.model_copy(
        update={
            "max_cost": max(settings.max_cost - dollars, 0) / len(SEATS),
            "max_tokens": max(tokens - used.input_tokens - used.output_tokens, 0) // len(SEATS),
            "context_tokens": run.request.context_tokens,
        }
    )
