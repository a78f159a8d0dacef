"""What a repository is called, by entire-judge and by the brain export."""

import hashlib
import re
from pathlib import Path

from debate.subject.git import GitError, git_text

REMOTE = re.compile(r"(?:\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):(?!//))(.+)")
BRAIN_HOSTS = {"github.com": "gh", "gitlab.com": "gl", "bitbucket.org": "bb"}


def origin_of(repo: Path) -> tuple[str, str] | None:
    """The host and the path of `origin`, if it is on a host."""
    if not (repo / ".git").exists():
        return None
    try:
        match = REMOTE.fullmatch(
            git_text(repo, "--git-dir=.git", "config", "--no-includes", "--get", "remote.origin.url")
        )
    except GitError:
        return None
    if not match:
        return None
    path = match[3].strip("/").removesuffix(".git")
    # The path becomes part of a folder's name.
    if not re.fullmatch(r"[\w.~-]+(/[\w.~-]+)+", path) or {".", ".."} & {
        *path.split("/"),
        match[1],
        match[2],
    }:
        return None
    return (match[1] or match[2]).lower(), path


def repo_keys(repo: Path) -> list[str]:
    """entire-judge's key, then the brain's. A `*` stands for the letters that the brain gives other hosts."""
    if origin := origin_of(repo):
        host, path = origin
        judge_host = "gh" if host == "github.com" else host
        return [f"{judge_host}/{path}", f"{BRAIN_HOSTS.get(host, '*')}/{path.lower()}"]
    digest = hashlib.sha256(bytes(repo)).hexdigest()[:12]
    name = repo.name.lower()
    return [f"local/{name}", f"local/{repo.name}-{digest}", f"local/{name}-{digest}"]


def submission_id(repo_key: str) -> str:
    return "/".join(["gh", *repo_key.split("/")[-2:]])
