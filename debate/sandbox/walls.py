"""The command line that builds the sandbox: what is visible inside, and as whom it runs."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from debate.sandbox.outcome import MB, Limits

COPY = "/tmp/copy"
WRITABLE = ("/tmp", "/dev/shm")
PATH = "/usr/local/bin:/usr/bin:/bin"
READY = b"sandbox ready\n"

# Not all of /usr: projects are often kept in /usr/src or /usr/local/src.
_SYSTEM = [
    f"{prefix}/{name}"
    for prefix in ("/usr", "/usr/local", "")
    for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
] + ["/etc/alternatives", "/etc/ld.so.cache"]

# It waits for a line so that the watch is in place before anything untrusted starts.
_START = f"""
tar -xf /copy.tar || exit
command -v "$1" >/dev/null || {{ echo "$1 is not installed there"; exit 1; }}
echo 1000 2>/dev/null >/proc/self/oom_score_adj
echo {READY.decode().strip()}
read -r _ && exec "$@" </dev/null
"""


def command_line(
    bwrap: str,
    limits: Limits,
    read_only: Mapping[str, Path],
    environment: Mapping[str, str],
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
    """Ceilings that hold between two looks of the watch. They lie higher, so that it can name the limit."""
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
