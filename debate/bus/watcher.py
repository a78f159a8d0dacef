"""Waking a controller when one of its reports may have changed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from watchdog.events import FileCreatedEvent, FileMovedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from debate.bus import files


class Watcher(FileSystemEventHandler):
    """One observer for all runs. An event only means "look again"; controllers also look on a timer."""

    # The name of a bell that rings for every file. No file's name starts with it.
    ANY = "/"

    def __init__(self, folder: Path, events: bool = True) -> None:
        self._events = events
        self._folder = folder
        self._bells: dict[str, threading.Event] = {}
        self._observer = Observer()

    def start(self) -> None:
        files.make_folder(self._folder)
        # The system may be out of watches. The timer still finds every file.
        with suppress(OSError):
            # Reading a report fires events too, and waking on those would never end.
            kinds: list[type[FileSystemEvent]] = [FileCreatedEvent, FileMovedEvent]
            if self._events:
                self._observer.schedule(self, str(self._folder), event_filter=kinds)
                self._observer.start()

    def stop(self) -> None:
        self._observer.stop()

    @contextmanager
    def bell(self, name: str) -> Iterator[threading.Event]:
        """Set whenever a file called `<name>.*` appears."""
        self._bells[name] = threading.Event()
        try:
            yield self._bells[name]
        finally:
            self._bells.pop(name, None)

    def ring(self, name: str) -> None:
        if bell := self._bells.get(name):
            bell.set()

    def on_any_event(self, event: FileSystemEvent) -> None:
        self.ring(Path(str(event.dest_path or event.src_path)).name.partition(".")[0])
        self.ring(self.ANY)
