"""Getting turns to whoever takes them."""

import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Protocol

from debate.bus.run import Run
from debate.core.position import Turn
from debate.models.pool import ModelPool
from debate.models.providers import route_of


class Workers(Protocol):
    def send(self, run: Run, turn: Turn, models: ModelPool) -> None: ...

    def tend(self, run: Run, waiting: Collection[Turn]) -> None:
        """Called whenever a controller wakes, to deal with turns that will not finish by themselves."""

    def close(self, grace_seconds: float | None) -> None: ...


class Threads:
    """Workers in this process. A turn makes one call at a time, so `jobs` bounds the calls in flight."""

    def __init__(self, jobs: int, for_each_provider: bool, wake: Callable[[str], None]) -> None:
        self._jobs = jobs
        self._for_each_provider = for_each_provider
        self._wake = wake
        self._pools: dict[str, ThreadPoolExecutor] = {}
        self._unfinished: set[Future[None]] = set()
        self._crashes: dict[str, Exception] = {}
        self._lock = threading.Lock()

    def send(self, run: Run, turn: Turn, models: ModelPool) -> None:
        provider = route_of(run.request.model_at(turn.seat)) if self._for_each_provider else ""
        with self._lock:
            if provider not in self._pools:
                self._pools[provider] = ThreadPoolExecutor(self._jobs, "judge")
            # A run of its own, since workers share no memory with the controller.
            future = self._pools[provider].submit(self._work, run.reopened(), turn, models)
            self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)

    def tend(self, run: Run, waiting: Collection[Turn]) -> None:
        """Pass on what a worker could not put in a file: a bug, or a disk that takes no more."""
        crash = self._crashes.pop(run.name, None)
        if crash and waiting:
            raise crash

    def close(self, grace_seconds: float | None) -> None:
        """Turns that have not begun are dropped. Those in flight get a while to record what was paid for."""
        with self._lock:
            for pool in self._pools.values():
                pool.shutdown(wait=False, cancel_futures=True)
        wait(self._unfinished.copy(), grace_seconds)

    def _work(self, run: Run, turn: Turn, models: ModelPool) -> None:
        try:
            from debate.panel.worker import attempt

            if failure := attempt(run, turn, models.get):
                run.publish_failure(turn, str(failure))
        except Exception as error:
            self._crashes[run.name] = error
        finally:
            # Specs and failures are not in the watched folder.
            self._wake(run.name)
