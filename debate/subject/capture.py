"""Turning paths into a snapshot."""

import hashlib
import os
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from debate.protocol.errors import InputError
from debate.protocol.snapshot import Document, Finding, Skipped, Snapshot
from debate.protocol.text import count, printable
from debate.subject.omissions import EXCLUDED, NO_EXCLUDES, Excludes, Omissions, by_folder, unread_lines
from debate.subject.screening import screen
from debate.subject.source import LEFT_OUT, UnreadableError, followed, read_source, real_path
from debate.subject.walk import MOST_FILES, walk

LARGEST_SUBJECT_BYTES = 100_000_000
PLAIN_FOLDERS = {"", ".", "..", "src", "lib", "source"}


@dataclass(frozen=True)
class Subject:
    label: str
    # The start of its run's name.
    stem: str
    snapshot: Snapshot
    # Taken before masking, so that a changed secret is a changed subject.
    content_digest: str


def name_from(root: Path, path: Path) -> str:
    relative = Path(os.path.relpath(path.absolute(), root)).as_posix()
    # A backslash left in a name would be read as a folder when the name is cited.
    return printable(unicodedata.normalize("NFC", relative)).replace("\n", " ").replace("\\", "_")


class Collector:
    """Gathers documents, with paths relative to `root`."""

    def __init__(self, root: Path, omissions: Omissions | None = None) -> None:
        self.root = root.resolve()
        self.omissions = omissions or Omissions.on_disk(self.root)
        self.documents: dict[str, Document] = {}
        self.skipped: list[Skipped] = []
        self.base: dict[str, str | None] = {}
        self._omitted: set[str] = set()
        self._findings: list[Finding] = []
        self._digests: dict[str, str] = {}
        self._size = 0

    def name(self, path: Path) -> str:
        return name_from(self.root, path)

    def add(self, name: str, text: str, real_name: str = "") -> None:
        """`real_name` is a link's target, which may be a kind of file whose every value is secret."""
        content = hashlib.sha256(text.encode()).hexdigest()
        if name in self.documents:
            if content != self._digests[name]:
                self.skip(name, UnreadableError("has the same name as another file", text.count("\n") or 1))
            return
        self._size += len(text)
        if self._size > LARGEST_SUBJECT_BYTES or len(self.documents) >= MOST_FILES:
            limits = f"{LARGEST_SUBJECT_BYTES:,} bytes and {MOST_FILES:,} files"
            raise InputError(f"The subject is past the limit of {limits}; judge a part of it.")
        masked, findings = screen(name, text)
        if real_name and real_name != Path(name).name:
            masked = screen(real_name, masked)[0]
        self.documents[name] = Document(path=name, text=masked)
        self._findings += findings
        self._digests[name] = content

    def add_named(self, path: Path) -> None:
        """A file that was asked for by name must be usable."""
        target = followed(path, self.root)
        try:
            self.add(self.name(path), read_source(target), target.name)
        except UnreadableError as error:
            raise InputError(f"{path} {error}.") from error

    def skip(self, name: str, error: UnreadableError) -> None:
        reason = str(error).partition(";")[0]
        self.skipped.append(Skipped(path=name, reason=reason, lines=unread_lines(name, error)))

    def omitted(self, name: str, text: str | None = None) -> bool:
        """Whether it is excluded, generated or the like, in which case it is now listed."""
        return self._omit(name, self.omissions.reason(self.root / name, text))

    def excluded(self, path: Path) -> bool:
        """All that keeps a file that was asked for by name from being read."""
        covered = self.omissions.excludes.cover(path) and os.path.lexists(path)
        return covered and self._omit(self.name(path), EXCLUDED)

    def read_found(self, path: Path) -> str | None:
        """A file met on the way is listed if it cannot be read."""
        try:
            return read_source(path)
        except UnreadableError as error:
            self.skip(self.name(path), error)
            return None

    def add_folder(self, folder: Path, left_out: Collection[Path], excludes: Excludes = NO_EXCLUDES) -> None:
        real = real_path(folder)
        omissions = Omissions.on_disk(real, excludes)

        def wanted(path: Path, text: str | None = None) -> bool:
            return not self._omit(self.name(path), omissions.reason(real / path.relative_to(folder), text))

        for path in walk(folder, left_out, wanted):
            if (text := self.read_found(path)) and wanted(path, text):
                self.add(self.name(path), text)

    def listed(self) -> list[Skipped]:
        """`skipped`, with unread source first and each omitted folder as one entry."""
        omitted = [skipped for skipped in self.skipped if skipped.path in self._omitted]
        others = [skipped for skipped in self.skipped if skipped.path not in self._omitted]
        return sorted(
            others + by_folder(omitted, self.documents), key=lambda each: (not each.lines, each.path)
        )

    def _omit(self, name: str, reason: str | None) -> bool:
        if reason and name not in self._omitted:
            self._omitted.add(name)
            self.skipped.append(Skipped(path=name, reason=reason))
        return bool(reason)

    def _list_enormous_lines(self, is_diff: bool) -> None:
        for document in self.documents.values():
            lines = [document.lines[number - 1] for number in document.changed] if is_diff else document.lines
            if cut := sum(bool(LEFT_OUT.match(line)) for line in lines):
                reason = f"is read without {count(cut, 'enormous line')}"
                self.skip(document.path, UnreadableError(reason, cut))

    def subject(self, label: str, stem: str, is_diff: bool = False) -> Subject:
        self._list_enormous_lines(is_diff)
        if not (self.documents or is_diff):
            reasons = "".join(f"; {skipped.path} {skipped.reason}" for skipped in self.listed()[:3])
            raise InputError(f"{label} holds nothing to judge{reasons}.")
        snapshot = Snapshot(
            documents=[self.documents[name] for name in sorted(self.documents)],
            skipped=self.listed(),
            is_diff=is_diff,
            base=self.base,
            findings=sorted(self._findings, key=lambda finding: (finding.path, finding.line)),
        )
        content = repr((sorted(self._digests.items()), [document.changed for document in snapshot.documents]))
        # A run that read everything must not answer for a subject that has unread source.
        content += "".join(repr((each.path, each.lines)) for each in snapshot.skipped if each.lines)
        return Subject(label, stem, snapshot, hashlib.sha256(content.encode()).hexdigest())


def capture(
    paths: Sequence[Path], root: Path, left_out: Collection[Path] = (), excludes: Excludes = NO_EXCLUDES
) -> Subject:
    collector = Collector(root, Omissions.on_disk(root.resolve(), excludes))
    for path in paths:
        target = followed(path, collector.root)
        if os.path.isdir(target) and not target.is_symlink():  # noqa: PTH112
            collector.add_folder(path, left_out, excludes)
        elif not collector.excluded(path):
            collector.add_named(path)
    names = sorted({collector.name(path) for path in paths})
    label = ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"
    return collector.subject(label, _stem(paths, collector))


def _stem(paths: Sequence[Path], collector: Collector) -> str:
    """`src/api/users.ts` is `users-api`. A folder, or several files, go by the folder's name."""
    if len(paths) > 1 or paths[0].is_dir():
        return Path(os.path.commonpath([path.resolve() for path in paths])).name
    name = Path(collector.name(paths[0]))
    return name.stem if name.parent.name in PLAIN_FOLDERS else f"{name.stem}-{name.parent.name}"
