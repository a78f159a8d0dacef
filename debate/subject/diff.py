"""What the working tree changes against a git revision. Only git's objects are read, so no filter runs."""

import difflib
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from debate.protocol.errors import InputError
from debate.subject.git import GitError, checkout_of, git, git_list, git_text
from debate.subject.source import LARGEST_FILE_BYTES, UnreadableError, decode
from debate.subject.walk import NEVER_JUDGED


def base_of(folder: Path, ref: str) -> str:
    """Where HEAD left `ref`, so that what others added to `ref` since is not judged."""
    if not checkout_of(folder):
        raise InputError(f"--diff needs a git checkout, and {folder.resolve()} is not in one.")
    try:
        commit = git_text(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except GitError as error:
        raise InputError(f"git knows no revision '{ref}'; check the name, or fetch it.") from error
    with suppress(GitError):
        return git_text(folder, "merge-base", commit, "HEAD")
    return commit


def bytes_on_base(path: Path, ref: str) -> bytes | None:
    """The file as it was where the change that `ref` names begins. None if no regular file was there."""
    top = checkout_of(path.parent) or path.parent
    name = (path.parent.resolve() / path.name).relative_to(top).as_posix()
    for entry in git_list(top, "ls-tree", "-z", base_of(top, ref), "--", name):
        mode, _, blob = entry.partition("\t")[0].split()
        if mode.startswith("100"):
            return git(top, "cat-file", "blob", blob)
    return None


def earlier_texts(folder: Path, base: str, limits: Sequence[str]) -> dict[str, str | None]:
    """For each path that differs from `base`, its text there: None for a new file."""
    blobs = {}
    for entry in git_list(folder, "ls-tree", "-r", "-z", "--long", base, "--", *limits):
        details, _, name = entry.partition("\t")
        mode, _, blob, size = details.split()
        blobs[name] = blob if mode.startswith("100") and int(size) <= LARGEST_FILE_BYTES else None
    present = git_list(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *limits)

    texts: dict[str, str | None] = {}
    for name in sorted({*blobs, *present}):
        if NEVER_JUDGED.intersection(name.split("/")):
            continue
        if name not in blobs:
            texts[name] = None
        elif (known := blobs[name]) and not _holds(folder / name, known):
            texts[name] = ""
            with suppress(UnreadableError):
                texts[name] = decode(git(folder, "cat-file", "blob", known))
    return texts


def compare(path: str, before: str, after: str, masked_before: str) -> tuple[list[int], str]:
    """The lines of `after` that are new, and the lines taken out, masked, as a patch."""
    shown = masked_before.split("\n")
    old, new = before.removesuffix("\n").split("\n"), after.removesuffix("\n").split("\n")
    changed: list[int] = []
    removed = []
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag in ("replace", "insert") and after:
            changed += range(new_start + 1, new_end + 1)
        if tag in ("replace", "delete") and before:
            removed.append(f"@@ {path}, removed at what is now line {new_start + 1}\n")
            removed += [f"-{line}\n" for line in shown[start:end]]
    return changed, "".join(removed)


def _holds(path: Path, blob: str) -> bool:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
        return False
    content = path.read_bytes()
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0" % len(content) + content).hexdigest() == blob
