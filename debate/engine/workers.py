"""Getting turns to whoever takes them."""

import threading
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Protocol, Self, TypeVar

from debate.bus.run import Run
from debate.bus.watcher import Watcher
from debate.models.pool import ModelPool
from debate.models.providers import route_of
from debate.protocol.position import Turn
from debate.protocol.settings import Settings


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
            from debate.judges.turn import attempt

            if failure := attempt(run, turn, models.get):
                run.publish_failure(turn, str(failure))
        except Exception as error:
            self._crashes[run.name] = error
        finally:
            # Specs and failures are not in the watched folder.
            self._wake(run.name)


class Workbench:
    def __init__(
        self,
        settings: Settings,
        warn: Callable[[str], None],
        for_each_provider: bool = False,
        grace_seconds: float | None = None,
    ) -> None:
        self.stopping = threading.Event()
        self.watcher = Watcher(settings.specs_dir / "reports", events=not settings.poll)
        self._grace_seconds = grace_seconds
        self.workers: Workers
        if not settings.broker:
            self.workers = Threads(settings.jobs, for_each_provider, self.watcher.ring)
        else:
            from debate.engine.cluster import Queue

            self.workers = Queue(settings, warn)

    def __enter__(self) -> Self:
        self.watcher.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.stopping.set()
        # litellm drops a reply that arrives while Python is exiting, so calls in flight are waited for.
        self.workers.close(0 if kind is KeyboardInterrupt else self._grace_seconds)
        self.watcher.stop()


T = TypeVar("T")
R = TypeVar("R")


def in_parallel(function: Callable[[T], R], items: Iterable[T], at_once: int) -> list[R]:
    pool = ThreadPoolExecutor(at_once)
    try:
        return list(pool.map(function, items))
    finally:
        # Waiting here would make Ctrl-C wait for all that has begun.
        pool.shutdown(wait=False, cancel_futures=True)
