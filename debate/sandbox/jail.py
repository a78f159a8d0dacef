"""Runs an untrusted command on a copy of some files, in bubblewrap or not at all."""

import io
import os
import platform
import select
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path, PurePosixPath

import psutil

from debate.sandbox import syscalls, walls
from debate.sandbox.outcome import MB, Limits, Outcome
from debate.sandbox.output import BoundedOutput
from debate.sandbox.watch import Watch

DEFAULT_LIMITS = Limits()
_SECONDS_BETWEEN_LOOKS = 0.03
_SECONDS_TO_START = 60
# A talkative test suite is only trimmed. Past this many times the output limit, it is a flood.
_FLOOD = 64


def unavailable() -> str | None:
    """None if a sandbox works here, else one sentence on how to get one."""
    if sys.platform != "linux" or platform.machine() not in syscalls.MACHINES:
        return "The sandbox needs bubblewrap on x86-64 or ARM64 Linux: use such a machine, a VM or WSL 2."
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        return "There is no sandbox: install bubblewrap (on Debian or Ubuntu, `apt install bubblewrap`)."
    return _probe(bwrap)


def run(
    command: Sequence[str],
    files: Mapping[str, str | bytes],
    limits: Limits = DEFAULT_LIMITS,
    read_only: Mapping[str, Path] = {},
    environment: Mapping[str, str] = {},
) -> Outcome:
    """`read_only` maps a place inside, absolute or relative to the copy, to a file or folder of the host."""
    if problem := unavailable() or _refusal(files, limits, read_only):
        return Outcome("not_run", detail=problem)
    return _launch(shutil.which("bwrap") or "bwrap", command, files, limits, read_only, environment)


@cache
def _probe(bwrap: str) -> str | None:
    outcome = _launch(bwrap, ["true"], {}, DEFAULT_LIMITS, {}, {})
    if outcome.exit_code == 0:
        return None
    return (
        f"The sandbox does not start ({' '.join(outcome.output.split()) or outcome.detail}): "
        "use bubblewrap 0.8 or later, as an ordinary user who is allowed to create user namespaces."
    )


def _refusal(files: Mapping[str, str | bytes], limits: Limits, read_only: Mapping[str, Path]) -> str | None:
    for name in files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
            return f"{name!r} is not inside the copy: give a relative path without '..'."
    if min(limits.seconds, limits.memory, limits.processes, limits.output, limits.disk) <= 0:
        return "A limit is zero or negative: make each one positive."
    if sum(map(len, files.values())) >= limits.disk:
        return f"The files pass the disk limit of {limits.disk / MB:g} MB: judge fewer of them."
    for source in read_only.values():
        if not os.access(source, os.R_OK):
            return f"{source} cannot be read: install it or correct the path."
    return None


def _archive(files: Mapping[str, str | bytes]) -> bytes:
    """The copy is unpacked inside the sandbox, so no name in it is ever a path on the host."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            data = content.encode(errors="replace") if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(data), int(time.time())
            entry.mode = 0o755 if data.startswith(b"#!") else 0o644
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def _descriptor(data: bytes, cleanup: ExitStack) -> int:
    file = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return file.fileno()


def _launch(
    bwrap: str,
    command: Sequence[str],
    files: Mapping[str, str | bytes],
    limits: Limits,
    read_only: Mapping[str, Path],
    environment: Mapping[str, str],
) -> Outcome:
    try:
        with ExitStack() as cleanup:
            inputs = {
                "archive": _descriptor(_archive(files), cleanup),
                "seccomp": _descriptor(syscalls.seccomp_filter(platform.machine()), cleanup),
                "hosts": _descriptor(b"127.0.0.1 localhost sandbox\n", cleanup),
            }
            # bwrap dies with the thread that starts it, so this thread also does the waiting.
            process = subprocess.Popen(
                [*walls.command_line(bwrap, limits, read_only, environment, **inputs), *command],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=list(inputs.values()),
                # bwrap's own environment can be read from inside, in /proc/1.
                env={"PATH": walls.PATH},
                cwd="/",
                umask=0o022,
            )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            return _supervise(process, limits, cleanup)
    except (OSError, ValueError, psutil.Error) as error:
        return Outcome("not_run", detail=f"The sandbox failed ({error}): correct that and run again.")


def _supervise(process: subprocess.Popen[bytes], limits: Limits, cleanup: ExitStack) -> Outcome:
    assert process.stdin
    assert process.stdout
    pipe = process.stdout.fileno()
    # Otherwise `nobody` could not open /dev/stdout.
    os.fchmod(pipe, 0o666)
    greeting = b""
    while not greeting.endswith(walls.READY):
        if not (chunk := _read(pipe, _SECONDS_TO_START)):
            said = greeting.decode(errors="replace").strip()[:500]
            cause = " ".join(said.split()) or "no answer"
            return Outcome("not_run", None, said, f"It could not start in the sandbox ({cause}): fix that.")
        greeting += chunk

    watch, output = Watch(process.pid, limits, cleanup), BoundedOutput(limits.output)
    process.stdin.write(b"\n")
    deadline = time.monotonic() + limits.seconds
    while True:
        next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        while (left := next_look - time.monotonic()) > 0 and (chunk := _read(pipe, left)):
            output.add(chunk)
        passed = watch.passed_limit()
        if output.total > _FLOOD * limits.output:
            passed = f"the output limit of {_FLOOD * limits.output} bytes"
        if not passed and process.poll() is not None:
            watch.kill()
            while chunk := _read(pipe, 1):
                output.add(chunk)
            return Outcome("ran", process.returncode, str(output))
        if time.monotonic() > deadline:
            passed = passed or f"the time limit of {limits.seconds:g} seconds"
        if passed:
            return Outcome("stopped", None, str(output), f"Stopped at {passed}.")


def _read(pipe: int, seconds: float) -> bytes:
    """Empty when nothing came in time, or at the end."""
    # Not select(): it fails on descriptors past 1023, which many parallel debates reach.
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return os.read(pipe, 65536) if poll.poll(seconds * 1000) else b""
