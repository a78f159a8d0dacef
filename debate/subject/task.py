"""What a subject is judged against: its task, and the bundled rubric that suits its kind."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from debate.protocol.errors import InputError
from debate.protocol.snapshot import Document
from debate.subject.screening import mask, screen
from debate.subject.source import UnreadableError, followed, given_path, read_source

LONGEST_TASK = 60_000
FILE_NAME = re.compile(r"\S+\.(?:md|txt|rst|adoc)", re.I)
LIKE_A_PATH = re.compile(r"[\w.~:/\\-]{1,255}|[^\s/\\]{0,255}[/\\].{1,255}\.(?:md|txt|rst|adoc)", re.I | re.A)

PROSE = {".md", ".mdx", ".rst", ".txt", ".adoc", ".tex", "readme"}
SETTINGS = {
    *(".yaml", ".yml", ".toml", ".json", ".ini", ".cfg", ".conf", ".env", ".properties", ".tf", ".xml"),
    *("dockerfile", ".gitignore", ".editorconfig"),
}
API_DEFINITIONS = {".proto", ".graphql", ".gql"}
OPENAPI = re.compile(r"""(?m)^[ {]{0,4}"?(?:openapi|swagger)"?:""")
ROUTE = re.compile(
    r"""\b(?:app|router|api|server|bp|mux|r|\w{1,20}Router)\.(?:get|post|put|patch|delete|route|GET|POST|HandleFunc)"""
    r"""\(\s{0,20}["'`]/|@(?:Get|Post|Put|Delete|Request)Mapping"""
    r"""|= (?:express\.)?(?:Router|APIRouter|Blueprint)\("""
)


def read_task(task: str | Path, may_name_file: bool = True) -> str:
    """The text itself, or the file that it names. A mistyped file name is an error, not a task."""
    text, path = str(task), given_path(task)
    if may_name_file and (isinstance(task, Path) or names_a_file(text)):
        try:
            target = followed(path, Path.cwd())
            text = screen(target.name, read_source(target))[0]
        except UnreadableError as error:
            raise InputError(f"{path} {error}.") from error
    if len(text) > LONGEST_TASK:
        raise InputError(f"The task is longer than the limit of {LONGEST_TASK:,} characters; shorten it.")
    return mask(text.encode(errors="replace").decode()).strip()


def names_a_file(task: str) -> bool:
    # os.path.isfile, unlike Path.is_file, answers for a text too long to be a name.
    return os.path.isfile(given_path(task)) or bool(FILE_NAME.fullmatch(task))  # noqa: PTH113


def warn_if_mistyped(task: str | Path | None, warn: Callable[[str], None]) -> None:
    if isinstance(task, str) and LIKE_A_PATH.fullmatch(task) and not names_a_file(task):
        warn(f"No file is named '{task}', so --task takes it as the task's text.")


def kind_of(documents: Iterable[Document]) -> str:
    """Code wherever there is a fair amount of it, since a project's prose and settings come with its code."""
    sizes: Counter[str] = Counter()
    for document in documents:
        sizes[_kind(document)] += len(document.text)
    if 5 * (sizes["code"] + sizes["api"]) >= sizes.total():
        return "api" if sizes["api"] > sizes["code"] else "code"
    return sizes.most_common(1)[0][0]


def _kind(document: Document) -> str:
    path = PurePosixPath(document.path.lower())
    ending = path.suffix or path.name
    if ending in PROSE:
        return "documentation"
    if ending in SETTINGS:
        return "api" if OPENAPI.search(document.text) else "configuration"
    return "api" if ending in API_DEFINITIONS or ROUTE.search(document.text) else "code"
