"""Writing files so that no reader ever sees half of one."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from debate.core.errors import InputError, UnfinishedError, explain
from debate.core.record import Stored

S = TypeVar("S", bound=Stored)


class DiskError(UnfinishedError):
    """The disk is full or read-only."""


def make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(exist_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the folder for `path`, and turn a full or read-only disk into a resumable stop."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise DiskError(
            f"Cannot write {path} ({error.strerror}); mend that and run again to resume, or pass --specs-dir."
        ) from error


def publish(path: Path, text: str) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with writing(path):
        try:
            with draft.open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def save(path: Path, record: Stored) -> str:
    """Returns the digest of what it wrote."""
    text = record.model_dump_json(indent=1) + "\n"
    publish(path, text)
    return text_digest(text)


def read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); restore it or pass --fresh.") from error


def load(path: Path, kind: type[S]) -> S:
    try:
        return kind.model_validate_json(read(path))
    except ValidationError as error:
        raise InputError(f"{path} is damaged ({explain(error, 1)}); restore it or pass --fresh.") from error


def content_digest(path: Path) -> str:
    """Of the text, so that a checkout which changes line endings changes nothing."""
    return text_digest(read(path))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exclusive across threads and processes. The system frees it if the holder is killed."""
    lock = FileLock(path)
    with writing(path):
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def locked_if_free(path: Path) -> Iterator[bool]:
    lock = FileLock(path)
    with writing(path), suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    with locked_if_free(path) as free:
        return not free
