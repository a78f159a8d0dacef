"""The programs that a judge has run in one turn."""

import posixpath
import re
from collections.abc import Sequence
from itertools import islice

from debate.bus.run import Run
from debate.protocol.lookup import EXHIBITS, Lookup, Query
from debate.protocol.position import Turn
from debate.protocol.record import digest
from debate.protocol.snapshot import Document, Span
from debate.protocol.text import printable
from debate.subject.project import Project
from debate.subject.screening import mask

MOST_EXPERIMENTS = 2
MOST_FILES_COPIED = 3_000
LONGEST_PROGRAM = 8_000
EXTENSIONS = {"python": "py", "javascript": "js", "typescript": "ts"}


class Exhibits:
    def __init__(self, run: Run, turn: Turn, project: Project | None) -> None:
        self._run = run
        self._turn = turn
        self._project = project

    def experiment(
        self, query: Query, made: Sequence[Lookup], room: int
    ) -> tuple[str, list[tuple[Document, Span]]]:
        from debate.sandbox.exhibit import run_exhibit

        if not self._run.request.run_code:
            return "not run: the user did not pass --run-code", []
        if sum(lookup.is_experiment for lookup in made) >= MOST_EXPERIMENTS:
            return f"not run: a turn has at most {MOST_EXPERIMENTS} experiments", []
        if len(query.argument) > LONGEST_PROGRAM:
            return f"not run: the program is longer than {LONGEST_PROGRAM:,} characters", []
        language = query.action.removeprefix("run_")
        packages = self._project.root / "node_modules" if self._project else None
        usable = packages is not None and packages.is_dir() and not packages.is_symlink()
        ended = run_exhibit(language, query.argument, self._copy(), packages if usable else None)
        if ended.status == "not_run":
            return f"not run: {ended.detail}", []

        outcome = f"exit code {ended.exit_code}" if ended.status == "ran" else f"stopped: {ended.detail}"
        # The name tells nothing of who wrote it.
        stem = f"{EXHIBITS}{digest(self._turn.key, len(made), query.argument)[:6]}"
        output = printable(mask(ended.output).replace("\r\n", "\n")).rstrip()
        if len(output) > room:
            output = f"{output[: room // 2]}\n[...]\n{output[-room // 2 :]}"
        texts = {
            f"{stem}.{EXTENSIONS[language]}": query.argument,
            f"{stem}.out": f"{output}\n[{outcome}]".lstrip(),
        }
        documents = [Document(path=path, text=text, role="context") for path, text in texts.items()]
        return outcome, [(document, document.whole) for document in documents]

    def _copy(self) -> dict[str, str]:
        """The project's files with the snapshot's over them, all masked, laid out from the project's root."""
        names = islice(self._project.paths, MOST_FILES_COPIED) if self._project else ()
        around = [document for name in names if self._project and (document := self._project.document(name))]
        place = self._run.request.place
        return {
            re.sub(r"^(\.\./)+", "", posixpath.normpath(f"{place.base if place else '.'}/{d.path}")): d.text
            for d in (*around, *self._run.snapshot.documents)
        }
