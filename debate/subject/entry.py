"""Opening one of the implementations to be ranked: a repository, a git URL, a folder or a file."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from debate.protocol.errors import InputError
from debate.protocol.record import digest
from debate.protocol.snapshot import GitFigures
from debate.subject.capture import Collector, Subject, capture
from debate.subject.change import capture_diff
from debate.subject.clone import BRANCHES, check_out, clone, is_url, public
from debate.subject.diff import revisions_of
from debate.subject.git import GitError, branch_tips, current_branch, git_text, is_bare, main_branch, measure
from debate.subject.source import given_path, real_path

# A checkout often holds a branch only as origin's.
UPSTREAM = "refs/upstream/"


@dataclass(frozen=True)
class Implementation:
    subject: Subject
    root: Path
    git: GitFigures | None
    is_file: bool = False


def open_entry(
    source: str, branch: str | None, clones: Path, left_out: Collection[Path] = ()
) -> Implementation:
    if not source.strip():
        raise InputError("An entry is empty; name a folder, a file or a git URL.")
    try:
        entry = _open(source, branch, clones.resolve(), left_out)
    except OSError as error:
        raise InputError(f"{public(source)} cannot be opened ({error.strerror}); check the path.") from error
    # Judges see the label, so it must not tell whose work this is.
    mark = entry.subject.content_digest[:6]
    return replace(entry, subject=replace(entry.subject, label=f"Entry {mark}", stem=f"entry-{mark}"))


def _open(source: str, branch: str | None, clones: Path, left_out: Collection[Path]) -> Implementation:
    if is_url(source):
        return _cloned(source, branch, clones)
    path = given_path(source)
    root = real_path(path)
    if not root.exists():
        raise InputError(f"{source} does not exist; name a folder, a file or a git URL.")
    is_repository = _is_repository(root)
    if is_bare(root) or (branch and is_repository):
        return _cloned(str(root), branch, clones)
    if branch:
        raise InputError(f"{source} is not a git repository, so it has no branch '{branch}'; drop --branch.")
    if not root.is_dir():
        folder = real_path(path.absolute().parent)
        return Implementation(capture([folder / path.name], folder), folder, None, is_file=True)
    figures = None
    # A damaged history does not keep the files from being judged.
    with suppress(GitError):
        figures = _figures(root, branch_tips(root, ["refs/heads/", BRANCHES])) if is_repository else None
    return Implementation(_whole(root, source, [*left_out, clones]), root, figures)


def _cloned(source: str, branch: str | None, clones: Path) -> Implementation:
    name = public(source)
    root = clones / digest(name, branch)[:16]
    clones.mkdir(parents=True, exist_ok=True)
    with FileLock(root.with_suffix(".lock")):
        clone(source, root, [f"+{BRANCHES}*:{UPSTREAM}*"])
        tips = branch_tips(root, [BRANCHES, UPSTREAM])
        if not branch:
            return Implementation(_whole(root, name), root, _figures(root, tips))
        if branch not in tips:
            known = ", ".join(sorted(tips)[:8]) or "none"
            raise InputError(f"{name} has no branch '{branch}'; its branches are: {known}.")
        base = main_branch(tips) or current_branch(root)
        check_out(root, tips[branch], branch)
        if base is None or base == branch:
            # The main branch differs from nothing, so all of it is the work.
            return Implementation(_whole(root, name), root, measure(root, None, tips))
        figures = measure(root, base, tips)
        if not figures.files_changed:
            raise InputError(f"In {name}, '{branch}' adds nothing to '{base}'; name another branch.")
        change = capture_diff(revisions_of(root, tips[base]), [root], root)
        if not change.snapshot.judged:
            raise InputError(f"In {name}, '{branch}' adds nothing to judge to '{base}'; name another branch.")
        return Implementation(change, root, figures)


def _whole(root: Path, name: str, left_out: Collection[Path] = ()) -> Subject:
    collector = Collector(root)
    collector.add_folder(root, left_out)
    return collector.subject(name, root.name)


def _figures(root: Path, tips: dict[str, str]) -> GitFigures:
    """Those of the branch that is checked out, if it is ahead of the main one, else of the whole history."""
    base = main_branch(tips)
    if base and base != current_branch(root) and (figures := measure(root, base, tips)).commits:
        return figures
    return measure(root, None, tips)


def _is_repository(folder: Path) -> bool:
    # Past a .git that is no repository, git would answer for a checkout further up.
    with suppress(GitError):
        return (folder / ".git").exists() and not git_text(folder, "rev-parse", "--show-prefix")
    return False
