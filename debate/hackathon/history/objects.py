"""Git's objects, read through one long-lived `git cat-file` so that a large blob is never held whole."""

import io
import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple

from debate.subject.git import git, git_command, git_environment

BUFFER_BYTES = 1 << 20
MOST_SMALL_BYTES = 16 << 20
# Left alone, git maps whole packs into memory.
FRUGAL = ("-c", "core.packedGitLimit=32m", "-c", "core.packedGitWindowSize=8m")
FRUGAL_DELTAS = ("-c", "core.deltaBaseCacheLimit=32m")


class MissingObjectError(OSError):
    pass


class Tree(NamedTuple):
    """Names and their object ids. Links and submodules are left out."""

    files: dict[str, str]
    folders: dict[str, str]


class _Blob(io.RawIOBase):
    """The next `size` bytes of a pipe."""

    def __init__(self, pipe: IO[bytes], size: int) -> None:
        self.pipe = pipe
        self.left = size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self.left:
            return 0
        data = self.pipe.read(min(len(buffer), self.left))
        if not data:
            raise MissingObjectError("git stopped in the middle of an object")
        buffer[: len(data)] = data
        self.left -= len(data)
        return len(data)


class Objects:
    """Opening an object ends the reading of the one before."""

    def __init__(self, repo: Path) -> None:
        self.repo = repo
        # With a broken .git, git would go on to look for a repository in the folders above.
        self._confined = {"GIT_CEILING_DIRECTORIES": str(repo.parent)}
        # Asking a partial clone for an object that it lacks makes git try to fetch it, so list what is here.
        everything = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objectsize)")
        listing = git(repo, *FRUGAL, "cat-file", *everything, environment=self._confined)
        rows = (line.partition(" ") for line in listing.decode().split("\n"))
        self.sizes = {name: int(size) for name, _, size in rows if size.isdigit()}
        self.tree = lru_cache(maxsize=2048)(self._tree)
        self.lost_trees = False
        self._process: subprocess.Popen[bytes] | None = None
        self._blob: _Blob | None = None

    def open(self, name: str) -> BinaryIO:
        if name not in self.sizes:
            raise MissingObjectError(f"object {name} is missing")
        if self._blob and self._blob.left:
            self.close()
        process = self._process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        try:
            if self._blob:
                process.stdout.read(1)  # The newline that follows each object.
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
            size = int(process.stdout.readline().split()[2])
        except (OSError, IndexError, ValueError) as error:
            self.close()
            raise MissingObjectError(f"object {name} is damaged") from error
        self._blob = _Blob(process.stdout, size)
        return io.BufferedReader(self._blob, min(size + 1, BUFFER_BYTES))

    def small(self, name: str | None) -> bytes:
        """Empty if the object is missing, or too large to be what the caller expects."""
        if name and self.sizes.get(name, 0) <= MOST_SMALL_BYTES:
            with suppress(OSError):
                return self.open(name).read()
        return b""

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(OSError):
                self._process.communicate()
        self._process = self._blob = None

    def _tree(self, name: str | None) -> Tree:
        tree = Tree({}, {})
        if not name:
            return tree
        self.lost_trees |= name not in self.sizes
        data, start = self.small(name), 0
        while (stop := data.find(b"\0", start)) > 0:
            mode, _, entry = data[start:stop].decode(errors="replace").partition(" ")
            start = stop + 1 + len(name) // 2
            if mode == "40000":
                tree.folders[entry] = data[stop + 1 : start].hex()
            elif mode.startswith("100"):
                tree.files[entry] = data[stop + 1 : start].hex()
        return tree

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            git_command(self.repo, *FRUGAL, *FRUGAL_DELTAS, "--no-replace-objects", "cat-file", "--batch"),
            env=git_environment(self._confined),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
