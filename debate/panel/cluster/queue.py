"""The controller's end. The broker is not trusted to remember: a turn that nobody holds is sent again."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from debate.bus.records import Limits
from debate.bus.run import Run
from debate.core.position import Turn
from debate.core.settings import Settings
from debate.core.text import one_line
from debate.models.pool import ModelPool
from debate.panel.cluster.broker import TASK, application
from debate.subject.screening import mask

FIRST_PATIENCE_SECONDS = 5
MOST_PATIENCE_SECONDS = 60
# Longer than a worker takes to start.
WORRYING_SILENCE_SECONDS = 10


@dataclass
class _Sent:
    since: float
    again_at: float
    patience: float = FIRST_PATIENCE_SECONDS


class Queue:
    def __init__(self, settings: Settings, warn: Callable[[str], None]) -> None:
        self._app = application(settings)
        # A sender gives up at once and is tried again later, where a worker would wait for ever.
        self._app.conf.broker_transport_options |= {"max_retries": 0}
        self._deadline = settings.deadline
        self._warn = warn
        # Only those that were set, so that a default here never overrules a worker's own.
        self._limits = Limits(**settings.model_dump(include=set(Limits.model_fields), exclude_unset=True))
        self._sent: dict[str, dict[str, _Sent]] = {}
        self._broker_fault = ""
        self._worker_seen_at = 0.0
        self._silence_told = False

    def send(self, run: Run, turn: Turn, models: ModelPool) -> None:
        now = time.monotonic()
        run.publish_limits(self._limits)
        self._sent.setdefault(run.name, {})[turn.key] = _Sent(now, now + FIRST_PATIENCE_SECONDS)
        self._post(run, turn)

    def tend(self, run: Run, waiting: Collection[Turn]) -> None:
        now, known = time.monotonic(), self._sent.pop(run.name, {})
        unanswered = {turn.key: turn for turn in waiting if turn.key in known and not run.failure(turn)}
        if unanswered:
            self._sent[run.name] = {key: known[key] for key in unanswered}
        if len(unanswered) < len(known):
            self._saw_a_worker(now)
        for key, turn in unanswered.items():
            if now > known[key].since + self._deadline:
                cure = self._broker_fault or "check the broker, and start a worker on this folder"
                run.publish_failure(
                    turn, f"no worker answered in {self._deadline:g} s; {cure}; then run again to resume."
                )
            elif now > known[key].again_at:
                self._chase(run, turn, known[key], now)

    def close(self, grace_seconds: float | None) -> None:
        self._app.close()

    def _chase(self, run: Run, turn: Turn, sent: _Sent, now: float) -> None:
        if run.is_locked(f"seat-{turn.seat}"):
            self._saw_a_worker(now)
        else:
            self._post(run, turn)
            sent.patience = min(2 * sent.patience, MOST_PATIENCE_SECONDS)
            silence = now - max(sent.since, self._worker_seen_at)
            if silence > WORRYING_SILENCE_SECONDS and not (self._silence_told or self._broker_fault):
                self._silence_told = True
                self._warn(
                    f"No worker has taken a turn for {silence:.0f} s; see that `debate-judge worker` runs "
                    f"with this broker on {run.specs_dir.absolute()}, and read its log."
                )
        sent.again_at = now + sent.patience

    def _saw_a_worker(self, now: float) -> None:
        self._worker_seen_at, self._silence_told = now, False

    def _post(self, run: Run, turn: Turn) -> None:
        from kombu.exceptions import OperationalError

        fault = ""
        try:
            self._app.send_task(TASK, (run.name, turn.key), ignore_result=True)
        except OperationalError as error:
            fault = f"the broker cannot be used ({one_line(mask(str(error)), 200).rstrip('.')})"
        earlier, self._broker_fault = self._broker_fault, fault
        if fault and not earlier:
            self._warn(f"Turns wait, as {fault}; check Redis and --broker.")
        elif earlier and not fault:
            self._warn("The broker is back.")
