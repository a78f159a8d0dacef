"""Which folder each repository gets."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from debate.hackathon.intake.source import Source, identity_of
from debate.protocol.errors import InputError
from debate.protocol.record import digest
from debate.subject.clone import cloned_from
from debate.subject.git import GitError, setting


@dataclass(frozen=True)
class Place:
    folder: Path
    exists: bool = False
    # Set only for our own clones. An update would discard the work in anyone else's.
    cloned_from: str = ""


class Places:
    def __init__(self, event: Path) -> None:
        self._event = event
        entries = sorted(event.iterdir())
        # Some file systems ignore case.
        self._taken = {entry.name.casefold() for entry in entries}
        self._known: dict[str | None, Place] = {}
        for entry in entries:
            with suppress(GitError, OSError):
                if (entry / ".git").exists():
                    self._recognise(entry)

    def claim(self, source: Source) -> Place:
        if source.identity in self._known:
            return self._known[source.identity]
        for name in (source.folder_name, f"{source.folder_name}-{digest(source.identity)[:8]}"):
            if name.casefold() not in self._taken:
                self._taken.add(name.casefold())
                return Place(self._event / name)
        raise InputError(f"dir_collision: {self._event / name} holds something else; move it and run again.")

    def _recognise(self, folder: Path) -> None:
        self._known[str(folder.resolve())] = theirs = Place(folder, exists=True)
        if ours := cloned_from(folder):
            self._known[identity_of(ours, folder)] = Place(folder, exists=True, cloned_from=ours)
        else:
            self._known.setdefault(identity_of(setting(folder, "remote.origin.url"), folder), theirs)
