"""The export that `entire brain refresh` writes, and the keys under which a repository is filed there."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from debate.hackathon.history.model import History, SemanticTotals, SessionCopy, StoredTranscript
from debate.hackathon.transcripts.values import (
    as_count,
    as_object,
    as_objects,
    as_text,
    as_texts,
    parse_object,
)
from debate.protocol.text import one_line
from debate.subject.git import GitError, git_text

REMOTE = re.compile(r"(?:\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):(?!//))(.+)")
BRAIN_HOSTS = {"github.com": "gh", "gitlab.com": "gl", "bitbucket.org": "bb"}

MOST_BYTES = 32 << 20
MOST_FACTS = 2_000
MOST_FACT_CHARACTERS = 600


def _origin_of(repo: Path) -> tuple[str, str] | None:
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
    host, path = match[1] or match[2], match[3].strip("/").removesuffix(".git")
    # The path becomes part of a folder's name.
    if not re.fullmatch(r"[\w.~-]+(/[\w.~-]+)+", path) or {".", ".."} & {host, *path.split("/")}:
        return None
    return host.lower(), path


def repo_keys(repo: Path) -> list[str]:
    """entire-judge's key, then the brain's. A `*` stands for the letters that the brain gives other hosts."""
    if origin := _origin_of(repo):
        host, path = origin
        judge_host = "gh" if host == "github.com" else host
        return [f"{judge_host}/{path}", f"{BRAIN_HOSTS.get(host, '*')}/{path.lower()}"]
    digest = hashlib.sha256(bytes(repo)).hexdigest()[:12]
    name = repo.name.lower()
    return [f"local/{name}", f"local/{repo.name}-{digest}", f"local/{name}-{digest}"]


def submission_id(repo_key: str) -> str:
    return "/".join(["gh", *repo_key.split("/")[-2:]])


def find_brain(keys: list[str]) -> Path | None:
    for repos in (folder / "repos" for folder in _data_folders()):
        for key in keys:
            hosts = sorted(repos.glob("???")) + sorted(repos.glob("??")) if key.startswith("*/") else [repos]
            # A known host's folder holds that host's repositories, which may be namesakes.
            for folder in (
                host / key.removeprefix("*/") for host in hosts if host.name not in ("gh", "gl", "bb")
            ):
                if _inside(folder, "manifest.json"):
                    named = as_text(_manifest(folder).get("repo_key"))
                    other = _inside(repos, f"{named}/manifest.json")
                    return other.parent if other else folder
    return None


def read_brain(brain: Path, history: History) -> list[SessionCopy]:
    """Adds the facts and the semantic layer to `history`, and returns the sessions."""
    manifest = _manifest(brain)
    if not manifest:
        history.warnings.append("The brain export's manifest.json cannot be read.")
    sources = as_object(manifest.get("sources"))
    history.brain_path = str(brain)
    history.facts = _facts(brain, as_text(manifest.get("default_branch")))
    if semantic := as_object(sources.get("semantic")):
        _add_semantic(brain, semantic, history)
    entries = as_object(sources.get("sessions")).get("sessions") or manifest.get("sessions")
    copies = []
    for entry in as_objects(entries):
        copy = SessionCopy(as_text(entry.get("latest_checkpoint_id")), entry)
        named = as_text(entry.get("transcript_path"))
        if path := _inside(brain, named):
            copy.transcripts.append(StoredTranscript(str(path), [partial(_open, path)]))
        elif named:
            history.warnings.append(
                f"The transcript {one_line(named, 120)} is missing, or outside the brain export."
            )
        copies.append(copy)
    return copies


def _data_folders() -> list[Path]:
    if given := os.environ.get("ENTIRE_PLUGIN_DATA_DIR"):
        return [Path(given).parent / "brain", Path(given)]
    shared = os.environ.get("XDG_DATA_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".local/share"
    return [Path(os.environ.get("ENTIRE_PLUGIN_DIR") or Path(shared, "entire", "plugins"), "data", "brain")]


def _inside(folder: Path, name: str) -> Path | None:
    """The regular file of that name, unless the name or a link leads out of the folder."""
    try:
        path = (folder / name).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def _open(path: Path) -> BinaryIO:
    return path.open("rb")


def _start_of(path: Path | None) -> bytes:
    if not path:
        return b""
    with _open(path) as file:
        return file.read(MOST_BYTES)


def _manifest(brain: Path) -> dict[str, Any]:
    return parse_object(_start_of(_inside(brain, "manifest.json")))


def _records(brain: Path, name: str) -> Iterator[dict[str, Any]]:
    return filter(None, map(parse_object, _start_of(_inside(brain, name)).split(b"\n")))


def _facts(brain: Path, branch: str) -> list[str]:
    slug = branch.replace("/", "-")
    siblings = sorted(
        (path.parent.name for path in brain.glob("facts/*/facts.ndjson")),
        key=lambda name: (name.rpartition("-")[0] != slug, name),
    )
    for folder in (branch, *siblings):
        # A later line about a fact replaces an earlier one.
        latest = {
            as_text(record.get("id")) or line: record
            for line, record in enumerate(_records(brain, f"facts/{folder}/facts.ndjson"))
        }
        if latest:
            active = (fact for fact in latest.values() if (fact.get("status") or "active") == "active")
            lines = (one_line(as_text(fact.get("text")), MOST_FACT_CHARACTERS) for fact in active)
            return list(filter(None, lines))[:MOST_FACTS]
    return []


def _add_semantic(brain: Path, source: dict[str, Any], history: History) -> None:
    records: Counter[str] = Counter()
    tallies: dict[str, Counter[str]] = {"kind": Counter(), "language": Counter(), "file_path": Counter()}
    for record in _records(brain, as_text(source.get("snapshot_path"))):
        records[as_text(record.get("record_type"))] += 1
        if record.get("record_type") == "symbol":
            for key, tally in tallies.items():
                if value := one_line(as_text(record.get(key)), 200):
                    tally[value] += 1
    totals = history.semantic_totals = SemanticTotals(
        as_count(source.get("symbols")) or records["symbol"],
        as_count(source.get("relations")) or records["relation"],
        as_count(source.get("files")) or records["file"],
        tuple(as_texts(source.get("capabilities"))),
    )
    history.semantic = [f"{totals.symbols} symbols and {totals.relations} relations in {totals.files} files"]
    for title, key, most in (
        ("Kinds", "kind", 8),
        ("Languages", "language", 6),
        ("Busiest files", "file_path", 6),
    ):
        if top := tallies[key].most_common(most):
            history.semantic.append(f"{title}: " + ", ".join(f"{name} ({count})" for name, count in top))
