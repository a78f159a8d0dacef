"""Copying a repository that may be a stranger's, without its config, hooks, links or submodules."""

import re
from collections.abc import Sequence
from pathlib import Path

from debate.protocol.errors import InputError
from debate.protocol.text import one_line
from debate.subject.git import GitError, git, git_text, setting
from debate.subject.screening import mask_words

PROTOCOLS = ("https", "http", "ssh", "file")
BRANCHES = "refs/remotes/origin/"
SOURCE_SETTING = "debate-judge.source"
FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--update-shallow")

# A password may hold an unescaped @ or /, so the last @ ends it.
_URL = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>[^/:]*:(?!\d+/)[^?#]*|[^/]*)@)?(?P<rest>.*)", re.I | re.S
)
# One letter before the colon is a Windows drive.
_SCP = re.compile(r"(?:[\w.-]+@[\w.-]+|\w[\w-]*(?:\.[\w-]+)+):(?!:)[^\\]+")


def is_url(source: str) -> bool:
    return bool(_URL.fullmatch(source) or _SCP.fullmatch(source))


def public(source: str) -> str:
    """The source without credentials. An ssh user's name is part of the address, so it stays."""
    url = _URL.fullmatch(source)
    if not url or url["scheme"].lower() == "file":
        return source
    user = (url["login"] or "").partition(":")[0] if url["scheme"].lower() == "ssh" else ""
    login = f"{user}@" if user else ""
    return f"{url['scheme']}://{login}{url['rest'].partition('?')[0]}"


def clone(source: str, destination: Path, refspecs: Sequence[str] = ()) -> None:
    """Makes or updates a clone, with the source's HEAD checked out. Changes made in it are discarded."""
    origin = public(source) if is_url(source) else str(Path(source).resolve())
    environment = _transport(source)
    try:
        _prepare(destination, origin)
        wanted = [f"+refs/heads/*:{BRANCHES}*", *refspecs]
        git(destination, *FETCH, "--prune", "--no-auto-gc", "--", "origin", *wanted, environment=environment)
        _follow_head(destination, environment)
    except GitError as error:
        reason = str(error).replace(source, origin).rpartition(f"{destination}: ")[2]
        if (url := _URL.fullmatch(source)) and origin != source:
            reason = mask_words(reason, (url["login"] or "").split(":"))
        # The cause is dropped, since its text may hold the credentials.
        raise InputError(
            f"{origin} could not be cloned ({one_line(reason, 300)}); check the address and your access."
        ) from None
    except OSError as error:
        raise InputError(f"{destination} cannot be written ({error.strerror}); choose another.") from error


def check_out(folder: Path, commit: str, branch: str | None) -> None:
    """For our own clones only: in a stranger's repository, a checkout runs filters."""
    git(folder, "checkout", "--quiet", "--force", *(["-B", branch] if branch else ["--detach"]), commit, "--")
    git(folder, "clean", "--quiet", "-ffdx")


def _transport(source: str) -> dict[str, str]:
    """The environment that lets git reach this source."""
    if source.startswith("-"):
        raise InputError("A source that starts with '-' would be read as an option; put ./ before a folder.")
    url = _URL.fullmatch(source)
    protocol = url["scheme"].lower() if url else "ssh" if is_url(source) else "file"
    if protocol not in PROTOCOLS:
        raise InputError(f"{public(source)} cannot be cloned; use one of {', '.join(PROTOCOLS)}.")
    environment = {
        "GIT_ALLOW_PROTOCOL": "http:https" if protocol == "http" else protocol,
        # Entries are fetched in parallel, so nobody could answer a prompt.
        "GIT_SSH_COMMAND": "ssh -o BatchMode=yes",
    }
    if public(source) != source:
        # On the command line, the credentials would be written to the reflog.
        environment |= {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{source}.insteadOf",
            "GIT_CONFIG_VALUE_0": public(source),
        }
    return environment


def _prepare(destination: Path, origin: str) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    if any(destination.iterdir()):
        if cloned_from(destination) != origin:
            raise InputError(f"{destination} is not a clone of {origin}; move it away and run again.")
        return
    git(destination, "init", "--quiet", "--template=")
    git(destination, "config", "core.symlinks", "false")
    git(destination, "remote", "add", "--", "origin", origin)
    git(destination, "config", SOURCE_SETTING, origin)


def cloned_from(folder: Path) -> str:
    """Empty unless we made the clone: an update would discard the work in anyone else's."""
    if not (folder / ".git").is_dir():
        return ""
    return setting(folder, SOURCE_SETTING)


def _follow_head(destination: Path, environment: dict[str, str]) -> None:
    listing = git(destination, "ls-remote", "--symref", "origin", "HEAD", environment=environment)
    named = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", listing.decode(errors="replace"), re.M)
    branches = git_text(destination, "for-each-ref", "--format=%(refname:lstrip=3)", BRANCHES).split()
    if named and named[1] in branches:
        check_out(destination, BRANCHES + named[1], named[1])
    elif re.search(rb"^[0-9a-f]+\tHEAD$", listing, re.M):
        git(destination, *FETCH, "origin", "HEAD", environment=environment)
        check_out(destination, "FETCH_HEAD", None)
    elif branches:
        # A server's HEAD may name a branch that was never pushed.
        branch = next((name for name in ("main", "master") if name in branches), branches[0])
        check_out(destination, BRANCHES + branch, branch)
