"""A repository's git figures. Only refs and objects are read, so nothing that its config names runs."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from debate.protocol.snapshot import GitFigures
from debate.subject.git import GitError, git_list, git_text

MAIN_BRANCHES = ("main", "master", "trunk", "develop")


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
