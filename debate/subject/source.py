"""Reading one file as text, or saying why not."""

import os
import stat
from fnmatch import fnmatch
from pathlib import Path

from debate.protocol.text import with_plain_newlines

LARGEST_FILE_BYTES = 2_000_000
GENERATED = ("*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum", "*.min.js", "*.min.css", "*.map")


class UnreadableError(Exception):
    """Its message completes the sentence "<path> ..."."""


def given_path(text: str | Path) -> Path:
    """A path as typed, which may be in Windows' form on another system."""
    path = Path(text)
    return path if os.path.lexists(path) else Path(str(text).replace("\\", "/"))


def real_path(path: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(path))


def followed(path: Path, root: Path) -> Path:
    """Where a named path leads, unless it is a link that leaves both `root` and its own folder."""
    real = real_path(path)
    inside = real.is_relative_to(root) or real.is_relative_to(real_path(path.absolute().parent))
    return real if inside or not os.path.islink(path) else path  # noqa: PTH114


def read_source(path: Path) -> str:
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            raise UnreadableError("is a symbolic link, which is not followed")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("is not a regular, readable file")
        if status.st_size > LARGEST_FILE_BYTES:
            raise UnreadableError(f"is larger than the limit of {LARGEST_FILE_BYTES:,} bytes for one file")
        return decode(path.read_bytes())
    except FileNotFoundError as error:
        raise UnreadableError("does not exist") from error
    except OSError as error:
        raise UnreadableError(f"cannot be read ({error.strerror})") from error


def decode(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnreadableError("is binary or not UTF-8; if it is text, save it as UTF-8") from error
    if "\0" in text:
        raise UnreadableError("is binary or not UTF-8; if it is text, save it as UTF-8")
    if not text.strip():
        raise UnreadableError("is empty")
    return with_plain_newlines(text)


def is_generated(path: Path) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in GENERATED)
