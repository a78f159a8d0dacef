"""Locks that are exclusive across threads and processes. The system frees one if its holder is killed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from debate.bus.files import make_folder, writing


@contextmanager
def locked(path: Path, blocking: bool = True) -> Iterator[bool]:
    """Says whether it was had, which without `blocking` it may not be."""
    make_folder(path.parent)
    lock = FileLock(path)
    with writing(path), suppress(Timeout):
        lock.acquire(blocking=blocking)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    with locked(path, blocking=False) as had:
        return not had
