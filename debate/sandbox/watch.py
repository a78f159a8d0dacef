"""Measures a running sandbox from outside, where the code inside cannot interfere."""

import os
from contextlib import ExitStack, suppress

import psutil

from debate.sandbox.outcome import MB, Limits
from debate.sandbox.walls import WRITABLE

# An empty file fills no block, but the kernel still keeps about this much for it.
_BYTES_PER_FILE = 1024


class Watch:
    def __init__(self, bwrap_pid: int, limits: Limits, cleanup: ExitStack) -> None:
        self._limits = limits
        self._init = psutil.Process(bwrap_pid).children()[0]
        cleanup.callback(self.kill)
        # Held open, so that a full disk can still be seen after the command has died of it.
        self._disks = []
        for place in WRITABLE:
            self._disks.append(os.open(f"/proc/{self._init.pid}/root{place}", os.O_RDONLY))
            cleanup.callback(os.close, self._disks[-1])

    def kill(self) -> None:
        """The kernel ends every process in a namespace along with its first."""
        with suppress(psutil.NoSuchProcess):
            self._init.kill()

    def passed_limit(self) -> str | None:
        limits, processes = self._limits, self._processes()
        if self._disk_used() >= limits.disk:
            return f"the disk limit of {limits.disk / MB:g} MB"
        if sum(map(_threads, processes)) > limits.processes:
            return f"the limit of {limits.processes} processes and threads"
        # Resident sizes are quick to read but count shared pages repeatedly, so they only raise the question.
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
