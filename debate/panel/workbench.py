"""What all the debates of one process share: the watcher, the workers and the signal to stop."""

import threading
from collections.abc import Callable
from typing import Self

from debate.bus.watcher import Watcher
from debate.core.settings import Settings
from debate.panel.dispatch import Threads, Workers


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
            from debate.panel.cluster.queue import Queue

            self.workers = Queue(settings, warn)

    def __enter__(self) -> Self:
        self.watcher.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.stopping.set()
        # litellm drops a reply that arrives while Python is exiting, so calls in flight are waited for.
        self.workers.close(0 if kind is KeyboardInterrupt else self._grace_seconds)
        self.watcher.stop()
