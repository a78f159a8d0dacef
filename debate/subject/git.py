"""Asking git about a repository that may be a stranger's.

Such a repository can name programs in its config. Only commands that read objects and the index are used
here, with hooks, the file monitor and every transport switched off.
"""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from debate.protocol.errors import InputError
from debate.protocol.snapshot import GitFigures

GUARDS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "safe.directory=*")
ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
TIMEOUT_SECONDS = 600

MAIN_BRANCHES = ("main", "master", "trunk", "develop")


class GitError(InputError):
    pass


def git_command(folder: Path, *arguments: str) -> list[str]:
    return ["git", *GUARDS, "-C", str(folder), *arguments]


def git_environment(own: Mapping[str, str]) -> dict[str, str]:
    # A git hook exports GIT_DIR and the like, which would point us at another repository.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_SSL")}
    return inherited | ENVIRONMENT | dict(own)


def git(
    folder: Path,
    *arguments: str,
    options: Sequence[str] = (),
    environment: Mapping[str, str] = {},
    given: bytes = b"",
    finds: bool = False,
) -> bytes:
    """A command that `finds` gives its answer by exit code 0 or 1, as grep does."""
    try:
        done = subprocess.run(
            git_command(folder, *options, *arguments),
            env=git_environment(environment),
            input=given,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError as error:
        raise GitError("git is not installed; install it and run again.") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(f"git {arguments[0]} took more than {TIMEOUT_SECONDS} s in {folder}.") from error
    # merge-base also exits with 1 when it cannot read a commit.
    is_answer = finds and done.returncode == 1 and not re.search(rb"(?m)^(error|fatal):", done.stderr)
    if done.returncode and not is_answer:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed in {folder}: {reason.removeprefix('fatal: ')}")
    return done.stdout


def git_text(folder: Path, *arguments: str) -> str:
    return git(folder, *arguments).decode(errors="replace").strip()


def git_list(folder: Path, *arguments: str, finds: bool = False) -> list[str]:
    """For commands given -z."""
    return [os.fsdecode(entry) for entry in git(folder, *arguments, finds=finds).split(b"\0") if entry]


def setting(repository: Path, key: str) -> str:
    """From its own config. Empty if unset."""
    return git_text(repository, "config", "--local", "--default=", "--get", key)


def is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()


def checkout_of(path: Path) -> Path | None:
    path = path.resolve()
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def tracked_under(folder: Path) -> list[str]:
    """The files below `folder` that git tracks, relative to it."""
    if not folder.is_dir() or not checkout_of(folder):
        return []
    try:
        return git_list(folder, "ls-files", "-z")
    except GitError:
        return []


def current_branch(repository: Path) -> str | None:
    with suppress(GitError):
        return git_text(repository, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    return None


def branch_tips(repository: Path, namespaces: Sequence[str]) -> dict[str, str]:
    """Each branch's commit. Of two with one name, that in the earlier namespace counts."""
    listing = git_text(repository, "for-each-ref", "--format=%(refname) %(objectname)", *namespaces)
    refs = [line.rpartition(" ") for line in listing.split("\n")]
    return {
        name.removeprefix(namespace): commit
        for namespace in reversed(namespaces)
        for name, _, commit in refs
        if name.startswith(namespace) and name != f"{namespace}HEAD"
    }


def main_branch(tips: dict[str, str]) -> str | None:
    return next((name for name in MAIN_BRANCHES if name in tips), None)


def measure(repository: Path, base: str | None, tips: dict[str, str]) -> GitFigures:
    """What HEAD adds to the branch `base`, or all of its history without one."""
    branch = current_branch(repository)
    try:
        head = git_text(repository, "rev-parse", "--verify", "HEAD^{commit}")
    except GitError:
        return GitFigures(branch=branch)
    if base:
        start, span = tips[base], f"{tips[base]}..{head}"
        with suppress(GitError):
            start = git_text(repository, "merge-base", start, head)
    else:
        start, span = git_text(repository, "hash-object", "-t", "tree", "--stdin"), head
    plain = ("--no-textconv", "--no-ext-diff", "--no-renames")
    changes = git_list(repository, "diff-tree", "-r", "-z", "--numstat", *plain, start, head, "--")
    # A binary file has dashes for counts.
    lines = [[int(n) if n.isdigit() else 0 for n in change.split("\t")[:2]] for change in changes]
    return GitFigures(
        branch=branch,
        head=head,
        base=base,
        commits=int(git_text(repository, "rev-list", "--count", span, "--")),
        files_changed=len(changes),
        lines_added=sum(added for added, _ in lines),
        lines_removed=sum(removed for _, removed in lines),
    )


def branch_at_work(folder: Path) -> str:
    with suppress(GitError):
        return git_text(folder, "symbolic-ref", "--quiet", "--short", "HEAD")
    return branch_in_ci() or "HEAD"


def branch_in_ci() -> str | None:
    """CI checks a pull request out on no branch, and names the branch in a variable."""
    return os.environ.get("GITHUB_HEAD_REF") or os.environ.get("CI_COMMIT_REF_NAME")
