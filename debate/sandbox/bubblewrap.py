"""Runs an untrusted command on a copy of some files, in bubblewrap or not at all."""

import errno
import io
import os
import platform
import select
import shlex
import shutil
import struct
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

from debate.sandbox.limits import DEFAULT_LIMITS, MB, WRITABLE, BoundedOutput, Limits, Monitor, Outcome

_SECONDS_BETWEEN_CHECKS = 0.03
_SECONDS_TO_START = 60
# Long output is only trimmed. At this many times the output limit, the command is stopped.
_OUTPUT_FACTOR = 64

COPY = "/tmp/copy"
PATH = "/usr/local/bin:/usr/bin:/bin"
_READY = b"sandbox ready\n"

# Not all of /usr: projects are often kept in /usr/src or /usr/local/src.
_SYSTEM = [
    f"{prefix}/{name}"
    for prefix in ("/usr", "/usr/local", "")
    for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
] + ["/etc/alternatives", "/etc/ld.so.cache"]

# It waits for a line so that the monitor is in place before anything untrusted starts.
_START = f"""
tar -xf /copy.tar || exit
command -v "$1" >/dev/null || {{ echo "$1 is not installed there"; exit 1; }}
echo 1000 2>/dev/null >/proc/self/oom_score_adj
echo {_READY.decode().strip()}
read -r _ && exec "$@" </dev/null
"""

# System calls that namespaces and the monitor do not cover.
# The user's keyring is inherited across namespaces, and the rest hold memory that no process is charged for.
# In order: add_key, request_key, keyctl, memfd_create, shmget, msgget, semget, memfd_secret, io_uring_setup.
_REFUSED_CALLS = {
    "x86_64": (0xC000003E, (248, 249, 250, 319, 29, 68, 64, 447, 425)),
    "aarch64": (0xC00000B7, (217, 218, 219, 279, 194, 186, 190, 447, 425)),
}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_FIRST_X32_CALL = 0x40000000


def unavailable() -> str | None:
    """None if a sandbox works here, else one sentence on how to get one."""
    if sys.platform != "linux" or platform.machine() not in _REFUSED_CALLS:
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
    alias: Path | None = None,
) -> Outcome:
    """`read_only` maps a place inside, absolute or relative to the copy, to a file or folder of the host.

    `alias` is another path inside that leads to the copy, unless something else is mounted there.
    """
    if problem := unavailable() or _refusal(files, limits, read_only):
        return Outcome("not_run", detail=problem)
    return _launch(shutil.which("bwrap") or "bwrap", command, files, limits, read_only, environment, alias)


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
    alias: Path | None = None,
) -> Outcome:
    try:
        with ExitStack() as cleanup:
            inputs = {
                "archive": _descriptor(_archive(files), cleanup),
                "seccomp": _descriptor(_seccomp_filter(platform.machine()), cleanup),
                "hosts": _descriptor(b"127.0.0.1 localhost sandbox\n", cleanup),
            }
            # bwrap dies with the thread that starts it, so this thread also does the waiting.
            process = subprocess.Popen(
                [*_command_line(bwrap, limits, read_only, environment, alias, **inputs), *command],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=list(inputs.values()),
                # bwrap's own environment can be read from inside, in /proc/1.
                env={"PATH": PATH},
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
    startup = b""
    while not startup.endswith(_READY):
        if not (chunk := _read(pipe, _SECONDS_TO_START)):
            said = startup.decode(errors="replace").strip()[:500]
            cause = " ".join(said.split()) or "no answer"
            return Outcome("not_run", None, said, f"It could not start in the sandbox ({cause}): fix that.")
        startup += chunk

    monitor, output = Monitor(process.pid, limits, cleanup), BoundedOutput(limits.output)
    process.stdin.write(b"\n")
    deadline = time.monotonic() + limits.seconds
    while True:
        next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        while (left := next_check - time.monotonic()) > 0 and (chunk := _read(pipe, left)):
            output.add(chunk)
        exceeded = monitor.exceeded_limit()
        if output.total > _OUTPUT_FACTOR * limits.output:
            exceeded = f"the output limit of {_OUTPUT_FACTOR * limits.output} bytes"
        if not exceeded and process.poll() is not None:
            monitor.kill()
            while chunk := _read(pipe, 1):
                output.add(chunk)
            return Outcome("ran", process.returncode, str(output))
        if time.monotonic() > deadline:
            exceeded = exceeded or f"the time limit of {limits.seconds:g} seconds"
        if exceeded:
            return Outcome("stopped", None, str(output), f"Stopped at {exceeded}.")


def _read(pipe: int, seconds: float) -> bytes:
    """Empty when nothing came in time, or at the end."""
    # Not select(): it fails on descriptors past 1023, which many parallel debates reach.
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return os.read(pipe, 65536) if poll.poll(seconds * 1000) else b""


def _command_line(
    bwrap: str,
    limits: Limits,
    read_only: Mapping[str, Path],
    environment: Mapping[str, str],
    alias: Path | None,
    *,
    archive: int,
    seccomp: int,
    hosts: int,
) -> list[str]:
    """Everything up to the command itself. The last three arguments are open files that bwrap reads."""
    line: list[str] = []
    sources = [str(source.resolve()) for source in read_only.values()]
    if os.geteuid() == 0:
        line, sources = _as_nobody(sources)
    line += [bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    line += ["--die-with-parent", "--new-session", "--hostname", "sandbox", "--seccomp", str(seccomp)]
    line += [*_system_mounts(), "--proc", "/proc", "--dev", "/dev"]
    for place in WRITABLE:
        line += ["--size", str(limits.disk), "--tmpfs", place]
    line += ["--dir", COPY, "--ro-bind-data", str(archive), "/copy.tar"]
    line += ["--ro-bind-data", str(hosts), "/etc/hosts"]
    for place, source in zip(read_only, sources, strict=True):
        line += ["--ro-bind", source, str(PurePosixPath(COPY, place))]
    taken = [Path(COPY, place) for place in (COPY, "/proc", "/dev", "/etc", *_SYSTEM, *read_only)]
    if alias and not any(alias.is_relative_to(place) or place.is_relative_to(alias) for place in taken):
        line += ["--symlink", COPY, str(alias)]
    line += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", COPY, "--clearenv"]
    for name, value in {"PATH": PATH, "HOME": "/tmp", "LANG": "C.UTF-8", **environment}.items():
        line += ["--setenv", name, value]
    return [*line, *_kernel_limits(limits), "/bin/sh", "-c", _START, "sandbox"]


def _system_mounts() -> list[str]:
    mounts: list[str] = []
    private = {Path.cwd(), Path(os.path.realpath(os.environ.get("HOME", "/")))}
    for folder in map(Path, _SYSTEM):
        if folder.is_symlink() and folder.parent == Path("/"):
            mounts += ["--symlink", str(folder.readlink()), str(folder)]
        elif folder.exists():
            mounts += ["--ro-bind", str(folder), str(folder)]
            for hidden in sorted(private, reverse=True):
                if folder in hidden.parents and hidden.is_dir():
                    mounts += ["--tmpfs", str(hidden), "--remount-ro", str(hidden)]
    return mounts


def _kernel_limits(limits: Limits) -> list[str]:
    """Ceilings that hold between the monitor's checks. They are higher, so that it can name the limit."""
    # RLIMIT_DATA, unlike RLIMIT_AS, ignores address space that is only reserved. It does count thread stacks.
    data = 2 * limits.memory + limits.processes * 8 * MB
    return ["/usr/bin/prlimit", f"--nproc={2 * limits.processes + 2}", f"--data={data}", "--core=0", "--"]


def _as_nobody(sources: list[str]) -> tuple[list[str], list[str]]:
    """A prefix that gives up root, and where the sources are then found.

    Root is exempt from RLIMIT_NPROC even in a user namespace. `nobody` cannot reach a toolchain under
    /root, so each source is first bound at a public path, in a mount namespace that the host does not see.
    """
    staged = [f"/dev/shm/{number}" for number in range(len(sources))]
    steps = ["mount -n -t tmpfs -o mode=755 stage /dev/shm"] if sources else []
    for source, place in zip(sources, staged, strict=True):
        steps += [f"{'mkdir' if Path(source).is_dir() else 'touch'} {place}"]
        steps += [f"mount -n --rbind {shlex.quote(source)} {place}"]
    steps += ['exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"']
    return ["unshare", "--mount", "sh", "-c", " && ".join(steps), "sandbox"], staged


def _seccomp_filter(machine: str) -> bytes:
    """A classic BPF program. It answers ENOSYS, which makes runtimes fall back on older calls."""
    architecture, numbers = _REFUSED_CALLS[machine]
    refuse = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)
    allow = (_RETURN, 0, 0, 0x7FFF0000)
    # Other calling conventions number the calls differently, so they are refused whole.
    program = [(_LOAD, 0, 0, _ARCHITECTURE_OFFSET), (_IF_EQUAL, 1, 0, architecture), refuse]
    program += [(_LOAD, 0, 0, _NUMBER_OFFSET), (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), refuse]
    for number in numbers:
        program += [(_IF_EQUAL, 0, 1, number), refuse]
    return b"".join(struct.pack("HBBI", *step) for step in [*program, allow])
