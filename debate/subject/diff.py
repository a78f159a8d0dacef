"""Where a change begins and ends, and which files git says that it touches."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from debate.protocol.errors import InputError
from debate.subject.git import GitError, branch_at_work, branch_in_ci, checkout_of, git, git_text
from debate.subject.repository import Repository
from debate.subject.walk import NEVER_JUDGED

RANGE = re.compile(r"(?P<start>.*?)(?P<dots>\.\.\.?)(?P<end>.*)", re.S)
ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"


@dataclass(frozen=True)
class Revisions:
    top: Path
    # As it was given.
    ref: str
    # A commit, or the empty tree before a repository's first.
    base: str
    # The change's last commit. None before a repository's first.
    head: str | None
    # The commit or tree that holds the changed files. None for the working tree.
    judged: str | None = None


@dataclass(frozen=True)
class Version:
    """One side of a changed file."""

    # From the top of the checkout.
    name: str
    mode: str
    # A file in the working tree may have none yet, or one that is not stored.
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


def revisions_of(folder: Path, ref: str, staged: bool = False) -> Revisions:
    """`ref` is as `git diff` takes it, but a lone revision stands for the point where HEAD left it."""
    top = checkout_of(folder)
    if not top:
        raise InputError(f"--diff needs a git checkout, and {folder.resolve()} is not in one.")
    if span := RANGE.fullmatch(ref):
        if staged:
            raise InputError(f"--staged judges the index, and '{ref}' ends at a commit; pass only one.")
        start, end = (_commit(top, span[side] or "HEAD") for side in ("start", "end"))
        return Revisions(
            top, ref, start if span["dots"] == ".." else _branch_point(top, ref, start, end), end, end
        )
    if head := _resolved(top, "HEAD"):
        base = _branch_point(top, ref, _commit(top, ref), head)
    else:
        base = git_text(top, "hash-object", "-t", "tree", "--stdin") if ref == "HEAD" else _commit(top, ref)
    revisions = Revisions(top, ref, base, head)
    return replace(revisions, judged=_staged_tree(top)) if staged else revisions


def branch_of(revisions: Revisions) -> str:
    """The name that the change keeps from one push to the next."""
    top, span = revisions.top, RANGE.fullmatch(revisions.ref)
    if not span or span["end"] in ("", "HEAD"):
        return branch_at_work(top)
    named = git_text(top, "rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", span["end"])
    if not named and revisions.head == _resolved(top, "HEAD"):
        return branch_at_work(top)
    tips = (
        "for-each-ref",
        "--format=%(refname)",
        f"--points-at={revisions.head}",
        "refs/heads",
        "refs/remotes",
    )
    named = named or branch_in_ci() or git_text(top, *tips).partition("\n")[0]
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", named) or span["end"]


def changed_files(
    repository: Repository, revisions: Revisions, within: Sequence[str]
) -> Iterator[tuple[Version, Version]]:
    """Each before and after. Renames are sought in the whole change, since one may cross `within`."""
    nested = [] if revisions.judged else _add_untracked(repository, within)
    # Without --ignore-submodules, git would run in each submodule, under that one's own config.
    form = ("--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=dirty")
    try:
        fields = iter(repository.listing("diff", *form, *_ends(revisions), "--"))
    except GitError as error:
        # An unreadable file in the working tree is the other cause, and git's own words name it.
        if "Permission denied" in str(error):
            raise
        raise lacks_objects(repository, revisions) from error
    for about in fields:
        old_mode, new_mode, old_blob, new_blob, status = about.removeprefix(":").split()
        old_name = next(fields)
        new_name = next(fields) if status.startswith("R") else old_name
        if any(_is_within(new_name, folder) for folder in within):
            yield Version(old_name, old_mode, old_blob), Version(new_name, new_mode, new_blob)
    yield from ((Version(name, ABSENT, ""), Version(name, SUBMODULE, "")) for name in nested)


def lacks_objects(repository: Repository, revisions: Revisions) -> GitError:
    return repository.lacks_objects(f"git diff --shortstat {' '.join(end[:12] for end in _ends(revisions))}")


def _is_within(name: str, folder: str) -> bool:
    return folder in (".", name) or name.startswith(f"{folder}/")


def _ends(revisions: Revisions) -> list[str]:
    return [revisions.base, revisions.judged] if revisions.judged else [revisions.base]


def _add_untracked(repository: Repository, within: Sequence[str]) -> list[str]:
    """To our copy of the index, by name alone. Returns the repositories that lie among them."""
    repository.copy_index()
    passed_over = [f"--exclude={name}" for name in sorted(NEVER_JUDGED)]
    names = repository.listing(
        "ls-files", "-z", "--others", "--exclude-standard", *passed_over, "--", *within
    )
    if files := [name for name in names if not name.endswith("/")]:
        empty = repository.git("hash-object", "--stdin").strip()
        entries = b"".join(b"100644 %s\t%s\0" % (empty, os.fsencode(name)) for name in files)
        repository.git("update-index", "-z", "--index-info", given=entries)
    return [name.removesuffix("/") for name in names if name.endswith("/")]


def _staged_tree(top: Path) -> str:
    """Stored among the checkout's objects, so that judges see the same files after the index has moved on."""
    with closing(Repository(top)) as repository:
        repository.copy_index()
        if repository.git("ls-files", "--unmerged"):
            raise InputError("The index has unmerged files; resolve them and `git add` them first.")
        return repository.git("write-tree", "--missing-ok").decode().strip()


def _resolved(top: Path, name: str) -> str | None:
    """None if it names no commit."""
    found = git(top, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}", finds=True)
    return found.decode().strip() or None


def _commit(top: Path, name: str) -> str:
    with suppress(GitError):
        if commit := _resolved(top, name):
            return commit
    if not _is_shallow(top):
        raise InputError(f"git knows no revision '{name}'; check the name, or fetch it.")
    branch = name.removeprefix("origin/")
    wanted = f"{branch}:{name if branch == name else f'refs/remotes/{name}'}"
    is_branch = re.fullmatch(r"(?!HEAD$|[0-9a-f]{7,}$)\w[\w./-]*", branch)
    cure = f"git fetch --unshallow origin {shlex.quote(wanted)}" if is_branch else "git fetch --unshallow"
    raise InputError(f"This shallow clone has no revision '{name}'; check the name, or run `{cure}`.")


def _branch_point(top: Path, ref: str, start: str, end: str) -> str:
    """So that what others added to `start` since is not judged."""
    try:
        point = git(top, "merge-base", start, end, finds=True).decode().strip()
    except GitError as error:
        raise InputError(
            f"{top} lacks commits that lead to '{ref}'; run `git fetch --refetch`, or clone it again."
        ) from error
    if not point and _is_shallow(top):
        raise InputError(
            f"This shallow clone does not reach the branch point of '{ref}'; run `git fetch --unshallow`."
        )
    return point or start


def _is_shallow(top: Path) -> bool:
    return git_text(top, "rev-parse", "--is-shallow-repository") == "true"
