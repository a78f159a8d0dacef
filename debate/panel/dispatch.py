"""Getting turns to whoever takes them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from debate.bus.run import Run
from debate.core.errors import DebateError
from debate.core.position import Turn
from debate.models.pool import ModelPool


class Threads:
    """Workers in this process. A turn makes one call at a time, so `jobs` bounds the calls in flight."""

    def __init__(self, models: ModelPool, jobs: int, wake: Callable[[str], None]) -> None:
        self._models = models
        self._wake = wake
        self._pool = ThreadPoolExecutor(jobs, "judge")
        self._crashes: dict[str, Exception] = {}

    def send(self, run: Run, turn: Turn) -> None:
        # A run of its own, since workers share no memory with the controller.
        self._pool.submit(self._work, run.reopened(), turn)

    def raise_crash(self, run: Run) -> None:
        """Pass on what a worker could not put in a file: a bug, or a disk that takes no more."""
        if crash := self._crashes.pop(run.name, None):
            raise crash

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _work(self, run: Run, turn: Turn) -> None:
        try:
            work(run, turn, self._models)
        except Exception as error:
            self._crashes[run.name] = error
        finally:
            # Specs and failures are not in the watched folder.
            self._wake(run.name)


def work(run: Run, turn: Turn, models: ModelPool) -> None:
    from debate.panel.worker import take_turn

    try:
        take_turn(run, turn, models.get(run.request.model_at(turn.seat)))
    except DebateError as error:
        run.publish_failure(turn, str(error))
