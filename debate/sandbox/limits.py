"""What a sandboxed command is allowed, how that is measured, and its outcome."""

import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Literal

import psutil

MB = 1024 * 1024

# The folders inside that can be written. Each is a disk of its own.
WRITABLE = ("/tmp", "/dev/shm")
# An empty file fills no block, but the kernel still keeps about this much for it.
_BYTES_PER_FILE = 1024


@dataclass(frozen=True)
class Limits:
    """Totals over everything that the command starts. Sizes are in bytes."""

    seconds: float = 20
    memory: int = 1024 * MB
    # Threads count too, as they do for the kernel.
    processes: int = 256
    output: int = 16 * 1024
    disk: int = 256 * MB


DEFAULT_LIMITS = Limits()


@dataclass(frozen=True)
class Outcome:
    status: Literal["ran", "stopped", "not_run"]
    exit_code: int | None = None
    output: str = ""
    # Which limit stopped it, or why it was not run and the cure.
    detail: str = ""


class BoundedOutput:
    """Keeps the head and the tail of a stream of any length."""

    def __init__(self, limit: int) -> None:
        self._head_size = limit // 2
        self._limit = limit
        self._kept = bytearray()
        self.total = 0

    def add(self, chunk: bytes) -> None:
        self.total += len(chunk)
        self._kept += chunk
        excess = max(0, len(self._kept) - self._limit)
        del self._kept[self._head_size : self._head_size + excess]

    def __str__(self) -> str:
        left_out = self.total - len(self._kept)
        gap = f"\n[{left_out} bytes left out]\n".encode() if left_out else b""
        return (self._kept[: self._head_size] + gap + self._kept[self._head_size :]).decode(errors="replace")


class Monitor:
    """Measures a running sandbox from outside, where the code inside cannot interfere."""

    def __init__(self, bwrap_pid: int, limits: Limits, cleanup: ExitStack) -> None:
        self._limits = limits
        self._init = psutil.Process(bwrap_pid).children()[0]
        cleanup.callback(self.kill)
        # Held open, so that a full disk can still be seen after the command has died of it.
        self._disks = []
        for folder in WRITABLE:
            self._disks.append(os.open(f"/proc/{self._init.pid}/root{folder}", os.O_RDONLY))
            cleanup.callback(os.close, self._disks[-1])

    def kill(self) -> None:
        """The kernel ends every process in a namespace along with its first."""
        with suppress(psutil.NoSuchProcess):
            self._init.kill()

    def exceeded_limit(self) -> str | None:
        limits, processes = self._limits, self._processes()
        if self._disk_used() >= limits.disk:
            return f"the disk limit of {limits.disk / MB:g} MB"
        if sum(map(_threads, processes)) > limits.processes:
            return f"the limit of {limits.processes} processes and threads"
        # Resident sizes are quick to read but count shared pages repeatedly, so an excess is checked again.
        if all(sum(map(size, processes)) > limits.memory for size in (_resident, _proportional)):
            return f"the memory limit of {limits.memory / MB:g} MB"
        return None

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return self._init.children(recursive=True)
        return []

    def _disk_used(self) -> int:
        return sum(
            (disk.f_blocks - disk.f_bfree) * disk.f_frsize + (disk.f_files - disk.f_ffree) * _BYTES_PER_FILE
            for disk in map(os.fstatvfs, self._disks)
        )


def _threads(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return process.num_threads()
    return 0


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss
    return 0


def _proportional(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return _resident(process)
