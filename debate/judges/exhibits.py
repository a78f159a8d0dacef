"""The programs that a judge has run in one turn, as experiments or as proof of its claims."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from debate.bus.run import Run, StoredExhibit
from debate.protocol.defect import Claim, Exhibit, ExhibitRun, Language
from debate.protocol.lookup import EXHIBITS, Lookup, Query
from debate.protocol.position import Position, Turn
from debate.protocol.record import digest
from debate.protocol.snapshot import Document, Span
from debate.protocol.text import printable
from debate.subject.project import Project
from debate.subject.screening import mask

if TYPE_CHECKING:
    from debate.sandbox.workspace import Workspace

MOST_EXPERIMENTS = 2
MOST_PROOFS = 5
MOST_FILES_COPIED = 3_000
LONGEST_PROGRAM = 8_000
LONGEST_PROOF_OUTPUT = 2_500
EXTENSIONS: dict[Language, str] = {"python": "py", "javascript": "js", "typescript": "ts"}
OUTCOMES = {
    "passed": "it passed",
    "assertion_failed": "its own assertion failed",
    "error": "it ended in an error, which is not its own assertion",
    "not_run": "it was not run",
}

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ASSERTION = re.compile(r"AssertionError|^E  +assert |^ *expect\(received\)", re.MULTILINE)
_GAP = "\n[...]\n"


def offered(language: Language, program: str) -> Exhibit:
    """As a claim carries it until it is run."""
    waiting = ExhibitRun(outcome="not_run", output="")
    return Exhibit(language=language, program=program, path="", command="", on_subject=waiting)


def cited_exhibit(paths: Sequence[str], documents: Mapping[str, Document]) -> Exhibit | None:
    """The first experiment whose program or output is among the paths."""
    for path in paths:
        for language, extension in EXTENSIONS.items():
            program = documents.get(f"{posixpath.splitext(path)[0]}.{extension}")
            if program and path.startswith(EXHIBITS):
                return offered(language, program.text)
    return None


class Exhibits:
    def __init__(self, run: Run, turn: Turn, project: Project | None) -> None:
        self._run = run
        self._turn = turn
        self._project = project

    def experiment(
        self, query: Query, made: Sequence[Lookup], room: int
    ) -> tuple[str, list[tuple[Document, Span]]]:
        if not self._run.request.run_code:
            return "not run: the user did not pass --run-code", []
        if sum(lookup.is_experiment for lookup in made) >= MOST_EXPERIMENTS:
            return f"not run: a turn has at most {MOST_EXPERIMENTS} experiments", []
        language = next(each for each in EXTENSIONS if query.action == f"run_{each}")
        stored = self._ran(offered(language, query.argument))
        ran = stored.exhibit.on_subject
        if ran.outcome == "not_run":
            return stored.ending, []
        # The name tells nothing of who wrote it.
        stem = f"{EXHIBITS}{digest(self._turn.key, len(made), query.argument)[:6]}"
        texts = {f"{stem}.{EXTENSIONS[language]}": query.argument, f"{stem}.out": _cut(ran.output, room)}
        documents = [Document(path=path, text=text, role="context") for path, text in texts.items()]
        return stored.ending, [(document, document.whole) for document in documents]

    def prove(self, position: Position) -> Position:
        """With the exhibits of its gravest claims run. A claim that will be dropped is not worth a run."""
        claims: list[Claim] = []
        programs: set[str] = set()
        for claim in position.claims:
            exhibit = claim.exhibit if claim.path else None
            if exhibit and len(programs | {exhibit.program}) > MOST_PROOFS:
                exhibit = _refused(exhibit, f"a turn proves at most {MOST_PROOFS} claims").exhibit
            elif exhibit:
                programs.add(exhibit.program)
                exhibit = self._proof(exhibit)
            claims.append(claim.model_copy(update={"exhibit": exhibit}))
        return position.model_copy(update={"claims": claims})

    def _proof(self, offer: Exhibit) -> Exhibit:
        exhibit = self._ran(offer).exhibit
        runs = {"on_subject": exhibit.on_subject}
        if self._run.snapshot.is_diff and exhibit.on_subject.outcome != "not_run":
            runs["on_base"] = self._ran(offer, on_base=True).exhibit.on_subject
        return exhibit.model_copy(
            update={
                side: ran.model_copy(update={"output": _cut(ran.output, LONGEST_PROOF_OUTPUT)})
                for side, ran in runs.items()
            }
        )

    def _ran(self, offer: Exhibit, on_base: bool = False) -> StoredExhibit:
        """Kept on disk, so that neither a claim nor a resumed turn runs it again."""
        if len(offer.program) > LONGEST_PROGRAM:
            shortened = offered(offer.language, offer.program[:LONGEST_PROGRAM])
            return _refused(shortened, f"the program is longer than {LONGEST_PROGRAM:,} characters")
        key = digest(offer.language, offer.program, on_base)[:16]
        stored = self._run.exhibit(self._turn, key)
        if stored is None:
            stored = self._carry_out(offer, on_base)
            self._run.publish_exhibit(self._turn, key, stored)
        return stored

    def _carry_out(self, offer: Exhibit, on_base: bool) -> StoredExhibit:
        from debate.sandbox.exhibit import run_exhibit
        from debate.sandbox.reproduction import reproduction_of

        reproduction = reproduction_of(offer.language, offer.program, self._subject)
        trial = run_exhibit(reproduction, self._base() if on_base else self._subject)
        ended = trial.ended
        if ended.status == "not_run":
            return _refused(offer, ended.detail)
        ending = f"exit code {ended.exit_code}" if ended.status == "ran" else f"stopped: {ended.detail}"
        output = printable(mask(_COLOUR.sub("", ended.output)).replace("\r\n", "\n")).rstrip()
        exhibit = Exhibit(
            language=offer.language,
            program=reproduction.program,
            path=reproduction.path,
            command=reproduction.command(self._subject, trial.needs_commonjs),
            on_subject=ExhibitRun(
                outcome=trial.outcome,
                output=f"{output}\n[{ending}]".lstrip(),
                code_missing=trial.code_missing,
            ),
        )
        return StoredExhibit(exhibit=exhibit, ending=ending)

    @cached_property
    def _subject(self) -> "Workspace":
        """The project's files with the snapshot's over them, all masked."""
        from debate.sandbox.workspace import Workspace, declares_workspace, top_of

        project, own = self._project, [d for d in self._run.snapshot.documents if not d.deleted]
        if project is None:
            return Workspace({self._place(d.path, "."): d.text for d in own})
        top = top_of(project.root)
        around = _documents(project)
        if top != project.root and declares_workspace(top):
            around += _documents(project.widened(top), without=project)
        within = project.root.relative_to(top).as_posix()
        files = {self._place(d.path, within): d.text for d in (*around, *own)}
        return Workspace(files, top, within)

    def _base(self) -> "Workspace":
        subject = self._subject
        earlier = {self._place(path, subject.project): text for path, text in self._run.snapshot.base.items()}
        files = {**subject.files, **earlier}
        return replace(subject, files={path: text for path, text in files.items() if text is not None})

    def _place(self, path: str, project: str) -> str:
        place = self._run.request.place
        return re.sub(
            r"^(\.\./)+", "", posixpath.normpath(f"{project}/{place.base if place else '.'}/{path}")
        )


def _documents(project: Project, without: Project | None = None) -> list[Document]:
    names = (name for name in project.paths if not (without and name in without.paths))
    return [document for name in islice(names, MOST_FILES_COPIED) if (document := project.document(name))]


def _refused(offer: Exhibit, reason: str) -> StoredExhibit:
    exhibit = offer.model_copy(update={"on_subject": ExhibitRun(outcome="not_run", output=reason)})
    return StoredExhibit(exhibit=exhibit, ending=f"not run: {reason}")


def _cut(output: str, room: int) -> str:
    """Its start and its end. A test runner prints the failed assertion between them, so that is kept too."""
    if len(output) <= room:
        return output
    third = room // 3
    found = _ASSERTION.search(output, third, len(output) - third)
    start = found.start() if found else third
    middle = output[start : min(start + third, len(output) - third)]
    gaps = ["" if start == third else _GAP, "" if start + len(middle) == len(output) - third else _GAP]
    return output[:third] + middle.join(gaps) + output[len(output) - third :]
