"""Finding the policy that applies. For a change it is the base's, so that no change can excuse itself."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from debate.bus.spec_file import bundled, parse_spec, read_spec
from debate.engine.configuration import FILE_NAME, parse_file, project_file, project_files, read_file
from debate.protocol.defect import DefectSeverity, EarlierDefect
from debate.protocol.errors import InputError
from debate.protocol.policy import Policy, lines_of
from debate.protocol.snapshot import Snapshot
from debate.protocol.spec import Spec
from debate.protocol.text import one_line, printable
from debate.subject.capture import name_from
from debate.subject.diff import Revisions, revisions_of
from debate.subject.git import checkout_of
from debate.subject.omissions import Excludes
from debate.subject.repository import Repository
from debate.subject.source import real_path


@dataclass(frozen=True)
class ProjectPolicy:
    """A policy with the place that it was read from."""

    says: Policy = field(default_factory=Policy)
    path: Path = Path(FILE_NAME)
    # The change on whose base it stands.
    change: Revisions | None = None

    @property
    def excludes(self) -> Excludes:
        return Excludes(self.path.parent, self.says.exclude, f"{_source(self.path, self.change)}: exclude")

    def gate(
        self, fail_under: float | None, fail_on: DefectSeverity | None
    ) -> tuple[float | None, DefectSeverity | None]:
        """Each as its flag gives it, or else as the policy does."""
        return self.says.fail_under if fail_under is None else fail_under, fail_on or self.says.fail_on

    def basis(self) -> Spec | None:
        """The spec or rubric that it names."""
        name = self.says.spec or self.says.rubric
        if not name:
            return None
        if path := bundled(name):
            return read_spec(path)
        path = self._file_named(name)
        if self.change and (content := _content(path, self.change, self.change.base)) is not None:
            return parse_spec(content, _source(path, self.change), path.stem)
        if not self.change and os.path.isfile(path):  # noqa: PTH113
            return read_spec(path)
        where = " there" if self.change else ""
        raise InputError(
            f"{_source(self.path, self.change)} names {name}, which is neither a file{where} nor a bundled "
            "rubric; correct it, or pass --spec or --rubric."
        )

    def accepted_in(self, snapshot: Snapshot, warn: Callable[[str], None]) -> list[EarlierDefect]:
        by_name = defaultdict(list)
        for each in self.says.accepted:
            by_name[name_from(Path.cwd(), self.path.parent / each.path.replace("\\", "/"))].append(each)
        found, now = {}, datetime.now().astimezone()
        for document in snapshot.documents:
            own = [*by_name[document.renamed_from], *by_name[document.path]]
            for each, line in zip(own, lines_of(own, document), strict=True) if own else ():
                if line:
                    defect = each.at(document, line, now)
                    found[defect.id] = defect
                else:
                    warn(
                        f"{FILE_NAME} accepts '{one_line(each.title, 60)}' at a line that {document.path} "
                        "does not have, so that does not apply; if the defect is fixed, remove the entry."
                    )
        return list(found.values())

    def point_out_edits(self, warn: Callable[[str], None]) -> None:
        change, name = self.change, self.says.spec or self.says.rubric
        if not change:
            return
        edited = []
        # A policy or a rubric that cannot be used is refused where it is needed, and only there.
        with suppress(InputError, OSError):
            if _nearest(change, change.judged).says != self.says:
                edited.append(FILE_NAME)
            if name and not bundled(name):
                path = self._file_named(name)
                before, after = (_content(path, change, end) or b"" for end in (change.base, change.judged))
                edited += [name] if before.splitlines() != after.splitlines() else []
        if edited:
            warn(
                f"The change edits {' and '.join(edited)}. It is judged by the policy on its base; "
                "an edit to the policy applies once it is merged."
            )

    def _file_named(self, name: str) -> Path:
        folder = self.path.parent
        path = folder / printable(name).replace("\\", "/")
        # A link in the working tree must not decide which of the base's files is read.
        path = Path(os.path.normpath(path)) if self.change else real_path(path)
        if not path.is_relative_to(checkout_of(folder) or folder):
            raise InputError(f"{self.path} names {name}, which is outside the project; move it inside.")
        return path


def load_policy(diff: str | None, staged: bool) -> ProjectPolicy:
    if diff or staged:
        change = revisions_of(Path.cwd(), diff or "HEAD", staged)
        return _nearest(change, change.base)
    path = project_file()
    return ProjectPolicy(read_file(path)[1], path) if path else ProjectPolicy()


def _nearest(change: Revisions, revision: str | None) -> ProjectPolicy:
    for path in project_files():
        if (content := _content(path, change, revision)) is not None:
            return ProjectPolicy(parse_file(content, _source(path, change))[1], path, change)
    return ProjectPolicy(change=change)


def _content(path: Path, change: Revisions, revision: str | None) -> bytes | None:
    """With no revision, from the working tree. None if no regular file is there."""
    if revision is None:
        return path.read_bytes() if path.is_file() and not path.is_symlink() else None
    with closing(Repository(change.top)) as repository:
        return repository.file_at(revision, path.relative_to(change.top).as_posix())


def _source(path: Path, change: Revisions | None) -> str:
    return f"{path} on the change's base" if change else str(path)
