"""Turning a change into a snapshot."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from debate.protocol.errors import InputError
from debate.protocol.record import digest
from debate.protocol.snapshot import Document, Skipped
from debate.subject import diff, hunks, outline
from debate.subject.attributes import Attributes
from debate.subject.capture import LARGEST_SUBJECT_BYTES, Collector, Subject
from debate.subject.diff import Revisions, Version
from debate.subject.omissions import NO_EXCLUDES, Excludes, Omissions
from debate.subject.repository import Repository
from debate.subject.screening import screen
from debate.subject.source import UnreadableError, decode, read_bytes, real_path, text_of
from debate.subject.walk import NEVER_JUDGED

NOT_FILES = {
    diff.LINK: "is a symbolic link, which is not followed",
    diff.SUBMODULE: "is a repository of its own, which is not read",
}
LFS_POINTER = b"version https://git-lfs."


@dataclass(frozen=True)
class Edit:
    """A file that will be read, with its unmasked texts."""

    name: str
    old_name: str
    old: str
    new: str
    deleted: bool


def capture_diff(
    revisions: Revisions,
    paths: Sequence[Path],
    root: Path,
    left_out: Collection[Path] = (),
    excludes: Excludes = NO_EXCLUDES,
) -> Subject:
    """The changed files, marked with what the change does to them. There may be none."""
    with closing(Repository(revisions.top)) as repository:
        change = _Change(repository, revisions, root, left_out, excludes)
        edits = list(change.edits(paths))
    collector = change.collector
    for edit, comparison in zip(edits, hunks.compare([(e.old, e.new) for e in edits]), strict=True):
        document, masked_old = collector.documents[edit.name], collector.base[edit.old_name] or ""
        collector.documents[edit.name] = _marked(document, edit, masked_old, comparison)

    names = sorted(collector.name(path) for path in paths)
    only = names[0] if len(names) == 1 and names != ["."] else ""
    subject = collector.subject(
        _label(revisions, only), f"{Path(only).stem or collector.root.name}-diff", is_diff=True
    )
    # What is only listed is part of it too, or a reused run would list another push's files.
    listed = [(each.path, each.reason) for each in subject.snapshot.skipped]
    content = digest(subject.content_digest, [(e.old_name, digest(e.old), e.deleted) for e in edits], listed)
    return replace(subject, content_digest=content)


def _label(revisions: Revisions, only: str) -> str:
    ref, to = revisions.ref, f" to {only}" if only else ""
    if diff.RANGE.fullmatch(ref):
        return f"The change{to} in {ref}"
    return f"The {'staged ' if revisions.judged else ''}change{to} since {ref}"


def _marked(document: Document, edit: Edit, masked_old: str, comparison: hunks.Comparison) -> Document:
    if edit.deleted:
        every_line = list(range(1, len(document.lines) + 1))
        return Document(path=edit.name, text=document.text, changed=every_line, deleted=True)
    document = hunks.marked(document, edit.old, edit.new, masked_old, comparison)
    shown = outline.passages(document, outline.functions(edit.name, document.text)) if edit.old else []
    return document.model_copy(
        update={
            "passages": [] if shown == [document.whole] else shown,
            "renamed_from": "" if edit.old_name == edit.name else edit.old_name,
        }
    )


class _Change:
    def __init__(
        self,
        repository: Repository,
        revisions: Revisions,
        root: Path,
        left_out: Collection[Path],
        excludes: Excludes,
    ) -> None:
        self._repository, self._revisions, self._top = repository, revisions, revisions.top
        self._left_out = left_out
        self._on_base: dict[str, str] = {}
        self._old_size = 0
        # From the base, so that a change cannot declare its own files generated.
        self._attributes = Attributes(self._text_on_base, {"filter"})
        self.collector = Collector(root, Omissions(self._top, self._text_on_base, excludes))

    def edits(self, paths: Sequence[Path]) -> Iterator[Edit]:
        """Adds to the collector each file that is to be read, and lists the others."""
        within = [self._from_top(path) for path in paths] or ["."]
        files = list(diff.changed_files(self._repository, self._revisions, within))
        self._on_base = self._attribute_files({side.name for pair in files for side in pair})
        for old, new in files:
            if not any(map((self._top / new.name).is_relative_to, self._left_out)) and (
                edit := self._edit(old, new)
            ):
                yield edit

    def _from_top(self, path: Path) -> str:
        """A mistyped path is refused, since it would pass any gate as a change with nothing to judge."""
        real = real_path(path) if path.is_dir() else real_path(path.absolute().parent) / path.name
        if not real.is_relative_to(self._top):
            raise InputError(f"{path} is outside the checkout {self._top}; run the command from its own.")
        name = real.relative_to(self._top).as_posix()
        ends = filter(None, (self._revisions.base, self._revisions.judged))
        if not os.path.lexists(real) and not any(self._repository.files(end, [name]) for end in ends):
            raise InputError(f"{path} does not exist, before the change or after it.")
        return name

    def _edit(self, old: Version, new: Version) -> Edit | None:
        collector = self.collector
        name, old_name = (collector.name(self._top / side.name) for side in (new, old))
        if NEVER_JUDGED.intersection(new.name.split("/")):
            self._list(name, "is never judged")
            return None
        if collector.omitted(name):
            return None
        if not new.is_file and (reason := NOT_FILES.get(new.mode) or NOT_FILES.get(old.mode)):
            self._list(name, reason)
        if not (old.is_file or new.is_file):
            return None
        # Code that comes out of a place where nobody read it is new.
        if old_name != name and collector.omissions.reason(collector.root / old_name):
            old, old_name = replace(new, mode=diff.ABSENT), name
        try:
            before, after, is_stored = self._texts(old, new)
        except UnreadableError as error:
            if old.blob != new.blob or not old.is_file:
                collector.skip(name, error)
                return None
            before, after, is_stored = "", "", True
        # A mark of generated code counts only if the change neither adds it nor takes it away.
        texts = [text for text in (before, after) if text]
        is_marked = texts and all(collector.omissions.reason(collector.root / name, text) for text in texts)
        if is_marked and collector.omitted(name, texts[0]):
            return None

        is_same = hunks.lines_of(before) == hunks.lines_of(after)
        if not is_same or old_name != name:
            self._keep_base(name, old_name, before if old.is_file else None)
        if is_same:
            if reason := _unread_because(old, new, old_name, is_stored):
                self._list(name, reason)
            return None
        is_taken = name in collector.documents
        collector.add(name, after if new.is_file else before, Path(old.name).name)
        return None if is_taken else Edit(name, old_name, before, after, deleted=not new.is_file)

    def _texts(self, old: Version, new: Version) -> tuple[str, str, bool]:
        """Empty where there is nothing to read; and whether the new one is as git stores it."""
        before, content = "", b""
        with suppress(UnreadableError):
            content = self._stored(old) if old.is_file else b""
            before = text_of(old.name, content)
        if not new.is_file:
            return before, "", True
        stored = self._stored(new) if self._revisions.judged else self._repository.blob(new.blob)
        if stored is None and self._attributes.of(new.name).get("filter"):
            # What is on disk has not been through the filter, and may be a decrypted secret.
            if content.startswith(LFS_POINTER):
                raise UnreadableError("is kept in Git LFS", lines=0)
            if content and not before:
                raise UnreadableError("is stored through a git filter, which is not run")
        now = read_bytes(self._top / new.name) if stored is None else stored
        return before, text_of(new.name, now) if now.strip() else "", stored is not None

    def _stored(self, version: Version) -> bytes:
        content = self._repository.blob(version.blob)
        if content is None:
            raise diff.lacks_objects(self._repository, self._revisions)
        return content

    def _keep_base(self, name: str, old_name: str, text: str | None) -> None:
        self._old_size += len(text or "")
        if self._old_size > LARGEST_SUBJECT_BYTES:
            raise InputError(
                f"The changed files are past the limit of {LARGEST_SUBJECT_BYTES:,} bytes; judge a part."
            )
        # Under both names, since either may be a kind of file whose every value is secret.
        for each in dict.fromkeys((old_name, name)):
            text = text and screen(each, text)[0]
        self.collector.base.setdefault(name, None)
        if self.collector.base.get(old_name) is None:
            self.collector.base[old_name] = text

    def _list(self, name: str, reason: str) -> None:
        self.collector.skipped.append(Skipped(path=name, reason=reason))

    def _attribute_files(self, names: Collection[str]) -> dict[str, str]:
        folders = {folder for name in names for folder in Path(name).parents}
        wanted = sorted((folder / ".gitattributes").as_posix() for folder in folders)
        return self._repository.files(self._revisions.base, wanted)

    def _text_on_base(self, name: str) -> str | None:
        with suppress(UnreadableError):
            if name in self._on_base:
                return decode(self._repository.file_at(self._revisions.base, name) or b"")
        return None


def _unread_because(old: Version, new: Version, old_name: str, is_stored: bool) -> str | None:
    """For a file whose text stays as it was."""
    if old.name != new.name:
        return f"is renamed from {old_name}, with the same text"
    if not old.is_file:
        return "is empty"
    if not new.is_file:
        return "is deleted, and held no text to read"
    if old.mode != new.mode:
        return f"changes only its mode, from {old.mode[3:]} to {new.mode[3:]}"
    # On disk it may differ only by a setting of the user's, such as core.autocrlf.
    return "keeps its text, in another encoding or form" if is_stored else None
