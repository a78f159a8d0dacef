"""Which files are listed and not read."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

import yaml
from pathspec import GitIgnoreSpec

from debate.protocol.errors import InputError
from debate.protocol.snapshot import Skipped
from debate.subject.attributes import Attributes
from debate.subject.git import checkout_of
from debate.subject.patterns import pattern_from
from debate.subject.source import BinaryError, UnreadableError, read_source

EXCLUDED = "is excluded"
BY_ATTRIBUTE = (
    ("linguist-vendored", True, "is marked as vendored in .gitattributes"),
    ("linguist-generated", True, "is marked as generated in .gitattributes"),
    ("diff", False, "is marked as binary or -diff in .gitattributes"),
)
MARK_WITHIN = 1000
MOST_LISTED_APART = 3


@dataclass(frozen=True)
class Excludes:
    """Patterns in the form of .gitignore, as if that file lay in `folder`."""

    folder: Path = Path()
    patterns: Sequence[str] = ()
    # Where they were written.
    source: str = "--exclude"
    # These decide where none of the patterns matches.
    otherwise: "Excludes | None" = None

    def __post_init__(self) -> None:
        for line in self.patterns:
            if not pattern_from(self._plain(line), self.source) or ".." in self._plain(line).split("/"):
                cure = "write it as in .gitignore, such as 'docs/' or '*.sql', with no '..'"
                raise InputError(f"{self.source}: '{line[:60]}' can match no file; {cure}.")

    def cover(self, path: Path) -> bool:
        covered = self._spec.check_file(_relative(path, self.folder)).include if self.patterns else None
        return bool(self.otherwise and self.otherwise.cover(path)) if covered is None else covered

    @cached_property
    def _spec(self) -> GitIgnoreSpec:
        return _spec(map(self._plain, self.patterns))

    def _plain(self, pattern: str) -> str:
        """As typed, it may start with ./ or the folder's whole path, or have Windows' separators."""
        slashed = re.sub(r"\\(?![\[\]!#? ])", "/", pattern)
        return re.sub(rf"^(!?)(?:\.|{re.escape(self.folder.absolute().as_posix())})/", r"\1/", slashed)


NO_EXCLUDES = Excludes()


class Omissions:
    def __init__(
        self, top: Path, read: Callable[[str], str | None], excludes: Excludes = NO_EXCLUDES
    ) -> None:
        """`read` gives the text of a file by its name from `top`, or None if there is none."""
        self._top, self.excludes = top, excludes
        self._attributes = Attributes(read, {attribute for attribute, _, _ in BY_ATTRIBUTE})

    @classmethod
    def on_disk(cls, folder: Path, excludes: Excludes = NO_EXCLUDES) -> "Omissions":
        """For a folder that was asked for. If all of it would be left out, what lies above it has no say."""
        top = checkout_of(folder) or folder
        if cls(top, partial(_text_on_disk, top)).reason(folder / "file"):
            top = folder
        return cls(top, partial(_text_on_disk, top), excludes)

    def reason(self, path: Path, text: str | None = None) -> str | None:
        """Why it is not to be read, if it is not. Without its `text`, some generated files are not known."""
        if self.excludes.cover(path):
            return EXCLUDED
        name = _relative(path, self._top)
        states = self._attributes.of(name)
        for attribute, state, reason in BY_ATTRIBUTE:
            if states.get(attribute) is state:
                return reason
        for kind in _known()["kinds"]:
            if states.get(kind["attribute"]) is not False and kind["patterns"].match_file(name):
                return str(kind["reason"])
        may_be = text and states.get("linguist-generated") is None and _known()["if_marked"].match_file(name)
        return "is generated" if may_be and re.search(_known()["mark"], (text or "")[:MARK_WITHIN]) else None


def is_generated(path: Path) -> bool:
    """By its own name alone, whatever folder it is in."""
    return any(kind["patterns"].match_file(path.name) for kind in _known()["kinds"])


def unread_lines(name: str, error: UnreadableError) -> int:
    """What a file that could not be read takes from coverage."""
    ending = PurePosixPath(name).suffix.lower().removeprefix(".")
    counts = (
        ending in _known()["source"] if isinstance(error, BinaryError) else ending not in _known()["assets"]
    )
    return error.lines if counts else 0


def by_folder(omitted: Sequence[Skipped], read: Collection[str]) -> list[Skipped]:
    """With one entry for many files that have the same reason, in a folder of which nothing is read."""
    opened = {folder for name in read for folder in PurePosixPath(name).parents} | {PurePosixPath()}
    groups: dict[tuple[PurePosixPath, str], list[Skipped]] = {}
    for file in omitted:
        path = PurePosixPath(file.path)
        closed = next((folder for folder in reversed(path.parents) if folder not in opened), path)
        groups.setdefault((closed, file.reason), []).append(file)
    listed = []
    for (_, reason), files in groups.items():
        if len(files) <= MOST_LISTED_APART:
            listed += files
        else:
            folder = posixpath.commonpath([file.path for file in files])
            listed.append(
                Skipped(path=f"{folder}/", reason=f"holds {len(files):,} files, each of which {reason}")
            )
    return listed


@cache
def _known() -> dict[str, Any]:
    text = Path(__file__).with_name("omitted.yaml").read_text(encoding="utf-8")
    known: dict[str, Any] = yaml.load(text, yaml.CSafeLoader)
    kinds = [kind | {"patterns": _spec(kind["patterns"])} for kind in known["kinds"]]
    return known | {"kinds": kinds, "if_marked": _spec(known["if_marked"])}


def _spec(lines: Iterable[str]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(lines, backend="simple")


def _relative(path: Path, folder: Path) -> str:
    return re.sub(r"^(?:\.\./)+", "", Path(os.path.relpath(path, folder)).as_posix())


def _text_on_disk(top: Path, name: str) -> str | None:
    with suppress(UnreadableError):
        return read_source(top / name)
    return None
