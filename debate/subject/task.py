"""The task that a subject is judged against."""

import os
import re
from pathlib import Path

from debate.protocol.errors import InputError
from debate.subject.screening import mask, screen
from debate.subject.source import UnreadableError, followed, given_path, read_source

LONGEST_TASK = 60_000
FILE_NAME = re.compile(r"\S+\.(?:md|txt|rst|adoc)", re.I)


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
