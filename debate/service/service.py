"""The service. A request stays in the inbox until it is answered, so a restart finds whatever was open."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from debate.bus import files
from debate.bus.watcher import Watcher
from debate.core.errors import InputError, UnfinishedError
from debate.core.settings import Settings
from debate.evaluation.evaluate import prepare
from debate.panel.controller import RESCAN_SECONDS
from debate.panel.progress import Progress
from debate.panel.session import Session
from debate.panel.workbench import Workbench
from debate.service.confinement import job_within
from debate.service.inbox import Answer, Inbox

# Some programs write a request in place, so one that cannot be read is given this long to be finished.
SETTLING_SECONDS = 2
RETRY_SECONDS = 5
GRACE_SECONDS = 8


class Service:
    def __init__(self, settings: Settings, log: Callable[[str], None]) -> None:
        self._settings = settings
        self._log = log
        self._root = Path.cwd()
        self._inbox = Inbox(settings.specs_dir)
        self._bench = Workbench(settings, for_each_provider=True, grace_seconds=GRACE_SECONDS)
        self._arrivals = Watcher(self._inbox.folder, events=not settings.poll)
        # For each request that is in hand or has been put off: when to look at it again.
        self._not_before: dict[str, float] = {}

    def serve(self) -> None:
        """Until `stop` is called."""
        requests = ThreadPoolExecutor(self._settings.jobs, "request")
        with self._bench, self._arrivals.bell(Watcher.ANY) as bell, files.locked(self._inbox.presence_path()):
            self._arrivals.start()
            session = Session(self._settings, Progress(), bench=self._bench)
            session.warm_up()
            panel = ", ".join(dict.fromkeys(seat.model for seat in session.seats))
            self._log(f"Watching {self._inbox.folder} with {panel}")
            while not self._bench.stopping.is_set():
                bell.clear()
                self._take_new(requests)
                bell.wait(RESCAN_SECONDS)
            requests.shutdown(wait=False, cancel_futures=True)
        self._arrivals.stop()

    def stop(self) -> None:
        """Safe in a signal handler, where taking a lock that the main thread holds would never end."""
        threading.Thread(target=self._bench.stopping.set).start()

    def _take_new(self, requests: ThreadPoolExecutor) -> None:
        now, waiting = time.monotonic(), self._inbox.waiting()
        for name in self._not_before.keys() - waiting:
            del self._not_before[name]
        for name in waiting:
            if self._not_before.get(name, 0) <= now:
                self._not_before[name] = float("inf")
                requests.submit(self._attend, name)

    def _attend(self, name: str) -> None:
        pause = RESCAN_SECONDS
        try:
            # Another service may have it, and the system frees the lock if that one dies.
            with files.locked_if_free(self._inbox.lock_path(name)) as mine:
                if mine and os.path.lexists(self._inbox.path(name)):
                    self._handle(name)
                if mine and not os.path.lexists(self._inbox.path(name)):
                    pause = 0
                    with suppress(OSError):
                        self._inbox.lock_path(name).unlink()
        except Exception as error:
            pause = RETRY_SECONDS
            if not self._bench.stopping.is_set():
                self._log(f"{name}: will be tried again. {error}")
        self._not_before[name] = time.monotonic() + pause

    def _handle(self, name: str) -> None:
        arrived = self._inbox.path(name).lstat().st_mtime
        try:
            order = self._inbox.read(name)
        except InputError as error:
            if abs(time.time() - arrived) > SETTLING_SECONDS:
                self._reject(name, str(error))
            return
        try:
            settings = self._settings.model_copy(update={"fresh": order.fresh})
            session, matters = prepare(job_within(self._root, order), settings, Progress(), self._bench)
            # A fresh run that was begun for this request is resumed, not begun again.
            session.registry.fresh_since = datetime.fromtimestamp(arrived, UTC)
            results = session.judge_all(matters, announce=False)
        except InputError as error:
            self._reject(name, str(error))
        except files.DiskError:
            raise
        except UnfinishedError as error:
            if not self._bench.stopping.is_set():
                self._inbox.answer(name, Answer(error=str(error)))
                self._log(f"{name}: {error}")
        except Exception as error:
            if not self._bench.stopping.is_set():
                # A fault of ours must not be met again every few seconds, nor stop other requests.
                self._reject(name, f"The service failed on this request ({error!r}); please report it.")
        else:
            self._inbox.answer(name, Answer(runs=[result.run for result in results]))
            told = ", ".join(f"{result.run} {result.status}" for result in results[:3])
            self._log(f"{name}: {told}{' and more' * (len(results) > 3)}")

    def _reject(self, name: str, reason: str) -> None:
        self._inbox.reject(name, reason)
        self._log(f"{name}: set aside. {reason}")
