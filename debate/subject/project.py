"""The project around a subject, which judges may look into."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from debate.protocol.errors import InputError
from debate.protocol.snapshot import Document
from debate.subject.capture import name_from
from debate.subject.git import checkout_of
from debate.subject.omissions import is_generated
from debate.subject.repository import Repository
from debate.subject.screening import screen
from debate.subject.source import UnreadableError, read_source, real_path, text_of
from debate.subject.walk import MOST_FILES, NEVER_JUDGED, walk

MARKERS = (
    ".git",
    "package.json",
    "pyproject.toml",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "setup.py",
    "build.gradle",
    "Gemfile",
    "composer.json",
)
MOST_NEIGHBOURS = 120
DATA = re.compile(
    r"(?i)\.(?:po|pot|xlf|xliff|arb|strings|resx|ftl|csv|tsv|jsonl|ndjson|geojson|snap|svg|har)$"
    r"|_[a-z]{2}(?:_[a-z]{2,4})?\.properties$"
    r"|(?:^|/)(?:locales?|i18n|l10n|langs?|translations?|messages|fixtures?|testdata|data|cassettes)/"
    r".*\.(?:json|ya?ml|xml|txt|properties)$"
)


class Project:
    """Its non-ignored files, by the names that they have from `base`."""

    def __init__(
        self,
        root: Path,
        base: Path,
        left_out: Collection[Path],
        as_of: float | None = None,
        revision: str | None = None,
    ) -> None:
        """With a `revision`, its files are those of that commit or tree, whatever is on disk."""
        self.root = root
        self.base = base
        self.revision = revision
        self._left_out = left_out
        self._as_of = as_of

    @cached_property
    def paths(self) -> dict[str, Path]:
        try:
            found = list(self._blobs) if self.revision else walk(self.root, self._left_out)
        except InputError:
            # Past the limits for a folder. Judges are then confined to the subject, and told so.
            found = []
        return dict(sorted((name_from(self.base, path), path) for path in found if not is_generated(path)))

    def widened(self, root: Path) -> "Project":
        return Project(root, self.base, self._left_out, self._as_of, self.revision)

    def path_of(self, name: str) -> Path:
        return Path(os.path.normpath(self.base / name))

    def may_show(self, path: Path) -> bool:
        """Known without listing the project. It says nothing of ignored files."""
        return (
            path.is_relative_to(self.root)
            and NEVER_JUDGED.isdisjoint(path.relative_to(self.root).parts)
            and not any(map(path.is_relative_to, self._left_out))
            and not is_generated(path)
            and bool(self.revision or real_path(path.parent) == path.parent)
        )

    def neighbours(self, name: str) -> list[str]:
        names = self._names
        start = max(0, min(bisect_left(names, name) - MOST_NEIGHBOURS // 2, len(names) - MOST_NEIGHBOURS))
        return names[start : start + MOST_NEIGHBOURS]

    def document(self, name: str, wanted: Callable[[str], bool] = bool) -> Document | None:
        """None unless its text is `wanted`. That is asked first, since masking is slow."""
        text = self._text(name)
        if text is None or not wanted(text):
            return None
        return Document(path=name, text=screen(name, text)[0], role="context")

    @cached_property
    def _names(self) -> list[str]:
        return list(self.paths)

    @cached_property
    def _repository(self) -> Repository:
        return Repository(checkout_of(self.root) or self.root)

    @cached_property
    def _blobs(self) -> dict[Path, str]:
        top = self._repository.top
        files = self._repository.files(self.revision or "HEAD", [self.root.relative_to(top).as_posix()])
        if len(files) > MOST_FILES:
            raise InputError(f"{self.root} holds more than the limit of {MOST_FILES:,} files.")
        return {top / name: blob for name, blob in files.items() if self.may_show(top / name)}

    def _text(self, name: str) -> str | None:
        with suppress(KeyError, OSError, UnreadableError):
            if self.revision:
                path = self.paths[name]
                return text_of(name, self._repository.blob(self._blobs[path]) or b"")
            # A file written since the debate began is not what was judged, and may be another judge's reply.
            if self._as_of is None or self.paths[name].lstat().st_mtime <= self._as_of:
                return read_source(self.paths[name])
        return None


def is_data(name: str) -> bool:
    """Translations, fixtures and the like, which hold many words and explain no behaviour."""
    return bool(DATA.search(name))


def nearest_first(names: Iterable[str], subject: Iterable[str]) -> list[str]:
    """By how far one must climb from a file of the subject to reach them, then by how far down they are."""
    climbs: dict[str, int] = {}
    for path in subject:
        for steps, folder in enumerate(_folders_above(path)):
            climbs[folder] = min(steps, climbs.get(folder, steps))

    def distance(name: str) -> tuple[int, int, int]:
        shared = (
            (climbs[folder], down) for down, folder in enumerate(_folders_above(name)) if folder in climbs
        )
        return name.count("../"), *next(shared, (0, 0))

    return sorted(names, key=distance)


def _folders_above(name: str) -> list[str]:
    folders = []
    while name.strip("/"):
        name = posixpath.dirname(name)
        folders.append(name)
    return folders


def project_around(
    base: Path, left_out: Collection[Path], within: Path | None = None, revision: str | None = None
) -> Project | None:
    """The nearest folder that looks like a project, else `within`; but never the user's home or above."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111
    folders = [folder for folder in (base, *base.parents) if not home.is_relative_to(folder)]
    folders = [folder for folder in folders if not within or folder.is_relative_to(within)]
    marked = (folder for folder in folders if any((folder / marker).exists() for marker in MARKERS))
    root = next(marked, within if within in folders else None)
    return Project(root, base, left_out, revision=revision) if root else None
